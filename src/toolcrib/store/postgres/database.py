"""The team back end: the `toolcrib` schema of a PostgreSQL database, shared by many machines."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import TypeVar

import psycopg
from psycopg.pq import TransactionStatus

from toolcrib.core import waits
from toolcrib.core.errors import ToolError
from toolcrib.core.turns import Turns
from toolcrib.store.database import BeforeMigration, Connection, Database, Params, Reader, Unreachable
from toolcrib.store.postgres import locks, schema
from toolcrib.store.postgres.connection import PostgresConnection, PostgresReader
from toolcrib.store.postgres.link import WAIT_S, Address, Contended, Pool, RawConnection
from toolcrib.store.postgres.project_write import PostgresProjectWrite
from toolcrib.store.postgres.schema import SCHEMA

_Opened = TypeVar("_Opened", bound=PostgresConnection)

_READERS, _WRITERS, _JOBS = 16, 16, 32
_BOOKKEEPING_WAIT_S = 0.1  # well under deadlock_timeout, so that bookkeeping gives way before a durable write does
_RETRYING_WAIT_S = 0.002
_CLOSING_WAIT_S = 0.5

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
_IDLE_TIMEOUT = f"SET idle_in_transaction_session_timeout = '{WAIT_S - 10}s'"
# The job of a machine that vanishes without a word is taken for dead after a minute. One that is only slow never is.
_KEEPALIVES = (
    "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3; "
    "SET idle_session_timeout = 0"
)


def _lock_timeout(usual_s: float) -> str:
    """A hook's wait for a lock must end well before the hook would take the server for unreachable."""
    seconds = min(waits.longest("lock", usual_s), waits.longest("store", 2 * usual_s) / 2)
    return f"SET LOCAL lock_timeout = {max(int(seconds * 1000), 1)}"


