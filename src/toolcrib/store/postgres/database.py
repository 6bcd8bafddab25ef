"""The team back end: the `toolcrib` schema of a PostgreSQL database, shared by many machines."""

import re
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from decimal import Decimal
from functools import lru_cache
from itertools import count

import psycopg
from psycopg.pq import TransactionStatus

from toolcrib.core import waits
from toolcrib.core.errors import ToolError
from toolcrib.store.database import BeforeMigration, Connection, Database, Params, Reader, Row, Unreachable, without_nul
from toolcrib.store.postgres import schema
from toolcrib.store.postgres.link import WAIT_S, Address, Contended, Pool, RawConnection
from toolcrib.store.postgres.schema import SCHEMA, WRITE_LOCK

_READERS, _WRITERS, _JOBS = 8, 4, 32
_BOOKKEEPING_WAIT_S = 0.1  # well under deadlock_timeout, so that bookkeeping gives way before a durable write does
_CLOSING_WAIT_S = 0.5
_DEFERRED_KEPT = 10_000
_WORTH_A_COPY = 50  # rows

# Every statement is written for an index. Statistics from when a table was small must not talk the planner out of it.
_SETUP = f"""
    SELECT set_config('search_path', concat_ws(', ', '{SCHEMA}',
        (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'vector'), 'public'), false);
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
    SET enable_seqscan = off; SET random_page_cost = 1.1; SET jit = off; SET max_parallel_workers_per_gather = 0;
    SET hnsw.ef_search = 400; SET hnsw.iterative_scan = relaxed_order;
    SET standard_conforming_strings = on; SET lock_timeout = '{WAIT_S}s';
"""
_READ_ONLY = "SET default_transaction_read_only = on"
# A laptop that falls asleep in the middle of a write must not hold up the team.
_NO_DAWDLING = f"SET idle_in_transaction_session_timeout = '{WAIT_S - 10}s'"
# The job of a machine that vanishes without a word is taken for dead after a minute. One that is only slow never is.
_WATCHED = (
    "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3; "
    "SET idle_session_timeout = 0"
)
_JOB_LOCKS = 0x6A6F6273  # the first of an advisory lock's two numbers

_LITERAL_OR_PLACEHOLDER = re.compile(r"'[^']*'|\?")
_PLAIN_INSERT = re.compile(r"INSERT INTO (\w+ \([\w, ]+\)) VALUES \([?, ]+\)")


@lru_cache(maxsize=512)
def _translated(sql: str) -> str:
    """With numbered placeholders, and with text that sorts and folds as in SQLite, whatever the database's locale."""
    if sql.startswith(("CREATE TABLE", "ALTER TABLE")):
        sql = re.sub(r"\bTEXT\b(?!\[)", 'TEXT COLLATE "C"', sql)
    sql, numbers = sql.replace("LOWER(?)", 'LOWER(? COLLATE "C")'), count(1)
    return _LITERAL_OR_PLACEHOLDER.sub(lambda found: f"${next(numbers)}" if found[0] == "?" else found[0], sql)


