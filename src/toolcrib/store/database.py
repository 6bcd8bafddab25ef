"""What a back end provides. Everything above it is written once, in SQL that both back ends speak."""

import sqlite3
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from typing import Any, Protocol

from toolcrib.core.errors import ToolError

Row = tuple[Any, ...]
Params = Sequence[Any]

_DEFERRED_KEPT = 10_000  # statements


class Unreachable(ToolError):
    """The database is down or out of reach, which may pass."""


class Reader(Protocol):
    def rows(self, sql: str, params: Params = ()) -> list[Row]:
        """Run a statement with `?` placeholders, and return its rows."""


class Connection(Reader, Protocol):
    def run(self, sql: str, params: Params = ()) -> int:
        """Run a statement, and return how many rows it changed."""

    def run_many(self, sql: str, batches: Iterable[Params]) -> None:
        """Run a statement for each batch. It may be sent with a later statement of the transaction, and fail there."""


class ProjectWrite(ABC):
    """What a `Connection` also is when it holds one project, and other projects are being written beside it."""

    project: str  # by its present name

    @abstractmethod
    def lock_global_records(self, author: str) -> bool:
        """Hold these too, which their author can write from any project. False if they were held already."""

    @abstractmethod
    def next_numbers(self, counters: Sequence[str], follower: str = "") -> dict[str, int]:
        """Advance counters outside the transaction, so that nobody waits for them. A rollback may leave a gap.

        If the counter `follower` was level with `revision`, it stays so and is among the result.
        """


class Database(ABC):
    """Safe to share between threads. Every failure is a `ToolError` that names the cause."""

    label: str  # for people; holds no password
    shared: bool  # whether other machines use it too
    # An SQL expression for the revision up to which every write is over. Use it outside a snapshot.
    settled_revision = "COALESCE((SELECT value FROM counters WHERE name = 'revision'), 0)"

    def __init__(self) -> None:
        self._deferred: deque[tuple[str, Params]] = deque(maxlen=_DEFERRED_KEPT)

    def rows(self, sql: str, params: Params = ()) -> list[Row]:
        with self.reading() as reader:
            return reader.rows(sql, params)

    @abstractmethod
    def reading(self, snapshot: bool = False) -> AbstractContextManager[Reader]:
        """A connection that cannot write. With `snapshot`, all its statements see one moment."""

    @abstractmethod
    def writing(self, durable: bool = True, wait_s: float = ...) -> AbstractContextManager[Connection]:
        """A transaction. A durable one holds the whole store against all processes, and survives a power cut.

        In a shared store one that is not durable takes no lock, so it must write no record.
        """

    def writing_in(self, project: str) -> AbstractContextManager[Connection]:
        """A durable transaction that holds one project at least. It may be a `ProjectWrite`."""
        return self.writing()

    @abstractmethod
    def give_way(self) -> None:
        """Let the writers that are waiting go first. For work that writes one transaction after another."""

    @abstractmethod
    def job_lock(self, project: str) -> AbstractContextManager[bool]:
        """Whether the lock was free, and so is held for the block. It is released when its process dies."""

    @abstractmethod
    def defer(self, *statements: tuple[str, Params]) -> None:
        """Write bookkeeping without waiting for another writer: now if possible, else soon after."""

    def take_deferred(self) -> list[tuple[str, Params]]:
        """The bookkeeping that is still waiting, which is the caller's to keep from here on."""
        taken = []
        with suppress(IndexError):  # another thread may be taking some too
            while True:
                taken.append(self._deferred.popleft())
        return taken

    @abstractmethod
    def scrub(self) -> None:
        """Clear deleted rows from the files that held them."""

    def damage(self) -> str | None:
        """The first fault that a check of the store's files finds. A server looks after its own."""
        return None

    @abstractmethod
    def size_bytes(self) -> int: ...

    @abstractmethod
    def close(self) -> None: ...


# For `writing_in`, when what is written belongs to no project: tokens, signals and people. No project has this name.
NO_PROJECT = ""
# A counter that rises with each purge, restore and rollback. Derived data built on another value is dropped.
EPOCH = "epoch"
BeforeMigration = Callable[[Database, Reader], None]  # called under the write lock, with its transaction
_HAS_RETURNING = sqlite3.sqlite_version_info >= (3, 35)


def placeholders(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))


def without_nul(values: Params) -> Row:
    """PostgreSQL's text can't hold NUL. It gets the sign that stands for it in a tool's arguments too."""
    return tuple(value.replace("\0", "␀") if isinstance(value, str) else value for value in values)


def written_number(connection: Connection, sql: str, params: Params, column: str, row: str, key: object) -> int:
    """Write one row and return a column of it. `row` finds it by its key, for a SQLite that lacks RETURNING."""
    if _HAS_RETURNING:
        return int(connection.rows(f"{sql} RETURNING {column}", params)[0][0])
    connection.run(sql, params)
    return int(connection.rows(f"SELECT {column} FROM {row}", (key,))[0][0])


def next_number(connection: Connection, counter: str) -> int:
    """Advance a named counter. A number is never given out twice, even after a purge."""
    if isinstance(connection, ProjectWrite):
        return connection.next_numbers([counter])[counter]
    sql = "INSERT INTO counters (name, value) VALUES (?, 1) ON CONFLICT (name) DO UPDATE SET value = counters.value + 1"
    return written_number(connection, sql, (counter,), "value", "counters WHERE name = ?", counter)


def counter_value(reader: Reader, counter: str) -> int:
    return int(reader.rows("SELECT COALESCE(MAX(value), 0) FROM counters WHERE name = ?", (counter,))[0][0])


def raise_counter(connection: Connection, counter: str, least: int) -> None:
    connection.run(
        "INSERT INTO counters (name, value) VALUES (?, ?) "
        "ON CONFLICT (name) DO UPDATE SET value = excluded.value WHERE excluded.value > counters.value",
        (counter, least),
    )
