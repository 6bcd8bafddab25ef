"""Vectors cut down to one bit a dimension, which is enough to shortlist the nearest.

They are a bit-sliced index (O'Neil and Quass): a plane holds one bit of every vector, so one machine word serves 64
vectors, and a query reads only the planes that matter to it.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from toolcrib.recall.arrays import Array

# In root mean squares of the query's values. A larger unit leaves out more planes, which is quicker and less exact.
_UNIT_WEIGHT = 1.1


class Sketches:
    def __init__(self, centre: Array, spread: Array, planes: Array, size: int) -> None:
        self._centre, self._spread = centre, spread
        self._planes = planes  # for each dimension, whether each vector lies above the centre
        self.size = size

    @classmethod
    def fitted_to(cls, sample: Array) -> "Sketches":
        spread = sample.std(axis=0)
        spread = np.maximum(spread, max(spread.mean() / 2, 1e-6))  # later vectors may vary where these don't
        return cls(sample.mean(axis=0), spread, np.zeros((sample.shape[1], 0), np.uint8), 0)

    @classmethod
    def restored(cls, saved: Mapping[str, Array], size: int) -> "Sketches":
        return cls(saved["centre"], saved["spread"], saved["planes"], size)

    def saved(self) -> dict[str, Array]:
        return {"centre": self._centre, "spread": self._spread, "planes": self._planes}

    def append(self, vectors: Array) -> None:
        start, kept = divmod(self.size, 8)
        self.size += len(vectors)
        stop = -(-self.size // 8)
        if stop > self._planes.shape[1]:
            self._planes = np.pad(self._planes, ((0, 0), (0, stop + stop // 8 - self._planes.shape[1])))
        earlier = np.unpackbits(self._planes[:, start : start + 1], axis=1, count=kept)
        self._planes[:, start:stop] = np.packbits(np.concatenate([earlier, (vectors > self._centre).T], axis=1), axis=1)

    def nearest(self, vector: Array, eligible: Array) -> Callable[[int], Array]:
        """Gives so many eligible rows whose sketches have the largest products with a vector, in ascending order."""
        return partial(_largest, self._products(vector), np.packbits(eligible))

    def _products(self, vector: Array) -> list[Array]:
        """The binary digits of each row's product, plus a constant. The query is rounded to powers of 2."""
        weights = vector * self._spread
        sizes = np.abs(weights) / max(_UNIT_WEIGHT * float(np.sqrt(np.square(weights).mean())), 1e-20)
        powers = np.floor(np.log2(np.maximum(sizes * 4 / 3, 1e-9))).astype(int)
        planes, (added, taken) = self._planes[:, : -(-self.size // 8)], (_Sum(), _Sum())
        for dimension, (power, positive) in enumerate(zip(powers.tolist(), (weights > 0).tolist(), strict=True)):
            if power >= 0:
                (added if positive else taken).add(planes[dimension], power)
        for power, digit in enumerate(taken.digits(planes.shape[1])):
            added.add(~digit, power)
        return added.digits(planes.shape[1])


class _Sum:
    """A carry-save adder: three planes of one power of 2 become one of that power and one of the next."""

    def __init__(self) -> None:
        self._waiting: defaultdict[int, list[Array]] = defaultdict(list)

    def add(self, plane: Array, power: int) -> None:
        while len(waiting := self._waiting[power]) == 2:
            one, other = waiting
            odd, carry = one ^ other, one & other
            waiting[:] = [odd ^ plane]
            odd &= plane
            carry |= odd
            plane, power = carry, power + 1
        waiting.append(plane)

    def digits(self, width: int) -> list[Array]:
        """The lowest first, and one at least."""
        digits: list[Array] = []
        zeros = np.zeros(width, np.uint8)
        while (power := len(digits)) <= max(self._waiting, default=0):
            if len(self._waiting[power]) == 2:
                self.add(zeros, power)
            digits.append((self._waiting[power] or [zeros])[0])
        return digits


def _largest(digits: list[Array], eligible: Array, count: int) -> Array:
    """Of equal ones the later win."""
    tied, chosen = eligible, np.zeros_like(eligible)
    for digit in reversed(digits):
        ahead = tied & digit
        if (found := _count(ahead)) > count:
            tied = ahead
        else:
            chosen |= ahead
            tied = tied ^ ahead
            count -= found
    return np.sort(np.concatenate([_rows(chosen), _rows(tied)[::-1][:count]]))


def _count(plane: Array) -> int:
    words = len(plane) // 8 * 8
    return int(np.bitwise_count(plane[:words].view(np.uint64)).sum() + np.bitwise_count(plane[words:]).sum())


def _rows(plane: Array) -> Array:
    places = np.flatnonzero(plane != 0)
    bits = np.flatnonzero(np.unpackbits(plane[places]))
    rows: Array = places[bits >> 3] * 8 + (bits & 7)
    return rows
