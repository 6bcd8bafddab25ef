"""A linear model over the features, in two stages: all candidates, then the best of them word by word."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from toolcrib.core.shipped import load_data
from toolcrib.recall.arrays import Array, best_first
from toolcrib.recall.query import FIRST_PAGE, Query
from toolcrib.recall.ranking.breadth import breadth_for
from toolcrib.recall.ranking.crowding import ALONE, crowds_among, setbacks
from toolcrib.recall.ranking.features import Features
from toolcrib.recall.ranking.sections import narrowed
from toolcrib.recall.scores.calibration import calibrate
from toolcrib.store import vectors
from toolcrib.store.database import Reader

_SPARE = 10  # beyond the limit, for reranking to choose from
_SPARE_FOR_DIVERSITY = 40
_LEAST_SIMILARITY = 0.12


@dataclass
class Ranked:
    seq: int
    rank_value: float  # orders the candidates of one search, and means nothing beyond it
    score: float
    coverage: float  # by exact matches
    similarity: float
    section: int
    passage: int | None  # the one nearest in meaning
    vector: bytes | None
    crowd: int  # a number that it shares with its near-copies, if they are many


def rank(reader: Reader, query: Query, features: Features) -> list[Ranked]:
    """The best candidates, and a few more than the limit."""
    query_vectors, table = features.query_vectors, "hybrid" if features.query_vectors else "keywords"
    count = max(query.limit, FIRST_PAGE) + (_SPARE_FOR_DIVERSITY if query.diversity else _SPARE)
    values, sections = _rank_values(features, table), dict[int, int]()
    if (features.candidates.text_feature("sections") > 1).any():
        features, sections = narrowed(reader, features, values, count)
        values = _rank_values(features, table)
    candidates = features.candidates
    # A neighbour needs a word or some meaning of its own, unless it answers a question that has them.
    own = (features.bm25 > 0) | (features.similarities >= _LEAST_SIMILARITY)
    eligible = np.flatnonzero(own | (features.of_previous(own) * features.answers > 0))
    compared = max(count, breadth_for(features.parsed.statistics.records).compared)
    page = max(query.limit, FIRST_PAGE)
    chosen, crowds = eligible[best_first(values[eligible], 2 * (compared + page))], np.full(len(values), ALONE)
    if not query.with_copies:
        crowds[chosen] = crowds_among(features, chosen)
    chosen = _different(chosen, values, crowds, compared, page)
    numbers = candidates.passages.tolist()
    stored = vectors.by_number(reader, [numbers[at] for at in chosen.tolist() if numbers[at]])
    if query_vectors and query_vectors.term_rows and stored:
        embedded = [at for at in chosen.tolist() if numbers[at] in stored]
        features.add_late_interaction(np.array(embedded), [stored[numbers[at]][1].words for at in embedded])
        values = _rank_values(features, "late_interaction")
    chosen = _different(chosen[best_first(values[chosen], len(chosen))], values, crowds, count, page)
    (exact, soft), similarities = features.coverages(chosen), features.similarities[chosen]
    measures = np.array([values[chosen], calibrate(exact, soft, similarities), exact, similarities]).T.tolist()
    ranked = []
    for at, (value, score, covered, similarity) in zip(chosen.tolist(), measures, strict=True):
        seq, (passage, row) = int(candidates.seqs[at]), stored.get(numbers[at], (None, None))
        section, vector = sections.get(seq, 0), row and row.vector
        ranked.append(Ranked(seq, value, score, covered, similarity, section, passage, vector, int(crowds[at])))
    return ranked


def _different(ordered: Array, values: Array, crowds: Array, count: int, page: int) -> Array:
    """The best once near-copies have given way, and also those that would have filled the page."""
    if (crowds == ALONE).all():
        return np.sort(ordered[:count])
    leading = np.argsort(setbacks(crowds[ordered]) - values[ordered], kind="stable")[:count]
    return np.union1d(ordered[leading], ordered[:page])


def _rank_values(features: Features, table: str) -> Array:
    names, for_questions, for_documents = _weights(table)
    by_name, verbosity = features.by_name(), features.parsed.verbosity
    values: Array = (for_questions + verbosity * (for_documents - for_questions)) @ [by_name[name] for name in names]
    return values


@cache
def _weights(table: str) -> tuple[list[str], Array, Array]:
    pairs = load_data("recall", "weights.toml")[table]
    for_questions, for_documents = np.array(list(pairs.values()), np.float32).T
    return list(pairs), for_questions, for_documents
