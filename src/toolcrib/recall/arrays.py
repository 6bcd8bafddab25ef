"""Small operations on numpy arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def best(values: Array, count: int, above: float | None = None) -> Array:
    """The positions of the largest values, in ascending order. Of equal values the later win."""
    if len(values) <= count:
        return np.arange(len(values)) if above is None else np.flatnonzero(values > above)
    # The best of a sample are a bar that few of the whole reach, and it is far quicker to find.
    sample = values[:: max(int((len(values) / count) ** 0.5) // 2, 1)]
    least = np.sort(sample)[-count]  # partitioning is slow when most values are equal
    reaching = np.flatnonzero(values >= least if above is None or least > above else values > above)
    if len(reaching) > 2 * count:
        reached = values[reaching]
        reaching = reaching[reached >= np.partition(reached, -count)[-count]]
    return np.sort(reaching[np.argsort(values[reaching], kind="stable")[-count:]])


def best_first(values: Array, count: int, above: float | None = None) -> Array:
    """The same positions, from the largest value down."""
    chosen = best(values, count, above)
    ordered: Array = chosen[np.argsort(values[chosen], kind="stable")[::-1]]
    return ordered


def unit(vectors: Array) -> Array:
    """A vector, or each row, at length 1. Zeros stay zeros."""
    lengths = np.sqrt(np.square(vectors, dtype=np.float32).sum(axis=-1, keepdims=True))
    scaled: Array = (vectors / np.maximum(lengths, 1e-20)).astype(np.float32, copy=False)
    return scaled


def lanes(packed: Array) -> Array:
    """Rows of packed bits as one array for each 64 bits, which numpy scans several times faster than rows."""
    if spare := -packed.shape[1] % 8:
        packed = np.pad(packed, ((0, 0), (0, spare)))
    return np.ascontiguousarray(packed.view(np.uint64).T)
