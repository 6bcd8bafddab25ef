// The overview. Each figure is a count of what was recorded.

const WALLS = 5;

const overviewView = {
  title: "Overview",
  about: () => state.project,
  load: () => source.ask("overview", { since: midnight(CHART_DAYS - 1).toISOString() }),
  draw: (data) => ({
    body: h(".stack", elsewhereNote(),
      source.live && !data.changes.length && !total("session") ? initOffer() : worthTiles(data),
      h(".pair", wallsCard(data.walls), activityCard(data.days), goalCard(data.goal),
        source.live && proposalsCard(data.proposals), recurringCard(data.recurring), commitmentsCard(data),
        data.told && toldCard(data.told), changesCard(data))),
  }),
};

/** The other projects in which a proposal waits, or an agent has worked more lately than here. */
function elsewhereNote() {
  const lastCall = (name) => state.last_calls[name] ?? "";
  const since = [lastCall(state.project), new Date(Date.now() - DAY_MS).toISOString()].sort().at(-1);
  const others = state.projects.filter(({ name, waiting }) => name !== state.project
    && (waiting || lastCall(name) > since))
    .sort((a, b) => b.waiting - a.waiting || lastCall(b.name).localeCompare(lastCall(a.name)));
  const link = ({ name, waiting }) => h("span",
    h("a.strong", { href: href(waiting ? "approvals" : "overview", "", { project: name }) }, distinctName(name)), " ",
    waiting ? `has ${count(waiting, "proposal")} waiting` : ["was worked in ", when(lastCall(name))]);
  return others.length > 0
    && h("p.callout.info.elsewhere", h("span.strong", "Elsewhere:"), others.slice(0, 4).map(link),
    others.length > 4 && h("span", `and ${others.length - 4} more`));
}

function worthTiles({ helped, told, due_count: due }) {
  const offered = told && `${number(told.occasions.lesson?.times ?? 0)} offered in ${CHART_DAYS} days`;
  return h(".tiles",
    tile("sessions", "info", "Sessions kept", total("session"),
      `${count(total("lesson", ["active"]), "lesson")} in use`),
    tile("lessons", "good", "Cures that worked", helped, offered || "after they were offered"),
    told ? tile("sessions", "plain", "Characters injected", told.chars,
      `into ${count(told.sessions, "session")} in ${CHART_DAYS} days`, "memories")
      : tile("memories", "info", "Memories", total("memory", ["active"]),
        `${number(total("memory", ["superseded"]))} superseded`),
    source.live ? tile("approvals", "warn", "Waiting for you", waitingHere(), "held back by auto mode")
      : tile("commitments", "warn", "Commitments", total("commitment", ["active"]), `${due} due`));
}

/** A wall is a failure that several sessions met. It is shown with its best cure. */
function wallsCard(lessons) {
  const rank = ({ status, derived }) => (status === "active") * 1000 + derived.wall.sessions;
  const cures = Map.groupBy(lessons.toSorted((a, b) => rank(b) - rank(a)), ({ derived }) => derived.wall.symptom);
  const best = [...cures.values()].map(([lesson]) => lesson)
    .sort((a, b) => b.derived.wall.sessions - a.derived.wall.sessions).slice(0, WALLS);
  return card("Walls that sessions keep hitting", seeAll("lessons", "Lessons"), listOf("ul.rows", best, (lesson) => (
    h("li.line", h(".grow", h("a.title.clip.mono", { href: linkTo(lesson) }, lesson.derived.wall.symptom),
      h(".clip.muted.small", heading(lesson), lesson.derived.symptoms.length > 1
        && ` It cures ${count(lesson.derived.symptoms.length, "symptom")}.`)),
    lesson.status !== "active" && badge(lesson.status), badge("", count(lesson.derived.wall.sessions, "session")))))
    || empty("lessons", "No wall so far", "A failure that two sessions got past in the same way is listed here."));
}

function toldCard({ occasions, chars }) {
  const rows = Object.entries(occasions).sort(([, a], [, b]) => b.chars - a.chars);
  return card(`What the hooks said, last ${CHART_DAYS} days`, seeAll("sessions", "Sessions"),
    listOf("ul.rows", rows, ([occasion, said]) => h("li.stack.tight",
      h(".line.ends", h("span", occasionName(occasion)),
        meta(count(said.times, "time"), count(said.chars, "character"))),
      meter(said.chars / chars)))
    || empty("sessions", "Nothing yet", "Whatever a hook adds to an agent's context is counted here."));
}

function tile(view, tone, name, figure, note, iconName = view) {
  return h("a.card.tile", { href: href(view) }, h(".line", h(".grow",
    h(".muted.small.strong", name), h(".figure", number(figure)), h(".muted.small", note)), glyph(iconName, tone)));
}

function goalCard(goal) {
  if (!goal) {
    return card("Current goal", null, empty("goals", "No goal is set", "A goal's progress shows here.",
      action("Add a goal", addGoal)));
  }
  const others = total("goal", ["active"]) - 1;
  const steps = goal.fields.subgoals;
  const next = steps.findIndex((step) => step.status !== "completed");
  const first = Math.max(0, Math.min(next - 2, steps.length - 5));
  return card("Current goal", seeAll("goals", others > 0 ? `${number(others)} more active` : "View all"),
    h(".padded.stack.tight", h("a.clamp.strong", { href: linkTo(goal) }, heading(goal)), goalProgress(goal),
      goalSteps(goal, steps.slice(first, first + 5))));
}

function activityCard(days) {
  const series = source.live ? ["calls", "changes"] : ["changes"];
  const peak = Math.max(...days.flatMap((day) => series.map((name) => day[name])));
  const title = `Activity, last ${CHART_DAYS} days`;
  if (!peak) {
    return card(title, null, source.live
      ? empty("audit", "Nothing yet", "Connect a client, and its calls show here.",
        code("toolcrib install claude-code"))
      : empty("audit", "Nothing lately", "This export holds no change from these days."));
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
  return card("Waiting for approval", seeAll("approvals", "Review"), listOf("ul.rows", proposals, (proposal) => (
    h("li.line", h(".grow", h("a.title.clip", { href: href("approvals") }, headlineOf(proposal)),
      meta(code(proposal.id), proposal.author, when(proposal.created_at))),
    badge(proposal.stale ? "stale" : "proposed"))))
    || empty("approvals", "Nothing is waiting", "What an agent in auto mode wants to write waits here for you."));
}

function recurringCard(errors) {
  const all = seeAll("errors", `${number(total("error", ["unresolved"]))} unresolved`);
  return card("Recurring errors", all, listOf("ul.rows", errors, (error) => (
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
    || empty("commitments", "Nothing is due", "Agents are reminded of a commitment whenever it comes due."));
}

function changesCard({ changes, days }) {
  const calls = source.live && state.last_calls[state.project] && sum(days.map((day) => day.calls));
  return card("Latest changes", source.live && seeAll("audit", "Audit log"), listOf("ul.rows", changes, (change) => (
    h("li.line", glyph(lookOf(change.record.kind).view, "plain"),
      h(".grow", titleLink(change.record), meta(done(change.tool), change.author, when(change.at))),
      change.undone && badge("undone"))))
    || (calls ? empty("audit", "Agents have only read so far", `None of ${count(calls, "call")} has stored anything.`)
      : empty("memories", "No changes", "What agents and people store in this project shows here.")));
}
