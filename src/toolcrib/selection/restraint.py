"""Chooses the few hits that are worth showing unasked. docs/hooks.md gives the reasons and the figures.

A score says how well a text fits. Whether that is more than chance also depends on how much the question says, on how
many tries it had, and on how well the other records fit.
"""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from toolcrib.context import ReadContext
from toolcrib.kinds import KINDS, current
from toolcrib.kinds.session import SESSION, has_subject
from toolcrib.knowledge.conflicts import with_corrections
from toolcrib.knowledge.freshness import is_unmerged, merged_first
from toolcrib.recall.passages import PASSAGE_CHARS
from toolcrib.recall.query import Hit, Query
from toolcrib.recall.query.question import questions_in
from toolcrib.selection.subjects import information
from toolcrib.store import listing


class Bar(NamedTuple):
    """What a hit must reach. A question's vagueness is 1 over its information."""

    long_floor: float  # for a long or captured record, which offers many passages to resemble
    long_vagueness: float  # how much vagueness raises that
    rank_lead: float  # what such a record gains for each unit of rank value over the background's
    lead: float  # the least lead over the background's score, in a crowded store
    certain: float  # a score that is always enough, so that near-copies of the answer don't silence it


class Background(NamedTuple):
    """What the runners-up reach, which shows what chance achieves."""

    score: float
    rank_value: float


_BY_MEANING = Bar(long_floor=0.53, long_vagueness=0.5, rank_lead=0, lead=0.28, certain=0.88)
# Without a vector a long question's scores are all low, and a short one's high, so its rank says more.
_BY_KEYWORDS = Bar(long_floor=0.72, long_vagueness=2, rank_lead=0.06, lead=0.45, certain=0.92)
_NOTE_FLOOR = 0.4
_SENTENCE_COST = 0.1  # times the logarithm of the number of tries
_VAGUE = 0.25
_ROUTINE_LEAD = 0.1
_SHORT_CHARS = 2 * PASSAGE_CHARS
_CROWD = 5
_CROWDED = 20_000

_LOOKED_AT = 20
_CAPTURED_LOOKED_AT = 10  # fewer, since a long record is costly to score
_MOST_NOTES = 4
_NEAR_THE_BEST = 0.75
_MOST_CAPTURED = 2  # of each kind
_RANK_GAP = 3.0

_NOTE_QUERY_CHARS = 2000
_CAPTURED_QUERY_CHARS = 6000
_SENTENCES = 6
_TITLE_CHARS = 200
_TITLE_WEIGHT = 0.5


def strong_hits(ctx: ReadContext, query: Query, deliberate: bool = False) -> list[Hit]:
    """Written records first, then captured ones. A `deliberate` search may be as short as it likes."""
    held = [name for name in query.kinds if listing.count_up_to(ctx.records, name, 1)]
    written = [name for name in held if not KINDS[name].captured]
    query = replace(query, limit=_LOOKED_AT)
    hits = _written(_Judge(ctx, written, deliberate), query) if written else []
    for name in held:
        if KINDS[name].captured:
            hits += still_standing(ctx, _captured(_Judge(ctx, [name], deliberate), query))
    return hits


def still_standing(ctx: ReadContext, hits: list[Hit]) -> list[Hit]:
    """A correction takes the place of what it corrects, and work from an unmerged branch goes lower."""
    hits = merged_first(ctx, with_corrections(ctx, hits))
    live = {record.seq for record in current([hit.record for hit in hits], partial(is_unmerged, ctx))}
    return [hit for hit in hits if hit.record.seq in live]


def is_own_session(ctx: ReadContext, hit: Hit) -> bool:
    return hit.record.kind == SESSION.name and SESSION.fields(hit.record)["session_id"] == ctx.caller.client_session


