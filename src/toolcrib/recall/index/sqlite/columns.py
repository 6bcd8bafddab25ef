"""A table of numpy columns that grows at its end."""

from collections.abc import Mapping

import numpy as np

from toolcrib.recall.arrays import Array


class Columns:
    def __init__(self, columns: Mapping[str, Array]) -> None:
        self._columns = dict(columns)
        self.size = len(next(iter(columns.values())))
        self._is_shared = False

    def __getitem__(self, name: str) -> Array:
        return self._columns[name][: self.size]

    def grow(self, rows: int) -> slice:
        """Add rows of zeros, and return where they are."""
        added = slice(self.size, self.size + rows)
        for name, column in self._columns.items():
            if len(column) < added.stop:
                self._move(name, added.stop * 3 // 2)
        self.size = added.stop
        return added

    def _move(self, name: str, room: int) -> None:
        column = self[name]
        self._columns[name] = np.zeros((room, *column.shape[1:]), column.dtype)
        self._columns[name][: self.size] = column

    def saved(self) -> dict[str, Array]:
        return {name: self[name].copy() for name in self._columns}

    def shared(self) -> dict[str, Array]:
        """The rows so far, not copied. Call `unshare` before changing one of them."""
        self._is_shared = True
        return {name: self[name] for name in self._columns}

    def unshare(self) -> None:
        if self._is_shared:
            for name, column in self._columns.items():
                self._move(name, len(column))
            self._is_shared = False
