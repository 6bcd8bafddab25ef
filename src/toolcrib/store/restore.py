"""Puts exported records back with their UUIDs, projects and history. Short ids are given anew.

The old versions keep their own changes. Each record also gets a version 0, which belongs to the import and
which no history shows: undoing the import then forgets the record, like any that a change created.
"""

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from toolcrib.store import links
from toolcrib.store.changes import Change, encode_fields, insert_record
from toolcrib.store.database import Connection, Params, Reader, next_number, placeholders
from toolcrib.store.records import (
    COLUMNS,
    FORGOTTEN,
    GLOBAL,
    Record,
    Records,
    decode_fields,
    in_batches,
    stored_project,
)

Entry = Mapping[str, Any]
_CHANGES_CACHED = 10_000
_BATCH = 2000


def stored_as(reader: Reader, uuid: str) -> Record | None:
    """The record with this UUID, in whichever project."""
    rows = reader.rows(f"SELECT {COLUMNS} FROM records WHERE uuid = ?", (uuid,))
    return Record.from_row(rows[0]) if rows else None


def arrival_was_undone(reader: Reader, record: Record) -> bool:
    """Whether the record is forgotten only because the import that brought it was undone."""
    sql = (
        "SELECT 1 FROM versions v JOIN changes c ON c.number = v.change "
        "JOIN versions latest ON latest.record = v.record "
        "WHERE v.record = ? AND latest.version = ? AND latest.change = c.undone_by AND c.tool = 'write_memory_import'"
    )
    return record.status == FORGOTTEN and bool(reader.rows(sql, (record.seq, record.version)))


def keys_of_undone_arrivals(records: Records, kind: str) -> set[str]:
    forgotten = records.each(kind, [FORGOTTEN])
    return {record.key for record in forgotten if arrival_was_undone(records.reader, record)}


def is_key_held(reader: Reader, entry: Entry) -> bool:
    """Whether the entry's project has a record of its kind, key and status already."""
    sql = "SELECT 1 FROM records WHERE key = ? AND kind = ? AND project = ? AND status = ?"
    return bool(reader.rows(sql, (entry["key"], entry["kind"], _project(entry), entry["status"])))


class Wording(NamedTuple):
    id: str
    uuid: str
    is_global: bool
    text: str
    fields: dict[str, Any]


def ever_keyed(records: Records, kind: str, keys: Collection[str]) -> list[int]:
    """The seqs of the records that have one of these keys, or had it in an earlier version."""
    if not keys:
        return []
    visible, scope = records.visible("r")
    # No index has the versions' keys, but few records change theirs.
    earlier = records.reader.rows(
        "SELECT r.seq, v.key FROM records r JOIN versions v ON v.record = r.seq "
        f"WHERE r.kind = ? AND {visible} AND r.version > 1 AND v.key != r.key",
        (kind, *scope),
    )
    seqs = {seq for seq, key in earlier if key in keys}
    for batch in in_batches(keys):
        sql = f"SELECT seq, kind FROM records r WHERE key IN ({placeholders(batch)}) AND {visible}"
        seqs.update(seq for seq, its_kind in records.reader.rows(sql, (*batch, *scope)) if its_kind == kind)
    return sorted(seqs)


def wordings(records: Records, kind: str, seqs: list[int] | None = None) -> Iterator[Wording]:
    """Every version of these records or of all, unless the record is gone only because its creation was undone."""
    visible, scope = records.visible("r")
    for among, params in [("r.kind = ?", [kind])] if seqs is None else _among(seqs):
        rows = records.reader.rows(
            "SELECT r.id, r.uuid, r.project, v.text, v.fields FROM records r "
            "JOIN versions v ON v.record = r.seq JOIN versions born ON born.record = r.seq "
            "AND born.version = (SELECT MIN(version) FROM versions WHERE record = r.seq) "
            f"JOIN changes c ON c.number = born.change WHERE {among} AND {visible} "
            "AND (r.status != ? OR c.undone_by IS NULL)",
            (*params, *scope, FORGOTTEN),
        )
        for name, uuid, project, text, fields in rows:
            yield Wording(name, uuid, project == GLOBAL, text, decode_fields(fields))


def _among(seqs: list[int]) -> Iterator[tuple[str, Params]]:
    return ((f"r.seq IN ({placeholders(batch)})", batch) for batch in in_batches(seqs))


class Arrival(NamedTuple):
    """A record, with the change that created it and what it held then."""

    record: Record
    change: int
    text: str
    fields: dict[str, Any]


