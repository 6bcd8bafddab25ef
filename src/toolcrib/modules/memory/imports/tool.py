"""The import tool."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from toolcrib.clients import transcripts_at
from toolcrib.clients.transcript import Transcript
from toolcrib.context import WriteContext
from toolcrib.core.errors import ToolError
from toolcrib.core.text import some_of
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.memory.imports import earlier, from_laptop, landing, own_export
from toolcrib.modules.memory.imports.batch import Batch
from toolcrib.modules.memory.imports.folders import Listing, holds_notes, listing
from toolcrib.modules.memory.imports.history import History
from toolcrib.modules.memory.imports.sources import read_files, read_path
from toolcrib.modules.memory.imports.synonyms import merge_synonyms
from toolcrib.store.export import FORMAT
from toolcrib.store.pacing import sharing_the_interpreter


@tool(outside=True, says="Import {file_path}", reads_file="file_path")
def write_memory_import(
    ctx: WriteContext,
    file_path: Annotated[str, Arg("A file or folder", max_length=4096)],
    dry_run: Annotated[bool, Arg("Only count")] = False,
    scope: Annotated[Literal["project", "global"] | None, Arg("Of memories; global for lme, else project")] = None,
    adopt: Annotated[bool, Arg("Put an export's records in this project, as yours")] = False,
    history: Annotated[bool, Arg("Find this project's transcripts, commits and ADRs; file_path is `.`")] = False,
    mend: Annotated[bool, Arg("Re-read this folder's files that version 0.1 imported")] = False,
) -> Result:
    """Import transcripts, Markdown, ADRs, a toolcrib export, or files of ai-memory-core, lme or the MCP memory server.

    A file imported again replaces what it said. It names what it skipped, and can be undone.
    """
    path = ctx.files.resolve(file_path)
    run = History(ctx, dry_run)
    if mend and ctx.on_laptop:
        raise ToolError("unsupported", "Notes can't be mended from a laptop. Do it where the store is.")
    if mend:
        return _import_records(ctx, path, dry_run, scope, adopt, _to_mend(ctx, path))
    if history:
        if not (root := ctx.caller.root) or path not in (root, ctx.caller.start):
            raise ToolError("invalid_arguments", "'history' is this project's own. Give `.` as the 'file_path'.")
        run.take_project(root)
    elif transcripts := _transcripts(ctx, path, run):
        if scope == "global":
            raise ToolError("invalid_arguments", "A session belongs to its project. Leave out 'scope'.")
        run.take_transcripts(transcripts)
        if path.is_dir():
            run.take_notes("notes", listing(path, only=("memory",)), [])
    else:
        return _import_records(ctx, path, dry_run, scope, adopt, unread=run.unread())
    _offer_mending(ctx, dry_run)
    return run.result("history" if history else "transcripts")


def _transcripts(ctx: WriteContext, path: Path, run: History) -> list[Transcript]:
    if path.is_dir() and holds_notes(path) and not any(path.rglob("*.jsonl")):
        return []  # a folder of notes, and not worth opening every file below it
    found = []
    for transcript in transcripts_at(path, run.skip):
        ctx.check_cancelled()
        for link in filter(Path.is_symlink, transcript.files()):
            ctx.files.resolve(str(link))
        found.append(transcript)
    return found


def _to_mend(ctx: WriteContext, folder: Path) -> Listing:
    if not folder.is_dir():
        raise ToolError("invalid_arguments", "'mend' takes a folder. To mend one file's notes, import that file.")
    return Listing(earlier.files_behind(ctx.records, folder))


def _offer_mending(ctx: WriteContext, dry_run: bool, tried: bool = False) -> None:
    if not dry_run and (counts := earlier.unmended(ctx.records)):
        ctx.notice(earlier.offer(counts, tried))


def _nothing_in(folder: Path, unread: Sequence[dict[str, str]]) -> ToolError:
    if not unread:
        held = "no transcripts, no ai-memory-core files and no Markdown"
        return ToolError("not_found", f"{folder} holds {held}. Name the file itself.")
    causes = some_of([f"{Path(each['where']).relative_to(folder)} ({each['reason']})" for each in unread], 5)
    advice = "If one is in another format, name that file itself."
    return ToolError("not_found", f"No file in {folder} could be read as a transcript: {causes}. {advice}")


@sharing_the_interpreter()
def _import_records(
    ctx: WriteContext,
    path: Path,
    dry_run: bool,
    scope: str | None,
    adopt: bool,
    mended: Listing | None = None,
    unread: Sequence[dict[str, str]] = (),
) -> Result:
    """`unread` are the files that were tried as transcripts, with why each failed."""
    try:
        if header := own_export.header_of(ctx, path):
            if scope:
                raise ToolError("invalid_arguments", "An export's records keep their own scope. Leave out 'scope'.")
            batch = Batch(FORMAT)
            if ctx.on_laptop:
                from_laptop.refuse_other_formats(batch)
            outcome, usable = own_export.restore(ctx, path, header, batch, adopt, dry_run)
        else:
            batch = read_files(ctx, mended, [], scope) if mended else read_path(ctx, path, scope)
            usable = bool(batch.items or batch.synonyms)
            outcome = (from_laptop.send if ctx.on_laptop else landing.land)(ctx, batch, dry_run)
    except OSError as problem:
        raise ToolError("invalid_arguments", f"Can't read {str(path)[:200]}: {problem.strerror}.") from problem
    if not (usable or mended or any(outcome.counts().values())):
        reasons = "; ".join(f"{each['where']}: {each['reason']}" for each in batch.skipped[:5])
        if path.is_dir() and not (batch.files or batch.damaged):
            raise _nothing_in(path, unread)
        if reasons:
            raise ToolError("invalid_arguments", f"Nothing in {path.name} could be imported. {reasons}")
    _offer_mending(ctx, dry_run, tried=bool(mended))
    synonyms = 0
    if batch.synonyms:
        with batch.entry("synonyms"):
            synonyms = merge_synonyms(ctx.settings.home, batch, dry_run)
    ctx.note_redactions(batch.redacted)
    return {
        "format": batch.format or "markdown",
        "dry_run": dry_run,
        "imported": outcome.added.total(),
        "by_kind": dict(outcome.added),
        "synonyms": synonyms,
        "already_present": outcome.already_present,
        **outcome.counts(),
        "skipped_count": len(batch.skipped) + batch.unlisted,
        "skipped": batch.skipped,
    }
