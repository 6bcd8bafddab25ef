"""The ways in which the page changes records. A person's click stands for their approval."""

from dataclasses import replace
from typing import Any

from toolcrib.core.errors import ToolError
from toolcrib.interfaces.dashboard.derived import Json
from toolcrib.interfaces.dashboard.visit import Visit
from toolcrib.kinds.goal import GOAL
from toolcrib.server import curation, lessons
from toolcrib.server.dispatch import dispatch

# The page's buttons. The token opens no other tool, so it can name no file and no address.
_OFFERED = {
    "read_memory_search",
    "write_memory_add",
    "write_memory_update",
    "write_memory_profile",
    "mutate_memory_forget",
    "mutate_memory_undo",
    "write_xtrace_log_attempt",
    "write_xtrace_resolve",
    "write_dtrace_add",
    "write_dtrace_update",
    "write_goal_registry_init",
    "write_goal_registry_add_subgoal",
    "write_goal_registry_complete_subgoal",
    "write_goal_registry_close",
    "write_commitment_checker_add",
    "write_commitment_checker_retire",
    "mutate_commitment_checker_verify",
    "write_verifier_renudge",
    "write_verifier_clear_renudge",
}


def call(visit: Visit) -> Any:
    tool, caller = visit.text("tool"), visit.caller
    if tool not in _OFFERED:
        raise ToolError("permission_denied", f"The dashboard does not call '{tool[:100]}'. Use `toolcrib call`.")
    if worktree := visit.text("worktree"):
        if worktree not in worktrees(visit)["worktrees"]:
            raise ToolError("invalid_arguments", "'worktree' is no folder in which this project has been seen.")
        caller = replace(caller, worktree=worktree)
    return dispatch(visit.runtime, tool, visit.asked.get("arguments"), caller, whole=True).body


def worktrees(visit: Visit) -> Json:
    """Where a goal can be set, the likeliest first. An agent sees only the goal of the folder that it works in."""
    records, caller = visit.records, visit.caller
    goals = records.by_key_prefix(GOAL.name, GOAL.owner_key(caller.author, ""))
    folders = [goal.key.partition("\n")[2] for goal in reversed(goals)]
    folders += map(str, visit.folders())
    return {"worktrees": list(dict.fromkeys([caller.worktree] * bool(caller.root or not folders) + folders))}


def curate(visit: Visit) -> Json:
    action, ids = visit.text("action"), visit.texts("ids", curation.MOST_RECORDS)
    if action == "tag":
        return curation.tag(visit.runtime, visit.caller, ids, visit.texts("add"), visit.texts("remove"))
    if action == "restore":
        return curation.restore(visit.runtime, visit.caller, ids)
    raise ToolError("invalid_arguments", "'action' must be tag or restore.")


def review_lesson(visit: Visit) -> Json:
    action, expected = visit.text("action"), visit.number("expected_version")
    if action not in ("approve", "correct", "retire"):
        raise ToolError("invalid_arguments", "'action' must be approve, correct or retire.")
    lesson, change_id = lessons.decide(
        visit.runtime, visit.caller, action, visit.text("id"), visit.text("words"), expected
    )
    return {"id": lesson.id, "status": lesson.status, "change_id": change_id}


def learn_history(visit: Visit) -> Any:
    """`toolcrib init`, or with `dry_run` its look ahead. Only the folder that the dashboard was started in is known."""
    if visit.caller.project != visit.own_project:
        return {"elsewhere": True}
    arguments = {"file_path": ".", "history": True, "dry_run": visit.asked.get("dry_run") is not False}
    return dispatch(visit.runtime, "write_memory_import", arguments, visit.caller, whole=True).body
