"""Which records hold each term: packed arrays, and beside them what was written since they were packed.

The slots are cut into blocks that are packed apart, so that packing costs the same in a store of any size.
"""

import hashlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np

from toolcrib.recall.arrays import Array

TAG = "!"  # leads a whole tag among the terms

_BLOCK_SLOTS = 2**17
_MOST_BUFFERED = 250_000  # postings


class Holders(NamedTuple):
    """The records that hold a term."""

    slots: Array  # ascending
    postings: Array

    def postings_at(self, slots: Array) -> Array:
        """0 for a slot that doesn't hold the term."""
        if not len(self.slots):
            return np.zeros(len(slots), np.uint16)
        at = self.slots.searchsorted(slots)
        found: Array = self.postings.take(at, mode="clip") * (self.slots.take(at, mode="clip") == slots)
        return found


class _Packed(NamedTuple):
    keys: Array  # of the terms, ascending
    starts: Array  # where each term's run begins in the two below, and where the last one ends
    slots: Array
    postings: Array


_NOTHING = _Packed(np.zeros(0, np.int64), np.zeros(1, np.int64), np.zeros(0, np.int32), np.zeros(0, np.uint16))


class Postings:
    def __init__(self, saved: Mapping[str, Array] | None = None) -> None:
        self._blocks: list[_Block] = []
        while saved and f"keys{(number := len(self._blocks))}" in saved:
            self._blocks.append(_Block(_Packed(*(saved[f"{name}{number}"] for name in _Packed._fields))))
        self._buffered = 0

    def put(self, slot: int, postings: Mapping[str, int]) -> None:
        """Replace all of one record's postings."""
        while len(self._blocks) <= (number := slot // _BLOCK_SLOTS):
            self._blocks.append(_Block(_NOTHING))
        self._blocks[number].put(slot, postings)
        self._buffered += len(postings) + 1
        if self._buffered >= _MOST_BUFFERED:
            self._pack()

    def of(self, term: str) -> Holders:
        key = _key(term)
        if len(self._blocks) == 1:
            return self._blocks[0].of(term, key)
        found = [each for block in self._blocks if len((each := block.of(term, key)).slots)]
        slots, postings = zip(*found or [Holders(_NOTHING.slots, _NOTHING.postings)], strict=True)
        return Holders(np.concatenate(slots), np.concatenate(postings))

    def unique_terms(self) -> int:
        self._pack()
        keys = np.unique(np.concatenate([_NOTHING.keys, *(block.packed.keys for block in self._blocks)]))
        return int(np.count_nonzero(keys % 2 == 0))

    def _pack(self) -> None:
        for block in self._blocks:
            block.pack()
        self._buffered = 0

    def saved(self) -> dict[str, Array]:
        self._pack()
        return {
            f"{name}{number}": array
            for number, block in enumerate(self._blocks)
            for name, array in block.packed._asdict().items()
        }


class _Block:
    def __init__(self, packed: _Packed) -> None:
        self._start_from(packed)

    def _start_from(self, packed: _Packed) -> None:
        self.packed = packed
        self._keys, self._starts = packed.keys.data, packed.starts.data  # these give plain integers, and so are quicker
        self._last_packed = int(packed.slots.max(initial=-1))
        self._stale: Array | None = None  # a mask of the slots whose packed postings no longer hold
        self._buffered: defaultdict[str, dict[int, int]] = defaultdict(dict)
        self._buffered_terms: dict[int, Iterable[str]] = {}

    def put(self, slot: int, postings: Mapping[str, int]) -> None:
        if slot <= self._last_packed:
            if self._stale is None:
                self._stale = np.zeros(self._last_packed + 1, bool)
            self._stale[slot] = True
        for term in self._buffered_terms.get(slot, ()):
            del self._buffered[term][slot]
        for term, posting in postings.items():
            self._buffered[term][slot] = posting
        self._buffered_terms[slot] = tuple(postings)

    def of(self, term: str, key: int) -> Holders:
        at = bisect_left(self._keys, key)
        is_known = at < len(self._keys) and self._keys[at] == key
        start, stop = self._starts[at], self._starts[at + is_known]
        slots, postings = self.packed.slots[start:stop], self.packed.postings[start:stop]
        if self._stale is not None and (stale := self._stale.take(slots)).any():
            slots, postings = slots[~stale], postings[~stale]
        if buffered := self._buffered.get(term):
            slots = np.concatenate([slots, np.fromiter(buffered, np.int32, len(buffered))])
            postings = np.concatenate([postings, np.fromiter(buffered.values(), np.uint16, len(buffered))])
            if (slots[1:] < slots[:-1]).any():
                order = np.argsort(slots, kind="stable")
                slots, postings = slots[order], postings[order]
        return Holders(slots, postings)

    def pack(self) -> None:
        if not self._buffered_terms:
            return
        old, new = self.packed, sorted((_key(term), term) for term in self._buffered)
        buffered = [self._buffered[term] for _, term in new]
        keys, ranks = np.unique(np.append(old.keys, np.array([key for key, _ in new], np.int64)), return_inverse=True)
        slots = np.append(old.slots, np.fromiter(chain.from_iterable(buffered), np.int32))
        postings = np.append(old.postings, np.fromiter(chain.from_iterable(map(dict.values, buffered)), np.uint16))
        places = np.repeat(ranks << 32, np.append(np.diff(old.starts), np.fromiter(map(len, buffered), np.int64)))
        places |= slots
        if self._stale is not None:
            holding = np.ones(len(places), bool)
            holding[: len(old.slots)] = ~self._stale[old.slots]
            places, slots, postings = places[holding], slots[holding], postings[holding]
        order = np.argsort(places, kind="stable")  # two sorted runs, so this is a merge
        places >>= 32
        sizes = np.bincount(places, minlength=len(keys))
        starts = np.append(0, np.cumsum(sizes[sizes > 0]))
        self._start_from(_Packed(keys[sizes > 0], starts, slots[order], postings[order]))


def _key(term: str) -> int:
    """A hash, odd for a tag. Among a million terms, the chance that any two share one is 1 in 18 million."""
    hashed = hashlib.blake2b(term.encode("utf-8", "surrogatepass"), digest_size=8).digest()
    return int.from_bytes(hashed, signed=True) & ~1 | term.startswith(TAG)
