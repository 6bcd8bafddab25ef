"""Serves one client over stdio."""

import sys
from functools import cache
from typing import Any, NoReturn, cast

import anyio
from mcp.server.stdio import stdio_server

from toolcrib.interfaces.mcp.following import Follower
from toolcrib.interfaces.mcp.lifetime import leave, leave_on_signals, warm_up_soon
from toolcrib.interfaces.mcp.listing import startup_line
from toolcrib.interfaces.mcp.server import build_server
from toolcrib.interfaces.mcp.wire import Wire
from toolcrib.interfaces.relay.listener import Relay
from toolcrib.server.runtime import Runtime


def serve_stdio(runtime: Runtime) -> NoReturn:
    wire = cast(Any, Wire())
    print(startup_line(runtime), file=sys.stderr, flush=True)
    follower = Follower(runtime)
    server = build_server(
        runtime, lambda request: follower.caller(request.params or {}), cache(lambda: warm_up_soon(runtime))
    )

    async def run() -> None:
        async with stdio_server(wire, wire) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
        leave(runtime)

    leave_on_signals(runtime)
    runtime.shared(Relay)
    anyio.run(run)
    raise AssertionError("the server ends in leave")
