"""Says where this checkout's records are, when they are under another project's name."""

import shlex

from toolcrib.context import ReadContext
from toolcrib.store.relatives import REPLACED, Relative, count, relatives


def advice(relative: Relative, who: str = "join them") -> str:
    name, held = shlex.quote(relative.project), f"{relative.records:,} record{'s' * (relative.records != 1)}"
    return (
        f"The project {name}, which {relative.reason}, has {held}. "
        f"If it is this project, {who} with `toolcrib project merge {name} .`"
    )


def records_elsewhere(ctx: ReadContext, budget: int) -> str:
    """A line to append to the brief, until this project outgrows the other: some forks are meant to part."""
    if ctx.caller.remote or ctx.settings.project:
        return ""
    related = [each for each in relatives(ctx.records, ctx.caller.session) if each.reason != REPLACED]
    if not related or related[0].records < count(ctx.records.reader, ctx.scope.project, ctx.scope.author):
        return ""
    line = f"\ntoolcrib: {' '.join(advice(related[0], 'the user can join them').split())}"
    return line if len(line) <= budget / 2 else ""
