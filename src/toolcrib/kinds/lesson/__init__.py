"""Lessons: what got past a failed command, with the evidence. docs/lessons.md has the rules.

A lesson is made empty and then amended, so that no version in its history quotes a session's output.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal, TypedDict

from toolcrib.core.caller import Caller
from toolcrib.kinds.fields import Count, Stamp
from toolcrib.kinds.kind import ACTIVE, Kind, Line, Section
from toolcrib.store.changes import Change
from toolcrib.store.layouts import Link
from toolcrib.store.records import Record, Records

UNPROVEN, HELD, FADED, RETIRED = "unproven", "held", "faded", "retired"
_SYMPTOMS_IN_TEXT = 5

CureType = Literal["program", "variable", "arguments", "quoting", "folder", "step", "routine"]
# `moved` is a different failure, further on. `taught` is no trial, but a failure that a person gave this cure for.
Verdict = Literal["passed", "moved", "failed", "taught"]


class StoredCure(TypedDict):
    type: CureType
    task: str
    old: list[str]
    new: list[str]
    position: Count


class Trial(TypedDict):
    """A cure put to the test. A session has one for each symptom and verdict, however often it is read."""

    session: str  # the client's id
    at: Stamp
    machine: str  # author@host
    verdict: Verdict
    symptom: str
    paths: str  # see `Symptom`
    task: str
    sole_change: bool  # no file was edited and nothing else was changed, so the credit is the cure's
    explained: bool  # the failure is of a sort that such a cure mends, so one session is enough
    offered: bool  # the agent had been shown the cure


class Pass(TypedDict):
    """A session in which the command passed as it was, or that took the cure's step unprompted."""

    session: str
    at: Stamp
    prepared: bool


class Lesson(TypedDict, total=False):
    cure: StoredCure
    summary: str  # see `summary_of`
    approved_by: str | None
    trials: list[Trial]  # the latest, oldest first
    passes: list[Pass]
    withdrawn: list[Trial]  # those of forgotten sessions, kept for an undo
    helped: Count  # the sessions that were offered the cure, and in which it then worked


def _text(fields: Lesson) -> str:
    cured = Counter(trial["symptom"] for trial in fields.get("trials", ()) if trial["verdict"] != "failed")
    commonest = sorted(symptom for symptom, _ in cured.most_common(_SYMPTOMS_IN_TEXT) if symptom)
    return "\n".join([fields.get("summary", ""), *commonest])


def _programs(fields: Any) -> set[str]:
    """Lessons are looked up by the programs that a command runs."""
    from toolcrib.kinds.lesson.cures import Cure

    tasks = [trial["task"] for trial in fields.get("trials", ())]
    own = Cure.from_fields(fields["cure"]).programs() if "cure" in fields else set()
    return own | {task.partition(" ")[0] for task in tasks}


def _brief(records: Records, caller: Caller) -> list[Line]:
    from toolcrib.kinds.lesson.reports import brief_lines

    return brief_lines(records, caller)


def _view(records: Records, lesson: Record) -> dict[str, Any]:
    from toolcrib.kinds.lesson.reports import full_report

    return full_report(lesson) | {"lesson": LESSON.fields(lesson)["summary"]}


def _follow(change: Change, records: Sequence[Record], erasing: bool) -> list[Record]:
    from toolcrib.kinds.lesson.forgetting import follow_sessions

    return follow_sessions(change, records, erasing)


LESSON: Kind[Lesson] = Kind(
    name="lesson",
    plural="lessons",
    id_format="les-{:03d}",
    order=25,
    schema=Lesson,
    required=("cure", "summary"),
    statuses=(UNPROVEN, ACTIVE, HELD, FADED, RETIRED),
    text=_text,
    links=(Link("programs", "name", read=_programs),),
    running=("trials", "passes", "withdrawn", "helped"),
    identity=("cure",),
    vouched=("approved_by",),
    follows=_follow,
    brief=Section("Lessons", 55, _brief),
    line=lambda lesson: LESSON.fields(lesson)["summary"],
    about="What got past a failed command, learned by watching.",
    title="summary",
    details=("approved_by", "helped"),
    bulky=("cure", "trials", "passes", "withdrawn"),
    view=_view,
)
