"""Decides who an HTTP request is from, before the protocol sees it."""

import math
import time
from urllib.parse import urlsplit
from uuid import uuid4

import anyio.to_thread
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from toolcrib.core.caller import Caller
from toolcrib.core.errors import ToolError
from toolcrib.core.settings import tighter
from toolcrib.server.runtime import Runtime
from toolcrib.store import tokens
from toolcrib.store.places import normalise_origin

ADMITTED = "toolcrib.admitted"  # in the request's scope: its Caller, or why the store can't say
_HEADER_CHARS = 300


class _Refusal(Exception):
    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None) -> None:
        body = {"jsonrpc": "2.0", "id": None, "error": {"code": -32000, "message": message}}
        self.response = JSONResponse(body, status, headers)


class Admission:
    """ASGI middleware. `hosts` are the names that requests may use; none means any."""

    def __init__(self, app: ASGIApp, runtime: Runtime, hosts: set[str]) -> None:
        self._app = app
        self._runtime = runtime
        self._hosts = hosts
        self._seen: set[str] = set()
        self._allowances: dict[str, tuple[float, float]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            headers = Headers(scope=scope)
            try:
                scope[ADMITTED] = await self._admit(headers)
            except _Refusal as refusal:
                await refusal.response(scope, receive, send)
                return
            if "mcp-session-id" not in headers and headers.get("mcp-protocol-version") not in MODERN_PROTOCOL_VERSIONS:
                send = _naming_a_session(send)
        await self._app(scope, receive, send)

    async def _admit(self, headers: Headers) -> Caller | ToolError:
        self._check_addressing(headers)
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        secret = secret.strip() if scheme.lower() == "bearer" else ""
        try:
            token = (
                await anyio.to_thread.run_sync(lambda: tokens.find(self._runtime.database, secret)) if secret else None
            )
        except ToolError as problem:
            # A holder seen before gets the cause as a tool's error, which keeps their client connected. Nothing runs.
            if tokens.digest(secret) in self._seen:
                return problem
            raise _Refusal(503, "The store can't be reached. Try again shortly.", {"Retry-After": "2"}) from problem
        if token is None:
            raise _Refusal(401, "Send a live token as `Authorization: Bearer …`.", {"WWW-Authenticate": "Bearer"})
        self._seen.add(tokens.digest(secret))
        self._spend_call(token)
        session = headers.get("x-toolcrib-session") or headers.get("mcp-session-id", "")
        return Caller(
            mode=tighter(self._runtime.settings.mode, token.mode),
            project=_chosen_project(token, headers.get("x-toolcrib-project", "")),
            author=token.name,
            session=tokens.session_of(token, session[:_HEADER_CHARS]),
            worktree=headers.get("x-toolcrib-worktree", "")[:_HEADER_CHARS],
            via="http",
            remote=True,
        )

    def _check_addressing(self, headers: Headers) -> None:
        """Against DNS rebinding and other sites' pages."""
        host = _host_of(f"//{headers.get('host', '')}")
        if self._hosts and host not in self._hosts:
            raise _Refusal(421, "This server doesn't answer to that name. Start it with --public-host NAME.")
        if "origin" in headers and _host_of(headers["origin"]) not in (self._hosts or {host}):
            raise _Refusal(403, "Requests from other sites' pages are refused.")

    def _spend_call(self, token: tokens.Token) -> None:
        """A bucket that holds a minute's calls and refills evenly. It runs on the event loop, so needs no lock."""
        per_second, moment = token.calls_per_minute / 60, time.monotonic()
        left, then = self._allowances.get(token.id, (token.calls_per_minute, moment))
        left = min(token.calls_per_minute, left + (moment - then) * per_second)
        if left < 1:
            wait = math.ceil((1 - left) / per_second)
            message = f"This token's rate limit is {token.calls_per_minute} calls a minute. Try again in {wait} s."
            raise _Refusal(429, message, {"Retry-After": str(wait)})
        self._allowances[token.id] = (left - 1, moment)


def _naming_a_session(send: Send) -> Send:
    """A handshake-era client echoes this id, which tells one holder's agents apart. No server keeps anything for it."""

    async def with_header(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message)["mcp-session-id"] = uuid4().hex
        await send(message)

    return with_header


def _chosen_project(token: tokens.Token, header: str) -> str:
    # Header bytes arrive as Latin-1.
    project = normalise_origin(header.encode("latin-1").decode(errors="replace")) or token.projects[0]
    if project not in token.projects:
        raise _Refusal(403, f"This token is for these projects only: {', '.join(token.projects)}.")
    return project


def _host_of(url: str) -> str:
    try:
        return urlsplit(url).hostname or "?"
    except ValueError:
        return "?"
