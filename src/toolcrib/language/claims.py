"""Reads plain English statements as claims: a subject, what is said of it, and whether it is denied."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from toolcrib.language.lexicon import lexicon
from toolcrib.language.wording import COMMA, is_plain, stem, words

_CLAUSE_WORDS = 40
_MOST_CLAUSES = 4
_CLAUSE_END = re.compile(r";\s|,? but | [-–—]{1,2} |, (?=(?:and|use|it|we|they)\b)")
_ASIDE = re.compile(
    r"\((?:was|not|previously|formerly|see|since|as of|because)\b[^()]*\)|\bfrom now on\b|\bgoing forward\b", re.I
)
_SETTING = re.compile(r"(?<![-\w])(\w[\w.]*)=(?=[^\s=])")
_NUMBER = re.compile(r"[v$€£~^<>=]{0,2}(\d[\d.,:x]*)([a-z%+]{0,4})")
_REJECTIONS = (("instead", "of"), ("rather", "than"), (COMMA, "not"), (COMMA, "never"))

Shape = Literal["word", "name", "code", "number", "quantity"]
Place = Literal["subject", "verb", "value", "detail", "scope"]


@dataclass(frozen=True, slots=True)
class Term:
    key: str
    written: str
    shape: Shape
    place: Place
    preposition: str


@dataclass(frozen=True, slots=True)
class Claim:
    terms: tuple[Term, ...]
    keys: frozenset[str]
    order: tuple[str, ...]  # every word that tells who does what to whom
    verbs: frozenset[str]
    denied: bool
    event: bool  # told in the past tense, so another value is just another occasion


@lru_cache(maxsize=2048)
def claims_in(sentence: str) -> tuple[Claim, ...]:
    clauses = _CLAUSE_END.split(_SETTING.sub(r"\1 = ", _ASIDE.sub("", sentence)))[:_MOST_CLAUSES]
    readings = (reading for clause in clauses for reading in _readings(_without_reason(words(clause))))
    return tuple(claim for reading in readings if (claim := _claim(reading)))


def _without_reason(clause: list[str]) -> list[str]:
    known = lexicon()
    end = next((at for at, word in enumerate(clause) if at and word.lower() in known.reasons), len(clause))
    clause = clause[:end]
    if clause and clause[0].lower() in known.prepositions and COMMA in clause:
        comma = clause.index(COMMA)
        return clause[comma + 1 :] + clause[:comma]
    return clause


def _readings(clause: list[str]) -> Iterator[list[str]]:
    """`Use pnpm instead of npm` says both `use pnpm` and `not use npm`."""
    known = lexicon()
    lowered = [word.lower() for word in clause]
    if len(clause) > _CLAUSE_WORDS:
        return
    if "replaced" in lowered and "with" in lowered:
        spelled = {"replaced": ["moved", "from"], "with": ["to"]}
        clause = [part for word in clause for part in spelled.get(word.lower(), [word])]
        lowered = [word.lower() for word in clause]
    if known.changing.intersection(lowered) and "from" in lowered and "to" in lowered[lowered.index("from") :]:
        start = lowered.index("from")
        to = lowered.index("to", start)
        yield clause[:start] + clause[to:]
        yield [*clause[:start], "not", *clause[start + 1 : to], *clause[_phrase_end(lowered, to + 1) :]]
        return
    for at, pair in enumerate(pairwise(lowered)):
        preferred = pair[0] == "over" and not {"prefer", "prefers"}.isdisjoint(lowered[:at])
        if pair in _REJECTIONS or preferred:
            start = at + (1 if preferred else 2)
            end = _phrase_end(lowered, start)
            leads = known.verbs | known.prepositions
            lead = max((each for each in range(at) if lowered[each] in leads), default=0)
            yield clause[:at] + clause[end:]
            yield [*clause[: lead + 1], "not", *clause[start:]]
            return
    yield clause


def _phrase_end(lowered: list[str], start: int) -> int:
    stops = lexicon().prepositions
    return next((at for at in range(start + 1, len(lowered)) if lowered[at] in stops), len(lowered))


def _claim(clause: list[str]) -> Claim | None:
    known = lexicon()
    lowered = [word.lower() for word in clause]
    if known.changing.intersection(lowered):  # "was moved to" tells how things stand now
        lowered = ["is" if word in ("was", "were") else word for word in lowered]
    if lowered[:2] == ["it", "is"] and "to" in lowered[3:5]:  # "It is safe to" stands for nothing
        clause, lowered = clause[1:], lowered[1:]
    if not lowered or lowered[0] in known.possessives:
        return None
    if known.no_claim.intersection(lowered) or ("used", "to") in pairwise(lowered):
        return None
    verb_at = _verb_position(lowered)
    place: Place = "subject"
    preposition, denied = "", False
    terms: list[Term] = []
    order: list[str] = []
    for at, (written, word) in enumerate(zip(clause, lowered, strict=True)):
        if at == verb_at:
            place, preposition = "value", ""
        denied ^= word in known.negations
        if word in known.prepositions:
            has_value = any(term.place == "value" for term in terms)
            if word in known.scoping and (has_value or place != "subject") and not _lasts(lowered, at):
                place = "scope"
            elif place == "value" and has_value and word != "of":
                place = "detail"
            preposition = word
            order.append(word)
        elif word in known.linking and not (place == "subject" and stem(word) in known.attributes):
            order.append("=")
        elif _is_content(written, at):
            key, shape = _key_and_shape(written, lowered[at + 1 : at + 2], at)
            if key in known.opposite_of:
                key, denied = known.opposite_of[key], not denied
            is_verb = word in known.verbs and place == "value" and at <= verb_at + 3 and not preposition
            terms.append(Term(key, word, shape, "verb" if is_verb else place, preposition))
            order.append(key)
    verbs = frozenset(known.verbs.intersection(lowered[verb_at:]) or lowered[verb_at : verb_at + 1])
    event = _is_event(clause, verbs)
    keys = frozenset(term.key for term in terms)
    return Claim(tuple(terms), keys, tuple(order), verbs, denied, event) if terms else None


def _is_event(clause: list[str], verbs: frozenset[str]) -> bool:
    known = lexicon()
    if verbs & (known.linking | known.holding) or any(verb.endswith("s") for verb in verbs & known.verbs):
        return False
    return any(word.endswith("ed") and not word.endswith("eed") for word in clause)


def _verb_position(lowered: list[str]) -> int:
    """Where the subject ends: at a copula or a known verb, else a colon, else a preposition or a quantity."""
    known = lexicon()
    verbs = [at for at, word in enumerate(lowered) if word in known.verbs]
    # In "the default retry limit is 3", only the last is the verb.
    copula = next((at for at in verbs if lowered[at] in known.copulas), None)
    if copula is not None and not {"when", "while", "that"}.intersection(lowered[:copula]):
        return copula
    candidates = (
        (at for at in verbs if lowered[at - 1] not in ("the", "a", "each") or not at),
        (at for at, word in enumerate(lowered) if word == ":"),
        (at for at, word in enumerate(lowered) if word in known.prepositions or _is_quantity(lowered[at : at + 2])),
    )
    return next((at for found in candidates for at in found), len(lowered))


def _is_content(written: str, at: int) -> bool:
    known, word = lexicon(), written.lower()
    if len(written) == 1 and written.isupper() and written != "I" and at:
        return True  # as in "service A"
    return word not in known.filler and word not in known.negations and word not in (COMMA, ":", "and")


def _lasts(lowered: list[str], at: int) -> bool:
    """`for 30 days` is a value, where `for tenant 30` is a case."""
    return lowered[at] == "for" and _is_quantity(lowered[at + 1 : at + 3])


def _is_quantity(pair: list[str]) -> bool:
    return bool(pair) and _key_and_shape(pair[0], pair[1:], 0)[1] == "quantity"


def _key_and_shape(written: str, following: list[str], at: int) -> tuple[str, Shape]:
    known = lexicon()
    word = written.lower().removesuffix("'s").removesuffix("’s") or written
    spelled = known.spelling.get(word, word)
    if number := _NUMBER.fullmatch(spelled):
        has_unit = number[2] or ":" in word or any(stem(unit) in known.units for unit in following)
        return number[1].replace(",", ""), "quantity" if has_unit else "number"
    key = spelled if word in known.spelling else stem(word)
    if not is_plain(written.replace("-", "")) or written.startswith("-"):
        return key, "name" if written.isalpha() else "code"
    return key, "name" if at and written[0].isupper() else "word"
