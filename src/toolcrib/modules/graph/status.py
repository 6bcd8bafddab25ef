"""What the workspaces are, whether they answer, and how far their indexing is."""

from typing import Annotated

from toolcrib.access.addresses import require_online
from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.graph.answers import body_of, key_advice
from toolcrib.modules.graph.audit_line import audited
from toolcrib.modules.graph.faults import GraphFault
from toolcrib.modules.graph.fleet import PROBE_SECONDS, Fleet, fleet_for
from toolcrib.modules.graph.query import WorkspaceArg
from toolcrib.modules.graph.registry import Workspace

AnyWorkspaceArg = Annotated[str, Arg("A workspace's id, or * for all", max_length=200)]
_HEALTH_ROUTES = {"lightrag": "/health", "graphiti": "/healthcheck"}
_STATUS_SECONDS = 30


@tool()
def read_graph_workspaces(ctx: ReadContext) -> Result:
    """List the knowledge graphs that can be queried, with each one's backend and allowed search modes."""

    def work() -> Result:
        return {"workspaces": [_described(each) for each in _fleet(ctx).workspaces.values()]}

    return audited(ctx.tool_name, None, work)


@tool()
def read_graph_health(ctx: ReadContext, workspace: AnyWorkspaceArg = "*") -> Result:
    """Check whether each knowledge graph's server is reachable and accepts its API key."""

    def work() -> Result:
        require_online(ctx.settings)
        fleet = _fleet(ctx)
        chosen = list(fleet.workspaces.values()) if workspace.strip() in ("*", "") else [fleet.choose(workspace)]
        return {"workspaces": list(fleet.probes.map(lambda each: _probed(ctx, fleet, each), chosen))}

    return audited(ctx.tool_name, workspace, work)


@tool(outside=True)
def read_graph_metadata(ctx: ReadContext, workspace: WorkspaceArg = None) -> Result:
    """Show a knowledge graph server's own health report: its version, models and storage."""

    def work() -> Result:
        fleet = fleet_for(ctx)
        chosen = fleet.choose(workspace)
        status, health = _health(ctx, fleet, chosen, _STATUS_SECONDS)
        accepted = _key_accepted(chosen, health)
        if accepted is False:
            ctx.notice(f"{key_advice(chosen)} The report lacks its configuration.")
        return {"workspace": chosen.id, "http_status": status, "ok": True, "key_accepted": accepted, "health": health}

    return audited(ctx.tool_name, workspace, work)


@tool()
def read_graph_indexing_status(ctx: ReadContext, workspace: WorkspaceArg = None) -> Result:
    """Show whether a LightRAG workspace is indexing, and how many documents are pending, processed or failed."""

    def work() -> Result:
        fleet = fleet_for(ctx)
        chosen = fleet.choose(workspace)
        if chosen.backend != "lightrag":
            message = f"Workspace '{chosen.id}' is Graphiti, whose server reports no indexing status."
            raise GraphFault("unsupported_backend", message, chosen.id, backend=chosen.backend)
        status, health = _health(ctx, fleet, chosen, _STATUS_SECONDS)
        answer = fleet.call(chosen, "/documents/status_counts", _STATUS_SECONDS, ctx.check_cancelled)
        if answer.status_code == 404:
            ctx.notice("This LightRAG release has no /documents/status_counts, so the counts are unknown.")
        counts = None if answer.status_code == 404 else body_of(answer, chosen, "status_counts", dict)["status_counts"]
        # The old tool gave the whole health report here, and its callers may read any of it.
        kept = {key: health[key] for key in health if key == "status" or key.startswith("pipeline_")}
        pipeline = (kept if ctx.tool_name == "read_graph_indexing_status" else health) | {"document_counts": counts}
        return {"workspace": chosen.id, "http_status": status, "ok": True, "pipeline_status": pipeline}

    return audited(ctx.tool_name, workspace, work)


def _fleet(ctx: ReadContext) -> Fleet:
    fleet = fleet_for(ctx)
    if fleet.unmatched:
        names = ", ".join(fleet.unmatched)
        ctx.notice(f"AGENTIC_MEMORY_ALLOWED_WORKSPACES names what the registry does not enable: {names}.")
    elif not fleet.workspaces:
        ctx.notice("The registry enables no workspace.")
    return fleet


def _described(workspace: Workspace) -> Result:
    return {
        "id": workspace.id,
        "endpoint": workspace.endpoint,
        "vault_root": workspace.vault_root,
        "enabled": workspace.enabled,
        "backend": workspace.backend,
        "origin": workspace.origin,
        "graph_namespace": workspace.namespace if workspace.backend == "graphiti" else None,
        "allowed_modes": list(workspace.allowed_modes),
        "query_supported": bool(workspace.allowed_modes),
        "api_key_env": workspace.api_key_env,
    }


def _health(ctx: ReadContext, fleet: Fleet, workspace: Workspace, seconds: float) -> tuple[int, Result]:
    answer = fleet.call(workspace, _HEALTH_ROUTES[workspace.backend], seconds, ctx.check_cancelled)
    return answer.status_code, body_of(answer, workspace)


def _key_accepted(workspace: Workspace, health: Result) -> bool | None:
    """LightRAG's /health is 200 for anyone, but shows its configuration only to a caller that it admits."""
    return "configuration" in health if workspace.backend == "lightrag" else None


def _probed(ctx: ReadContext, fleet: Fleet, workspace: Workspace) -> Result:
    row: Result = {"workspace": workspace.id, "reachable": True, "endpoint": workspace.endpoint}
    try:
        accepted = _key_accepted(workspace, _health(ctx, fleet, workspace, PROBE_SECONDS)[1])
    except ToolError as problem:
        ctx.check_cancelled()
        reason = problem.reason if isinstance(problem, GraphFault) else problem.code
        if reason != "key_refused":
            return row | {"reachable": False, "key_accepted": None, "reason": reason, "detail": problem.message}
        accepted = False
    refusal = {"reason": "key_refused", "detail": key_advice(workspace)} if accepted is False else {}
    return row | {"key_accepted": accepted} | refusal
