"""Matches what people say ("Top Down", "LÖVE", "2D platformer") to the names in the rule files."""

import re
import unicodedata
from collections.abc import Iterable

from toolcrib.core.errors import ToolError
from toolcrib.core.shipped import load_data


def fold(text: str) -> str:
    """Lower-case words without accents or punctuation."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return " ".join(re.findall(r"[^\W_]+", letters.casefold()))


def find_words(text: str, words: Iterable[str]) -> list[str]:
    """Those of the words or phrases that the text holds, in the singular or the plural."""
    folded = fold(text)
    return [word for word in words if re.search(rf"\b{re.escape(fold(word))}s?\b", folded)]


def names_of(kind: str, text: str) -> list[str]:
    """The names of this kind that the text mentions, in the vocabulary's order."""
    spellings = load_data("gamedev", "vocabulary.toml")[kind]
    return [name for name, others in spellings.items() if find_words(text, [name, *others])]


def choose(kind: str, text: str, among: Iterable[str]) -> str:
    """The first name of this kind that the text mentions and the caller supports."""
    supported = list(among)
    for name in names_of(kind, text):
        if name in supported:
            return name
    raise ToolError("invalid_arguments", f"No rule covers the {kind} {text!r}. Use: {', '.join(supported)}.")
