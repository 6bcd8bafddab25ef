"""What the commands show a person beyond the tools' results. A laptop gets these from the team's server."""

from collections.abc import Callable
from typing import Annotated, Any

from toolcrib.context import ReadContext
from toolcrib.kinds.fields import Count
from toolcrib.kinds.kind import ACTIVE
from toolcrib.kinds.lesson import HELD, LESSON
from toolcrib.kinds.lesson.reports import full_report, report
from toolcrib.knowledge.rules import rule_rows
from toolcrib.store import showings


def _lessons(ctx: ReadContext, every: bool) -> list[Any]:
    return [report(record) for record in ctx.records.each(LESSON.name, () if every else (ACTIVE, HELD))]


def _lesson(ctx: ReadContext, lesson_id: str) -> Any:
    return full_report(ctx.records.get(lesson_id, LESSON.name))


def _latest_showings(ctx: ReadContext, most: Count) -> list[Any]:
    return [each._asdict() for each in showings.latest(ctx.records, most)]


def _showings(ctx: ReadContext, sessions: Annotated[list[str], lambda ids: len(ids) <= 1000]) -> list[list[Any]]:
    return [[each._asdict() for each in showings.of_session(ctx.records, session)] for session in sessions]


VIEWS: dict[str, Callable[..., Any]] = {
    "lessons": _lessons,
    "lesson": _lesson,
    "rules": rule_rows,
    "latest_showings": _latest_showings,
    "showings": _showings,
}
