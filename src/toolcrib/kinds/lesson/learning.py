"""Turns a session's events into findings, which are plain JSON. storing.py makes lessons of them."""

from datetime import datetime
from typing import Any, Literal, TypedDict

from toolcrib.core.events import Command, Event, Source
from toolcrib.kinds.error.outcome import outcome as outcome_of
from toolcrib.kinds.lesson import StoredCure, Trial
from toolcrib.kinds.lesson.evidence import this_host
from toolcrib.kinds.lesson.outline import as_command, may_work, outline
from toolcrib.kinds.lesson.routines import routines_in
from toolcrib.kinds.lesson.symptoms import Symptom, read_symptom
from toolcrib.kinds.lesson.watcher import Observation, Watcher
from toolcrib.store.clock import now, stamp

_COMMANDS_NOTED = 30  # of one reading's commands
_OPENING_WORDS = 5  # commands that begin alike are noted once


class Tried(TypedDict):
    type: Literal["tried", "mistaken"]  # `mistaken` takes back the session's earlier trial of that cure
    cure: StoredCure
    trial: Trial


class Ran(TypedDict):
    type: Literal["ran"]
    command: str
    at: str


class Blocked(TypedDict):
    """A failure of the surroundings. It counts against a cure for that symptom which the command already holds."""

    type: Literal["blocked"]
    command: str
    at: str
    machine: str
    symptom: str


Finding = Tried | Ran | Blocked


class Learner:
    """Follows one session. `state` carries it over to the next process or the next reading of the transcript."""

    def __init__(self, source: Source, state: Any = None, root: str = "", host: str = "") -> None:
        self._session = source.session_id
        self._host = host or this_host()
        self._root = root or source.cwd
        self._watcher = Watcher(state, self._root)
        self._found: list[Finding] = []
        self._seen: set[Observation] = set()
        self._noted: set[tuple[tuple[str, ...], Symptom | None]] = set()

    @property
    def state(self) -> Any:
        return self._watcher.failures

    def feed(self, event: Event, outcome: str = "", watched: bool = False) -> None:
        """An event that the hooks have `watched` is read again, since they may have been refused the write."""
        if isinstance(event, Command):
            outcome = outcome or outcome_of(event)
        for seen in self._watcher.feed(event, outcome):
            self._note(seen, event)
        if isinstance(event, Command) and outcome != "unknown" and may_work(event.command):
            self._note_command(event, outcome == "passed")

    def findings(self) -> list[Finding]:
        found, self._found = self._found, []
        return found

    def _note_command(self, event: Command, has_passed: bool) -> None:
        for seen in routines_in(event, has_passed, self._root):
            self._note(seen, event)
        opening = tuple(event.command.split(None, _OPENING_WORDS)[:_OPENING_WORDS])
        symptom = None if has_passed else read_symptom(event.command, event.output)
        if (opening, symptom) in self._noted or len(self._noted) >= _COMMANDS_NOTED:
            return
        if (not symptom or symptom.says("surroundings")) and (command := as_command(outline(event.command))):
            self._noted.add((opening, symptom))
            if symptom:
                at, host = _time_of(event), self._host
                self._found.append(Blocked(type="blocked", command=command, at=at, machine=host, symptom=symptom.text))
            else:
                self._found.append({"type": "ran", "command": command, "at": _time_of(event)})

    def _note(self, seen: Observation, event: Event) -> None:
        if seen in self._seen:
            return
        self._seen.add(seen)
        trial: Trial = {
            "session": self._session,
            "at": _time_of(event),
            "machine": self._host,
            "verdict": "failed" if seen.verdict == "mistaken" else seen.verdict,
            "symptom": seen.symptom.text,
            "paths": seen.symptom.paths,
            "task": seen.task,
            "sole_change": seen.is_sole_change,
            "explained": seen.is_explained,
            "offered": False,
        }
        kind: Literal["tried", "mistaken"] = "mistaken" if seen.verdict == "mistaken" else "tried"
        self._found.append({"type": kind, "cure": seen.cure.to_fields(), "trial": trial})


def _time_of(event: Event) -> str:
    try:
        return stamp(datetime.fromisoformat(event.at))
    except (ValueError, OverflowError):  # a live event has none
        return now()
