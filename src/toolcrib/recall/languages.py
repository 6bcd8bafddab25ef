"""Tells English from other languages in Latin script by their stop words."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache, lru_cache
from itertools import takewhile
from operator import eq

from toolcrib.core.shipped import load_data
from toolcrib.recall.words import COMMON_TERMS, STOP_WORDS, stem, terms

ENGLISH = "en"
UNKNOWN = ""  # too few stop words to tell, as in a list of keywords

_LISTS = load_data("recall", "words.toml")
_ONLY_ENGLISH = frozenset(_LISTS["only_english"].split())
_COMMON_ROOTS = {code: tuple(roots.split()) for code, roots in _LISTS["common_roots"].items()}
_PROSE_WORD = re.compile(r"(?<![\w./\\=@-])[^\W\d_]+(?![\w/\\=(@]|\.\w)")  # and no part of a path or of code
_SAMPLED_CHARS = 600
_PLAINLY_ENGLISH = 0.08  # shares of a text's words
_PLAINLY_FOREIGN = 0.15
_SHORTEST_ROOT = 4
_ROOT_OF_SHORTER, _ROOT_OF_LONGER = 0.75, 0.55  # the share of each word that two forms have in common


@lru_cache(maxsize=2000)
def _language_of(text: str) -> str:
    found = prose_words(text)
    if len(found) < 2:
        return UNKNOWN
    if sum(word in _ONLY_ENGLISH for word in found) >= _PLAINLY_ENGLISH * len(found):
        return ENGLISH
    english = sum(word in STOP_WORDS for word in found)
    votes = {code: sum(map(listed.__contains__, found)) for code, listed in _stop_words().items()}
    code = max(votes, key=votes.__getitem__)
    count = votes[code]
    # Single letters and everyday English words are in many lists, and prove nothing.
    own = {word for word in _stop_words()[code].intersection(found) if not _could_be_english(word)}
    has_accents = any(not word.isascii() for word in found)
    if count > english - has_accents and count >= _PLAINLY_FOREIGN * len(found) and len(own) + has_accents >= 2:
        return code
    return ENGLISH if english > count else UNKNOWN


def language_of(text: str) -> str:
    """An ISO 639-1 code, or UNKNOWN."""
    return _language_of(text[:_SAMPLED_CHARS])


def stop_terms(text: str, language: str) -> set[str]:
    """The terms that a text in this language has from its stop words. Terms never hold English ones."""
    if language in (ENGLISH, UNKNOWN):
        return set()
    return {term for word in _stop_words()[language].intersection(prose_words(text)) for term in terms(word)}


def is_common(term: str, language: str) -> bool:
    """Whether it is an everyday word, which two texts share by chance."""
    return term in COMMON_TERMS or term.startswith(_COMMON_ROOTS.get(language, ()))


def other_forms(word: str, known: Collection[str]) -> list[str]:
    """The known words that differ from this one only in their ending. It stands in for each language's stemmer."""
    forms = []
    for other in known:
        if other != word and other.startswith(word[:_SHORTEST_ROOT]):
            root = len(list(takewhile(bool, map(eq, word, other))))
            shorter, longer = sorted((len(word), len(other)))
            if root >= max(_ROOT_OF_SHORTER * shorter, _ROOT_OF_LONGER * longer):
                forms.append(other)
    return sorted(forms)


def prose_words(text: str) -> list[str]:
    return _PROSE_WORD.findall(unicodedata.normalize("NFC", text).lower())


def _could_be_english(word: str) -> bool:
    return word.isascii() and (len(word) < 2 or word in STOP_WORDS or stem(word) in COMMON_TERMS)


@cache
def _stop_words() -> dict[str, set[str]]:
    import stopwordsiso  # plain English never needs it

    return {code: stopwordsiso.stopwords(code) for code in _LISTS["languages"].split()}
