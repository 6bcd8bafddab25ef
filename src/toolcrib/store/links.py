"""The links table: which records point at a record or a name. It is derived from the records' fields and texts.

Each set of relations has a mark in `counters`: every write up to that revision files their rows. A process with other
relations, such as an older release's, writes records and leaves the mark behind. The next change then files those
records, and until it does a reader works their links out itself.
"""

import zlib
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import Literal

from toolcrib.core.errors import ToolError
from toolcrib.store.database import Connection, Reader, next_number, placeholders, raise_counter
from toolcrib.store.layouts import LAYOUTS, Layout, Link, as_target
from toolcrib.store.records import COLUMNS, FORGOTTEN, Record, Records, decode_fields, in_batches

_INSERT = "INSERT INTO links (record, relation, target) VALUES (?, ?, ?)"
_SAMPLED = 50
_PAGE = 25
_NO_RECORD = ", ".join("NULL" for _ in COLUMNS.split(","))
_IF_BEHIND = (
    "FROM counters WHERE name = 'revision' AND value > COALESCE((SELECT value FROM counters WHERE name = ?), 0)"
)

Time = Literal["created_at", "updated_at"]
Relations = dict[str, tuple[str, Link]]  # by stored name, such as `decision.files`: the kind and its link


def holders(
    records: Records,
    relation: str,
    targets: Collection[str] | None,
    kinds: Collection[str] | None = None,
    limit: int | None = None,
    statuses: Sequence[str] = (),
) -> list[Record]:
    """The visible records that link to one of the targets, or with None to any, newest first.

    Without `statuses`, they may have any status, even forgotten.
    """
    relations = {name: held for name, held in _relations(kinds).items() if held[1].relation == relation}
    wanted = None if targets is None else {as_target(target) for target in targets}
    if not relations or wanted == set():
        return []
    filed, is_whole = _filed(records, relations, wanted, statuses, limit)
    if not is_whole and (seqs := set(_unfiled(records.reader))):
        filed, _ = _filed(records, relations, wanted, statuses, limit and limit + len(seqs))
        filed = {seq: each for seq, each in filed.items() if seq not in seqs}
        unfiled = (each for each in records.by_seq(seqs).values() if not statuses or each.status in statuses)
        filed |= {each.seq: each for each in unfiled if _holds(each, relations, wanted)}
    return [filed[seq] for seq in sorted(filed, reverse=True)][:limit]


def holders_by_time(
    records: Records, kind: str, relation: str, targets: Collection[str], by: Time, since: str = "", until: str = ""
) -> Iterator[Record]:
    """A kind's live records that link to one of a few targets, the latest first, read only as far as asked for."""
    if not (wanted := [as_target(target) for target in targets]):
        return
    visible, scope = records.visible()
    filed = f"SELECT record FROM links WHERE relation = ? AND target IN ({placeholders(wanted)})"
    sql = f"SELECT {by}, seq FROM records WHERE seq IN ({filed}) AND {visible}"
    times = {seq: at for at, seq in records.reader.rows(sql, (f"{kind}.{relation}", *wanted, *scope))}
    if _unfiled(records.reader):
        times = {each.seq: getattr(each, by) for each in holders(records, relation, targets, [kind])}
    within = sorted(((at, seq) for seq, at in times.items() if since <= at <= (until or at)), reverse=True)
    for start in range(0, len(within), _PAGE):
        found = records.by_seq(page := [seq for _, seq in within[start : start + _PAGE]])
        yield from (found[seq] for seq in page if seq in found and found[seq].status != FORGOTTEN)


def _filed(
    records: Records, relations: Relations, wanted: set[str] | None, statuses: Sequence[str], limit: int | None
) -> tuple[dict[int, Record], bool]:
    """The holders that the table names, by seq. The same query tells whether the table is up to date."""
    visible, scope = records.visible()
    filed = f"SELECT record FROM links WHERE relation IN ({placeholders(list(relations))})"
    tail = f"ORDER BY seq DESC LIMIT {limit}" if limit else ""
    rows = []
    for batch in in_batches(wanted) if wanted else [[]]:
        among = f" AND target IN ({placeholders(batch)})" if batch else ""
        condition, params = f"seq IN ({filed}{among})", (*relations, *batch)
        if statuses:  # starting from the index of statuses, so that holders of any other cost nothing
            held = [kind for kind, _ in relations.values()]
            listed = f"version > 0 AND kind IN ({placeholders(held)}) AND status IN ({placeholders(statuses)})"
            condition, params = f"{listed} AND EXISTS ({filed}{among} AND record = seq)", (*held, *statuses, *params)
        rows += records.reader.rows(
            f"SELECT * FROM (SELECT {COLUMNS} FROM records WHERE {condition} AND {visible} {tail}) AS holders "
            f"UNION ALL SELECT {_NO_RECORD} {_IF_BEHIND}",
            (*params, *scope, mark()),
        )
    return {row[0]: Record.from_row(row) for row in rows if row[0]}, all(row[0] for row in rows)


