"""Lessons in words, for agents and for people."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from toolcrib.core.caller import Caller
from toolcrib.kinds.kind import ACTIVE, Line
from toolcrib.kinds.lesson import LESSON, Trial
from toolcrib.kinds.lesson.cures import Cure
from toolcrib.kinds.lesson.evidence import PROVEN_SESSIONS, keeps_failing, machine_of, tally, worked
from toolcrib.kinds.lesson.safeguards import risks_of
from toolcrib.store.clock import local_date
from toolcrib.store.records import Record, Records

_CURES_IN_BRIEF = 3
_LEAST_SHARE = 0.2  # of the sessions that needed the commonest cure
_SYMPTOM_CHARS = 100


def evidence(trials: Sequence[Trial], caller: Caller) -> str:
    """Such as `It worked in 3 of 4 sessions, last on 2026-03-02.`"""
    good, bad = tally(trials)
    cured = [trial for trial in trials if trial["verdict"] in ("passed", "moved")]
    if not cured:
        return "A person gave this cure."
    count = f"{good} of {good + bad} sessions" if bad else f"{good} session{'s' * (good > 1)}"
    return f"It worked in {count}, last on {local_date(cured[-1]['at'])}{_origin(cured, caller)}."


def _origin(cured: Sequence[Trial], caller: Caller) -> str:
    machines = list(dict.fromkeys(trial["machine"] for trial in reversed(cured)))
    return "" if machine_of(caller) in machines else f", on another machine ({machines[0]})"


def brief_lines(records: Records, caller: Caller) -> list[Line]:
    """The best command for each purpose, and the few cures that most sessions need."""
    routines: dict[str, Line] = {}
    needed: dict[str, Line] = {}
    most = 0
    lessons = [(record, LESSON.fields(record)) for record in records.each(LESSON.name, [ACTIVE])]
    for record, lesson in sorted(lessons, key=lambda each: -tally(each[1]["trials"])[0]):
        cure, trials = Cure.from_fields(lesson["cure"]), lesson["trials"]
        if not (cure.is_whole and any(map(worked, trials))) or (risks_of(cure) and not lesson["approved_by"]):
            continue
        label = f"[{record.id}, {local_date(trials[-1]['at'])}] "
        if cure.type == "routine":
            routines.setdefault(cure.task, Line(f"{cure.describe()} {evidence(trials, caller)}", label))
        elif keeps_failing(lesson) and (sessions := tally(trials)[0]) >= _LEAST_SHARE * most:
            most = max(most, sessions)
            symptom = commonest_symptom(trials)
            others = "errors such as " * any(worked(trial) and trial["symptom"] != symptom for trial in trials)
            cured = f" It gets past {others}`{symptom[:_SYMPTOM_CHARS]}`." if symptom else ""
            needed.setdefault(symptom or record.id, Line(f"{cure.describe()}{cured} {evidence(trials, caller)}", label))
    return [*list(needed.values())[:_CURES_IN_BRIEF], *routines.values()]


def commonest_symptom(trials: Sequence[Trial]) -> str:
    """One that a single session met may be its work in progress, and is left out.

    It is shown between backticks, so it has none: a command's output must not be able to end the quotation.
    """
    cured = {(trial["symptom"], trial["session"]) for trial in trials if worked(trial)}
    met = Counter(symptom for symptom, _ in sorted(cured))
    return next((symptom.replace("`", "'") for symptom, count in met.most_common(1) if count >= PROVEN_SESSIONS), "")


def report(record: Record) -> dict[str, Any]:
    lesson = LESSON.fields(record)
    cure, trials = Cure.from_fields(lesson["cure"]), lesson["trials"]
    good, bad = tally(trials)
    cured = Counter(trial["symptom"] for trial in trials if worked(trial) and trial["symptom"])
    return {
        "id": record.id,
        "status": record.status,
        "type": cure.type,
        "lesson": cure.describe(),
        "symptoms": [symptom for symptom, _ in cured.most_common()],
        "worked": good,
        "failed": bad,
        "helped": lesson["helped"],
        "machines": sorted({trial["machine"] for trial in trials}),
        "last_seen": trials[-1]["at"] if trials else record.created_at,
        "risks": list(risks_of(cure)),
        "approved_by": lesson["approved_by"],
    }


def full_report(record: Record) -> dict[str, Any]:
    trials: list[Any] = LESSON.fields(record)["trials"]
    shown = ("session", "at", "machine", "verdict", "symptom", "offered")
    return report(record) | {"trials": [{name: trial[name] for name in shown} for trial in trials]}
