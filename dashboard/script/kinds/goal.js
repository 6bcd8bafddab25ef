// Goals

const stepsDone = ({ fields }) => fields.subgoals.filter((step) => step.status === "completed").length;
const stepCount = (goal) => `${stepsDone(goal)} of ${count(goal.fields.subgoals.length, "step")}`;
const ownerOf = ({ key }) => asText(key).split(/\n(.*)/s);  // its author, and their worktree

LOOKS.goal = {
  meta: (goal) => [stepCount(goal)],
  actions(goal) {
    const canResume = goal.status === "set_aside" && ownerOf(goal)[0] === state.author;
    return ["active", "set_aside"].includes(goal.status) && [
      canResume && action("Resume", () => resumeGoal(goal), ".primary"),
      action("Add a step", () => addStep(goal), canResume ? "" : ".primary"), action("Close", () => closeGoal(goal)),
    ];
  },
  content: ({ record }) => [
    h(".stack.tight", goalProgress(record), goalSteps(record, record.fields.subgoals)),
    facts([["Worktree", code(ownerOf(record)[1])]]),
  ],
  compared: ({ subgoals = [] }) => Object.fromEntries(
    subgoals.map(({ id, description, status }) => [`step ${id}`, `${description} (${status})`])),
  add: ["Add a goal", addGoal],
  emptyTitle: "No goal is set",
  nothingYet: () => ["Add one, or ask your agent to, and each session starts with it."],
};

async function addGoal() {
  const { worktrees } = await source.ask("worktrees").catch(() => ({ worktrees: [""] }));
  openForm({
    title: "Add a goal", verb: "Add",
    note: "It becomes your current goal in that worktree. An earlier one is set aside.",
    fields: [
      textArea("goal", "What the work is to achieve", "", 2),
      { name: "worktree", title: "Worktree", options: worktrees.map((folder) => [folder, folder]) },
    ],
    async submit({ goal, worktree }) {
      const set = await run("write_goal_registry_init", { goal }, ({ goal_id: id }) => `${id} is the current goal.`,
        { worktree });
      return href("goals", set.goal_id);
    },
  });
}

const resumeGoal = (goal) => runNow("write_goal_registry_init", { goal: goal.fields.goal }, `Resumed ${named(goal)}.`,
  { worktree: ownerOf(goal)[1] });

const addStep = ({ id }) => openForm({
  title: `Add a step to ${id}`, verb: "Add", fields: [{ name: "description", title: "Step", required: true }],
  submit: (values) => run("write_goal_registry_add_subgoal", { goal_id: id, ...values }, `Added the step to ${id}.`),
});

const closeGoal = (record) => openEdit({
  record, whole: true, title: `Close ${record.id}`, verb: "Close it",
  fieldsOf: () => [{ name: "status", title: "How it ended", options: choices(["completed", "abandoned"]) }],
  save: (_, version, values) => run("write_goal_registry_close", { goal_id: record.id, ...values, ...version },
    `Closed ${named(record)}.`),
});

function goalProgress(goal) {
  const { percent = 0 } = goal.derived;
  return [
    h(".line.ends.small", h("span.muted", `${stepCount(goal)} done`), h("span.strong", `${+percent.toFixed(1)}%`)),
    meter(percent / 100),
  ];
}

function goalSteps(goal, steps) {
  const complete = (step) => goal.status === "active" && action("Mark done", () => runNow(
    "write_goal_registry_complete_subgoal", { goal_id: goal.id, id: step.id },
    `Completed step ${step.id} of ${goal.id}.`,
  ), ".quiet.compact", `Mark done: step ${step.id}`);
  return listOf("ol.steps", steps, (step) => (step.status === "completed"
    ? h("li.done", icon("done"), h("span.unseen", "Done: "), h("span.grow", asText(step.description)))
    : h("li", { "data-of": goal.id }, icon("pending"), h("span.grow", asText(step.description)), complete(step))));
}
