"""The terms and text features of one view's records. A record's slot is its position in the order of creation."""

import hashlib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from toolcrib.recall import bm25
from toolcrib.recall.analysis import TextFeatures, analyse
from toolcrib.recall.arrays import Array, best_first
from toolcrib.recall.copies import as_rows, fingerprint
from toolcrib.recall.index.protocol import BestRecords, no_records
from toolcrib.recall.index.sqlite.columns import Columns
from toolcrib.recall.index.sqlite.postings import TAG, Holders, Postings
from toolcrib.recall.index.sqlite.spellings import Spellings, pack_lines, unpack_lines
from toolcrib.recall.query import Query, stored_tags
from toolcrib.recall.words import spellings
from toolcrib.store.indexing import Document
from toolcrib.store.records import FORGOTTEN
from toolcrib.store.vectors import digest

NOWHERE = -1

_SESSION_SPACING = 24  # bits
_MASKS_KEPT = 4
_RUN = 16_384  # postings
_LOOKUP_COST = 10  # of finding one record among the holders of a term, beside scoring one holder
_NO_TEXT = TextFeatures(0, 0, 0, 0, 0, 0)
_NOT_A_DIGIT = re.compile(r"\D")
_EMPTY: dict[str, Array] = {
    "seq": np.zeros(0, np.int64),
    "kind": np.zeros(0, np.uint32),  # kinds are numbered from 1 as they are met; 0 when forgotten
    "created": np.zeros(0, np.int64),
    "digest": np.zeros(0, np.uint32),
    "length": np.zeros(0, np.float32),
    "text_features": np.zeros((0, len(TextFeatures._fields)), np.float32),
    "fingerprint": as_rows(b""),
    "position": np.zeros(0, np.int64),
    "before": np.zeros(0, np.int32),
    "after": np.zeros(0, np.int32),
}


class KeywordIndex:
    def __init__(self, sequential: Collection[str], saved: Mapping[str, Array] | None = None) -> None:
        self._sequential = sequential
        self._kinds = {kind: number for number, kind in enumerate(unpack_lines(saved["kinds"]) if saved else (), 1)}
        self.records = Columns({name: saved[name] for name in _EMPTY} if saved else _EMPTY)
        self.postings = Postings(saved)
        self._last_of_session: dict[int, int] = dict(saved["sessions"].tolist()) if saved else {}
        self.spellings = Spellings(saved["spellings"] if saved else None)
        self._masks: dict[object, Array] = {}  # by filters
        self.live = int(np.count_nonzero(self.records["kind"]))
        self._total_length = float(self.records["length"].sum(dtype=np.float64))

    @property
    def mean_length(self) -> float:
        return self._total_length / max(self.live, 1) or 1.0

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
        if (slots != NOWHERE).any():
            self.records.unshare()
        added = self.records.grow(int((slots == NOWHERE).sum()))
        slots[slots == NOWHERE] = np.arange(added.start, added.stop)
        self._count(slots, -1)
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
        self.records["fingerprint"][slots] = as_rows(b"".join(fingerprint(row.text) for row in rows))
        self._count(slots, 1)
        self._masks.clear()

    def _count(self, slots: Array, sign: int) -> None:
        self.live += sign * int(np.count_nonzero(self.records["kind"][slots]))
        self._total_length += sign * float(self.records["length"][slots].sum(dtype=np.float64))

    def _put_terms(self, slot: int, text: str, fields: str) -> TextFeatures:
        tags = stored_tags(fields)
        postings, text_features = analyse(text, tags)
        self.postings.put(slot, postings | {_tag_term(tag): 1 for tag in tags})
        self.spellings.add(spellings(" ".join([text, *tags])))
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

    def admitted(self, query: Query) -> Array:
        """A mask of the slots that pass a query's filters. It is shared, so don't write to it."""
        filters = frozenset(query.kinds), frozenset(query.tags), query.since, query.until
        if filters not in self._masks:
            if len(self._masks) >= _MASKS_KEPT:
                self._masks.clear()
            self._masks[filters] = self._filtered(query)
        return self._masks[filters]

    def of_kinds(self, kinds: Collection[str]) -> Array:
        """A mask of the live records of these kinds."""
        mask = np.zeros(self.records.size, bool)
        for kind in self._kinds.keys() & kinds:
            mask |= self.records["kind"] == self._kinds[kind]
        return mask

    def _filtered(self, query: Query) -> Array:
        mask = self.of_kinds(query.kinds)
        if query.since:
            mask &= self.records["created"] >= _moment(query.since)
        if query.until:
            mask &= self.records["created"] <= _moment(query.until)
        for tag in query.tags:
            tagged = np.zeros(len(mask), bool)
            tagged[self.postings.of(_tag_term(tag)).slots] = True
            mask &= tagged
        return mask

    def best_matches(self, terms: Sequence[tuple[Holders, float]], admitted: Array) -> BestRecords:
        """The admitted slots with the best BM25 for these terms, each given with its weight."""
        records = np.count_nonzero(admitted)
        if records * len(terms) * _LOOKUP_COST < sum(len(holders.slots) for holders, _ in terms):
            few = np.flatnonzero(admitted).astype(np.int32)
            found = ((holders.postings_at(few), weight) for holders, weight in terms)
            terms = [(Holders(few[postings > 0], postings[postings > 0]), weight) for postings, weight in found]
        if not (terms and records):
            return no_records
        scores = np.zeros(self.records.size, np.float32)
        for slots, postings, weights in _in_runs(terms):
            weights *= bm25.boosted(postings, self.records["length"].take(slots), self.mean_length)
            np.add.at(scores, slots, weights)
        if records < len(scores):
            scores *= admitted
        return lambda count: best_first(scores, count, above=0)

    def saved(self) -> dict[str, Array]:
        return {
            **self.records.shared(),  # a copy would add a tenth to the peak memory of a large index
            "after": self.records["after"].copy(),  # which a new record changes too
            **self.postings.saved(),
            "kinds": pack_lines(self._kinds),
            "sessions": np.array(list(self._last_of_session.items()), np.int64).reshape(-1, 2),
            "spellings": self.spellings.saved(),
        }


def _in_runs(terms: Sequence[tuple[Holders, float]]) -> Iterator[tuple[Array, Array, Array]]:
    """Slots, postings and weights, in runs long enough to be worth a call and short enough for the cache."""
    pieces: list[tuple[Array, Array, float]] = []
    size = 0
    for (slots, postings), weight in terms:
        if size + len(slots) < _RUN:
            pieces.append((slots, postings, weight))
            size += len(slots)
            continue
        for start in range(0, len(slots), _RUN):
            pieces.append((slots[start : start + _RUN], postings[start : start + _RUN], weight))
            size += len(pieces[-1][0])
            if size >= _RUN:
                yield _joined(pieces)
                pieces, size = [], 0
    if pieces:
        yield _joined(pieces)


def _joined(pieces: Sequence[tuple[Array, Array, float]]) -> tuple[Array, Array, Array]:
    slots, postings, weights = zip(*pieces, strict=True)
    repeated = np.array(weights, np.float32).repeat([len(each) for each in slots])
    return np.concatenate(slots, dtype=np.intp), np.concatenate(postings), repeated


def _tag_term(tag: str) -> str:
    return TAG + tag.casefold().replace("\n", " ")


def _moment(stamp: str) -> int:
    """A stamp's digits down to the millisecond, which sort as it does."""
    return int(_NOT_A_DIGIT.sub("", stamp[:23]).ljust(17, "0")[:17])
