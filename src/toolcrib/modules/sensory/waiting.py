"""Keeps a client informed during a long wait."""

import time
from collections.abc import Callable
from typing import TypeVar

from toolcrib.access.deadline import Deadline
from toolcrib.context import ReadContext

_T = TypeVar("_T")
_EVERY_SECONDS = 2
_PARSING_SECONDS = 120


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


def patiently(ctx: ReadContext, parse: Callable[[], _T]) -> _T:
    """Run a parser that can't report progress or be cancelled by itself."""
    return Deadline(_PARSING_SECONDS, "Parsing", heartbeat(ctx, "Parsing")).run(parse)
