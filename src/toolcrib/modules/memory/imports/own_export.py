"""Restores toolcrib's own export. It is read a line at a time, so that a store of any size can come back."""

import io
import json
import sys
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from toolcrib.context import ReadContext, WriteContext
from toolcrib.core.errors import ToolError
from toolcrib.kinds import KINDS
from toolcrib.modules.memory.imports.batch import Batch, Unusable
from toolcrib.modules.memory.imports.entries import cleaned, json_lines
from toolcrib.modules.memory.imports.export_shapes import check_record
from toolcrib.modules.memory.imports.plan import Plan
from toolcrib.store.export import FORMAT, FORMAT_VERSION
from toolcrib.store.jobs import SMALL, Job
from toolcrib.store.projects import current_name
from toolcrib.store.records import FORGOTTEN, GLOBAL, Record, Records
from toolcrib.store.restore import Restorer, arrival_was_undone, is_key_held, stored_as
from toolcrib.store.secrets import redact

_ANY_SIZE = sys.maxsize
_HEADER_BYTES = 65_536
_CONTENT = ("text", "fields", "status", "key")

_Line = tuple[str, dict[str, Any] | None]  # its place, and its record unless it was skipped


def header_of(ctx: ReadContext, path: Path) -> dict[str, Any] | None:
    if path.is_dir():
        return None
    with ctx.files.open(str(path), _ANY_SIZE) as file:
        start = file.read(_HEADER_BYTES).decode("utf-8-sig", "replace")
    try:
        header, _ = json.JSONDecoder().raw_decode(start.lstrip())
    except (ValueError, RecursionError):
        return None
    return header if isinstance(header, dict) and header.get("format") == FORMAT else None


def restore(
    ctx: WriteContext, path: Path, header: dict[str, Any], batch: Batch, adopt: bool, dry_run: bool
) -> tuple[Plan, bool]:
    """Also returns whether any line held a record that the caller may import."""
    if header.get("version") != FORMAT_VERSION:
        raise ToolError("unsupported", f"{path.name} is an export in another version's format. Upgrade toolcrib.")
    promised = header["records"] if isinstance(header.get("records"), int) else 0
    outcome = Plan()
    with io.TextIOWrapper(ctx.files.open(str(path), _ANY_SIZE), "utf-8-sig") as file:
        reader = partial(_Reader, ctx, file, path.name, promised, adopt)
        lines = reader(batch)
        try:
            if dry_run:
                for where, entry in lines:
                    if entry:
                        _is_new(ctx, ctx.records, where, entry, batch, outcome)
            else:
                small = len(list(islice(filter(str.strip, file), SMALL + 2))) <= SMALL + 1  # with the header
                with ctx.job(small, whole_store=_reaches_beyond(ctx, reader(Batch()))) as job:
                    _write(ctx, job, lines, batch, outcome)
        except UnicodeDecodeError as problem:
            raise ToolError("unsupported", f"{path.name} is not UTF-8 text. Save it as UTF-8.") from problem
    if lines.count < promised:
        # First, so that it is listed however many entries were skipped.
        reason = f"it should hold {promised:,} records, but {lines.count:,} could be read; it may be cut short"
        batch.skipped.insert(0, {"where": path.name, "reason": reason})
    if lines.elsewhere:
        ctx.notice(
            f"{lines.elsewhere:,} records are of other projects or authors, and are not seen here. "
            "To make them yours, in this project, import with --adopt. If they are stored already, join their "
            "project to this one with `toolcrib project merge`."
        )
    return outcome, bool(lines.usable)


class _Reader:
    """One pass over the file. Each record is checked, redacted and given the project and author that it will have."""

    def __init__(self, ctx: ReadContext, file: TextIO, name: str, promised: int, adopt: bool, batch: Batch) -> None:
        self._ctx, self._file, self._name = ctx, file, name
        self._promised, self._adopt, self._batch = promised, adopt, batch
        self._current_name = cache(partial(current_name, ctx.records.reader))
        self.count = self.usable = self.elsewhere = 0

    def __iter__(self) -> Iterator[_Line]:
        self._file.seek(0)
        for where, value in json_lines(self._file, self._name, self._batch):
            if isinstance(value, dict) and value.get("format") == FORMAT:
                continue
            self._ctx.progress(self.count, max(self.count, self._promised), "records")
            self.count += 1
            entry = None
            with self._batch.entry(where):
                entry = self._placed(_checked(value, self._batch))
            yield where, entry

    def _placed(self, entry: dict[str, Any]) -> dict[str, Any]:
        caller = self._ctx.caller
        if self._adopt:
            _adopt(self._ctx, entry)
        entry["project"] = self._current_name(entry["project"])
        seen_here = _is_seen(self._ctx, entry["kind"], entry["project"], entry["author"])
        # The gate of this project says nothing about another's, so only a person may write there.
        if not (caller.person or (seen_here and entry["author"] == caller.author)):
            raise Unusable("it is another project's or author's; adopt it, or run `toolcrib import`")
        if not caller.person and _is_vouched_for(entry):  # anyone can write a file
            raise Unusable("it holds an approval, which only a person may bring in; run `toolcrib import`")
        self.usable += 1
        self.elsewhere += not seen_here
        return entry


def _write(ctx: WriteContext, job: Job, lines: Iterable[_Line], batch: Batch, outcome: Plan) -> None:
    restorer = Restorer()
    for where, entry in lines:
        change = job.step()  # at a skipped line too, or a long run of those would keep other writers out
        if not entry:
            continue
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


def _reaches_beyond(ctx: WriteContext, lines: Iterable[_Line]) -> bool:
    """Whether it must lock other projects: it writes records that the caller doesn't see, or brings one here."""
    if not (ctx.caller.person and ctx.database.shared):  # a local store has one lock for all
        return False
    for entry in (entry for _, entry in lines if entry):
        if not _is_seen(ctx, entry["kind"], entry["project"], entry["author"]):
            return True
        stored = stored_as(ctx.records.reader, entry["uuid"])
        if stored and stored.status == FORGOTTEN and not _is_seen(ctx, stored.kind, stored.project, stored.author):
            return True
    return False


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
