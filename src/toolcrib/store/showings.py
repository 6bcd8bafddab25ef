"""What the hooks showed each session: ids, reasons and sizes, and never a prompt's text. It has no history."""

import json
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from toolcrib.store.clock import stamp
from toolcrib.store.database import Database, Params
from toolcrib.store.records import Records, Scope

MOST_A_SESSION = 500
_KEPT_FOR = timedelta(days=30)
_OWN = "project = ? AND author = ?"


class Showing(NamedTuple):
    """What one hook said."""

    at: str
    session_id: str  # the client's
    subagent: str  # empty for the main thread
    occasion: str  # brief, prompt, file, failure, lesson…
    chars: int
    compactions: int  # how often the session had lost its context by then
    reasons: dict[str, str]  # why each record was shown, by its id
    excerpts: list[str]  # the ids of those that were only mentioned or cut short


_COLUMNS = ", ".join(Showing._fields)


def note(database: Database, scope: Scope, showing: Showing) -> None:
    session = (scope.project, scope.author, showing.session_id)
    lists = json.dumps(showing.reasons), json.dumps(showing.excerpts)
    database.defer(
        (
            f"INSERT INTO showings (project, author, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (scope.project, scope.author, *showing[:-2], *lists),
        ),
        (
            f"DELETE FROM showings WHERE {_OWN} AND session_id = ? AND number <= (SELECT number FROM showings "
            f"WHERE {_OWN} AND session_id = ? ORDER BY number DESC LIMIT 1 OFFSET {MOST_A_SESSION})",
            (*session, *session),
        ),
        ("DELETE FROM showings WHERE at < ?", (stamp(datetime.now(UTC) - _KEPT_FOR),)),
    )


def of_session(records: Records, session_id: str) -> list[Showing]:
    """Those of the author's session that has this id in its client, oldest first."""
    return _newest(records, "session_id = ?", (session_id,), MOST_A_SESSION)[::-1]


def latest(records: Records, limit: int) -> list[Showing]:
    """Those of all the author's sessions in this project, newest first."""
    return _newest(records, "TRUE", (), limit)


def totals(records: Records, since: str) -> dict[str, Any]:
    """How much the hooks have said to the author's sessions in this project, in all and on each occasion."""
    recent, params = f"FROM showings WHERE {_OWN} AND at >= ?", (records.scope.project, records.scope.author, since)
    rows = records.reader.rows(f"SELECT occasion, COUNT(*), SUM(chars) {recent} GROUP BY occasion", params)
    [(sessions,)] = records.reader.rows(f"SELECT COUNT(DISTINCT session_id) {recent}", params)
    occasions = {occasion: {"times": int(times), "chars": int(chars)} for occasion, times, chars in rows}
    return {"sessions": int(sessions), "chars": sum(int(row[2]) for row in rows), "occasions": occasions}


def _newest(records: Records, condition: str, params: Params, limit: int) -> list[Showing]:
    sql = f"SELECT {_COLUMNS} FROM showings WHERE {_OWN} AND {condition} ORDER BY number DESC LIMIT ?"
    rows = records.reader.rows(sql, (records.scope.project, records.scope.author, *params, limit))
    return [Showing._make([*row[:-2], *map(json.loads, row[-2:])]) for row in rows]
