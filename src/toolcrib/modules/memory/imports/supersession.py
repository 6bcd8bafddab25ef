"""Which ADR replaces which. Either of the two may say so, by a link or a number."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from toolcrib.kinds.kind import ACTIVE, SUPERSEDED

_SUBJECT = r"this (?:adr|decision|record|proposal)(?: is| was| has been)?"
_START = rf"^(?:[\W\d_]|(?:status|accepted|deprecated|and|now)\b|{_SUBJECT}){{0,40}}"
_REPLACED_BY = re.compile(rf"{_START}(?:super[sc]eded|replaced)[\W\d_]{{1,20}}?by\b(.*)", re.IGNORECASE | re.MULTILINE)
_REPLACES = re.compile(rf"{_START}(?:super[sc]edes|replaces(?=\W+adr|\W*:|\s+\[))(.*)", re.IGNORECASE | re.MULTILINE)
RELATION = re.compile(r"\W*(?:super[sc]edes|replaces|amends|clarifies|extends|relate[sd])\b", re.IGNORECASE)
_NOBODY = re.compile(r"[\W_]*(?:(?:none|n/?a|nothing|null|tbd|no)\b.*)?", re.IGNORECASE)
_IN_PART = re.compile(r"\b(?:partial(?:ly)?|partly|in part|parts? of)\b|§", re.IGNORECASE)
_REFERENCE = re.compile(
    r"\[[^\[\]]*\]\(([^()\s]+)\)|([\w-]+\.md|\d{3,}-[a-z][\w-]*)|(?:adr\W{0,2}|^\W*|, )(\d{1,8})\b(?!-\d)",
    re.IGNORECASE,
)
_FILE_NUMBER = re.compile(r"(?:[a-z]{1,5}[-_]?)?(\d{1,8})(?!\d)", re.IGNORECASE)


class Adr(NamedTuple):
    uuid: str
    origin: str  # its file, and after `#` its number if the file holds several
    status: str
    notes: str


def replaced_by(notes: str) -> list[str]:
    return _claims(_REPLACED_BY, notes)


def successors(adrs: Sequence[Adr]) -> dict[str, str]:
    """By UUID. A record that is only proposed, or was rejected, replaces nothing yet."""
    named: dict[str, list[Adr]] = {}
    for adr in adrs:
        for name in _names(adr.origin):
            named.setdefault(name, []).append(adr)

    def meant(by: Adr, claims: list[str]) -> Iterator[Adr]:
        for reference in (found for claim in claims for found in _REFERENCE.finditer(claim[:1000])):
            others = next(filter(None, map(named.get, _names(unquote(next(filter(None, reference.groups())))))), [])
            beside = [each for each in others if _folder(each) == _folder(by)] or others
            if len(beside) == 1 and beside[0].uuid != by.uuid:
                yield beside[0]

    found: dict[str, str] = {}
    for adr in (each for each in adrs if each.status in (ACTIVE, SUPERSEDED)):
        found |= {old.uuid: adr.uuid for old in meant(adr, _claims(_REPLACES, adr.notes))}
    for adr in adrs:
        for new in meant(adr, replaced_by(adr.notes)):
            found[adr.uuid] = new.uuid
    return found


def _claims(pattern: re.Pattern[str], notes: str) -> list[str]:
    claims = (found[1] for found in pattern.finditer(notes))
    return [
        each for each in claims if not _NOBODY.fullmatch(each) and not _IN_PART.search(re.sub(r"\[.*?\)", "", each))
    ]


def _names(reference: str) -> list[str]:
    """What a record is known by: its file's name, then its number."""
    file, _, anchor = reference.partition("#")
    if number := re.match(r"(?:adr-?)?(\d{1,8})\b", anchor):
        return [str(int(number[1]))]
    stem = re.sub(r"\.(?:md|markdown|html)$", "", posixpath.basename(file.rstrip("/")).lower())
    return [stem, *(str(int(found[1])) for found in [_FILE_NUMBER.match(stem)] if found)]


def _folder(adr: Adr) -> str:
    return posixpath.dirname(adr.origin)
