// Records: how each kind looks in a list and in full

const timesSeen = (error) => Number(error.fields.occurrence_count ?? 1);
const stepsDone = ({ fields }) => fields.subgoals.filter((step) => step.status === "completed").length;
const progress = (goal) => stepsDone(goal) / goal.fields.subgoals.length || Number(goal.status === "completed");
const cadence = ({ fields }) => (fields.every_days ? `Every ${count(fields.every_days, "day")}` : "Every session");
const titleOf = (record) => asText(lookOf(record.kind).title(record)) || record.id;
const linkTo = (record) => href(lookOf(record.kind).view, record.id);
const titleLink = (record) => h("a.title.clip", { href: linkTo(record) },
  h(record.kind === "error" ? "span.mono" : "span", titleOf(record)));
const tags = ({ fields }) => (fields.tags ?? []).map((tag) => badge("tag", asText(tag)));

/** The kinds with a look of their own. Any other is drawn from what it declares. */
const TAILORED = {
  error: {
    view: "errors",
    title: ({ fields }) => fields.signature,
    meta: (error) => [timesSeen(error) > 1 && `Seen ${number(timesSeen(error))} times`],
    actions: (error) => [
      action(error.fields.resolution ? "Edit the fix" : "Resolve", () => resolveError(error), ".primary"),
      action("Log an attempt", () => logAttempt(error)),
    ],
    content: errorContent,
  },
  decision: {
    view: "decisions",
    title: ({ fields }) => fields.title,
    meta: ({ fields }) => [asText(fields.category)],
    actions: (decision) => [
      action("Update", () => updateDecision(decision), ".primary"), action("Supersede", () => supersede(decision)),
    ],
    content: decisionContent,
  },
  memory: {
    view: "memories",
    title: ({ text }) => text,
    meta: (memory) => tags(memory).slice(0, 3),
    actions: (memory) => [
      action("Edit", () => editMemory(memory), ".primary"), action("Supersede", () => supersede(memory)),
    ],
    content: memoryContent,
  },
  goal: {
    view: "goals",
    title: ({ fields }) => fields.goal,
    meta: (goal) => [`${stepsDone(goal)} of ${count(goal.fields.subgoals.length, "step")}`],
    actions: (goal) => ["active", "set_aside"].includes(goal.status) && [
      action("Add a step", () => addSubgoal(goal), ".primary"), action("Close", () => closeGoal(goal)),
    ],
    content: ({ record }) => h(".stack.tight", goalProgress(record), goalSteps(record, record.fields.subgoals)),
  },
  commitment: {
    view: "commitments",
    title: ({ text }) => text,
    meta: (commitment) => [cadence(commitment), commitment.due && badge("due")],
    actions: ({ id, status }) => status === "active" && [
      verifyButton({ id }, ".primary"),
      action("Retire", () => runNow("write_commitment_checker_retire", { id }, `Retired ${id}.`)),
    ],
    content: ({ record: { fields, status } }) => facts([
      ["Checked", cadence({ fields })], ["Last verified", when(fields.last_verified) || "Never"],
      ["Due", status === "active" && fields.every_days && when(fields.next_verify)],
    ]),
  },
  profile: { view: "profile", title: ({ key }) => `The profile of ${key}`, meta: () => [] },
};

function lookOf(name) {
  if (Object.hasOwn(TAILORED, name)) return TAILORED[name];
  const kind = state?.kinds.find((each) => each.name === name) ?? { plural: name, details: [] };
  return {
    view: Object.hasOwn(VIEWS, kind.plural) ? `all-${kind.plural}` : kind.plural,
    title: ({ fields, text }) => fields[kind.title] || text.trim().split("\n")[0],
    meta: (record) => tags(record).slice(0, 3),
    actions: () => [],
    content: ({ record }) => declaredContent(kind, record),
  };
}

const PASSAGE_BREAK = "\n\u2003\n";  // as in store/layouts.py

