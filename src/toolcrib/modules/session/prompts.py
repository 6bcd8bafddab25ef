"""Finds the few records that bear on a prompt, and stays silent otherwise."""

from toolcrib.context import ReadContext
from toolcrib.kinds import KINDS
from toolcrib.recall.query import Hit, Query

_KINDS = tuple(name for name, kind in KINDS.items() if kind.on_prompt)
_EMBEDDING_WAIT_S = 1.0


def recalled(ctx: ReadContext, prompt: str) -> list[tuple[Hit, str]]:
    """Each with the reason for it."""
    from toolcrib.selection.bearing import bearing_on  # a brief without a task does without it
    from toolcrib.selection.periods import with_mention

    return bearing_on(ctx, *with_mention(Query(prompt, _KINDS, wait_s=_EMBEDDING_WAIT_S)))
