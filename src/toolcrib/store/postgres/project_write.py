"""A durable transaction that locks one project, while other projects' transactions run beside it."""

from collections.abc import Sequence
from contextlib import suppress

from psycopg.pq import TransactionStatus

from toolcrib.core.errors import ToolError
from toolcrib.store.database import Params, ProjectWrite, Row
from toolcrib.store.postgres import locks
from toolcrib.store.postgres.connection import PostgresConnection
from toolcrib.store.postgres.link import Pool, RawConnection

# A rename holds the whole store, so the name that this finds lasts until the commit.
_LOCK_PROJECT = (
    f"SELECT current, pg_advisory_xact_lock({locks.PROJECT}, hashtext(current)), {locks.ANNOUNCE_WRITE} "
    "FROM COALESCE((SELECT project FROM aliases WHERE alias = ?), ?) AS current"
)
_ADVANCE = (
    "INSERT INTO counters (name, value) SELECT name, 1 FROM unnest(?::text[]) name ORDER BY name "
    "ON CONFLICT (name) DO UPDATE SET value = counters.value + 1 RETURNING name, value"
)
_FOLLOW = (
    "INSERT INTO counters (name, value) SELECT ?, value FROM counters WHERE name = 'revision' "
    "AND value - 1 = COALESCE((SELECT value FROM counters WHERE name = ?), 0) "
    "ON CONFLICT (name) DO UPDATE SET value = excluded.value RETURNING name, value"
)
_GIVE_BACK = "UPDATE counters SET value = ? WHERE name = ? AND value = ? RETURNING name, value"


class PostgresProjectWrite(PostgresConnection, ProjectWrite):
    def __init__(self, raw: RawConnection, others: Pool) -> None:
        """`others` lends a second connection. None of its borrowers may wait for a project's lock."""
        super().__init__(raw)
        self._others = others
        self._author: str | None = None
        self._taken: dict[str, tuple[int, int]] = {}  # by counter, its value before and after the last unbroken run

    def lock(self, project: str) -> None:
        self.queue((f"SELECT pg_advisory_xact_lock_shared({locks.WRITE_LOCK})", ()))
        self.project = self.rows(_LOCK_PROJECT, (project, project))[0][0]

    def lock_global_records(self, author: str) -> bool:
        if self._author == author:
            return False
        self.run(f"SELECT pg_advisory_xact_lock({locks.AUTHOR}, hashtext(?))", (author,))
        self._author = author
        return True

    def next_numbers(self, counters: Sequence[str], follower: str = "") -> dict[str, int]:
        following = [(_FOLLOW, (follower, follower))] if follower else []
        numbers: dict[str, int] = dict(self._commit_separately((_ADVANCE, (list(counters),)), *following))
        for name in set(counters) - {"revision"}:
            before, last = self._taken.get(name, (0, -1))
            self._taken[name] = before if last == numbers[name] - 1 else numbers[name] - 1, numbers[name]
        return numbers

    def give_numbers_back(self) -> None:
        """Before a rollback, so that it leaves no gap in the ids unless a later one has been taken."""
        if self._taken and self.raw.info.transaction_status == TransactionStatus.INTRANS:
            with suppress(ToolError):
                runs = sorted(self._taken.items())
                self._commit_separately(*((_GIVE_BACK, (before, name, last)) for name, (before, last) in runs))

    def _commit_separately(self, *statements: tuple[str, Params]) -> list[Row]:
        """A transaction in one round trip. It needs no flush: this write's commit comes later in the log."""
        with self._others.borrowed() as raw:
            connection = PostgresConnection(raw)
            connection.queue(
                ("BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE", ()), ("SET LOCAL synchronous_commit = off", ())
            )
            *answers, _ = connection.exchange(*statements, ("COMMIT", ()))
            return [row for answer in answers for row in answer.fetchall()]
