"""The default back end: one SQLite file, shared by every process of one user."""

import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from toolcrib.core import waits
from toolcrib.core.errors import ToolError
from toolcrib.store.database import BeforeMigration, Connection, Database, Params, Reader, Row
from toolcrib.store.migrations import migrate, pending_migrations
from toolcrib.store.sqlite import files, hazards, locks

COLUMN_TYPES = {"serial": "INTEGER PRIMARY KEY AUTOINCREMENT", "bytes": "BLOB"}
_WRITE_WAIT_S = 60.0
_BOOKKEEPING_WAIT_S = 0.02
_CLOSING_WAIT_S = 2.0
_POLL_S, _SLOWEST_POLL_S = 0.0005, 0.02
_GIVING_WAY_S = 0.05  # at most, or a stream of writers, or one that is suspended, would stop a job
_IDLE_CONNECTIONS = 4
_NO_SPACE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
_UNWRITABLE = (*_NO_SPACE, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)
_JOURNAL_BYTES = 4 << 20  # where SQLite itself would checkpoint


class Unusable(ToolError):
    """The file is damaged."""


class _Connection:
    def __init__(self, raw: sqlite3.Connection, file_id: int | None) -> None:
        self.raw = raw
        self.file_id = file_id  # None for one that must not be used again
        self._wait_s: float | None = None

    def wait_at_most(self, seconds: float) -> None:
        if seconds != self._wait_s:
            self.run(f"PRAGMA busy_timeout = {int(seconds * 1000)}")
            self._wait_s = seconds

    def rows(self, sql: str, params: Params = ()) -> list[Row]:
        return self.raw.execute(sql, params).fetchall()

    def run(self, sql: str, params: Params = ()) -> int:
        return self.raw.execute(sql, params).rowcount

    def run_many(self, sql: str, batches: Iterable[Params]) -> None:
        self.raw.executemany(sql, batches)


