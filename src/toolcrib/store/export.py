"""The store as plain data: a header, then each record with all its versions. store/restore.py reads it back."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from toolcrib.store.database import Reader, placeholders
from toolcrib.store.records import COLUMNS, Record, Records, Scope, decode_fields

FORMAT = "toolcrib-export"
FORMAT_VERSION = 1
CHANGE_KEYS = ("uuid", "tool", "project", "author", "session", "at", "undone_by")
_BATCH = 1000


def exported(reader: Reader, scope: Scope | None = None, **header: object) -> Iterator[dict[str, Any]]:
    """Every record, or those that one scope sees. `reader` should be a snapshot."""
    condition, params = _condition(reader, scope)
    [(count,)] = reader.rows(f"SELECT COUNT(*) FROM records WHERE {condition}", params)
    yield {"format": FORMAT, "version": FORMAT_VERSION, "records": count} | header
    for batch in batches(reader, scope):
        seqs = [record.seq for record in batch]
        histories = _histories(reader, seqs)
        rows = reader.rows(f"SELECT record, times, last_used FROM uses WHERE record IN ({placeholders(seqs)})", seqs)
        uses = {seq: {"times": times, "last": last} for seq, times, last in rows}
        for record in batch:
            yield _entry(record, histories[record.seq]) | ({"uses": uses[record.seq]} if record.seq in uses else {})


def batches(reader: Reader, scope: Scope | None = None) -> Iterator[list[Record]]:
    condition, params = _condition(reader, scope)
    sql = f"SELECT {COLUMNS} FROM records WHERE seq > ? AND {condition} ORDER BY seq LIMIT {_BATCH}"
    last = 0
    while batch := [Record.from_row(row) for row in reader.rows(sql, (last, *params))]:
        yield batch
        last = batch[-1].seq


def _condition(reader: Reader, scope: Scope | None) -> tuple[str, tuple[str, ...]]:
    return Records(reader, scope).visible() if scope else ("1 = 1", ())


def _histories(reader: Reader, seqs: list[int]) -> dict[int, list[dict[str, Any]]]:
    rows = reader.rows(
        "SELECT v.record, v.status, v.key, v.fields, v.text, "
        "c.uuid, c.tool, c.project, c.author, c.session, c.at, u.uuid "
        "FROM versions v JOIN changes c ON c.number = v.change LEFT JOIN changes u ON u.number = c.undone_by "
        f"WHERE v.record IN ({placeholders(seqs)}) AND v.version > 0 ORDER BY v.record, v.version",
        seqs,
    )
    histories = defaultdict(list)
    for seq, status, key, fields, text, *change in rows:
        content = {"status": status, "key": key, "fields": decode_fields(fields), "text": text}
        histories[seq].append({"change": dict(zip(CHANGE_KEYS, change, strict=True))} | content)
    return histories


def _entry(record: Record, history: list[dict[str, Any]]) -> dict[str, Any]:
    names = "id uuid kind text status key fields project author session created_at updated_at"
    entry = {name: getattr(record, name) for name in names.split()}
    # A version leaves out whatever it shares with the record as it is now.
    brief = [{name: value for name, value in version.items() if entry.get(name) != value} for version in history]
    return entry | {"history": brief}
