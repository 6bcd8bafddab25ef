"""Calls that wait for a person's approval. They are no records, so recall never sees them.

A decided one stays for a while: others may depend on it, and undoing an approved one puts it back in the queue.
"""

import json
from dataclasses import dataclass
from typing import Any

from toolcrib.core import limits
from toolcrib.core.caller import Caller
from toolcrib.core.errors import ToolError
from toolcrib.core.ids import new_uuid
from toolcrib.store.clock import now
from toolcrib.store.database import Connection, Params, Reader, Row, next_number
from toolcrib.store.layouts import number_in, short_id
from toolcrib.store.secrets import redact

PENDING, RUNNING, APPROVED, REJECTED = "pending", "running", "approved", "rejected"
WAITING = f"status IN ('{PENDING}', '{RUNNING}')"
_COLUMNS = (
    "number, arguments, basis, change, status, tool, reason, project, author, session, worktree, created_at, "
    "digest, needs, attempts"
)
_DECIDED_KEPT = 1000


@dataclass(frozen=True)
class Proposal:
    number: int
    arguments: dict[str, Any]
    basis: dict[str, Any] | None  # what it rests on, as server/binding.py notes it; none in one from an earlier release
    change_id: str | None  # what its approval wrote
    status: str  # `running` is for a call whose effect lies outside the store
    tool: str
    reason: str
    project: str
    author: str
    session: str
    worktree: str
    created_at: str
    key: str  # unlike its number, the same in a copy of the store
    needs: str  # the key of the proposal that must be approved first, if any
    attempts: int  # how often it has been `running`

    @property
    def id(self) -> str:
        return short_id("proposal", self.number)

    @property
    def is_waiting(self) -> bool:
        return self.status in (PENDING, RUNNING)


def propose(
    connection: Connection,
    caller: Caller,
    tool: str,
    arguments: dict[str, Any],
    reason: str,
    basis: dict[str, Any] | None = None,
    needs: str = "",
    later_than: int = 0,
) -> str | None:
    """Keep a call. Returns its id, or nothing when the project's queue is full.

    It repeats a waiting one that has the same arguments and basis, and a number above `later_than`.
    """
    same = (caller.project, caller.author, tool, _stored(arguments), _stored(basis or {}), needs)
    for (number,) in connection.rows(
        "SELECT number FROM proposals WHERE project = ? AND author = ? AND tool = ? AND arguments = ? AND basis = ? "
        f"AND needs = ? AND {WAITING} AND number > ? ORDER BY number DESC",
        (*same, later_than),
    ):
        return short_id("proposal", number)
    [(queued,)] = connection.rows(f"SELECT COUNT(*) FROM proposals WHERE project = ? AND {WAITING}", (caller.project,))
    if queued >= limits.PROPOSALS_PER_PROJECT:
        return None
    number = next_number(connection, "proposal")
    connection.run(
        "INSERT INTO proposals (project, author, tool, arguments, basis, needs, number, digest, status, reason, "
        f"session, worktree, created_at) VALUES ({'?, ' * 12}?)",
        (*same, number, new_uuid().replace("-", ""), PENDING, reason, caller.session, caller.worktree, now()),
    )
    return short_id("proposal", number)


def waiting(reader: Reader, project: str | None = None) -> list[Proposal]:
    """Oldest first; of every project unless one is named."""
    return _where(reader, f"{WAITING} AND project = ?", (project,)) if project else _where(reader, WAITING)


def get(reader: Reader, proposal_id: str) -> Proposal:
    for found in _where(reader, f"{WAITING} AND number = ?", (number_in("proposal", proposal_id) or 0,)):
        return found
    raise ToolError("not_found", f"No proposal '{proposal_id[:80]}' is waiting. See `toolcrib approvals list`.")


def by_key(reader: Reader, key: str) -> Proposal | None:
    return next(iter(_where(reader, "digest = ?", (key,))), None)


def by_change(reader: Reader, change_id: str) -> Proposal | None:
    """The approved proposal that made this change."""
    return next(iter(_where(reader, "change = ? AND status = ?", (number_in("change", change_id), APPROVED))), None)


