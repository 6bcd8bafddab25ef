"""The little that the store must be told of a kind of record. The layer above registers it; the store names no kind."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

from toolcrib.core.frozen import frozen

PASSAGE_BREAK = "\n\u2003\n"  # between the passages of a text: a blank line that people hardly ever type
_TARGET_CHARS = 500  # PostgreSQL refuses a long entry in an index


@frozen(eq=False)
class Link:
    """A relation from a record to other records, by their UUIDs, or to names such as paths and tags."""

    relation: str  # also the field that holds the targets, unless `read` is given
    to: Literal["record", "name"]
    read: Callable[[Any], Iterable[str]] | None = None  # from the stored fields
    read_text: Callable[[str], Iterable[str]] | None = None  # more targets, from the stored text
    needs_target: bool = False  # the making of its target can't be undone while it stands
    quotes_target: bool = False  # a purge of its target erases the holder too

    def targets(self, fields: Mapping[str, Any], text: str = "") -> set[str]:
        held = self.read(fields) if self.read else fields.get(self.relation) or ()
        named = (*([held] if isinstance(held, str) else held), *(self.read_text(text) if self.read_text else ()))
        return {as_target(target) for target in named if isinstance(target, str)}


@frozen(kw_only=True, eq=False)
class Layout:
    name: str
    id_format: str  # such as "mem_{:03d}"
    text: Callable[[Any], str] | None = None  # what search sees, from the fields; without it, the writer gives the text
    links: tuple[Link, ...] = ()
    private: bool = False  # seen by its author alone, even in a team's project
    word_vectors: bool = True  # they help to rank short notes, and take six times the room of a passage's vector
    running: tuple[str, ...] = ()  # the fields that `Change.amend` keeps up to date, and that no undo takes back
    keyed_by: Literal["author", "worktree"] | None = None  # the key names its owner: see `owner_key`

    def owner_key(self, author: str, worktree: str) -> str:
        return f"{author}\n{worktree}" if self.keyed_by == "worktree" else author


LAYOUTS: dict[str, Layout] = {}

# What the store numbers besides records.
_OWN_ID_FORMATS = {"change": "chg-{:03d}", "proposal": "prop-{:03d}", "signal": "sig_{:03d}", "token": "tok-{:03d}"}


def register(layout: Layout) -> None:
    for name in (*_OWN_ID_FORMATS, *LAYOUTS):
        if name == layout.name or _prefix(_id_format(name)) == _prefix(layout.id_format):
            raise ValueError(f"The kind '{layout.name}' has the name or the id prefix of '{name}'.")
    LAYOUTS[layout.name] = layout


def short_id(kind: str, number: int) -> str:
    return _id_format(kind).format(number)


def number_in(kind: str, spelled: str) -> int | None:
    """The number in a short id of this kind, however it is padded or cased: `ERR-1`, `err_001`, `1`."""
    match = re.fullmatch(r"(?:([a-z]+)[-_]?)?([0-9]{1,15})", spelled.strip().lower())
    return int(match[2]) if match and match[1] in (None, _prefix(_id_format(kind))) else None


def as_target(name: str) -> str:
    return name[:_TARGET_CHARS].replace("\0", "␀")


def _id_format(kind: str) -> str:
    return _OWN_ID_FORMATS.get(kind) or LAYOUTS[kind].id_format


def _prefix(id_format: str) -> str:
    return id_format.partition("{")[0].rstrip("-_")
