// Decisions

const DECISION_FIELDS = [
  { name: "title", title: "Title", required: true },
  textArea("decision", "Decision", "", 2), textArea("rationale", "Rationale", "", 2),
];

LOOKS.decision = {
  showsActive: true,
  meta: ({ fields }) => [asText(fields.category)],
  actions: (decision) => [
    action("Update", () => updateDecision(decision), ".primary"),
    action("Supersede", () => supersedeDecision(decision)),
  ],
  content: decisionContent,
  add: ["Record a decision", addDecision],
  tabs: [GONE_TAB],
  emptyTitle: "No decisions are recorded",
  nothingYet: () => ["Record one, or ask your agent to, and later sessions won't reopen it."],
};

function addDecision() {
  openForm({
    title: "Record a decision", verb: "Record",
    fields: [...DECISION_FIELDS, { name: "files", title: "Files that it governs, one a line", rows: 2 }],
    async submit(values) {
      const added = await run("write_dtrace_add", { ...values, files: linesOf(values.files) },
        ({ id }) => `Recorded ${id}.`);
      return href("decisions", added.id);
    },
  });
}

const updateDecision = (record) => openEdit({
  record, title: `Update ${record.id}`, verb: "Save",
  fieldsOf: ({ status }) => [
    { name: "status", title: "Status", value: status, options: choices(kindOf("decision").statuses) },
    { name: "notes", title: "Add a note", rows: 3 },
  ],
  async save(edited, version) {
    if (!Object.keys(edited).length) return;
    await run("write_dtrace_update", { id: record.id, ...edited, ...version }, `Saved ${named(record)}.`);
  },
});

function supersedeDecision(record) {
  const { category, files } = record.fields;
  supersede(record, "write_dtrace_update", DECISION_FIELDS,
    (values) => call("write_dtrace_add", { ...values, category, files }));
}

function decisionContent({ record, related, conflicts }) {
  const { fields } = record;
  const rivals = conflicts.map(({ newer, older }) => (newer.id === record.id ? older : newer));
  const isCurrent = record.status === "active";
  return [
    rivals.map((other) => h("section.callout.warn",
      h("h3", "Another active decision seems to disagree"),
      h("p.prose", h("a.mono", { href: linkTo(other) }, other.id), " ", heading(other)),
      h(".wrap", keepButton(record, other), keepButton(other, record)))),
    !isCurrent && lineage(record, related),
    ["decision", "rationale", "context"].map((name) => section(label(name), fields[name] && rich(fields[name]))),
    section("Alternatives turned down", bullets(fields.alternatives)),
    section("Consequences", bullets(fields.consequences)),
    section("Files", fileList(fields.files)),
    section("Notes", fields.notes && rich(fields.notes)),
    facts([["Branch", code(fields.branch)]]),
    isCurrent && lineage(record, related),
  ];
}
