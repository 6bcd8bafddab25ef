"""Finds what a page is about, and what it should show, in the words of its requirements."""

import re
from typing import Any

from toolcrib.modules.art.theme_words import read_wishes, words_of

_MOST_WORDS, _MOST_THINGS = 6, 12
_LISTS = re.compile(
    r"(?i)(?::|\n[-*•]|\b(?:show(?:s|ing)?|display(?:s|ing)?|list(?:s|ing)(?! of)|track(?:s|ing)?|includ(?:es?|ing)"
    r"|with|needs?|has|sees?|manages?)\b)(?P<items>[^.:;!?\n]+)"
)
_SUBJECT = re.compile(
    r"(?i)\bfor (?:an?|the|my|our) ((?:[\w'’-]+ ){0,3}?[\w'’-]+)"
    r"(?=[,.:;(\n]|$| (?:with|that|which|where|who|to|in|and|showing|tracking|listing|including|displaying)\b)"
)
_LEADING = re.compile(r"(?i)^(?:(?:an?|the|and|also|some|all|our|their|its|to|see|show|plus) )+")


def things_shown(requirements: str, rules: dict[str, Any]) -> list[str]:
    """The listed phrases that name content, as opposed to a look or something to leave out."""
    phrases = (
        _LEADING.sub("", item.strip(" -*•()"))
        for found in _LISTS.finditer(requirements)
        for item in re.split(r",| and | & | plus | with ", found["items"])
    )
    return list(dict.fromkeys(phrase for phrase in phrases if _is_content(phrase, rules)))[:_MOST_THINGS]


def _is_content(phrase: str, rules: dict[str, Any]) -> bool:
    words = words_of(phrase)
    if not 0 < len(words) <= _MOST_WORDS or len(phrase) > 60 or any(ruled_out for _, ruled_out in words):
        return False
    about_looks = {*rules["look_words"], *rules["mobile_words"], *rules["desktop_words"]}
    if any(word in about_looks or word.removesuffix("s") in about_looks for word, _ in words):
        return False
    steering = {
        word for matched, role in read_wishes(phrase).matched.items() if role != "setting" for word in matched.split()
    }
    return words[-1][0] not in steering


def subject_of(requirements: str) -> str:
    """Whom or what the page is for: "vet clinic" in "a dashboard for a vet clinic"."""
    found = _SUBJECT.search(requirements)
    return found[1][:40] if found else ""
