// Actions. Each is a tool call, which the server takes through the gate.

async function run(tool, args, message, project = route.project) {
  const result = await source.ask("call", { tool, arguments: args, project });
  toast(typeof message === "function" ? message(result) : message, "good", takeBack(result.change_id, project));
  // The notice on conflicts tells an agent which tool to call; here the record shows them with buttons.
  const notices = (result.notices ?? []).filter((notice) => !notice.includes("write_memory_update"));
  for (const notice of notices) toast(notice, "warn");
  await render();
  return result;
}

const busy = new Set();

/** For a click: a second one while the first is under way does nothing, and a failure becomes a toast. */
async function once(key, work) {
  if (busy.has(key)) return;
  busy.add(key);
  await work().catch((error) => toast(error.message, "bad"));
  busy.delete(key);
}

const runNow = (tool, args, ...rest) => once(JSON.stringify([tool, args]), () => run(tool, args, ...rest));
const undoChange = (id, project) => runNow("mutate_memory_undo", { change_id: id },
  (undone) => `Undid ${id}${undone.count > 1 ? `, in all ${number(undone.count)} of its records` : ""}.`, project);
const takeBack = (id, project) => id && button("Undo", () => undoChange(id, project), ".compact");
const undoButton = (id) => action("Undo", () => undoChange(id), ".compact", `Undo ${id}`);
const linesOf = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);
const textArea = (name, title, value, rows = 3) => ({ name, title, value: value ?? "", rows, required: true });

function memoryFields({ text, fields } = { fields: {} }) {
  return [
    textArea("text", "Text", text, 6),
    { name: "tags", title: "Tags, separated by commas", value: asText(fields.tags) },
    { name: "importance", title: "Importance, from 0 to 10", value: fields.importance ?? 7, required: true,
      type: "number", min: 0, max: 10, step: "any" },
  ];
}

const addMemory = () => openForm({
  title: "Add a memory", verb: "Add", note: "One fact, clear without its context.",
  fields: [...memoryFields(), { name: "scope", title: "Scope", options: ["project", "global"] }],
  async submit(values) {
    const told = ({ memory_id: id, status }) => (status === "duplicate" ? `${id} says this already.` : `Added ${id}.`);
    const added = await run("write_memory_add", { ...values, tags: [values.tags], source: "dashboard" }, told);
    go(href("memories", added.memory_id));
  },
});

function editMemory(record) {
  const fields = memoryFields(record);
  async function submit(values) {
    // Only what was edited is sent, so that an agent's change to the rest in the meantime stands.
    const edited = fields.filter(({ name, value }) => values[name] !== String(value).replace(/\r\n?/g, "\n"));
    const changes = edited.map(({ name }) => [name, name === "tags" ? [values.tags] : values[name]]);
    if (changes.length) {
      await run("write_memory_update", { id: record.id, ...Object.fromEntries(changes) }, `Saved ${record.id}.`);
    }
  }
  openForm({ title: `Edit ${record.id}`, note: "The old text stays in its history.", fields, verb: "Save", submit });
}

const supersede = ({ id, kind }) => once("supersede", async () => {
  const { records } = await source.ask("records", { kind, statuses: ["active"] });
  const tool = kind === "memory" ? "write_memory_update" : "write_dtrace_update";
  openForm({
    title: `Supersede ${id}`, verb: "Supersede", note: `It is kept, and points to the ${kind} that replaces it.`,
    fields: [{ name: "superseded_by", title: "Id of its replacement", required: true,
      suggestions: records.filter((record) => record.id !== id) }],
    submit: (values) => run(tool, { id, ...values }, `Superseded ${id}.`),
  });
});

const forget = ({ id }) => runNow("mutate_memory_forget", { ids: [id] }, `Forgot ${id}.`);

const resolveError = ({ id, fields }) => openForm({
  title: `Resolve ${id}`, verb: "Save the fix", note: "The next agent that meets this error is handed both.",
  fields: [textArea("root_cause", "Root cause", fields.root_cause), textArea("resolution", "Fix", fields.resolution)],
  submit: (values) => run("write_xtrace_resolve", { id, ...values }, `Resolved ${id}.`),
});