def of_tool(reader: Reader, caller: Caller, tool: str) -> list[Proposal]:
    """The caller's proposals for a tool, decided ones too."""
    return _where(reader, "project = ? AND author = ? AND tool = ?", (caller.project, caller.author, tool))


def unbound(reader: Reader) -> list[Proposal]:
    return _where(reader, f"{WAITING} AND basis = ''")


def set_basis(connection: Connection, proposal: Proposal, basis: dict[str, Any], needs: str) -> None:
    sql = "UPDATE proposals SET basis = ?, needs = ? WHERE number = ?"
    connection.run(sql, (_stored(basis), needs, proposal.number))


def mark_running(connection: Connection, proposal: Proposal) -> None:
    sql = "UPDATE proposals SET status = ?, attempts = attempts + 1 WHERE number = ?"
    connection.run(sql, (RUNNING, proposal.number))


def put_back(connection: Connection, proposal: Proposal) -> None:
    sql = "UPDATE proposals SET status = ? WHERE number = ? AND status = ?"
    connection.run(sql, (PENDING, proposal.number, RUNNING))


def mark_approved(connection: Connection, proposal: Proposal, change_id: str | None) -> None:
    """Only an undo needs the arguments again, so without a change they go."""
    change = number_in("change", change_id) if change_id else None
    connection.run(
        "UPDATE proposals SET status = ?, change = ?, arguments = ? "
        f"WHERE number = ? AND ({WAITING} OR change IS NULL)",
        (APPROVED, change, _stored(proposal.arguments if change else {}), proposal.number),
    )
    _prune(connection, proposal.project)


def reject(connection: Connection, proposal: Proposal) -> list[Proposal]:
    """Reject it and all that depend on it, and return them. Their content is erased."""
    fallen = [proposal]
    for each in fallen:  # which grows as it is walked
        fallen += _where(connection, f"{WAITING} AND needs = ?", (each.key,))
    connection.run_many(
        "UPDATE proposals SET status = ?, arguments = '{}', basis = '{}', change = NULL WHERE number = ?",
        [(REJECTED, each.number) for each in fallen],
    )
    _prune(connection, proposal.project)
    return fallen


def follow_undo(connection: Connection, undone: int) -> None:
    """An undone approval waits again. One that an undone undo brings back into force does not."""
    sql = "UPDATE proposals SET status = ? WHERE status = ? AND change"
    connection.run(f"{sql} = ?", (PENDING, APPROVED, undone))
    connection.run(f"{sql} IN (SELECT number FROM changes WHERE undone_by = ?)", (APPROVED, PENDING, undone))


def requeued_by(reader: Reader, undo: int) -> list[str]:
    found = _where(reader, f"{WAITING} AND change IN (SELECT number FROM changes WHERE undone_by = ?)", (undo,))
    return [each.id for each in found]


def erase(connection: Connection, changes: set[int], uuids: set[str]) -> None:
    """Delete the proposals that made these changes, or that would change these records."""
    doomed = [
        (each.number,)
        for each in _where(connection, "TRUE")
        if number_in("change", each.change_id or "") in changes
        or any(target["uuid"] in uuids for target in (each.basis or {}).get("records", {}).values())
    ]
    connection.run_many("DELETE FROM proposals WHERE number = ?", doomed)


def _prune(connection: Connection, project: str) -> None:
    decided = f"project = ? AND NOT {WAITING}"
    connection.run(
        f"DELETE FROM proposals WHERE {decided} AND number < (SELECT number FROM proposals WHERE {decided} "
        f"ORDER BY number DESC LIMIT 1 OFFSET {_DECIDED_KEPT}) "
        f"AND digest NOT IN (SELECT needs FROM proposals WHERE {WAITING})",
        (project, project),
    )


def _stored(value: dict[str, Any]) -> str:
    return json.dumps(redact(value), sort_keys=True)


def _where(reader: Reader, condition: str, params: Params = ()) -> list[Proposal]:
    rows = reader.rows(f"SELECT {_COLUMNS} FROM proposals WHERE {condition} ORDER BY number", params)
    return [_proposal(row) for row in rows]


def _proposal(row: Row) -> Proposal:
    number, arguments, basis, change, *rest = row
    change_id = short_id("change", change) if change else None
    return Proposal(number, json.loads(arguments), json.loads(basis or "null"), change_id, *rest)
