"""Runs the store's SQL on one PostgreSQL connection, in as few round trips as it can."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from itertools import count
from typing import Any

import psycopg

from toolcrib.core.errors import ToolError
from toolcrib.store.database import Params, Row, without_nul
from toolcrib.store.postgres.link import RawConnection

_WORTH_A_COPY = 50  # rows
_MOST_UNSENT = 200  # statements

_LITERAL_OR_PLACEHOLDER = re.compile(r"'[^']*'|\?")
_PLAIN_INSERT = re.compile(r"INSERT INTO (\w+ \([\w, ]+\)) VALUES \([?, ]+\)")


class PostgresConnection:
    def __init__(self, raw: RawConnection) -> None:
        self.raw = raw
        self._unsent: list[tuple[str, Params]] = []

    def rows(self, sql: str, params: Params = ()) -> list[Row]:
        # Binary results need the extended protocol, which also takes only one statement at a time.
        cursor = self._execute(sql, params, binary=True)
        rows: list[Row] = cursor.fetchall() if cursor.rownumber is not None else []
        if rows and Decimal in map(type, rows[0]):
            return [tuple(map(_plain_number, row)) for row in rows]
        return rows

    def run(self, sql: str, params: Params = ()) -> int:
        return self._execute(sql, params).rowcount

    def run_many(self, sql: str, batches: Iterable[Params]) -> None:
        rows = list(batches)  # first, since making them may use this connection
        if len(rows) >= _WORTH_A_COPY and (plain := _PLAIN_INSERT.fullmatch(sql)):
            self._send()
            with self.raw.cursor().copy(f"COPY {plain[1]} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(without_nul(row))
            return
        self.queue(*((sql, row) for row in rows))
        if len(self._unsent) > _MOST_UNSENT:
            self._send()

    def queue(self, *statements: tuple[str, Params]) -> None:
        """They travel with the next statement whose answer is needed."""
        self._unsent += statements

    def exchange(self, *statements: tuple[str, Params], binary: bool = False) -> list[psycopg.Cursor[Any]]:
        """Run these, after those that are queued, in one round trip."""
        sent, self._unsent = [*self._unsent, *statements], []
        with self.raw.pipeline():
            cursors = [self.raw.execute(_translated(sql), without_nul(params), binary=binary) for sql, params in sent]
        return cursors[len(sent) - len(statements) :]

    def _send(self) -> None:
        if self._unsent:
            self.exchange()

    def _execute(self, sql: str, params: Params, binary: bool = False) -> psycopg.Cursor[Any]:
        if self._unsent:
            return self.exchange((sql, params), binary=binary)[0]
        return self.raw.execute(_translated(sql), without_nul(params), binary=binary)


class PostgresReader:
    """The server refuses it any write. It can't talk the server out of that, either."""

    def __init__(self, connection: PostgresConnection) -> None:
        self._connection = connection

    def rows(self, sql: str, params: Params = ()) -> list[Row]:
        raw = self._connection.raw
        if sql.lstrip()[:7].upper().startswith(("SELECT", "WITH", "EXPLAIN")):
            rows = self._connection.rows(sql, params)
            if raw.pgconn.parameter_status(b"default_transaction_read_only") == b"on":
                return rows
            raw.close()
        raise ToolError("upstream_error", "Can't write to the store here: this connection is read-only.")


@lru_cache(maxsize=512)
def _translated(sql: str) -> str:
    """With numbered placeholders, and with text that sorts and folds as in SQLite, whatever the database's locale."""
    if sql.startswith(("CREATE TABLE", "ALTER TABLE")):
        sql = re.sub(r"\bTEXT\b(?!\[)", 'TEXT COLLATE "C"', sql)
    sql, numbers = sql.replace("LOWER(?)", 'LOWER(? COLLATE "C")'), count(1)
    return _LITERAL_OR_PLACEHOLDER.sub(lambda found: f"${next(numbers)}" if found[0] == "?" else found[0], sql)


def _plain_number(value: object) -> object:
    """A sum or a mean comes as a Decimal, where SQLite gives an int or a float."""
    if isinstance(value, Decimal):
        return int(value) if value.as_tuple().exponent == 0 else float(value)
    return value
