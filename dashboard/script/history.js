// A record's history

const DEEDS = {
  write_memory_add: "Remembered",
  write_memory_update: "Revised",
  write_memory_import: "Imported",
  write_memory_profile: "Profile redrawn",
  mutate_memory_forget: "Forgotten",
  mutate_memory_consolidate: "Consolidated",
  mutate_memory_undo: "Change undone",
  write_session_hook: "Seen by a hook",
  write_xtrace_log_error: "Error seen",
  write_xtrace_log_attempt: "Fix attempted",
  write_xtrace_resolve: "Resolved",
  write_dtrace_add: "Decided",
  write_dtrace_update: "Decision updated",
  write_goal_registry_init: "Goal set",
  write_goal_registry_close: "Goal closed",
  write_goal_registry_add_subgoal: "Step added",
  write_goal_registry_complete_subgoal: "Step done",
  write_commitment_checker_add: "Committed",
  write_commitment_checker_retire: "Retired",
  mutate_commitment_checker_verify: "Verified",
  "lessons approve": "Approved",
  "lessons correct": "Corrected",
  "lessons retire": "Retired",
  "records tag": "Tagged",
  "records restore": "Restored",
};
const done = (tool) => (Object.hasOwn(DEEDS, tool) ? DEEDS[tool] : tool);

/** The parts of a version that a person would compare: those that its kind shows, but for its running counts. */
function comparable(name, { text, status, fields }) {
  const { title, details, running, own_text: isOwn } = kindOf(name);
  const shown = present([title, details]).filter((field) => !running.includes(field));
  const parts = { text: isOwn || !LOOKS[name]?.content ? text : "", status, ...lookOf(name).compared(fields) };
  return Object.fromEntries([...Object.entries(parts), ...shown.map((field) => [field, fields[field]])]
    .map(([field, value]) => [field, asText(value)]));
}

function differences(kind, earlier, later) {
  const [before, after] = [earlier, later].map((version) => comparable(kind, version));
  const changed = Object.keys({ ...before, ...after }).filter((name) => after[name] !== before[name]);
  return listOf(".diff", changed, (name) => h("p.prose", name !== "text" && h("span.muted", `${label(name)}: `),
    diff(before[name] ?? "", after[name] ?? "")));
}

const versionsShown = () => Math.max(parseInt(route.filters.versions, 10) || 0, PAGE);

function historyOf({ record, history, has_earlier: hasEarlier }) {
  const content = ({ text, status, fields }) => JSON.stringify([text, status, fields]);
  const latest = content(history.at(-1) ?? record);
  const entries = history.map((version, index) => {
    if (!index && hasEarlier) return null;  // only the base of the next diff
    const first = !index && kindOf(record.kind).own_text && version.text !== record.text;
    return h(index === history.length - 1 ? "li.here" : "li",
      h(".line", h(".wrap.grow", h("span.strong", done(version.tool)), version.undone && badge("undone"),
        meta(version.author, when(version.at), code(version.change_id),
          version.record_count > 1 && `one of ${number(version.record_count)} records`)),
      !version.undone && content(version) === latest && undoButton(version)),
      index ? differences(record.kind, history[index - 1], version)
        : first && h("p.diff.prose", abridged(version.text)));
  });
  const earlier = href(route.view, record.id, { ...route.filters, versions: 4 * versionsShown() });
  return [h("ol.timeline", entries.reverse()),
    hasEarlier && h("p", h("a.small", { href: earlier }, "Show earlier versions"))];
}
