"""Goals and their steps. An author has one current goal in each worktree."""

from typing import Any, NotRequired, TypedDict

from toolcrib.core.caller import Caller
from toolcrib.kinds.fields import Count
from toolcrib.kinds.kind import ACTIVE, Kind, Line, Section
from toolcrib.store.records import Record, Records

SET_ASIDE, COMPLETED = "set_aside", "completed"


class Subgoal(TypedDict):
    id: Count  # from 1
    description: str
    status: str  # `pending` or `completed`
    completed_at: NotRequired[str | None]


class Goal(TypedDict, total=False):
    goal: str
    subgoals: list[Subgoal]
    closed_at: str


def own_goals(records: Records, caller: Caller) -> list[Record]:
    """The caller's goals in this worktree, oldest first."""
    return records.by_key(GOAL.name, GOAL.owner_key(caller.author, caller.worktree))


def current_goal(records: Records, caller: Caller) -> Record | None:
    return next((goal for goal in reversed(own_goals(records, caller)) if goal.status == ACTIVE), None)


def goal_text(fields: Goal) -> str:
    return "\n".join([fields["goal"], *(subgoal["description"] for subgoal in fields["subgoals"])])


def open_subgoals(goal: Record) -> list[Subgoal]:
    return [subgoal for subgoal in GOAL.fields(goal)["subgoals"] if subgoal["status"] != COMPLETED]


def pct_complete(goal: Record) -> float:
    """The share of subgoals done. A goal without any is at 0 until it is closed as completed."""
    total = len(GOAL.fields(goal)["subgoals"])
    if not total:
        return 100 if goal.status == COMPLETED else 0
    return round(100 * (total - len(open_subgoals(goal))) / total, 1)


def describe_goal(goal: Record) -> dict[str, Any]:
    fields = GOAL.fields(goal)
    return {
        "goal_id": goal.id,
        "goal": fields["goal"],
        "status": goal.status,
        "pct_complete": pct_complete(goal),
        "subgoals": fields["subgoals"],
    }


def _brief(records: Records, caller: Caller) -> list[Line]:
    goal = current_goal(records, caller)
    if goal is None:
        return []
    steps = [Line(each["description"], f"open {each['id']}: ") for each in open_subgoals(goal)]
    return [Line(GOAL.fields(goal)["goal"], f"[{goal.id}, {pct_complete(goal):g}% done] "), *steps]


def _outline(_: Records, goal: Record) -> list[str]:
    fields = GOAL.fields(goal)
    steps = (f"- [{'x' if each['status'] == COMPLETED else ' '}] {each['description']}" for each in fields["subgoals"])
    return [fields["goal"], *steps]


GOAL: Kind[Goal] = Kind(
    name="goal",
    plural="goals",
    id_format="goal-{:03d}",
    order=40,
    on_branch=True,
    schema=Goal,
    required=("goal", "subgoals"),
    statuses=(ACTIVE, SET_ASIDE, COMPLETED, "abandoned"),
    text=goal_text,
    keyed_by="worktree",
    displaced=SET_ASIDE,
    identity=("goal",),
    brief=Section("Goal", 10, _brief),
    about="Each author has one current goal in each worktree.",
    title="goal",
    outline=_outline,
)
