"""Turns a session's events into findings, which are plain JSON, and findings into lessons."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypedDict

from toolcrib.core.events import Command, Event, Source
from toolcrib.kinds.error.outcome import outcome as outcome_of
from toolcrib.kinds.kind import ACTIVE
from toolcrib.kinds.lesson import LESSON, RETIRED, UNPROVEN, Lesson, Pass, StoredCure, Trial
from toolcrib.kinds.lesson.cures import Cure, programs_in
from toolcrib.kinds.lesson.evidence import merged, status_of, this_host, worked
from toolcrib.kinds.lesson.outline import as_command, may_work, outline
from toolcrib.kinds.lesson.routines import routines_in
from toolcrib.kinds.lesson.safeguards import summary_of
from toolcrib.kinds.lesson.watcher import Observation, Watcher
from toolcrib.store import links
from toolcrib.store.changes import Change
from toolcrib.store.clock import now, parse_moment
from toolcrib.store.records import FORGOTTEN, Record, Records
from toolcrib.store.restore import arrival_was_undone

_MOST_PASSES = 20
_COMMANDS_NOTED = 30  # of one reading's passing commands
_OPENING_WORDS = 5  # commands that begin alike are noted once


class Tried(TypedDict):
    type: Literal["tried", "mistaken"]  # `mistaken` takes back the session's earlier trial of that cure
    cure: StoredCure
    trial: Trial


class Ran(TypedDict):
    type: Literal["ran"]
    command: str
    at: str


Finding = Tried | Ran


class Learner:
    """Follows one session. `state` carries it over to the next process or the next reading of the transcript."""

    def __init__(self, source: Source, state: Any = None, root: str = "", host: str = "") -> None:
        self._session = source.session_id
        self._host = host or this_host()
        self._root = root or source.cwd
        self._watcher = Watcher(state, self._root)
        self._found: list[Finding] = []
        self._routines: set[Observation] = set()
        self._openings: set[tuple[str, ...]] = set()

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
            if seen not in self._routines:
                self._routines.add(seen)
                self._note(seen, event)
        opening = tuple(event.command.split(None, _OPENING_WORDS)[:_OPENING_WORDS])
        if has_passed and opening not in self._openings and len(self._openings) < _COMMANDS_NOTED:
            self._openings.add(opening)
            if command := as_command(outline(event.command)):
                self._found.append({"type": "ran", "command": command, "at": _time_of(event)})

    def _note(self, seen: Observation, event: Event) -> None:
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
    return parse_moment(event.at, "at") if event.at else now()


class Update(NamedTuple):
    cure: Cure
    record: Record | None
    fields: Lesson  # the running ones that differ


def store(change: Change, source: Source, findings: Sequence[Finding]) -> None:
    """Storing the same findings again changes nothing."""
    for cure, record, fields in updates(change, source, findings):
        amend(change, record or create(change, cure), fields)


def create(change: Change, cure: Cure, approved_by: str | None = None) -> Record:
    fields: Lesson = {"cure": cure.to_fields(), "summary": summary_of(cure, approved_by)}
    fields["approved_by"] = approved_by
    return LESSON.create(change, fields, key=cure.key)


def amend(change: Change, record: Record, fields: Lesson) -> Record:
    """Lay new evidence over a lesson's own, and give it the status that follows."""
    whole = LESSON.filled({**record.fields, **fields})
    status = RETIRED if record.status == RETIRED else status_of(Cure.from_fields(whole["cure"]), whole)
    return LESSON.amend(change, record, fields, status=status)


def updates(records: Records, source: Source, findings: Sequence[Finding]) -> Iterator[Update]:
    """What `store` would write. A hook asks first, so that an ordinary command takes no lock."""
    session = source.session_id
    tried: dict[Cure, list[Tried]] = {}
    ran: list[tuple[Ran, set[str]]] = []
    for finding in findings:
        if finding["type"] == "ran":
            ran.append((finding, programs_in(finding["command"])))
        else:
            tried.setdefault(Cure.from_fields(finding["cure"]), []).append(finding)
    programs = {name for cure in tried for name in cure.programs()}.union(*(names for _, names in ran))
    known: dict[Cure, Record | None] = dict.fromkeys(tried)
    keys = {cure.key for cure in tried}
    for held in links.holders(records, "programs", programs, [LESSON.name]):
        if held.status == UNPROVEN and held.key not in keys:
            continue
        lesson = LESSON.fields(held)
        cure = Cure.from_fields(lesson["cure"])
        if held.status != FORGOTTEN:
            known[cure] = held
        elif _of(session, lesson["trials"]) and not arrival_was_undone(records.reader, held):
            tried.pop(cure, None)  # reading the session again must not bring a forgotten lesson back
    for cure, record in known.items():
        before = LESSON.filled(record.fields if record else {})
        trials = _with_findings(before["trials"], tried.get(cure, ()), records.scope.author)
        if not record and not any(map(worked, trials)):
            continue
        fields: Lesson = {}
        if trials != before["trials"]:
            helped = len(_helped(trials) - _helped(before["trials"]))
            fields = {"trials": trials, "helped": before["helped"] + helped}
        if back := _of(session, before["withdrawn"]):  # its import was undone, and is now repeated
            fields["withdrawn"] = [trial for trial in before["withdrawn"] if trial not in back]
        may_warn = bool(record and record.status == ACTIVE) or cure in tried
        is_noted = any(each["session"] == session for each in before["passes"])
        if may_warn and not is_noted and (found := _first_pass(cure, trials, ran, source)):
            fields["passes"] = sorted([*before["passes"], found], key=lambda each: each["at"])[-_MOST_PASSES:]
        if fields:
            yield Update(cure, record, fields)


def _of(session: str, trials: Iterable[Trial]) -> list[Trial]:
    return [trial for trial in trials if trial["session"] == session]


def _with_findings(trials: list[Trial], findings: Iterable[Tried], author: str) -> list[Trial]:
    for finding in findings:
        trial: Trial = {**finding["trial"], "machine": f"{author}@{finding['trial']['machine']}"}
        if finding["type"] == "mistaken":
            mistaken = trial["session"], trial["symptom"]
            trials = [each for each in trials if (each["session"], each["symptom"]) != mistaken]
        else:
            trials = merged(trials, [trial])
    return trials


def _helped(trials: Iterable[Trial]) -> set[str]:
    return {trial["session"] for trial in trials if trial["offered"] and worked(trial)}


def _first_pass(cure: Cure, trials: list[Trial], ran: list[tuple[Ran, set[str]]], source: Source) -> Pass | None:
    """The session's first sign that it could do without a warning. After it has met the failure, none counts."""
    met_at = min((trial["at"] for trial in _of(source.session_id, trials)), default="9")
    tasks = {trial["task"] for trial in trials}
    programs = cure.programs() | {task.partition(" ")[0] for task in tasks}
    for finding, names in ran if cure.type != "routine" else ():
        if finding["at"] < met_at and not names.isdisjoint(programs):
            is_prepared = cure.is_step_of(finding["command"], source.cwd)
            if is_prepared or cure.ahead_of(finding["command"], tasks, source.cwd):
                return {"session": source.session_id, "at": finding["at"], "prepared": is_prepared}
    return None