class PostgresDatabase(Database):
    """It connects on first use, so it can be made while the server is down."""

    shared = True
    settled_revision = locks.SETTLED_REVISION

    def __init__(self, url: str, create: bool = True, before_migration: BeforeMigration | None = None) -> None:
        super().__init__()
        self._address = Address(url)
        self.label = self._address.label
        self._create = create
        self._before_migration = before_migration
        self._prepared = False
        self._readers = Pool(self._address, _READERS, _SETUP + _READ_ONLY)
        self._writers = Pool(self._address, _WRITERS, _SETUP + _IDLE_TIMEOUT)
        self._job_locks = Pool(self._address, _JOBS, _KEEPALIVES)
        self._turns = Turns()
        self._retrying = threading.Lock()

    def _prepare(self) -> None:
        if self._prepared:
            return
        with self._readers.borrowed() as raw:
            current = schema.is_current(PostgresConnection(raw), self.label, must_exist=not self._create)
        if not current:
            with self._whole_store(WAIT_S) as connection:
                if self._before_migration and schema.is_older(connection, self.label):
                    self._before_migration(self, connection)
                schema.bring_up_to_date(connection, self.label)
        self._prepared = True

    @contextmanager
    def reading(self, snapshot: bool = False) -> Iterator[Reader]:
        self._prepare()
        with self._readers.borrowed() as raw:
            connection = PostgresConnection(raw)
            if snapshot:
                connection.queue(("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", ()))
            yield PostgresReader(connection)

    @contextmanager
    def writing(self, durable: bool = True, wait_s: float = WAIT_S) -> Iterator[PostgresConnection]:
        self._prepare()
        with self._whole_store(wait_s) if durable else self._transaction(PostgresConnection, wait_s) as connection:
            if not durable:
                connection.queue(("SET LOCAL synchronous_commit = off", ()))
            yield connection

    @contextmanager
    def writing_in(self, project: str) -> Iterator[PostgresProjectWrite]:
        self._prepare()
        opened = partial(PostgresProjectWrite, others=self._readers)
        with self._turn(project, WAIT_S), self._transaction(opened, WAIT_S) as connection:
            connection.lock(project)
            try:
                yield connection
            except Exception:
                connection.give_numbers_back()
                raise

    @contextmanager
    def _whole_store(self, wait_s: float) -> Iterator[PostgresConnection]:
        with self._turn(None, wait_s), self._transaction(PostgresConnection, wait_s) as connection:
            connection.run(f"SELECT pg_advisory_xact_lock({locks.WRITE_LOCK})")
            yield connection

    @contextmanager
    def _turn(self, project: str | None, wait_s: float) -> Iterator[None]:
        """This process's writers to one project queue here, and so hold no connection while they wait."""
        try:
            with self._turns.taken(project, waits.longest("lock", wait_s)) as in_time:
                if not in_time:
                    raise Contended("timeout", f"Another call is holding the store {self.label}. Try again.")
                yield
        except Contended:
            if wait_s == WAIT_S:  # a shorter wait is for work that can be left undone
                waits.give_up("lock")
            raise

    @contextmanager
    def _transaction(self, opened: Callable[[RawConnection], _Opened], wait_s: float) -> Iterator[_Opened]:
        with self._writers.borrowed() as raw:
            connection = opened(raw)
            # At this level each statement after a lock sees what the lock's last holder committed.
            connection.queue(("BEGIN ISOLATION LEVEL READ COMMITTED", ()), (_lock_timeout(wait_s), ()))
            yield connection
            if raw.info.transaction_status == TransactionStatus.INERROR:  # COMMIT would roll back without a word
                raise ToolError("upstream_error", f"The store {self.label} refused part of this, so none was stored.")
            try:
                connection.run("COMMIT")
            except psycopg.OperationalError:
                if not raw.broken:
                    raise
                waits.give_up("store")
                raise Unreachable(
                    "upstream_error",
                    f"The store {self.label} can't be reached: it went away while confirming this write, "
                    "which may or may not have been stored. Look before you repeat it.",
                ) from None

    def give_way(self) -> None:
        """Nothing to do: the locks are granted in the order of asking."""

    @contextmanager
    def job_lock(self, project: str) -> Iterator[bool]:
        with self._job_locks.borrowed() as raw:
            sql = f"SELECT pg_try_advisory_lock({locks.JOB}, hashtext(?))"
            [(is_held,)] = PostgresConnection(raw).rows(sql, (project,))
            try:
                yield is_held
            finally:
                if is_held:
                    with suppress(psycopg.OperationalError):  # a lost connection has released it
                        raw.execute("SELECT pg_advisory_unlock_all()")

    def defer(self, *statements: tuple[str, Params]) -> None:
        # Earlier statements get a transaction of their own, since one project's write may still be blocking them.
        self._retry(_RETRYING_WAIT_S if statements else _BOOKKEEPING_WAIT_S)
        if statements and not self._try_to_write(statements, _BOOKKEEPING_WAIT_S):
            self._deferred.extend(statements)

    def _retry(self, wait_s: float) -> None:
        if not self._retrying.acquire(timeout=waits.longest("lock", WAIT_S)):
            return
        try:
            if (batch := self.take_deferred()) and not self._try_to_write(batch, wait_s):
                self._deferred.extendleft(reversed(batch))
        finally:
            self._retrying.release()

    def _try_to_write(self, bookkeeping: Sequence[tuple[str, Params]], wait_s: float) -> bool:
        """One round trip, commit and all. So no row stays locked while an answer travels."""
        try:
            with self.writing(durable=False, wait_s=wait_s) as connection:
                connection.queue(*bookkeeping)
        except ToolError as problem:
            if problem.code != "timeout":
                raise
            return False
        return True

    @contextmanager
    def maintaining(self) -> Iterator[Connection]:
        """A connection of its own, outside any transaction, as VACUUM and concurrent index builds need."""
        self._prepare()
        with self._address.explaining(), psycopg.connect(**self._address.options) as raw:
            raw.execute(_SETUP)
            yield PostgresConnection(raw)

    def scrub(self) -> None:
        with self.maintaining() as connection:
            schema.rewrite_tables(connection, self.label)

    def size_bytes(self) -> int:
        return int(self.rows(f"SELECT SUM(pg_total_relation_size(c.oid)) {schema.TABLES}")[0][0])

    def close(self) -> None:
        with suppress(ToolError):
            self._retry(_CLOSING_WAIT_S)
        self._readers.close()
        self._writers.close()
        self._job_locks.close()
