"""A durable transaction that locks one project, while other projects' transactions run beside it."""

from collections.abc import Sequence

from toolcrib.store.database import ProjectWrite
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


class PostgresProjectWrite(PostgresConnection, ProjectWrite):
    def __init__(self, raw: RawConnection, others: Pool) -> None:
        """`others` lends a second connection. None of its borrowers may wait for a project's lock."""
        super().__init__(raw)
        self._others = others
        self._author: str | None = None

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
        # Its commit needs no flush of its own: this write's comes later in the log, and takes it along.
        with self._others.borrowed() as raw:
            connection = PostgresConnection(raw)
            connection.queue(
                ("BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE", ()), ("SET LOCAL synchronous_commit = off", ())
            )
            following = [(_FOLLOW, (follower, follower))] if follower else []
            *answers, _ = connection.exchange((_ADVANCE, (list(counters),)), *following, ("COMMIT", ()))
            return dict(row for answer in answers for row in answer.fetchall())