class _Connection:
    def __init__(self, raw: RawConnection) -> None:
        self.raw = raw

    def rows(self, sql: str, params: Params = ()) -> list[Row]:
        # Binary results need the extended protocol, which also takes only one statement at a time.
        cursor = self.raw.execute(_translated(sql), without_nul(params), binary=True)
        rows: list[Row] = cursor.fetchall() if cursor.rownumber is not None else []
        if rows and Decimal in map(type, rows[0]):
            return [tuple(map(_plain_number, row)) for row in rows]
        return rows

    def run(self, sql: str, params: Params = ()) -> int:
        return self.raw.execute(_translated(sql), without_nul(params)).rowcount

    def run_many(self, sql: str, batches: Iterable[Params]) -> None:
        rows = [without_nul(params) for params in batches]  # first, since making them may use this connection
        if len(rows) >= _WORTH_A_COPY and (plain := _PLAIN_INSERT.fullmatch(sql)):
            with self.raw.cursor().copy(f"COPY {plain[1]} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        elif rows:
            self.raw.cursor().executemany(_translated(sql), rows)


class _Reader:
    """The server refuses it any write. It can't talk the server out of that, either."""

    def __init__(self, raw: RawConnection) -> None:
        self._connection = _Connection(raw)

    def rows(self, sql: str, params: Params = ()) -> list[Row]:
        raw = self._connection.raw
        if sql.lstrip()[:7].upper().startswith(("SELECT", "WITH", "EXPLAIN")):
            rows = self._connection.rows(sql, params)
            if raw.pgconn.parameter_status(b"default_transaction_read_only") == b"on":
                return rows
            raw.close()
        raise ToolError("upstream_error", "Can't write to the store here: this connection is read-only.")


def _lock_timeout(usual_s: float) -> str:
    """A hook's ends well before it would take the server for silent."""
    seconds = min(waits.longest("lock", usual_s), waits.longest("store", 2 * usual_s) / 2)
    return f"SET LOCAL lock_timeout = {max(int(seconds * 1000), 1)}"


def _plain_number(value: object) -> object:
    """A sum or a mean comes as a Decimal, where SQLite gives an int or a float."""
    if isinstance(value, Decimal):
        return int(value) if value.as_tuple().exponent == 0 else float(value)
    return value


class PostgresDatabase(Database):
    """It connects on first use, so it can be made while the server is down."""

    shared = True

    def __init__(self, url: str, create: bool = True, before_migration: BeforeMigration | None = None) -> None:
        self._address = Address(url)
        self.label = self._address.label
        self._create = create
        self._before_migration = before_migration
        self._prepared = False
        self._readers = Pool(self._address, _READERS, _SETUP + _READ_ONLY)
        self._writers = Pool(self._address, _WRITERS, _SETUP + _NO_DAWDLING)
        self._job_locks = Pool(self._address, _JOBS, _WATCHED)
        self._turn = threading.Lock()  # this process's writers queue here, and so hold no connection while they wait
        self._deferred: deque[tuple[str, Params]] = deque(maxlen=_DEFERRED_KEPT)
        self._flushing = threading.Lock()

    def _prepare(self) -> None:
        if self._prepared:
            return
        with self._readers.borrowed() as raw:
            current = schema.is_current(_Connection(raw), self.label, must_exist=not self._create)
        if not current:
            with self._durable_transaction(WAIT_S) as connection:
                if self._before_migration and schema.is_older(connection, self.label):
                    self._before_migration(self, connection)
                schema.bring_up_to_date(connection, self.label)
        self._prepared = True

    @contextmanager
    def reading(self, snapshot: bool = False) -> Iterator[Reader]:
        self._prepare()
        with self._readers.borrowed() as raw:
            if snapshot:
                raw.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield _Reader(raw)

    @contextmanager
    def writing(self, durable: bool = True, wait_s: float = WAIT_S) -> Iterator[_Connection]:
        self._prepare()
        bookkeeping = f"SET LOCAL synchronous_commit = off; {_lock_timeout(wait_s)}"
        with self._durable_transaction(wait_s) if durable else self._transaction(bookkeeping) as connection:
            yield connection

    @contextmanager
    def _durable_transaction(self, wait_s: float) -> Iterator[_Connection]:
        if not self._turn.acquire(timeout=waits.longest("lock", wait_s)):
            waits.give_up("lock")
            raise ToolError("timeout", f"Another call is holding the store {self.label}. Try again.")
        try:
            opening = f"{_lock_timeout(WAIT_S)}; SELECT pg_advisory_xact_lock({WRITE_LOCK})"
            with self._transaction(opening) as connection:
                yield connection
        except Contended:
            waits.give_up("lock")
            raise
        finally:
            self._turn.release()

    @contextmanager
    def _transaction(self, opening: str) -> Iterator[_Connection]:
        with self._writers.borrowed() as raw:
            # At this level each statement after the lock sees what the lock's last holder committed.
            raw.execute(f"BEGIN ISOLATION LEVEL READ COMMITTED; {opening}")
            yield _Connection(raw)
            if raw.info.transaction_status == TransactionStatus.INERROR:  # COMMIT would roll back without a word
                raise ToolError("upstream_error", f"The store {self.label} refused part of this, so none was stored.")
            try:
                raw.commit()
            except psycopg.OperationalError:
                if not raw.broken:
                    raise
                raise Unreachable(
                    "upstream_error",
                    f"The store {self.label} can't be reached: it went away while confirming this write, "
                    "which may or may not have been stored. Look before you repeat it.",
                ) from None

    def give_way(self) -> None:
        time.sleep(0.0005)  # the server's locks are fair, but a thread must wake to take this process's

    @contextmanager
    def job_lock(self, project: str) -> Iterator[bool]:
        with self._job_locks.borrowed() as raw:
            sql = f"SELECT pg_try_advisory_lock({_JOB_LOCKS}, hashtext(?))"
            [(is_held,)] = _Connection(raw).rows(sql, (project,))
            try:
                yield is_held
            finally:
                if is_held:
                    with suppress(psycopg.OperationalError):  # a lost connection has released it
                        raw.execute("SELECT pg_advisory_unlock_all()")

    def defer(self, *statements: tuple[str, Params]) -> None:
        self._deferred.extend(statements)
        self._flush(_BOOKKEEPING_WAIT_S)

    def take_deferred(self) -> list[tuple[str, Params]]:
        return [self._deferred.popleft() for _ in range(len(self._deferred))]

    def _flush(self, wait_s: float) -> None:
        if not self._flushing.acquire(timeout=waits.longest("lock", WAIT_S)):
            return
        try:
            if batch := self.take_deferred():
                # Every call waits for this, so it makes one round trip for the whole batch.
                with self.writing(durable=False, wait_s=wait_s) as connection, connection.raw.pipeline():
                    for statement in batch:
                        connection.run(*statement)
        except ToolError as problem:
            if problem.code != "timeout":
                raise
            self._deferred.extendleft(reversed(batch))
        finally:
            self._flushing.release()

    @contextmanager
    def maintaining(self) -> Iterator[Connection]:
        """A connection of its own, outside any transaction, as VACUUM and concurrent index builds need."""
        self._prepare()
        with self._address.explaining(), psycopg.connect(**self._address.options) as raw:
            raw.execute(_SETUP)
            yield _Connection(raw)

    def scrub(self) -> None:
        with self.maintaining() as connection:
            schema.rewrite_tables(connection, self.label)

    def size_bytes(self) -> int:
        return int(self.rows(f"SELECT SUM(pg_total_relation_size(c.oid)) {schema.TABLES}")[0][0])

    def close(self) -> None:
        with suppress(ToolError):
            self._flush(_CLOSING_WAIT_S)
        self._readers.close()
        self._writers.close()
        self._job_locks.close()
