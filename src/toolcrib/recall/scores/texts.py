"""Scores texts that are not in the store, such as goals, skills or sentences, on the scale of a search."""

import threading
from collections import Counter
from collections.abc import Collection, Sequence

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


class TextScorer:
    def __init__(self) -> None:
        self._kept: dict[tuple[str, str], StoredVector] = {}
        self._lock = threading.Lock()

    def relevance(self, query: str, texts: Sequence[str], synonyms: Table, embedder: Embedder | None) -> list[float]:
        if not texts:
            return []
        pieces = [passages(text) for text in texts]
        piece_terms = [[{*terms(piece), *held_literals(piece)} for piece in own] for own in pieces]
        frequencies = Counter(term for own in piece_terms for term in set().union(*own))
        known = {word for text in texts for word in spellings(text)}

        def statistics(asked: Collection[str]) -> Statistics:
            return Statistics(len(texts), 1.0, {term: frequencies[term] for term in asked})

        def beginning(initial: str) -> list[str]:
            return [word for word in known if word[0] == initial]

        parsed = parse_query(query, statistics, beginning, synonyms, Query.fuzzy_threshold)
        matches = [parsed.matches_in(own) for own in piece_terms]
        covered = [coverage(parsed, own) for own in matches]
        exact = np.array([shares.max() for shares in covered])
        soft, similarities = exact.copy(), np.full(len(texts), np.nan)
        foreign: list[float | None] = [None] * len(texts)
        if embedder:
            model = embedder.model()
            query_vectors = QueryVectors.of(embedder.embed([embedder.readable(query)])[0], model, parsed)
            compared = [np.argsort(-shares, kind="stable")[:_PASSAGES_A_TEXT] for shares in covered]
            needed = {own[at] for own, chosen in zip(pieces, compared, strict=True) for at in chosen}
            vectors = self._vectors(embedder, model.key, needed)
            for number, (own, chosen) in enumerate(zip(pieces, compared, strict=True)):
                cosines = (
                    unit(np.array([np.frombuffer(vectors[own[at]].vector, np.int8) for at in chosen]))
                    @ query_vectors.vector
                )
                nearest = chosen[cosines.argmax()]
                matched = matches[number][:, nearest].copy()
                similar = soft_matches(query_vectors.max_similarities([vectors[own[nearest]].words])[:, 0])
                matched[query_vectors.term_rows] = np.maximum(matched[query_vectors.term_rows], similar)
                soft[number] = max(coverage(parsed, matched), exact[number])
                similarities[number] = query_vectors.rescaled(cosines.max()) if own[nearest].strip() else 0
                foreign[number] = foreign_score(
                    model, parsed.language, own[nearest], exact[number], similarities[number]
                )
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
