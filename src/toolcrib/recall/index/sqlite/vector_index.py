"""One model's vectors for the passages of one view's records."""

from collections.abc import Mapping, Sequence

import numpy as np

from toolcrib.recall.arrays import Array, best, lanes
from toolcrib.recall.index.sqlite.columns import Columns
from toolcrib.store.vectors import PassageVector

_COMPARED_VALUES = 100_000  # sign bits pick the passages whose whole vectors are compared, up to this many numbers
_FEWEST_COMPARED = 250
_SCANNED_AT_ONCE = 32_768  # so that what is in between stays in the processor's cache
_PASSAGE_COLUMNS = ("owner", "number", "vector", "scale")


class VectorIndex:
    def __init__(self, dimensions: int, saved: Mapping[str, Array] | None = None) -> None:
        columns = saved or {
            "owner": np.zeros(0, np.int32),
            "number": np.zeros(0, np.int64),
            "vector": np.zeros((0, dimensions), np.int8),
            "scale": np.zeros(0, np.float32),
            "first": np.zeros(0, np.int32),
            "count": np.zeros(0, np.int32),
            "digest": np.zeros(0, np.uint32),
        }
        self._dimensions = dimensions
        self._passages = Columns({name: columns[name] for name in _PASSAGE_COLUMNS})
        self._records = Columns({name: columns[name] for name in ("first", "count", "digest")})
        self._signs = Columns({str(lane): bits for lane, bits in enumerate(_signs(columns["vector"]))})

    def cover(self, slots: int) -> None:
        self._records.grow(slots - self._records.size)

    def put(self, slots: Array, rows: Sequence[PassageVector]) -> None:
        """Take in rows, in the order of `number`. A record's first passage replaces all its earlier ones."""
        added = self._passages.grow(len(rows))
        self._signs.grow(len(rows))
        vectors = np.frombuffer(b"".join(row.vector for row in rows), np.int8).reshape(len(rows), self._dimensions)
        scales = 1 / np.maximum(np.linalg.norm(vectors.astype(np.float32), axis=1), 1)
        for name, column in zip(_PASSAGE_COLUMNS, (slots, [row.number for row in rows], vectors, scales), strict=True):
            self._passages[name][added] = column
        for lane, bits in enumerate(_signs(vectors)):
            self._signs[str(lane)][added] = bits
        firsts, counts, digests = self._records["first"], self._records["count"], self._records["digest"]
        for at, (slot, row) in enumerate(zip(slots.tolist(), rows, strict=True), added.start):
            if row.passage == 0:
                firsts[slot], counts[slot], digests[slot] = at, 0, row.digest
            counts[slot] += 1

    def current(self, digests: Array) -> Array:
        """A mask of the slots whose vectors were made from the text that they hold now."""
        mask: Array = (self._records["digest"] == digests) & (self._records["count"] > 0)
        return mask

    def nearest(self, vector: Array, admitted: Array, count: int) -> Array:
        """The slots with the nearest passages."""
        owners = self._passages["owner"]
        eligible = None if admitted.all() else admitted.take(owners)
        compared = max(_COMPARED_VALUES // self._dimensions, _FEWEST_COMPARED, 2 * count)
        if eligible is not None and np.count_nonzero(eligible) <= compared:
            rows = np.flatnonzero(eligible)
        else:
            agreement = self._agreement(vector)
            rows = best(agreement if eligible is None else agreement * eligible, compared)
        ranked = owners[rows[np.argsort(-self._cosines(vector, rows))]]
        return np.array(list(dict.fromkeys(ranked.tolist()))[:count], np.int64)

    def _agreement(self, vector: Array) -> Array:
        """For each passage, 1 more than the number of dimensions in which it has the vector's sign."""
        agreement = np.full(self._passages.size, self._dimensions + 1, np.int16)
        asked = [(self._signs[str(lane)], bits) for lane, bits in enumerate(_signs(vector[None])[:, 0])]
        for start in range(0, len(agreement), _SCANNED_AT_ONCE):
            span = slice(start, start + _SCANNED_AT_ONCE)
            for column, bits in asked:
                agreement[span] -= np.bitwise_count(column[span] ^ bits)
        return agreement

    def compare(self, vector: Array, slots: Array) -> tuple[Array, Array, Array]:
        """The cosine, the number and the vector of each slot's nearest passage. Every slot must have vectors."""
        counts = self._records["count"][slots]
        rows = self._records["first"][slots]
        if counts.max(initial=1) > 1:
            starts = np.cumsum(counts) - counts
            rows = np.repeat(rows - starts, counts) + np.arange(counts.sum())
            rows = rows[np.lexsort((-self._cosines(vector, rows), np.repeat(starts, counts)))[starts]]
        vectors = self._passages["vector"].take(rows, axis=0).astype(np.float32)
        vectors *= self._passages["scale"][rows, None]
        return vectors @ vector, self._passages["number"][rows], vectors

    def _cosines(self, vector: Array, rows: Array) -> Array:
        products: Array = self._passages["vector"].take(rows, axis=0).astype(np.float32) @ vector
        products *= self._passages["scale"][rows]
        return products

    def saved(self) -> dict[str, Array]:
        """The columns, without the passages that were replaced."""
        records = self._records.saved()
        kept = np.arange(self._passages.size) >= records["first"][self._passages["owner"]]
        if len(kept):
            records["first"] = np.maximum(np.cumsum(kept, dtype=np.int32)[records["first"]] - 1, 0)
        return records | {name: self._passages[name][kept] for name in _PASSAGE_COLUMNS}


def _signs(vectors: Array) -> Array:
    # In pieces, to keep the peak of memory low.
    pieces = [np.packbits(vectors[at : at + 4096] > 0, axis=1) for at in range(0, max(len(vectors), 1), 4096)]
    return lanes(np.concatenate(pieces))
