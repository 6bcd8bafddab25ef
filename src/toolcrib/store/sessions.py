"""Bookkeeping that lasts for one session. Hooks are other processes, so it lives in the store."""

import json
from datetime import UTC, datetime, timedelta
from typing import Any

from toolcrib.store.clock import now, stamp
from toolcrib.store.database import Connection, Database

_KEPT_FOR = timedelta(days=30)

_UPSERT = (
    "INSERT INTO session_state (session, project, name, value, updated_at) VALUES (?, ?, ?, ?, ?) "
    "ON CONFLICT (session, project, name) DO UPDATE SET value = excluded.value, updated_at = excluded.updated_at"
)
_RECEIPTS = "receipts"
_RECEIPTS_KEPT = 50  # a repeat comes at once, or waits in the spool ahead of the session's later writes


def take_receipt(connection: Connection, project: str, session: str, name: str) -> bool:
    """Note a write in its own transaction. False if it has been made already."""
    owner = session, project, _RECEIPTS
    rows = connection.rows("SELECT value FROM session_state WHERE session = ? AND project = ? AND name = ?", owner)
    if name in (names := json.loads(rows[0][0]) if rows else []):
        return False
    connection.run(_UPSERT, (*owner, json.dumps([*names, name][-_RECEIPTS_KEPT:]), now()))
    return True


class SessionState:
    def __init__(self, database: Database, project: str, session: str) -> None:
        self._database = database
        self._owner = (session, project)

    def get(self, name: str, default: Any = None) -> Any:
        rows = self._database.rows(
            "SELECT value FROM session_state WHERE session = ? AND project = ? AND name = ?",
            (*self._owner, name),
        )
        return json.loads(rows[0][0]) if rows else default

    def set(self, name: str, value: Any) -> None:
        self._database.defer(
            (_UPSERT, (*self._owner, name, json.dumps(value), now())),
            ("DELETE FROM session_state WHERE updated_at < ?", (stamp(datetime.now(UTC) - _KEPT_FOR),)),
        )
