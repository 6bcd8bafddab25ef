// Errors

const timesSeen = (error) => Number(error.fields.occurrence_count ?? 1);

LOOKS.error = {
  isMono: true,
  meta: (error) => [
    error.derived.in_progress && "Work in progress", timesSeen(error) > 1 && `Seen ${number(timesSeen(error))} times`,
  ],
  actions: (error) => [
    action(error.fields.resolution ? "Edit the fix" : "Resolve", () => resolveError(error), ".primary"),
    action("Log an attempt", () => logAttempt(error)),
  ],
  content: errorContent,
  compared: ({ occurrence_count: seen, attempts = [] }) => ({
    occurrence_count: seen, ...Object.fromEntries(attempts.map(({ fix }, index) => [`attempt ${index + 1}`, fix])),
  }),
  emptyTitle: "No errors are logged",
  nothingYet: () => ["With the hooks installed, each failed command is logged, and its fix is handed to the next agent "
    + "that meets it.", code("toolcrib install claude-code")],
};

const resolveError = (record) => openEdit({
  record, title: `Resolve ${record.id}`, verb: "Save", note: "The next agent that meets this error is handed both.",
  fieldsOf: ({ fields }) => [
    textArea("root_cause", "Root cause", fields.root_cause), textArea("resolution", "Fix", fields.resolution),
  ],
  // The tool takes both. One that was not edited holds the latest version's text.
  save: (_, version, values) => run("write_xtrace_resolve", { id: record.id, ...values, ...version },
    `Resolved ${named(record)}.`),
});

const logAttempt = ({ id }) => openForm({
  title: `Log an attempt on ${id}`, verb: "Log", note: "So that nobody tries it again.",
  fields: [textArea("fix", "What was tried"), { name: "result", title: "What came of it" }],
  submit: (values) => run("write_xtrace_log_attempt", { id, ...values }, `Logged an attempt on ${id}.`),
});

function errorContent({ record: { fields, status } }) {
  const exit = (each) => each.exit_code != null && `exit ${each.exit_code}`;
  return [
    fields.resolution && h(`section.callout.${status === "recurring" ? "warn" : "good"}`,
      h("h3", status === "recurring" ? "It came back after this fix" : "Known fix"),
      facts([["Root cause", rich(fields.root_cause)], ["Fix", rich(fields.resolution)]])),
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
