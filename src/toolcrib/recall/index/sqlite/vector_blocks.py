"""Every passage's vector, in memory: the latest block whole, and earlier blocks at four bits a dimension.

Reading them from the store would cost each search hundreds of pages, and few of a large file's are in the cache.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from toolcrib.recall.arrays import Array, unit
from toolcrib.recall.index.sqlite.columns import Columns

AT_ONCE = 2048  # vectors, so that their floats stay in the processor's cache

_BLOCK_BYTES = 32_000_000  # while it is whole
_MIDDLE = 7.5  # of the 16 levels


class _Whole:
    def __init__(self, dimensions: int, saved: Mapping[str, Array] | None = None) -> None:
        empty: dict[str, Array] = {"vector": np.zeros((0, dimensions), np.int8), "scale": np.zeros(0, np.float32)}
        self.columns = Columns({name: saved[name] for name in empty} if saved else empty)

    def append(self, vectors: Array) -> None:
        added = self.columns.grow(len(vectors))
        self.columns["vector"][added] = vectors
        self.columns["scale"][added] = 1 / np.maximum(np.linalg.norm(vectors.astype(np.float32), axis=1), 1)

    def take(self, rows: Array) -> Array:
        vectors: Array = self.columns["vector"].take(rows, axis=0) * self.columns["scale"][rows, None]
        return vectors

    def cosines(self, rows: Array, vector: Array) -> Array:
        products: Array = self.columns["vector"].take(rows, axis=0).astype(np.float32) @ vector
        products *= self.columns["scale"][rows]
        return products


class _Quantised(NamedTuple):
    """Differences from the block's centre. Each vector has its own step, so that an unusual one is not clipped."""

    centre: Array
    steps: Array
    levels: Array  # the first half of the dimensions in the low four bits, and the rest in the high four

    @classmethod
    def of(cls, whole: Array) -> "_Quantised":
        centre, half = unit(whole[:: max(len(whole) // AT_ONCE, 1)]).mean(axis=0), -(-whole.shape[1] // 2)
        steps, levels = np.empty(len(whole), np.float32), np.empty((len(whole), half), np.uint8)
        for start in range(0, len(whole), AT_ONCE):
            rows = slice(start, start + AT_ONCE)
            differences = unit(whole[rows]) - centre
            steps[rows] = np.maximum(np.abs(differences).max(axis=1) / _MIDDLE, 1e-9)
            part = np.rint(differences / steps[rows, None] + _MIDDLE).astype(np.uint8)
            levels[rows] = part[:, :half]
            levels[rows, : part.shape[1] - half] |= part[:, half:] << 4
        return cls(centre, steps, levels)

    def take(self, rows: Array) -> Array:
        vectors: Array = (self._unpacked(rows) - _MIDDLE) * self.steps[rows, None] + self.centre
        return vectors

    def cosines(self, rows: Array, vector: Array) -> Array:
        products: Array = (self._unpacked(rows) @ vector - _MIDDLE * vector.sum()) * self.steps[rows]
        products += self.centre @ vector
        return products

    def _unpacked(self, rows: Array) -> Array:
        packed = self.levels.take(rows, axis=0)
        return np.concatenate([packed & 15, packed >> 4], axis=1, dtype=np.float32)[:, : len(self.centre)]


class VectorBlocks:
    def __init__(self, dimensions: int, saved: Mapping[str, Array] | None = None) -> None:
        self._dimensions, self._block_rows = dimensions, _BLOCK_BYTES // dimensions
        self._earlier: list[_Quantised] = []
        while saved and f"levels{(number := len(self._earlier))}" in saved:
            self._earlier.append(_Quantised(*(saved[f"{name}{number}"] for name in _Quantised._fields)))
        self._latest = _Whole(dimensions, saved)

    @property
    def are_whole(self) -> bool:
        return not self._earlier

    def append(self, vectors: Array) -> None:
        while len(vectors) > (room := self._block_rows - self._latest.columns.size):
            self._latest.append(vectors[:room])
            self._earlier.append(_Quantised.of(self._latest.columns["vector"]))
            self._latest, vectors = _Whole(self._dimensions), vectors[room:]
        self._latest.append(vectors)

    def take(self, rows: Array) -> Array:
        """At length 1, or nearly so."""
        vectors = np.empty((len(rows), self._dimensions), np.float32)
        for block, places, own in self._by_block(rows):
            vectors[places] = block.take(own)
        return vectors

    def cosines(self, rows: Array, vector: Array) -> Array:
        cosines = np.empty(len(rows), np.float32)
        for block, places, own in self._by_block(rows):
            cosines[places] = block.cosines(own, vector)
        return cosines

    def _by_block(self, rows: Array) -> Iterator[tuple[_Whole | _Quantised, Array, Array]]:
        """A block, some places in `rows`, and those rows as that block numbers them."""
        numbers, within = np.divmod(rows, self._block_rows)
        blocks: list[_Whole | _Quantised] = [*self._earlier, self._latest]
        for number, block in enumerate(blocks):
            places = np.flatnonzero(numbers == number)
            for start in range(0, len(places), AT_ONCE):
                yield block, (some := places[start : start + AT_ONCE]), within[some]

    def saved(self) -> dict[str, Array]:
        """Nothing is copied, since rows are only ever added."""
        earlier = enumerate(block._asdict() for block in self._earlier)
        arrays = {f"{name}{number}": array for number, block in earlier for name, array in block.items()}
        return arrays | {name: self._latest.columns[name] for name in ("vector", "scale")}
