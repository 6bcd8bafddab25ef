"""Copies a whole store into another, row for row, whichever back ends they have."""

import hashlib
import socket
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from toolcrib.core.errors import ToolError
from toolcrib.store.database import (
    EPOCH,
    Connection,
    Database,
    Reader,
    Row,
    next_number,
    placeholders,
    raise_counter,
    without_nul,
)
from toolcrib.store.migrations import MIGRATIONS, MIGRATIONS_TABLE
from toolcrib.store.sqlite import files
from toolcrib.store.sqlite.database import COLUMN_TYPES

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


def tables(steps: Iterable[str] = MIGRATIONS) -> list[Table]:
    """As the migrations leave them, each after those that it refers to."""
    with closing(sqlite3.connect(":memory:")) as scratch:
        _create_tables(scratch, steps)

        def names(sql: str, *params: str) -> list[str]:
            return [name for (name,) in scratch.execute(sql, params)]

        return [
            Table(
                table,
                names("SELECT name FROM pragma_table_info(?)", table),
                names("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", table),
            )
            for table in names(
                "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY rowid"
            )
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
        lock_tables(connection, target.shared)
        own = {table.name: _all_rows(connection, table) for table in layout if table.name not in _OF_RECORDS}
        tallies = _overwrite(reader, connection, target.shared, progress)
        for table in layout:
            _put_back(connection, table, own.get(table.name, []))
        if source.shared != target.shared:
            _name_this_machine(connection, target.shared)
        _continue_numbering(connection, target.shared)
    return tallies


def replace_rows(reader: Reader, connection: Connection, shared: bool) -> None:
    """Give a store another's rows. No id is given out again, and nothing is let in that had been shut out since."""
    counters = connection.rows("SELECT name, value FROM counters WHERE name NOT LIKE '%.%'")  # the rest are links.py's
    guards = [
        (table, _all_rows(connection, table)) for table in tables() if table.name in ("tokens", "signals", "people")
    ]
    revoked = connection.rows("SELECT revoked_at, digest FROM tokens WHERE revoked_at IS NOT NULL")
    _overwrite(reader, connection, shared, lambda rows: None)
    for name, value in counters:
        raise_counter(connection, name, value)
    for table, rows in guards:
        _put_back(connection, table, rows)
    connection.run_many("UPDATE tokens SET revoked_at = ? WHERE digest = ?", revoked)
    next_number(connection, EPOCH)
    next_number(connection, "revision")
    _name_this_machine(connection, shared)
    _continue_numbering(connection, shared)


def dump(reader: Reader, path: Path) -> None:
    """Write a PostgreSQL store to a new SQLite file, in the format that it has, which may be an older one."""
    applied = reader.rows("SELECT name, applied_at FROM migrations")
    steps = [name for name in MIGRATIONS if name in dict(applied)]
    files.create_private(path)
    with closing(sqlite3.connect(path)) as file, file:
        _create_tables(file, steps)
        file.execute(MIGRATIONS_TABLE)
        file.executemany("INSERT INTO migrations (name, applied_at) VALUES (?, ?)", applied)
        for table in tables(steps):
            for batch in batches(reader, table):
                file.executemany(_insert(table), batch)
        if fault := files.first_fault(file):
            raise sqlite3.DatabaseError(fault)


def lock_tables(connection: Connection, shared: bool) -> None:
    """On a shared store, running servers' bookkeeping doesn't wait for the write lock."""
    if shared:
        connection.run(f"LOCK TABLE {', '.join(table.name for table in tables())} IN EXCLUSIVE MODE")


def _create_tables(file: sqlite3.Connection, steps: Iterable[str]) -> None:
    for statement in (statement for step in steps for statement in MIGRATIONS[step]):
        file.execute(statement.format_map(COLUMN_TYPES))


def _overwrite(
    reader: Reader, connection: Connection, shared: bool, progress: Callable[[int], object]
) -> dict[str, Tally]:
    layout, tallies = tables(), {}
    for table in reversed(layout):
        connection.run(f"DELETE FROM {table.name}")
    if shared:
        connection.run("DELETE FROM recall_pending")  # a trigger queues each new record
    for table in layout:
        sent = _tally(_written(batches(reader, table), connection, table, shared, progress))
        if _tally(batches(connection, table)) != sent:
            raise ToolError(
                "upstream_error", f"The copy of `{table.name}` differs from the source, so nothing was copied."
            )
        tallies[table.name] = sent
    return tallies


def _continue_numbering(connection: Connection, shared: bool) -> None:
    if shared:
        from toolcrib.store.postgres.schema import continue_numbering  # brings psycopg

        continue_numbering(connection)


def _all_rows(reader: Reader, table: Table) -> list[Row]:
    return [row for batch in batches(reader, table) for row in batch]


def batches(reader: Reader, table: Table) -> Iterator[list[Row]]:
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
    for table in ("checkouts", "former_checkouts"):
        unseen = f"path NOT IN (SELECT path FROM {table} WHERE machine = ?)"
        connection.run(f"UPDATE {table} SET machine = ? WHERE machine = ? AND {unseen}", (new, old, new))
