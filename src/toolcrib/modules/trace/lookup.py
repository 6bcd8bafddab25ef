"""Searching one registry with the shared ranking."""

from toolcrib.context import ReadContext
from toolcrib.recall.service import Query
from toolcrib.store.records import FORGOTTEN, Record

NOTE_CHARS = 10_000
# Below this the ranking's best is merely the least unrelated.
_RELEVANT = 0.15
_SHARE_OF_BEST = 0.6
_ALIKE = 0.25  # any two error messages have something in common
_SHORTEST_FRAGMENT = 3


def look_up(
    ctx: ReadContext, kind: str, text: str, limit: int, is_message: bool = False
) -> list[tuple[Record, float | None]]:
    """The record with this id, then the ranking's relevant hits, then those that merely hold the text.

    The last kind has no score. It finds a fragment, such as `ECONN` or `2339`, that is no word.
    """
    text = text.strip()
    named = None if text.isdigit() else ctx.records.find(text[:100], kind)
    found: dict[str, tuple[Record, float | None]] = {}
    if named and named.status != FORGOTTEN:
        found[named.uuid] = (named, None)
    hits = ctx.recall.search(ctx.records, Query(text, kinds=[kind], limit=limit), ctx.notice)
    # The best match for an error message is itself, which says nothing of how good the rest are.
    floor = _ALIKE if is_message else max([_RELEVANT, *(_SHARE_OF_BEST * hit.score for hit in hits)])
    for hit in hits:
        if hit.effective_score >= floor or text.casefold() in hit.record.text.casefold():
            found.setdefault(hit.record.uuid, (hit.record, round(hit.score, 3)))
    if len(found) < limit and len(text) >= _SHORTEST_FRAGMENT:
        for record in ctx.records.containing(kind, text, limit):
            found.setdefault(record.uuid, (record, None))
    return list(found.values())[:limit]
