"""Secrets that a name gives away. The name, what binds it to the value, and the value's looks are weighed together."""

import string
from collections.abc import Iterator
from functools import lru_cache

from toolcrib.core.patterns import lazy_pattern
from toolcrib.store.secrets.rules import Span, compiled, pattern, section
from toolcrib.store.secrets.values import Looks, looks

_NAME_CHARACTERS = f"{string.ascii_letters}{string.digits}_.-"
_NAME_CHARS = 60
_LEAD_CHARS = 60
_WORD = lazy_pattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_LONG_RANDOM_CHARS = 20
_REACH_CHARS = 150
_UNLIKE_A_WORD = lazy_pattern(r"[\d!@#$%^&*]|[a-z][A-Z]")


@lru_cache(maxsize=4096)
def _asked_by(name: str) -> Looks | None:
    """What a value under this name must look like to be a secret. None if the name is not a secret's."""
    words = "_".join(_WORD.findall(name)).lower()
    if not any(stem in f"_{words}" for stem in section("names")["stems"]):
        return None  # spares most keys of a hook's payload the compiling of the patterns below
    if pattern("names", "harmless").search(words):
        return None
    if pattern("names", "certain").search(words) or pattern("names", "certain_as_written").search(name):
        return Looks.ANY
    if pattern("names", "likely").search(words):
        return Looks.MADE_UP
    return Looks.RANDOM if pattern("names", "vague").search(words) else None


def _suffices(value: str, asked: Looks, by_name: Looks) -> bool:
    if by_name == Looks.RANDOM and (len(value) < _LONG_RANDOM_CHARS or pattern("values", "identifier").match(value)):
        return False
    return looks(value) >= max(asked, by_name)


def is_secret_pair(name: str, value: str) -> bool:
    asked = _asked_by(name[-_NAME_CHARS:])
    return bool(asked and value) and _suffices(value, Looks.ANY, asked or Looks.RANDOM)


def named_secrets(text: str, lowered: str) -> Iterator[Span]:
    stems = [stem for stem in section("names")["stems"] if stem in lowered]
    if not stems:
        return
    reached = 0
    # Each stem has a pattern of its own, since only one that opens with a literal is searched for quickly.
    ends = {hit.end(): hit.start() for stem in stems for hit in compiled(stem + "{{name_end}}").finditer(lowered)}
    for end, stem_at in sorted(ends.items()):
        if stem_at < reached:
            continue
        before = text[max(0, stem_at - _NAME_CHARS) : stem_at]
        start = stem_at - len(before) + len(before.rstrip(_NAME_CHARACTERS))
        if span := _value_after(text, start, end):
            reached = span.end
            yield span


def _value_after(text: str, start: int, end: int) -> Span | None:
    name = text[start:end]
    if name.lower() == "key" and (lead := pattern("names", "before_key").search(text, max(0, start - 15), start)):
        name = lead[0] + name
    if not (by_name := _asked_by(name)):
        return None
    if by_name > Looks.ANY and not _UNLIKE_A_WORD.search(text, end, end + _REACH_CHARS):
        return None  # spares plain prose the compiling and running of every binding
    lead_up = text[max(0, start - _LEAD_CHARS) : end]
    for binding in section("binding"):
        if not (bound := compiled(binding["pattern"]).match(text, end)):
            continue
        if "after" in binding and not compiled(binding["after"]).search(lead_up):
            continue
        first, last = bound.span(bound.lastindex or 0)
        if bound.lastgroup == "bare" and not text.endswith("...", first, last):
            first, last = first, first + len(text[first:last].rstrip(".,:)]}"))
        asked = Looks[binding["asks"].upper()]
        if binding.get("in_prose") and not pattern("names", "password").search(name):
            asked = Looks.RANDOM  # the short word after "token" or "secret" is a parser's token or a secret's name
            if by_name == Looks.RANDOM and (text[first:last].islower() or text[first:last].isupper()):
                continue  # a hash or a fingerprint
        if _suffices(text[first:last], asked, by_name):
            if bound.lastgroup == "bare" and (rest := pattern("values", "rest").match(text, bound.end("bare"))):
                last = rest.end()
            is_token = by_name > Looks.ANY or name.lower().endswith("authorization")
            return Span(first, last, "token" if is_token else "password")
    return None
