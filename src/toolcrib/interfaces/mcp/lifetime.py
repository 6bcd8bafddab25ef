"""How a server process gets ready, and how it ends."""

import os
import signal
import sys
import threading
from contextlib import suppress
from typing import NoReturn

from toolcrib.core.errors import ToolError
from toolcrib.server.runtime import Runtime

_WARM_UP_AFTER_S = 0.02  # lets the tool list go out first
_CLOSING_S = 5.0


def warm_up_soon(runtime: Runtime) -> None:
    def warm_up() -> None:
        with suppress(ToolError):  # the first call will report it
            runtime.recall.warm()

    if runtime.settings.server:  # which does the searching
        return
    if not runtime.settings.modules or {"memory", "trace", "session"} & set(runtime.settings.modules):
        timer = threading.Timer(_WARM_UP_AFTER_S, warm_up)
        timer.daemon = True
        timer.start()


def leave(runtime: Runtime) -> NoReturn:
    """Exit without waiting for an abandoned call. Whatever was acknowledged is on disk already."""
    closing = threading.Thread(target=runtime.close, daemon=True)
    closing.start()
    closing.join(_CLOSING_S)
    if workers := sys.modules.get("toolcrib.access.workers"):  # only if a tool has parsed something
        workers.end_all()
    os._exit(0)


def leave_on_signals(runtime: Runtime) -> None:
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: leave(runtime))
