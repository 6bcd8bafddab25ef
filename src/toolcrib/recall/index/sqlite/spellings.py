"""The words of one view's records, by their first letter, for correcting typos."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import numpy as np

from toolcrib.recall.arrays import Array


class Spellings:
    """A letter's words stay one string until a search needs them, which saves a start both time and memory."""

    def __init__(self, saved: Array | None = None) -> None:
        self._joined = {line[0]: line for line in unpack_lines(saved)} if saved is not None else {}
        self._sets: defaultdict[str, set[str]] = defaultdict(set)

    def add(self, words: Iterable[str]) -> None:
        for word in words:
            self._sets[word[0]].add(word)

    def beginning(self, initial: str) -> Collection[str]:
        if initial not in self._sets and initial not in self._joined:
            return ()
        if joined := self._joined.pop(initial, None):
            self._sets[initial].update(joined.split(" "))
        return self._sets[initial]

    def saved(self) -> Array:
        for initial in list(self._sets):
            self._joined[initial] = " ".join(self.beginning(initial))
            del self._sets[initial]
        return pack_lines(self._joined.values())


def pack_lines(lines: Iterable[str]) -> Array:
    return np.frombuffer("\n".join(lines).encode("utf-8", "surrogatepass"), np.uint8)


def unpack_lines(packed: Array) -> list[str]:
    return packed.tobytes().decode("utf-8", "surrogatepass").split("\n") if len(packed) else []
