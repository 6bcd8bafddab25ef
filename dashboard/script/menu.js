/** In the order of the menu. `key` follows `g` on the keyboard. */
const VIEWS = {
  overview: { key: "o", ...overviewView },
  errors: { key: "e", group: "Knowledge", ...recordsView("error", {
    title: "Errors", about: "What failed, what was tried, and what fixed it.",
    nothingYet: () => ["No errors are logged", "With the hooks installed, each failed command is logged, and its "
      + "fix is handed to the next agent that meets it.", code("toolcrib install claude-code")],
  }) },
  decisions: { key: "d", ...recordsView("decision", {
    title: "Decisions", about: "What was settled, and why.", add: ["Record a decision", addDecision],
    nothingYet: () => ["No decisions are recorded", "Record one, or ask your agent to, and later sessions won't "
      + "reopen it."],
  }) },
  memories: { key: "m", ...recordsView("memory", {
    title: "Memories", about: "Facts and lessons that reach later sessions.", add: ["Add a memory", addMemory],
    nothingYet: () => ["No memories yet", "Add one, ask your agent to remember something, or bring in your notes.",
      code("toolcrib import CLAUDE.md")],
  }) },
  goals: { key: "g", ...recordsView("goal", {
    title: "Goals", about: "Each author has one current goal in each worktree.",
    nothingYet: () => ["No goal is set", "Ask your agent to set one, or set it from the project's folder.",
      code("toolcrib trace goal-init --goal …")],
  }) },
  commitments: { key: "c", ...recordsView("commitment", {
    title: "Commitments", about: "Standing promises that come due again.", add: ["Add a commitment", addCommitment],
    nothingYet: () => ["No commitments yet", "Add one, and agents are reminded whenever it comes due."],
  }) },
  profile: { key: "p", ...profileView },
  approvals: { key: "a", group: "Oversight", liveOnly: true, ...approvalsView },
  audit: { key: "l", liveOnly: true, ...auditView },
  tools: { key: "t", liveOnly: true, ...toolsView },
};

function declaredView({ name, plural, about, searched }) {
  const words = label(plural).toLowerCase();
  return [lookOf(name).view, recordsView(name, {
    title: label(plural), about: asText(about), searched,
    nothingYet: () => [`No ${words} yet`, `This project's ${words} are listed here once there are any.`],
  })];
}

/** Every kind without a tailored view gets a plain one, after those. */
function offeredViews() {
  const [knowledge, oversight] = [false, true].map((live) => (
    Object.entries(VIEWS).filter(([, view]) => Boolean(view.liveOnly) === live)));
  const declared = (state?.kinds ?? []).filter(({ name }) => !Object.hasOwn(TAILORED, name)).map(declaredView);
  return [...knowledge, ...declared, ...(source.live ? oversight : [])];
}

const currentView = () => offeredViews().find(([name]) => name === route.view)[1];