/** Short values as a table of facts, a section for each of the others, and the text unless those stand for it. */
function declaredContent({ title, details }, record) {
  const { fields, text } = record;
  const passages = text.split(PASSAGE_BREAK);
  const isShown = text.trim() === titleOf(record) || (fields[title] && details.length > 0);
  const given = details.map((name) => [label(name), fields[name]]).filter(([, value]) => asText(value));
  const isShort = ([, value]) => typeof value !== "object" && /^.{0,80}$/.test(value);
  return [
    facts(given.filter(isShort).map(([name, value]) => [name, drawValue(value)])),
    given.filter((each) => !isShort(each)).map(([name, value]) => section(name, drawValue(value))),
    !isShown && section("Text", passages.length === 1 ? prose(text)
      : listOf("ol.timeline", passages, (passage) => h("li", prose(passage)))),
  ];
}

function drawValue(value) {
  if (Array.isArray(value)) {
    return value.some((item) => item?.constructor === Object)
      ? listOf("ol.timeline", value, (item) => h("li", h("div", drawValue(item)))) : bullets(value);
  }
  if (value?.constructor === Object) {
    return facts(Object.entries(value).map(([name, each]) => [label(name), drawValue(each)]));
  }
  if (typeof value === "boolean") return prose(value ? "Yes" : "No");
  return /^\d{4}-\d\d-\d\dT[\d:.]+(Z|\+00:00)$/.test(value) ? when(value) : asText(value) && prose(value);
}

/** A tailored look shows the links among records of its own kind itself. */
function linkedRecords({ record, related }) {
  const others = related.filter(({ uuid, kind, status }) => uuid !== record.uuid && status !== "forgotten"
    && !(kind === record.kind && Object.hasOwn(TAILORED, kind)));
  return section("Linked records", listOf("ol.timeline", others, (other) => h("li", h("div",
    h(".clamp.strong", h("a", { href: linkTo(other) }, titleOf(other))),
    meta(label(other.kind), code(other.id), when(other.created_at))))));
}

function errorContent({ record: { fields, status } }) {
  const exit = (each) => each.exit_code != null && `exit ${each.exit_code}`;
  return [
    fields.resolution && h(`section.callout.${status === "recurring" ? "warn" : "good"}`,
      h("h3", status === "recurring" ? "It came back after this fix" : "Known fix"),
      facts([["Root cause", fields.root_cause], ["Fix", fields.resolution]])),
    section("Output", h("pre", fields.command && h("span.muted", `$ ${fields.command}\n`),
      asText(fields.sample) || fields.lines?.join("\n") || asText(fields.signature))),
    section("Attempts", listOf("ol.timeline", fields.attempts, (attempt) => (
      h("li", h("div", prose(attempt.fix), meta(asText(attempt.result), when(attempt.at))))))),
    section(`Occurrences: ${number(timesSeen({ fields }))}`, [
      fields.first_seen && h("p.muted.small", "First seen ", when(fields.first_seen), "."),
      listOf("ol.timeline", fields.recent_occurrences?.toReversed(), (seen) => (
        h("li", h(".line", h("code.grow.clip", asText(seen.command)), meta(exit(seen), when(seen.at)))))),
    ]),
  ];
}

function decisionContent({ record, related }) {
  const { fields } = record;
  const texts = ["decision", "rationale", "context"].map((name) => (
    section(label(name), fields[name] && prose(fields[name]))));
  const isCurrent = record.status === "active";
  return [
    !isCurrent && lineage(record, related),
    texts,
    section("Alternatives turned down", bullets(fields.alternatives)),
    section("Consequences", bullets(fields.consequences)),
    section("Files", listOf(".wrap", fields.files, (file) => h("code.badge.plain", asText(file)))),
    section("Notes", fields.notes && prose(fields.notes)),
    isCurrent && lineage(record, related),
  ];
}

