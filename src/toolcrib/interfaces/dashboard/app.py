"""The routes: the page, which holds no data, and `POST /api/NAME` with a JSON object, behind the token."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from toolcrib.core.errors import ToolError
from toolcrib.core.limits import REQUEST_BYTES
from toolcrib.interfaces.dashboard import changes, frame, knowledge, lists, oversight, overview
from toolcrib.interfaces.dashboard.door import Door
from toolcrib.interfaces.dashboard.page import policy_for, sealed_page
from toolcrib.interfaces.dashboard.visit import Visit
from toolcrib.server.replies import error_reply
from toolcrib.server.runtime import Runtime

_ENDPOINTS: dict[str, Callable[[Visit], Any]] = {
    "pulse": frame.pulse,
    "state": frame.state,
    "overview": overview.overview,
    "search": lists.search,
    "records": lists.page_of_records,
    "lookup": lists.lookup,
    "record": knowledge.record,
    "conflicts": knowledge.conflicts,
    "profiles": knowledge.profiles,
    "proposals": oversight.waiting,
    "decide": oversight.decide,
    "audit": oversight.audit_log,
    "tools": oversight.tools,
    "call": changes.call,
    "worktrees": changes.worktrees,
    "curate": changes.curate,
    "lesson": changes.review_lesson,
    "init": changes.learn_history,
}
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def build_app(runtime: Runtime, door: Door) -> Starlette:
    html = sealed_page()
    page_headers = _HEADERS | {"Content-Security-Policy": f"{policy_for(html)}; frame-ancestors 'none'"}
    person = replace(runtime.local_caller("dashboard", person=True), approved=True)

    def answer(endpoint: Callable[[Visit], Any], asked: dict[str, Any]) -> Response:
        # As over MCP, a refusal is an ordinary reply with an `error` key.
        try:
            body = endpoint(Visit(runtime, person, asked).in_project())
        except ToolError as problem:
            body = error_reply(problem).body
        return Response(json.dumps(body), headers=_HEADERS, media_type="application/json")

    async def page(request: Request) -> Response:
        door.check_addressing(request.headers)
        return HTMLResponse(html, headers=page_headers)

    async def token(request: Request) -> Response:
        door.check_addressing(request.headers)
        return JSONResponse({"token": door.redeem_ticket(request.headers)}, headers=_HEADERS)

    async def api(request: Request) -> Response:
        door.check_addressing(request.headers)
        door.check_token(request.headers)
        if not (endpoint := _ENDPOINTS.get(request.path_params["name"])):
            raise HTTPException(404)
        return await run_in_threadpool(answer, endpoint, await _json_object(request))

    routes = [Route("/", page), Route("/token", token, methods=["POST"]), Route("/api/{name}", api, methods=["POST"])]
    return Starlette(routes=routes)


async def _json_object(request: Request) -> dict[str, Any]:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > REQUEST_BYTES:
            raise HTTPException(413, f"A request may take {REQUEST_BYTES:,} bytes.")
    try:
        asked = json.loads(body or b"{}")
    except (ValueError, RecursionError):
        asked = None
    if not isinstance(asked, dict):
        raise HTTPException(400, "The body must be a JSON object.")
    return asked
