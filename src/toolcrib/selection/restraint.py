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
from toolcrib.core.text import both_ends
from toolcrib.kinds import KINDS, current
from toolcrib.kinds.session import SESSION, has_subject
from toolcrib.knowledge.conflicts import with_corrections
from toolcrib.knowledge.freshness import is_unmerged, merged_first
from toolcrib.recall.passages import PASSAGE_CHARS
from toolcrib.recall.query import Hit, Query
from toolcrib.recall.query.question import questions_in
from toolcrib.selection.crowds import Crowds
from toolcrib.selection.subjects import information, shared_information
from toolcrib.store import listing


class Bar(NamedTuple):
    """What a hit must reach. A question's vagueness is 1 over its `information`.

    A hit's lead is how far it scores above its search's `background`. Its rank value is what ordered the hits.
    """

    long_floor: float  # for a long or captured record, which offers many passages to resemble
    long_vagueness: float  # how much vagueness raises that
    rank_lead: float  # what such a record gains for each unit of rank value over the last runner-up's
    captured_lead: float  # the least lead over the background, in a crowded store
    note_lead: float
    evident: float  # what a note needs with no lead, before its shared words and its rank are counted
    rank_evidence: float  # what it gains there for each unit of rank value over the last hit's
    certain: float  # a score that is always enough, so that near-copies of the answer don't silence it


class Attempt(NamedTuple):
    """One search, for a question or for a part of it."""

    text: str
    information: float
    tries: int  # the searches among which this one may have been lucky
    background: float  # the mean score of the runners-up, which shows what chance achieves
    runner_up_rank_value: float  # the least of theirs
    last_rank_value: float  # the least of all hits


_BY_MEANING = Bar(
    long_floor=0.53, long_vagueness=0.8, rank_lead=0, captured_lead=0.28,
    note_lead=0.27, evident=1.13, rank_evidence=0.035, certain=0.92,
)  # fmt: skip
# Without a vector a long question's scores are all low, and a short one's high, so its rank says more.
_BY_KEYWORDS = Bar(
    long_floor=0.72, long_vagueness=2, rank_lead=0.06, captured_lead=0.45,
    note_lead=0.34, evident=1.5, rank_evidence=0.12, certain=0.96,
)  # fmt: skip
_NOTE_FLOOR = 0.4
_SENTENCE_COST = 0.1  # times the logarithm of the number of tries
_VAGUE = 0.25  # a vaguer question gets a long record only if that has the next line's lead
_ROUTINE_LEAD = 0.1
_SHORT_CHARS = 2 * PASSAGE_CHARS
_RUNNERS_UP = 5
_ONE_SUBJECT = 6  # the information of a plain request
_PASSING_COST = 0.15

_FEW_NOTES, _MANY_NOTES = 50, 2000
_MANY_CAPTURED = 20_000
_ONE_LINE_CHARS = 100
_LENGTH_COST = 0.2  # times the logarithm of a note's length, in such lines
_CROWDED_SENTENCE_COST = 0.15
_SHARED_EVIDENCE = 0.15  # times the logarithm of the information that the note and the question share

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
    held = listing.kinds_held(ctx.records, query.kinds)
    written = [name for name in held if not KINDS[name].captured]
    query = replace(query, limit=_LOOKED_AT)
    hits = _written(_Judge(ctx, written, deliberate), query) if written else []
    for name in held:
        if KINDS[name].captured:
            hits += still_standing(ctx, _captured(_Judge(ctx, [name], deliberate), query))
    return hits


def still_standing(ctx: ReadContext, hits: list[Hit]) -> list[Hit]:
    """A correction takes the place of what it corrects, and work from an unmerged branch goes lower."""
    hits = merged_first(ctx, with_corrections(ctx, hits).hits)
    live = {record.seq for record in current([hit.record for hit in hits], partial(is_unmerged, ctx))}
    return [hit for hit in hits if hit.record.seq in live]


def is_own_session(ctx: ReadContext, hit: Hit) -> bool:
    return hit.record.kind == SESSION.name and SESSION.fields(hit.record)["session_id"] == ctx.caller.client_session


