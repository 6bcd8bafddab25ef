"""Reads toolcrib's own export, and decides where each of its records goes."""

import json
from pathlib import Path
from typing import Any

from toolcrib.context import ReadContext, WriteContext
from toolcrib.core.errors import ToolError
from toolcrib.kinds import KINDS
from toolcrib.modules.memory.imports.batch import Batch, Unusable
from toolcrib.modules.memory.imports.entries import cleaned, json_lines
from toolcrib.modules.memory.imports.export_shapes import check_record
from toolcrib.modules.memory.imports.plan import Plan
from toolcrib.store.export import FORMAT, FORMAT_VERSION
from toolcrib.store.jobs import SMALL
from toolcrib.store.projects import current_name
from toolcrib.store.purge import in_any_project
from toolcrib.store.records import FORGOTTEN, GLOBAL, Record, Records
from toolcrib.store.restore import Restorer, arrival_was_undone, is_key_held, stored_as
from toolcrib.store.secrets import redact

# A store may outgrow the limit for other files, and whatever was exported must be importable.
_EXPORT_BYTES = 2**31
_HEADER_BYTES = 65_536
_CONTENT = ("text", "fields", "status", "key")

Located = list[tuple[str, dict[str, Any]]]


def header_of(ctx: ReadContext, path: Path) -> dict[str, Any] | None:
    if path.is_dir():
        return None
    with ctx.files.open(str(path), _EXPORT_BYTES) as file:
        start = file.read(_HEADER_BYTES).decode("utf-8-sig", "replace")
    try:
        header, _ = json.JSONDecoder().raw_decode(start.lstrip())
    except (ValueError, RecursionError):
        return None
    return header if isinstance(header, dict) and header.get("format") == FORMAT else None


def read(ctx: ReadContext, path: Path, header: dict[str, Any], batch: Batch, adopt: bool) -> Located:
    if header.get("version") != FORMAT_VERSION:
        raise ToolError("unsupported", f"{path.name} is an export in another version's format. Upgrade toolcrib.")
    entries: Located = []
    lines = elsewhere = 0
    for where, value in json_lines(ctx.files.read_text(str(path), _EXPORT_BYTES), path.name, batch):
        ctx.check_cancelled()
        if isinstance(value, dict) and value.get("format") == FORMAT:
            continue
        lines += 1
        with batch.entry(where):
            entry = _checked(value, batch)
            if adopt:
                _adopt(ctx, entry)
            entry["project"] = current_name(ctx.records.reader, entry["project"])
            seen_here = _is_seen(ctx, entry["kind"], entry["project"], entry["author"])
            # The gate of this project says nothing about another's, so only a person may write there.
            if not (ctx.caller.person or (seen_here and entry["author"] == ctx.caller.author)):
                raise Unusable("it is another project's or author's; adopt it, or run `toolcrib import`")
            if not ctx.caller.person and _is_vouched_for(entry):  # anyone can write a file
                raise Unusable("it holds an approval, which only a person may bring in; run `toolcrib import`")
            elsewhere += not seen_here
            entries.append((where, entry))
    if isinstance(promised := header.get("records"), int) and lines < promised:
        batch.skip(path.name, f"it should hold {promised:,} records, but {lines:,} could be read; it may be cut short")
    if elsewhere:
        ctx.notice(
            f"{elsewhere:,} records are of other projects or authors, and are not seen here. "
            "To make them yours, in this project, import with --adopt. If they are stored already, join their "
            "project to this one with `toolcrib project merge`."
        )
    return entries


