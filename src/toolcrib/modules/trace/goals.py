"""The goal registry's tools. kinds/goal.py declares what is stored."""

from typing import Annotated, Literal

from toolcrib.context import ReadContext, WriteContext
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.kinds.goal import (
    COMPLETED,
    GOAL,
    SET_ASIDE,
    Subgoal,
    current_goal,
    describe_goal,
    open_subgoals,
    own_goals,
)
from toolcrib.kinds.kind import ACTIVE
from toolcrib.modules.trace.alignment import judge_alignment
from toolcrib.modules.trace.lookup import NOTE_CHARS
from toolcrib.store.records import Record, Records

_MOST_SUBGOALS = 500
_SHOWN_SET_ASIDE = 5
_NO_GOAL = "There is no current goal. Set one with write_goal_registry_init, or pass goal_id."

GoalId = Annotated[str, Arg("As in goal-001; the current goal if left out", max_length=100)]


@tool(says="Make {goal} the current goal")
def write_goal_registry_init(
    ctx: WriteContext, goal: Annotated[str, Arg("What the work is to achieve", max_length=NOTE_CHARS)]
) -> Result:
    """Set this worktree's current goal. An earlier one is set aside; naming it again resumes it."""
    with ctx.change() as change:
        unfinished = [each for each in own_goals(change, ctx.caller) if each.status in (ACTIVE, SET_ASIDE)]
        resumed = next((each for each in reversed(unfinished) if GOAL.fields(each)["goal"] == goal.strip()), None)
        for earlier in unfinished:
            if earlier is not resumed:
                change.revise(earlier, status=SET_ASIDE)
        if resumed:
            ctx.notice(f"{resumed.id} is this same goal, so it goes on with its subgoals.")
            record = change.revise(resumed, status=ACTIVE)
        else:
            key = GOAL.owner_key(ctx.caller.author, ctx.caller.worktree)
            record = GOAL.create(change, {"goal": goal.strip(), "subgoals": []}, key=key)
    return describe_goal(record) | _set_aside(ctx)


@tool(says="Close {goal_id} as {status}", edits="goal")
def write_goal_registry_close(
    ctx: WriteContext,
    status: Annotated[Literal["completed", "abandoned"], Arg("How it ended")] = "completed",
    goal_id: GoalId = "",
) -> Result:
    """Close a goal as completed or abandoned."""
    with ctx.change() as change:
        goal = _required(ctx, change, goal_id)
        if goal.status != status:
            goal = GOAL.revise(change, goal, {"closed_at": change.at}, status=status)
    if status == COMPLETED and (pending := open_subgoals(goal)):
        ctx.notice(f"Subgoals still pending: {', '.join(str(each['id']) for each in pending)}.")
    return describe_goal(goal)


@tool(says="Add the step {description} to {goal_id}", adds_to="goal")
def write_goal_registry_add_subgoal(
    ctx: WriteContext,
    description: Annotated[str, Arg("One step towards the goal", max_length=2000)],
    goal_id: GoalId = "",
) -> Result:
    """Add a step to a goal. Returns all its subgoals."""
    with ctx.change() as change:
        goal = _required(ctx, change, goal_id)
        subgoals = GOAL.fields(goal)["subgoals"]
        if goal.status not in (ACTIVE, SET_ASIDE):
            raise ToolError("invalid_arguments", f"{goal.id} is {goal.status}. Set a new goal for further work.")
        if len(subgoals) >= _MOST_SUBGOALS:
            raise ToolError("too_large", f"A goal holds at most {_MOST_SUBGOALS} subgoals. Set a new goal.")
        number = max((each["id"] for each in subgoals), default=0) + 1
        added: Subgoal = {"id": number, "description": description, "status": "pending", "completed_at": None}
        return describe_goal(GOAL.revise(change, goal, {"subgoals": [*subgoals, added]}))


@tool(says="Complete the step {id} of {goal_id}", adds_to="goal")
def write_goal_registry_complete_subgoal(
    ctx: WriteContext, id: Annotated[int, Arg("The subgoal's number, from 1")], goal_id: GoalId = ""
) -> Result:
    """Mark a subgoal as completed. Returns the goal's progress."""
    with ctx.change() as change:
        goal = _required(ctx, change, goal_id)
        subgoals = GOAL.fields(goal)["subgoals"]
        if all(each["id"] != id for each in subgoals):
            raise ToolError("not_found", f"{goal.id} has no subgoal {id}: it has {len(subgoals)}, numbered from 1.")
        subgoals = [_completed(each, change.at) if each["id"] == id else each for each in subgoals]
        return describe_goal(GOAL.revise(change, goal, {"subgoals": subgoals}))


@tool()
def read_goal_registry_check_alignment(
    ctx: ReadContext,
    current_action: Annotated[str, Arg("What you are doing or about to do", max_length=NOTE_CHARS)],
    goal_id: GoalId = "",
) -> Result:
    """Check for drift: whether an action is on the subject of the goal or one of its subgoals."""
    goal = _required(ctx, ctx.records, goal_id)
    return judge_alignment(ctx, goal, current_action) | {"goal_id": goal.id, "goal": GOAL.fields(goal)["goal"]}


@tool()
def read_goal_registry_status(ctx: ReadContext, goal_id: GoalId = "") -> Result:
    """Show a goal, its subgoals and progress, and the goals set aside. `goal` is null when none is set."""
    goal = _chosen(ctx, ctx.records, goal_id)
    status = describe_goal(goal) if goal else {"goal": None, "pct_complete": 0, "subgoals": []}
    return status | _set_aside(ctx)


def _set_aside(ctx: ReadContext) -> Result:
    own = own_goals(ctx.records, ctx.caller)
    waiting = [each for each in own if each.status == SET_ASIDE][-_SHOWN_SET_ASIDE:]
    listed = [{"goal_id": each.id, "goal": GOAL.fields(each)["goal"][:200]} for each in waiting]
    return {"set_aside": listed} if listed else {}


def _chosen(ctx: ReadContext, records: Records, goal_id: str) -> Record | None:
    if goal_id.strip():
        return records.get(goal_id, GOAL.name)
    return current_goal(records, ctx.caller)


def _required(ctx: ReadContext, records: Records, goal_id: str) -> Record:
    goal = _chosen(ctx, records, goal_id)
    if goal is None:
        raise ToolError("not_found", _NO_GOAL)
    return goal


def _completed(subgoal: Subgoal, at: str) -> Subgoal:
    return subgoal if subgoal["status"] == COMPLETED else {**subgoal, "status": COMPLETED, "completed_at": at}
