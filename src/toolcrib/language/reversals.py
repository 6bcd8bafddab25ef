"""Two contradictions that share too few words to compare claim by claim: a move away, and a thing had or lacked."""

import re
from functools import lru_cache
from typing import NamedTuple

from toolcrib.language.claims import claims_in
from toolcrib.language.lexicon import lexicon
from toolcrib.language.wording import sentences, stem, words

_SENTENCE_CHARS = 300
_NAME_WORDS = 2
_END = r"(?P<rest>(?:,| (?:to|for|in|on|as|with|because|since|after|last|this|today|yesterday|and|now)\b).*)?\W*$"
_MOVED = r"(?:moved|migrated|switched|changed|transitioned|ported|moving|migrating|switching)"
_DEPARTURES = [
    re.compile(pattern + _END, re.IGNORECASE)
    for pattern in (
        rf"(?P<who>.*?)\b{_MOVED}(?P<what>(?: \S+){{0,3}}?) (?:away from|from|off of|off) (?P<old>.+?)"
        r"(?: (?:over )?(?:to|onto) (?P<new>.+?))?",
        rf"(?P<who>.*?)\b{_MOVED}(?P<what>(?: \S+){{0,3}}?) (?:over )?to (?P<new>.+?)(?: from (?P<old>.+?))?",
        r"(?P<old>.+?) (?:was|is|has been|got) (?:replaced|superseded) (?:by|with) (?P<new>.+?)",
        r"(?P<who>.*?)\b(?:replaced|swapped(?: out)?) (?P<old>.+?) (?:with|by|for) (?P<new>.+?)",
        r"(?P<new>\S+(?: \S+)??) (?:has )?replace[sd] (?P<old>.+?)",
        r"(?P<who>we(?:'ve| have)? |)(?:dropped|ditched|abandoned|retired|no longer use|stopped using) (?P<old>.+?)"
        r"(?: (?:for|in favou?r of) (?P<new>.+?))?",
    )
]
# Every departure has one of these. Most sentences have none, and are spared the patterns.
_LEAVING = re.compile(
    rf"{_MOVED}|replace|superseded|swapped|dropped|ditched|abandoned|retired|no longer use|stopped using"
)
_HAVING = re.compile(
    r"(?P<who>.+?) (?P<denial>(?:(?:does|do|will) not|doesn't|don't|won't|cannot|can't|never|no longer) )?"
    r"(?:(?P<lacks>lacks?|rejects?|omits?|drops?)|ha(?:s|ve)|supports?|accepts?|allows?|includes?|handles?|offers?"
    r"|provides?|takes?|gains?|understands?) (?P<none>no |neither )?(?:support for )?(?P<things>.+)",
    re.IGNORECASE,
)
_HAD = re.compile(
    r"(?P<things>.+?) (?:is|are) (?:now )?(?P<denial>not |no longer |un)?"
    r"(?:supported|accepted|allowed) (?:by|in) (?P<who>.+)",
    re.IGNORECASE,
)
_LIST = re.compile(r",? (?:or|nor|and) |, ")
_CLAUSE = re.compile(r";|,? but |,? because |: | [-–—] ")
_EMPTY = frozenset(("have", "has", "is", "are", "was", "were", "been", "we've", "we're", "also", "too", "support"))


class _Departure(NamedTuple):
    old: frozenset[str]  # empty where only the new one is named
    new: frozenset[str]
    case: frozenset[str]  # what moved, if not the whole project


def is_reversed(older: str, newer: str) -> bool:
    """Both are single sentences."""
    if max(len(older), len(newer)) > _SENTENCE_CHARS:
        return False
    if (departure := _departure(newer)) and _is_left_behind(older, departure):
        return True
    return any((who, thing, not has) in _holdings(older) for who, thing, has in _holdings(newer))


