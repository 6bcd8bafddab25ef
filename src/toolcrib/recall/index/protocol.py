"""What the engine asks of an index. Nothing else in a search knows which back end it runs on."""

from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from toolcrib.recall.analysis import TextFeatures
from toolcrib.recall.arrays import Array
from toolcrib.recall.embedders.base import Embedder, Model
from toolcrib.recall.embedders.queue import EmbeddingQueue
from toolcrib.recall.query import Notice, Query
from toolcrib.store.records import Scope

# Gives the keys of so many of the best records, the best first. Past the request's size, the order may be rough.
# A key means something only to the searcher that gave it.
BestRecords = Callable[[int], Array]


def no_records(count: int) -> Array:
    return np.zeros(0, np.int64)


class Statistics(NamedTuple):
    """Of the live records that one scope can see."""

    records: int
    mean_length: float
    frequencies: Mapping[str, int]  # how many records hold each term that was asked about


@dataclass(frozen=True)
class CandidateRequest:
    query: Query  # its filters apply before any cut
    weights: dict[str, float]  # the terms to look up, each with its weight
    size: int  # how many to take by keywords, and as many again by vector


@dataclass(frozen=True)
class Candidates:
    """The best records by keywords and by vector, and their neighbours. Each array has an item for each record."""

    seqs: Array
    positions: Array  # those of neighbours differ by 1, and any other two by much more
    text_features: Array  # a row of `TextFeatures` each
    fingerprints: Array  # a row each, from `copies.fingerprint`
    postings: Array  # a row for each of the request's terms, in order; 0 where a record lacks it
    cosines: Array  # with the query, of each one's nearest passage; NaN without a vector
    passages: Array  # that passage's `vectors.number`; 0 without one
    vectors: Array | None = None  # that passage's vector, at length 1; zeros without one

    def subset(self, rows: Array) -> "Candidates":
        """A copy with only these candidates."""
        return Candidates(
            self.seqs[rows],
            self.positions[rows],
            self.text_features[rows],
            self.fingerprints[rows],
            self.postings[:, rows],
            self.cosines[rows],
            self.passages[rows],
            None if self.vectors is None else self.vectors[rows],
        )

    def text_feature(self, name: str) -> Array:
        return self.text_features[:, TextFeatures._fields.index(name)]


class Searcher(Protocol):
    """What one scope can see, at one moment, with one model's vectors."""

    def statistics(self, terms: Collection[str]) -> Statistics: ...

    def spellings(self, initial: str) -> Collection[str]:
        """The stored words that begin with this letter, in lower case, for correcting typos."""

    def unique_terms(self) -> int: ...

    def by_keywords(self, request: CandidateRequest) -> BestRecords: ...

    def by_vector(self, request: CandidateRequest, vector: Array) -> BestRecords:
        """The records with the passages nearest to a unit vector."""

    def fingerprints(self, keys: Array) -> Array: ...

    def candidates(self, request: CandidateRequest, keys: Array, vector: Array | None) -> Candidates:
        """Add these records' neighbours, and read what ranking needs."""


class View(Protocol):
    """One scope's part of the index."""

    def searcher(self, model: Model | None, wait_s: float, notice: Notice) -> AbstractContextManager[Searcher]:
        """Catch up with the store, waiting no longer than `wait_s` where a search can go on without."""

    def save(self, closing: bool) -> None:
        """Keep whatever spares the next process work. One that goes on running does so only now and then."""


class Index(Protocol):
    local: bool  # whether the store is near enough that a writer can afford to embed its own record

    def view(self, scope: Scope) -> View: ...

    def embedding_queue(self, scope: Scope, embedder: Embedder, kinds: frozenset[str]) -> EmbeddingQueue:
        """The queue that holds this scope's records of these kinds, and perhaps other scopes'."""

    def optimise(self) -> None:
        """After a bulk write, finish whatever all scopes share."""

    def close(self) -> None: ...
