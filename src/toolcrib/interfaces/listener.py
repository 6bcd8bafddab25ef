"""The listening socket of the HTTP server and of the dashboard."""

import socket

from toolcrib.core.errors import ToolError


def listen(host: str, port: int, advice: str) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError, TypeError, ValueError) as problem:  # TypeError: a name that can't be encoded
        raise ToolError("invalid_arguments", f"Can't listen on {host}:{port}: {problem}. {advice}") from problem
    # Accepted connections inherit this. Without it, each reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
