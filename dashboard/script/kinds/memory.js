// Memories, and the pairs of them that disagree

const GONE_TAB = { name: "gone", title: "Files gone", mark: "gone", liveOnly: true,
  nothing: ["No files are missing", "A record is listed here once a file that it names is deleted or renamed."] };

LOOKS.memory = {
  meta: (memory) => [
    memory.derived.marks?.includes("rule") && badge("rule"),
    tags({ fields: { tags: memory.fields.tags?.filter((tag) => tag !== "rule") } }).slice(0, 3),
  ],
  actions: (memory) => [
    action("Edit", () => editMemory(memory), ".primary"), action("Supersede", () => supersedeMemory(memory)),
  ],
  content: memoryContent,
  compared: ({ tags: given, importance }) => ({ tags: given, importance }),
  add: ["Add a memory", () => addMemory()],
  canTag: true,
  tabs: [
    { name: "rules", title: "Rules", mark: "rule",
      nothing: ["No rules", "A memory such as “Always use uv, never pip” is a rule, and stays in every brief."] },
    GONE_TAB,
    { name: "conflicts", title: "Conflicts", load: () => source.ask("conflicts"), draw: conflictList },
  ],
  nothingYet: () => ["Add one, ask your agent to remember something, or bring in your notes.",
    code("toolcrib import CLAUDE.md")],
};

function memoryFields({ text, fields }) {
  return [
    textArea("text", "Text", text, 6),
    { name: "tags", title: "Tags, separated by commas", value: asText(fields.tags) },
    { name: "importance", title: "Importance, from 0 to 10", value: fields.importance ?? "",
      placeholder: kindOf("memory").defaults.importance, type: "number", min: 0, max: 10, step: "any" },
  ];
}

/** An importance that was not typed is not sent, so that a memory which says this already keeps its own. */
function memoryArguments({ tags: typed, importance, ...values }) {
  return { ...values, ...typed !== undefined && { tags: [typed] }, ...importance && { importance } };
}

function addMemory({ text = "", from = "dashboard", title = "Add a memory", note = "" } = {}) {
  const told = ({ memory_id: id, status }) => (status === "duplicate" ? `${id} says this already.` : `Added ${id}.`);
  openForm({
    title, key: `${title} ${text}`, verb: "Add", note: `One fact, clear without its context. ${note}`,
    fields: [
      ...memoryFields({ text, fields: {} }), { name: "scope", title: "Scope", options: choices(["project", "global"]) },
    ],
    async submit(values) {
      const added = await run("write_memory_add", { ...memoryArguments(values), source: from }, told);
      return !text && href("memories", added.memory_id);
    },
  });
}

const editMemory = (record) => openEdit({
  record, fieldsOf: memoryFields, title: `Edit ${record.id}`, verb: "Save", note: "The old text stays in its history.",
  async save(edited, version) {
    const changes = memoryArguments(edited);
    if (Object.keys(changes).length) {
      await run("write_memory_update", { id: record.id, ...changes, ...version }, `Saved ${record.id}.`);
    }
  },
});

function supersedeMemory(record) {
  supersede(record, "write_memory_update", [textArea("text", "The new memory")], async ({ text }) => {
    const { tags: kept, importance } = record.fields;
    const scope = record.project ? "project" : "global";
    const added = await call("write_memory_add", {
      text, scope, source: "dashboard", tags: kept?.filter((tag) => tag !== "rule"),
      ...importance > kindOf("memory").defaults.importance && { importance },
    });
    return { id: added.memory_id, change_id: added.change_id };
  });
}

function memoryContent({ record, related, conflicts, recalled }) {
  const { fields } = record;
  const isSession = /^ses-\d+$/.test(fields.source);
  return [
    conflicts.map(({ newer, older }) => {
      const other = newer.id === record.id ? older : newer;
      return h("section.callout.warn",
        h("h3", `${other === older ? "An older" : "A newer"} memory seems to disagree`),
        h("p.prose", h("a.mono", { href: linkTo(other) }, other.id), " ", sideOf(other, newer, older)),
        h(".wrap", keepButton(record, other), keepButton(other, record)));
    }),
    facts([
      ["Rule", record.derived.marks?.includes("rule")
        && (record.derived.stated ? `In the words of ${record.author}` : "Noted by an agent or an import")],
      ["Tags", listOf("span.wrap", tags(record), (tag) => tag)],
      ["Source", isSession ? h("a.mono", { href: href("sessions", fields.source) }, fields.source) : fields.source],
      ["Branch", code(fields.branch)],
      ["Importance", fields.importance != null && `${fields.importance} of 10`], ["Recalled", count(recalled, "time")],
      ...Object.entries(fields.metadata ?? {}).map(([name, value]) => [name, asText(value)]),
    ]),
    lineage(record, related),
  ];
}

const keepButton = (kept, dropped) => action(`Keep ${kept.id}`, () => runNow(
  kept.kind === "memory" ? "write_memory_update" : "write_dtrace_update",
  { id: dropped.id, superseded_by: kept.id, expected_version: dropped.version },
  `${kept.id} supersedes ${named(dropped)}.`), ".compact");

/** One memory's text, with the words marked that the other lacks, and long stretches that both share cut short. */
function sideOf(memory, newer, older) {
  const both = h("span", diff(older.text, newer.text));
  const [own, other] = memory === older ? ["del", "ins"] : ["ins", "del"];
  for (const each of both.querySelectorAll(other)) each.remove();
  for (const each of both.querySelectorAll(own)) each.replaceWith(h("mark", each.textContent));
  return both;
}

function conflictList({ conflicts }) {
  const row = ({ newer, older }) => {
    const side = (name, memory, other) => h(".stack.tight",
      meta(badge(name), h("a.mono", { href: linkTo(memory) }, memory.id), memory.author, when(memory.created_at)),
      h("p.prose", sideOf(memory, newer, older)), h("div", keepButton(memory, other)));
    return h("li.proposal", { "data-of": `${older.id} ${newer.id}` },
      h(".pair.grow", side("older", older, newer), side("newer", newer, older)));
  };
  return conflicts.length ? h(".stack", card("Memories that seem to disagree",
    source.live && h("span.muted.small", "Keeping one supersedes the other."), listOf("ul.rows", conflicts, row)))
    : empty("done", "No conflicts", "When a new memory contradicts an older one, the pair is listed here.");
}
