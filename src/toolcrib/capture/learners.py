"""What else learns from the events of a transcript. In a live session each has its own hook handler."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, Protocol

from toolcrib.core.events import Event, Source
from toolcrib.store.changes import Change


class Learner(Protocol):
    """Reads one session, in one or more passes. It has no store in reach."""

    @property
    def state(self) -> Any:
        """Small, redacted JSON, which the next pass over this transcript starts from."""

    def feed(self, event: Event, outcome: str, watched: bool) -> None:
        """`outcome` is a command's. An event is `watched` if the hooks were on, and so have reported it already."""

    def findings(self) -> list[Any]:
        """What it has found since it was last asked, as plain JSON."""


# By name: what makes the learner from (source, state or None), and what stores (change, source, findings).
# A transcript may be read twice, so storing must be idempotent.
LEARNERS: dict[str, tuple[str, str]] = {
    "lessons": ("toolcrib.kinds.lesson.learning:Learner", "toolcrib.kinds.lesson.storing:store"),
    "errors": ("toolcrib.kinds.error.learning:Learner", "toolcrib.kinds.error.learning:store"),
}
# These skip what is old in a bulk import. An old failure brings no fix with it, so most would be archived at once,
# and reading each of them would double the time that the import takes.
RECENT_ONLY = ("errors",)


def start_learners(source: Source, states: dict[str, Any]) -> dict[str, Learner]:
    return {name: resolve_name(make)(source, states.get(name)) for name, (make, _) in LEARNERS.items()}


def store_findings(change: Change, source: Source, findings: dict[str, list[Any]]) -> None:
    for name, found in findings.items():
        if found and name in LEARNERS:
            store: Callable[[Change, Source, list[Any]], object] = resolve_name(LEARNERS[name][1])
            store(change, source, found)
