"""Keeps a client informed during a long wait."""

import time
from collections.abc import Callable

from toolcrib.context import ReadContext

_EVERY_SECONDS = 2


def heartbeat(ctx: ReadContext, message: str) -> Callable[[], None]:
    """A tick for a wait: it stops a cancelled call, and reports the seconds so far now and then."""
    began = reported = time.monotonic()

    def tick() -> None:
        nonlocal reported
        ctx.check_cancelled()
        if (now := time.monotonic()) - reported >= _EVERY_SECONDS:
            reported = now
            ctx.progress(round(now - began, 1), message=message)

    return tick
