"""Tells English from other languages in Latin script by their stop words, and gives those and their stems."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cache, lru_cache

from Stemmer import Stemmer, algorithms

from toolcrib.core.shipped import load_data
from toolcrib.recall.words import COMMON_TERMS, STOP_WORDS, stem, terms

ENGLISH = "en"
UNKNOWN = ""  # too few stop words to tell, as in a list of keywords

_LISTS = load_data("recall", "words.toml")
_ONLY_ENGLISH = frozenset(_LISTS["only_english"].split())
_STEMMERS: dict[str, str] = _LISTS["languages"]
_PROSE_WORD = re.compile(r"(?<![\w./\\=@-])[^\W\d_]+(?![\w/\\=(@]|\.\w)")  # and no part of a path or of code
_SAMPLED_CHARS = 600
_PLAINLY_ENGLISH = 0.08  # shares of a text's words
_PLAINLY_FOREIGN = 0.15


@lru_cache(maxsize=2000)
def _language_of(text: str) -> str:
    found = _prose_words(text)
    if len(found) < 2:
        return UNKNOWN
    if sum(word in _ONLY_ENGLISH for word in found) >= _PLAINLY_ENGLISH * len(found):
        return ENGLISH
    english = sum(word in STOP_WORDS for word in found)
    languages = _languages_by_stop_word()
    votes = Counter(code for word in found for code in languages.get(word, ()))
    if not votes:
        return ENGLISH if english else UNKNOWN
    [(code, count)] = votes.most_common(1)
    # Single letters and everyday English words are in many lists, and prove nothing.
    own = {word for word in found if code in languages.get(word, ()) and not _could_be_english(word)}
    has_accents = any(not word.isascii() for word in found)
    if count > english - has_accents and count >= _PLAINLY_FOREIGN * len(found) and len(own) + has_accents >= 2:
        return code
    return ENGLISH if english > count else UNKNOWN


def language_of(text: str) -> str:
    """An ISO 639-1 code, or UNKNOWN."""
    return _language_of(text[:_SAMPLED_CHARS])


def are_foreign(query_language: str, text: str) -> bool:
    """Whether a query and a text are both in another language than English, as far as either shows."""
    if query_language == ENGLISH:
        return False
    language = language_of(text)
    return language != ENGLISH and (query_language, language) != (UNKNOWN, UNKNOWN)


def stop_terms(text: str, language: str) -> set[str]:
    """The terms that a text in this language has from its stop words. Terms never hold English ones."""
    if language in (ENGLISH, UNKNOWN):
        return set()
    languages = _languages_by_stop_word()
    return {term for word in _prose_words(text) if language in languages.get(word, ()) for term in terms(word)}


def other_forms(word: str, known: Collection[str], language: str) -> list[str]:
    """Those of the known words that are inflections of this one. The index's own stems are English."""
    if (name := _STEMMERS.get(language)) not in algorithms():  # older releases of the library have fewer
        return []
    stemmer = Stemmer(name, 0)
    root = stemmer.stemWord(word)
    return [other for other in known if other[:3] == word[:3] and other != word and stemmer.stemWord(other) == root]


def _prose_words(text: str) -> list[str]:
    return _PROSE_WORD.findall(unicodedata.normalize("NFC", text).lower())


def _could_be_english(word: str) -> bool:
    return word.isascii() and (len(word) < 2 or word in STOP_WORDS or stem(word) in COMMON_TERMS)


@cache
def _languages_by_stop_word() -> dict[str, list[str]]:
    import stopwordsiso  # plain English never needs it

    languages = defaultdict(list)
    for code in _STEMMERS:
        for word in stopwordsiso.stopwords(code):
            languages[word].append(code)
    return dict(languages)
