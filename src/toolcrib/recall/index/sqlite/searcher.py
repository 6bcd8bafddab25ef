"""Searches one scope's index in memory."""

from collections.abc import Collection
from functools import cache

import numpy as np

from toolcrib.recall.arrays import Array
from toolcrib.recall.index.protocol import CandidateRequest, Candidates, Statistics
from toolcrib.recall.index.sqlite.keyword_index import NOWHERE, KeywordIndex
from toolcrib.recall.index.sqlite.vector_index import VectorIndex
from toolcrib.store.database import Reader


class SqliteSearcher:
    def __init__(self, reader: Reader, keywords: KeywordIndex, vectors: VectorIndex | None) -> None:
        self._reader, self._keywords, self._vectors = reader, keywords, vectors
        self._holders = cache(keywords.postings.of)

    def statistics(self, terms: Collection[str]) -> Statistics:
        frequencies = {term: len(self._holders(term).slots) for term in terms}
        return Statistics(self._keywords.live, self._keywords.mean_length, frequencies)

    def spellings(self, initial: str) -> Collection[str]:
        return self._keywords.spellings.beginning(initial)

    def unique_terms(self) -> int:
        return self._keywords.postings.unique_terms()

    def keyword_matches(self, request: CandidateRequest) -> Array:
        weighted = [(self._holders(term), weight) for term, weight in request.weights.items()]
        return self._keywords.best_matches(weighted, self._keywords.admitted(request.query), request.size)

    def candidates(self, request: CandidateRequest, keyword_matches: Array, vector: Array | None) -> Candidates:
        admitted = self._keywords.admitted(request.query)
        if vector is None or self._vectors is None or not admitted.any():
            return self._read(self._with_neighbours(keyword_matches, admitted), request, None)
        embedded = self._vectors.current(self._keywords.records["digest"])
        nearest = self._vectors.nearest(self._reader, vector, admitted & embedded, request.size)
        slots = self._with_neighbours(np.concatenate([keyword_matches, nearest]), admitted)
        vectors, having = np.zeros((len(slots), len(vector)), np.float32), embedded[slots]
        found = self._read(slots, request, vectors)
        compared = self._vectors.compare(self._reader, vector, slots[having])
        found.cosines[having], found.passages[having], vectors[having] = compared
        return found

    def _with_neighbours(self, slots: Array, admitted: Array) -> Array:
        records = self._keywords.records
        slots = np.concatenate([slots, records["before"][slots], records["after"][slots]])
        slots = np.array(sorted(set(slots.tolist()) - {NOWHERE}), np.int32)
        kept: Array = slots[admitted[slots]]
        return kept

    def _read(self, slots: Array, request: CandidateRequest, vectors: Array | None) -> Candidates:
        records = self._keywords.records
        table = np.zeros((len(request.weights), len(slots)), np.uint16)
        for row, term in zip(table, request.weights, strict=True):
            row[:] = self._holders(term).postings_at(slots)
        return Candidates(
            seqs=records["seq"][slots],
            positions=records["position"][slots],
            text_features=records["text_features"][slots],
            postings=table,
            cosines=np.full(len(slots), np.nan, np.float32),
            passages=np.zeros(len(slots), np.int64),
            vectors=vectors,
        )
