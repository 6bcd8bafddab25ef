"""`toolcrib purge`. It has no undo, so it is a person's command and no tool."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from toolcrib.capture.storing import bar_from_return
from toolcrib.core.caller import Caller
from toolcrib.core.errors import ToolError
from toolcrib.kinds import KINDS, follow
from toolcrib.kinds.kind import common_fields
from toolcrib.kinds.session import SESSION
from toolcrib.server.hooks import empty_spool
from toolcrib.server.runtime import Runtime
from toolcrib.store import audit, home, jobs, links
from toolcrib.store.backup_purge import Reached, Test, backups_holding, holds_records, holds_text, purge_backups
from toolcrib.store.backups import Backups
from toolcrib.store.changes import Change, open_change
from toolcrib.store.database import Database
from toolcrib.store.erasure import Erased, Eraser, erase_text, refuse_a_records_uuid
from toolcrib.store.projects import current_name
from toolcrib.store.purge import erase, erase_proposed, in_any_project, wordings
from toolcrib.store.records import FORGOTTEN, Record, Records, Scope


@dataclass
class Report:
    purged: list[str] = field(default_factory=list)  # the ids of the records that went, or that lost the text
    rows: dict[str, int] = field(default_factory=dict)  # that lost the text, by table
    files: list[str] = field(default_factory=list)
    backups: list[str] = field(default_factory=list)
    deleted_backups: list[str] = field(default_factory=list)
    remains: list[str] = field(default_factory=list)  # the names and settings that still hold the text


class _DryRun(Exception):
    pass


def purge_records(runtime: Runtime, caller: Caller, ids: list[str], forgotten: bool, dry_run: bool = False) -> Report:
    _prepare(runtime, caller, dry_run)
    scope = Scope(current_name(runtime.database, caller.project), caller.author, caller.session)
    with jobs.none_running(runtime.database, scope.project):  # what an unfinished job forgot may yet come back
        return _purge_records(runtime, caller, scope, ids, forgotten, dry_run)


def _purge_records(
    runtime: Runtime, caller: Caller, scope: Scope, ids: list[str], forgotten: bool, dry_run: bool
) -> Report:
    database = runtime.database
    view = Records(database, scope)
    named = [_standing_for(view, view.get(name, forgotten=True)) for name in ids]
    records = _with_twins(view, named + (view.forgotten() if forgotten else []))
    if dry_run:
        return Report([record.id for record in records])
    uuids, texts = [record.uuid for record in records], wordings(database, records)
    in_backup = partial(_erase_in_backup, scope, uuids, texts)
    with _purging(runtime, caller, holds_records(uuids, texts) if uuids else None, in_backup) as report:
        with open_change(database, scope, "purge", whole_store=True) as change:
            report.purged = [record.id for record in _erase(change, uuids)]
        sessions = [each.fields["session_id"] for each in records if each.fields.get("session_id")]
        home.drop_waiting_writes(runtime.settings.home, [*sessions, *texts])
    return report


def purge_text(runtime: Runtime, caller: Caller, text: str, dry_run: bool = False) -> Report:
    """From every project."""
    eraser, folder = Eraser(text), runtime.settings.home
    _prepare(runtime, caller, dry_run)
    refuse_a_records_uuid(runtime.database, eraser)
    files = home.holding(folder, eraser, "made", "json")
    if dry_run:
        backups = backups_holding(Backups(runtime.database, runtime.settings).folder, holds_text(eraser))
        report, erased = Report(backups=_names(backups)), _erase_text(eraser, runtime.database, dry_run=True)
    else:
        with _purging(runtime, caller, holds_text(eraser), partial(_erase_text, eraser)) as report:
            home.erase_from_files(folder, eraser)  # first, since a write that still waits may be stored at any moment
            erased = _erase_text(eraser, runtime.database)
    report.purged, report.rows, report.files = erased.records, erased.rows, _names(files)
    report.remains = sorted(erased.remains) + _names(
        home.holding(folder, eraser, "settings", *() if dry_run else ["json"])
    )
    return report


def _prepare(runtime: Runtime, caller: Caller, dry_run: bool) -> None:
    if dry_run:
        return
    if caller.mode == "auto":
        raise ToolError("permission_denied", "Auto mode erases nothing. A person can pass --mode interactive.")
    empty_spool(runtime)


@contextmanager
def _purging(
    runtime: Runtime, caller: Caller, holds: Test | None, erase: Callable[[Database], object]
) -> Iterator[Report]:
    """The backups come first, so that a purge that is interrupted can be run again."""
    started, backups = time.perf_counter(), Backups(runtime.database, runtime.settings)
    with backups.purging():
        reached = purge_backups(backups.folder, holds, erase) if holds else Reached([], [])
        yield Report(backups=_names(reached.purged), deleted_backups=_names(reached.deleted))
    home.clear_derived_files(runtime.settings.home)
    runtime.database.scrub()
    audit.append(runtime.database, caller, "purge", "allowed", time.perf_counter() - started)


def _erase(change: Change, uuids: Collection[str]) -> list[Record]:
    found = change.by_uuid(uuids)
    records = [found[uuid] for uuid in uuids if uuid in found]
    # A session without a key is a duplicate from a merge of projects. What it taught stays with the other.
    records += follow(change, [each for each in records if each.key or each.kind != SESSION.name], erasing=True)
    erase(change, records)
    bar_from_return(change, records)
    return records


def _erase_in_backup(scope: Scope, uuids: Collection[str], texts: Collection[str], backup: Database) -> None:
    """The records may have been another project's then."""
    for project, author in {(each.project, each.author) for each in in_any_project(backup, uuids)}:
        with open_change(backup, Scope(project or scope.project, author, scope.session), "purge") as change:
            _erase(change, uuids)
    with backup.writing() as connection:
        erase_proposed(connection, texts)


def _erase_text(eraser: Eraser, database: Database, dry_run: bool = False) -> Erased:
    key_makers = {name: kind.key_of for name, kind in KINDS.items() if kind.key_of}
    with suppress(_DryRun), database.writing() as connection:
        erased = erase_text(connection, database.shared, eraser, key_makers)
        if dry_run:
            raise _DryRun
    return erased


def _standing_for(view: Records, record: Record) -> Record:
    """The id of a merged memory leads to the one that holds its words."""
    seen = {record.uuid}
    while record.status == FORGOTTEN and (uuid := common_fields(record)["merged_into"]) and uuid not in seen:
        seen.add(uuid)
        record = view.find(uuid) or record
    return record


def _with_twins(view: Records, records: list[Record]) -> list[Record]:
    found = fresh = {record.uuid: record for record in records}
    while fresh:
        twins = links.holders(view, "merged_into", fresh)
        fresh = {each.uuid: each for each in twins if each.status == FORGOTTEN and each.uuid not in found}
        found = found | fresh
    return list(found.values())


def _names(paths: list[Path]) -> list[str]:
    return list(map(str, paths))
