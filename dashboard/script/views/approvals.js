const picked = new Set();

const approvalsView = {
  title: "Approvals",
  about: () => "Writes that auto mode held back. No agent sees them until you approve.",
  tally: () => waitingHere() > 0 && badge("due", number(waitingHere())),
  load: () => source.ask("proposals"),
  draw({ proposals }) {
    const ids = proposals.map(({ id }) => id);
    const elsewhere = state.projects.filter(({ name, waiting }) => waiting && name !== state.project);
    const hint = elsewhere.length > 0 && h("p.muted.prose", "Also waiting in ", elsewhere.map(({ name }, index) => [
      index > 0 && ", ", h("a", { href: href("approvals", "", { project: name }) }, shortName(name))]), ".");
    if (!ids.length) {
      return { body: empty("approvals", "Nothing is waiting",
        "Run an unattended agent in auto mode, and what it wants to keep waits here for your decision.",
        code("toolcrib install claude-code --mode auto"), hint) };
    }
    const chosen = ids.filter((id) => picked.has(id));
    const together = [
      button("Reject selected", () => reject(chosen), ".compact"),
      button("Approve selected", () => approve(chosen), ".compact.primary"),
    ];
    for (const each of together) each.disabled = !chosen.length;
    const summary = chosen.length ? `${chosen.length} of ${ids.length} selected` : count(ids.length, "proposal");
    return { body: h(".stack", h("section.card",
      h("header", pickBox("Select all", ids), h("h2", summary), h(".line", together)),
      listOf("ul.rows", proposals, proposalRow)), hint) };
  },
};

function pickBox(name, ids) {
  const onchange = ({ target }) => {
    for (const id of ids) target.checked ? picked.add(id) : picked.delete(id);
    paint(true);
  };
  return h("input", { type: "checkbox", "aria-label": name, checked: ids.every((id) => picked.has(id)), onchange });
}

function proposalRow({ id, tool, arguments: given, author, reason, status, created_at: at }) {
  const target = Object.entries({ mem: "memories", err: "errors", "dt-": "decisions", goa: "goals" });
  const value = (name, text) => {
    const [, view] = (/(^|_)(id|by)$/.test(name) && target.find(([start]) => text.startsWith(start))) || [];
    if (view) return h("a.mono", { href: href(view, text) }, text);
    if (text.length > 600) return h("details", h("summary", `${text.slice(0, 120)}…`), text);
    return ["command", "error_output"].includes(name) ? code(text) : text;
  };
  const rank = ([name]) => -["id", "title", "text", "command", "root_cause"].includes(name);
  const shown = Object.entries(given).sort((a, b) => rank(a) - rank(b));
  return h("li.proposal", pickBox(`Select ${id}`, [id]),
    h(".grow.stack.tight",
      h(".wrap", h("h3", toDo(tool)), status === "running" && badge("running"),
        meta(code(id), code(tool), author, when(at), reason.startsWith("rollback") && reason)),
      facts(shown.map(([name, each]) => [label(name), value(name, asText(each))]))),
    h(".line", button("Reject", () => reject([id]), ".compact", `Reject ${id}`),
      button("Approve", () => approve([id]), ".compact.primary", `Approve ${id}`)));
}
