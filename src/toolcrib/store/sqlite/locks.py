"""Locks in empty files beside a store. SQLite is the standard library's portable file lock.

The system releases a lock when its process ends, however that ends, and not before.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from toolcrib.store.sqlite import files

JOB = "-job"  # held by the process that runs a job, or rolls one back
QUEUE = "-queue"  # shared by the writers that wait for their turn


@contextmanager
def exclusive(path: Path, wait_s: float = 0) -> Iterator[bool]:
    """Yields whether the lock came free in time, and so is now held."""
    if not path.exists():  # closing the file in any other way than SQLite's would release this process's locks
        with suppress(FileExistsError):
            files.create_private(path)
    with closing(_connect(path, wait_s)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as problem:
            if problem.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
        yield lock.in_transaction


class Share:
    """A share in a lock. There may be many, and nobody gets the lock exclusively while there is one."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._held: sqlite3.Connection | None = None

    def try_to_take(self) -> None:
        if self._held or not self._path.exists():
            return
        try:
            self._held = _connect(self._path)
            self._held.execute("BEGIN")
            self._held.execute("SELECT 1 FROM sqlite_master").fetchall()
        except sqlite3.Error:
            self.close()

    def close(self) -> None:
        if self._held:
            self._held.close()
            self._held = None


def _connect(path: Path, wait_s: float = 0) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", uri=True, timeout=wait_s, isolation_level=None)