const logAttempt = ({ id }) => openForm({
  title: `Log an attempt on ${id}`, verb: "Log", note: "So that nobody tries it again.",
  fields: [textArea("fix", "What was tried"), { name: "result", title: "What came of it" }],
  submit: (values) => run("write_xtrace_log_attempt", { id, ...values }, `Logged an attempt on ${id}.`),
});

const addDecision = () => openForm({
  title: "Record a decision", verb: "Record",
  fields: [
    { name: "title", title: "Title", required: true }, textArea("decision", "Decision"),
    textArea("rationale", "Rationale"), { name: "files", title: "Files that it governs, one a line", rows: 2 },
  ],
  async submit(values) {
    const added = await run("write_dtrace_add", { ...values, files: linesOf(values.files) }, "Recorded the decision.");
    go(href("decisions", added.id));
  },
});

const updateDecision = ({ id, status }) => openForm({
  title: `Update ${id}`, verb: "Save",
  fields: [
    { name: "status", title: "Status", value: status,
      options: ["active", "proposed", "superseded", "deprecated", "reverted", "rejected"] },
    { name: "notes", title: "Add a note", rows: 3 },
  ],
  submit: (values) => run("write_dtrace_update", { id, ...values }, `Saved ${id}.`),
});

const addSubgoal = ({ id }) => openForm({
  title: `Add a step to ${id}`, verb: "Add", fields: [{ name: "description", title: "Step", required: true }],
  submit: (values) => run("write_goal_registry_add_subgoal", { goal_id: id, ...values }, "Added the step."),
});

const closeGoal = ({ id }) => openForm({
  title: `Close ${id}`, verb: "Close the goal",
  fields: [{ name: "status", title: "How it ended", options: ["completed", "abandoned"] }],
  submit: (values) => run("write_goal_registry_close", { goal_id: id, ...values }, `Closed ${id}.`),
});

const addCommitment = () => openForm({
  title: "Add a commitment", verb: "Add",
  fields: [
    textArea("text", "What must stay true, or be done again"),
    { name: "days", title: "Days between checks; empty for once in every session", type: "number", min: 1 },
  ],
  submit: ({ text, days }) => run("write_commitment_checker_add", days ? { text, every_days: days } : { text },
    (added) => `Added ${added.id}.`),
});

const verifyButton = ({ id }, style) => action("Mark verified",
  () => runNow("mutate_commitment_checker_verify", { id }, `Verified ${id}.`), style, `Mark verified: ${id}`);

const halt = (target = "") => openForm({
  title: "Halt a tool", verb: "Halt",
  note: "It stops at once in every running server, in every mode and project, until a person releases it.",
  fields: [
    { name: "target", title: "Tool, or a glob such as mutate_*", value: target, required: true },
    { name: "reason", title: "Reason, shown to the agents" },
  ],
  submit: ({ target, reason }) => run("write_verifier_renudge",
    { target, strategy: "halt", correction: reason ? { reason } : {} }, `Halted ${target}.`),
});

const releaseButton = (target) => action("Release",
  () => runNow("write_verifier_clear_renudge", { target }, `Released ${target}.`), ".compact", `Release ${target}`);

async function decide(verb, ids) {
  const { project } = route;
  const { outcomes } = await source.ask("decide", { action: verb, ids });
  const [failed, decided] = [true, false].map((bad) => outcomes.filter((each) => Boolean(each.problem) === bad));
  const change = decided.length === 1 && decided[0].change_id;
  const message = `${verb === "approve" ? "Approved" : "Rejected"} ${count(decided.length, "proposal")}.`;
  if (decided.length) toast(message, "good", takeBack(change, project));
  if (failed.length) {
    const more = failed.length > 3 ? [`And ${number(failed.length - 3)} more.`] : [];
    toast([...failed.slice(0, 3).map(({ id, problem }) => `${id}: ${problem}`), ...more].join("\n"), "bad");
  }
  await render();
}

const approve = (ids) => once(`approve ${ids}`, () => decide("approve", ids));

const reject = (ids) => openForm({
  title: `Reject ${ids.length === 1 ? ids[0] : count(ids.length, "proposal")}?`, verb: "Reject",
  note: "A rejected call is deleted without being run. This can't be undone.",
  submit: () => decide("reject", ids),
});
