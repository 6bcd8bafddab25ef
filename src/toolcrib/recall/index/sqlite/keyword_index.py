"""The terms and text features of one view's records. A record's slot is its position in the order of creation."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from toolcrib.recall import bm25
from toolcrib.recall.analysis import TextFeatures, analyse
from toolcrib.recall.arrays import Array, best
from toolcrib.recall.index.protocol import Statistics
from toolcrib.recall.index.sqlite.columns import Columns
from toolcrib.recall.index.sqlite.postings import Postings, pack_words, unpack_words
from toolcrib.recall.query import Query, tags_of
from toolcrib.recall.words import spellings
from toolcrib.store.indexing import Document
from toolcrib.store.records import FORGOTTEN, decode_fields
from toolcrib.store.vectors import digest

NOWHERE = -1

_TAG = "!"  # leads a whole tag among the terms, and sorts before them
_SESSION_SPACING = 24  # bits
_PACK_EVERY = 10_000
_NO_TEXT = TextFeatures(0, 0, 0, 0, 0, 0)
_NOT_A_DIGIT = re.compile(r"\D")
_EMPTY: dict[str, Array] = {
    "seq": np.zeros(0, np.int64),
    "kind": np.zeros(0, np.uint32),  # kinds are numbered from 1 as they are met; 0 when forgotten
    "created": np.zeros(0, np.int64),
    "digest": np.zeros(0, np.uint32),
    "length": np.zeros(0, np.float32),
    "text_features": np.zeros((0, len(TextFeatures._fields)), np.float32),
    "position": np.zeros(0, np.int64),
    "before": np.zeros(0, np.int32),
    "after": np.zeros(0, np.int32),
}


class KeywordIndex:
    def __init__(self, sequential: Collection[str], saved: Mapping[str, Array] | None = None) -> None:
        self._sequential = sequential
        self._kinds = {kind: number for number, kind in enumerate(unpack_words(saved["kinds"]) if saved else (), 1)}
        self.records = Columns({name: saved[name] for name in _EMPTY} if saved else _EMPTY)
        self.postings = Postings(saved)
        self._last_of_session: dict[int, int] = dict(saved["sessions"].tolist()) if saved else {}
        self._spellings: defaultdict[str, set[str]] = defaultdict(set)
        self._saved_spellings = saved["spellings"] if saved else None  # unpacked when a typo first needs them
        self._count_live()

    def slots_of(self, seqs: Sequence[int]) -> Array:
        """Each record's slot, or NOWHERE."""
        known = self.records["seq"]
        if not len(known):
            return np.full(len(seqs), NOWHERE)
        slots = np.minimum(np.searchsorted(known, seqs), len(known) - 1)
        return np.where(known[slots] == seqs, slots, NOWHERE)

    def put(self, rows: Sequence[Document]) -> None:
        """Take in records, in the order of `seq`. An unknown record must be newer than all that are known."""
        slots = self.slots_of([row.seq for row in rows])
        added = self.records.grow(int((slots == NOWHERE).sum()))
        slots[slots == NOWHERE] = np.arange(added.start, added.stop)
        values = []
        for slot, (seq, kind, session, status, created_at, fields, text) in zip(slots.tolist(), rows, strict=True):
            if slot >= added.start:
                self._link(slot, session if kind in self._sequential else None)
            live = status != FORGOTTEN
            text_features = self._put_terms(slot, text, fields) if live else self._put_nothing(slot)
            number = self._kinds.setdefault(kind, len(self._kinds) + 1) if live else 0
            values.append((seq, number, _moment(created_at), digest(text), text_features.length, text_features))
        names = ("seq", "kind", "created", "digest", "length", "text_features")
        for name, column in zip(names, zip(*values, strict=True), strict=False):
            self.records[name][slots] = column
        if self.postings.buffered_records >= _PACK_EVERY:
            self.postings.pack()
        self._count_live()

    def _put_terms(self, slot: int, text: str, fields: str) -> TextFeatures:
        tags = tags_of(decode_fields(fields)) if '"tags":["' in fields else []
        postings, text_features = analyse(text, tags)
        self.postings.put(slot, postings | {_tag_term(tag): 1 for tag in tags})
        for word in spellings(" ".join([text, *tags])):
            self._spellings[word[0]].add(word)
        return text_features

    def _put_nothing(self, slot: int) -> TextFeatures:
        self.postings.put(slot, {})
        return _NO_TEXT

    def _link(self, slot: int, session: str | None) -> None:
        before = NOWHERE
        if session is not None:
            key = int.from_bytes(hashlib.blake2b(session.encode(), digest_size=7).digest())
            before, self._last_of_session[key] = self._last_of_session.get(key, NOWHERE), slot
        positions, afters = self.records["position"], self.records["after"]
        positions[slot] = slot << _SESSION_SPACING if before == NOWHERE else positions[before] + 1
        self.records["before"][slot], afters[slot] = before, NOWHERE
        if before != NOWHERE:
            afters[before] = slot

    def _count_live(self) -> None:
        self._live = int(np.count_nonzero(self.records["kind"]))
        self._mean_length = float(self.records["length"].sum()) / max(self._live, 1) or 1.0

    def statistics(self, terms: Collection[str]) -> Statistics:
        return Statistics(self._live, self._mean_length, {term: len(self.postings.of(term)[0]) for term in terms})

    def spellings(self, initial: str) -> Collection[str]:
        if self._saved_spellings is not None:
            for word in unpack_words(self._saved_spellings):
                self._spellings[word[0]].add(word)
            self._saved_spellings = None
        return self._spellings.get(initial, ())

    def unique_terms(self) -> int:
        return sum(not term.startswith(_TAG) for term in self.postings.terms())

    def admitted(self, query: Query) -> Array:
        """A mask of the slots that pass a query's filters."""
        mask = np.zeros(self.records.size, bool)
        for kind in self._kinds.keys() & query.kinds:
            mask |= self.records["kind"] == self._kinds[kind]
        if query.since:
            mask &= self.records["created"] >= _moment(query.since)
        if query.until:
            mask &= self.records["created"] <= _moment(query.until)
        for tag in query.tags:
            tagged = np.zeros(len(mask), bool)
            tagged[self.postings.of(_tag_term(tag))[0]] = True
            mask &= tagged
        return mask

    def best_matches(self, weights: Mapping[str, float], admitted: Array, count: int) -> Array:
        scores = np.zeros(self.records.size, np.float32)
        for term, weight in weights.items():
            slots, values = self.postings.of(term)
            lengths = self.records["length"].take(slots)
            np.add.at(scores, slots, weight * bm25.boosted(values, lengths, self._mean_length))
        matching = np.flatnonzero((scores > 0) & admitted)
        chosen: Array = matching[best(scores[matching], count)]
        return chosen

    def postings_of(self, terms: Collection[str], slots: Array) -> Array:
        table = np.zeros((len(terms), len(slots)), np.uint16)
        slots = slots.astype(np.int32)
        for row, term in zip(table, terms, strict=True):
            holders, values = self.postings.of(term)
            if len(holders):
                at = holders.searchsorted(slots)
                row[:] = values.take(at, mode="clip") * (holders.take(at, mode="clip") == slots)
        return table

    def saved(self) -> dict[str, Array]:
        self.spellings("")
        return {
            **self.records.saved(),
            **self.postings.saved(),
            "kinds": pack_words(self._kinds),
            "sessions": np.array(list(self._last_of_session.items()), np.int64).reshape(-1, 2),
            "spellings": pack_words(word for words in self._spellings.values() for word in words),
        }


def _tag_term(tag: str) -> str:
    return _TAG + tag.casefold().replace("\n", " ")


def _moment(stamp: str) -> int:
    """A stamp's digits down to the millisecond, which sort as it does."""
    return int(_NOT_A_DIGIT.sub("", stamp[:23]).ljust(17, "0")[:17])
