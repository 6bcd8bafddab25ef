"""Serves token holders over Streamable HTTP. It keeps no sessions, so any server of a pool can take any request."""

import ipaddress
import sys
from typing import NoReturn
from urllib.parse import urlsplit

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings

from toolcrib.core.caller import Caller
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import REQUEST_BYTES
from toolcrib.interfaces.listener import listen
from toolcrib.interfaces.mcp.admission import ADMITTED, Admission
from toolcrib.interfaces.mcp.laptops import laptops_route
from toolcrib.interfaces.mcp.lifetime import leave, leave_on_signals, warm_up_soon
from toolcrib.interfaces.mcp.listing import startup_line
from toolcrib.interfaces.mcp.server import Request, build_server
from toolcrib.interfaces.relay.listener import Relay
from toolcrib.server.runtime import Runtime
from toolcrib.store import tokens
from toolcrib.store.database import Unreachable

_LOOPBACK_NAMES = {"localhost", "127.0.0.1", "::1"}


def serve_http(runtime: Runtime, address: str) -> NoReturn:
    if runtime.settings.server:
        raise ToolError("unsupported", "--http needs the store itself, not a team's server. Set TOOLCRIB_STORE to it.")
    try:
        if not tokens.live(runtime.database):
            raise ToolError("permission_denied", "--http needs a token. Make one with `toolcrib token create NAME`.")
    except Unreachable as problem:  # as when both start at once
        print(f"toolcrib: nobody is admitted until the store answers. {problem.message}", file=sys.stderr)
    listener = listen(*_host_and_port(address), "Check the HOST:PORT of --http.")
    host, port = listener.getsockname()[:2]
    names = {name.lower() for name in runtime.settings.public_host}
    if names or ipaddress.ip_address(host).is_loopback:
        names |= _LOOPBACK_NAMES | {host}
    app = build_server(runtime, _caller_of).streamable_http_app(
        stateless_http=True,
        max_request_body_size=2 * REQUEST_BYTES,  # dispatch measures the arguments exactly
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),  # Admission does it
    )
    app.router.routes.append(laptops_route(runtime))
    config = uvicorn.Config(
        Admission(app, runtime, names),
        log_level="warning",
        ws="none",
        timeout_keep_alive=75,
        timeout_graceful_shutdown=3,
    )
    shown = f"[{host}]" if ":" in host else host
    print(f"{startup_line(runtime)}, at http://{shown}:{port}/mcp", file=sys.stderr, flush=True)
    warm_up_soon(runtime)
    runtime.shared(Relay)
    leave_on_signals(runtime)  # uvicorn raises the signal again once it has drained
    uvicorn.Server(config).run([listener])
    leave(runtime)


def _host_and_port(address: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{address}")
        if parts.port is None:
            raise ValueError("it has no port")
    except ValueError as problem:
        raise ToolError("invalid_arguments", f"Can't listen on '{address}' as HOST:PORT: {problem}.") from problem
    return parts.hostname or "127.0.0.1", parts.port


def _caller_of(ctx: Request) -> Caller:
    assert ctx.request is not None
    admitted: Caller | ToolError = ctx.request.scope[ADMITTED]
    if isinstance(admitted, ToolError):
        raise admitted
    return admitted
