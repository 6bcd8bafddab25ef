"""Every hook that shows a record reports it here: nothing is said twice, and the person can see what was said."""

from collections.abc import Collection, Mapping

from toolcrib.clients.client import Answer
from toolcrib.context import ReadContext
from toolcrib.core.text import some_of
from toolcrib.store import showings
from toolcrib.store.clock import now

_COMPACTIONS = "compactions"
_MOST_RECORDS = 100
_REASON_CHARS = 200
_NAMED = 6


def show(
    ctx: ReadContext,
    occasion: str,
    text: str,
    reasons: Mapping[str, str],
    *,
    subagent: str = "",
    excerpts: Collection[str] = (),
    person: str | None = None,
) -> Answer:
    """Keep that `text` goes to the agent, and give the hook's answer.

    `reasons` says why each record is in it, by id, and must not quote the prompt. `excerpts` are the ids of those that
    may be shown again in full. The person is told the ids, unless `person` has another line or is empty.
    """
    if not text:
        return Answer()
    kept = {name: why[:_REASON_CHARS] for name, why in list(reasons.items())[:_MOST_RECORDS]}
    ctx.note_showing(
        showings.Showing(
            at=now(),
            session_id=ctx.caller.client_session,
            occasion=occasion,
            chars=len(text),
            reasons=kept,
            excerpts=[name for name in kept if name in excerpts],
            subagent=subagent,
            compactions=ctx.session_state.get(_COMPACTIONS, 0),
        )
    )
    if person is None:
        person = f"toolcrib recalled {some_of(list(kept), _NAMED)}." if kept else ""
    return Answer(text, person)


def already_shown(ctx: ReadContext, subagent: str = "") -> set[str]:
    """The ids of what this agent has in its context. The main thread has not seen what a subagent was told."""
    compactions = ctx.session_state.get(_COMPACTIONS, 0)
    return {
        name
        for showing in ctx.showings()
        if showing.subagent == subagent and (subagent or showing.compactions == compactions)
        for name in showing.reasons.keys() - showing.excerpts
    }


def forget_shown(ctx: ReadContext) -> None:
    """The main thread has lost its context, so everything may be shown again."""
    if already_shown(ctx):
        ctx.session_state.set(_COMPACTIONS, ctx.session_state.get(_COMPACTIONS, 0) + 1)
