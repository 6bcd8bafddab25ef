"""Calls that wait for a person's approval. They are no records, so recall never sees them."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from toolcrib.core import limits
from toolcrib.core.caller import Caller
from toolcrib.core.errors import ToolError
from toolcrib.store.clock import now
from toolcrib.store.database import Database, Reader, Row, next_number
from toolcrib.store.layouts import number_in, short_id
from toolcrib.store.secrets import redact

_COLUMNS = "number, status, tool, arguments, reason, project, author, session, worktree, created_at"


@dataclass(frozen=True)
class Proposal:
    id: str
    status: str  # `pending`, or `running` while an approval has it
    tool: str
    arguments: dict[str, Any]
    reason: str
    project: str
    author: str
    session: str
    worktree: str
    created_at: str


def propose(database: Database, caller: Caller, tool: str, arguments: dict[str, Any], reason: str) -> str | None:
    """Keep a call, once. Returns its id, or nothing when the project's queue is full."""
    stored = json.dumps(redact(arguments), sort_keys=True)
    digest = hashlib.sha256(json.dumps([caller.project, caller.author, tool, stored]).encode()).hexdigest()
    with database.writing() as connection:
        for (number,) in connection.rows("SELECT number FROM proposals WHERE digest = ?", (digest,)):
            return short_id("proposal", number)
        [(waiting,)] = connection.rows("SELECT COUNT(*) FROM proposals WHERE project = ?", (caller.project,))
        if waiting >= limits.PROPOSALS_PER_PROJECT:
            return None
        number = next_number(connection, "proposal")
        who = (caller.project, caller.author, caller.session, caller.worktree)
        connection.run(
            f"INSERT INTO proposals (digest, {_COLUMNS}) VALUES (?, ?, 'pending', ?, ?, ?, ?, ?, ?, ?, ?)",
            (digest, number, tool, stored, reason, *who, now()),
        )
    return short_id("proposal", number)


def waiting(reader: Reader, project: str | None = None) -> list[Proposal]:
    """Oldest first; of every project unless one is named."""
    condition, params = ("project = ?", (project,)) if project else ("TRUE", ())
    rows = reader.rows(f"SELECT {_COLUMNS} FROM proposals WHERE {condition} ORDER BY number", params)
    return [_proposal(row) for row in rows]


def get(database: Database, proposal_id: str) -> Proposal:
    number = number_in("proposal", proposal_id) or 0
    for row in database.rows(f"SELECT {_COLUMNS} FROM proposals WHERE number = ?", (number,)):
        return _proposal(row)
    raise _not_waiting(proposal_id)


def claim(database: Database, proposal_id: str) -> Proposal:
    """Take a pending proposal, so that no second approval can run it."""
    return _one(database, "UPDATE proposals SET status = 'running' WHERE status = 'pending' AND", proposal_id)


def put_back(database: Database, proposal_id: str) -> Proposal:
    return _one(database, "UPDATE proposals SET status = 'pending' WHERE", proposal_id)


def remove(database: Database, proposal_id: str) -> Proposal:
    return _one(database, "DELETE FROM proposals WHERE", proposal_id)


def _one(database: Database, statement: str, proposal_id: str) -> Proposal:
    with database.writing() as connection:
        number = number_in("proposal", proposal_id) or 0
        for row in connection.rows(f"{statement} number = ? RETURNING {_COLUMNS}", (number,)):
            return _proposal(row)
    raise _not_waiting(proposal_id)


def _not_waiting(proposal_id: str) -> ToolError:
    return ToolError("not_found", f"No proposal '{proposal_id[:80]}' is waiting. See `toolcrib approvals list`.")


def _proposal(row: Row) -> Proposal:
    number, status, tool, arguments, *rest = row
    return Proposal(short_id("proposal", number), status, tool, json.loads(arguments), *rest)