def arrivals(records: Records, kind: str, tool: str, mentioning: str = "", without_list: str = "") -> Iterator[Arrival]:
    """The records that a tool created, oldest first, unless they are gone only because that was undone.

    Two filters spare reading them all: `mentioning` is how a text somewhere in the fields begins, and
    `without_list` names a list that the fields lack.
    """
    condition, params = "r.kind = ?", [kind]
    if mentioning:
        condition += " AND r.fields LIKE ? ESCAPE '!'"
        params.append(_holding(json.dumps(mentioning, ensure_ascii=False)[:-1]))
    if without_list:
        condition += " AND r.fields NOT LIKE ? ESCAPE '!'"
        params.append(_holding(f'"{without_list}":["'))
    last = 0
    while batch := _arrivals(records, tool, f"{condition} AND r.seq > ?", (*params, last)):
        yield from batch
        last = batch[-1].record.seq


def arrivals_among(records: Records, seqs: list[int], tool: str) -> list[Arrival]:
    return [each for among, params in _among(seqs) for each in _arrivals(records, tool, among, params)]


def _holding(fragment: str) -> str:
    return "%" + fragment.replace("!", "!!").replace("%", "!%").replace("_", "!_") + "%"


def _arrivals(records: Records, tool: str, condition: str, params: Params) -> list[Arrival]:
    visible, scope = records.visible("r")
    columns = ", ".join(f"r.{name}" for name in COLUMNS.split(", "))
    rows = records.reader.rows(
        f"SELECT c.number, v.text, v.fields, {columns} FROM records r "
        "JOIN versions v ON v.record = r.seq AND v.version = 1 JOIN changes c ON c.number = v.change "
        f"WHERE {condition} AND {visible} AND c.tool = ? AND (r.status != ? OR c.undone_by IS NULL) "
        f"ORDER BY r.seq LIMIT {_BATCH}",
        (*params, *scope, tool, FORGOTTEN),
    )
    return [Arrival(Record.from_row(row[3:]), row[0], row[1], decode_fields(row[2])) for row in rows]


def _project(entry: Entry) -> str:
    return stored_project(entry["kind"], entry["project"], entry["author"])


class Restorer:
    """Takes entries that were checked and redacted already. Call `finish` after the last."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._undone_by: dict[int, str] = {}

    def bring_back(self, change: Change, record: Record, entry: Entry) -> Record:
        content = {name: entry[name] for name in ("text", "fields", "status", "key")}
        for owner in ((record.project, record.author), (entry["project"], entry["author"])):
            change.hold(*owner)
        change.connection.run(
            "UPDATE records SET project = ?, author = ? WHERE seq = ?", (_project(entry), entry["author"], record.seq)
        )
        return change.put(replace(record, **content), record)

    def add(self, change: Change, entry: Entry) -> Record:
        change.hold(entry["project"], entry["author"])
        history = entry["history"]
        values = (
            entry["uuid"],
            change.next_id(entry["kind"]),
            entry["kind"],
            _project(entry),
            *(entry[name] for name in ("author", "session", "status", "key")),
            len(history),
            change.revision,
            entry["created_at"],
            entry["updated_at"],
        )
        seq = insert_record(change.connection, (*values, encode_fields(entry["fields"]), entry["text"]))
        versions = [
            (change.number, entry),
            *((self._number(change.connection, each["change"]), {**entry, **each}) for each in history),
        ]
        change.connection.run_many(
            "INSERT INTO versions (record, version, change, status, key, fields, text) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (
                (seq, version, number, each["status"], each["key"], encode_fields(each["fields"]), each["text"])
                for version, (number, each) in enumerate(versions)
            ),
        )
        if uses := entry.get("uses"):
            change.connection.run(
                "INSERT INTO uses (record, times, last_used) VALUES (?, ?, ?)", (seq, uses["times"], uses["last"])
            )
        record = Record.from_row((seq, *values, encode_fields(entry["fields"]), entry["text"]))
        links.file(change.connection, record)
        change.note(record)
        return record

    def finish(self, change: Change) -> None:
        change.connection.run_many(
            "UPDATE changes SET undone_by = (SELECT number FROM changes WHERE uuid = ?) WHERE number = ?",
            ((uuid, number) for number, uuid in self._undone_by.items()),
        )

    def _number(self, connection: Connection, change: Entry) -> int:
        uuid = change["uuid"]
        if uuid not in self._numbers:
            if len(self._numbers) >= _CHANGES_CACHED:
                self._numbers.clear()
            known = connection.rows("SELECT number FROM changes WHERE uuid = ?", (uuid,))
            self._numbers[uuid] = known[0][0] if known else self._add_change(connection, change)
        return self._numbers[uuid]

    def _add_change(self, connection: Connection, change: Entry) -> int:
        number = next_number(connection, "change")
        connection.run(
            "INSERT INTO changes (number, uuid, tool, project, author, session, at) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (number, *(change[name] for name in ("uuid", "tool", "project", "author", "session", "at"))),
        )
        if change.get("undone_by"):
            self._undone_by[number] = change["undone_by"]
        return number
