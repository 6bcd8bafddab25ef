"""Turns text into the terms that keyword search compares. It needs no numpy."""

import string
import unicodedata
from functools import lru_cache

from toolcrib.core.patterns import lazy_pattern
from toolcrib.core.shipped import load_data
from toolcrib.core.stemming import english_stem

_LISTS = load_data("recall", "words.toml")
STOP_WORDS = frozenset(_LISTS["stop"].split())
_PLAIN_FORMS = {form: line.split()[0] for line in _LISTS["irregular"].splitlines() for form in line.split()}

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: spaces don't mark where their words end.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
_UNSPACED_RUN = lazy_pattern(f"[{_UNSPACED}]+")
# `\w` leaves out the vowel signs of Indic scripts.
_WORD = lazy_pattern(r"[a-zA-Z]*+\d++(?:\.\d+)+|[\w\u0900-\u0963\u0966-\u0dff]+(?:'[a-zA-Z]{1,2}\b|(?:\+\+|#)(?!\w))?")
_EMOJI = lazy_pattern("[\u2600-\u27bf\U0001f300-\U0001faff]")
_ACCENT = lazy_pattern("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u00ad\u200b]")
_BARE_LETTERS = str.maketrans("’ʼđĐøØłŁı", "''dDoOlLi")
_JOINT = lazy_pattern(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})|(?<=[a-zA-Z]{3})(?=[0-9]+$)")
_LONGEST_TERM = 64


def words(text: str) -> list[str]:
    """The words as written, without accents. Unspaced scripts give each character and each pair."""
    if text.isascii():
        return _WORD.findall(text)
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text)).translate(_BARE_LETTERS)
    text = unicodedata.normalize("NFC", bare)
    found = _WORD.findall(_UNSPACED_RUN.sub(" ", text)) + _EMOJI.findall(text)
    for run in _UNSPACED_RUN.findall(text):
        found += [*run, *(run[start : start + 2] for start in range(len(run) - 1))]
    return found


def terms(text: str) -> list[str]:
    """Stems without stop words. An identifier gives its parts and its whole."""
    found = words(text)
    # A text made of stop words alone can still be found by them.
    return [term for word in found for term in word_terms(word)] or [word.casefold() for word in found]


def spellings(text: str) -> set[str]:
    """The words that a typo could be meant for, in lower case."""
    return {spelling for word in words(text) for spelling in _word_spellings(word)}


@lru_cache(maxsize=20_000)
def _word_spellings(word: str) -> tuple[str, ...]:
    parts = (part.casefold() for part in _JOINT.split(word[:_LONGEST_TERM]))
    return tuple(part for part in parts if len(part) > 3 and part.isalpha() and part not in STOP_WORDS)


@lru_cache(maxsize=50_000)
def word_terms(word: str) -> tuple[str, ...]:
    if word.casefold() in STOP_WORDS:
        return ()
    if "." in word:  # a version, which "Node 22" should find as well as "Node 22.4"
        version = word.lstrip(string.ascii_letters)
        name = word.removesuffix(version)
        return (
            *(word_terms(name) if len(name) > 1 else ()),
            version.partition(".")[0][:_LONGEST_TERM],
            version[:_LONGEST_TERM],
        )
    parts = [part for part in _JOINT.split(word.partition("'")[0][: 4 * _LONGEST_TERM]) if part]
    if len(parts) > 1:
        parts.append("".join(parts))
    return tuple(stem(part) for part in parts if part.casefold() not in STOP_WORDS)


def stem(word: str) -> str:
    word = word.casefold()[:_LONGEST_TERM]
    return english_stem(_PLAIN_FORMS.get(word, word))


COMMON_TERMS = frozenset(map(stem, _LISTS["common"].split()))
