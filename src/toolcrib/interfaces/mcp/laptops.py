"""The HTTP server's route for laptops. `Admission` has checked the token before it."""

import json
from typing import Any

import anyio.to_thread
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from toolcrib.core.arguments import well_formed
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import NESTING_DEPTH, REQUEST_BYTES
from toolcrib.interfaces.mcp.admission import ADMITTED
from toolcrib.interfaces.mcp.server import CALLS_AT_ONCE
from toolcrib.server.runtime import Runtime
from toolcrib.server.team import ROUTE
from toolcrib.server.team.serving import StoreIsOut, serve

_STORE_IS_OUT = "Its database is not answering, or takes no writes."


def laptops_route(runtime: Runtime) -> Route:
    threads = anyio.CapacityLimiter(CALLS_AT_ONCE)  # not the default few, on which every token is looked up

    async def answer(request: Request) -> Response:
        if isinstance(holder := request.scope[ADMITTED], ToolError):
            return _refusal(503, _STORE_IS_OUT)
        if not request.headers.get("x-toolcrib-project", "").strip():  # or the token's first would be taken
            return _refusal(400, "Name the project in X-Toolcrib-Project.")
        body = bytearray()
        try:
            async for chunk in request.stream():
                body.extend(chunk)
                if len(body) > REQUEST_BYTES:
                    return _refusal(413, f"A request may have {REQUEST_BYTES:,} bytes.")
            return await anyio.to_thread.run_sync(_answered, runtime, holder, body, limiter=threads)
        except ClientDisconnect:
            return _refusal(400, "The request was cut off.")

    return Route(ROUTE, answer, methods=["POST"])


def _answered(runtime: Runtime, holder: Any, body: bytearray) -> Response:
    try:
        sent = _usable(json.loads(body))
    except (ValueError, RecursionError):
        return _refusal(400, f"The request is not JSON, or is nested more than {2 * NESTING_DEPTH} deep.")
    try:
        return Response(json.dumps(serve(runtime, holder, sent)), media_type="application/json")
    except StoreIsOut:
        return _refusal(503, _STORE_IS_OUT)


def _usable(value: Any, depth: int = 2 * NESTING_DEPTH) -> Any:
    """JSON can spell half of a character, which no store takes."""
    if depth < 0:
        raise ValueError
    if isinstance(value, dict):
        return {well_formed(key): _usable(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_usable(item, depth - 1) for item in value]
    return well_formed(value) if isinstance(value, str) else value


def _refusal(status: int, message: str) -> Response:
    return Response(json.dumps({"error": {"message": message}}), status, media_type="application/json")
