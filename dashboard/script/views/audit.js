const auditView = {
  title: "Audit log",
  about: () => "Every tool call in this project. Arguments are never logged.",
  load() {
    const { tool, verdict, hours, before } = route.filters;
    const since = hours > 0 ? new Date(Date.now() - Math.min(hours, 1e5) * 3.6e6).toISOString() : "";
    return source.ask("audit", { tool, verdict, since, before: Number(before) });
  },
  draw({ entries, more, slowest }) {
    const verdicts = ["allowed", "warned", "approved", "denied", "proposed", "rejected", "halted"];
    const tools = [
      searchBox("Filter by tool", "tool"),
      filterMenu("Verdict", "verdict", [["", "Any verdict"], ...verdicts.map((each) => [each, label(each)])]),
      filterMenu("Period", "hours", [["", "Any time"], ["1", "Last hour"], ["24", "Last day"], ["168", "Last week"]]),
    ];
    if (!entries.length) {
      return { tools, body: Object.keys(route.filters).length
        ? empty("search", "No call matches", "Widen the filters.", seeAll("audit", "Show every call"))
        : empty("audit", "No calls yet", "Connect a client, and each call that it makes is written down here.",
          code("toolcrib install claude-code")) };
    }
    const turn = (text, before) => h("a.button.compact",
      { href: href("audit", "", { ...route.filters, before }) }, text);
    const timing = ({ tool, calls, mean_ms: mean, max_ms: most }) => h("a.card.tile",
      { href: href("audit", "", { tool }) }, h(".clip.mono.muted", tool), h(".figure", duration(mean)),
      h(".muted.small", `${count(calls, "call")}, at most ${duration(most)}`));
    return { tools, body: h(".stack",
      slowest.length > 0 && h("section.stack.tight", h("h2", "Slowest on average"), listOf(".tiles", slowest, timing)),
      card("Calls", null,
        table(".audit", ["Tool", "Verdict", "When", "Took", "Caller", "Change", ""], entries.map(auditRow)),
        (more || route.filters.before) && h(".line.pager", route.filters.before && turn("Newest", ""),
          more && turn("Older", entries.at(-1).id)))) };
  },
};

function auditRow(entry) {
  const failure = !["permission_denied", "halted"].includes(entry.error) && entry.error;
  return h("tr",
    h("td", code(entry.tool)),
    h("td", badge(entry.verdict), failure && [" ", badge("denied", label(failure))]),
    h("td.muted", when(entry.at)),
    h("td", duration(entry.duration_ms)),
    h("td", entry.author, h("span.muted", ` · ${entry.via} · ${entry.mode}`),
      entry.decided_by && h("span.muted", ` · decided by ${entry.decided_by}`)),
    h("td.muted", code(entry.change_id)),
    h("td", entry.change_id && (entry.undone ? badge("undone") : undoButton(entry.change_id))));
}
