"""What a reader makes of a file: records to add, and the reason for each entry that it left out."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any, NamedTuple
from uuid import UUID

from toolcrib.core.errors import ToolError
from toolcrib.core.limits import MEMORY_CHARS
from toolcrib.kinds import KINDS
from toolcrib.kinds.kind import ACTIVE
from toolcrib.kinds.memory import MOST_TAGS
from toolcrib.modules.memory.imports.origins import exists, file_of
from toolcrib.store.secrets import redact, redact_text

MOST_LISTED = 1000  # of the skipped entries


class Unusable(Exception):
    """One entry can't be imported. The message says why."""


class NoRecord(Unusable):
    """The entry was understood, and is nothing to keep."""


@dataclass(slots=True)
class Item:
    where: str
    kind: str
    text: str
    fields: dict[str, Any]
    status: str
    created_at: str | None
    key: str
    uuid: str
    successor: "Item | None" = None
    origin: str = ""  # its file; see origins.py
    body: str = ""  # a memory's text without its headings
    is_adr: bool = False


class File(NamedTuple):
    path: Path
    text: str = ""  # empty if it is gone
    source: str = ""  # what its memories give as theirs, if that is not its name


@dataclass
class Batch:
    format: str = ""
    is_global: bool = False
    items: list[Item] = field(default_factory=list)
    synonyms: dict[str, list[str]] = field(default_factory=dict)
    skipped: list[dict[str, str]] = field(default_factory=list)
    unlisted: int = 0  # how many more were skipped
    redacted: set[str] = field(default_factory=set)
    where: str = ""
    root: Path | None = None  # the project's
    origin: str = ""  # the file that is being read
    files: dict[str, File] = field(default_factory=dict)  # by origin: those whose earlier records are replaced
    folders: list[str] = field(default_factory=list)  # as origins: those that were read whole
    damaged: set[str] = field(default_factory=set)  # those that may still say what could not be read
    present: set[str] | None = None  # of a laptop's batch: the files of earlier imports that are still there
    # uuid4 lets go of Python's global lock for an instant. In a tight loop that starves the server's other calls.
    _chance: Random = field(default_factory=Random, repr=False, compare=False)

    def has_file(self, origin: str) -> bool:
        return exists(origin, self.root) if self.present is None else file_of(origin) in self.present

    @contextmanager
    def entry(self, where: str) -> Iterator[None]:
        """A fault in one entry skips that entry alone."""
        self.where = where
        try:
            yield
        except (Unusable, ToolError) as problem:
            self.skip(where, str(problem))
            if not isinstance(problem, NoRecord):
                self.damaged.add(self.origin)

    def skip(self, where: str, reason: str) -> None:
        if len(self.skipped) < MOST_LISTED:
            self.skipped.append({"where": redact_text(where)[:300], "reason": redact_text(reason)[:300]})
        else:
            self.unlisted += 1

    def add(
        self, kind: str, text: str, fields: Mapping[str, Any], created_at: str | None, status: str = ACTIVE
    ) -> Item:
        if len(text) > MEMORY_CHARS:
            raise Unusable(f"its text has {len(text):,} characters; the limit is {MEMORY_CHARS:,}")
        if len(fields.get("tags", ())) > MOST_TAGS:
            raise Unusable(f"it has more than {MOST_TAGS} tags")
        text = redact_text(text, self.redacted)
        key = key_of(text) if (key_of := KINDS[kind].key_of) else ""
        uuid = str(UUID(int=self._chance.getrandbits(128), version=4))
        item = Item(self.where, kind, text, redact(dict(fields), self.redacted), status, created_at, key, uuid)
        item.origin, item.body = self.origin, text
        self.items.append(item)
        return item
