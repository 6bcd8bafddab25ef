"""How long a hook may wait for something outside its process. Whatever waits asks here; other calls are not limited.

Only waiting is limited, never work, so a slow machine still gets a whole answer.
"""

import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

# `lock` is the turn to write. `store` is any answer at all from the database.
Awaited = Literal["lock", "store", "embedder"]

_LEAST_S = 0.3  # even past the deadline, which a slow start may have used up
_GLANCE_S = 0.1  # enough to notice that an outage is over
_AFTER_GIVING_UP_S = 0.005


class Waits:
    def __init__(self, deadline: float, suspected: Collection[Awaited] = ()) -> None:
        """`deadline` is on the monotonic clock. What is `suspected` kept an earlier hook waiting a moment ago."""
        self._deadline = deadline
        self.suspected = suspected
        self.given_up: set[Awaited] = set()

    def longest(self, awaited: Awaited) -> float:
        if awaited in self.given_up or (awaited == "lock" and "store" in self.given_up):
            return _AFTER_GIVING_UP_S
        if awaited in self.suspected or self.given_up:
            return _GLANCE_S
        if awaited == "lock":  # a writer that takes longer is doing something big, and nothing is lost by not waiting
            return _LEAST_S
        return max(self._deadline - time.monotonic(), _LEAST_S)


_current: ContextVar[Waits | None] = ContextVar("waits", default=None)


@contextmanager
def limited(waits: Waits) -> Iterator[Waits]:
    """For this thread alone."""
    token = _current.set(waits)
    try:
        yield waits
    finally:
        _current.reset(token)


def current() -> Waits | None:
    return _current.get()


def longest(awaited: Awaited, usual_s: float) -> float:
    waits = _current.get()
    return min(waits.longest(awaited), usual_s) if waits else usual_s


def give_up(awaited: Awaited) -> None:
    if waits := _current.get():
        waits.given_up.add(awaited)


def has_given_up(awaited: Awaited) -> bool:
    waits = _current.get()
    return bool(waits and awaited in waits.given_up)
