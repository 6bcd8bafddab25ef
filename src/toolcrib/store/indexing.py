"""What the search code reads of the records, on either back end."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from toolcrib.store.database import Reader, placeholders
from toolcrib.store.records import Records, in_batches

_BATCH = 1000


class Document(NamedTuple):
    """As much of a record as an index needs."""

    seq: int
    kind: str
    session: str
    status: str
    created_at: str
    fields: str  # as stored
    text: str


def revised_since(view: Records, revision: int, last_seq: int) -> list[tuple[int, bool]]:
    """The seqs up to `last_seq` that were written after this revision, each with whether the view sees it."""
    visible, scope = view.visible()
    # The plus keeps the planner on the index of revisions.
    sql = f"SELECT seq, {visible} FROM records WHERE revision > ? AND +seq <= ?"
    return [(seq, bool(seen)) for seq, seen in view.reader.rows(sql, (*scope, revision, last_seq))]


def documents_after(view: Records, seq: int) -> Iterator[list[Document]]:
    """The view's later records, in batches."""
    visible, scope = view.visible()
    sql = f"SELECT {', '.join(Document._fields)} FROM records WHERE seq > ? AND {visible} ORDER BY seq LIMIT {_BATCH}"
    while batch := list(map(Document._make, view.reader.rows(sql, (seq, *scope)))):
        yield batch
        seq = batch[-1].seq


def documents(reader: Reader, seqs: Sequence[int]) -> Iterator[list[Document]]:
    """In batches. `seqs` must ascend."""
    for batch in in_batches(seqs):
        sql = f"SELECT {', '.join(Document._fields)} FROM records WHERE seq IN ({placeholders(batch)}) ORDER BY seq"
        yield list(map(Document._make, reader.rows(sql, batch)))
