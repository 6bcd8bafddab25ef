"""Backups. On both back ends a backup is one SQLite file, which is itself a store."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from toolcrib.core.errors import ToolError
from toolcrib.core.settings import Settings
from toolcrib.store.database import Database, Reader, Row, counter_value
from toolcrib.store.purge import PURGES
from toolcrib.store.sqlite import files, locks
from toolcrib.store.sqlite.database import SqliteDatabase

POSTGRES_FOLDER = "postgres-backups"  # in the home
Occasion = Literal["daily", "before-migration", "before-merge", "before-restore", "unusable"]
_STAMP = "%Y%m%dT%H%M%S.%fZ"
_INTERVAL = timedelta(days=1)
_KEPT_BY_DEFAULT = 3
_LOCK_WAIT_S = 600
# The sum tells of a write that had taken its revision before a backup, and was committed after it.
_REVISIONS = "SELECT value, (SELECT SUM(revision) FROM records) FROM counters WHERE name = 'revision'"


def write_backup(database: Database, target: Path, reader: Reader | None = None) -> None:
    """The file appears whole and checked, or not at all. `reader` is a transaction that is open already."""
    draft = files.beside(target, f".{os.urandom(4).hex()}.part")
    try:
        if isinstance(database, SqliteDatabase):
            database.copy_to(draft)
        else:
            from toolcrib.store.copy import dump

            with ExitStack() as stack:
                dump(reader or stack.enter_context(database.reading(snapshot=True)), draft)
        files.put_in_place(draft, target)
    except (OSError, sqlite3.Error) as problem:
        cause = getattr(problem, "strerror", None) or problem
        raise ToolError("upstream_error", f"Can't write the backup {target}: {cause}.") from problem
    finally:
        with suppress(OSError):
            files.remove(draft)


class Folder:
    """Where the backups of one store are kept."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def beside(cls, store: Path) -> "Folder":
        return cls(store.with_name(f"{store.stem}-backups"))

    def backups(self, occasion: Occasion | None = None) -> list[Path]:
        """Oldest first. Without an occasion, also those that a person put here."""
        stamp = f"{'[0-9]' * 8}T{'[0-9]' * 6}.{'[0-9]' * 6}Z"
        return sorted(self.path.glob(f"{stamp}-{occasion}.db" if occasion else "*.db"))

    def new_path(self, occasion: Occasion) -> Path:
        self.make()
        return self.path / f"{datetime.now(UTC):{_STAMP}}-{occasion}.db"

    def make(self) -> None:
        try:
            for folder in (self.path.parent, self.path):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as problem:
            raise ToolError("upstream_error", f"Can't make the folder {self.path}: {problem.strerror}.") from problem

    @contextmanager
    def locked(self, wait_s: float = _LOCK_WAIT_S) -> Iterator[None]:
        """Held by a purge too, so that no backup that began before it appears after it."""
        self.make()
        with ExitStack() as stack:
            try:
                is_held = stack.enter_context(locks.exclusive(self.path / "lock", wait_s))
            except (OSError, sqlite3.Error) as problem:
                raise ToolError("upstream_error", f"Can't lock the backups in {self.path}: {problem}.") from problem
            if not is_held:
                raise ToolError("timeout", f"Can't lock the backups in {self.path}: another process is using them.")
            for abandoned in self.path.glob("*.part*"):
                abandoned.unlink(missing_ok=True)
            yield


class Backups:
    """The copies of a store that toolcrib makes by itself."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._is_off = settings.backups == 0
        # A team's store would end up on every member's machine, so it is copied daily only where that is asked for.
        self.daily = (0 if database.shared else _KEPT_BY_DEFAULT) if settings.backups is None else settings.backups
        if isinstance(database, SqliteDatabase):
            self.folder = Folder.beside(database.path)
        else:
            self.folder = Folder(
                settings.home / POSTGRES_FOLDER / hashlib.sha256(database.label.encode()).hexdigest()[:16]
            )

    def take(self, occasion: Occasion, reader: Reader | None = None) -> Path:
        path = self.folder.new_path(occasion)
        self._drop_outdated(reader)
        self._note_purged(reader)
        write_backup(self._database, path, reader)
        # What a restore replaced may be the only copy of its records, so only a person deletes that.
        if occasion != "before-restore":
            older = [each for each in self.folder.backups(occasion) if each != path]
            for each in older[::-1][max(self.daily, 1) - 1 :]:
                files.remove(each)
        return path

    def before_migration(self, reader: Reader) -> None:
        if self._is_off or not reader.rows("SELECT 1 FROM records LIMIT 1"):
            return
        try:
            self.take("before-migration", reader)
        except ToolError as problem:
            if not isinstance(problem.__cause__, OSError):
                raise
            advice = "The store is not migrated without a backup, unless the setting `backups` is 0."
            raise ToolError(problem.code, f"{problem.message} {advice}") from problem.__cause__

    def keep_up(self) -> None:
        """Take the day's backup if it is due, unless another process is busy with the folder."""
        if not (self._is_due() or self._missed_a_purge()):
            return
        try:
            with self.folder.locked(wait_s=0):
                self._drop_outdated()
                if self._is_due():
                    self.take("daily")
        except ToolError as problem:
            if problem.code != "timeout":
                raise

    @contextmanager
    def purging(self) -> Iterator[None]:
        """For the whole of a purge, of the backups and of the store."""
        try:
            self.folder.make()
        except ToolError:  # a team's store, from a home that is read-only and so has no backups
            yield
            return
        with self.folder.locked():
            self._drop_outdated()
            yield
            self._note_purged()

    def _drop_outdated(self, reader: Reader | None = None) -> None:
        """A teammate's purge can't reach this machine, and doesn't say what it erased."""
        if self._missed_a_purge(reader):
            for path in self.folder.backups():
                files.remove(path)

    def _note_purged(self, reader: Reader | None = None) -> None:
        """These backups hold nothing that has been purged so far."""
        if self._database.shared:
            try:
                (self.folder.path / PURGES).write_bytes(self._purges(reader))
            except OSError as problem:
                raise ToolError(
                    "upstream_error", f"Can't write in {self.folder.path}: {problem.strerror}."
                ) from problem

    def _missed_a_purge(self, reader: Reader | None = None) -> bool:
        note = self.folder.path / PURGES
        is_noted = self._database.shared and self.folder.backups() and files.size_of(note)
        return bool(is_noted) and int(note.read_bytes()) < int(self._purges(reader))

    def _purges(self, reader: Reader | None) -> bytes:
        return b"%d" % counter_value(reader or self._database, PURGES)

    def _is_due(self) -> bool:
        made = self.folder.backups("daily")
        if not self.daily or any(abs(datetime.now(UTC) - made_at(each)) < _INTERVAL for each in made):
            return False
        if not self._database.rows("SELECT 1 FROM records LIMIT 1"):
            return False
        # Copies of an idle store would push out the ones that differ.
        return not made or _revisions_of(made[-1]) != self._database.rows(_REVISIONS)


def made_at(backup: Path) -> datetime:
    try:
        return datetime.strptime(backup.name.partition("-")[0], _STAMP).replace(tzinfo=UTC)
    except ValueError:  # a person named it
        return datetime.fromtimestamp(backup.stat().st_mtime, UTC)


def _revisions_of(backup: Path) -> list[Row] | None:
    with suppress(sqlite3.Error), closing(files.connect_untouched(backup)) as raw:
        return raw.execute(_REVISIONS).fetchall()
    return None
