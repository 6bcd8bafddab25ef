"""Turns ranked candidates into hits, and settles their order. No step here moves a score from one hit to another."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from toolcrib.recall.arrays import Array, unit
from toolcrib.recall.embedders.base import Model
from toolcrib.recall.passages import passages_by_section, sections, with_lead_in
from toolcrib.recall.query import FIRST_PAGE, RELEVANT, Hit, Query, tags_of
from toolcrib.recall.query.parsing import ParsedQuery
from toolcrib.recall.ranking import ageing
from toolcrib.recall.ranking.crowding import ALONE, page_order
from toolcrib.recall.ranking.features import Features
from toolcrib.recall.ranking.ranker import Ranked
from toolcrib.recall.scores.calibration import calibrate, coverage
from toolcrib.recall.scores.foreign import foreign_score
from toolcrib.recall.words import terms
from toolcrib.store import uses
from toolcrib.store.records import Record, Records

_SHOWN_WHOLE_CHARS = 800
_WORTH_LISTING = 0.25  # the score from which a question inside a long query has an answer
_LONGEST_SUCCESSION = 20
_NEAREST_IN_MEANING = 0.3  # what that is worth to a passage, beside its coverage of the query's terms


def rerank(records: Records, query: Query, features: Features, ranked: Sequence[Ranked]) -> list[Hit]:
    parsed, model = features.parsed, features.query_vectors.model if features.query_vectors else None
    by_seq = records.by_seq(each.seq for each in ranked)
    used = uses.of(records.reader, list(by_seq))
    # The store has the last word: a record may have changed since the index saw it.
    live = [(each, record) for each in ranked if (record := by_seq.get(each.seq)) and query.admits(record)]
    values = {each.seq: each.rank_value + ageing.strength(record, used.get(each.seq)) for each, record in live}
    live.sort(key=lambda pair: (values[pair[0].seq], pair[0].seq), reverse=True)
    if any(each.crowd != ALONE for each, _ in live):
        table = np.array([(values[each.seq], each.score, each.crowd) for each, _ in live])
        live = [live[at] for at in page_order(table[:, 0], table[:, 1], table[:, 2], query.limit)]
    if not query.diversity:
        live = _within_reach(live, max(query.limit, FIRST_PAGE))
    hits = [_hit(record, parsed, each, model) for each, record in live]
    # A record can rank well by its neighbours alone. It stays on the first page, after those that match by themselves.
    hits[:FIRST_PAGE] = sorted(hits[:FIRST_PAGE], key=lambda hit: hit.score < RELEVANT)
    if query.diversity and hits:
        hits = _diversified(hits, {each.seq: each.vector or b"" for each in ranked}, query.diversity, query.limit)
    return _newer_first(hits + _successors(records, query, parsed, hits))[: query.limit]


def _within_reach(live: list[tuple[Ranked, Record]], count: int) -> list[tuple[Ranked, Record]]:
    """Making a hit is costly. Past the first `count`, only one that overrules or is overruled can still matter."""
    above = ageing.overruling([record for _, record in live])
    related = {uuid for older, newer in above.items() if newer for uuid in (older, *newer)}
    return live[:count] + [pair for pair in live[count:] if pair[1].uuid in related]


def with_answers(hits: list[Hit], answers: Sequence[list[Hit]], limit: int) -> list[Hit]:
    """Join the hits for a whole long query with those for each question in it. The best of each come first."""
    merged = {hit.record.seq: hit for hit in hits}
    found = [own for own in answers if any(hit.effective_score >= _WORTH_LISTING for hit in own)]
    for hit in chain(*found):
        merged[hit.record.seq] = max(hit, merged.get(hit.record.seq, hit), key=lambda each: each.effective_score)
    firsts = sorted((own[0] for own in (hits, *found) if own), key=lambda hit: -merged[hit.record.seq].effective_score)
    order = dict.fromkeys(hit.record.seq for hit in chain(firsts, *found, hits))
    return _newer_first([merged[seq] for seq in order])[:limit]


def _hit(record: Record, parsed: ParsedQuery, ranked: Ranked | None, model: Model | None = None) -> Hit:
    """A long text is scored by its best passage, since terms scattered over pages show little."""
    own_sections = sections(record.text)
    section = min(ranked.section, len(own_sections) - 1) if ranked else None
    similarity = np.array([ranked.similarity if ranked else np.nan])
    if ranked and len(own_sections[section or 0]) <= _SHOWN_WHOLE_CHARS:
        shown, covered, score = own_sections[section or 0], np.array([ranked.coverage]), ranked.score
    else:
        section, shown, covered = _best_passage(record, parsed, section, ranked.passage if ranked else None)
        score = float(calibrate(covered, covered, similarity)[0])
    if model and (foreign := foreign_score(model, parsed.language, shown, covered[0], similarity[0])) is not None:
        score = foreign
    shown = with_lead_in(record, shown)
    return Hit(record, score, shown, section or 0, 0, ranked.rank_value if ranked else 0, not np.isnan(similarity[0]))


def _best_passage(
    record: Record, parsed: ParsedQuery, section: int | None, nearest: int | None
) -> tuple[int, str, Array]:
    """Of one section or of any: its section, its text, and the most of the query that any passage there covers."""
    is_short, tags = len(record.text) <= _SHOWN_WHOLE_CHARS, " ".join(tags_of(record.fields))
    pieces = list(enumerate(sections(record.text))) if is_short else passages_by_section(record.text)
    numbers = [at for at, (own, _) in enumerate(pieces) if section in (None, own)]
    covered = coverage(parsed, parsed.matches_in([parsed.terms_of(f"{pieces[at][1]} {tags}") for at in numbers]))
    section, text = pieces[numbers[int(np.argmax(covered + _NEAREST_IN_MEANING * (np.array(numbers) == nearest)))]]
    return section, text.strip(), covered.max(keepdims=True)


def _diversified(hits: list[Hit], vector_by_seq: dict[int, bytes], diversity: float, limit: int) -> list[Hit]:
    """Maximal marginal relevance: the next hit is the most relevant, less its similarity to those before it."""
    own_terms = [set(terms(hit.passage)) for hit in hits]
    width = max(map(len, vector_by_seq.values()))
    vectors = unit(np.array([np.frombuffer(vector_by_seq[hit.record.seq] or bytes(width), np.int8) for hit in hits]))
    # It must fall with the rank, so that a diversity near 0 leaves the order as it is.
    relevance = np.sort([hit.score for hit in hits])[::-1]
    redundancy, chosen = np.zeros(len(hits)), []
    for _ in range(min(limit, len(hits))):
        at = int(np.where(relevance < 0, -1, relevance * (1 - diversity * np.minimum(redundancy, 1))).argmax())
        chosen.append(hits[at])
        relevance[at] = -1
        shared = [len(own & own_terms[at]) / max(len(own) * len(own_terms[at]), 1) ** 0.5 for own in own_terms]
        redundancy = np.maximum(redundancy, np.maximum(shared, vectors @ vectors[at]))
    return chosen


def _successors(records: Records, query: Query, parsed: ParsedQuery, hits: list[Hit]) -> list[Hit]:
    """The records that replace superseded hits, where the query did not find them itself."""
    seen, added = {hit.record.uuid for hit in hits}, []
    latest = [hit.record for hit in hits]
    for _ in range(_LONGEST_SUCCESSION):
        missing = list({uuid for record in latest if (uuid := ageing.successor_of(record))} - seen)
        if not missing:
            break
        seen.update(missing)
        latest = list(filter(query.admits, records.by_uuid(missing).values()))
        added += [_hit(record, parsed, None) for record in latest]
    return added


def _newer_first(hits: list[Hit]) -> list[Hit]:
    """A record that overrules another takes that one's place, and the other follows it."""
    above = ageing.overruling([hit.record for hit in hits])
    by_uuid = {hit.record.uuid: hit for hit in hits}
    ordered: dict[str, Hit] = {}
    for hit in hits:
        path = [hit.record.uuid]
        while path and path[-1] not in ordered:
            if newer := [uuid for uuid in above[path[-1]] if uuid not in ordered and uuid not in path]:
                path.append(max(newer, key=lambda uuid: by_uuid[uuid].record.revision))
            else:
                uuid = path.pop()
                ordered[uuid] = by_uuid[uuid]
    for uuid in reversed(list(ordered)):
        for newer_uuid in above[uuid]:
            overruled_score = max(ordered[newer_uuid].overruled_score, ordered[uuid].effective_score)
            ordered[newer_uuid] = replace(ordered[newer_uuid], overruled_score=overruled_score)
    return list(ordered.values())
