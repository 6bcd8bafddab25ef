"""`toolcrib project merge`. It is a person's command and no tool."""

from dataclasses import dataclass, field
from pathlib import Path

from toolcrib.core.caller import Caller
from toolcrib.core.errors import ToolError
from toolcrib.core.inventory import did_you_mean
from toolcrib.kinds import KINDS
from toolcrib.kinds.memory import MEMORY, combined_fields
from toolcrib.server.runtime import Runtime
from toolcrib.store import audit, jobs, listing, relatives
from toolcrib.store.backups import Backups
from toolcrib.store.changes import Change, open_change
from toolcrib.store.projects import current_name, move_keys, rename
from toolcrib.store.records import FORGOTTEN, Record, Scope


@dataclass
class Merged:
    source: str
    target: str
    records: int = 0
    duplicates: dict[str, str] = field(default_factory=dict)  # each forgotten one, and the record that stands for it
    set_aside: list[str] = field(default_factory=list)
    backup: str | None = None


def merge(runtime: Runtime, caller: Caller, source: str, target: str) -> Merged:
    """Ids belong to the whole store, so each record keeps its own, with its links and history."""
    if caller.mode == "auto":
        raise ToolError("permission_denied", "Auto mode merges no projects. A person can pass --mode interactive.")
    database = runtime.database
    if current_name(database, target) != source:  # else it takes an earlier name back
        target = current_name(database, target)
    if target in (source, current_name(database, source)):
        raise ToolError("invalid_arguments", f"Both are the project {target} already.")
    Scope(target, "", "")  # refuses a name that can't be one
    if not (relatives.total(database, source) or relatives.folders(database, source)):
        close = did_you_mean(source, listing.project_names(database))
        raise ToolError("not_found", f"There is no project '{source}'.{close} See `toolcrib project list`.")
    merged, backups = Merged(source, target), Backups(database, runtime.settings)
    if backups.daily:
        with backups.folder.locked():
            merged.backup = str(backups.take("before-merge"))
    scope = Scope(source, caller.author, caller.session)
    with (
        jobs.none_running(database, source, target),  # a record must not give way to a twin that is then rolled back
        open_change(database, scope, "project merge", whole_store=True) as change,
    ):
        connection = change.connection
        merged.records = relatives.total(connection, source)
        if caller.project in (source, target):
            for folder in map(Path, relatives.folders(connection, source)):
                if not folder.exists():
                    move_keys(connection, source, folder, runtime.place.anchor)
        _settle_clashes(change, merged)
        rename(connection, source, target)
    audit.append(database, caller, "project merge", "allowed", 0, change_id=change.id)
    return merged


def _settle_clashes(change: Change, merged: Merged) -> None:
    """Two records of one key both stay, unless one says nothing that the other doesn't."""
    held: dict[tuple[str, str, str], list[Record]] = {}
    for record in relatives.keyed_records(change.connection, merged.target):
        held.setdefault(_slot(record), []).append(record)
    for record in relatives.keyed_records(change.connection, merged.source):
        kind, rivals = KINDS.get(record.kind), held.get(_slot(record), [])
        rival = next((each for each in rivals if each.status == record.status), None)
        if not (kind and rival):
            continue
        if kind.displaced:
            if kind.is_current(record):
                merged.set_aside.append(change.revise(record, status=kind.displaced).id)
        elif record.text in rival.text or rival.text in record.text or kind.key_of:
            rivals.remove(rival)
            lesser, kept = sorted((record, rival), key=lambda each: len(each.text))
            _forget_for(change, lesser, kept)
            merged.duplicates[lesser.id] = kept.id


def _forget_for(change: Change, duplicate: Record, kept: Record) -> None:
    if duplicate.kind == MEMORY.name:
        MEMORY.revise(change, kept, combined_fields(kept.fields, duplicate.fields))
        MEMORY.revise(change, duplicate, {"merged_into": kept.uuid}, status=FORGOTTEN)
    else:  # under its key, a forgotten record would stop capture from keeping the other up to date
        change.revise(duplicate, status=FORGOTTEN, key="")


def _slot(record: Record) -> tuple[str, str, str]:
    is_private = record.kind in KINDS and KINDS[record.kind].private
    return record.kind, record.key, record.author if is_private else ""
