"""Lists and counts of records for a person to page through. Most of them run on the index `records_listed`."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import compress

from toolcrib.store.database import Params, Reader, placeholders
from toolcrib.store.layouts import LAYOUTS
from toolcrib.store.records import FORGOTTEN, GLOBAL, PRIVATE_SIGN, Record, Records, in_batches

_LISTED = "FROM records WHERE version > 0"


def project_names(reader: Reader) -> list[str]:
    """The projects that hold a record."""
    return list(dict.fromkeys(name.partition(PRIVATE_SIGN)[0] for name in _distinct(reader, "project")))


def total(reader: Reader) -> int:
    """How many records the whole store holds."""
    return int(reader.rows("SELECT COUNT(*) FROM records")[0][0])


def counts(records: Records, kind: str) -> dict[str, int]:
    """How many visible records of a kind have each status."""
    totals: dict[str, int] = {}
    for status, condition, params in _ranges(records, kind):
        [(count,)] = records.reader.rows(f"SELECT COUNT(*) {_LISTED} AND {condition}", params)
        if count:
            totals[status] = totals.get(status, 0) + int(count)
    return totals


def count_up_to(records: Records, kind: str, most: int) -> int:
    """How many live records of a kind this view has. The counting stops at `most`."""
    found = 0
    for status, condition, params in _ranges(records, kind):
        if status != FORGOTTEN:
            sql = f"SELECT COUNT(*) FROM (SELECT 1 {_LISTED} AND {condition} LIMIT ?) AS found"
            found += int(records.reader.rows(sql, (*params, most - found))[0][0])
    return found


def is_from_bulk(reader: Reader, record: Record, bulk: int) -> bool:
    """Whether the change that last wrote it made at least `bulk` versions. A long change has many revisions."""
    change = "SELECT change FROM versions WHERE record = ? AND version = ?"
    sql = f"SELECT 1 FROM versions WHERE change = ({change}) LIMIT 1 OFFSET ?"
    return bool(reader.rows(sql, (record.seq, record.version, bulk - 1)))


def count_written_apart(records: Records, around: Record, bulk: int, reach: int) -> int:
    """How many live records are not from bulk, among the `reach` of its kind on each side of one, and itself."""
    visible, scope = records.visible()
    side = f"SELECT seq, version FROM records WHERE kind = ? AND {visible} AND status != ? AND seq"
    near = (
        f"SELECT * FROM ({side} <= ? ORDER BY seq DESC LIMIT ?) AS earlier "
        f"UNION ALL SELECT * FROM ({side} > ? ORDER BY seq LIMIT ?) AS later"
    )
    change = "SELECT change FROM versions WHERE record = near.seq AND version = near.version"
    writes = f"SELECT ({change}) AS number, COUNT(*) AS made FROM ({near}) AS near GROUP BY 1"
    last_of_bulk = "SELECT 1 FROM versions WHERE change = writes.number LIMIT 1 OFFSET ?"
    sql = f"SELECT SUM(made) FROM ({writes}) AS writes WHERE ({last_of_bulk}) IS NULL"
    values = (around.kind, *scope, FORGOTTEN, around.seq)
    return int(records.reader.rows(sql, (*values, reach + 1, *values, reach, bulk - 1))[0][0] or 0)


def kinds_held(records: Records, kinds: Sequence[str]) -> list[str]:
    """Those of which this view has a live record."""
    visible, scope = records.visible()
    tests = ", ".join([f"EXISTS (SELECT 1 {_LISTED} AND {visible} AND kind = ? AND status != ?)"] * len(kinds))
    values = [value for kind in kinds for value in (*scope, kind, FORGOTTEN)]
    return list(compress(kinds, records.reader.rows(f"SELECT {tests}", values)[0])) if kinds else []


def first_made(records: Records, kind: str, changed_since: str) -> str | None:
    """When the oldest record was made, of those last changed from then on."""
    made = (
        records.reader.rows(
            f"SELECT MIN(created_at) {_LISTED} AND {each} AND updated_at >= ?", (*params, changed_since)
        )
        for _, each, params in _ranges(records, kind)
    )
    return min((str(first) for [(first,)] in made if first), default=None)


def latest(records: Records, kind: str, statuses: Sequence[str], limit: int, offset: int = 0) -> list[Record]:
    """The last changed first. Without `statuses`, every status but forgotten counts."""
    order = "ORDER BY updated_at DESC, seq DESC LIMIT ?"
    runs = [
        records.reader.rows(f"SELECT updated_at, seq {_LISTED} AND {condition} {order}", (*params, offset + limit))
        for status, condition, params in _ranges(records, kind)
        if (status in statuses if statuses else status != FORGOTTEN)
    ]
    seqs = [seq for _, seq in heapq.merge(*runs, reverse=True)][offset : offset + limit]
    found = records.by_seq(seqs)
    return [found[seq] for seq in seqs if seq in found]


def with_keys(records: Records, kind: str, keys: Sequence[str]) -> list[Record]:
    """Forgotten ones too."""
    batches = (records.where(f"key IN ({placeholders(each)}) AND kind = ?", (*each, kind)) for each in in_batches(keys))
    return [record for batch in batches for record in batch]


def changed_since(records: Records, kind: str, since: str) -> Iterator[Record]:
    """The live records, last changed first, read only as far as they are asked for."""
    offset, limit = 0, 10
    while page := latest(records, kind, (), limit, offset):
        yield from (record for record in page if record.updated_at >= since)
        if page[-1].updated_at < since:
            return
        offset, limit = offset + limit, min(4 * limit, 500)


def alive_between(records: Records, kind: str, since: str, until: str) -> Iterator[Record]:
    """The live records made by `until` and last changed from `since` on, newest first, read as far as asked for."""
    condition = "kind = ? AND status != ? AND created_at <= ? AND (updated_at >= ? OR created_at >= ?)"
    params: Params = (kind, FORGOTTEN, until, since, since)
    # Only an amendment can date a change before the making, so for other kinds the index finds them all.
    if since and not LAYOUTS[kind].running and (ranges := list(_ranges(records, kind))):
        changed = " UNION ALL ".join(f"SELECT seq {_LISTED} AND {each} AND updated_at >= ?" for _, each, _ in ranges)
        condition = f"status != ? AND created_at <= ? AND seq IN ({changed})"
        params = (FORGOTTEN, until, *(value for _, _, values in ranges for value in (*values, since)))
    offset, limit = 0, 50
    while page := records.where(
        condition,
        params,
        f"ORDER BY created_at DESC, seq DESC LIMIT {limit} OFFSET {offset}",
    ):
        yield from page
        offset, limit = offset + limit, 4 * limit


def _ranges(records: Records, kind: str) -> Iterator[tuple[str, str, Params]]:
    """Each run of the index that this view sees of a kind: its status, and the condition that selects it."""
    scope = records.scope
    for project, author in ((scope.project, ()), (scope.private_project, ()), (GLOBAL, (scope.author,))):
        condition = "project = ? AND kind = ? AND status = ?" + " AND author = ?" * len(author)
        for status in _distinct(records.reader, "status", "project = ? AND kind = ?", (project, kind)):
            yield status, condition, (project, kind, status, *author)


def _distinct(reader: Reader, column: str, condition: str = "TRUE", params: Params = ()) -> Iterator[str]:
    """Hops from one value to the next, where DISTINCT would read every row."""
    sql = f"SELECT MIN({column}) {_LISTED} AND {condition} AND {column} > ?"
    value = ""
    while value := reader.rows(sql, (*params, value))[0][0]:
        yield value
