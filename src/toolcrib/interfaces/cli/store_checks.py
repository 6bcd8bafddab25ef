"""What `toolcrib doctor` finds in the user's own store, each with what to do about it."""

import shutil
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from toolcrib.core.errors import ToolError
from toolcrib.interfaces.cli.common import LARGE_STORE_BYTES, Finding, local_time
from toolcrib.knowledge.relatives import advice
from toolcrib.server.recovery import backups_folder
from toolcrib.server.runtime import Runtime
from toolcrib.store import integrity, jobs, listing, relatives
from toolcrib.store.backups import Backups, made_at
from toolcrib.store.records import Records, Scope
from toolcrib.store.recovery import is_sound
from toolcrib.store.sqlite import files, hazards
from toolcrib.store.sqlite.database import SqliteDatabase, Unusable

_ROOM_WANTED = 3  # times the store's size: a backup, and a purge's rewrite with its journal


def check_store(runtime: Runtime, full: bool = False) -> Iterator[Finding]:
    """Without `full`, a large store is spared the checks that read every record."""
    try:
        database = runtime.database
        full = full or database.size_bytes() <= LARGE_STORE_BYTES
        if full and (fault := database.damage() or integrity.first_fault(database)):
            yield "FAILED", f"The store {database.label} is damaged: {fault}. {_way_back(runtime)}"
            return
        yield from (("note", notice) for notice in jobs.recover(database))
        count, mode = listing.total(database), runtime.settings.mode
        sound = ", and is sound" if full else ""
        yield "ok", f"Your store {database.label} opens, with {count:,} records{sound}; the mode is {mode}"
        if not full:
            yield "note", "It is large, so it was not checked for damage. `toolcrib doctor --full` reads all of it."
        yield from _writable(runtime)
        yield _backups(runtime, may_take_one=full)
        yield from _project(runtime)
        if full:
            yield from _earlier_imports(runtime)
        if isinstance(database, SqliteDatabase):
            yield from _hazards(database)
    except Unusable as problem:
        yield "FAILED", f"The store {runtime.store_file} is damaged: {problem.__cause__}. {_way_back(runtime)}"
    except ToolError as problem:
        yield "FAILED", problem.message


def _earlier_imports(runtime: Runtime) -> Iterator[Finding]:
    from toolcrib.modules.memory.imports import earlier

    caller = runtime.local_caller("cli")
    if counts := earlier.unmended(Records(runtime.database, Scope(caller.project, caller.author, caller.session))):
        yield "note", earlier.offer(counts)


def _way_back(runtime: Runtime) -> str:
    newest_first = sorted(backups_folder(runtime).backups(), key=made_at, reverse=True)
    if latest := next(filter(is_sound, newest_first), None):
        return f"The latest sound backup is from {local_time(made_at(latest))}. Run: toolcrib restore {_quoted(latest)}"
    salvage = ", or salvage it with sqlite3's `.recover`" if runtime.store_file else ""
    return f"No automatic backup is here. Run `toolcrib restore FILE` with one of your own{salvage}."


def _writable(runtime: Runtime) -> Iterator[Finding]:
    try:
        integrity.try_a_write(runtime.database)
    except ToolError as problem:
        verdict = "note" if problem.code == "timeout" else "FAILED"
        yield verdict, f"Search and export work, but nothing can be stored now. {problem.message}"


def _backups(runtime: Runtime, may_take_one: bool) -> Finding:
    backups = Backups(runtime.database, runtime.settings)
    if not backups.daily:
        cause = "the setting `backups` is 0" if runtime.settings.backups == 0 else "this is a team's store"
        return "note", f"No daily backup is taken here, since {cause}. `toolcrib backup FILE` takes one."
    try:
        if may_take_one:
            backups.keep_up()
    except ToolError as problem:
        return "note", f"Today's backup failed. {problem.message}"
    if not (kept := backups.folder.backups()):
        if not may_take_one:
            return "note", "There is no backup yet. A running server takes one each day, and so does `doctor --full`."
        return "ok", f"A daily backup goes to {backups.folder.path} once there are records"
    latest = max(kept, key=made_at)
    return "ok", f"Backups: {len(kept)}. The latest is from {local_time(made_at(latest))}: {latest}"


def _project(runtime: Runtime) -> Iterator[Finding]:
    caller = runtime.local_caller("cli")
    count = relatives.count(runtime.database, caller.project, caller.author)
    yield "ok", f"This is the project {caller.project}, with {count:,} records; you are {caller.author}"
    for relative in relatives.relatives(Records(runtime.database, Scope(caller.project, caller.author, ""))):
        yield "note", advice(relative)


def _hazards(database: SqliteDatabase) -> Iterator[Finding]:
    folder, move = database.path.parent, "Put TOOLCRIB_HOME on a local disk, or use PostgreSQL."
    if system := hazards.network_system(folder):
        risk = (
            "Its write-ahead log corrupts it if two machines use it at once."
            if database.is_wal()
            else "It keeps no write-ahead log there, so reads wait for writes, and it relies on the server's locks."
        )
        yield "note", f"The store is on a network disk ({system}). {risk} {move}"
    if hazards.has_wal_reset_bug() and database.is_wal():
        yield (
            "note",
            f"SQLite {sqlite3.sqlite_version} has a rare race in its write-ahead log, fixed in 3.51.3. toolcrib "
            "avoids it; other programs and earlier toolcrib releases that write to the store don't.",
        )
    if (free := shutil.disk_usage(folder).free) < _ROOM_WANTED * files.size_of(database.path):
        yield "note", f"Only {free:,} bytes are free in {folder}, too few for a backup or a purge. Free some space."


def _quoted(path: Path) -> str:
    return f'"{path}"' if " " in str(path) else str(path)
