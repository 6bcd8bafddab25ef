"""Receipts for writes that waited in the spool. The session's next prompt brings them."""

from toolcrib.clients.client import Answer
from toolcrib.context import ReadContext
from toolcrib.core.events import Prompt, Source

_OWED = "receipts_owed"


def owe(ctx: ReadContext, receipt: Answer) -> None:
    ctx.session_state.set(_OWED, [*ctx.session_state.get(_OWED, []), [receipt.model, receipt.person]])


def give_owed(ctx: ReadContext, source: Source, prompt: Prompt) -> Answer | None:
    if prompt.subagent or not (owed := ctx.session_state.get(_OWED, [])):
        return None
    ctx.session_state.set(_OWED, [])
    return Answer("\n".join(model for model, _ in owed), " ".join(person for _, person in owed))
