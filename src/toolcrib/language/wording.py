"""Cuts text into sentences and words, keeping whole whatever a programmer would read as one thing."""

import re
from functools import lru_cache

from toolcrib.core.stemming import english_stem

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)\s+|(?<=[。！？])|\n")
_BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+")
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_CHUNK = re.compile(rf"[{_UNSPACED}，。！？；：、]|[^\s{_UNSPACED}，。！？；：、]+")
_OPENERS = "\"'`“‘([{"
_CLOSERS = "\"'`”’)]}.,;:!?，。！？；：、"
_IRREGULAR = {
    "can't": "can",
    "cannot": "can",
    "won't": "will",
    "shan't": "shall",
    "dont": "do",
    "doesnt": "does",
}

COMMA = ","


def sentences(text: str) -> list[str]:
    parts = (part.strip() for part in _SENTENCE_END.split(text))
    bare = (part[bullet.end() :] if (bullet := _BULLET.match(part)) else part for part in parts)
    return [part for part in bare if part]


def words(text: str) -> list[str]:
    """The words as written. `--force`, `3.11`, `C++` and `a/b.py` stay whole; `,` `:` and `?` stand alone."""
    return [word for chunk in _CHUNK.findall(text) for word in _words_in(chunk)]


@lru_cache(maxsize=50_000)
def _words_in(chunk: str) -> tuple[str, ...]:
    opened = chunk.lstrip(_OPENERS)
    word = opened.rstrip(_CLOSERS)
    if not word and chunk not in "，。！？；：、":
        return (chunk,)  # as in `git add .`
    tail = opened[len(word) :]
    marks = [COMMA] if set(tail) & set(",;，；、") else [mark for mark in ":?" if mark in tail]
    lowered = word.lower().replace("’", "'")
    if lowered in _IRREGULAR or (lowered.endswith("n't") and len(lowered) > 3):
        return (_IRREGULAR.get(lowered, lowered[:-3]), "not", *marks)
    return (word, *marks) if word else tuple(marks)


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    return english_stem(word.lower().replace("’", "'"))


def is_plain(word: str) -> bool:
    """Whether it is an ordinary word by its spelling, and not a number, flag, path or identifier."""
    return word.replace("'", "").replace("’", "").isalpha() and (
        word[1:].islower() or word[1:] == word[1:].upper() == word[1:].lower()
    )
