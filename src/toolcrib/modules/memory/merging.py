"""Plans which memories can be merged without losing anything.

A memory is merged only into one that holds all its words in the same order. So a name that nothing marks as
a name can't be lost, and "A calls B" is never "B calls A".
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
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
_WORD = re.compile(r"\w+")
_BEFORE_VERB = ("before", "after", "when", "while")


@dataclass(frozen=True)
class Merge:
    kept: Record
    removed: list[Record]


@dataclass(frozen=True, slots=True)
class _Note:
    memory: Record
    terms: tuple[str, ...]
    guards: str  # the scope, then each term that must be the same in both
    mask: int  # one of 64 bits for each term


def plan_merges(memories: Sequence[Record], threshold: float, progress: Callable[[int, int], None]) -> list[Merge]:
    """Longest first, each memory either joins a survivor or becomes one. Of equals, the newest survives."""
    notes = sorted(map(_note, memories), key=lambda note: (-len(note.terms), -note.memory.seq))
    masks = np.array([note.mask for note in notes], dtype=np.uint64)
    survivors: defaultdict[str, array[int]] = defaultdict(lambda: array("i"))
    removed: defaultdict[int, list[Record]] = defaultdict(list)
    metadata: dict[int, dict[str, Any]] = {}
    for index, note in enumerate(notes):
        if index % 2000 == 0:
            progress(index, len(notes))
        keys = {*note.terms, note.guards}
        # Whatever absorbs this note has all its terms, so the rarest one's list holds every candidate.
        rarest = min((survivors.get(key, ()) for key in keys), key=len)
        for other in _screened(rarest, masks, index):
            held = metadata.get(other) or MEMORY.fields(notes[other].memory)["metadata"]
            own = MEMORY.fields(note.memory)["metadata"]
            if _absorbs(notes[other], note, threshold) and all(held.get(key, own[key]) == own[key] for key in own):
                removed[other].append(note.memory)
                metadata[other] = held | own
                break
        else:
            for key in keys:
                survivors[key].append(index)
    merges = (
        Merge(notes[index].memory, sorted(gone, key=lambda memory: memory.seq)) for index, gone in removed.items()
    )
    return sorted(merges, key=lambda merge: merge.kept.seq)


def jaccard(first: str, second: str) -> float:
    ours, theirs = (set(_WORD.findall(text.casefold())) for text in (first, second))
    return len(ours & theirs) / len(ours | theirs) if ours or theirs else 1.0


def _screened(candidates: Sequence[int], masks: np.ndarray, index: int) -> list[int]:
    if not candidates:
        return []
    near = np.array(candidates[-_MOST_SCREENED:], dtype=np.intp)
    return list(near[masks[near] & masks[index] == masks[index]][: -_MOST_COMPARED - 1 : -1].tolist())


def _absorbs(kept: _Note, note: _Note, threshold: float) -> bool:
    if kept.guards != note.guards:
        return False
    if MEMORY.fields(note.memory)["contradicts"] and note.memory.seq > kept.memory.seq:
        return False  # it would lose its standing as the latest word
    remaining = iter(kept.terms)
    return (
        all(term in remaining for term in note.terms)
        and jaccard(kept.memory.text, note.memory.text) >= threshold
        and (kept.terms == note.terms or _names(kept.memory.text).isdisjoint(set(kept.terms) - set(note.terms)))
    )


def _note(memory: Record) -> _Note:
    read = list(_terms(memory.text))
    terms = tuple(term for term, _ in read)
    guards = " ".join([memory.project, "\n", *(term for term, guarded in read if guarded)])
    return _Note(memory, terms, guards, sum({1 << hash(term) % 64 for term in (*terms, guards)}))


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
