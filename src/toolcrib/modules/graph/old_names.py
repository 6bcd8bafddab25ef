"""The five tools of agentic-memory-mcp, with its shapes and error codes."""

import json
from collections.abc import Callable
from typing import Annotated, Any

from toolcrib.context import ReadContext
from toolcrib.core.encoding import encode
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import REPLY_BYTES
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.graph import environment, query, status
from toolcrib.modules.graph.faults import GraphFault

_COMPAT = "agentic-memory"


@tool(compat=_COMPAT, stands_for="read_graph_query", outside=True, uncapped_by="limit")
def query_knowledge_graph(
    ctx: ReadContext,
    prompt: Annotated[str, Arg(query.PROMPT_HELP)],
    workspace: query.WorkspaceArg = None,
    search_mode: query.ModeArg = "mix",
    limit: Annotated[int, Arg(f"{query.LIMIT_HELP}; from 1 to {query.MOST_UNITS}")] = 60,
    context_only: query.ContextOnlyArg = False,
    prompt_only: query.PromptOnlyArg = False,
) -> Any:
    """Ask a knowledge graph. list_workspaces names the workspaces."""

    def old_shape(reply: Result) -> Result:
        if not reply.get("truncated"):
            return reply
        cut = {"preview" if key == "response" else key: value for key, value in reply["result"].items()}
        return reply | {"result": cut | {"limit": limit}}

    question = query.Question(prompt, workspace, search_mode, limit, context_only, prompt_only)
    return _as_before(
        lambda: old_shape(query.ask(ctx, question, lambda reply: _rendered(old_shape(reply)))), result=None
    )


@tool(compat=_COMPAT, stands_for="read_graph_health")
def verify_server_health(ctx: ReadContext, workspace: status.AnyWorkspaceArg = "*") -> Any:
    """Check whether one workspace's server, or every one's, is reachable."""
    return _as_before(lambda: status.read_graph_health(ctx, workspace))


@tool(compat=_COMPAT, stands_for="read_graph_metadata", outside=True)
def get_graph_metadata(ctx: ReadContext, workspace: query.WorkspaceArg = None) -> Any:
    """Show the health report of a workspace's server."""
    return _as_before(lambda: status.read_graph_metadata(ctx, workspace))


@tool(compat=_COMPAT, stands_for="read_graph_indexing_status")
def check_indexing_status(ctx: ReadContext, workspace: query.WorkspaceArg = None) -> Any:
    """Show a workspace's indexing status and document counts."""
    return _as_before(lambda: status.read_graph_indexing_status(ctx, workspace))


@tool(compat=_COMPAT, stands_for="read_graph_workspaces")
def list_workspaces(ctx: ReadContext) -> Any:
    """List the visible workspaces."""
    return _as_before(lambda: status.read_graph_workspaces(ctx)["workspaces"])


def _rendered(reply: Any) -> str:
    return json.dumps(reply, ensure_ascii=False, indent=2) if environment.flag("JSON_PRETTY") else encode(reply)


def _as_before(work: Callable[[], Any], **error_keys: None) -> Any:
    try:
        reply = work()
    except GraphFault as fault:
        details = fault.details | error_keys | {"error": fault.old_code, "detail": fault.message}
        raise ToolError(fault.code, fault.message, **details) from fault
    # Text is cut at the reply limit, which would break its JSON; so a long reply stays compact.
    if environment.flag("JSON_PRETTY") and len((text := _rendered(reply)).encode()) <= REPLY_BYTES:
        return text
    return reply
