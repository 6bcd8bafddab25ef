"""Puts a backup in a store's place, and keeps what it replaces."""

import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from toolcrib.core.errors import ToolError
from toolcrib.store.backups import Backups
from toolcrib.store.copy import lock_tables, replace_rows
from toolcrib.store.database import EPOCH, Database, raise_counter
from toolcrib.store.sqlite import files
from toolcrib.store.sqlite.database import SqliteDatabase


def is_store(path: Path) -> bool:
    with suppress(sqlite3.Error), closing(files.connect_untouched(path)) as raw:
        return bool(raw.execute("SELECT 1 FROM migrations WHERE name = '0001_records'").fetchone())
    return False


def is_sound(backup: Path) -> bool:
    with suppress(sqlite3.Error), closing(files.connect_untouched(backup)) as raw:
        return is_store(backup) and not files.first_fault(raw)
    return False


@contextmanager
def checked_copy(backup: Path, folder: Path) -> Iterator[SqliteDatabase]:
    """The backup in today's format. Its own file is only read."""
    if not backup.is_file():
        raise ToolError("not_found", f"There is no file {backup}. Nothing was changed.")
    if not is_store(backup):
        raise ToolError(
            "invalid_arguments",
            f"{backup} is not a toolcrib backup, or it is damaged. Nothing was changed. "
            "An export comes back with `toolcrib import`.",
        )
    draft = folder / f"{os.urandom(4).hex()}.part"
    try:
        try:
            with closing(files.connect_untouched(backup)) as raw:
                files.copy_checked(raw, draft)
        except sqlite3.Error as problem:
            is_damage = problem.sqlite_errorcode & 0xFF == sqlite3.SQLITE_CORRUPT
            cause = f"{backup} is damaged" if is_damage else f"Can't copy {backup} to {folder}"
            raise ToolError("upstream_error", f"{cause}: {problem}. Nothing was changed.") from problem
        with closing(SqliteDatabase(draft, label=str(backup), is_backup=True)) as copy:
            yield copy
    finally:
        files.remove(draft)


def restore_rows(source: Database, target: Database, backups: Backups) -> Path:
    """To running servers this is one write like any other. Returns the copy of what it replaced."""
    with source.reading(snapshot=True) as reader, target.writing() as connection:
        kept = backups.take("before-restore", connection)  # under the write lock, so that it lacks no write
        lock_tables(connection, target.shared)
        replace_rows(reader, connection, target.shared)
    return kept


def restore_file(source: SqliteDatabase, store: Path, kept: Path) -> None:
    """For a store that can't be written as one. Its files are kept byte for byte. Close it first."""
    with source.writing() as connection:
        raise_counter(connection, EPOCH, int(time.time()))  # unlike the lost one, whatever that was
    try:
        for suffix in ("", "-wal", "-journal"):
            if files.beside(store, suffix).exists():
                draft = files.beside(kept, ".part")
                shutil.copy(files.beside(store, suffix), draft)
                files.put_in_place(draft, files.beside(kept, suffix))
        if not _overwritten(source.path, store):
            for suffix in files.SIDE_FILES:
                files.beside(store, suffix).unlink(missing_ok=True)
            source.close()
            files.put_in_place(source.path, store)
    except OSError as problem:
        raise ToolError(
            "upstream_error",
            f"Can't replace {store}: {problem.strerror}. Close the clients that use it, and try again.",
        ) from problem


def _overwritten(source: Path, store: Path) -> bool:
    """Through SQLite's own locks, which works wherever another process could still be writing."""
    try:
        with closing(files.connect_untouched(source)) as raw, closing(sqlite3.connect(store, timeout=60)) as target:
            raw.backup(target, progress=_refuse_to_spin)
    except sqlite3.Error:
        return False
    return True


def _refuse_to_spin(status: int, *_: int) -> None:
    if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        raise ToolError("timeout", "Another process is holding the store. Nothing was changed. Try again.")
