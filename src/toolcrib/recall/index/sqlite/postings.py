"""Which records hold each term: packed arrays, and beside them what was written since they were packed."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain

import numpy as np

from toolcrib.recall.arrays import Array


class Postings:
    def __init__(self, saved: Mapping[str, Array] | None = None) -> None:
        self._terms = unpack_words(saved["terms"]) if saved else []  # sorted
        self._starts = saved["starts"] if saved else np.zeros(1, np.int64)
        self._slots = saved["slots"] if saved else np.zeros(0, np.int32)
        self._values = saved["values"] if saved else np.zeros(0, np.uint16)
        self._stale: Array | None = None  # a mask of the slots whose packed postings no longer hold
        self._packed_slots = int(self._slots.max(initial=-1)) + 1
        self._buffered: defaultdict[str, dict[int, int]] = defaultdict(dict)
        self._buffered_terms: dict[int, Iterable[str]] = {}
        self._joined: dict[str, tuple[Array, Array]] = {}

    @property
    def buffered_records(self) -> int:
        return len(self._buffered_terms)

    def put(self, slot: int, postings: Mapping[str, int]) -> None:
        """Replace all of one record's postings."""
        if slot < self._packed_slots:
            if self._stale is None:
                self._stale = np.zeros(self._packed_slots, bool)
            self._stale[slot] = True
        for term in self._buffered_terms.get(slot, ()):
            del self._buffered[term][slot]
        for term, value in postings.items():
            self._buffered[term][slot] = value
        self._buffered_terms[slot] = tuple(postings)
        self._joined.clear()

    def of(self, term: str) -> tuple[Array, Array]:
        """The slots that hold a term, in ascending order, and their postings."""
        if term in self._joined:
            return self._joined[term]
        at = bisect_left(self._terms, term)
        known = self._terms[at : at + 1] == [term]
        span = slice(*self._starts[at : at + 2]) if known else slice(0)
        slots, values = self._slots[span], self._values[span]
        if self._stale is not None:
            holding = ~self._stale.take(slots)
            slots, values = slots[holding], values[holding]
        if buffered := self._buffered.get(term):
            slots = np.concatenate([slots, np.fromiter(buffered, np.int32, len(buffered))])
            values = np.concatenate([values, np.fromiter(buffered.values(), np.uint16, len(buffered))])
            if (slots[1:] < slots[:-1]).any():
                order = np.argsort(slots, kind="stable")
                slots, values = slots[order], values[order]
        if len(slots):
            self._joined[term] = slots, values
        return slots, values

    def terms(self) -> list[str]:
        self.pack()
        return self._terms

    def pack(self) -> None:
        if not self._buffered_terms:
            return
        terms = sorted(self._terms + list(self._buffered.keys() - self._terms))
        numbers = {term: number for number, term in enumerate(terms)}
        buffered = [self._buffered[term] for term in sorted(self._buffered)]
        sizes = np.concatenate([np.diff(self._starts), np.fromiter(map(len, buffered), np.int64)])
        owners = np.fromiter(map(numbers.__getitem__, chain(self._terms, sorted(self._buffered))), np.int64)
        slots = np.concatenate([self._slots, np.fromiter(chain.from_iterable(buffered), np.int32)])
        values = np.concatenate([self._values, np.fromiter(chain.from_iterable(map(dict.values, buffered)), np.uint16)])
        keys = np.repeat(owners << 32, sizes)
        keys |= slots
        if self._stale is not None:
            holding = np.ones(len(keys), bool)
            holding[: len(self._slots)] = ~self._stale.take(self._slots)
            keys, slots, values = keys[holding], slots[holding], values[holding]
        order = np.argsort(keys, kind="stable")  # two sorted runs, so this is a merge
        keys >>= 32
        sizes = np.bincount(keys, minlength=len(terms))
        self._terms = [term for term, size in zip(terms, sizes.tolist(), strict=True) if size]
        self._starts = np.concatenate([[0], np.cumsum(sizes[sizes > 0])])
        self._slots, self._values = slots[order], values[order]
        self._packed_slots = int(self._slots.max(initial=-1)) + 1
        self._stale = None
        for spent in (self._buffered, self._buffered_terms, self._joined):
            spent.clear()

    def saved(self) -> dict[str, Array]:
        terms = pack_words(self.terms())
        return {"terms": terms, "starts": self._starts, "slots": self._slots, "values": self._values}


def pack_words(words: Iterable[str]) -> Array:
    return np.frombuffer("\n".join(words).encode("utf-8", "surrogatepass"), np.uint8)


def unpack_words(packed: Array) -> list[str]:
    return packed.tobytes().decode("utf-8", "surrogatepass").split("\n") if len(packed) else []