class _Judge:
    """Searches some kinds, and says of each hit whether it clears what chance would give."""

    def __init__(self, ctx: ReadContext, kinds: Sequence[str], deliberate: bool) -> None:
        self.ctx, self._kinds, self._deliberate = ctx, kinds, deliberate
        self._sizes: dict[str, int] = {}

    def search(self, query: Query, text: str, tries: int = 1) -> list[tuple[Hit, bool]]:
        ctx = self.ctx
        found = ctx.recall.search(ctx.records, replace(query, text=text, kinds=self._kinds), ctx.notice)
        hits = [hit for hit in found if not is_own_session(ctx, hit)]
        vagueness = (0.5 if self._deliberate else 1) / max(information(text), 1)
        cost = _SENTENCE_COST * math.log(tries)
        runners_up = sorted((hit.score for hit in hits), reverse=True)[1 : _CROWD + 1]
        background = Background(
            sum(runners_up) / _CROWD, min((hit.rank_value for hit in hits[: _CROWD + 1]), default=0)
        )
        return [(hit, self._is_strong(hit, hit.effective_score - cost, vagueness, background)) for hit in hits]

    def _is_strong(self, hit: Hit, score: float, vagueness: float, background: Background) -> bool:
        bar = _BY_MEANING if hit.by_meaning else _BY_KEYWORDS
        if KINDS[hit.record.kind].captured or len(hit.record.text) > _SHORT_CHARS:
            if vagueness > _VAGUE and score < background.score + _ROUTINE_LEAD:
                return False  # "commit and push" was said in many sessions, and none of them helps
            score += bar.rank_lead * (hit.rank_value - background.rank_value)
            floor = bar.long_floor + bar.long_vagueness * vagueness
        else:
            floor = _NOTE_FLOOR
        if score < floor:
            return False
        by_chance = min(background.score + bar.lead, bar.certain)
        return score >= self._crowding(hit.record.kind) * by_chance

    def _crowding(self, kind: str) -> float:
        """From 0 to 1. Among thousands of records, several resemble any question. Among a dozen, they are relevant."""
        if kind not in self._sizes:
            self._sizes[kind] = listing.count_up_to(self.ctx.records, kind, _CROWDED)
        return math.log(max(self._sizes[kind], 1), _CROWDED)


def _written(judge: _Judge, query: Query) -> list[Hit]:
    whole, *sentences = _with_sentences(query.text)
    judged = judge.search(query, whole)
    for sentence in sentences:
        judged += judge.search(query, sentence, tries=1 + len(sentences))
    best: dict[int, Hit] = {}
    for hit in sorted((hit for hit, is_strong in judged if is_strong), key=lambda hit: -hit.effective_score):
        best.setdefault(hit.record.seq, hit)
    hits = still_standing(judge.ctx, list(best.values()))[:_MOST_NOTES]
    return [hit for hit in hits if hit.effective_score >= _NEAR_THE_BEST * hits[0].effective_score]


def _captured(judge: _Judge, query: Query) -> list[Hit]:
    text = _both_ends(query.text, _CAPTURED_QUERY_CHARS)
    query = replace(query, as_document=True, limit=_CAPTURED_LOOKED_AT)
    searches = [(1.0, judge.search(query, text))]
    title, _, body = text.partition("\n")
    if body and len(title) <= _TITLE_CHARS and has_subject(title):
        searches.append((_TITLE_WEIGHT, judge.search(query, title, tries=2)))
    if hits := _leading(searches):
        return hits
    closing = questions_in(text)[:1]
    return _leading([(1.0, judge.search(query, question, tries=_SENTENCES)) for question in closing])


def _leading(searches: list[tuple[float, list[tuple[Hit, bool]]]]) -> list[Hit]:
    """Of the best by all the weighted searches together, those that are strong in any."""
    ranks: dict[int, float] = defaultdict(float)
    strong: dict[int, Hit] = {}
    for weight, judged in searches:
        last = min((hit.rank_value for hit, _ in judged), default=0)
        for hit, is_strong in judged:
            ranks[hit.record.seq] += weight * (hit.rank_value - last) / sum(each for each, _ in searches)
            if is_strong:
                strong.setdefault(hit.record.seq, hit)
    best = sorted(ranks, key=lambda seq: -ranks[seq])[:_MOST_CAPTURED]
    return [strong[seq] for seq in best if seq in strong and ranks[seq] >= ranks[best[0]] - _RANK_GAP]


def _with_sentences(text: str) -> list[str]:
    """The text, and its first and last sentences: in a long one, the sentence that matters is drowned by the others."""
    whole = _both_ends(text, _NOTE_QUERY_CHARS)
    sentences = [part.strip() for part in re.split(r"(?<=[.?!])\s+|\n+", whole) if len(part.split()) >= 4]
    ends = sentences[: _SENTENCES // 2] + sentences[-_SENTENCES // 2 :]
    return list(dict.fromkeys([whole, *filter(has_subject, ends)]))


def _both_ends(text: str, most: int) -> str:
    return (text if len(text) <= most else f"{text[: most // 2]}\n{text[-most // 2 :]}").strip()
