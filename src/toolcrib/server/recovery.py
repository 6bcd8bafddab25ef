"""`toolcrib backup` and `restore`. They are a person's commands and no tools."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from toolcrib.core.errors import ToolError
from toolcrib.server.runtime import Runtime, open_database
from toolcrib.store import jobs, listing
from toolcrib.store.backups import Backups, Folder, write_backup
from toolcrib.store.home import clear_derived_files
from toolcrib.store.recovery import checked_copy, is_store, restore_file, restore_rows
from toolcrib.store.sqlite import files
from toolcrib.store.sqlite.database import Unusable


class Restored(NamedTuple):
    store: str
    records: int
    kept: Path
    fault: str | None  # what was wrong with the store that was replaced


def backups_folder(runtime: Runtime) -> Folder:
    """The store need not open."""
    path = runtime.store_file
    return Folder.beside(path) if path else Backups(runtime.database, runtime.settings).folder


def back_up(runtime: Runtime, target: Path) -> None:
    _refuse_the_store_itself(runtime, target)
    if runtime.store_file and not runtime.store_file.exists():
        raise ToolError("not_found", f"There is no toolcrib store at {runtime.store_file} yet.")
    if target.is_dir():
        raise ToolError("invalid_arguments", f"{target} is a folder. Name the file to write.")
    if files.size_of(target) and not is_store(target):
        raise ToolError("invalid_arguments", f"{target} exists and is no toolcrib backup, so it is left as it is.")
    if any(files.beside(target, suffix).exists() for suffix in files.SIDE_FILES):
        raise ToolError("invalid_arguments", f"{target} has a journal beside it, so it is a store in use.")
    write_backup(runtime.database, target)


def restore(runtime: Runtime, backup: Path) -> Restored:
    if runtime.settings.mode == "auto":
        raise ToolError("permission_denied", "Auto mode replaces no store. A person can pass --mode interactive.")
    _refuse_the_store_itself(runtime, backup)
    path, folder, fault = runtime.store_file, backups_folder(runtime), None
    with folder.locked(), checked_copy(backup, folder.path) as source:
        unfinished = jobs.unfinished(source)
        try:
            with closing(open_database(runtime.store_location, settings=runtime.settings)) as target:
                if found := target.damage():
                    raise Unusable("upstream_error", found)
                kept = restore_rows(source, target, Backups(target, runtime.settings))
        except ToolError as problem:
            if not path or not (isinstance(problem, Unusable) or problem.code == "unsupported"):
                raise
            kept, fault = folder.new_path("unusable"), problem.message
            restore_file(source, path, kept)
    clear_derived_files(runtime.settings.home)
    for job, project in unfinished:  # when the backup was taken
        jobs.roll_back(runtime.database, job, project)
    return Restored(runtime.database.label, listing.total(runtime.database), kept, fault)


def _refuse_the_store_itself(runtime: Runtime, file: Path) -> None:
    store = runtime.store_file
    if store and file.resolve() in [files.beside(store.resolve(), suffix) for suffix in ("", *files.SIDE_FILES)]:
        raise ToolError("invalid_arguments", f"{file} is the store itself. Name another file.")
