"""The default back end: one SQLite file in WAL mode, shared by every process of one user."""

import os
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from toolcrib.core.errors import ToolError
from toolcrib.store.database import Connection, Database, Params, Reader, Row
from toolcrib.store.migrations import migrate, pending_migrations

_COLUMN_TYPES = {"serial": "INTEGER PRIMARY KEY AUTOINCREMENT", "bytes": "BLOB"}
_WRITE_WAIT_S = 60.0
_BOOKKEEPING_WAIT_S = 0.02
_CLOSING_WAIT_S = 2.0
_DEFERRED_KEPT = 10_000
_IDLE_CONNECTIONS = 4
_NO_SPACE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)


class _Connection:
    def __init__(self, path: Path, writable: bool) -> None:
        self.raw = sqlite3.connect(
            f"{path.as_uri()}?mode={'rw' if writable else 'ro'}",
            uri=True,
            timeout=_WRITE_WAIT_S,
            isolation_level=None,
            check_same_thread=False,
        )

    def rows(self, sql: str, params: Params = ()) -> list[Row]:
        return self.raw.execute(sql, params).fetchall()

    def run(self, sql: str, params: Params = ()) -> int:
        return self.raw.execute(sql, params).rowcount

    def run_many(self, sql: str, batches: Iterable[Params]) -> None:
        self.raw.executemany(sql, batches)


class SqliteDatabase(Database):
    shared = False

    def __init__(self, path: Path) -> None:
        self.path = path
        self.label = str(path)
        self._idle: dict[bool, list[_Connection]] = {False: [], True: []}
        self._deferred: deque[tuple[str, Params]] = deque(maxlen=_DEFERRED_KEPT)
        self._flushing = threading.Lock()
        self._closed = False
        try:
            self._prepare()
        except ToolError:
            self.close()
            raise

    def _prepare(self) -> None:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Created here so that it, and the journal files that copy its mode, are the owner's alone.
            with suppress(FileExistsError):
                os.close(os.open(self.path, os.O_CREAT | os.O_EXCL, 0o600))
        except OSError as problem:
            raise ToolError(
                "upstream_error",
                f"Can't create the store {self.path}: {problem.strerror}. Check TOOLCRIB_HOME.",
            ) from problem
        with self.reading(snapshot=True) as reader:
            tables = {name for (name,) in reader.rows("SELECT name FROM sqlite_master")}
            if tables and "migrations" not in tables:
                raise ToolError("unsupported", f"{self.path} is not a toolcrib store. Move it aside; it is untouched.")
            if tables and not pending_migrations(reader, self.label):
                return
        self._enter_wal_mode()
        with self.writing() as connection:
            migrate(connection, self.label, _COLUMN_TYPES)

    def _enter_wal_mode(self) -> None:
        # SQLite doesn't wait for the lock that this needs, and several processes may start at once.
        deadline = time.monotonic() + _WRITE_WAIT_S
        while True:
            try:
                with self._borrowed(writable=True) as connection:
                    connection.rows("PRAGMA journal_mode = WAL")
                    return
            except ToolError as problem:
                if problem.code != "timeout" or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    @contextmanager
    def reading(self, snapshot: bool = False) -> Iterator[Reader]:
        with self._borrowed(writable=False) as connection:
            if snapshot:
                connection.run("BEGIN")
            yield connection

    @contextmanager
    def writing(self, durable: bool = True, wait_s: float = _WRITE_WAIT_S) -> Iterator[Connection]:
        with self._borrowed(writable=True) as connection:
            connection.run(f"PRAGMA busy_timeout = {int(wait_s * 1000)}")
            connection.run(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            connection.run("BEGIN IMMEDIATE")
            yield connection
            connection.run("COMMIT")

    def defer(self, *statements: tuple[str, Params]) -> None:
        self._deferred.extend(statements)
        self._flush(_BOOKKEEPING_WAIT_S)

    def _flush(self, wait_s: float) -> None:
        with self._flushing:
            batch = [self._deferred.popleft() for _ in range(len(self._deferred))]
            if not batch:
                return
            try:
                with self.writing(durable=False, wait_s=wait_s) as connection:
                    for sql, params in batch:
                        connection.run(sql, params)
            except ToolError as problem:
                # A full disk, like another writer, passes, and must not stop a read.
                if problem.code != "timeout" and _code_of(problem.__cause__) not in _NO_SPACE:
                    raise
                self._deferred.extendleft(reversed(batch))

    def scrub(self) -> None:
        with self._borrowed(writable=True) as connection:
            connection.run(f"PRAGMA busy_timeout = {int(_WRITE_WAIT_S * 1000)}")
            connection.run("VACUUM")
            [(blocked, *_)] = connection.rows("PRAGMA wal_checkpoint(TRUNCATE)")
        if blocked:
            raise ToolError("timeout", f"Another process is reading {self.path}, so its journal keeps deleted text.")

    def damage(self) -> str | None:
        [(found,)] = self.rows("PRAGMA quick_check(1)")
        return None if found == "ok" else str(found)

    def size_bytes(self) -> int:
        return int(self.rows("SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()")[0][0])

    def close(self) -> None:
        with suppress(ToolError):
            self._flush(_CLOSING_WAIT_S)
        self._closed = True
        for idle in self._idle.values():
            while idle:
                idle.pop().raw.close()

    @contextmanager
    def _borrowed(self, writable: bool) -> Iterator[_Connection]:
        idle = self._idle[writable]
        with self._explained():
            try:
                connection = idle.pop()
            except IndexError:
                connection = _Connection(self.path, writable)
                connection.run("PRAGMA foreign_keys = ON")
                connection.run("PRAGMA fullfsync = ON")  # on macOS a plain fsync stops at the drive's cache
            try:
                yield connection
            finally:
                connection.raw.rollback()
                if self._closed or len(idle) >= _IDLE_CONNECTIONS:
                    connection.raw.close()
                else:
                    idle.append(connection)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as problem:
            if not hasattr(problem, "sqlite_errorcode") and not isinstance(problem, sqlite3.OperationalError):
                raise
            raise self._explain(problem) from problem

    def _explain(self, problem: sqlite3.Error) -> ToolError:
        code = _code_of(problem)
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL):
            return ToolError("timeout", f"Another process is holding the store {self.path}. Try again.")
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            advice = (
                "It is damaged, and has been left as it is. Restore a backup, salvage it with sqlite3's "
                "`.recover`, or move it aside to start afresh."
            )
        elif code in _NO_SPACE:
            advice = "The disk is full or failing. Free some space and try again; earlier records are intact."
        else:
            advice = "Check that the file and its folder exist and are yours to write."
        return ToolError("upstream_error", f"Can't use the store {self.path}: {problem}. {advice}")


def _code_of(problem: BaseException | None) -> int:
    return getattr(problem, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