class _Judge:
    """Searches the written kinds, or one captured kind, and says of each hit whether it beats chance."""

    def __init__(self, ctx: ReadContext, kinds: Sequence[str], deliberate: bool) -> None:
        self.ctx, self._kinds, self._deliberate = ctx, kinds, deliberate
        self._crowds = Crowds(ctx.records, _MANY_CAPTURED if KINDS[kinds[0]].captured else _MANY_NOTES)

    def search(self, query: Query, text: str, tries: int = 1) -> list[tuple[Hit, bool]]:
        ctx = self.ctx
        found = ctx.recall.search(ctx.records, replace(query, text=text, kinds=self._kinds), ctx.notice)
        hits = [hit for hit in found if not is_own_session(ctx, hit)]
        runners_up = sorted((hit.score for hit in hits), reverse=True)[1 : _RUNNERS_UP + 1]
        ranks = [hit.rank_value for hit in hits] or [0]
        background = sum(runners_up) / _RUNNERS_UP
        attempt = Attempt(text, max(information(text), 1), tries, background, min(ranks[: _RUNNERS_UP + 1]), min(ranks))
        return [(hit, self._is_strong(hit, attempt)) for hit in hits]

    def _is_strong(self, hit: Hit, attempt: Attempt) -> bool:
        bar, is_captured = _BY_MEANING if hit.by_meaning else _BY_KEYWORDS, KINDS[hit.record.kind].captured
        score = hit.effective_score - _SENTENCE_COST * math.log(attempt.tries)
        if is_captured or len(hit.record.text) > _SHORT_CHARS:
            vagueness = (0.5 if self._deliberate else 1) / attempt.information
            if vagueness > _VAGUE and score < attempt.background + _ROUTINE_LEAD:
                return False  # "commit and push" was said in many sessions, and none of them helps
            score += bar.rank_lead * (hit.rank_value - attempt.runner_up_rank_value)
            if score < bar.long_floor + bar.long_vagueness * vagueness:
                return False
        elif score < _NOTE_FLOOR or score < _NOTE_FLOOR + _said_in_passing(hit, attempt):
            return False
        if is_captured:
            crowding = math.log(max(self._crowds.of_kind(hit.record.kind), 1), _MANY_CAPTURED)
            return score >= crowding * min(attempt.background + bar.captured_lead, bar.certain)
        return self._stands_out(hit, score, bar, attempt)

    def _stands_out(self, hit: Hit, score: float, bar: Bar, attempt: Attempt) -> bool:
        """Among thousands of notes, several resemble any question. Among a few dozen, those that do are relevant."""
        by_chance = min(_to_lead(hit, bar, attempt), _to_be_evident(hit, bar, attempt))

        def is_enough_among(notes: int) -> bool:
            crowding = math.log(min(max(notes, _FEW_NOTES), _MANY_NOTES) / _FEW_NOTES, _MANY_NOTES / _FEW_NOTES)
            return score >= _NOTE_FLOOR + crowding * (by_chance - _NOTE_FLOOR)

        crowds, record = self._crowds, hit.record  # the second count costs more, and is never the greater
        return is_enough_among(crowds.of_kind(record.kind)) or is_enough_among(crowds.around(record))


def _to_lead(hit: Hit, bar: Bar, attempt: Attempt) -> float:
    """The score at which a note is clear of the runners-up. A longer one has more words to match by chance."""
    length = min(max(len(hit.record.text), _ONE_LINE_CHARS), _SHORT_CHARS) / _ONE_LINE_CHARS
    clear = min(attempt.background + bar.note_lead + _LENGTH_COST * math.log(length), bar.certain)
    return clear + _CROWDED_SENTENCE_COST * math.log(attempt.tries)


def _to_be_evident(hit: Hit, bar: Bar, attempt: Attempt) -> float:
    """The score at which a note needs no lead, since the runners-up may be about the same thing."""
    shared = max(shared_information(attempt.text, hit.passage), 0.5)
    rank = hit.rank_value - attempt.last_rank_value
    return bar.evident - _SHARED_EVIDENCE * math.log(shared) - bar.rank_evidence * rank


def _said_in_passing(hit: Hit, attempt: Attempt) -> float:
    """What a short note needs beyond the floor, when a question says much and shares little of it with the note."""
    if attempt.information <= _ONE_SUBJECT or hit.overruled_score > hit.score:
        return 0
    shared = max(shared_information(attempt.text, hit.passage), 1)
    return _PASSING_COST * math.log(attempt.information / _ONE_SUBJECT) / shared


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
    text = both_ends(query.text, _CAPTURED_QUERY_CHARS, gap="\n").strip()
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
    whole = both_ends(text, _NOTE_QUERY_CHARS, gap="\n").strip()
    sentences = [part.strip() for part in re.split(r"(?<=[.?!])\s+|\n+", whole) if len(part.split()) >= 4]
    ends = sentences[: _SENTENCES // 2] + sentences[-_SENTENCES // 2 :]
    return list(dict.fromkeys([whole, *filter(has_subject, ends)]))
