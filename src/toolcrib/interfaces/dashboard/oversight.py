"""Proposals, the audit log and the tools."""

from dataclasses import asdict
from typing import Any

from toolcrib.core.errors import ToolError
from toolcrib.core.gate import judge, matching_glob
from toolcrib.core.inventory import ToolSpec
from toolcrib.core.settings import MODES, Mode, Rules
from toolcrib.interfaces.dashboard.shapes import PAGE, preview
from toolcrib.interfaces.dashboard.visit import Visit
from toolcrib.server import approvals
from toolcrib.store import activity, audit, proposals, signals
from toolcrib.store.clock import parse_moment

_SLOWEST = 4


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
    records, project = visit.records, visit.caller.project
    tool, since = visit.text("tool").strip().lower(), visit.text("since")
    since = since and parse_moment(since, "since")
    entries = audit.entries(
        records.reader,
        project,
        PAGE + 1,
        tool=tool if not tool or "*" in tool else f"*{tool}*",
        verdict=visit.text("verdict"),
        since=since,
        before=visit.number("before"),
        slowest_first=visit.text("order") == "slowest",
        offset=visit.number("offset"),
    )
    change_ids = [entry["change_id"] for entry in entries if entry["change_id"]]
    undone = activity.undone_among(records.reader, change_ids)
    touched = {
        change_id: {"record": preview(records, record), "record_count": count}
        for change_id, (record, count) in activity.touched_by(records, change_ids).items()
    }
    return {
        "entries": [
            entry | {"undone": entry["change_id"] in undone} | touched.get(entry["change_id"], {})
            for entry in entries[:PAGE]
        ],
        "more": len(entries) > PAGE,
        "slowest": audit.slowest_tools(records.reader, project, _SLOWEST, since),
    }


def _verdict(spec: ToolSpec, mode: Mode, rules: Rules) -> dict[str, str]:
    verdict = judge(spec, mode, rules)
    # The gate judges the tool behind a forwarder. Only a rule that names the forwarder says more.
    is_ruled = verdict.action == "forbid" or (verdict.action == "ask" and matching_glob(rules.ask, spec.names))
    if spec.forwards and not is_ruled:
        return {"action": "forward", "message": "A call gets the verdict of the tool that it names."}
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
