"""How often, and how lately, each record was recalled. This is bookkeeping: it has no history."""

from collections.abc import Sequence
from typing import NamedTuple

from toolcrib.store.clock import now
from toolcrib.store.database import Database, Reader, placeholders
from toolcrib.store.records import in_batches


class Use(NamedTuple):
    times: int
    last: str  # when it was last recalled, else when this store first had it


def note(database: Database, seqs: Sequence[int]) -> None:
    for batch in in_batches(seqs):
        sql = (
            "INSERT INTO uses (record, times, last_used) "
            f"SELECT seq, 1, ? FROM records WHERE seq IN ({placeholders(batch)}) "
            "ON CONFLICT (record) DO UPDATE SET times = uses.times + 1, last_used = excluded.last_used"
        )
        database.defer((sql, (now(), *batch)))


def of(reader: Reader, seqs: Sequence[int]) -> dict[int, Use]:
    found: dict[int, Use] = {}
    for batch in in_batches(seqs):
        rows = reader.rows(
            "SELECT v.record, COALESCE(u.times, 0), COALESCE(u.last_used, c.at) FROM versions v "
            "JOIN changes c ON c.number = v.change LEFT JOIN uses u ON u.record = v.record "
            f"WHERE v.version = 1 AND v.record IN ({placeholders(batch)})",
            batch,
        )
        found |= {seq: Use(times, last) for seq, times, last in rows}
    return found
