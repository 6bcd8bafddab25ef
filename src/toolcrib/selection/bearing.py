"""The few records that bear on a question, by its subject and by the days that it names."""

import re
from dataclasses import replace

from toolcrib.context import ReadContext
from toolcrib.kinds import KINDS
from toolcrib.kinds.commit import COMMIT
from toolcrib.kinds.session import SESSION, has_subject
from toolcrib.recall.query import Hit, Query
from toolcrib.selection import periods
from toolcrib.selection.mentions import Mention
from toolcrib.selection.restraint import is_own_session, still_standing, strong_hits
from toolcrib.selection.subjects import names_a_subject

_LOOKED_AT = 30
_MOST_LISTED = 5  # of captured work, and as many written records
_MOST_DATED = 3
_DATED_FLOOR = 0.4
_NEAR_THE_BEST = 0.75
# "That was good work today" asks for nothing.
_ASKS = re.compile(
    r"\?|\b(?:what|which|where|summar\w+|recap|remind|list|show|tell|catch|continue|carry|resume|pick|finish|standup)\b",
    re.IGNORECASE,
)
# Many rules begin with this word too, and it is the subject of neither.
_REMEMBER = re.compile(r"\bremember(?=[:,]| (?:when|that|how|what|why|to|the)\b)", re.IGNORECASE)


def bearing_on(
    ctx: ReadContext, query: Query, mention: Mention | None, deliberate: bool = False
) -> list[tuple[Hit, str]]:
    """Each with the reason for it, which never quotes the question. A prompt is not a `deliberate` search."""
    if (query.since or query.until) and not names_a_subject(query.text):
        return [(hit, "is from the days asked about") for hit in _listed(ctx, query)]
    dated, days = [], mention.days() if mention else ""
    if mention:
        dated = _matching(ctx, query, mention)
        if not dated and periods.asks_for_all(mention) and (deliberate or _ASKS.search(query.text)):
            listed = _listed(ctx, periods.narrowed(query, mention))
            return [(hit, f"is from the days asked about, {days}") for hit in listed]
    query = replace(query, text=_REMEMBER.sub("", query.text))
    strong = strong_hits(ctx, query, deliberate) if deliberate or has_subject(query.text) else []
    return [
        *((hit, f"matches the prompt ({hit.effective_score:.2f}), and is from {days}") for hit in dated),
        *((hit, f"matches the prompt ({hit.effective_score:.2f})") for hit in periods.clearly_better(strong, dated)),
    ]


def _matching(ctx: ReadContext, query: Query, mention: Mention) -> list[Hit]:
    """A few days hold few records to resemble a question by chance, so one floor serves every kind."""
    if not names_a_subject(mention.rest):
        return []
    hits = _worth_showing(ctx, periods.within(ctx, replace(periods.narrowed(query, mention), limit=_LOOKED_AT)).hits)
    floor = max([_DATED_FLOOR, *(_NEAR_THE_BEST * hit.effective_score for hit in hits)])
    return [hit for hit in hits if hit.effective_score >= floor][:_MOST_DATED]


def _listed(ctx: ReadContext, query: Query) -> list[Hit]:
    def latest(kinds: list[str]) -> list[Hit]:
        return _worth_showing(ctx, periods.listed(ctx, replace(query, kinds=kinds, limit=_LOOKED_AT)))[:_MOST_LISTED]

    work = latest([SESSION.name]) or latest([COMMIT.name])  # it may have been done without an agent
    return work + latest([name for name in query.kinds if not KINDS[name].captured])


def _worth_showing(ctx: ReadContext, hits: list[Hit]) -> list[Hit]:
    return still_standing(ctx, [hit for hit in hits if not is_own_session(ctx, hit)])