def may_be_held(records: Records, relation: str) -> bool:
    """False only if no visible record has such a link. It reads a few rows, so it suits a test that spares work."""
    names = [name for name, (_, link) in _relations(None).items() if link.relation == relation]
    visible, scope = records.visible()
    some = f"SELECT record FROM links WHERE relation IN ({placeholders(names)}) LIMIT {_SAMPLED}"
    filed = f"SELECT (SELECT 1 FROM records WHERE seq = record AND {visible}) FROM ({some}) AS sampled"
    rows = records.reader.rows(f"{filed} UNION ALL SELECT 0 {_IF_BEHIND}", (*scope, *names, mark()))
    found = [each for (each,) in rows]  # 1 for a visible record, None for another, and 0 if some may be unfiled
    return len(found) >= _SAMPLED or any(found) or (0 in found and bool(_unfiled(records.reader)))


def file(connection: Connection, record: Record, before: Record | None = None) -> None:
    """Bring one record's rows in step with a write."""
    old, new = (_rows(each) if each else set() for each in (before, record))
    if gone := old - new:
        connection.run_many("DELETE FROM links WHERE record = ? AND relation = ? AND target = ?", gone)
    if added := new - old:
        connection.run_many(_INSERT, added)


def catch_up(connection: Connection, revision: int) -> None:
    """File what was written without its links, and move the mark to the revision that this transaction writes.

    Hold the whole store.
    """
    relations = _relations(None)
    for batch in in_batches(_unfiled(connection, revision) if relations else ()):
        among = placeholders(batch)
        connection.run(
            f"DELETE FROM links WHERE record IN ({among}) AND relation IN ({placeholders(list(relations))})",
            (*batch, *relations),
        )
        stored = connection.rows(f"SELECT seq, kind, fields, text FROM records WHERE seq IN ({among})", batch)
        connection.run_many(_INSERT, [row for each in stored for row in _rows_of_stored(relations, *each)])
    raise_counter(connection, mark(), revision)


def mark() -> str:
    """The name of this process's mark."""
    return _mark_of(tuple(LAYOUTS.values()))


@lru_cache(maxsize=1)
def _mark_of(layouts: tuple[Layout, ...]) -> str:
    names = sorted(f"{layout.name}.{link.relation}" for layout in layouts for link in layout.links)
    return f"links.{zlib.crc32(' '.join(names).encode()):08x}"


def fill(connection: Connection) -> None:
    """Catch up in a revision of its own."""
    if connection.rows("SELECT 1 FROM records LIMIT 1"):
        catch_up(connection, next_number(connection, "revision"))


def _relations(kinds: Collection[str] | None) -> Relations:
    layouts = LAYOUTS.values() if kinds is None else [LAYOUTS[kind] for kind in kinds if kind in LAYOUTS]
    return {f"{layout.name}.{link.relation}": (layout.name, link) for layout in layouts for link in layout.links}


def _unfiled(reader: Reader, writing: int | None = None) -> list[int]:
    own, relations = mark(), _relations(None)
    names = ["revision", own, *relations]
    rows = reader.rows(f"SELECT name, value FROM counters WHERE name IN ({placeholders(names)})", names)
    marks = {name: int(value) for name, value in rows}
    # An earlier format has a mark for each relation.
    oldest = max(marks.get(own, 0), min((marks.get(name, 0) for name in relations), default=0))
    if oldest >= (writing - 1 if writing else marks.get("revision", 0)):
        return []
    return [seq for (seq,) in reader.rows("SELECT seq FROM records WHERE revision > ?", (oldest,))]


def _holds(record: Record, relations: Relations, wanted: set[str] | None) -> bool:
    held = (link.targets(record.fields, record.text) for kind, link in relations.values() if kind == record.kind)
    return any(targets if wanted is None else targets & wanted for targets in held)


def _rows(record: Record) -> set[tuple[int, str, str]]:
    relations = _relations([record.kind]).items()
    held = ((name, link.targets(record.fields, record.text)) for name, (_, link) in relations)
    return {(record.seq, name, target) for name, targets in held for target in targets}


def _rows_of_stored(relations: Relations, seq: int, kind: str, stored: str, text: str) -> Iterator[Sequence[object]]:
    try:
        fields = decode_fields(stored)
    except ToolError:  # one damaged record must not stop every write
        return
    for name, (holder, link) in relations.items():
        if holder == kind:
            yield from ((seq, name, target) for target in link.targets(fields, text))
