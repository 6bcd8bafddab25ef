"""Tells a store that has only been written to from one that was purged, restored or replaced."""

from typing import NamedTuple

from toolcrib.store.database import EPOCH, Database, Reader


class Checkpoint(NamedTuple):
    """A moment in one store's history. The default is before any store's first write."""

    epoch: int = 0
    revision: int = 0
    change: int = 0
    change_uuid: str = ""
    last_seq: int = 0


class VectorCheckpoint(NamedTuple):
    """The newest row of the vectors."""

    number: int = 0
    record: int = 0  # tells a store that was restored to fewer vectors


_NOW = (
    f"SELECT COALESCE((SELECT value FROM counters WHERE name = '{EPOCH}'), 0), "
    "COALESCE((SELECT value FROM counters WHERE name = 'revision'), 0), "
    "COALESCE((SELECT MAX(number) FROM changes), 0), "
    "COALESCE((SELECT uuid FROM changes ORDER BY number DESC LIMIT 1), ''), "
    "COALESCE((SELECT MAX(seq) FROM records), 0)"
)


def checkpoint_now(reader: Reader) -> Checkpoint:
    """For a store whose writes commit in the order of their revisions."""
    return Checkpoint(*reader.rows(_NOW)[0])


def now_and_settled(database: Database) -> tuple[Checkpoint, Checkpoint]:
    """For any store. Go on from the second next time: it lies before every write that may still commit."""
    [(*row, settled)] = database.rows(f"{_NOW}, {database.settled_revision}")
    now = Checkpoint(*row)
    return now, now._replace(revision=settled)


def leads_to(reader: Reader, earlier: Checkpoint, now: Checkpoint) -> bool:
    """Whether what was derived from the store at the earlier moment can be brought up to date."""
    if not earlier.revision:
        return True
    if earlier.epoch != now.epoch or earlier.revision > now.revision:
        return False
    return reader.rows("SELECT uuid FROM changes WHERE number = ?", (earlier.change,)) == [(earlier.change_uuid,)]


def vector_checkpoint_now(reader: Reader) -> VectorCheckpoint:
    newest = reader.rows("SELECT number, record FROM vectors ORDER BY number DESC LIMIT 1")
    return VectorCheckpoint(*newest[0]) if newest else VectorCheckpoint()


def vectors_lead_to(reader: Reader, earlier: VectorCheckpoint, now: VectorCheckpoint) -> bool:
    # The row itself is gone if its record has been embedded again.
    rows = reader.rows("SELECT record FROM vectors WHERE number = ?", (earlier.number,))
    return earlier.number < now.number and rows in ([], [(earlier.record,)])
