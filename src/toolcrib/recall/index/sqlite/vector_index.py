"""One model's vectors for the passages of one view's records. A passage's row is its position in the order stored."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np

from toolcrib.recall.arrays import Array, best_first, unit
from toolcrib.recall.index.protocol import BestRecords
from toolcrib.recall.index.sqlite.columns import Columns
from toolcrib.recall.index.sqlite.sketches import Sketches
from toolcrib.recall.index.sqlite.vector_blocks import AT_ONCE, VectorBlocks
from toolcrib.store.vectors import PassageVector

_SKETCHED_FROM = 8192  # passages; below this, comparing them all is as quick
# The sketches give only a rough order, so a search compares this many passages, or more in a large index.
_LEAST_COMPARED = 1000
_COMPARED_PER_ROOT = 2.5  # of the number of passages
_EMPTY_PASSAGES: dict[str, Array] = {
    "owner": np.zeros(0, np.int32),
    "number": np.zeros(0, np.int64),
    "live": np.zeros(0, bool),  # false once its record has been embedded again
}
_EMPTY_RECORDS: dict[str, Array] = {
    "first": np.zeros(0, np.int32),
    "count": np.zeros(0, np.int32),
    "digest": np.zeros(0, np.uint32),
}


class VectorIndex:
    def __init__(self, dimensions: int, saved: Mapping[str, Array] | None = None) -> None:
        self._dimensions = dimensions
        self._passages = Columns({name: saved[name] for name in _EMPTY_PASSAGES} if saved else _EMPTY_PASSAGES)
        self._records = Columns({name: saved[name] for name in _EMPTY_RECORDS} if saved else _EMPTY_RECORDS)
        self._vectors = VectorBlocks(dimensions, saved)
        self._sketches = Sketches.restored(saved, self._passages.size) if saved and "planes" in saved else None
        self._current: Array | None = None

    def cover(self, slots: int) -> None:
        self._records.grow(slots - self._records.size)

    def put(self, slots: Array, rows: Sequence[PassageVector]) -> None:
        """Take in rows, in the order of `number`. A record's first passage replaces all its earlier ones."""
        added, self._current = self._passages.grow(len(rows)), None
        vectors = np.frombuffer(b"".join(row.vector for row in rows), np.int8).reshape(len(rows), self._dimensions)
        for name, column in zip(_EMPTY_PASSAGES, (slots, [row.number for row in rows], True), strict=True):
            self._passages[name][added] = column
        firsts, counts, digests = (self._records[name] for name in _EMPTY_RECORDS)
        for at, (slot, row) in enumerate(zip(slots.tolist(), rows, strict=True), added.start):
            if row.passage == 0:
                if counts[slot]:
                    self._passages["live"][firsts[slot] : firsts[slot] + counts[slot]] = False
                firsts[slot], counts[slot], digests[slot] = at, 0, row.digest
            counts[slot] += 1
        self._vectors.append(vectors)
        has_doubled = added.stop.bit_length() > added.start.bit_length()
        if added.stop >= _SKETCHED_FROM and (not self._sketches or (has_doubled and self._vectors.are_whole)):
            self._sketch_afresh()
        elif self._sketches:
            self._sketches.append(unit(vectors))

    def _sketch_afresh(self) -> None:
        """The first records need not be typical of the store, so the centre is fitted again as it grows."""
        rows = np.arange(self._passages.size)
        self._sketches = Sketches.fitted_to(self._vectors.take(rows[:: max(len(rows) // AT_ONCE, 1)]))
        for start in range(0, len(rows), AT_ONCE):
            self._sketches.append(self._vectors.take(rows[start : start + AT_ONCE]))

    def is_wasteful(self) -> bool:
        """Whether so many passages have been replaced that it is worth starting afresh."""
        return self._passages.size > 1.5 * int(np.count_nonzero(self._passages["live"])) + AT_ONCE

    def note_new_texts(self) -> None:
        self._current = None

    def current(self, digests: Array) -> Array:
        """A mask of the slots whose vectors were made from the text that they hold now."""
        if (mask := self._current) is None:
            mask = self._current = (self._records["digest"] == digests) & (self._records["count"] > 0)
        return mask

    def nearest(self, vector: Array, admitted: Array) -> BestRecords:
        """The slots with the nearest passages."""
        least = max(_LEAST_COMPARED, int(_COMPARED_PER_ROOT * math.sqrt(self._passages.size)))
        shortlist, owners = cache(self._shortlist(vector, admitted, least)), self._passages["owner"]

        def slots(count: int) -> Array:
            size = max(least, 2 * count)
            while True:
                rows = shortlist(size)
                found = list(dict.fromkeys(owners[rows].tolist()))
                # A few long records can fill the list with their passages.
                if len(found) >= count or len(rows) < size or size >= _SKETCHED_FROM:
                    return np.array(found[:count], np.int64)
                size *= 4

        return slots

    def _shortlist(self, vector: Array, admitted: Array, few: int) -> Callable[[int], Array]:
        """Gives so many rows, the nearest first."""
        records = np.count_nonzero(admitted)
        if records > few or len(rows := self._rows_of(np.flatnonzero(admitted))) > few:
            eligible = self._passages["live"]
            if records < len(admitted):
                eligible = eligible & admitted.take(self._passages["owner"])
            if self._sketches:
                sketched = self._sketches.nearest(vector, eligible)
                return lambda count: self._ranking(vector, sketched(count))(count)
            rows = np.flatnonzero(eligible)
        return self._ranking(vector, rows)

    def _ranking(self, vector: Array, rows: Array) -> Callable[[int], Array]:
        cosines = self._vectors.cosines(rows, vector)
        return lambda count: rows[best_first(cosines, count)]

    def compare(self, vector: Array, slots: Array) -> tuple[Array, Array, Array]:
        """The cosine, the number and the vector of each slot's nearest passage. Every slot must have vectors."""
        rows, counts = self._rows_of(slots), self._records["count"][slots]
        if len(rows) > len(slots):
            starts = np.cumsum(counts) - counts
            rows = rows[np.lexsort((-self._vectors.cosines(rows, vector), np.repeat(starts, counts)))[starts]]
        vectors = self._vectors.take(rows)
        return vectors @ vector, self._passages["number"][rows], vectors

    def _rows_of(self, slots: Array) -> Array:
        counts = self._records["count"][slots]
        rows: Array = np.repeat(self._records["first"][slots] - (np.cumsum(counts) - counts), counts)
        return rows + np.arange(len(rows))

    def saved(self) -> dict[str, Array]:
        """What is only ever added to is not copied."""
        sketches = self._sketches.saved() if self._sketches else {}
        return {**self._records.saved(), **self._passages.saved(), **self._vectors.saved(), **sketches}
