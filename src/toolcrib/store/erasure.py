"""Erases a text from every table. A column is taken to hold users' text unless `NAMES` says otherwise."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from toolcrib.core.errors import ToolError
from toolcrib.store import links
from toolcrib.store.copy import Table, batches, lock_tables, tables
from toolcrib.store.database import Connection, Reader, next_number
from toolcrib.store.layouts import LAYOUTS, short_id
from toolcrib.store.purge import drop_vectors, note_purge
from toolcrib.store.records import PURGED

_SHORTEST_BYTES = 4
# The store finds its rows by these, so they stay as they are. Where one holds the text, that is reported.
_CHOSEN_BY_PEOPLE = {"project", "projects", "alias", "origin", "author", "decided_by", "login", "machine", "path"}
_CHOSEN_BY_PEOPLE |= {"worktree", "session", "session_id", "subagent", "name", "model"}
NAMES = _CHOSEN_BY_PEOPLE | {
    *("uuid", "id", "kind", "status", "tool", "verdict", "error", "mode", "via", "strategy", "occasion", "relation"),
    *("at", "created_at", "updated_at", "last_at", "last_used", "revoked_at", "stamp", "first_commit", "sign"),
    *("digest", "needs", "arguments_hash", "change_id", "proposal_id", "earlier_at"),
}
_OPAQUE = re.compile(r"(?:\w{1,8}:)?[0-9a-fTZ:+. -]{12,}")  # a hash, a UUID or a time
_FIELD_NAME = re.compile(r"[a-z_]+")


class Eraser:
    """Matches in any case, with any white space between words, and as JSON and URLs spell the text."""

    def __init__(self, text: str) -> None:
        self.text = text = text.strip()
        if len(text.encode(errors="replace")) < _SHORTEST_BYTES or text.lower() in PURGED.lower():
            raise ToolError("invalid_arguments", f"'{text}' would match too much. Give more of the text.")
        spellings = {text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1]}
        spellings |= {quote(text, safe=safe, errors="replace") for safe in ("", "/")}
        longest_first = sorted(spellings, key=len, reverse=True)
        self._pattern = re.compile("|".join(r"\s+".join(map(re.escape, each.split())) for each in longest_first), re.I)

    def is_in(self, stored: str) -> bool:
        if self._pattern.search(stored):
            return True
        # JSON's escapes hide a line break, or a letter in another case.
        return "\\" in stored and any(map(self._pattern.search, _strings(_parsed(stored))))

    def from_text(self, text: str) -> str:
        return self._pattern.sub(PURGED, text)

    def from_stored(self, stored: str, is_users: bool = False) -> str:
        """JSON stays JSON, and keeps the names of its fields unless it `is_users`."""
        if (value := _parsed(stored)) is None:
            return self._from_value(stored, is_users)  # type: ignore[no-any-return]
        erased = self._from_value(value, is_users)
        return stored if erased == value else json.dumps(erased, ensure_ascii=stored.isascii(), separators=(",", ":"))

    def _from_value(self, value: Any, is_users: bool) -> Any:
        if isinstance(value, dict):
            return {
                name if _FIELD_NAME.fullmatch(name) and not is_users else self._from_value(name, is_users): (
                    self._from_value(each, is_users or name == "metadata")
                )
                for name, each in value.items()
            }
        if isinstance(value, list):
            return [self._from_value(each, is_users) for each in value]
        if isinstance(value, str):
            is_opaque = not is_users and _OPAQUE.fullmatch(value) and not self._pattern.fullmatch(value)
            return value if is_opaque else self.from_text(value)
        return PURGED if is_users and self._pattern.search(str(value)) and isinstance(value, int | float) else value


@dataclass
class Erased:
    records: list[str] = field(default_factory=list)  # their ids
    rows: dict[str, int] = field(default_factory=dict)  # by table
    remains: set[str] = field(default_factory=set)  # `table.column`, where it is part of a name


def refuse_a_records_uuid(reader: Reader, eraser: Eraser) -> None:
    for (name,) in reader.rows("SELECT id FROM records WHERE uuid = ?", (eraser.text.lower(),)):
        raise ToolError("invalid_arguments", f"That is the UUID of {name}. To erase it: toolcrib purge {name}")


def erase_text(
    connection: Connection, shared: bool, eraser: Eraser, key_makers: Mapping[str, Callable[[str], str]]
) -> Erased:
    """`key_makers` are for the kinds whose key is a digest of their text, by which that could be guessed."""
    lock_tables(connection, shared)
    erased = Erased()
    kinds: dict[int, str] = dict(connection.rows("SELECT seq, kind FROM records"))
    seqs, changes = set(), set()
    for table in tables():
        for row in (
            dict(zip(table.columns, row, strict=True)) for batch in batches(connection, table) for row in batch
        ):
            held = [name for name, value in row.items() if isinstance(value, str) and eraser.is_in(value)]
            if not held:
                continue
            kind = kinds[row.get("seq") or row["record"]] if "fields" in row else ""
            new = _without(eraser, row, [name for name in held if not _is_name(table, name, kind)])
            if "text" in new and kind in key_makers:
                new["key"] = key_makers[kind](new["text"])
            left = (name for name in held if name in _CHOSEN_BY_PEOPLE or name not in NAMES)
            erased.remains |= {f"{table.name}.{name}" for name in left if eraser.is_in((row | new)[name])}
            if new:
                _write(connection, table, row, new)
                erased.rows[table.name] = erased.rows.get(table.name, 0) + 1
                seqs |= {row.get("seq") or row["record"]} if kind else set()
                changes |= {row.get("change")} - {None}
    revision = next_number(connection, "revision")
    for seq in sorted(seqs):
        connection.run("UPDATE records SET revision = ? WHERE seq = ?", (revision, seq))
        erased.records += connection.rows("SELECT id FROM records WHERE seq = ?", (seq,))[0]
    drop_vectors(connection, seqs)
    logged = [(short_id("change", number),) for number in changes if number]
    connection.run_many("UPDATE audit SET arguments_hash = '' WHERE change_id = ?", logged)
    links.fill(connection)
    note_purge(connection, is_counted=bool(erased.rows))
    return erased


def _is_name(table: Table, column: str, kind: str) -> bool:
    if column == "key":
        return bool(kind in LAYOUTS and LAYOUTS[kind].keyed_by)
    return column in NAMES or (table.name, column) == ("signals", "target")


def _without(eraser: Eraser, row: Mapping[str, Any], columns: list[str]) -> dict[str, str]:
    new = {name: (eraser.from_text if name == "text" else eraser.from_stored)(row[name]) for name in columns}
    return {name: value for name, value in new.items() if value != row[name]}


def _write(connection: Connection, table: Table, row: Mapping[str, Any], new: Mapping[str, str]) -> None:
    where, key = " AND ".join(f"{name} = ?" for name in table.key), [row[name] for name in table.key]
    if new.keys() & table.key:  # such as a link, which is filed again
        connection.run(f"DELETE FROM {table.name} WHERE {where}", key)
    else:
        assigned = ", ".join(f"{name} = ?" for name in new)
        connection.run(f"UPDATE {table.name} SET {assigned} WHERE {where}", (*new.values(), *key))


def _parsed(stored: str) -> Any:
    try:
        return json.loads(stored) if stored.startswith(("{", "[", '"')) else None
    except (ValueError, RecursionError):
        return None


def _strings(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return [text for each in value for text in _strings(each)]
    return [value] if isinstance(value, str) else []
