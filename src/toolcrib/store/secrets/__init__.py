"""Finds and redacts secrets. The vocabulary and the patterns are in data/secrets.toml."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import Any

from toolcrib.core.patterns import lazy_pattern
from toolcrib.store.secrets.named import is_secret_pair, named_secrets
from toolcrib.store.secrets.rules import MASK, Span
from toolcrib.store.secrets.shaped import flag_secrets, known_tokens, patterned_secrets

_SHORTEST_TEXT = 7  # pw=1234
_ONE_WORD = lazy_pattern(r"[\w.-]*+")
_MARKER = lazy_pattern(r"\[REDACTED:[a-z-]{1,20}\]")
_COLOUR = lazy_pattern(r"(?:\x1b|\\(?:u001[bB]|x1[bB]|033|e))\[[0-9;]{0,40}[mK]")

# A text is redacted by whoever quotes it and again by the store, and a record's keys with each write.
_CLEAN: set[tuple[int, int]] = set()  # the lengths and hashes of texts that hold no secret
_MOST_CLEAN = 20_000


def secret_spans(text: str) -> list[Span]:
    """Where the secrets are, in order and without overlaps."""
    if len(text) < _SHORTEST_TEXT:
        return []
    if _ONE_WORD.fullmatch(text):  # as most strings of a JSON document are
        return list(known_tokens(text))
    if "[" in text:
        text = _MARKER.sub(lambda marker: MASK * len(marker[0]), text)
        if ("\x1b" in text or "\\" in text) and (codes := list(_COLOUR.finditer(text))):
            return _around_colours(_plain_spans(_COLOUR.sub("", text)), codes)
    return _plain_spans(text)


def _plain_spans(text: str) -> list[Span]:
    lowered = text.replace("İ", "I").lower()  # the one letter that would grow, and shift every position after it
    found = [
        *known_tokens(text),
        *patterned_secrets(text, lowered),
        *flag_secrets(text),
        *named_secrets(text, lowered),
    ]
    merged: list[Span] = []
    for span in sorted(found, key=lambda span: span.start):
        if text.find(MASK, span.start, span.end) >= 0:
            continue
        if merged and span.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return merged


def _around_colours(spans: list[Span], codes: list[re.Match[str]]) -> list[Span]:
    """Move spans from the text without its colour codes to the text with them."""
    removed = [0, *accumulate(len(code[0]) for code in codes)]
    places = [code.start() - before for code, before in zip(codes, removed, strict=False)]
    return [
        Span(start + removed[bisect_right(places, start)], end + removed[bisect_left(places, end)], kind)
        for start, end, kind in spans
    ]


def secret_kinds(text: str) -> set[str]:
    return {span.kind for span in secret_spans(text)}


def redact_text(text: str, found: set[str] | None = None) -> str:
    """The text with each secret replaced by a marker. Their kinds are added to `found`."""
    if (len(text), hash(text)) in _CLEAN:
        return text
    # Taking one secret out can bring another within a rule's reach, and a second redaction must change nothing.
    while spans := secret_spans(text):
        pieces, position = [], 0
        for start, end, kind in spans:
            pieces += [text[position:start], _marker(kind, found)]
            position = end
        text = "".join(pieces) + text[position:]
    if len(_CLEAN) >= _MOST_CLEAN:
        _CLEAN.clear()
    _CLEAN.add((len(text), hash(text)))
    return text


def redact(value: Any, found: set[str] | None = None) -> Any:
    """Redact every string in a JSON value, and every value filed under a secret's name."""
    if isinstance(value, str):
        return redact_text(value, found)
    if isinstance(value, list | tuple):
        return [redact(item, found) for item in value]
    if isinstance(value, dict):
        return {
            redact_text(key, found): _marker("password", found) if _is_named(key, value) else redact(item, found)
            for key, item in value.items()
        }
    return value


def _is_named(key: str, entries: dict[str, Any]) -> bool:
    """Whether an entry's key calls it a secret, or its sibling does: {"name": "DB_PASSWORD", "value": …}."""
    value = entries[key]
    name = entries.get("name", entries.get("key")) if key == "value" else key
    return isinstance(name, str) and isinstance(value, str) and not _MARKER.match(value) and is_secret_pair(name, value)


def _marker(kind: str, found: set[str] | None) -> str:
    if found is not None:
        found.add(kind)
    return f"[REDACTED:{kind}]"
