"""Hook handlers that keep work in progress out of the way. Most events reach them, so they import little."""

from toolcrib.context import ReadContext, WriteContext
from toolcrib.core.events import Event, Source, Start
from toolcrib.kinds.error.archive import archive_stale, stale_errors
from toolcrib.kinds.error.edits import edited_by, with_edits


def note_edit(ctx: ReadContext, source: Source, event: Event) -> None:
    if (marks := edited_by(event)) and not set(marks) <= set(edited := ctx.session_state.get("edited", [])):
        ctx.session_state.set("edited", with_edits(edited, marks))


def archive_errors(ctx: WriteContext, source: Source, start: Start) -> None:
    if start.reason == "new" and not start.subagent and stale_errors(ctx.records):
        with ctx.change() as change:
            archive_stale(change)
