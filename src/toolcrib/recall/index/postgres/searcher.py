"""Searches the database's index, and reads no more of it than a bounded number of postings and vectors."""

import json
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from toolcrib.recall import bm25
from toolcrib.recall.analysis import TextFeatures
from toolcrib.recall.arrays import Array, best_first, unit
from toolcrib.recall.copies import FINGERPRINT_BYTES, as_rows
from toolcrib.recall.index.postgres.entries import tag_key
from toolcrib.recall.index.protocol import BestRecords, CandidateRequest, Candidates, Statistics, no_records
from toolcrib.recall.query import Query
from toolcrib.store.database import Reader
from toolcrib.store.postgres import search_reads
from toolcrib.store.postgres.search_schema import sign_bits

POSTINGS_READ = 20_000  # in one search. Past that, the commonest terms give only their postings of most impact
_COMPARED = 400  # passages, picked by their sign bits, whose whole vectors are compared
_TERMS_A_PASSAGE = 80
_FEATURES = len(TextFeatures._fields)
_FEATURES_BYTES = 4 * _FEATURES
_TRAITS_BYTES = _FEATURES_BYTES + FINGERPRINT_BYTES  # an entry that awaits indexing in a newer format has fewer


class PostgresSearcher:
    def __init__(self, reader: Reader, kind_by_partition: Mapping[int, str], model: str) -> None:
        """`reader` is a snapshot."""
        self._reader, self._kinds, self._model = reader, kind_by_partition, model
        self._sizes = search_reads.partition_sizes(reader, kind_by_partition)
        self._records = sum(records for records, _ in self._sizes.values())
        self._mean_length = sum(length for _, length in self._sizes.values()) / max(self._records, 1) or 1.0
        self._list_lengths: dict[search_reads.PostingList, int] = {}

    def large_partitions(self, passages: int) -> list[int]:
        sizes = self._sizes.items()
        return [name for name, (records, length) in sizes if max(records, length / _TERMS_A_PASSAGE) >= passages]

    def statistics(self, terms: Collection[str]) -> Statistics:
        frequencies = dict.fromkeys(terms, 0)
        lengths = search_reads.list_lengths(self._reader, self._sizes, frequencies)
        for (_, term), length in lengths.items():
            frequencies[term] += length
        self._list_lengths |= lengths
        return Statistics(self._records, self._mean_length, frequencies)

    def spellings(self, initial: str) -> Collection[str]:
        return search_reads.spellings(self._reader, self._sizes, initial)

    def unique_terms(self) -> int:
        return search_reads.unique_terms(self._reader, self._sizes)

    def by_keywords(self, request: CandidateRequest) -> BestRecords:
        partitions = self._partitions(request.query)
        lists = {
            (partition, term): length
            for (partition, term), length in self._list_lengths.items()
            if partition in partitions and term in request.weights
        }
        if not lists:
            return no_records
        depth = _depth(lists.values(), POSTINGS_READ)
        rows = search_reads.posting_lists(self._reader, lists, _filters(request.query), depth)
        read = np.frombuffer(b"".join(packed for _, packed in rows), search_reads.PACKED_POSTING)
        sizes = [len(packed) // read.itemsize for _, packed in rows]
        weights = np.repeat([request.weights[term] for term, _ in rows], sizes)
        records, owners = np.unique(read["record"].astype(np.int64), return_inverse=True)
        scores = np.bincount(owners, weights * bm25.boosted(read["posting"], read["length"], self._mean_length))
        # Sums over lists that were cut short are too low for some, so more are taken for the ranking to judge.
        least = request.size * (2 if depth < max(lists.values()) else 1)
        return lambda count: records[best_first(scores, max(count, least))]

    def by_vector(self, request: CandidateRequest, vector: Array) -> BestRecords:
        if not (partitions := self._partitions(request.query)):
            return no_records
        asked = self._reader, partitions, self._model, signs_of(vector), _filters(request.query)

        def nearest(count: int) -> Array:
            if count > request.size:
                records = search_reads.records_by_signs(*asked, count)
            else:
                rows = search_reads.nearest_by_signs(*asked, max(_COMPARED, 2 * count))
                order = np.argsort(_units([row[1] for row in rows], len(vector)) @ -vector)
                records = [rows[at][0] for at in order.tolist()]
            return np.array(list(dict.fromkeys(records))[:count], np.int64)

        return nearest

    def fingerprints(self, keys: Array) -> Array:
        return as_rows(search_reads.trait_bytes(self._reader, keys.tolist(), _FEATURES_BYTES, FINGERPRINT_BYTES))

    def candidates(self, request: CandidateRequest, keys: Array, vector: Array | None) -> Candidates:
        partitions = self._partitions(request.query)
        entries = search_reads.entries_around(self._reader, keys.tolist(), partitions, _filters(request.query))
        traits = [entry.traits.ljust(_TRAITS_BYTES, b"\0") for entry in entries]
        held = json.loads(f"[{','.join(entry.postings for entry in entries)}]")
        postings = np.array([[each.get(term, 0) for each in held] for term in request.weights], np.uint16)
        return Candidates(
            np.array([entry.record for entry in entries], np.int64),
            np.array([entry.position for entry in entries], np.int64),
            np.frombuffer(b"".join(each[:_FEATURES_BYTES] for each in traits), "<f4").reshape(-1, _FEATURES),
            as_rows(b"".join(each[_FEATURES_BYTES:] for each in traits)),
            postings.reshape(len(request.weights), len(entries)),
            *self._compare(vector, {entry.record: entry.digest for entry in entries}),
        )

    def _partitions(self, query: Query) -> list[int]:
        return [partition for partition in self._sizes if self._kinds[partition] in query.kinds]

    def _compare(self, vector: Array | None, digests: dict[int, int]) -> tuple[Array, Array, Array | None]:
        """Each record's nearest passage: the cosine, its number and its vector."""
        nearest_cosines, passages = np.full(len(digests), np.nan, np.float32), np.zeros(len(digests), np.int64)
        if vector is None:
            return nearest_cosines, passages, None
        rows = search_reads.current_vectors(self._reader, digests, self._model)
        stored = _units([row[2] for row in rows], len(vector))
        cosines, vectors = stored @ vector, np.zeros((len(digests), len(vector)), np.float32)
        nearest = {rows[at][0]: at for at in np.argsort(cosines).tolist()}
        embedded = [record in nearest for record in digests]
        chosen = [nearest[record] for record in digests if record in nearest]
        nearest_cosines[embedded], vectors[embedded] = cosines[chosen], stored[chosen]
        passages[embedded] = [rows[at][1] for at in chosen]
        return nearest_cosines, passages, vectors


def signs_of(vector: Array) -> str:
    """In the order that `recall_signs_of` gives them."""
    signs = np.full(sign_bits(len(vector)), b"0")
    signs[: len(vector)][vector > 0] = b"1"
    return signs.reshape(8, -1).T.tobytes().decode()


def _filters(query: Query) -> search_reads.Filters:
    return search_reads.Filters(query.since, query.until, [tag_key(tag) for tag in query.tags])


def _depth(lengths: Collection[int], budget: int) -> int:
    """How far each list can be read within the budget. Short lists leave what they don't need to the long ones."""
    for done, length in enumerate(sorted(lengths)):
        share = budget // (len(lengths) - done)
        if length > share:
            return max(share, 1)
        budget -= length
    return max(lengths)


def _units(stored: Sequence[bytes], dimensions: int) -> Array:
    return unit(np.frombuffer(b"".join(stored), np.int8).reshape(len(stored), dimensions))
