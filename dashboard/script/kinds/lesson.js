// Lessons

const LESSON_STATUSES = {
  unproven: ["plain", "It has worked in one session, and is offered to agents once it works in another."],
  held: ["warn", "It goes round a safeguard, so no agent is offered it until you approve."],
  faded: ["warn", "It has lately failed too often. It is offered only where it still works."],
  retired: ["plain", "A person turned it off. It is never offered, and not learned again."],
};
const TRIAL_VERDICTS = { passed: "Passed", moved: "Got further", failed: "Failed", taught: "Taught" };

function workedIn({ derived: { worked = 0, failed = 0 } }) {
  return worked + failed ? `Worked in ${failed ? `${worked} of ` : ""}${count(worked + failed, "session")}` : "Untried";
}

LOOKS.lesson = {
  showsActive: true,
  isUndated: true,
  gist: ({ derived }) => derived.symptoms && code(derived.symptoms[0]),
  meta: (lesson) => [workedIn(lesson)],
  actions: (lesson) => [
    (!lesson.fields.approved_by || lesson.status === "retired")
      && action("Approve", () => approveLesson(lesson), lesson.status === "active" ? "" : ".primary"),
    lesson.derived.type !== "quoting" && action("Correct", () => correctLesson(lesson)),
    lesson.status !== "retired" && action("Retire", () => reviewNow("retire", lesson, "Retired")),
  ],
  content: lessonContent,
  showsLinks: true,
  nothingYet: () => ["When an agent changes a failed command and gets past the failure, the change is kept for the "
    + "next one. The hooks watch for that, and earlier sessions teach it too.", code("toolcrib init")],
};

const review = (verb, lesson, message, more) => change("lesson",
  { action: verb, id: lesson.id, expected_version: lesson.version, ...more }, message);
const reviewNow = (verb, lesson, said) => once(`${verb} ${lesson.id}`,
  () => review(verb, lesson, `${said} ${named(lesson)}.`));

function approveLesson(record) {
  const { risks } = record.derived;
  if (!risks) return reviewNow("approve", record, "Approved");
  openEdit({
    record, whole: true, title: `Approve ${record.id}?`, verb: "Approve",
    note: `Agents in this project will be offered it. Mind that ${risks.join(" and ")}.`,
    save: (_, version) => review("approve", record, `Approved ${named(record)}.`, version),
  });
}

const correctLesson = (record) => openEdit({
  record, whole: true, title: `Correct ${record.id}`, verb: "Correct",
  note: [inline(titleOf(record)),
    " This lesson is retired, and one with your words is approved for the same failures."],
  fieldsOf: () => [{ name: "words", title: "The words to put in", value: record.derived.words, class: "mono" }],
  async save(_, version, { words }) {
    const { id } = await review("correct", record, (made) => `${made.id} replaces ${named(record)}.`,
      { words, ...version });
    return href("lessons", id);
  },
});

/** By whole words, since `python3` is no `python` with a letter more. */
function commandDiff(before, after) {
  const line = (sign, text, other, tag) => text && h(`.${tag}`, `${sign} `, text.split(" ").map((word, index) => [
    index > 0 && " ", other.split(" ").includes(word) || word === "…" ? word : h(tag, word)]));
  return h("pre.edit", line("−", before, after, "del"), line("+", after, before, "ins"));
}

function lessonContent({ record, related }) {
  const { fields, derived, status } = record;
  const [tone, meaning] = Object.hasOwn(LESSON_STATUSES, status) ? LESSON_STATUSES[status] : [];
  const symptoms = derived.symptoms?.join("\n\n");
  const trial = ({ session, at, machine, verdict, symptom, offered }) => {
    const kept = related.find((other) => other.fields.session_id === session);
    return h("li", h("div",
      h(".line", badge(verdict, TRIAL_VERDICTS[verdict]), h("code.grow.clip", { title: symptom }, asText(symptom))),
      meta(kept && h("span", h("a.mono", { href: linkTo(kept), title: titleOf(kept) }, kept.id)), when(at), machine,
        offered && "after it was offered")));
  };
  return [
    (meaning || derived.risks) && h(`p.callout.${derived.risks ? "warn" : tone}`,
      present([meaning, derived.risks && `Mind that ${derived.risks.join(" and ")}.`]).join(" ")),
    section("The failure", symptoms && folded(`${record.id} symptoms`, symptoms,
      listOf("ul.symptoms", derived.symptoms, (symptom) => h("li.mono.prose", symptom)))),
    section(derived.before ? "The edit" : "The command",
      derived.after && commandDiff(derived.before ?? "", derived.after)),
    section("Evidence", [
      facts([
        ["Trials", workedIn(record)], ["Helped", `${count(fields.helped ?? 0, "session")}, after it was offered`],
        ["Approved by", fields.approved_by],
      ]),
      listOf("ol.timeline.trials", fields.trials?.toReversed(), trial),
    ]),
  ];
}