function memoryContent({ record, related, conflicts, recalled }) {
  const { fields } = record;
  return [
    conflicts.map((conflict) => {
      const other = conflict.newer.id === record.id ? conflict.older : conflict.newer;
      return h("section.callout.warn",
        h("h3", `${other === conflict.older ? "An older" : "A newer"} memory seems to disagree`),
        h("p.prose", h("a.mono", { href: linkTo(other) }, other.id), " ", other.text),
        h(".wrap", keepButton(record, other), keepButton(other, record)));
    }),
    facts([
      ["Tags", listOf("span.wrap", tags(record), (tag) => tag)], ["Source", fields.source],
      ["Importance", fields.importance != null && `${fields.importance} of 10`], ["Recalled", count(recalled, "time")],
      ...Object.entries(fields.metadata ?? {}).map(([name, value]) => [name, asText(value)]),
    ]),
    lineage(record, related),
  ];
}

const keepButton = (kept, dropped) => action(`Keep ${kept.id}`, () => runNow("write_memory_update",
  { id: dropped.id, superseded_by: kept.id }, `${kept.id} supersedes ${dropped.id}.`), ".compact");

/** What this record replaced, and what replaced it, the latest first. */
function lineage(record, linked) {
  const related = linked.filter(({ uuid }) => uuid !== record.uuid);
  const successorOf = ({ fields }) => fields.superseded_by || fields.merged_into;
  const chain = new Set([record]);
  for (const each of chain) {
    const next = related.find((other) => other.uuid === successorOf(each));
    if (next) chain.add(next);
  }
  const earlier = new Set([record]);
  for (const each of earlier) for (const other of related) if (successorOf(other) === each.uuid) earlier.add(other);
  const steps = [...new Set([...[...chain].reverse(), ...earlier])];
  return steps.length > 1 && section("What replaced what", listOf("ol.timeline", steps, (step) => (
    h(step === record ? "li.here" : "li", h("div",
      h(".clamp.strong", step === record ? titleOf(step) : h("a", { href: linkTo(step) }, titleOf(step))),
      meta(badge(step.status), code(step.id), when(step.created_at)))))));
}

function goalProgress(goal) {
  const share = progress(goal);
  const steps = `${stepsDone(goal)} of ${count(goal.fields.subgoals.length, "step")} done`;
  return [h(".line.ends.small", h("span.muted", steps), h("span.strong", `${Math.round(share * 100)}%`)), meter(share)];
}

function goalSteps(goal, steps) {
  const complete = (step) => goal.status === "active" && action("Mark done", () => runNow(
    "write_goal_registry_complete_subgoal", { goal_id: goal.id, id: step.id }, `Completed step ${step.id}.`,
  ), ".quiet.compact", `Mark done: step ${step.id}`);
  return listOf("ol.steps", steps, (step) => (step.status === "completed"
    ? h("li.done", icon("done"), h("span.unseen", "Done: "), h("span.grow", asText(step.description)))
    : h("li", icon("pending"), h("span.grow", asText(step.description)), complete(step))));
}

function recordDetail(answer) {
  const { record } = answer;
  const kind = lookOf(record.kind);
  const title = titleOf(record);
  const isLong = title.length > LONG_TEXT;
  const isForgotten = record.status === "forgotten";
  const copyLink = () => once("copy", async () => {
    await navigator.clipboard.writeText(new URL(linkTo(record), location.href).href);
    toast(`Copied the link to ${record.id}.`);
  });
  return [
    h(".stack.tight",
      meta(badge(record.status), !record.project && badge("global"), code(record.id),
        h("span", `by ${record.author}, `, when(record.created_at))),
      h(`h2${isLong ? ".clamp" : ".prose"}${record.kind === "error" ? ".mono" : ""}`, title.slice(0, LONG_TEXT))),
    source.live && h(".wrap", !isForgotten && kind.actions(record), h("span.grow"),
      button(icon("link"), copyLink, ".quiet.compact", "Copy link"),
      !isForgotten && button("Forget", () => forget(record), ".danger")),
    isForgotten && h("p.callout.plain", "Agents no longer see this. Undoing its last change brings it back."),
    isLong && section("In full", prose(title)),
    kind.content(answer),
    linkedRecords(answer),
    section("History", historyOf(answer)),
  ];
}
