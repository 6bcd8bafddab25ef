"""Keeps a write from waiting until the search index has taken in all that a running job has written."""

import threading
from collections.abc import Callable
from concurrent.futures import Future

from toolcrib.context import ReadContext
from toolcrib.core.shared import Host
from toolcrib.store import jobs
from toolcrib.store.pacing import sharing_the_interpreter
from toolcrib.store.records import Record

_SHARE = 1 / 40  # of the time for which the job has been writing
_SHORTEST_S, _LONGEST_S = 0.03, 1.0


def _lookups(_: Host) -> threading.Lock:
    return threading.Lock()


def in_time(ctx: ReadContext, lookup: Callable[[], list[Record]]) -> list[Record] | None:
    """None if it takes too long beside a job. It then goes on in its thread, so that the index catches up."""
    if (age_s := jobs.age_s(ctx.records.reader)) is None:
        return lookup()
    patience_s = min(max(age_s * _SHARE, _SHORTEST_S), _LONGEST_S)
    one_at_a_time, found = ctx.shared(_lookups), Future[list[Record]]()

    def run() -> None:
        if one_at_a_time.acquire(timeout=patience_s):
            try:
                with sharing_the_interpreter():
                    found.set_result(lookup())
            except Exception as problem:
                found.set_exception(problem)
            finally:
                one_at_a_time.release()

    threading.Thread(target=run, name="toolcrib-lookup", daemon=True).start()
    try:
        return found.result(patience_s)
    except TimeoutError:
        return None
