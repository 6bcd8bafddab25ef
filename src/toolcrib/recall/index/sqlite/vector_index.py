"""One model's vectors for the passages of one view's records. A passage's row is its position in the order stored."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from toolcrib.recall.arrays import Array, best_first, unit
from toolcrib.recall.index.protocol import BestRecords
from toolcrib.recall.index.sqlite.columns import Columns
from toolcrib.recall.index.sqlite.sketches import Sketches
from toolcrib.store.database import Reader
from toolcrib.store.vectors import PassageVector, values_by_number

_SKETCHED_FROM = 8192  # passages; below this, comparing them all is as quick
_RESIDENT_BYTES = 64_000_000  # of whole vectors; those beyond are read from the store when they are needed
_SPARE_PASSAGES = 450  # compared beyond the number of records wanted, since the sketches give only a rough order
_AT_ONCE = 2048  # vectors, so that their floats stay in the processor's cache
_EMPTY_PASSAGES: dict[str, Array] = {
    "owner": np.zeros(0, np.int32),
    "number": np.zeros(0, np.int64),
    "scale": np.zeros(0, np.float32),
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
        self._resident = Columns({"vector": saved["vector"] if saved else np.zeros((0, dimensions), np.int8)})
        self._sketches = Sketches.restored(saved, self._passages.size) if saved and "planes" in saved else None
        self._current: Array | None = None

    def cover(self, slots: int) -> None:
        self._records.grow(slots - self._records.size)

    def put(self, slots: Array, rows: Sequence[PassageVector]) -> None:
        """Take in rows, in the order of `number`. A record's first passage replaces all its earlier ones."""
        added, self._current = self._passages.grow(len(rows)), None
        vectors = np.frombuffer(b"".join(row.vector for row in rows), np.int8).reshape(len(rows), self._dimensions)
        scales = 1 / np.maximum(np.linalg.norm(vectors.astype(np.float32), axis=1), 1)
        for name, column in zip(_EMPTY_PASSAGES, (slots, [row.number for row in rows], scales, True), strict=True):
            self._passages[name][added] = column
        firsts, counts, digests = (self._records[name] for name in _EMPTY_RECORDS)
        for at, (slot, row) in enumerate(zip(slots.tolist(), rows, strict=True), added.start):
            if row.passage == 0:
                if counts[slot]:
                    self._passages["live"][firsts[slot] : firsts[slot] + counts[slot]] = False
                firsts[slot], counts[slot], digests[slot] = at, 0, row.digest
            counts[slot] += 1
        resident = vectors[: max(_RESIDENT_BYTES // self._dimensions - added.start, 0)]
        room = self._resident.grow(len(resident))
        self._resident["vector"][room] = resident
        has_doubled = added.stop.bit_length() > added.start.bit_length()
        if has_doubled and added.stop >= _SKETCHED_FROM and self._resident.size == added.stop:
            self._sketch_afresh()
        elif self._sketches:
            self._sketches.append(vectors * scales[:, None])

    def _sketch_afresh(self) -> None:
        """The first records need not be typical of the store, so the levels are fitted again as it grows."""
        vectors = self._resident["vector"]
        self._sketches = Sketches.fitted_to(unit(vectors[:: max(len(vectors) // _AT_ONCE, 1)]))
        for start in range(0, len(vectors), _AT_ONCE):
            self._sketches.append(unit(vectors[start : start + _AT_ONCE]))

    def is_wasteful(self) -> bool:
        """Whether so many passages have been replaced that it is worth starting afresh."""
        return self._passages.size > 1.5 * int(np.count_nonzero(self._passages["live"])) + _AT_ONCE

    def note_new_texts(self) -> None:
        self._current = None

    def current(self, digests: Array) -> Array:
        """A mask of the slots whose vectors were made from the text that they hold now."""
        if (mask := self._current) is None:
            mask = self._current = (self._records["digest"] == digests) & (self._records["count"] > 0)
        return mask

    def nearest(self, reader: Reader, vector: Array, admitted: Array, exact: int) -> BestRecords:
        """The slots with the nearest passages. For more than `exact` of them, the sketches alone give the order."""
        shortlist, owners = self._shortlist(reader, vector, admitted, exact + _SPARE_PASSAGES), self._passages["owner"]

        def slots(count: int) -> Array:
            size = count + _SPARE_PASSAGES if count <= exact else count
            while True:
                rows = shortlist(size)
                if count <= exact and self._sketches:
                    rows = rows[np.argsort(-self._cosines(reader, vector, rows))]
                found = list(dict.fromkeys(owners[rows].tolist()))
                # A few long records can fill the list with their passages.
                if len(found) >= count or len(rows) < size or size >= _SKETCHED_FROM:
                    return np.array(found[:count], np.int64)
                size *= 4

        return slots

    def _shortlist(self, reader: Reader, vector: Array, admitted: Array, few: int) -> Callable[[int], Array]:
        """Gives so many rows, roughly the nearest first."""
        records = np.count_nonzero(admitted)
        if records > few or len(rows := self._rows_of(np.flatnonzero(admitted))) > few:
            eligible = self._passages["live"]
            if records < len(admitted):
                eligible = eligible & admitted.take(self._passages["owner"])
            if self._sketches:
                return self._sketches.nearest(vector, eligible)
            rows = np.flatnonzero(eligible)
        cosines = self._cosines(reader, vector, rows)
        return lambda count: rows[best_first(cosines, count)]

    def compare(self, reader: Reader, vector: Array, slots: Array) -> tuple[Array, Array, Array]:
        """The cosine, the number and the vector of each slot's nearest passage. Every slot must have vectors."""
        rows, counts = self._rows_of(slots), self._records["count"][slots]
        if len(rows) > len(slots):
            starts = np.cumsum(counts) - counts
            rows = rows[np.lexsort((-self._cosines(reader, vector, rows), np.repeat(starts, counts)))[starts]]
        vectors = self._whole(reader, rows) * self._passages["scale"][rows, None]
        return vectors @ vector, self._passages["number"][rows], vectors

    def _rows_of(self, slots: Array) -> Array:
        counts = self._records["count"][slots]
        rows: Array = np.repeat(self._records["first"][slots] - (np.cumsum(counts) - counts), counts)
        return rows + np.arange(len(rows))

    def _cosines(self, reader: Reader, vector: Array, rows: Array) -> Array:
        products: Array = self._passages["scale"][rows]
        for start in range(0, len(rows), _AT_ONCE):
            products[start : start + _AT_ONCE] *= self._whole(reader, rows[start : start + _AT_ONCE]) @ vector
        return products

    def _whole(self, reader: Reader, rows: Array) -> Array:
        vectors = self._resident["vector"].take(rows, axis=0, mode="clip")
        if (absent := rows >= self._resident.size).any():
            stored = values_by_number(reader, self._passages["number"][rows[absent]].tolist())
            joined = b"".join(each or bytes(self._dimensions) for each in stored)
            vectors[absent] = np.frombuffer(joined, np.int8).reshape(len(stored), -1)
        return vectors.astype(np.float32)

    def saved(self) -> dict[str, Array]:
        """What is only ever added to is not copied."""
        sketches = self._sketches.saved() if self._sketches else {}
        return {**self._records.saved(), **self._passages.saved(), "vector": self._resident["vector"], **sketches}
