"""Cuts a long text into passages that are embedded, and shown, one at a time."""

import re

from toolcrib.store.layouts import PASSAGE_BREAK
from toolcrib.store.records import Record

PASSAGE_CHARS = 600
_BREAKS = tuple(map(re.compile, (r"\n\s*\n", r"[.!?]\s|[\n。！？]", r"\s")))


def sections(text: str) -> list[str]:
    """The parts that a record's kind declared, each with a subject of its own. Most texts are one section."""
    return [section for section in text.split(PASSAGE_BREAK) if section.strip()] or [text]


def passages(text: str) -> list[str]:
    """Consecutive pieces, none of which spans two sections. A short text is one piece."""
    return [piece for _, piece in passages_by_section(text)]


def passages_by_section(text: str) -> list[tuple[int, str]]:
    return [(number, piece) for number, section in enumerate(sections(text)) for piece in _pieces(section)]


def with_lead_in(record: Record, passage: str) -> str:
    """Part of a note under "Don't" would read as advice without it."""
    lead_in = record.fields.get("lead_in")
    if not lead_in or not record.text.startswith(lead_in) or record.text.startswith(passage):
        return passage
    return f"{lead_in} … {passage}"


def _pieces(text: str) -> list[str]:
    """Each ends at a paragraph, else a sentence, else a word."""
    pieces, start = [], 0
    while len(text) - start > PASSAGE_CHARS:
        end = _last_break(text, start + PASSAGE_CHARS // 2, start + PASSAGE_CHARS)
        pieces.append(text[start:end])
        start = end
    pieces.append(text[start:])
    return [piece for piece in pieces if piece.strip()] or [text[:PASSAGE_CHARS]]


def _last_break(text: str, earliest: int, latest: int) -> int:
    for pattern in _BREAKS:
        if ends := [found.end() for found in pattern.finditer(text, earliest, latest)]:
            return ends[-1]
    return latest
