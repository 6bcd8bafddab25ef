"""The import tool."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from toolcrib.clients import transcripts_at
from toolcrib.clients.transcript import Transcript
from toolcrib.context import WriteContext
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.memory.imports import landing, own_export
from toolcrib.modules.memory.imports.batch import Batch
from toolcrib.modules.memory.imports.history import History
from toolcrib.modules.memory.imports.sources import files_in, read_path
from toolcrib.modules.memory.imports.synonyms import merge_synonyms
from toolcrib.store.export import FORMAT
from toolcrib.store.records import Records

_SKIPPED_LISTED = 1000


@tool(outside=True, says="Import {file_path}", reads_file="file_path")
def write_memory_import(
    ctx: WriteContext,
    file_path: Annotated[str, Arg("A file or folder", max_length=4096)],
    dry_run: Annotated[bool, Arg("Only count")] = False,
    scope: Annotated[Literal["project", "global"] | None, Arg("Of memories; global for lme, else project")] = None,
    adopt: Annotated[bool, Arg("Put an export's records in this project, as yours")] = False,
    history: Annotated[bool, Arg("Find this project's transcripts, commits and ADRs; file_path is `.`")] = False,
) -> Result:
    """Import transcripts, Markdown, a toolcrib export, or files of ai-memory-core, lme or the MCP memory server.

    It adds nothing twice, names what it skipped, and can be undone.
    """
    path = ctx.files.resolve(file_path)
    run = History(ctx, dry_run)
    if history:
        if not (root := ctx.caller.root) or path not in (root, ctx.caller.start):
            raise ToolError("invalid_arguments", "'history' is this project's own. Give `.` as the 'file_path'.")
        run.take_project(root)
    elif transcripts := _transcripts(ctx, path):
        if scope == "global":
            raise ToolError("invalid_arguments", "A session belongs to its project. Leave out 'scope'.")
        run.take_transcripts(transcripts)
        run.take_notes("notes", files_in(path) if path.is_dir() else [])
    else:
        return _import_records(ctx, path, dry_run, scope, adopt)
    result = run.result("history" if history else "transcripts")
    return result | {"skipped": result["skipped"][:_SKIPPED_LISTED]}


def _transcripts(ctx: WriteContext, path: Path) -> list[Transcript]:
    if path.is_dir() and files_in(path) and not any(path.rglob("*.jsonl")):
        return []  # a folder of notes, and not worth opening every file below it
    found = []
    for transcript in transcripts_at(path):
        ctx.check_cancelled()
        for link in filter(Path.is_symlink, transcript.files()):
            ctx.files.resolve(str(link))
        found.append(transcript)
    return found


def _import_records(ctx: WriteContext, path: Path, dry_run: bool, scope: str | None, adopt: bool) -> Result:
    land: Callable[[Records], landing.Outcome]
    try:
        if header := own_export.header_of(ctx, path):
            if scope:
                raise ToolError("invalid_arguments", "An export's records keep their own scope. Leave out 'scope'.")
            batch = Batch(FORMAT)
            entries = own_export.read(ctx, path, header, batch, adopt)
            land, usable = partial(own_export.land, ctx, entries=entries, batch=batch), bool(entries)
        else:
            batch = read_path(ctx, path)
            batch.is_global = scope == "global" if scope else batch.is_global
            land, usable = partial(landing.land, batch=batch, caller=ctx.caller), bool(batch.items or batch.synonyms)
    except OSError as problem:
        raise ToolError("invalid_arguments", f"Can't read {str(path)[:200]}: {problem.strerror}.") from problem
    if batch.skipped and not usable:
        reasons = "; ".join(f"{each['where']}: {each['reason']}" for each in batch.skipped[:5])
        raise ToolError("invalid_arguments", f"Nothing in {path.name} could be imported. {reasons}")
    if dry_run:
        outcome = land(ctx.records)
    else:
        with ctx.change() as change:
            outcome = land(change)
    synonyms = 0
    if batch.synonyms:
        with batch.entry("synonyms"):
            synonyms = merge_synonyms(ctx.settings.home, batch, dry_run)
    ctx.note_redactions(batch.redacted)
    return {
        "format": batch.format,
        "dry_run": dry_run,
        "imported": outcome.added.total(),
        "by_kind": dict(outcome.added),
        "synonyms": synonyms,
        "already_present": outcome.already_present,
        "skipped_count": len(batch.skipped),
        "skipped": batch.skipped[:_SKIPPED_LISTED],
    }
