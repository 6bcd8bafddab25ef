"""Scores texts that are not in the store, such as goals, skills or sentences, on the scale of a search."""

import threading
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from toolcrib.recall.arrays import unit
from toolcrib.recall.embedders.base import Embedder
from toolcrib.recall.embedders.queue import quantised
from toolcrib.recall.index.protocol import Statistics
from toolcrib.recall.literals import held_literals
from toolcrib.recall.passages import passages
from toolcrib.recall.query import Query
from toolcrib.recall.query.parsing import parse_query
from toolcrib.recall.query.synonyms import Table
from toolcrib.recall.query.vectors import QueryVectors
from toolcrib.recall.scores.calibration import calibrate, coverage, soft_matches
from toolcrib.recall.scores.foreign import foreign_score
from toolcrib.recall.words import spellings, terms
from toolcrib.store.vectors import StoredVector

_PASSAGES_A_TEXT = 4  # those that share the most with the query are embedded
_VECTORS_KEPT = 2000
_TEXTS_AT_ONCE = 100  # bounds the memory that comparing their words takes
_REMEMBERED_CHARS = 1200


class _Analysed(NamedTuple):
    passages: list[str]
    terms: list[set[str]]  # of each passage
    spellings: set[str]


def _analysed(text: str) -> _Analysed:
    own = passages(text)
    return _Analysed(own, [{*terms(piece), *held_literals(piece)} for piece in own], set(spellings(text)))


_remembered = lru_cache(maxsize=500)(_analysed)  # every prompt is compared with the same skills


class TextScorer:
    def __init__(self) -> None:
        self._kept: dict[tuple[str, str], StoredVector] = {}
        self._lock = threading.Lock()

    def relevance(self, query: str, texts: Sequence[str], synonyms: Table, embedder: Embedder | None) -> list[float]:
        if not texts:
            return []
        analysed = [_remembered(text) if len(text) <= _REMEMBERED_CHARS else _analysed(text) for text in texts]
        pieces = [piece for each in analysed for piece in each.passages]
        bounds = np.cumsum([0, *(len(each.passages) for each in analysed)])  # of each text's pieces
        frequencies = Counter(term for each in analysed for term in set().union(*each.terms))
        known = {word for each in analysed for word in each.spellings}

        def statistics(asked: Collection[str]) -> Statistics:
            return Statistics(len(texts), 1.0, {term: frequencies[term] for term in asked})

        def beginning(initial: str) -> list[str]:
            return [word for word in known if word[0] == initial]

        parsed = parse_query(query, statistics, beginning, synonyms, Query.fuzzy_threshold)
        matches = parsed.matches_in([own for each in analysed for own in each.terms])
        covered = coverage(parsed, matches)
        exact = np.maximum.reduceat(covered, bounds[:-1])
        soft, similarities = exact.copy(), np.full(len(texts), np.nan)
        foreign: list[float | None] = [None] * len(texts)
        if embedder:
            model = embedder.model()
            query_vectors = QueryVectors.of(embedder.embed([embedder.readable(query)])[0], model, parsed)
            compared = [
                (start + np.argsort(-covered[start:end], kind="stable")[:_PASSAGES_A_TEXT]).tolist()
                for start, end in pairwise(bounds)
            ]
            vectors = self._vectors(embedder, model.key, {pieces[at] for chosen in compared for at in chosen})
            for first in range(0, len(texts), _TEXTS_AT_ONCE):
                batch = slice(first, first + _TEXTS_AT_ONCE)
                asked = [at for chosen in compared[batch] for at in chosen]
                stored = np.array([np.frombuffer(vectors[pieces[at]].vector, np.int8) for at in asked])
                cosines = dict(zip(asked, unit(stored) @ query_vectors.vector, strict=True))
                nearest = [max(chosen, key=cosines.__getitem__) for chosen in compared[batch]]
                matched = matches[:, nearest]
                similar = soft_matches(query_vectors.max_similarities([vectors[pieces[at]].words for at in nearest]))
                matched[query_vectors.term_rows] = np.maximum(matched[query_vectors.term_rows], similar)
                soft[batch] = np.maximum(coverage(parsed, matched), exact[batch])
                for number, at in enumerate(nearest, first):
                    piece = pieces[at]
                    similarities[number] = query_vectors.rescaled(cosines[at]) if piece.strip() else 0
                    foreign[number] = foreign_score(model, parsed.language, piece, exact[number], similarities[number])
        usual = calibrate(exact, soft, similarities).tolist()
        return [score if other is None else other for score, other in zip(usual, foreign, strict=True)]

    def _vectors(self, embedder: Embedder, model: str, texts: set[str]) -> dict[str, StoredVector]:
        with self._lock:
            found = {text: self._kept[model, text] for text in texts if (model, text) in self._kept}
        fresh = sorted(texts - found.keys())
        for start in range(0, len(fresh), embedder.batch_size):
            batch = fresh[start : start + embedder.batch_size]
            found |= zip(batch, map(quantised, embedder.embed(batch)), strict=True)
        with self._lock:
            if len(self._kept) > _VECTORS_KEPT:
                self._kept.clear()
            self._kept |= {(model, text): found[text] for text in fresh[:_VECTORS_KEPT]}
        return found
