"""What capture has read already: positions in transcripts, and the names of what it learned.

A mark outlives a purge, which is how a purged record stays unlearned.
Only a position in a transcript quotes anything, in its learners' state, and a purge takes that out.
"""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from toolcrib.store.changes import Change
from toolcrib.store.database import placeholders
from toolcrib.store.records import Records, in_batches

# A project that was renamed or merged keeps the marks of its earlier names.
_OWN = "project IN (SELECT CAST(? AS TEXT) UNION SELECT alias FROM aliases WHERE project = ?) AND author = ?"


def get(records: Records, name: str) -> Any:
    return among(records, [name]).get(name)


def among(records: Records, names: Iterable[str]) -> dict[str, Any]:
    batches = (_where(records, f"name IN ({placeholders(batch)})", *batch) for batch in in_batches(names))
    return {name: value for batch in batches for name, value in batch.items()}


def in_group(records: Records, group: str) -> dict[str, Any]:
    """The marks named `GROUP:…`. The names after the colon are lower-case hexadecimal."""
    return _where(records, "name >= ? AND name < ?", f"{group}:0", f"{group}:g")


def put(change: Change, marks: Mapping[str, Any]) -> None:
    scope = change.scope
    change.connection.run_many(
        "INSERT INTO marks (project, author, name, value) VALUES (?, ?, ?, ?) "
        "ON CONFLICT (project, author, name) DO UPDATE SET value = excluded.value",
        [(scope.project, scope.author, name, json.dumps(mark, separators=(",", ":"))) for name, mark in marks.items()],
    )


def keep_only(change: Change, group: str, field: str, values: Collection[str]) -> None:
    """Of the group's marks whose field has one of these values, keep nothing but that field."""
    for name, mark in in_group(change, group).items() if values else ():
        if isinstance(mark, dict) and mark.get(field) in values:
            drop(change, name)
            put(change, {name: {field: mark[field]}})


def drop(change: Change, name: str) -> None:
    change.connection.run(f"DELETE FROM marks WHERE {_OWN} AND name = ?", (*_owner(change), name))


def _where(records: Records, condition: str, *params: str) -> dict[str, Any]:
    sql = f"SELECT project, name, value FROM marks WHERE {_OWN} AND {condition}"
    rows = records.reader.rows(sql, (*_owner(records), *params))
    return {name: json.loads(value) for _, name, value in sorted(rows, key=lambda row: row[0] == records.scope.project)}


def _owner(records: Records) -> tuple[str, str, str]:
    return records.scope.project, records.scope.project, records.scope.author
