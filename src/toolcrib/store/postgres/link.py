"""Connections to a PostgreSQL server: its address, a pool, and what its failures mean."""

import logging
import math
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import Any, Self
from weakref import WeakSet

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool, PoolClosed, PoolTimeout

from toolcrib.core import waits
from toolcrib.core.errors import ToolError
from toolcrib.store.database import Unreachable

RawConnection = psycopg.Connection[Any]

WAIT_S = 60
_GLANCE_S = 0.1
_STEP_S = 0.02
_CONNECTING = 1.7  # times a hook's least wait: logging in over TLS takes six round trips, with no sign of progress
_SETUP_S = 0.2
_SILENT = "it did not answer in time"
_SILENCE_REMEMBERED_S = 2.0
_IDLE_S = 60.0
_DEFAULTS = {
    "connect_timeout": 5,
    "fallback_application_name": "toolcrib",
    # A server that vanishes without a word is given up after about 20 seconds.
    "keepalives_idle": 10,
    "keepalives_interval": 3,
    "keepalives_count": 3,
    "tcp_user_timeout": 20_000,
}
_NOT_ADMITTED = ("password", "authentication", "pg_hba.conf", "does not exist", "permission denied", "not permitted")
_NO_ROOM = ("too many clients", "too many connections", "connection slots")
_CONTENTION = (
    *(errors.LockNotAvailable, errors.DeadlockDetected, errors.QueryCanceled),
    errors.ForeignKeyViolation,  # a purge took a record from under its bookkeeping
    errors.UniqueViolation,  # one record was imported into two projects at once, or indexed in both as it moved
)

# The driver would log each failed attempt. The call that met the failure reports it instead.
logging.getLogger("psycopg").setLevel(logging.CRITICAL)


class Contended(ToolError):
    """Another transaction was in the way."""


class Address:
    def __init__(self, url: str) -> None:
        rest = url.partition("://")[2]
        try:
            # libpq would take the tail of such a password for the host or the database, and quote it in errors.
            if {"@", "/"} & set(rest.rpartition("@")[0]):
                raise ValueError
            given = conninfo_to_dict(f"postgresql://{rest}")
        except (psycopg.Error, ValueError):
            raise ToolError(
                "invalid_arguments",
                "The store's URL can't be read. Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
                "with any @, /, % or space in the password percent-encoded (%40, %2F, %25, %20).",
            ) from None
        self.options: dict[str, Any] = _DEFAULTS | given | {"client_encoding": "utf8"}
        # No prepared statements: one plan can't suit both a small project and a large one.
        self.options |= {"autocommit": True, "prepare_threshold": None, "cursor_factory": psycopg.RawCursor}
        user = f"{given['user']}@" if "user" in given else ""
        port = f":{given['port']}" if "port" in given else ""
        self.label = f"postgresql://{user}{given.get('host', '')}{port}/{given.get('dbname', '')}"

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as problem:
            raise self._explain(problem) from None

    def _explain(self, problem: psycopg.Error) -> ToolError:
        cause = (problem.diag.message_primary or str(problem)).strip().partition("\n")[0].rstrip(".")
        cause = " ".join(cause.rpartition("failed: ")[2].removeprefix("FATAL:").split())
        said, state = f"Can't use the store {self.label}: {cause}.", problem.sqlstate or ""
        if isinstance(problem, _CONTENTION):
            return Contended("timeout", f"Another process is holding the store {self.label}. Try again.")
        if isinstance(problem, errors.ProgramLimitExceeded):
            return ToolError("too_large", f"{said} Shorten the name or key; nothing was stored.")
        if isinstance(problem, errors.InsufficientPrivilege):
            advice = "Its user lacks the rights. Make that user the owner of the database and of its `toolcrib` schema."
        elif isinstance(problem, errors.ReadOnlySqlTransaction):
            advice = "This connection is read-only."
        elif isinstance(problem, errors.DiskFull):
            advice = "The server's disk is full. Free some space and try again; earlier records are intact."
        elif not state and any(sign in cause for sign in _NOT_ADMITTED):
            advice = "Check the user, the password and the database's name in the URL."
        elif state.startswith(("08", "57P", "25P03")) or (not state and isinstance(problem, psycopg.OperationalError)):
            waits.give_up("store")
            return Unreachable(
                "upstream_error",
                f"The store {self.label} can't be reached: {cause}. Check that the database is running, and try again.",
            )
        else:
            advice = "The database's log may say more."
        return ToolError("upstream_error", f"{said} {advice}")


