"""Follows an agent into another worktree. Its client leaves the server where it started it."""

from contextlib import suppress
from typing import Any

from toolcrib.clients import DEFAULT_CLIENT, client_named
from toolcrib.core.caller import Caller
from toolcrib.core.errors import ToolError
from toolcrib.core.inventory import inventory
from toolcrib.server.runtime import Runtime


class Follower:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._place = runtime.place

    def caller(self, request: Any) -> Caller:
        """Hooks say where the agent is. A subagent may have a worktree of its own, so it moves nothing for others."""
        place, arguments = self._place, request.get("arguments") or {}
        spec = inventory().get(request["name"])
        if spec and spec.hook and isinstance(arguments.get("payload"), dict):
            with suppress(ToolError):  # the call itself reports an unknown client
                client = client_named(str(arguments.get("client", DEFAULT_CLIENT)))
                source, events = client.hook_events(arguments["payload"], local=False)
                place = self._runtime.worktree_at(source.cwd) or place
                if not any(event.subagent for event in events):
                    self._place = place
        return self._runtime.local_caller("mcp", place=place)
