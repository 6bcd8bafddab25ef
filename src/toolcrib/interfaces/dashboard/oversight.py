"""Proposals, the audit log and the tools, and the two ways in which the page changes anything."""

from dataclasses import asdict
from typing import Any

from toolcrib.core.errors import ToolError
from toolcrib.core.gate import judge, matching_glob
from toolcrib.core.inventory import ToolSpec
from toolcrib.core.settings import MODES, Mode, Rules
from toolcrib.interfaces.dashboard.visit import Visit
from toolcrib.server import approvals
from toolcrib.server.dispatch import dispatch
from toolcrib.store import activity, audit, proposals, signals
from toolcrib.store.clock import parse_moment

_PAGE = 50
_SLOWEST = 4

# The page's buttons. The token opens no other tool, so it reaches no file and no network.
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
    tool = visit.text("tool")
    if tool not in _OFFERED:
        raise ToolError("permission_denied", f"The dashboard does not call '{tool[:100]}'. Use `toolcrib call`.")
    return dispatch(visit.runtime, tool, visit.asked.get("arguments"), visit.caller, whole=True).body


def waiting(visit: Visit) -> dict[str, Any]:
    return {"proposals": approvals.waiting(visit.runtime, visit.caller, visit.caller.project)}


def decide(visit: Visit) -> dict[str, Any]:
    """Oldest first, whatever the order asked, since a later call may build on an earlier one."""
    action, asked = visit.text("action"), visit.texts("ids")
    if action not in ("approve", "reject"):
        raise ToolError("invalid_arguments", "'action' must be approve or reject.")
    here = [each.id for each in proposals.waiting(visit.runtime.database, visit.caller.project) if each.id in asked]
    gone = [{"id": name, "problem": "It is no longer waiting in this project."} for name in asked if name not in here]
    outcomes: dict[str, dict[str, Any]] = {}
    for name in here:
        if name not in outcomes:
            outcomes[name] = _decided(visit, action, name)
            outcomes |= {other: {} for other in outcomes[name].get("fell_with_it", ())}
    return {"outcomes": [{"id": name} | outcome for name, outcome in outcomes.items()] + gone}


def _decided(visit: Visit, action: str, proposal_id: str) -> dict[str, Any]:
    try:
        if action == "reject":
            fallen = approvals.reject(visit.runtime, proposal_id, visit.caller)[1:]
            return {"fell_with_it": fallen} if fallen else {}
        reply = approvals.approve(visit.runtime, proposal_id, visit.caller, visit.text("seen"))
    except ToolError as problem:
        return {"problem": problem.message} | problem.details
    if reply.is_error:
        return {"problem": reply.body["message"]}
    # An old tool name answers in plain text.
    return {"change_id": reply.body.get("change_id")} if reply.text.startswith("{") else {}


def audit_log(visit: Visit) -> dict[str, Any]:
    database, project = visit.runtime.database, visit.caller.project
    tool, since = visit.text("tool").strip().lower(), visit.text("since")
    entries = audit.entries(
        database,
        project,
        _PAGE + 1,
        tool=tool if not tool or "*" in tool else f"*{tool}*",
        verdict=visit.text("verdict"),
        since=since and parse_moment(since, "since"),
        before=visit.number("before"),
    )
    undone = activity.undone_among(database, [entry["change_id"] for entry in entries if entry["change_id"]])
    return {
        "entries": [entry | {"undone": entry["change_id"] in undone} for entry in entries[:_PAGE]],
        "more": len(entries) > _PAGE,
        "slowest": audit.slowest_tools(database, project, _SLOWEST),
    }


def _verdict(spec: ToolSpec, mode: Mode, rules: Rules) -> dict[str, str]:
    verdict = judge(spec, mode, rules)
    # A hook neither asks nor proposes.
    return asdict(verdict) | ({"action": "deny"} if spec.hook and verdict.action in ("ask", "propose") else {})


def tools(visit: Visit) -> dict[str, Any]:
    rules, toolset = visit.runtime.settings.rules, visit.runtime.settings.tools
    in_force = signals.in_force(visit.runtime.database, "")
    halts = [each.target for each in in_force if each.strategy in ("halt", "rollback")]
    return {
        "modules": toolset.summaries,
        "tools": [
            {
                "name": spec.name,
                "module": spec.module,
                "description": spec.description,
                "verdicts": {mode: _verdict(spec, mode, rules) for mode in MODES},
                "permission": spec.permission,
                "halted_by": matching_glob(halts, spec.names),
            }
            for spec in sorted(toolset.specs.values(), key=lambda spec: (spec.permission == "read", spec.name))
        ],
    }
