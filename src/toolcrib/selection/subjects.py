"""How much a question says about its subject."""

import re

from toolcrib.core.shipped import load_data
from toolcrib.kinds.session import has_subject
from toolcrib.recall.words import COMMON_TERMS, terms

_COMMON_TERM = 0.35


def information(text: str) -> float:
    """Its distinct terms, where an everyday one counts for little and a number for nothing."""
    return _weight(set(terms(text)))


def shared_information(text: str, other: str) -> float:
    return _weight(set(terms(text)) & set(terms(other)))


def names_a_subject(question: str) -> bool:
    """False for "what did we work on?", which asks for whatever there is. A lone word is always a subject."""
    if len(question.strip("?.! ").split()) == 1:
        return True
    rest = _without_general_words(question)
    return has_subject(rest) or bool(re.search(r"\d", rest))


def has_specific_word(question: str) -> bool:
    return any(information(word) >= 1 for word in _without_general_words(question).split() if has_subject(word))


def _weight(distinct: set[str]) -> float:
    return sum(_COMMON_TERM if term in COMMON_TERMS else 1 for term in distinct if not term.isdigit())


def _without_general_words(question: str) -> str:
    general = set(load_data("prompt-filler.toml")["looking_back"].split())
    return " ".join(word for word in re.findall(r"\w+", question.lower()) if word not in general)
