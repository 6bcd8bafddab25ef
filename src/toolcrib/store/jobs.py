"""A job is one change that is too long for one transaction. It is written in steps, and other writers get between.

Until its last step it has a row in `jobs`, and `job_writes` lists the records that it has written. Its process holds
a lock that ends with that process. So whoever gets the lock and finds a row has found a dead job, and rolls it back.
"""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from typing import TypeVar

from toolcrib.core.errors import ToolError
from toolcrib.store.changes import Change
from toolcrib.store.database import EPOCH, Database, Reader, counter_value
from toolcrib.store.layouts import short_id
from toolcrib.store.pacing import Pace, sharing_the_interpreter
from toolcrib.store.projects import current_name

SMALL = 200  # so few records are written in one transaction, and need no job
_CHUNK = 20
_QUEUE_POLL_S = 0.05
_PROBE_S = 1.0  # a call that only looks whether a job is alive holds its lock for far less
_PARTIAL = "so the store holds only a part of it."

_Item = TypeVar("_Item")
OpenStep = Callable[[bool], AbstractContextManager[Change]]  # told whether the commit must wait for the disk


class Job:
    """Plan without the write lock. Then, in each step, check that the records to be written are still as planned."""

    def __init__(
        self, database: Database, project: str, open_step: OpenStep, pace: Pace | None, change_id: str | None
    ) -> None:
        """Without a `pace` it takes one step, and so needs no lock."""
        self.id = int.from_bytes(os.urandom(7))  # a counter would come round again in a restored store
        self.project = project
        self.change_id = change_id
        self.steps = 0  # those that have been committed, or may have been
        self.redacted: set[str] = set()
        self._database, self._open_step = database, open_step
        self._pace = pace
        self._transaction = ExitStack()
        self._change: Change | None = None
        self._epoch = None if pace else counter_value(database, EPOCH)

    def chunks(self, items: Sequence[_Item]) -> Iterator[tuple[Change, Sequence[_Item]]]:
        """The items a few at a time, each few with the transaction to write them in."""
        for start in range(0, len(items), _CHUNK):
            yield self.step(), items[start : start + _CHUNK]

    def step(self) -> Change:
        """The open transaction, or a new one if that has had its time."""
        if self._change and self._pace and self._pace.is_step_over():
            self._commit_step(self._change, self._pace)
        # A power cut may take a job's steps with it. Only the first could turn out to be its last.
        return self._change or self._begin_step(synced=not self.steps)

    def rely_on(self, uuids: Sequence[str]) -> None:
        """For a job of one step, whose plan found these stored already, perhaps by a long job that runs beside it."""
        change = self.step()
        if counter_value(change.reader, EPOCH) != self._epoch or _is_rolling_back(change.reader, self.project):
            raise ToolError("upstream_error", "Records were removed while this was being planned. Run it again.")
        change.rely_on(uuids)

    def last_step(self) -> Change:
        """The transaction that ends the job. Only here may it write what has no versions, such as an amendment."""
        if self._change and self._pace and (self.steps or self._pace.is_step_over()):
            self._commit_step(self._change, self._pace)
        change = self._change or self._begin_step(synced=True)
        self._pace = None
        return change

    def _begin_step(self, synced: bool) -> Change:
        if self._pace:
            self._database.give_way()
        change = self._change = self._transaction.enter_context(self._open_step(synced))
        if self._pace:
            self._pace.begin_step()
            change.journal = {}
        if self.change_id:
            change.continue_from(self.change_id)
        if self.steps and not change.reader.rows(
            "SELECT 1 FROM jobs WHERE id = ? AND steps = ?", (self.id, self.steps)
        ):
            raise ToolError(
                "upstream_error", "The store was restored, or the connection to it was lost. Run this again."
            )
        return change

    def _commit_step(self, change: Change, pace: Pace) -> None:
        began = time.monotonic()
        if change.journal:
            self.steps += 1
            self._note_writes(change)
        change.is_partial = True
        self._commit(change)
        pace.note_commit(time.monotonic() - began)

    def _note_writes(self, change: Change) -> None:
        change.connection.run(
            "INSERT INTO jobs (id, project, change, tool, revision, steps) VALUES (?, ?, ?, ?, ?, ?) "
            "ON CONFLICT (id) DO UPDATE SET change = excluded.change, steps = excluded.steps",
            (self.id, self.project, change.number, change.tool, change.revision, self.steps),
        )
        writes = (change.journal or {}).items()
        created = [(seq, self.id, *write) for seq, write in writes if not write.earlier_version]
        revised = [(seq, self.id, *write) for seq, write in writes if write.earlier_version]
        insert = "INSERT INTO job_writes (record, job, version, earlier_version, earlier_at) VALUES (?, ?, ?, ?, ?)"
        change.connection.run_many(insert, created)
        # If somebody else has written a record between two steps, its row stays at the version before theirs.
        change.connection.run_many(
            f"{insert} ON CONFLICT (record, job) DO UPDATE SET version = excluded.version "
            "WHERE job_writes.version = excluded.earlier_version",
            revised,
        )

    def _commit(self, change: Change) -> None:
        self._change = None
        self._transaction.close()
        self.change_id = change.id or self.change_id
        self.redacted |= change.redacted

    @contextmanager
    def running(self) -> Iterator[None]:
        try:
            with self._transaction:
                yield
                change = self.last_step()
                if self.steps:
                    change.connection.run("DELETE FROM job_writes WHERE job = ?", (self.id,))
                    change.connection.run("DELETE FROM jobs WHERE id = ?", (self.id,))
                self._commit(change)
        except BaseException:
            if self.steps:
                with suppress(ToolError):  # the next call tries again, and says so if it can't
                    roll_back(self._database, self.id, self.project)
            raise


