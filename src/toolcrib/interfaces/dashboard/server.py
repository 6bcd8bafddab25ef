"""Starts the dashboard's listener, and tells the person where it is."""

import ipaddress
import sys
import threading
import webbrowser
from typing import NoReturn

import uvicorn

from toolcrib.interfaces.dashboard.app import build_app
from toolcrib.interfaces.dashboard.door import Door
from toolcrib.interfaces.listener import listen
from toolcrib.interfaces.mcp.lifetime import leave, leave_on_signals
from toolcrib.server.runtime import Runtime


def serve_dashboard(runtime: Runtime, host: str, port: int, open_browser: bool) -> NoReturn:
    store = runtime.database.label  # a store that won't open is reported before any URL
    listener = listen(host, port, "Check --host, or pass another --port; 0 picks a free one.")
    bound, port = listener.getsockname()[:2]
    name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(bound, bound)
    url = f"http://[{name}]:{port}/" if ":" in name else f"http://{name}:{port}/"
    door = Door({host.lower(), name})
    config = uvicorn.Config(
        build_app(runtime, door), log_level="warning", ws="none", lifespan="off", timeout_graceful_shutdown=3
    )
    print(f"toolcrib: the dashboard of {store} is up. Its URL holds the token. Ctrl+C stops it.", file=sys.stderr)
    if not ipaddress.ip_address(bound).is_loopback:
        print(f"toolcrib: {bound} is open to other machines, and the traffic is not encrypted.", file=sys.stderr)
    leave_on_signals(runtime)  # uvicorn raises the signal again once it has drained
    # A browser sends a fragment to nobody, so the token is in no request line, log or Referer.
    print(f"{url}#token={door.token}", flush=True)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=[f"{url}#ticket={door.issue_ticket()}"], daemon=True).start()
    uvicorn.Server(config).run([listener])
    leave(runtime)
