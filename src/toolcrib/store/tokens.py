"""Tokens for the HTTP server. Only a hash of each is kept."""

import hashlib
import json
import secrets
from dataclasses import dataclass

from toolcrib.core.errors import ToolError
from toolcrib.core.settings import Mode
from toolcrib.store.clock import now
from toolcrib.store.database import NO_PROJECT, Database, Reader, Row, next_number
from toolcrib.store.layouts import number_in, short_id

_COLUMNS = "number, name, projects, mode, calls_per_minute, created_at, revoked_at"


@dataclass(frozen=True)
class Token:
    id: str
    name: str  # the author of what its holder writes
    projects: list[str]
    mode: Mode  # the highest that its holder gets
    calls_per_minute: int
    created_at: str
    revoked_at: str | None


def create(database: Database, name: str, projects: list[str], mode: Mode, calls_per_minute: int) -> tuple[Token, str]:
    """The token, and its secret, which can't be had again."""
    secret = f"crib_{secrets.token_urlsafe(32)}"
    with database.writing_in(NO_PROJECT) as connection:
        row = (next_number(connection, "token"), name, json.dumps(projects), mode, calls_per_minute, now(), None)
        connection.run(
            f"INSERT INTO tokens (digest, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (digest(secret), *row)
        )
    return _token(row), secret


def session_of(token: Token, name: str) -> str:
    """A holder names their own sessions, and can't name anyone else's."""
    return f"{token.id}:{name}"


def is_holders(session: str) -> bool:
    """Whether `session_of` made this name."""
    return session.startswith("tok-")


def digest(secret: str) -> str:
    # 256 random bits can't be guessed, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


def find(reader: Reader, secret: str) -> Token | None:
    rows = reader.rows(f"SELECT {_COLUMNS} FROM tokens WHERE digest = ? AND revoked_at IS NULL", (digest(secret),))
    return _token(rows[0]) if rows else None


def live(reader: Reader) -> list[Token]:
    return [
        _token(row) for row in reader.rows(f"SELECT {_COLUMNS} FROM tokens WHERE revoked_at IS NULL ORDER BY number")
    ]


def were_issued(reader: Reader) -> bool:
    return bool(reader.rows("SELECT 1 FROM tokens LIMIT 1"))


def revoke(database: Database, id_or_name: str) -> list[Token]:
    """Revoke one token by its id, or all of a holder's by name."""
    number = number_in("token", id_or_name) if id_or_name.lower().startswith("tok-") else None
    condition, value = ("number = ?", number) if number else ("name = ?", id_or_name)
    with database.writing_in(NO_PROJECT) as connection:
        live = f"revoked_at IS NULL AND {condition}"
        at = now()
        found = connection.rows(f"SELECT {_COLUMNS} FROM tokens WHERE {live} ORDER BY number", (value,))
        rows = [(*row[:-1], at) for row in found]
        connection.run(f"UPDATE tokens SET revoked_at = ? WHERE {live}", (at, value))
    if not rows:
        raise ToolError("not_found", f"No live token has the id or name '{id_or_name}'. See `toolcrib token list`.")
    return [_token(row) for row in rows]


def _token(row: Row) -> Token:
    number, name, projects, *rest = row
    return Token(short_id("token", number), name, json.loads(projects), *rest)