class SqliteDatabase(Database):
    shared = False

    def __init__(
        self, path: Path, before_migration: BeforeMigration | None = None, label: str = "", is_backup: bool = False
    ) -> None:
        """A backup stays one file, with no journal beside it."""
        super().__init__()
        self.path = path
        self._real_path = path.resolve()  # the same for a process that reaches it through a link
        self.label = label or str(path)
        self._before_migration = before_migration
        self._is_backup = is_backup
        self._stand_in: tuple[sqlite3.Connection, ToolError] | None = None
        self._idle: dict[bool, list[_Connection]] = {False: [], True: []}
        self._flushing = threading.Lock()
        self._closed = False
        try:
            self._prepare()
        except ToolError:
            self.close()
            raise

    def _prepare(self) -> None:
        if sqlite3.sqlite_version_info < hazards.OLDEST_SQLITE:
            raise ToolError("missing_dependency", hazards.TOO_OLD)
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with suppress(FileExistsError):
                files.create_private(self.path)
        except OSError as problem:
            raise ToolError(
                "upstream_error",
                f"Can't create the store {self.path}: {problem.strerror}. Check TOOLCRIB_HOME.",
            ) from problem
        with self.reading(snapshot=True) as reader:
            tables = {name for (name,) in reader.rows("SELECT name FROM sqlite_master")}
            if tables and "migrations" not in tables:
                raise ToolError("unsupported", f"{self.path} is not a toolcrib store. Move it aside; it is untouched.")
            is_current = bool(tables) and not pending_migrations(reader, self.label)
            is_wal = reader.rows("PRAGMA journal_mode") == [("wal",)]
        try:
            if not (self._is_backup or (is_current and is_wal)):
                self._choose_journal(is_wal)
            if not is_current:
                with self.writing() as connection:
                    if tables and self._before_migration and pending_migrations(connection, self.label):
                        self._before_migration(self, connection)
                    migrate(connection, self.label, COLUMN_TYPES)
        except ToolError as problem:
            if not tables or self._is_backup or not _is_unwritable(problem):
                raise
            if not is_current:
                self._migrate_in_memory(problem)

    def _migrate_in_memory(self, refusal: ToolError) -> None:
        """An older store that can't be written can still be read."""
        with self._explained(), closing(files.connect_untouched(self.path)) as source:
            copy = _connect(self._memory_uri())
            source.backup(copy)
            migrate(_Connection(copy, None), self.label, COLUMN_TYPES)
        message = f"{refusal.message} Until this process is started again, it only reads the store as it was."
        self._stand_in = copy, ToolError(refusal.code, message)
        self._close_idle()

    def _memory_uri(self) -> str:
        return f"file:toolcrib-{id(self)}?mode=memory&cache=shared"

    def _choose_journal(self, is_wal: bool) -> None:
        if not hazards.network_system(self.path.parent):
            self._enter_wal_mode()
        elif is_wal:
            self._close_idle()
            # Refused while another process has it open. `toolcrib doctor` then says so.
            with suppress(ToolError), self._borrowed(writable=True) as connection:
                connection.rows("PRAGMA journal_mode = DELETE")

    def _enter_wal_mode(self) -> None:
        # SQLite doesn't wait for the lock that this needs, and several processes may start at once.
        deadline = time.monotonic() + waits.longest("lock", _WRITE_WAIT_S)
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
        with self._borrowed(writable=True, is_optional=wait_s < _WRITE_WAIT_S) as connection:
            connection.run(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            self._begin(connection, waits.longest("lock", wait_s))
            yield connection
            connection.run("COMMIT")
            if hazards.has_wal_reset_bug() and files.size_of(files.beside(self.path, "-wal")) > _JOURNAL_BYTES:
                self._checkpoint(connection)

    def _begin(self, connection: _Connection, wait_s: float) -> None:
        """SQLite's own waiting sleeps for up to 100 ms at a time, and tells the lock's holder nothing."""
        began = time.monotonic()
        connection.wait_at_most(0)
        with closing(locks.Share(self._lock_file(locks.QUEUE))) as place_in_queue:
            while True:
                try:
                    connection.run("BEGIN IMMEDIATE")
                    break
                except sqlite3.OperationalError as problem:
                    if _code_of(problem) != sqlite3.SQLITE_BUSY or (waited := time.monotonic() - began) >= wait_s:
                        raise
                place_in_queue.try_to_take()
                time.sleep(min(max(waited / 20, _POLL_S), _SLOWEST_POLL_S))
        connection.wait_at_most(wait_s)  # without WAL, a commit waits for readers

    def give_way(self) -> None:
        deadline = time.monotonic() + _GIVING_WAY_S
        with suppress(OSError, sqlite3.Error):  # the write that follows says what is wrong with the disk
            while time.monotonic() < deadline:
                with locks.exclusive(self._lock_file(locks.QUEUE)) as nobody_waits:
                    if nobody_waits:
                        return
                time.sleep(_POLL_S)

    @contextmanager
    def job_lock(self, project: str) -> Iterator[bool]:
        """All projects share it, as they share the write lock."""
        with ExitStack() as stack:
            try:
                with self._explained():
                    is_held = stack.enter_context(locks.exclusive(self._lock_file(locks.JOB)))
            except OSError as problem:
                raise ToolError("upstream_error", f"Can't lock the store {self.path}: {problem.strerror}.") from problem
            yield is_held

    def _lock_file(self, suffix: str) -> Path:
        return files.beside(self._real_path, suffix)

    def _checkpoint(self, writer: _Connection) -> None:
        """Under the write lock, so that no commit can race with it. If that is taken, its holder will do this."""
        [(wait_ms,)] = writer.rows("PRAGMA busy_timeout")
        writer.run("PRAGMA busy_timeout = 0")
        with suppress(sqlite3.Error), closing(_connect(f"{self.path.as_uri()}?mode=rw")) as other:
            other.execute("PRAGMA fullfsync = ON")
            writer.run("BEGIN IMMEDIATE")
            other.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
        writer.run(f"PRAGMA busy_timeout = {wait_ms}")

    def defer(self, *statements: tuple[str, Params]) -> None:
        self._deferred.extend(statements)
        self._flush(_BOOKKEEPING_WAIT_S)

    def _flush(self, wait_s: float) -> None:
        with self._flushing:
            if not (batch := self.take_deferred()):
                return
            try:
                with self.writing(durable=False, wait_s=wait_s) as connection:
                    for sql, params in batch:
                        connection.run(sql, params)
            except ToolError as problem:
                # A full or read-only disk, like another writer, must not stop a read.
                if problem.code != "timeout" and not _is_unwritable(problem):
                    raise
                self._deferred.extendleft(reversed(batch))

    def scrub(self) -> None:
        with self._borrowed(writable=True) as connection:
            connection.run("VACUUM")
            [(blocked, *_)] = connection.rows("PRAGMA wal_checkpoint(TRUNCATE)")
        if blocked:
            raise ToolError("timeout", f"Another process is reading {self.path}, so its journal keeps deleted text.")

    def damage(self) -> str | None:
        with self._borrowed(writable=False) as connection:
            return files.first_fault(connection.raw)

    def copy_to(self, target: Path) -> None:
        with self._borrowed(writable=False) as connection, ExitStack() as stack:
            raw = stack.enter_context(closing(files.connect_untouched(self.path))) if self._stand_in else connection.raw
            try:
                files.copy_checked(raw, target)
            except sqlite3.Error as problem:
                if _code_of(problem) in _UNWRITABLE:  # the target's fault, not the store's
                    raise OSError(None, str(problem)) from problem
                raise

    def is_wal(self) -> bool:
        return self.rows("PRAGMA journal_mode") == [("wal",)]

    def size_bytes(self) -> int:
        return int(self.rows("SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()")[0][0])

    def close(self) -> None:
        with suppress(ToolError):
            self._flush(_CLOSING_WAIT_S)
        self._closed = True
        self._close_idle()
        if self._stand_in:
            self._stand_in[0].close()

    def _close_idle(self) -> None:
        for idle in self._idle.values():
            while idle:
                idle.pop().raw.close()

    @contextmanager
    def _borrowed(self, writable: bool, is_optional: bool = False) -> Iterator[_Connection]:
        """For work that `is_optional`, such as bookkeeping, finding the store busy is no outage."""
        idle = self._idle[writable]
        with self._explained(None if is_optional else "lock" if writable else "store"):
            connection = self._idle_connection(idle) or self._new_connection(writable)
            try:
                connection.wait_at_most(waits.longest("store", _WRITE_WAIT_S))
                yield connection
            finally:
                connection.raw.rollback()
                if self._closed or connection.file_id is None or len(idle) >= _IDLE_CONNECTIONS:
                    connection.raw.close()
                else:
                    idle.append(connection)

    def _idle_connection(self, idle: list[_Connection]) -> _Connection | None:
        with suppress(IndexError):
            while (connection := idle.pop()).file_id != files.file_id(self.path):
                connection.raw.close()  # a restore has put another file in its place
            return connection
        return None

    def _new_connection(self, writable: bool) -> _Connection:
        if self._stand_in:
            if writable:
                raise ToolError(self._stand_in[1].code, self._stand_in[1].message) from OSError()
            (copy := _connect(self._memory_uri())).execute("PRAGMA query_only = ON")
            return _Connection(copy, None)
        file_id = files.file_id(self.path)
        raw = _connect(f"{self.path.as_uri()}?mode={'rw' if writable else 'ro'}")
        connection = _Connection(raw, file_id)
        try:
            connection.wait_at_most(waits.longest("store", _WRITE_WAIT_S))
            connection.run("PRAGMA foreign_keys = ON")
            connection.run("PRAGMA fullfsync = ON")  # on macOS a plain fsync stops at the drive's cache
            connection.rows("PRAGMA schema_version")  # opens the journal
            if writable and hazards.has_wal_reset_bug():
                connection.rows("PRAGMA wal_autocheckpoint = 0")
                connection.rows(f"PRAGMA journal_size_limit = {_JOURNAL_BYTES}")
        except sqlite3.Error as problem:
            raw.close()
            if writable or _code_of(problem) not in _UNWRITABLE:
                raise
            return _Connection(files.connect_untouched(self.path), None)
        return connection

    @contextmanager
    def _explained(self, awaited: waits.Awaited | None = None) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as problem:
            if not hasattr(problem, "sqlite_errorcode") and not isinstance(problem, sqlite3.OperationalError):
                raise
            explained = self._explain(problem)
            if awaited and explained.code == "timeout":
                waits.give_up(awaited)
            raise explained from problem

    def _explain(self, problem: sqlite3.Error) -> ToolError:
        code = _code_of(problem)
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL):
            return ToolError("timeout", f"Another process is holding the store {self.path}. Try again.")
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            advice = "It is damaged, and has been left as it is. `toolcrib doctor` says how to restore a backup."
            return Unusable("upstream_error", f"Can't use the store {self.label}: {problem}. {advice}")
        if code in _NO_SPACE:
            advice = "The disk is full or failing. Free some space and try again; earlier records are intact."
        else:
            advice = "Check that the file and its folder exist and are yours to write."
        return ToolError("upstream_error", f"Can't use the store {self.path}: {problem}. {advice}")


def _connect(uri: str) -> sqlite3.Connection:
    return sqlite3.connect(uri, uri=True, timeout=_WRITE_WAIT_S, isolation_level=None, check_same_thread=False)


def _is_unwritable(problem: BaseException) -> bool:
    return isinstance(problem.__cause__, OSError) or _code_of(problem.__cause__) in _UNWRITABLE


def _code_of(problem: BaseException | None) -> int:
    return getattr(problem, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
