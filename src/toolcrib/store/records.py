"""Records, and the view of them that one caller has."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from toolcrib.core.errors import ToolError
from toolcrib.core.frozen import frozen
from toolcrib.store.database import Params, Reader, Row, placeholders
from toolcrib.store.layouts import LAYOUTS, number_in, short_id

GLOBAL = ""  # the project of a record that follows its author everywhere
FORGOTTEN = "forgotten"  # the status that hides a record of any kind; its history stays
PURGED = "[PURGED]"  # stands where a text was erased

# A private record is stored under its project, this sign and its author. No query for the project then meets it, not
# even an older release's, and no search index mixes it with a teammate's.
PRIVATE_SIGN = "\x1f"

COLUMNS = (
    "seq, uuid, id, kind, project, author, session, status, key, version, revision, created_at, updated_at, "
    "fields, text"
)
_BATCH = 2000
_FEW = 5000

_Item = TypeVar("_Item")


def in_batches(items: Iterable[_Item]) -> Iterator[list[_Item]]:
    """Few enough at a time for one statement's placeholders."""
    every = list(items)
    return (every[start : start + _BATCH] for start in range(0, len(every), _BATCH))


def stored_project(kind: str, project: str, author: str) -> str:
    """What the `project` column holds for a record. A global one is its author's alone already."""
    return f"{project}{PRIVATE_SIGN}{author}" if project and LAYOUTS[kind].private else project


@frozen()
class Scope:
    """Whose view it is, and to whom a change is credited."""

    project: str
    author: str
    session: str

    def __post_init__(self) -> None:
        if PRIVATE_SIGN in self.project:
            raise ToolError("invalid_arguments", "A project's name can't hold the control character U+001F.")

    @property
    def private_project(self) -> str:
        """Where this author's private records of this project are stored."""
        return f"{self.project}{PRIVATE_SIGN}{self.author}"


@dataclass(frozen=True)
class Record:
    seq: int  # the order of creation in this store; never reused
    uuid: str
    id: str
    kind: str
    project: str
    author: str
    session: str
    status: str
    key: str  # what its module looks it up by, such as an error's signature hash
    version: int
    revision: int  # rises with every write; an index follows it as far as `Database.settled_revision`
    created_at: str
    updated_at: str
    fields: dict[str, Any]
    text: str  # what search sees

    @classmethod
    def from_row(cls, row: Row) -> "Record":
        """From a row of `COLUMNS`."""
        values: list[Any] = [*row[:4], row[4].partition(PRIVATE_SIGN)[0], *row[5:-2], decode_fields(row[-2]), row[-1]]
        return cls(*values)


@frozen()
class Version:
    version: int
    change_id: str
    tool: str
    author: str
    at: str
    status: str
    key: str
    fields: dict[str, Any]
    text: str


def decode_fields(stored: str) -> dict[str, Any]:
    try:
        return dict(json.loads(stored))
    except (ValueError, TypeError) as problem:
        raise ToolError("upstream_error", "The store holds a damaged record. Restore a backup.") from problem


