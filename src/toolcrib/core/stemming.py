"""The Snowball stemmer for English: in C, or in Python where that has no wheel."""

import threading

try:
    from Stemmer import Stemmer

    _stemmer = Stemmer("english", 0)
except ImportError:
    from snowballstemmer.english_stemmer import EnglishStemmer

    _stemmer = EnglishStemmer()
_stemming = threading.Lock()


def english_stem(word: str) -> str:
    with _stemming:
        return str(_stemmer.stemWord(word))
