"""Restores the brief after compaction, in a client that doesn't start the session again then."""

from toolcrib.clients.client import Answer
from toolcrib.context import ReadContext
from toolcrib.core.events import Compaction, Event, Source, Start

_OWED = "brief_owed"


def rebrief(ctx: ReadContext, source: Source, event: Event) -> str | Answer:
    """The next prompt or command is the first moment at which such a client's model listens."""
    is_compaction = isinstance(event, Compaction)
    if event.subagent or ctx.session_state.get(_OWED, False) == is_compaction:
        return ""
    ctx.session_state.set(_OWED, is_compaction)
    if isinstance(event, Compaction | Start):
        return ""
    from toolcrib.modules.session.recalling import on_start  # most commands never need it

    return on_start(ctx, source, Start(reason="compacted"))
