"""What has been happening in a store: whether anything moved, the latest changes, and totals by day."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from toolcrib.store.clock import stamp
from toolcrib.store.database import Database, Reader, placeholders
from toolcrib.store.layouts import number_in, short_id
from toolcrib.store.proposals import WAITING
from toolcrib.store.records import Record, Records, in_batches

_RECENT_CALLS = 5000


def pulse(database: Database) -> str:
    """A mark that differs after any write, call, proposal or signal.

    On PostgreSQL the counters move before a write commits. The settled revision moves after it.
    """
    [marks] = database.rows(
        f"SELECT (SELECT SUM(value) FROM counters), {database.settled_revision}, "
        "(SELECT MAX(number) FROM audit), (SELECT COUNT(*) FROM jobs), "
        f"(SELECT COUNT(*) FROM proposals WHERE {WAITING}), (SELECT COUNT(*) FROM signals)"
    )
    return "-".join(str(mark or 0) for mark in marks)


def waiting_by_project(reader: Reader) -> dict[str, int]:
    return dict(reader.rows(f"SELECT project, COUNT(*) FROM proposals WHERE {WAITING} GROUP BY project"))


def last_calls(reader: Reader) -> dict[str, str]:
    """When each project was last called in, other than from a dashboard, among the store's latest calls."""
    recent = f"number > (SELECT MAX(number) FROM audit) - {_RECENT_CALLS} AND via != 'dashboard'"
    return dict(reader.rows(f"SELECT project, MAX(at) FROM audit WHERE {recent} GROUP BY project"))


def last_changed_project(reader: Reader) -> str | None:
    rows = reader.rows("SELECT project FROM changes ORDER BY number DESC LIMIT 1")
    return str(rows[0][0]) if rows else None


def by_day(reader: Reader, project: str, first: datetime, days: int) -> list[dict[str, int]]:
    """The changes and the logged calls of each day, from the midnight `first` on."""
    within = "WHERE project = ? AND at >= ? AND at < ?"
    sql = f"SELECT (SELECT COUNT(*) FROM changes {within}), (SELECT COUNT(*) FROM audit {within})"
    totals = []
    for day in range(days):
        bounds = (project, stamp(first + timedelta(day)), stamp(first + timedelta(day + 1)))
        [(changes, calls)] = reader.rows(sql, bounds * 2)
        totals.append({"changes": changes, "calls": calls})
    return totals


def latest_changes(records: Records, limit: int) -> list[dict[str, Any]]:
    """Newest first, each with one of the records that it touched, if this view sees it."""
    rows = records.reader.rows(
        "SELECT number, tool, author, at, undone_by, (SELECT record FROM versions WHERE change = number LIMIT 1) "
        "FROM changes WHERE project = ? ORDER BY at DESC, number DESC LIMIT ?",
        (records.scope.project, limit),
    )
    touched = records.by_seq(row[-1] for row in rows if row[-1])
    return [
        {"change_id": short_id("change", number), "tool": tool, "author": author, "at": at}
        | {"undone": undone_by is not None, "record": touched[seq]}
        for number, tool, author, at, undone_by, seq in rows
        if seq in touched
    ]


def undone_among(reader: Reader, change_ids: Sequence[str]) -> set[str]:
    numbers = [number_in("change", change_id) for change_id in change_ids]
    sql = f"SELECT number FROM changes WHERE undone_by IS NOT NULL AND number IN ({placeholders(numbers)})"
    return {short_id("change", number) for (number,) in reader.rows(sql, numbers)} if numbers else set()


def sizes_of(reader: Reader, change_ids: Sequence[str]) -> dict[str, int]:
    """How many records each change touched."""
    return {change_id: count for change_id, _, count in _touched(reader, change_ids)}


def touched_by(records: Records, change_ids: Sequence[str]) -> dict[str, tuple[Record, int]]:
    """By change, the first record that it touched, if this view sees it, and how many it touched."""
    rows = _touched(records.reader, change_ids)
    found = records.by_seq(seq for _, seq, _ in rows)
    return {change_id: (found[seq], count) for change_id, seq, count in rows if seq in found}


def _touched(reader: Reader, change_ids: Sequence[str]) -> list[tuple[str, int, int]]:
    sql = "SELECT change, MIN(record), COUNT(DISTINCT record) FROM versions WHERE change IN ({}) GROUP BY change"
    batches = in_batches(number_in("change", change_id) for change_id in change_ids)
    rows = (row for numbers in batches for row in reader.rows(sql.format(placeholders(numbers)), numbers))
    return [(short_id("change", number), seq, int(count)) for number, seq, count in rows]
