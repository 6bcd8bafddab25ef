// Sessions

const CLIENTS = { "claude-code": "Claude Code", opencode: "OpenCode" };
const OCCASIONS = {
  brief: "At the start", prompt: "With a prompt", file: "At a file", failure: "After a failure", lesson: "At a command",
  rule: "A rule",
};
const clientName = (name) => (Object.hasOwn(CLIENTS, name) ? CLIENTS[name] : label(name));
const occasionName = (name) => (Object.hasOwn(OCCASIONS, name) ? OCCASIONS[name] : label(name));

LOOKS.session = {
  gist: ({ derived }) => derived.outcome && inline(derived.outcome),
  meta: ({ fields, derived }) => [
    clientName(fields.client), fields.branch && h("code.clip.branch", asText(fields.branch)),
    derived.turns > 1 && count(derived.turns, "turn"), fields.failing?.length > 0 && badge("failed", "Failing"),
  ],
  actions: ({ derived: { resume } }) => resume && button("Copy resume command", () => copy(resume, "the command")),
  content: sessionContent,
  repeatsTitle: true,
  nothingYet: () => ["With the hooks installed, each session with an agent is kept, and the next one starts where it "
    + "stopped.", code("toolcrib install claude-code")],
  offer: () => initOffer(),
};

function sessionContent({ record, told, told_records: shown }) {
  const { fields } = record;
  const [began, ended] = [fields.started_at, fields.ended_at].map((stamp) => new Date(stamp));
  const files = fields.files?.toReversed() ?? [];
  return [
    facts([
      ["Client", clientName(fields.client)],
      ["When", new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" })
        .formatRange(began, Math.max(began, ended))],
      ["Branch", fields.branch
        && h("span.wrap", code(fields.branch), h("code.muted", asText(fields.commit).slice(0, 8)))],
      ["Folder", code(fields.cwd)],
    ]),
    fields.failing?.length > 0 && h("section.callout.bad", h("h3", "Still failing when it ended"),
      fields.failing.map(({ command, error }) => h("div", h("code.prose.strong", `$ ${command}`),
        h("p.prose.small", error)))),
    section(`Edited ${count(files.length, "file")}`, files.length > 0
      && folded(`${record.id} files`, files.join(" "), fileList(files))),
    told && section("What toolcrib told it", toldList(told, shown)),
    section("Conversation", conversation(record)),
  ];
}

function toldList(told, shown) {
  const reason = ([id, why]) => {
    const record = shown.find((each) => each.id === id);
    return h("li", record ? titleLink(record) : h("span.muted", "This record has been erased."), meta(code(id), why));
  };
  return listOf("ol.timeline", told, ({ at, occasion, chars, subagent, reasons }) => h("li",
    h(".wrap", h("span.strong", occasionName(occasion)), subagent && badge("subagent"),
      meta(clock(at), count(chars, "character"))),
    folded(`${at} ${occasion}`, Object.keys(reasons).join("\n\n\n"),
      listOf("ul.reasons", Object.entries(reasons), reason))))
    || h("p.muted", `Nothing is logged. The log holds what the hooks have said in the last ${CHART_DAYS} days.`);
}

function conversation({ id, status, fields: { turns = [], omitted_turns: omitted } }) {
  const words = route.filters.q?.toLowerCase().split(/\s+/);
  const isMatch = (text) => words?.every((word) => text.toLowerCase().includes(word));
  function passage(key, who, at, text, style) {
    const body = rich(text, withEmphasis);
    function keep() {
      const selection = getSelection();
      const isPart = !selection.isCollapsed && body.contains(selection.getRangeAt(0).commonAncestorContainer);
      addMemory({ text: isPart ? String(selection).trim() : text, from: id, title: "Keep as a memory",
        note: "Unlike the session, it is shared with the project's team." });
    }
    return h(`.passage${style}`, { "data-of": `${id} ${key}` },
      h(".line", h("span.strong.small", who), h(".grow", meta(clock(at), isMatch(text) && badge("rule", "Match"))),
        status !== "forgotten" && action("Keep as a memory", keep, ".quiet.compact")),
      isMatch(text) ? body : folded(`${id} ${key}`, text, body));
  }
  return turns.length > 0 && [
    source.live && h("p.muted.small", "To keep only a part of a passage, select it first."),
    omitted > 0 && h("p.muted.small", `${count(omitted, "turn")} from the middle of this long session were not kept.`),
    listOf("ol.timeline.turns", turns, (turn, index) => h("li",
      turn.prompt && passage(`${index} asked`, "Asked", turn.at, turn.prompt, ".asked"),
      turn.conclusion && passage(`${index} said`, turn.unfinished ? "Last said, still at work" : "Concluded",
        turn.concluded_at, turn.conclusion, ""),
      turns.length > 1 && turn.files?.length > 0 && h("p.muted.small.clamp.edited", `Edited ${asText(turn.files)}`))),
  ];
}