class Pool:
    """Lends connections that have run `setup`. It fails as soon as connecting does, and says why."""

    def __init__(self, address: Address, size: int, setup: str) -> None:
        self._address = address
        self._failure: psycopg.Error | None = None
        self._failed_at = self._admitted_at = -math.inf
        self._admitted: WeakSet[RawConnection] = WeakSet()
        pool = self

        class Watched(psycopg.Connection[Any]):
            @classmethod
            def connect(cls, *args: Any, **options: Any) -> Self:
                try:
                    connection = super().connect(*args, **options)
                    pool._admitted_at = time.monotonic()
                    connection.execute(setup)
                except psycopg.Error as problem:
                    pool._failure, pool._failed_at = problem, time.monotonic()
                    raise
                pool._failure = None
                pool._admitted.add(connection)
                return connection

            def wait(self, gen: Any, *args: Any, **options: Any) -> Any:
                if (seconds := waits.longest("store", math.inf)) == math.inf:
                    return super().wait(gen, *args, **options)
                try:
                    return super().wait(_until(time.monotonic() + seconds, gen), _STEP_S)
                except TimeoutError:
                    self.pgconn.finish()  # the answer may still come, so the connection is of no more use
                    raise psycopg.OperationalError(_SILENT) from None

        # It never retries by itself, so that no back-off delays the first call after an outage.
        self._pool: ConnectionPool[RawConnection] = ConnectionPool(
            connection_class=Watched,
            kwargs=address.options,
            min_size=0,
            max_size=size,
            max_idle=_IDLE_S,
            reconnect_timeout=0,
            num_workers=1,
            open=True,
        )

    @contextmanager
    def borrowed(self) -> Iterator[RawConnection]:
        with self._address.explaining():
            connection = self._live_connection()
            try:
                yield connection
            finally:
                self._pool.putconn(connection)  # rolls back what is still open

    def _live_connection(self) -> RawConnection:
        began = time.monotonic()
        allowed_s = 0 if waits.has_given_up("store") else waits.longest("store", WAIT_S, _CONNECTING)
        ends = began + allowed_s
        # A server that has let us in is not silent, so the setup has a little longer.
        while allowed_s and (left_s := ends + (self._admitted_at > began) * _SETUP_S - time.monotonic()) > 0:
            failure = self._failure
            remembered_s = _SILENCE_REMEMBERED_S * isinstance(failure, errors.ConnectionTimeout)
            if failure and self._failed_at > began - remembered_s and not self._can_do_without(failure):
                raise failure.with_traceback(None)
            try:
                connection = self._pool.getconn(min(_GLANCE_S, left_s))
            except PoolTimeout:
                continue
            except PoolClosed:
                raise ToolError("upstream_error", "The store has been closed.") from None
            if _still_open(connection):
                return connection
            connection.close()
            self._pool.putconn(connection)
        if allowed_s < WAIT_S:
            raise psycopg.OperationalError(_SILENT)
        raise ToolError("timeout", f"Every connection to the store {self._address.label} is busy. Try again.")

    def _can_do_without(self, failure: psycopg.Error) -> bool:
        """When the server has no room for one more connection, calls take turns with those that are open."""
        return any(sign in str(failure) for sign in _NO_ROOM) and not all(each.closed for each in self._admitted.copy())

    def close(self) -> None:
        self._pool.close(timeout=0 if waits.has_given_up("store") else 1)


def _until(deadline: float, exchange: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
    """The driver's exchange with the server, which it resumes at each step with whatever has become ready."""
    try:
        awaited = next(exchange)
        while (ready := (yield awaited)) or time.monotonic() < deadline:
            awaited = exchange.send(ready)
    except StopIteration as finished:
        return finished.value
    raise TimeoutError


def _still_open(connection: RawConnection) -> bool:
    """Without a round trip: a server that stopped has left its farewell, then the stream's end, on the socket."""
    try:
        connection.pgconn.consume_input()
        connection.pgconn.consume_input()
    except psycopg.OperationalError:
        return False
    return True
