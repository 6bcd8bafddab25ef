"""Renudge signals: an agent's last for its session, a person's hold for every process."""

import json
from typing import Any

from toolcrib.core.caller import Caller
from toolcrib.core.frozen import frozen
from toolcrib.store.clock import now
from toolcrib.store.database import NO_PROJECT, Database, Reader, next_number
from toolcrib.store.layouts import short_id

_EVERY_SESSION = ""


@frozen()
class Signal:
    id: str
    target: str
    strategy: str
    correction: dict[str, Any]
    from_person: bool
    author: str
    created_at: str


def in_force(reader: Reader, session: str) -> list[Signal]:
    """The session's own signals, then people's, so that a person's word comes last."""
    rows = reader.rows(
        "SELECT number, target, strategy, correction, session, author, created_at FROM signals "
        "WHERE session IN (?, ?) ORDER BY session DESC, number",
        (session, _EVERY_SESSION),
    )
    return [
        Signal(short_id("signal", number), target, strategy, json.loads(correction), not owner, author, created_at)
        for number, target, strategy, correction, owner, author, created_at in rows
    ]


def send(database: Database, caller: Caller, target: str, strategy: str, correction: dict[str, Any]) -> str:
    """Raise a signal, in place of the caller's earlier one for the same target."""
    with database.writing_in(NO_PROJECT) as connection:
        number = next_number(connection, "signal")
        connection.run("DELETE FROM signals WHERE session = ? AND target = ?", (_owner(caller), target))
        connection.run(
            "INSERT INTO signals (number, target, strategy, correction, session, author, created_at) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            (number, target, strategy, json.dumps(correction), _owner(caller), caller.author, now()),
        )
    return short_id("signal", number)


def clear(database: Database, caller: Caller, target: str) -> bool:
    """An agent clears its session's signal for a target. A person clears everyone's."""
    condition, params = ("TRUE", ()) if caller.person else ("session = ?", (caller.session,))
    with database.writing_in(NO_PROJECT) as connection:
        return connection.run(f"DELETE FROM signals WHERE target = ? AND {condition}", (target, *params)) > 0


def _owner(caller: Caller) -> str:
    return _EVERY_SESSION if caller.person else caller.session
