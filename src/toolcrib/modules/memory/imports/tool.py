"""The import tool."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal

from toolcrib.context import WriteContext
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.memory.imports import landing, own_export
from toolcrib.modules.memory.imports.batch import Batch
from toolcrib.modules.memory.imports.sources import read_path
from toolcrib.modules.memory.imports.synonyms import merge_synonyms
from toolcrib.store.export import FORMAT
from toolcrib.store.records import Records

_SKIPPED_LISTED = 1000


@tool(outside=True)
def write_memory_import(
    ctx: WriteContext,
    file_path: Annotated[str, Arg("A file or folder", max_length=4096)],
    dry_run: Annotated[bool, Arg("Only count")] = False,
    scope: Annotated[Literal["project", "global"] | None, Arg("Of memories; global for lme, else project")] = None,
    adopt: Annotated[bool, Arg("Put an export's records in this project, as yours")] = False,
) -> Result:
    """Import Markdown notes, a toolcrib export, or the files of ai-memory-core, lme or the MCP memory server.

    It adds nothing twice, names what it skipped, and can be undone.
    """
    path = ctx.files.resolve(file_path)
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
        raise ToolError("invalid_arguments", f"Can't read {file_path[:200]}: {problem.strerror}.") from problem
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
