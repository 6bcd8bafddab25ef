"""Times as the store keeps them: ISO 8601 in UTC, of one width, so that they sort as text."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, date, datetime, time, timedelta, timezone

from toolcrib.core.errors import ToolError

_DAY = timedelta(days=1)
_UNITS = {"m": _DAY / 1440, "h": _DAY / 24, "d": _DAY, "w": 7 * _DAY, "mo": 30 * _DAY, "y": 365 * _DAY}
_AGO = re.compile(r"(?:last |past )?(\d{1,6}|an?) ?(min(?:ute)?|h(?:our)?|d(?:ay)?|w(?:eek)?|month|year)s?(?: ago)?")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_zone: ContextVar[timezone | None] = ContextVar("zone", default=None)  # None is this machine's


@contextmanager
def local_offset(minutes: int | None) -> Iterator[None]:
    """For this thread alone, local time is that of a caller on another machine."""
    token = _zone.set(None if minutes is None else timezone(timedelta(minutes=minutes)))
    try:
        yield
    finally:
        _zone.reset(token)


def stamp(moment: datetime) -> str:
    return moment.replace(tzinfo=moment.tzinfo or _zone.get()).astimezone(UTC).isoformat(timespec="milliseconds")


def now() -> str:
    return stamp(datetime.now(UTC))


def parse_moment(text: str, name: str, end_of_day: bool = False, in_words: bool = False) -> str:
    """A caller's date or time as a stamp. Without an offset it is local; a bare date is the local day."""
    spelled = text.strip().upper()
    try:
        if in_words and (span := _named_span(" ".join(spelled.lower().split()))):
            return stamp(span[end_of_day])
        if len(spelled) <= len("2026-01-31"):
            return stamp(datetime.combine(date.fromisoformat(spelled), time.max if end_of_day else time.min))
        return stamp(datetime.fromisoformat(spelled))
    except (ValueError, OverflowError, OSError) as problem:
        forms = "an ISO date or time, such as 2026-01-31 or 2026-01-31T09:00+01:00"
        forms += ", or words such as 'yesterday', 'monday', 'last week' or '3 days ago'" * in_words
        raise ToolError("invalid_arguments", f"'{name}' must be {forms}; got {text[:60]!r}.") from problem


def parse_period(since: str | None, until: str | None, in_words: bool = False) -> tuple[str | None, str | None]:
    start = parse_moment(since, "since", False, in_words) if since and since.strip() else None
    end = parse_moment(until, "until", True, in_words) if until and until.strip() else None
    if start and end and start > end:
        raise ToolError("invalid_arguments", f"'since' ({since}) is later than 'until' ({until}).")
    return start, end


def _named_span(words: str) -> tuple[datetime, datetime] | None:
    """The first and the last local moment that the words stand for. A week begins on Monday."""
    moment = datetime.now(UTC).astimezone(_zone.get())
    today = moment.date()
    monday, month = today - timedelta(today.weekday()), today.replace(day=1)
    spans = {
        "today": (today, today),
        "yesterday": (today - _DAY, today - _DAY),
        "this week": (monday, today),
        "last week": (monday - 7 * _DAY, monday - _DAY),
        "this month": (month, today),
        "last month": ((month - _DAY).replace(day=1), month - _DAY),
    }
    for number, weekday in enumerate(_WEEKDAYS):
        back = (today.weekday() - number) % 7
        spans[weekday], spans[f"last {weekday}"] = ((today - days * _DAY,) * 2 for days in (back, back or 7))
    if ago := _AGO.fullmatch(words):
        length = (int(ago[1]) if ago[1].isdigit() else 1) * _UNITS[ago[2][:2] if ago[2][:2] == "mo" else ago[2][0]]
        if length < _DAY or ago[2][0] == "h":
            return moment - length, moment - length
        spans[words] = (today - length,) * 2
    if words not in spans:
        return (moment, moment) if words == "now" else None
    first, last = spans[words]
    return datetime.combine(first, time.min), datetime.combine(last, time.max)


def local_date(stamped: str) -> date:
    return datetime.fromisoformat(stamped).astimezone(_zone.get()).date()