class Records:
    """One project's records and its author's global ones. Other projects' and others' private ones are out of reach."""

    def __init__(self, reader: Reader, scope: Scope) -> None:
        self.reader = reader
        self.scope = scope

    def visible(self, table: str = "records") -> tuple[str, tuple[str, ...]]:
        """The SQL condition, with its parameters, that confines a query to this view."""
        return (
            f"({table}.project = ? OR {table}.project = ? OR ({table}.project = '' AND {table}.author = ?))",
            (self.scope.project, self.scope.private_project, self.scope.author),
        )

    def where(self, condition: str, params: Params = (), tail: str = "") -> list[Record]:
        """The visible records that meet an SQL condition, forgotten ones included. For `store/` alone."""
        visible, scope = self.visible()
        sql = f"SELECT {COLUMNS} FROM records WHERE ({condition}) AND {visible} {tail}"
        return [Record.from_row(row) for row in self.reader.rows(sql, (*params, *scope))]

    def find(self, name: str, kind: str | None = None) -> Record | None:
        """A record by its short id or UUID, even a forgotten one. A bare number needs `kind`."""
        name = name.strip().lower()
        for candidate in [kind] if kind else () if name.isdigit() else LAYOUTS:
            if (number := number_in(candidate, name)) is not None:
                name = short_id(candidate, number)
                break
        found = self.where("id = ? OR uuid = ?", (name, name))
        return found[0] if found and kind in (None, found[0].kind) else None

    def get(self, name: str, kind: str | None = None, forgotten: bool = False) -> Record:
        record = self.find(name, kind)
        if record is None:
            raise ToolError("not_found", f"This project has no {kind or 'record'} '{name[:80]}'. Search for its id.")
        if record.status == FORGOTTEN and not forgotten:
            change_id = self.history(record)[-1].change_id
            raise ToolError("not_found", f"{record.id} was forgotten by {change_id}. Undo that to bring it back.")
        return record

    def by_key(self, kind: str, key: str, forgotten: bool = False) -> list[Record]:
        """The live records with this key, or with `forgotten` all of them, oldest first."""
        # Sorted here, because ORDER BY would tempt the planner to walk the whole kind.
        found = self.where("key = ? AND kind = ? AND status != ?", (key, kind, "" if forgotten else FORGOTTEN))
        return sorted(found, key=lambda record: record.seq)

    def by_keys(self, kind: str, keys: Iterable[str]) -> list[Record]:
        """The live records that have one of these keys."""
        return [each for each in self._among("key", keys) if each.kind == kind and each.status != FORGOTTEN]

    def by_key_prefix(self, kind: str, prefix: str, matching: bool = True) -> list[Record]:
        """The live records whose key begins so, or without `matching` the others, oldest first."""
        test = f"SUBSTR(key, 1, {len(prefix)}) {'=' if matching else '!='} ?"
        return self.where(f"kind = ? AND status != ? AND {test}", (kind, FORGOTTEN, prefix), "ORDER BY seq")

    def by_seq(self, seqs: Iterable[int]) -> dict[int, Record]:
        return {found.seq: found for found in self._among("seq", seqs)}

    def by_uuid(self, uuids: Iterable[str]) -> dict[str, Record]:
        return {found.uuid: found for found in self._among("uuid", uuids)}

    def by_id(self, ids: Iterable[str]) -> dict[str, Record]:
        return {found.id: found for found in self._among("id", ids)}

    def _among(self, column: str, values: Iterable[object]) -> Iterator[Record]:
        for batch in in_batches(values):
            yield from self.where(f"{column} IN ({placeholders(batch)})", batch)

    def containing(self, kind: str, fragment: str, limit: int) -> list[Record]:
        """The newest live records whose text holds this fragment, in any case of its ASCII letters."""
        escaped = fragment[:1000].replace("!", "!!").replace("%", "!%").replace("_", "!_").replace("\0", "")
        return self.where(
            "kind = ? AND status != ? AND LOWER(text) LIKE LOWER(?) ESCAPE '!'",
            (kind, FORGOTTEN, f"%{escaped}%"),
            f"ORDER BY seq DESC LIMIT {int(limit)}",
        )

    def forgotten(self) -> list[Record]:
        return self.where("status = ?", (FORGOTTEN,))

    def newest(self, kind: str, limit: int, statuses: Sequence[str] = ()) -> list[Record]:
        """Without `statuses`, every status but forgotten counts, here and below."""
        (condition, params), (visible, scope) = _of_kind(kind, statuses), self.visible()
        matching, last = f"FROM records WHERE {condition} AND {visible}", "ORDER BY seq DESC LIMIT"
        # Walking back through the whole kind passes every other project's records, so only a view with many does that.
        # One with few sorts its own. `version > 0` and the order steer the planner to the index `records_listed`.
        seqs = (
            f"WITH few AS (SELECT seq {matching} AND version > 0 AND project IN (?, ?, '') ORDER BY project "
            f"LIMIT {_FEW}) "
            f"SELECT * FROM (SELECT seq FROM few {last} {int(limit)}) AS sorted UNION ALL SELECT * FROM "
            f"(SELECT seq {matching} {last} (SELECT COUNT(*) / {_FEW} * {int(limit)} FROM few)) AS walked"
        )
        return self.where(f"seq IN ({seqs})", (*params, *scope, *scope[:2], *params, *scope), f"{last} {int(limit)}")

    def each(self, kind: str, statuses: Sequence[str] = (), made_before: str = "") -> Iterator[Record]:
        """All records of a kind, oldest first, read in batches."""
        condition, params = _of_kind(kind, statuses)
        if made_before:
            condition, params = f"{condition} AND created_at < ?", (*params, made_before)
        last = 0
        while batch := self.where(f"{condition} AND seq > ?", (*params, last), f"ORDER BY seq LIMIT {_BATCH}"):
            yield from batch
            last = batch[-1].seq

    def count(self, kind: str, statuses: Sequence[str] = ()) -> int:
        condition, params = _of_kind(kind, statuses)
        visible, scope = self.visible()
        [(count,)] = self.reader.rows(
            f"SELECT COUNT(*) FROM records WHERE {condition} AND {visible}", (*params, *scope)
        )
        return int(count)

    def history(self, record: Record, first: int = 1, most: int = 2**31) -> list[Version]:
        """The latest versions, oldest first. The last lacks its amendments. restore.py explains version 0."""
        rows = self.reader.rows(
            "SELECT v.version, c.number, c.tool, c.author, c.at, v.status, v.key, v.fields, v.text "
            "FROM versions v JOIN changes c ON c.number = v.change "
            "WHERE v.record = ? AND v.version >= ? ORDER BY v.version DESC LIMIT ?",
            (record.seq, first, most),
        )
        return [
            Version(version, short_id("change", number), tool, author, at, status, key, decode_fields(fields), text)
            for version, number, tool, author, at, status, key, fields, text in reversed(rows)
        ]


def _of_kind(kind: str, statuses: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    if statuses:
        return f"kind = ? AND status IN ({placeholders(statuses)})", (kind, *statuses)
    return "kind = ? AND status != ?", (kind, FORGOTTEN)
