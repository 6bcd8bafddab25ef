"""Notes and ADRs that a laptop has read. It sends the entries, and the team's server lands them."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, TypedDict

from toolcrib.capture.receiving import checked
from toolcrib.context import ReadContext, WriteContext
from toolcrib.core.errors import ToolError
from toolcrib.kinds import KINDS
from toolcrib.kinds.fields import Stamp
from toolcrib.modules.memory.imports import landing, markdown
from toolcrib.modules.memory.imports.batch import Batch, File
from toolcrib.modules.memory.imports.origins import TOOL, exists, file_of, origins
from toolcrib.modules.memory.imports.plan import Plan
from toolcrib.store.restore import arrivals

_KINDS = ("memory", "decision")
# No file gives these. They would pass a note off as the user's own rule, or tie it to any record.
_NOT_IMPORTED = {"stated", "superseded_by", "merged_into", "contradicts"}
_Path = Annotated[str, lambda path: len(path) <= 4096 and "\0" not in path]


class _Entry(TypedDict):
    where: _Path
    kind: Literal["memory", "decision"]
    text: str
    fields: dict[str, Any]
    status: str
    created_at: Stamp | None
    origin: _Path
    body: str
    is_adr: bool
    successor: int | None  # its place among the entries


class Notes(TypedDict):
    entries: list[_Entry]
    is_global: bool
    files: list[_Path]
    folders: list[_Path]
    damaged: list[_Path]
    present: list[_Path]


@dataclass
class _Landed(Plan):
    """What the server says that it did."""

    told: dict[str, int] = field(default_factory=dict)

    def counts(self) -> dict[str, int]:
        return self.told


def refuse_other_formats(batch: Batch) -> None:
    if batch.format not in ("", markdown.FORMAT):
        only = "A laptop imports transcripts, Markdown and ADRs."
        raise ToolError("unsupported", f"{only} Import {batch.format} files on a machine that has the store.")


def send(ctx: WriteContext, batch: Batch, dry_run: bool) -> Plan:
    refuse_other_formats(batch)
    places = {item.uuid: place for place, item in enumerate(batch.items)}
    plain = [name for name in _Entry.__annotations__ if name != "successor"]
    notes = {
        "entries": [
            {name: getattr(item, name) for name in plain}
            | {"successor": item.successor and places[item.successor.uuid]}
            for item in batch.items
        ],
        "is_global": batch.is_global,
        "files": list(batch.files),
        "folders": batch.folders,
        "damaged": sorted(batch.damaged),
        "present": [file for file in ctx.ask_team("imported_files") if exists(file, batch.root)],
    }
    answer = ctx.send_to_team("notes", notes=notes, dry_run=dry_run)
    for each in answer["skipped"]:
        batch.skip(each["where"], each["reason"])
    batch.unlisted += answer["unlisted"]
    return _Landed(
        Counter(answer["added"]), answer["already_present"], files=set(answer["files"]), told=answer["counts"]
    )


def imported_files(ctx: ReadContext) -> list[str]:
    arrived = (each.record for kind in _KINDS for each in arrivals(ctx.records, kind, TOOL))
    return sorted({file_of(origin) for record in arrived for origin in origins(record)})


def land(ctx: WriteContext, notes: Notes, dry_run: bool) -> dict[str, Any]:
    batch = _batch_of(notes)
    plan = landing.land(ctx, batch, dry_run, continued=True)
    counts = {"added": plan.added, "already_present": plan.already_present, "counts": plan.counts()}
    return counts | {"files": sorted(plan.files), "skipped": batch.skipped, "unlisted": batch.unlisted}


def _batch_of(notes: Notes) -> Batch:
    batch = Batch(markdown.FORMAT, notes["is_global"], folders=notes["folders"], present=set(notes["present"]))
    batch.files, batch.damaged = {origin: File(Path(origin)) for origin in notes["files"]}, set(notes["damaged"])
    items = {}
    for place, entry in enumerate(notes["entries"]):
        kind, batch.origin = KINDS[entry["kind"]], entry["origin"]
        with batch.entry(entry["where"]):
            checked(entry["status"], Annotated[str, kind.statuses.__contains__], "status")
            fields = {name: value for name, value in entry["fields"].items() if name not in _NOT_IMPORTED}
            checked(fields, kind.schema, kind.name)
            item = items[place] = batch.add(kind.name, entry["text"], fields, entry["created_at"], entry["status"])
            item.body, item.is_adr = entry["body"], entry["is_adr"]
    for place, item in items.items():
        item.successor = items.get(later) if (later := notes["entries"][place]["successor"]) is not None else None
    return batch