def land(ctx: WriteContext, entries: Located, batch: Batch, dry_run: bool) -> Plan:
    outcome = Plan()
    if dry_run:
        for where, entry in entries:
            ctx.check_cancelled()
            _is_new(ctx, ctx.records, where, entry, batch, outcome)
        return outcome
    restorer, done = Restorer(), 0
    with ctx.job(small=len(entries) <= SMALL, whole_store=_reaches_beyond(ctx, entries)) as job:
        for change, chunk in job.chunks(entries):
            ctx.progress(done, len(entries), "records")
            done += len(chunk)
            for where, entry in chunk:
                is_new, stored = _is_new(ctx, change, where, entry, batch, outcome)
                if not is_new:
                    change.rely_on([entry["uuid"]])
                    continue
                kind = KINDS[entry["kind"]]
                displaces = kind.displaced and entry["status"] in kind.current and is_key_held(change.reader, entry)
                record = restorer.bring_back(change, stored, entry) if stored else restorer.add(change, entry)
                if displaces:
                    change.revise(record, status=kind.displaced)
        restorer.finish(job.last_step())
    return outcome


def _reaches_beyond(ctx: ReadContext, entries: Located) -> bool:
    """Whether landing them writes records that the caller doesn't see, or brings such a record here."""
    if not ctx.caller.person:
        return False
    stored = in_any_project(ctx.records.reader, [entry["uuid"] for _, entry in entries])
    owners = {(entry["kind"], entry["project"], entry["author"]) for _, entry in entries}
    owners |= {(each.kind, each.project, each.author) for each in stored if each.status == FORGOTTEN}
    return not all(_is_seen(ctx, *owner) for owner in owners)


def _is_new(
    ctx: ReadContext, records: Records, where: str, entry: dict[str, Any], batch: Batch, outcome: Plan
) -> tuple[bool, Record | None]:
    """Counts the entry. Also returns the record with its UUID, which for a new one is what an undo left."""
    stored = stored_as(records.reader, entry["uuid"])
    if not stored or (
        stored.kind == entry["kind"]
        and entry["status"] != FORGOTTEN
        and (ctx.caller.person or _is_seen(ctx, stored.kind, stored.project, stored.author))
        and arrival_was_undone(records.reader, stored)
    ):
        outcome.added[entry["kind"]] += 1
        return True, stored
    if all(getattr(stored, name) == entry[name] for name in ("text", "fields", "project")):
        outcome.already_present += 1
    else:
        batch.skip(
            where, f"it is here as {stored.id}, with other details or in another project; that was left as it is"
        )
    return False, stored


def _checked(value: Any, batch: Batch) -> dict[str, Any]:
    if not isinstance(value, dict) or not isinstance(value.get("history"), list):
        raise Unusable("it is no record with a history")
    # Version by version, because the limit on size holds for each and a history has none.
    entry: dict[str, Any] = cleaned(value | {"history": []}) | {
        "history": [cleaned(version) for version in value["history"]]
    }
    check_record(entry)
    entry["history"] = [
        {name: each[name] for name in ("change", *_CONTENT) if name in each} for each in entry["history"]
    ]
    if not KINDS[entry["kind"]].running:  # else it may have been amended since its last version
        entry["history"][-1] = {"change": entry["history"][-1]["change"]}
    for version in (entry, *entry["history"]):
        version |= {name: redact(version[name], batch.redacted) for name in ("text", "fields") if name in version}
        if "text" in version and (key_of := KINDS[entry["kind"]].key_of):
            version["key"] = key_of(version["text"])
    return entry


def _is_vouched_for(entry: dict[str, Any]) -> bool:
    versions = (entry, *entry["history"])
    return any(version.get("fields", {}).get(name) for version in versions for name in KINDS[entry["kind"]].vouched)


def _adopt(ctx: ReadContext, entry: dict[str, Any]) -> None:
    caller = ctx.caller
    entry |= {"author": caller.author, "project": entry["project"] and caller.project}
    kind = KINDS[entry["kind"]]
    for version in (entry, *entry["history"]) if kind.keyed_by else ():
        version["key"] = kind.owner_key(caller.author, caller.worktree)


def _is_seen(ctx: ReadContext, kind: str, project: str, author: str) -> bool:
    if author == ctx.caller.author:
        return project in (ctx.caller.project, GLOBAL)
    return project == ctx.caller.project and not KINDS[kind].private
