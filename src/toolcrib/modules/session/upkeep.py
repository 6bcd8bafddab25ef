"""Hook handlers that keep work in progress out of the way. Most events reach them, so they import little."""

from toolcrib.context import ReadContext, WriteContext
from toolcrib.core.events import Event, Source, Start
from toolcrib.kinds.error import ERROR, UNRESOLVED
from toolcrib.kinds.error.archive import archive_stale, stale_errors
from toolcrib.kinds.error.edits import edited_by, with_edits
from toolcrib.store import marks
from toolcrib.store.clock import local_date, now

_SWEPT = "errors_archived"


def note_edit(ctx: ReadContext, source: Source, event: Event) -> None:
    if (new := edited_by(event)) and not set(new) <= set(edited := ctx.session_state.get("edited", [])):
        ctx.session_state.set("edited", with_edits(edited, new))


def archive_errors(ctx: WriteContext, source: Source, start: Start) -> None:
    """Once a day, since it reads every old error that is unresolved, and those only grow in number."""
    today = str(local_date(now()))
    if start.reason != "new" or start.subagent or marks.get(ctx.records, _SWEPT) == today:
        return
    if ctx.records.newest(ERROR.name, 1, [UNRESOLVED]):
        has_stale = bool(stale_errors(ctx.records))  # looked for before other writers have to wait
        with ctx.change() as change:
            if has_stale:
                archive_stale(change)
            marks.put(change, {_SWEPT: today})
