// The audit log

const auditView = {
  title: "Audit log",
  about: () => "Every call, without its arguments.",
  load() {
    const { tool, verdict, hours, before, order, offset } = route.filters;
    const since = hours > 0 ? new Date(Date.now() - Math.min(hours, 1e5) * 3.6e6).toISOString() : "";
    return source.ask("audit", { tool, verdict, since, order, before: Number(before), offset: Number(offset) });
  },
  draw({ entries, more, slowest }) {
    const verdicts = ["allowed", "warned", "approved", "denied", "proposed", "rejected", "halted"];
    const { order, hours, before, offset = 0 } = route.filters;
    const tools = [
      searchBox("Filter by tool", "tool"),
      filterMenu("Verdict", "verdict", [["", "Any verdict"], ...choices(verdicts)]),
      filterMenu("Period", "hours", [["", "Any time"], ["1", "Last hour"], ["24", "Last day"], ["168", "Last week"]]),
      filterMenu("Order", "order", [["", "Newest first"], ["slowest", "Slowest first"]]),
    ];
    if (!entries.length) {
      return { tools, body: Object.keys(route.filters).length
        ? empty("search", "No call matches", "Widen the filters.", seeAll("audit", "Show every call"))
        : empty("audit", "No calls yet", "Connect a client, and each call that it makes is written down here.",
          code("toolcrib install claude-code")) };
    }
    const turn = (text, place) => h("a.button.compact",
      { href: href("audit", "", { ...route.filters, ...FIRST_PAGE, ...place }) }, text);
    const isLater = before || offset > 0;
    const timing = ({ tool, calls, mean_ms: mean, max_ms: most }) => h("a.card.tile",
      { href: href("audit", "", { tool, hours, order: "slowest" }) }, h(".clip.mono.muted", tool),
      h(".figure", duration(mean)), h(".muted.small", `${count(calls, "call")}, at most ${duration(most)}`));
    return { tools, body: h(".stack",
      slowest.length > 0 && h("section.stack.tight", h("h2", "Slowest on average"), listOf(".tiles", slowest, timing)),
      card("Calls", null,
        table(".audit", ["Tool", "Verdict", "When", "Took", "Caller", "Record", ""], entries.map(auditRow)),
        (more || isLater) && h(".line.pager", isLater && turn(order ? "Slowest" : "Newest"),
          more && (order ? turn("Faster", { offset: Number(offset) + PAGE })
            : turn("Older", { before: entries.at(-1).id }))))) };
  },
};

function auditRow(entry) {
  const { record, record_count: many } = entry;
  const failure = !["permission_denied", "halted"].includes(entry.error) && entry.error;
  const decider = entry.decided_by !== entry.author && entry.decided_by;
  return h("tr",
    h("td", code(entry.tool)),
    h("td", badge(entry.verdict), failure && [" ", badge("denied", label(failure))]),
    h("td.muted", when(entry.at)),
    h("td", duration(entry.duration_ms)),
    h("td", h("div", entry.author, decider && h("span.muted", `, decided by ${decider}`)),
      meta(entry.via, entry.mode)),
    h("td.touched", record && titleLink(record), (entry.change_id || entry.proposal_id)
      && meta(code(record && `${record.id}${many > 1 ? ` +${many - 1}` : ""}`), code(entry.change_id),
        code(entry.proposal_id))),
    h("td", entry.change_id && (entry.undone ? badge("undone") : undoButton(entry))));
}
