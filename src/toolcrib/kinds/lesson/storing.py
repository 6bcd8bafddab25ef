"""Adds a session's findings to the lessons."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from toolcrib.core.events import Source
from toolcrib.kinds.kind import ACTIVE
from toolcrib.kinds.lesson import LESSON, RETIRED, Lesson, Pass, Trial
from toolcrib.kinds.lesson.cures import Cure, programs_in
from toolcrib.kinds.lesson.evidence import merged, status_of, worked
from toolcrib.kinds.lesson.learning import Blocked, Finding, Ran, Tried
from toolcrib.kinds.lesson.safeguards import summary_of
from toolcrib.store.changes import Change
from toolcrib.store.records import FORGOTTEN, Record, Records
from toolcrib.store.restore import arrival_was_undone

_MOST_PASSES = 20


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
    for finding in findings:
        if finding["type"] != "ran" and finding["type"] != "blocked":
            tried.setdefault(Cure.from_fields(finding["cure"]), []).append(finding)
    ran = [(each, programs_in(each["command"])) for each in findings if each["type"] == "ran"]
    blocked = [each for each in findings if each["type"] == "blocked"]
    programs = set().union(*(names for _, names in ran), *(programs_in(each["command"]) for each in blocked))
    for cure, record in _concerned(records, session, tried, programs).items():
        before = LESSON.filled(record.fields if record else {})
        own = [*tried.get(cure, ()), *_failed_with(cure, before["trials"], blocked, source)]
        trials = _with_findings(before["trials"], own, records.scope.author)
        if not record and not any(map(worked, trials)):
            continue
        fields: Lesson = {}
        if trials != before["trials"]:
            helped = len(_helped(trials) - _helped(before["trials"]))
            fields = {"trials": trials, "helped": before["helped"] + helped}
        if back := _of(session, before["withdrawn"]):  # its import was undone, and is now repeated
            fields["withdrawn"] = [trial for trial in before["withdrawn"] if trial not in back]
        is_noted = any(each["session"] == session for each in before["passes"])
        if not is_noted and (found := _first_pass(cure, trials, ran, source)):
            fields["passes"] = sorted([*before["passes"], found], key=lambda each: each["at"])[-_MOST_PASSES:]
        if fields:
            yield Update(cure, record, fields)


def _concerned(records: Records, session: str, tried: Iterable[Cure], programs: set[str]) -> dict[Cure, Record | None]:
    """The cures that were tried, with their lessons so far, and the active lessons about these programs.

    Unproven lessons pile up, so one is read only when its own cure is tried again.
    """
    known: dict[Cure, Record | None] = dict.fromkeys(tried)
    active = LESSON.linking(records, "programs", programs.union(*map(Cure.programs, known)), statuses=(ACTIVE,))
    own = [record for cure in known for record in records.by_key(LESSON.name, cure.key, forgotten=True)]
    for record in sorted([*active, *own], key=lambda each: -each.seq):
        lesson = LESSON.fields(record)
        cure = Cure.from_fields(lesson["cure"])
        if record.status != FORGOTTEN:
            known[cure] = record
        elif _of(session, lesson["trials"]) and not (known.get(cure) or arrival_was_undone(records.reader, record)):
            known.pop(cure, None)  # reading the session again must not bring a forgotten lesson back
    return known


def _failed_with(cure: Cure, trials: list[Trial], blocked: list[Blocked], source: Source) -> Iterator[Tried]:
    """An agent that knows a cure uses it from the start, and only this shows that it has stopped working."""
    cured = {trial["symptom"]: trial for trial in trials if worked(trial)} if blocked else {}
    for finding in blocked:
        if (like := cured.get(finding["symptom"])) and cure.is_in(finding["command"], source.cwd):
            trial: Trial = {**like, "verdict": "failed", "sole_change": True, "explained": False, "offered": False}
            trial["session"], trial["at"], trial["machine"] = source.session_id, finding["at"], finding["machine"]
            yield {"type": "tried", "cure": cure.to_fields(), "trial": trial}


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
    met_at = min((trial["at"] for trial in _of(source.session_id, trials)), default="9")  # later than any time
    tasks = {trial["task"] for trial in trials}
    programs = cure.programs() | {task.partition(" ")[0] for task in tasks}
    for finding, names in ran if cure.type != "routine" else ():
        if finding["at"] < met_at and not names.isdisjoint(programs):
            is_prepared = cure.type == "step" and cure.is_in(finding["command"], source.cwd)
            if is_prepared or cure.ahead_of(finding["command"], tasks, source.cwd):
                return {"session": source.session_id, "at": finding["at"], "prepared": is_prepared}
    return None
