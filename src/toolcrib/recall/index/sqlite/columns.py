"""A table of numpy columns that grows at its end."""

from collections.abc import Mapping

import numpy as np

from toolcrib.recall.arrays import Array


class Columns:
    def __init__(self, columns: Mapping[str, Array]) -> None:
        self._columns = dict(columns)
        self.size = len(next(iter(columns.values())))

    def __getitem__(self, name: str) -> Array:
        return self._columns[name][: self.size]

    def grow(self, rows: int) -> slice:
        """Add rows of zeros, and return where they are."""
        added = slice(self.size, self.size + rows)
        for name, column in self._columns.items():
            if len(column) < added.stop:
                roomier = np.zeros((added.stop * 3 // 2, *column.shape[1:]), column.dtype)
                roomier[: self.size] = column[: self.size]
                self._columns[name] = roomier
        self.size = added.stop
        return added

    def saved(self) -> dict[str, Array]:
        return {name: self[name].copy() for name in self._columns}
