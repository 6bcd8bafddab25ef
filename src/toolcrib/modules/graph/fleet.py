"""The visible workspaces, and the pooled connections to their servers."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from toolcrib.access.service import ServiceClient
from toolcrib.access.transport import Fetched
from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.inventory import did_you_mean
from toolcrib.core.shared import Host
from toolcrib.modules.graph import environment
from toolcrib.modules.graph.faults import GraphFault
from toolcrib.modules.graph.registry import Workspace, load_registry

PROBE_SECONDS = 5.0
_MOST_PROBES = 64
_ANSWER_BYTES = 20_000_000
# The same ports also take documents and erase the graph, so nothing else is ever called.
_ROUTES = {
    "lightrag": {("POST", "/query"), ("GET", "/health"), ("GET", "/documents/status_counts")},
    "graphiti": {("POST", "/search"), ("GET", "/healthcheck")},
}


class Fleet:
    """Built on the first graph call that finds a usable registry."""

    def __init__(self, host: Host) -> None:
        if not (named := environment.text("REGISTRY_PATH")):
            raise ToolError(
                "not_found",
                "No knowledge graph is configured. Set AGENTIC_MEMORY_REGISTRY_PATH to a fleet_registry.toml.",
            )
        enabled = {each.id: each for each in load_registry(host.start / Path(os.path.expanduser(named)))}  # noqa: PTH111
        allowed = {name.strip() for name in environment.text("ALLOWED_WORKSPACES").split(",")} - {""}
        self.workspaces = {name: enabled[name] for name in sorted(enabled) if not allowed or name in allowed}
        self.unmatched = sorted(allowed - enabled.keys())
        self.query_seconds = environment.number("QUERY_READ_TIMEOUT_S", 120, least=0.001)
        self._connections = int(environment.number("HTTP_MAX_CONNECTIONS", 64))
        self._keepalive = int(environment.number("HTTP_MAX_KEEPALIVE", 16, least=0))
        self.probes = ThreadPoolExecutor(min(int(environment.number("MAX_PROBE_CONCURRENCY", 8)), _MOST_PROBES))
        self._settings = host.settings
        self._clients: dict[tuple[str, str], ServiceClient] = {}
        self._lock = threading.Lock()

    def choose(self, name: str | None) -> Workspace:
        visible = list(self.workspaces)
        listing = f"Visible: {', '.join(visible) or 'none; see the registry and AGENTIC_MEMORY_ALLOWED_WORKSPACES'}."
        if not (name := (name or "").strip()):
            if len(visible) == 1:
                return self.workspaces[visible[0]]
            raise GraphFault("workspace_required", f"Name a workspace. {listing}", None, visible_workspaces=visible)
        if name not in self.workspaces:
            message = f"There is no workspace '{name}'.{did_you_mean(name, visible)} {listing}"
            raise GraphFault("workspace_unknown", message, name, requested=name, visible_workspaces=visible)
        return self.workspaces[name]

    def call(
        self, workspace: Workspace, route: str, seconds: float, tick: Callable[[], None], body: Any = None
    ) -> Fetched:
        """POST a body, or GET. Any HTTP status is an answer; no answer is a fault."""
        headers = {}
        if key := api_key(workspace):
            headers = {"X-API-Key": key} if workspace.backend == "lightrag" else {"Authorization": f"Bearer {key}"}
        try:
            return self._client(workspace).request(
                "GET" if body is None else "POST",
                route,
                json=body,
                headers=headers,
                timeout=seconds,
                max_bytes=_ANSWER_BYTES,
                tick=tick,
            )
        except ToolError as problem:
            tick()  # a cancelled call is not a slow server
            raise _explained(problem, workspace, querying=body is not None) from problem

    def _client(self, workspace: Workspace) -> ServiceClient:
        server = (workspace.endpoint, workspace.backend)
        with self._lock:
            if server not in self._clients:
                self._clients[server] = ServiceClient(
                    self._settings,
                    workspace.endpoint,
                    _ROUTES[workspace.backend],
                    max_connections=self._connections,
                    max_keepalive=self._keepalive,
                    connect_timeout=PROBE_SECONDS,
                    allow_private=environment.flag("ALLOW_PRIVATE_ENDPOINTS"),
                )
            return self._clients[server]

    def close(self) -> None:
        self.probes.shutdown(wait=False, cancel_futures=True)
        for client in self._clients.values():
            client.close()


def fleet_for(ctx: ReadContext) -> Fleet:
    if ctx.caller.remote:
        raise ToolError("permission_denied", "A remote caller has no access to the server's knowledge graphs.")
    return ctx.shared(Fleet)


def api_key(workspace: Workspace) -> str:
    return os.environ.get(workspace.api_key_env or "", "").strip()


def _explained(problem: ToolError, workspace: Workspace, querying: bool) -> ToolError:
    if problem.code == "timeout":
        slow = querying and not problem.message.startswith("Connecting")
        advice = " Try context_only, or raise AGENTIC_MEMORY_QUERY_READ_TIMEOUT_S." if slow else ""
        return GraphFault("timed_out", problem.message + advice, workspace.id)
    if problem.code == "upstream_error":
        return GraphFault("unreachable", f"Workspace '{workspace.id}' is unreachable. {problem.message}", workspace.id)
    private = problem.code == "permission_denied" and "private address" in problem.message
    advice = " Set AGENTIC_MEMORY_ALLOW_PRIVATE_ENDPOINTS=1 to admit it." if private else ""
    return ToolError(problem.code, f"Workspace '{workspace.id}': {problem.message}{advice}")
