"""Searches one scope's index in memory."""

from collections.abc import Collection
from functools import cache, cached_property
from typing import cast

import numpy as np

from toolcrib.recall.arrays import Array
from toolcrib.recall.index.protocol import BestRecords, CandidateRequest, Candidates, Statistics, no_records
from toolcrib.recall.index.sqlite.keyword_index import NOWHERE, KeywordIndex
from toolcrib.recall.index.sqlite.vector_index import VectorIndex


class SqliteSearcher:
    def __init__(self, keywords: KeywordIndex, vectors: VectorIndex | None) -> None:
        self._keywords, self._vectors = keywords, vectors
        self._holders = cache(keywords.postings.of)

    def statistics(self, terms: Collection[str]) -> Statistics:
        frequencies = {term: len(self._holders(term).slots) for term in terms}
        return Statistics(self._keywords.live, self._keywords.mean_length, frequencies)

    def spellings(self, initial: str) -> Collection[str]:
        return self._keywords.spellings.beginning(initial)

    def unique_terms(self) -> int:
        return self._keywords.postings.unique_terms()

    def by_keywords(self, request: CandidateRequest) -> BestRecords:
        weighted = [(self._holders(term), weight) for term, weight in request.weights.items()]
        return self._keywords.best_matches(weighted, self._keywords.admitted(request.query))

    def by_vector(self, request: CandidateRequest, vector: Array) -> BestRecords:
        admitted = self._keywords.admitted(request.query)
        if self._vectors is None or not admitted.any():
            return no_records
        return self._vectors.nearest(vector, admitted & self._embedded)

    def fingerprints(self, keys: Array) -> Array:
        return self._keywords.records["fingerprint"].take(keys, axis=0)

    def candidates(self, request: CandidateRequest, keys: Array, vector: Array | None) -> Candidates:
        slots = self._with_neighbours(keys, self._keywords.admitted(request.query))
        if vector is None or self._vectors is None or not len(slots):
            return self._read(slots, request, None)
        vectors, having = np.zeros((len(slots), len(vector)), np.float32), self._embedded[slots]
        found = self._read(slots, request, vectors)
        compared = self._vectors.compare(vector, slots[having])
        found.cosines[having], found.passages[having], vectors[having] = compared
        return found

    @cached_property
    def _embedded(self) -> Array:
        return cast(VectorIndex, self._vectors).current(self._keywords.records["digest"])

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
            fingerprints=self.fingerprints(slots),
            postings=table,
            cosines=np.full(len(slots), np.nan, np.float32),
            passages=np.zeros(len(slots), np.int64),
            vectors=vectors,
        )
