"""Plans which memories can be merged without losing anything.

A memory is merged only into one that holds all its words in the same order. So a name that nothing marks as
a name can't be lost, and "A calls B" is never "B calls A".
"""

import re
import sys
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from toolcrib.core.shipped import load_data
from toolcrib.kinds.memory import MEMORY
from toolcrib.language.wording import COMMA, sentences, stem, words
from toolcrib.store.records import Record

_MOST_COMPARED = 100  # for one memory, nearest in length first
_MOST_SCREENED = 20_000
_RECORDS_CACHED = 10_000
_WORD = re.compile(r"\w+")
_BEFORE_VERB = ("before", "after", "when", "while")


@dataclass(frozen=True)
class Merge:
    kept: Record
    removed: list[Record]


@dataclass(frozen=True, slots=True)
class _Note:
    """What is kept of every memory. Its record is read again only when it nearly fits another."""

    seq: int
    version: int
    terms: tuple[str, ...]
    guards: str  # the scope, then each term that must be the same in both
    mask: int  # one of 64 bits for each term


def plan_merges(
    memories: Iterable[Record],
    by_seq: Callable[[Iterable[int]], dict[int, Record]],
    threshold: float,
    progress: Callable[[int, int], None],
) -> list[Merge]:
    """Longest first, each memory either joins a survivor or becomes one. Of equals, the newest survives."""
    notes = sorted(map(_note, memories), key=lambda note: (-len(note.terms), -note.seq))
    masks = np.array([note.mask for note in notes], dtype=np.uint64)
    survivors: defaultdict[str, array[int]] = defaultdict(lambda: array("i"))
    merges: dict[int, Merge] = {}
    metadata: dict[int, dict[str, Any]] = {}  # of each merge so far

    @lru_cache(maxsize=_RECORDS_CACHED)
    def record_at(index: int) -> Record | None:
        """None if it has changed since its terms were read."""
        record = by_seq([notes[index].seq]).get(notes[index].seq)
        return record if record and record.version == notes[index].version else None

    def joins(index: int, other: int) -> bool:
        if not (_holds(notes[other], notes[index]) and (kept := record_at(other)) and (memory := record_at(index))):
            return False
        held, own = metadata.get(other) or MEMORY.fields(kept)["metadata"], MEMORY.fields(memory)["metadata"]
        extra = set(notes[other].terms) - set(notes[index].terms)
        if not _absorbs(kept, memory, extra, threshold) or any(held.get(key, own[key]) != own[key] for key in own):
            return False
        merges.setdefault(other, Merge(kept, [])).removed.append(memory)
        metadata[other] = held | own
        return True

    for index, note in enumerate(notes):
        if index % 2000 == 0:
            progress(index, len(notes))
        keys = {*note.terms, note.guards}
        # Whatever absorbs this note has all its terms, so the rarest one's list holds every candidate.
        rarest = min((survivors.get(key, ()) for key in keys), key=len)
        if not any(joins(index, other) for other in _screened(rarest, masks, index)):
            for key in keys:
                survivors[key].append(index)
    for merge in merges.values():
        merge.removed.sort(key=lambda memory: memory.seq)
    return sorted(merges.values(), key=lambda merge: merge.kept.seq)


def _jaccard(first: str, second: str) -> float:
    ours, theirs = (set(_WORD.findall(text.casefold())) for text in (first, second))
    return len(ours & theirs) / len(ours | theirs) if ours or theirs else 1.0


def _screened(candidates: Sequence[int], masks: np.ndarray, index: int) -> list[int]:
    if not candidates:
        return []
    near = np.array(candidates[-_MOST_SCREENED:], dtype=np.intp)
    return list(near[masks[near] & masks[index] == masks[index]][: -_MOST_COMPARED - 1 : -1].tolist())


def _holds(kept: _Note, note: _Note) -> bool:
    remaining = iter(kept.terms)
    return kept.guards == note.guards and all(term in remaining for term in note.terms)


def _absorbs(kept: Record, memory: Record, extra_terms: set[str], threshold: float) -> bool:
    if MEMORY.fields(memory)["contradicts"] and memory.seq > kept.seq:
        return False  # it would lose its standing as the latest word
    return _jaccard(kept.text, memory.text) >= threshold and not (extra_terms and extra_terms & _names(kept.text))


def _note(memory: Record) -> _Note:
    read = list(_terms(memory.text))
    terms = tuple(term for term, _ in read)
    guards = sys.intern(" ".join([memory.project, "\n", *(term for term, guarded in read if guarded)]))
    return _Note(memory.seq, memory.version, terms, guards, sum({1 << hash(term) % 64 for term in (*terms, guards)}))


def _terms(text: str) -> Iterator[tuple[str, bool]]:
    leads = _vocabulary().leads
    said = words(text)
    if said and said[0].lower() in leads and said.count(COMMA) == 1 and len(sentences(text)) == 1:
        comma = said.index(COMMA)
        said = [*said[comma + 1 :], said[0].lower(), *said[1:comma]]
    for before, word in pairwise(["", *said]):
        if term := _term(_plain_verb(word) if before in _BEFORE_VERB else word, not before):
            yield term


def _plain_verb(word: str) -> str:
    """So that "before pushing" is found in "before you push"."""
    return word.removesuffix("ing") if len(word) > 5 else word


@lru_cache(maxsize=100_000)
def _term(word: str, opens: bool) -> tuple[str, bool] | None:
    """What a word counts as, and whether it must be in both memories. None for filler."""
    known = _vocabulary()
    lowered = word.lower().replace("’", "'")
    if word in (COMMA, ":") or (lowered in known.filler and (word != "A" or opens)):
        return None
    if not lowered.replace("'", "").isalpha() or (word[0].islower() and not word.islower()):
        return word, True
    return known.same.get(lowered, lowered), stem(lowered) in known.guarded


def _names(text: str) -> set[str]:
    """The words that a capital marks as names. It can't at the start of a sentence."""
    return {word.lower() for sentence in sentences(text) for word in words(sentence)[1:] if word[0].isupper()} - {"i"}


class _Vocabulary:
    def __init__(self) -> None:
        rules = load_data("memory", "merging.toml")
        self.filler = set(rules["filler"].split())
        self.leads = set(rules["leads"].split())
        self.guarded = set(map(stem, rules["guarded"].split()))
        self.same = {word: group.split()[0] for group in rules["same"] for word in group.split()}


_vocabulary = cache(_Vocabulary)
