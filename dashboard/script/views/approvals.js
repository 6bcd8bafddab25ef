// Approvals

const DECIDED_AT_ONCE = 10;
const waitingHere = () => state.projects.find(({ name }) => name === state.project).waiting;

const headlineOf = ({ headline, summary }) => headline || summary;

const approvalsView = {
  title: "Approvals",
  about: () => "Writes that auto mode held back. No agent sees them until you approve.",
  tally: () => waitingHere() > 0 && badge("due", number(waitingHere())),
  load: () => source.ask("proposals"),
  draw({ proposals }) {
    const ids = proposals.map(({ id }) => id);
    const elsewhere = state.projects.filter(({ name, waiting }) => waiting && name !== state.project);
    const hint = elsewhere.length > 0 && h("p.muted.prose", "Also waiting in ", elsewhere.map(({ name }, index) => [
      index > 0 && ", ", h("a", { href: href("approvals", "", { project: name }) }, distinctName(name))]), ".");
    if (!ids.length) {
      return { body: empty("approvals", "Nothing is waiting",
        "Run an unattended agent in auto mode, and what it wants to keep waits here for your decision.",
        code("toolcrib install claude-code --mode auto"), hint) };
    }
    pickingIn(href("approvals"));
    const chosen = proposals.filter(({ id }) => picked.has(id));
    const together = [
      button("Reject selected", () => reject(chosen), ".compact"),
      button("Approve selected", () => approve(chosen), ".compact.primary"),
    ];
    for (const each of together) each.disabled = !chosen.length;
    const summary = chosen.length ? `${chosen.length} of ${ids.length} selected` : count(ids.length, "proposal");
    return { body: h(".stack", h("section.card",
      h("header.sticky", pickBox("Select all", ids), h("h2", summary), h(".line", together)),
      listOf("ul.rows", proposals, (proposal) => proposalRow(proposal, proposals))), hint) };
  },
};

/** Oldest first, a few at a time. `seen` accepts one stale proposal as it was shown. */
async function decide(verb, proposals, seen = "") {
  const { project } = route;
  const outcomes = new Map();  // also of those that fell with another
  await inSteps(verb === "approve" ? "Approving" : "Rejecting", proposals, DECIDED_AT_ONCE, async (some) => {
    const ids = some.map(({ id }) => id).filter((id) => !outcomes.has(id));
    const answer = await source.ask("decide", { action: verb, ids, seen, project });
    for (const each of answer.outcomes) outcomes.set(each.id, each);
  });
  const { failed = [], decided = [] } = Object.groupBy(outcomes.values(),
    ({ problem }) => (problem ? "failed" : "decided"));
  for (const { id } of decided) picked.delete(id);
  const only = decided.length === 1 && proposals.find(({ id }) => id === decided[0].id);
  const what = only ? `${only.id}: ${headlineOf(only).slice(0, 160)}` : `${count(decided.length, "proposal")}.`;
  if (decided.length) {
    toast(`${verb === "approve" ? "Approved" : "Rejected"} ${what}`, "good",
      takeBack(decided.map((each) => each.change_id), project));
  }
  const why = ({ id, problem, stale }) => `${id}: ${stale ? `${stale} Read it, and approve it alone.` : problem}`;
  const more = failed.length > 3 ? [`And ${number(failed.length - 3)} more.`] : [];
  if (failed.length) toast([...failed.slice(0, 3).map(why), ...more].join("\n"), "bad");
}

const approve = (proposals, seen) => once(`approve ${proposals[0].id}`, () => decide("approve", proposals, seen));

const reject = (proposals) => openForm({
  title: `Reject ${proposals.length === 1 ? proposals[0].id : count(proposals.length, "proposal")}?`, verb: "Reject",
  note: `${proposals.length === 1 ? `${headlineOf(proposals[0])} ` : ""}A rejected call is deleted without being `
    + "run, and so are those that build on it. This can't be undone.",
  submit: () => decide("reject", proposals),
});

/** Those of its arguments that name a record, or that the headline leaves out, cuts short or escapes. */
function proposalArguments(proposal) {
  const { id, arguments: given } = proposal;
  const viewOf = (text) => state.kinds.find(({ id_prefix: prefix }) => text.replace(/[-_]?\d+$/, "") === prefix);
  return facts(Object.entries(given).map(([name, value]) => {
    const text = asText(value);
    const kind = /(^|_)(id|by)$/.test(name) && viewOf(text);
    if (kind) return [label(kind.name), h("a.mono", { href: href(lookOf(kind.name).view, text) }, text)];
    const isTold = name === "id" || headlineOf(proposal).includes(`"${text}"`);
    const drawn = ["command", "error_output"].includes(name) ? h("pre", text) : prose(text);
    return [label(name), !isTold && name !== "expected_version" && folded(`${id} ${name}`, text, drawn)];
  }));
}

function proposalRow(proposal, all) {
  const { id, tool, author, reason, status, needs, blocked, stale, diff: changes, seen } = proposal;
  const chain = all.filter((each) => each === proposal || needs.includes(each.id));
  const line = (text) => !text.startsWith("@@")
    && h({ "+": "ins", "-": "del" }[text[0]] ?? "span", `${text}\n`);
  const accept = stale ? button("Approve anyway", () => approve([proposal], seen), ".compact", `Approve anyway: ${id}`)
    : button("Approve", () => approve([proposal]), ".compact.primary", `Approve ${id}`);
  const together = button(`Approve all ${chain.length}`, () => approve(chain), ".compact",
    `Approve ${id} with ${asText(needs)}`);
  return h("li.proposal", { "data-of": `${id} ${stale && seen}` },
    pickBox(`Select ${id}`, [id], all.map((each) => each.id)),
    h(".grow.stack.tight",
      h("div", h("h3.prose", headlineOf(proposal)),
        meta(status === "running" && badge("running"), code(id), code(tool), author,
          when(proposal.created_at), reason.startsWith("rollback") && reason)),
      proposalArguments(proposal),
      blocked && h("p.muted.small", blocked),
      stale && h(".callout.warn", h("p", stale), changes && h("pre.patch", changes.split("\n").map(line)))),
    h(".line", button("Reject", () => reject([proposal]), ".compact", `Reject ${id}`),
      needs.length ? together : !blocked && accept));
}
