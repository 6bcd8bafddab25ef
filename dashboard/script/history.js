// History

const DEEDS = {
  write_memory_add: ["Add a memory", "Remembered"],
  write_memory_update: ["Revise a memory", "Revised"],
  write_memory_import: ["Import memories", "Imported"],
  write_memory_profile: ["Redraw the profile", "Profile redrawn"],
  mutate_memory_forget: ["Forget records", "Forgotten"],
  mutate_memory_consolidate: ["Merge memories", "Consolidated"],
  mutate_memory_undo: ["Undo a change", "Change undone"],
  write_session_hook: ["Log an error", "Error seen"],
  write_xtrace_log_error: ["Log an error", "Error seen"],
  write_xtrace_log_attempt: ["Log an attempt", "Fix attempted"],
  write_xtrace_resolve: ["Resolve an error", "Resolved"],
  write_dtrace_add: ["Record a decision", "Decided"],
  write_dtrace_update: ["Update a decision", "Decision updated"],
  write_goal_registry_init: ["Set a goal", "Goal set"],
  write_goal_registry_close: ["Close a goal", "Goal closed"],
  write_goal_registry_add_subgoal: ["Add a step", "Step added"],
  write_goal_registry_complete_subgoal: ["Complete a step", "Step done"],
  write_commitment_checker_add: ["Add a commitment", "Committed"],
  write_commitment_checker_retire: ["Retire a commitment", "Retired"],
  mutate_commitment_checker_verify: ["Verify a commitment", "Verified"],
};
const toDo = (tool) => DEEDS[tool]?.[0] ?? tool;
const done = (tool) => DEEDS[tool]?.[1] ?? tool;

/** The parts of a version that a person would compare. Times and links are shown elsewhere. */
function comparable(kind, { text, status, fields }) {
  const named = ["tags", "importance", "root_cause", "resolution", "occurrence_count", "notes"];
  return {
    text: ["error", "decision", "goal"].includes(kind) ? "" : text,
    status,
    ...Object.fromEntries(named.map((name) => [name, asText(fields[name])])),
    ...Object.fromEntries((fields.attempts ?? []).map(({ fix }, index) => [`attempt ${index + 1}`, asText(fix)])),
    ...Object.fromEntries((fields.subgoals ?? []).map(({ id, description, status }) => (
      [`step ${id}`, `${description} (${status})`]))),
  };
}

function historyOf({ record, history }) {
  const content = ({ text, status, fields }) => JSON.stringify([text, status, fields]);
  const entries = history.map((version, index) => {
    if (!index && version.version > 1) return null;  // only the base of the next diff
    const after = comparable(record.kind, version);
    const before = index ? comparable(record.kind, history[index - 1]) : { ...after, text: "" };
    const changed = Object.keys({ ...before, ...after }).filter((name) => after[name] !== before[name]);
    const canUndo = !version.undone && content(version) === content(history.at(-1));
    return h(index === history.length - 1 ? "li.here" : "li",
      h(".line", h(".wrap.grow", h("span.strong", done(version.tool)), version.undone && badge("undone"),
        meta(version.author, when(version.at), code(version.change_id))), canUndo && undoButton(version.change_id)),
      listOf(".diff", changed, (name) => h("p.prose", name !== "text" && h("span.muted", `${label(name)}: `),
        index ? diff(before[name] ?? "", after[name] ?? "") : abridged(after[name]))));
  });
  const hidden = history[0]?.version > 1 ? history[0].version : 0;
  return [
    h("ol.timeline", entries.reverse()),
    hidden > 0 && h("p.muted.small", `The export file holds ${count(hidden, "earlier version")}.`),
  ];
}
