"""Searches one scope's index in memory."""

from collections.abc import Collection

import numpy as np

from toolcrib.recall.arrays import Array
from toolcrib.recall.index.protocol import CandidateRequest, Candidates, Statistics
from toolcrib.recall.index.sqlite.keyword_index import NOWHERE, KeywordIndex
from toolcrib.recall.index.sqlite.vector_index import VectorIndex


class SqliteSearcher:
    def __init__(self, keywords: KeywordIndex, vectors: VectorIndex | None) -> None:
        self._keywords, self._vectors = keywords, vectors

    def statistics(self, terms: Collection[str]) -> Statistics:
        return self._keywords.statistics(terms)

    def spellings(self, initial: str) -> Collection[str]:
        return self._keywords.spellings(initial)

    def unique_terms(self) -> int:
        return self._keywords.unique_terms()

    def keyword_matches(self, request: CandidateRequest) -> Array:
        return self._keywords.best_matches(request.weights, self._keywords.admitted(request.query), request.size)

    def candidates(self, request: CandidateRequest, keyword_matches: Array, vector: Array | None) -> Candidates:
        admitted = self._keywords.admitted(request.query)
        if vector is None or self._vectors is None:
            return self._read(self._with_neighbours(keyword_matches, admitted), request, None)
        embedded = self._vectors.current(self._keywords.records["digest"])
        nearest = self._vectors.nearest(vector, admitted & embedded, request.size)
        slots = self._with_neighbours(np.concatenate([keyword_matches, nearest]), admitted)
        vectors, having = np.zeros((len(slots), len(vector)), np.float32), embedded[slots]
        found = self._read(slots, request, vectors)
        found.cosines[having], found.passages[having], vectors[having] = self._vectors.compare(vector, slots[having])
        return found

    def _with_neighbours(self, slots: Array, admitted: Array) -> Array:
        records = self._keywords.records
        slots = np.concatenate([slots, records["before"][slots], records["after"][slots]])
        slots = np.array(sorted(set(slots.tolist()) - {NOWHERE}), np.int64)
        kept: Array = slots[admitted[slots]]
        return kept

    def _read(self, slots: Array, request: CandidateRequest, vectors: Array | None) -> Candidates:
        records = self._keywords.records
        return Candidates(
            seqs=records["seq"][slots],
            positions=records["position"][slots],
            text_features=records["text_features"][slots],
            postings=self._keywords.postings_of(request.weights, slots),
            cosines=np.full(len(slots), np.nan, np.float32),
            passages=np.zeros(len(slots), np.int64),
            vectors=vectors,
        )
