"""How long a hook may wait for something outside its process. Whatever waits asks here; other calls are not limited.

Only waiting is limited, never work, so a slow machine still gets a whole answer.
"""

import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

# `lock` is the turn to write. `store` is any answer at all from the database.
# The rest stand between a laptop and its team: the server, its consent to the token and the project, and `offline`.
Awaited = Literal["lock", "store", "embedder", "server", "token", "project", "network"]

_AFTER_GIVING_UP_S = 0.005


class Waits:
    def __init__(self, deadline: float, suspected: Collection[Awaited] = (), least_s: float = 0.3) -> None:
        """`deadline` is on the monotonic clock. What is `suspected` kept an earlier hook waiting a moment ago.

        `least_s` is allowed even past the deadline, which a slow start may have used up.
        """
        self._deadline = deadline
        self._least_s = least_s
        self.suspected = suspected
        self.given_up: set[Awaited] = set()
        self.cause = ""  # why a team's server was given up, for the person
        self.server_s = 0.0  # spent waiting for it
        self.server_has_answered = False

    def longest_for_server(self) -> float:
        """A hook may ask it several times, so the requests share one allowance."""
        return self._least_s / 3 if "server" in self.suspected else self._least_s * 8 / 3 - self.server_s

    def longest(self, awaited: Awaited, stretch: float = 1.0) -> float:
        """`stretch` lengthens the least wait, for something that takes several round trips."""
        if awaited in self.given_up or (awaited == "lock" and "store" in self.given_up):
            return _AFTER_GIVING_UP_S
        if awaited in self.suspected or self.given_up:
            return self._least_s / 3  # enough to notice that an outage is over
        if awaited == "lock":  # a writer that takes longer is doing something big, and nothing is lost by not waiting
            return self._least_s
        return max(self._deadline - time.monotonic(), self._least_s * stretch)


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


def longest(awaited: Awaited, usual_s: float, stretch: float = 1.0) -> float:
    waits = _current.get()
    return min(waits.longest(awaited, stretch), usual_s) if waits else usual_s


def give_up(awaited: Awaited) -> None:
    if waits := _current.get():
        waits.given_up.add(awaited)


def has_given_up(awaited: Awaited) -> bool:
    waits = _current.get()
    return bool(waits and awaited in waits.given_up)
