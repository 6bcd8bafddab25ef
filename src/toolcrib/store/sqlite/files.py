"""A SQLite store as files: reading one without writing beside it, and copying one."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

SIDE_FILES = ("-wal", "-shm", "-journal")


def beside(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)


def size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0


def file_id(path: Path) -> int:
    try:
        return path.stat().st_ino
    except OSError:
        return 0


def create_private(path: Path) -> None:
    """So that it, and the journal files that copy its mode, are the owner's alone."""
    os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))


def remove(path: Path) -> None:
    for suffix in ("", *SIDE_FILES):
        beside(path, suffix).unlink(missing_ok=True)


def connect_untouched(path: Path) -> sqlite3.Connection:
    """Reads where no file can be made or grown. It takes no lock, so close it soon: it notices no later write."""
    if size_of(beside(path, "-wal")):
        options = f"vfs={'win32' if os.name == 'nt' else 'unix'}-none"
    else:
        options = "" if size_of(beside(path, "-journal")) else "immutable=1"
    raw = sqlite3.connect(f"{path.as_uri()}?mode=ro&{options}", uri=True, isolation_level=None, check_same_thread=False)
    raw.execute("PRAGMA locking_mode = EXCLUSIVE")  # keeps the journal's index in memory
    return raw


def first_fault(raw: sqlite3.Connection) -> str | None:
    """Unlike a quick check, this compares each index with its table."""
    [(found,)] = raw.execute("PRAGMA integrity_check(1)").fetchall()
    if found != "ok":
        return " ".join(found.split()).removeprefix("*** in database main *** ")
    orphan = raw.execute("PRAGMA foreign_key_check").fetchone()
    return f"a row of `{orphan[0]}` has lost its row of `{orphan[2]}`" if orphan else None


def copy_checked(raw: sqlite3.Connection, target: Path) -> None:
    """One moment of a store as one new file, without its free pages. Writers don't wait for it."""
    create_private(target)
    raw.execute("VACUUM INTO ?", (str(target),))
    with closing(connect_untouched(target)) as copy:
        if fault := first_fault(copy):
            problem = sqlite3.DatabaseError(fault)
            problem.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
            raise problem


def put_in_place(draft: Path, target: Path) -> None:
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    draft.replace(target)
    if os.name != "nt":
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