@contextmanager
def turn(database: Database, project: str, waiting: Callable[[], None]) -> Iterator[None]:
    """The jobs of a project run one at a time. `waiting` is called until it is this one's turn, and may raise."""
    while True:
        with database.job_lock(project) as is_held:
            if is_held:
                _roll_back_all(database, project)
                with sharing_the_interpreter():
                    yield
                return
        waiting()
        time.sleep(_QUEUE_POLL_S)


@contextmanager
def none_running(database: Database, *projects: str) -> Iterator[None]:
    """For work that no rollback could take back, and that must not build on a part of a job.

    Dead jobs are rolled back first, a live one makes it fail, and none starts in these projects meanwhile.
    """
    deadline = time.monotonic() + _PROBE_S

    def refuse() -> None:
        if time.monotonic() > deadline:
            raise ToolError(
                "timeout", "An import, a consolidation or an undo is running. Nothing was changed. Wait until it ends."
            )

    # Another project's job may have written global records.
    owners = sorted({*projects, *(owner for _, owner in unfinished(database))})
    with ExitStack() as stack:
        for owner in owners if database.shared else owners[:1]:
            stack.enter_context(turn(database, owner, refuse))
        yield


def is_running(database: Database, project: str) -> bool:
    """False for one that is being rolled back."""
    with database.job_lock(project) as is_held:
        return not (is_held or _is_rolling_back(database, project))


def _is_rolling_back(reader: Reader, project: str) -> bool:
    return bool(reader.rows("SELECT 1 FROM jobs WHERE project = ? AND steps = 0", (project,)))


def recover(database: Database, project: str | None = None) -> list[str]:
    """Roll back each job whose process has died. Returns what a caller should be told, of one project's or of all."""
    notices = []
    for job, owner, change, tool, steps in database.rows("SELECT id, project, change, tool, steps FROM jobs"):
        is_asked_for = project in (None, current_name(database, owner))
        if database.shared and not is_asked_for:
            continue  # no call waits for another project
        state = f"{'is still running' if steps else 'was interrupted, and is being rolled back'}, {_PARTIAL}"
        try:
            with database.job_lock(owner) as is_held:
                if is_held:
                    if job not in _roll_back_all(database, owner):
                        continue  # it finished just now
                    state = "was interrupted, and has been rolled back. Run it again."
        except ToolError as problem:
            state = f"has not finished, {_PARTIAL} It can't be rolled back yet. {problem.message}"
        if is_asked_for:
            notices.append(f"{tool} ({short_id('change', change)}) {state}")
    return notices


def age_s(reader: Reader) -> float | None:
    """For how long the youngest unfinished job has been writing."""
    [(began,)] = reader.rows("SELECT MAX(at) FROM jobs JOIN changes ON number = change")
    return (datetime.now(UTC) - datetime.fromisoformat(began)).total_seconds() if began else None


def unfinished(reader: Reader) -> list[tuple[int, str]]:
    """Each one's id and project."""
    return reader.rows("SELECT id, project FROM jobs")


def is_unfinished(reader: Reader, change: int) -> bool:
    return bool(reader.rows("SELECT 1 FROM jobs WHERE change = ?", (change,)))


def _roll_back_all(database: Database, project: str) -> list[int]:
    """Hold the project's job lock, which in a local store is every project's."""
    dead = {job: owner for job, owner in unfinished(database) if owner == project or not database.shared}
    for job, owner in dead.items():
        roll_back(database, job, owner)
    return list(dead)


def roll_back(database: Database, job: int, project: str) -> None:
    from toolcrib.store import rollback  # rarely needed, and every hook loads this file

    rollback.roll_back(database, job, project)
