"""A search that keeps to the days that were asked for, whether by arguments or in the question's own words."""

from dataclasses import replace
from heapq import merge
from itertools import islice
from typing import NamedTuple

from toolcrib.context import ReadContext
from toolcrib.kinds import KINDS, kind_of
from toolcrib.kinds.session import SESSION, has_subject, turns_within, was_active
from toolcrib.recall.query import RELEVANT, Hit, Query
from toolcrib.selection.mentions import Mention, mention_in
from toolcrib.selection.subjects import has_specific_word, names_a_subject
from toolcrib.store import listing
from toolcrib.store.records import Record

_SESSIONS_FILTERED = 50
_CLEARLY_BETTER = 0.15
_LISTED_CHARS = 1200


class Found(NamedTuple):
    hits: list[Hit]
    is_list: bool = False  # the question had no subject, so these are all that those days hold, latest first


def with_mention(query: Query) -> tuple[Query, Mention | None]:
    """The days that a query's words name. Its `since` and `until` overrule those words, which are then dropped."""
    mention = mention_in(query.text)
    if mention and (query.since or query.until):
        return replace(query, text=mention.rest), None
    return query, mention


def search(ctx: ReadContext, query: Query, mention: Mention | None) -> Found:
    """Words such as "yesterday" narrow a search, unless those days hold no answer. Arguments always do."""
    if query.since or query.until:
        return within(ctx, query)
    if not mention:
        return Found(ctx.recall.search(ctx.records, query, ctx.notice))
    dated, is_list = within(ctx, narrowed(query, mention))
    if not (is_list or _any_relevant(dated)) and asks_for_all(mention):
        dated, is_list = listed(ctx, narrowed(query, mention)), True
    anytime = [] if is_list else ctx.recall.search(ctx.records, query, ctx.notice)
    if not is_list and not _any_relevant(dated):
        if anytime:
            ctx.notice(f"No result from {mention.days()} ('{mention.words}') matched, so all days were searched.")
        return Found(anytime)
    ctx.notice(f"'{mention.words}' was taken to mean {mention.days()}.")
    ranked = sorted([*dated, *clearly_better(anytime, dated)], key=lambda hit: hit.effective_score < RELEVANT)
    return Found(ranked[: query.limit], is_list)


def narrowed(query: Query, mention: Mention) -> Query:
    return replace(query, text=mention.rest, since=mention.since, until=mention.until)


def asks_for_all(mention: Mention) -> bool:
    """Whether a list of those days answers the question, if nothing matches: "which bugs did we fix yesterday?"."""
    return not has_specific_word(mention.rest)


def clearly_better(hits: list[Hit], dated: list[Hit]) -> list[Hit]:
    """Those that count although they are from other days. The words may be a record's own: "last week's sales"."""
    least = max((hit.effective_score + _CLEARLY_BETTER for hit in dated), default=0)
    seen = {hit.record.seq for hit in dated}
    return [hit for hit in hits if hit.record.seq not in seen and hit.effective_score >= least]


def within(ctx: ReadContext, query: Query) -> Found:
    """Only what falls between the query's `since` and `until`."""
    if not names_a_subject(query.text):
        return Found(listed(ctx, query), is_list=True)
    others = [kind for kind in query.kinds if kind != SESSION.name]
    hits = ctx.recall.search(ctx.records, replace(query, kinds=others), ctx.notice) if others else []
    if SESSION.name in query.kinds:  # one that began earlier may have gone on into those days
        began = listing.first_made(ctx.records, SESSION.name, query.since or "")
        wider = replace(query, kinds=(SESSION.name,), since=began, limit=max(query.limit, _SESSIONS_FILTERED))
        found = ctx.recall.search(ctx.records, wider, ctx.notice) if began else []
        sessions = [hit for hit in found if _falls_in(hit.record, query)]
        hits = list(merge(hits, sessions, key=lambda hit: -hit.effective_score))
    return Found(hits[: query.limit])


def _any_relevant(hits: list[Hit]) -> bool:
    return any(hit.effective_score >= RELEVANT for hit in hits)


def listed(ctx: ReadContext, query: Query) -> list[Hit]:
    """The records of the query's days, latest first. Each meets all that was asked, so each has the full score."""
    anytime, records = replace(query, since=None), list[Record]()
    for kind in set(query.kinds) & KINDS.keys():
        touched = listing.alive_between(ctx.records, kind, query.since or "", query.until or "~")
        fitting = (record for record in touched if anytime.admits(record) and _falls_in(record, query))
        records += islice(fitting, query.limit)
    records.sort(key=lambda record: (kind_of(record).dated(record), record.seq), reverse=True)
    return [
        Hit(record, 1.0, record.text[:_LISTED_CHARS].strip(), _first_turn(record, query))
        for record in records[: query.limit]
    ]


def _first_turn(record: Record, query: Query) -> int:
    """Of a session that ran for days, what it turned to within the period."""
    if record.kind != SESSION.name:
        return 0
    fields = SESSION.fields(record)
    asked = (turn for turn in turns_within(fields, query.since, query.until) if has_subject(turn["prompt"]))
    return next(map(fields["turns"].index, asked), 0)


def _falls_in(record: Record, query: Query) -> bool:
    if record.kind == SESSION.name:
        return was_active(SESSION.fields(record), query.since, query.until)
    return (query.since or "") <= record.created_at <= (query.until or "~")
