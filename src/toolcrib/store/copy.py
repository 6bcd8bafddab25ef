"""Copies a whole store into another, row for row, whichever back ends they have."""

import hashlib
import socket
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

from toolcrib.core.errors import ToolError
from toolcrib.store.database import Connection, Database, Reader, Row, next_number, placeholders, without_nul
from toolcrib.store.migrations import MIGRATIONS

_BATCH = 500
_COUNTER_OF = {"tokens": "token", "proposals": "proposal", "signals": "signal"}
_OF_RECORDS = ("counters", "changes")  # in a store without records, these say nothing worth keeping


class Table(NamedTuple):
    name: str
    columns: list[str]
    key: list[str]


class Tally(NamedTuple):
    rows: int
    sha256: str


def tables() -> list[Table]:
    """As the migrations leave them, each after those that it refers to."""
    with closing(sqlite3.connect(":memory:")) as scratch:
        for statement in (statement for step in MIGRATIONS.values() for statement in step):
            scratch.execute(statement.format(serial="INTEGER PRIMARY KEY", bytes="BLOB"))

        def names(sql: str, *params: str) -> list[str]:
            return [name for (name,) in scratch.execute(sql, params)]

        return [
            Table(
                table,
                names("SELECT name FROM pragma_table_info(?)", table),
                names("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", table),
            )
            for table in names("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY rowid")
        ]


def copy_store(source: Database, target: Database, progress: Callable[[int], object]) -> dict[str, Tally]:
    """One snapshot into one transaction, which commits only if every table reads back as it was sent.

    Tokens, proposals and log entries that the target had already stay, numbered after the source's.
    """
    layout = tables()
    with source.reading(snapshot=True) as reader, target.writing() as connection:
        if held := connection.rows("SELECT COUNT(*) FROM records")[0][0]:
            raise ToolError(
                "invalid_arguments",
                f"{target.label} holds {held:,} records already, and is untouched. Copy into an empty store, "
                "or merge with `toolcrib export` and `toolcrib import`.",
            )
        if target.shared:  # running servers' bookkeeping must wait too
            connection.run(f"LOCK TABLE {', '.join(table.name for table in layout)} IN EXCLUSIVE MODE")
        own = {table.name: [row for batch in _batches(connection, table) for row in batch] for table in layout}
        for table in reversed(layout):
            connection.run(f"DELETE FROM {table.name}")
        tallies = {}
        for table in layout:
            sent = _tally(_written(_batches(reader, table), connection, table, target.shared, progress))
            if _tally(_batches(connection, table)) != sent:
                raise ToolError(
                    "upstream_error", f"The copy of `{table.name}` differs from the source, so nothing was copied."
                )
            tallies[table.name] = sent
        for table in layout:
            if table.name not in _OF_RECORDS:
                _put_back(connection, table, own[table.name])
        if source.shared != target.shared:
            _name_this_machine(connection, target.shared)
        if target.shared:
            from toolcrib.store.postgres.schema import continue_numbering  # brings psycopg

            continue_numbering(connection)
    return tallies


def _batches(reader: Reader, table: Table) -> Iterator[list[Row]]:
    key = ", ".join(table.key)
    after = "TRUE"
    last: list[object] = []
    select = f"SELECT {', '.join(table.columns)} FROM {table.name}"
    while batch := reader.rows(f"{select} WHERE {after} ORDER BY {key} LIMIT {_BATCH}", last):
        yield batch
        after = f"({key}) > ({placeholders(table.key)})"
        last = [batch[-1][table.columns.index(column)] for column in table.key]


def _insert(table: Table) -> str:
    return f"INSERT INTO {table.name} ({', '.join(table.columns)}) VALUES ({placeholders(table.columns)})"


def _written(
    batches: Iterable[list[Row]], target: Connection, table: Table, shared: bool, progress: Callable[[int], object]
) -> Iterator[list[Row]]:
    for batch in batches:
        rows = [without_nul(row) for row in batch] if shared else batch
        target.run_many(_insert(table), rows)
        progress(len(rows))
        yield rows


def _tally(batches: Iterable[list[Row]]) -> Tally:
    rows, digest = 0, hashlib.sha256()
    for batch in batches:
        rows += len(batch)
        for value in (value for row in batch for value in row):
            spelled = value if isinstance(value, bytes) else ascii(value).encode()
            digest.update(b"%d:%b" % (len(spelled), spelled))
    return Tally(rows, digest.hexdigest())


def _put_back(connection: Connection, table: Table, rows: list[Row]) -> None:
    if table.key == ["number"]:
        [(last,)] = connection.rows(f"SELECT COALESCE(MAX(number), 0) FROM {table.name}")
        counter = _COUNTER_OF.get(table.name)
        rows = [
            (next_number(connection, counter) if counter else last + at, *row[1:]) for at, row in enumerate(rows, 1)
        ]
    connection.run_many(f"{_insert(table)} ON CONFLICT DO NOTHING", rows)


def _name_this_machine(connection: Connection, shared: bool) -> None:
    """A shared store knows this machine's folders under its name, and a user's own file under none."""
    old, new = ("", socket.gethostname()) if shared else (socket.gethostname(), "")
    connection.run(
        "UPDATE checkouts SET machine = ? WHERE machine = ? "
        "AND path NOT IN (SELECT path FROM checkouts WHERE machine = ?)",
        (new, old, new),
    )
