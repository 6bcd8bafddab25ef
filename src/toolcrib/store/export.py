"""The store as plain data: a header, then each record with all its versions. store/restore.py reads it back."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from toolcrib.store.database import Reader, placeholders
from toolcrib.store.layouts import LAYOUTS
from toolcrib.store.records import COLUMNS, PRIVATE_SIGN, Record, Records, Scope, decode_fields
from toolcrib.store.rollback import UNTOUCHED, as_before_jobs

FORMAT = "toolcrib-export"
FORMAT_VERSION = 1
CHANGE_KEYS = ("uuid", "tool", "project", "author", "session", "at", "undone_by")
_BATCH = 1000
# An export holds all of a job or none of it.
_FINISHED = (
    f"NOT EXISTS (SELECT 1 FROM job_writes w WHERE w.record = records.seq AND w.earlier_version = 0 AND {UNTOUCHED})"
)


# What to export: the view of one scope, all but the private records of others than one author, or with None everything.
Extent = Scope | str | None


def exported(reader: Reader, extent: Extent = None, **header: object) -> Iterator[dict[str, Any]]:
    """`reader` should be a snapshot."""
    yield {"format": FORMAT, "version": FORMAT_VERSION, "records": count(reader, extent)} | header
    for batch in batches(reader, extent):
        seqs = [record.seq for record in batch]
        histories = _histories(reader, {record.seq: record.version for record in batch})
        rows = reader.rows(f"SELECT record, times, last_used FROM uses WHERE record IN ({placeholders(seqs)})", seqs)
        uses = {seq: {"times": times, "last": last} for seq, times, last in rows}
        for record in batch:
            yield _entry(record, histories[record.seq]) | ({"uses": uses[record.seq]} if record.seq in uses else {})


def count(reader: Reader, extent: Extent = None) -> int:
    condition, params = _condition(reader, extent)
    return int(reader.rows(f"SELECT COUNT(*) FROM records WHERE {condition} AND {_FINISHED}", params)[0][0])


def batches(reader: Reader, extent: Extent = None) -> Iterator[list[Record]]:
    condition, params = _condition(reader, extent)
    sql = f"SELECT {COLUMNS} FROM records WHERE seq > ? AND {condition} AND {_FINISHED} ORDER BY seq LIMIT {_BATCH}"
    last = 0
    while batch := [Record.from_row(row) for row in reader.rows(sql, (last, *params))]:
        yield as_before_jobs(reader, batch)
        last = batch[-1].seq


def again(reader: Reader, seqs: Sequence[int]) -> Iterator[Record]:
    """Some of the records that `batches` gave from this snapshot."""
    for start in range(0, len(seqs), _BATCH):
        batch = list(seqs[start : start + _BATCH])
        rows = reader.rows(f"SELECT {COLUMNS} FROM records WHERE seq IN ({placeholders(batch)}) ORDER BY seq", batch)
        yield from as_before_jobs(reader, [Record.from_row(row) for row in rows])


def _condition(reader: Reader, extent: Extent) -> tuple[str, tuple[str, ...]]:
    if not isinstance(extent, str):
        return Records(reader, extent).visible() if extent else ("1 = 1", ())
    # The sign also marks a private kind that this installation lacks. A global record has no sign.
    private = ["", *(name for name, layout in LAYOUTS.items() if layout.private)]
    shared = f"kind NOT IN ({placeholders(private)}) AND REPLACE(project, ?, '') = project"
    return f"(author = ? OR ({shared}))", (extent, *private, PRIVATE_SIGN)


def _histories(reader: Reader, latest: dict[int, int]) -> dict[int, list[dict[str, Any]]]:
    """By seq, up to the `latest` version of each."""
    seqs = list(latest)
    rows = reader.rows(
        "SELECT v.record, v.version, v.status, v.key, v.fields, v.text, "
        "c.uuid, c.tool, c.project, c.author, c.session, c.at, u.uuid "
        "FROM versions v JOIN changes c ON c.number = v.change LEFT JOIN changes u ON u.number = c.undone_by "
        f"WHERE v.record IN ({placeholders(seqs)}) AND v.version > 0 ORDER BY v.record, v.version",
        seqs,
    )
    histories = defaultdict(list)
    for seq, version, status, key, fields, text, *change in rows:
        if version > latest[seq]:
            continue
        content = {"status": status, "key": key, "fields": decode_fields(fields), "text": text}
        histories[seq].append({"change": dict(zip(CHANGE_KEYS, change, strict=True))} | content)
    return histories


def _entry(record: Record, history: list[dict[str, Any]]) -> dict[str, Any]:
    names = "id uuid kind text status key fields project author session created_at updated_at"
    entry = {name: getattr(record, name) for name in names.split()}
    # A version leaves out whatever it shares with the record as it is now.
    brief = [{name: value for name, value in version.items() if entry.get(name) != value} for version in history]
    return entry | {"history": brief}
