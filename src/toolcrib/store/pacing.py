"""Sizes the steps of work that writes a lot, so that other writers wait for only a small share of its time."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# A call takes the write lock up to three times, with its bookkeeping, and may wait for a step each time.
_SHARE = 1 / 80
_SHORTEST_STEP_S = 0.005
_LONGEST_STEP_S = 0.05
_STEP_PER_COMMIT = 8  # with a distant database, shorter steps would mostly be spent on committing
_SWITCH_S = 0.0002

_usual_switch_s: list[float] = []  # one for each thread that is inside `sharing_the_interpreter`
_switching = threading.Lock()


class Pace:
    """Steps grow with the time spent so far, which is the least that the whole will take."""

    def __init__(self) -> None:
        self._began = time.monotonic()
        self._step_ends = 0.0
        self._quickest_commit_s: float | None = None
        self.begin_step()

    def step_s(self) -> float:
        longest_s = max(_LONGEST_STEP_S, _STEP_PER_COMMIT * (self._quickest_commit_s or 0))
        return min(max((time.monotonic() - self._began) * _SHARE, _SHORTEST_STEP_S), longest_s)

    def note_commit(self, seconds: float) -> None:
        self._quickest_commit_s = min(seconds, self._quickest_commit_s or seconds)

    def begin_step(self) -> None:
        self._step_ends = time.monotonic() + self.step_s()

    def is_step_over(self) -> bool:
        return time.monotonic() >= self._step_ends


@contextmanager
def sharing_the_interpreter() -> Iterator[None]:
    """Beside a thread that computes, each statement of another call would wait 5 ms for Python's global lock."""
    with _switching:
        _usual_switch_s.append(sys.getswitchinterval())
        sys.setswitchinterval(_SWITCH_S)
    try:
        yield
    finally:
        with _switching:
            sys.setswitchinterval(_usual_switch_s.pop())
