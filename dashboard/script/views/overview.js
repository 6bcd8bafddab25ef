// Views. `load` fetches; `draw` returns {tools, body, detail}.

const total = (kind, statuses) => sum(Object.entries(state.counts[kind])
  .filter(([status]) => (statuses ? statuses.includes(status) : status !== "forgotten")).map(([, many]) => many));
const waitingHere = () => state.projects.find(({ name }) => name === state.project).waiting;
const seeAll = (view, text = "View all") => h("a.small.strong", { href: href(view) }, text);

const overviewView = {
  title: "Overview",
  about: () => state.project,
  load: () => source.ask("overview", { since: midnight(CHART_DAYS - 1).toISOString() }),
  draw: (data) => ({
    body: h(".stack",
      h(".tiles",
        tile("errors", "bad", "Unresolved errors", total("error", ["unresolved"]),
          `${number(total("error", ["resolved", "recurring"]))} more with a known fix`),
        tile("decisions", "good", "Active decisions", total("decision", ["active"]),
          `${number(total("decision", ["superseded"]))} superseded`),
        tile("memories", "info", "Memories", total("memory", ["active"]),
          `${number(total("memory", ["superseded"]))} superseded`),
        source.live ? tile("approvals", "warn", "Waiting for you", waitingHere(), "held back by auto mode")
          : tile("commitments", "warn", "Commitments", total("commitment", ["active"]), `${data.due_count} due`)),
      h(".pair", goalCard(data.goal), activityCard(data.days), source.live && proposalsCard(data.proposals),
        recurringCard(data.recurring), commitmentsCard(data), changesCard(data.changes))),
  }),
};

function tile(view, tone, name, figure, note) {
  return h("a.card.tile", { href: href(view) }, h(".line", h(".grow",
    h(".muted.small.strong", name), h(".figure", number(figure)), h(".muted.small", note)), glyph(view, tone)));
}

function goalCard(goal) {
  if (!goal) {
    return card("Current goal", null, empty("goals", "No goal is set",
      "Ask your agent to set one, and its progress shows here.", code("toolcrib trace goal-init --goal …")));
  }
  const others = total("goal", ["active"]) - 1;
  const steps = goal.fields.subgoals;
  const next = steps.findIndex((step) => step.status !== "completed");
  const first = Math.max(0, Math.min(next - 2, steps.length - 5));
  return card("Current goal", seeAll("goals", others > 0 ? `${number(others)} more active` : "View all"),
    h(".padded.stack.tight", h("a.clamp.strong", { href: linkTo(goal) }, titleOf(goal)), goalProgress(goal),
      goalSteps(goal, steps.slice(first, first + 5))));
}

function activityCard(days) {
  const series = source.live ? ["calls", "changes"] : ["changes"];
  const peak = Math.max(...days.flatMap((day) => series.map((name) => day[name])));
  const title = `Activity, last ${CHART_DAYS} days`;
  if (!peak) {
    return card(title, null, empty("audit", "Nothing yet", "Connect a client, and its calls show here.",
      code("toolcrib install claude-code")));
  }
  const amount = (name, many) => count(many, name.slice(0, -1));
  const totals = series.map((name) => amount(name, sum(days.map((day) => day[name]))));
  const date = (index) => shortDate(midnight(CHART_DAYS - 1 - index));
  const bars = days.map((day, index) => h("div",
    { title: `${date(index)}: ${series.map((name) => amount(name, day[name])).join(", ")}` },
    series.map((name) => h(`i.${name}`, { "--share": `${day[name] && Math.max(1, (day[name] / peak) * 100)}%` }))));
  return card(title, meta(series.map((name, index) => h("span", h(`i.key.${name}`), totals[index]))),
    h(".padded.fills", meta(`${number(peak)} a day`),
      h(".chart", { role: "img", "aria-label": `By day: ${totals.join(" and ")} in all` }, bars),
      h(".line.ends.muted.small", [date(0), date(CHART_DAYS / 2), "Today"].map((text) => h("span", text)))));
}

function proposalsCard(proposals) {
  const gist = ({ arguments: given }) => asText(
    given.text ?? given.title ?? given.resolution ?? given.command ?? Object.values(given));
  return card("Waiting for approval", seeAll("approvals", "Review"), listOf("ul.rows", proposals, (proposal) => (
    h("li.line", h(".grow", h("a.title.clip", { href: href("approvals") }, gist(proposal)),
      meta(toDo(proposal.tool), proposal.author, when(proposal.created_at))), badge("proposed"))))
    || empty("approvals", "Nothing is waiting", "What an agent in auto mode wants to write waits here for you."));
}

function recurringCard(errors) {
  return card("Recurring errors", seeAll("errors"), listOf("ul.rows", errors, (error) => (
    h("li.line", h(".grow", titleLink(error), meta(error.fields.resolution ? "Back after a fix" : "No fix yet",
      when(error.fields.last_seen))), badge(error.status, `${number(timesSeen(error))}×`))))
    || empty("done", "Nothing keeps failing", "An open error that is seen more than once is listed here."));
}

function commitmentsCard({ due, due_count: many }) {
  const more = seeAll("commitments", many > due.length ? `All ${number(many)} due` : "View all");
  return card("Due commitments", more, listOf("ul.rows", due, (commitment) => (
    h("li.line", h(".grow", titleLink(commitment), meta(cadence(commitment), commitment.fields.last_verified
      ? h("span", "verified ", when(commitment.fields.last_verified)) : "never verified")),
    verifyButton(commitment, ".compact"))))
    || empty("commitments", "Nothing is due", "Add a commitment, and agents are reminded whenever it comes due."));
}

function changesCard(changes) {
  return card("Latest changes", source.live && seeAll("audit", "Audit log"), listOf("ul.rows", changes, (change) => (
    h("li.line", glyph(lookOf(change.record.kind).view, "plain"),
      h(".grow", titleLink(change.record), meta(done(change.tool), change.author, when(change.at))),
      change.undone && badge("undone"))))
    || empty("memories", "Nothing is stored yet", "Store a first memory.", code("toolcrib remember \"…\"")));
}
