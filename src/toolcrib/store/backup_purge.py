"""Takes a purge to the backups."""

import sqlite3
from collections.abc import Callable, Collection
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from toolcrib.core.errors import ToolError
from toolcrib.store.backups import Folder
from toolcrib.store.database import Database, Params, Reader, Row, placeholders
from toolcrib.store.erasure import Eraser
from toolcrib.store.purge import proposing
from toolcrib.store.records import in_batches
from toolcrib.store.sqlite import files
from toolcrib.store.sqlite.database import SqliteDatabase

Test = Callable[[Reader], bool]  # whether a store of any format holds what is to be erased
_ROWS = 500


class Reached(NamedTuple):
    purged: list[Path]
    deleted: list[Path]


def purge_backups(folder: Folder, holds: Test, erase: Callable[[Database], object]) -> Reached:
    """One that holds nothing of it stays as it is. One that can't be purged is deleted. Hold the folder's lock."""
    reached = Reached([], [])
    for path in backups_holding(folder, holds):
        try:
            with closing(SqliteDatabase(path, is_backup=True)) as backup:
                erase(backup)
                backup.scrub()
            reached.purged.append(path)
        except ToolError:
            files.remove(path)
            reached.deleted.append(path)
    return reached


def backups_holding(folder: Folder, holds: Test) -> list[Path]:
    raw_copies = folder.backups("unusable")  # these have their free pages, which no query sees
    return [path for path in folder.backups() if path in raw_copies or _may_hold(path, holds)]


def holds_records(uuids: Collection[str], texts: Collection[str]) -> Test:
    def test(reader: Reader) -> bool:
        sql = "SELECT 1 FROM records WHERE uuid IN ({}) LIMIT 1"
        is_there = any(reader.rows(sql.format(placeholders(batch)), batch) for batch in in_batches(uuids))
        return is_there or bool(proposing(reader, texts))

    return test


def holds_text(eraser: Eraser) -> Test:
    def test(reader: Reader) -> bool:
        for (table,) in reader.rows("SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'vectors'"):
            last = -1
            while rows := reader.rows(
                f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT {_ROWS}", (last,)
            ):
                if any(isinstance(value, str) and eraser.is_in(value) for row in rows for value in row):
                    return True
                last = rows[-1][0]
        return False

    return test


class _Untouched(NamedTuple):
    raw: sqlite3.Connection

    def rows(self, sql: str, params: Params = ()) -> list[Row]:
        return self.raw.execute(sql, params).fetchall()


def _may_hold(path: Path, holds: Test) -> bool:
    try:
        with closing(files.connect_untouched(path)) as raw:
            return holds(_Untouched(raw))
    except (sqlite3.Error, ValueError):
        return True