def rivals(sentence: str) -> list[str]:
    """What a move to something may have left, by name. An older note has these words and none of the sentence's."""
    departure = _departure(sentence) if len(sentence) <= _SENTENCE_CHARS else None
    return sorted(_alternatives(departure.new)) if departure and not departure.old else []


def left_behind(note: str) -> set[str]:
    """The keys of what a short note says was given up. `keys_in` gives those of a note that may still name it."""
    may_move = len(note) <= _SENTENCE_CHARS and _LEAVING.search(note.lower())
    moves = filter(None, map(_departure, sentences(note))) if may_move else ()
    return {key for move in moves for key in move.old}


def may_reverse(sentence: str) -> bool:
    return len(sentence) <= _SENTENCE_CHARS and bool(_departure(sentence) or _holdings(sentence))


def _is_left_behind(older: str, departure: _Departure) -> bool:
    if departure.new & keys_in(older) and not _departure(older):
        return False  # it knows of both
    for claim in claims_in(older):
        values = {term.key for term in claim.terms if term.place != "subject"}
        is_named = departure.old <= values if departure.old else bool(_alternatives(departure.new) & values)
        if is_named and not (claim.denied or claim.event) and departure.case <= claim.keys:
            return True
    return False


@lru_cache(maxsize=2048)
def _departure(sentence: str) -> _Departure | None:
    if not _LEAVING.search(sentence.lower()):
        return None
    known = lexicon()
    if not (found := next(filter(None, (pattern.match(sentence) for pattern in _DEPARTURES)), None)):
        return None
    parts = {name: text or "" for name, text in found.groupdict().items()}
    before = {word.lower() for word in words(sentence[: found.start("rest")] if parts["rest"] else sentence)}
    if before & (known.unsure | known.negations - {"no", "stopped", "off"}) or sentence.endswith("?"):
        return None
    old, new = keys_in(parts.get("old", "")), keys_in(parts.get("new", ""))
    scope = parts["rest"] if re.match(r" (?:for|in|on) ", parts["rest"]) else ""
    scope = re.sub(r"\b(?:in|on) (?:\d|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec).*", "", scope)
    case = keys_in(f"{parts.get('who', '')} {parts.get('what', '')} {_CLAUSE.split(scope)[0]}")
    # Numbers are settings of some subject, which the comparison of claims knows better.
    is_named = 0 < len(old or new) <= _NAME_WORDS and not any(key[0].isdigit() for key in old | new)
    return _Departure(old, new, case) if is_named else None


@lru_cache(maxsize=2048)
def _holdings(sentence: str) -> frozenset[tuple[frozenset[str], frozenset[str], bool]]:
    """Who has or lacks what. "No days or weeks" lacks each of them."""
    held = set()
    for clause in _CLAUSE.split(sentence.replace("’", "'")):
        found = _HAD.match(clause) or _HAVING.match(clause)
        if found and not {word.lower() for word in words(clause)} & (lexicon().no_claim - {"also", "too"}):
            parts = found.groupdict()
            has = not sum(bool(parts.get(name)) for name in ("denial", "lacks", "none")) % 2
            things, _, excepted = parts["things"].partition(", not ")
            held |= {(keys_in(parts["who"]), keys_in(thing), has) for thing in _LIST.split(things)}
            held |= {(keys_in(parts["who"]), keys_in(thing), False) for thing in _LIST.split(excepted)}
    return frozenset(each for each in held if each[1])


@lru_cache(maxsize=256)
def keys_in(phrase: str) -> frozenset[str]:
    known = lexicon()
    lowered = (word.lower() for word in words(phrase) if word[0].isalnum() or len(word) > 1)
    telling = (word for word in lowered if word not in known.filler and word not in known.prepositions)
    return frozenset(known.spelling.get(word) or stem(word) for word in telling if word not in _EMPTY)


def _alternatives(keys: frozenset[str]) -> set[str]:
    choices = lexicon().choices
    groups = {group for key in keys for group in choices.get(key, ())}
    return {key for key, among in choices.items() if among & groups} - keys
