// The menu of views, and the project switcher

/** The views that are not a kind's. */
const OWN_VIEWS = {
  overview: overviewView, profile: profileView, approvals: approvalsView, audit: auditView, tools: toolsView,
};

/** In order. A kind that is not named here comes at `…`. */
const MENU = [
  ["", ["overview"]],
  ["Watched", ["sessions", "lessons", "errors", "commits"]],
  ["Knowledge", ["decisions", "memories", "goals", "commitments", "profile", "…"]],
  ["Oversight", ["approvals", "audit", "tools"]],
];

/** What follows `g` on the keyboard. */
const VIEW_KEYS = {
  overview: "o", sessions: "s", lessons: "n", errors: "e", decisions: "d", memories: "m", goals: "g", commitments: "c",
  profile: "p", approvals: "a", audit: "l", tools: "t",
};

function offeredViews() {
  const ofKinds = (state?.kinds ?? DECLARED_KINDS).map((kind) => [lookOf(kind.name).view, recordsView(kind)]);
  const views = new Map([...ofKinds, ...Object.entries(OWN_VIEWS)]);
  const unnamed = [...views.keys()].filter((name) => MENU.every(([, names]) => !names.includes(name)));
  return MENU.filter(([group]) => source.live || group !== "Oversight").flatMap(([group, names]) => names
    .flatMap((name) => (name === "…" ? unnamed : name))
    .map((name, index) => [name, { ...views.get(name), key: VIEW_KEYS[name], group: !index && group }]));
}

const currentView = () => offeredViews().find(([name]) => name === route.view)[1];

function menu() {
  return offeredViews().map(([name, view]) => [
    view.group && h("p", view.group),
    h("a", { href: href(name), "aria-current": name === route.view && "page" },
      icon(name), h("span.grow", view.title), view.tally?.()),
  ]);
}

const NAME_CHARS = 22;

/** As much of the end of a project's name as tells it from the others. */
function distinctName(project) {
  const parts = project.split("/");
  const tails = parts.map((_, index) => parts.slice(-index - 1).join("/"));
  const isOwn = (tail) => tail
    && state.projects.every(({ name }) => name === project || !`/${name}`.endsWith(`/${tail}`));
  return tails.find(isOwn) ?? (project || shortName(project));
}

/** A long name loses the start that it shares with another, so that the difference is in sight. */
function fittedName(name, all) {
  const shared = (other) => [...name].findIndex((letter, index) => letter !== other[index]);
  const differsAt = Math.max(0, ...all.filter((other) => other !== name).map(shared));
  const from = Math.min(differsAt, name.length - NAME_CHARS + 7);
  return name.length > NAME_CHARS && differsAt > 10 ? `${name.slice(0, 6)}…${name.slice(from)}` : name;
}

function switcher() {
  const names = state.projects.map(({ name }) => distinctName(name));
  const onchange = (event) => go(href(route.view, "", { project: event.target.value }));
  return h("select", { "aria-label": "Project", title: state.project, onchange },
    state.projects.map(({ name, waiting }, index) => (
      h("option", { value: name, title: name, selected: name === state.project }, fittedName(names[index], names),
        waiting > 0 && name !== state.project && ` (${waiting} waiting)`))));
}
