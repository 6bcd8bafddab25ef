"""What the search code reads of the records, on either back end."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from toolcrib.store.database import Reader, placeholders
from toolcrib.store.records import Record, Records, in_batches


class Document(NamedTuple):
    """As much of a record as an index needs."""

    seq: int
    kind: str
    session: str
    status: str
    created_at: str
    fields: str  # as stored
    text: str


def written_since(view: Records, revision: int) -> list[tuple[int, bool]]:
    """The seq of every record in the store that was written after this revision, and whether the view sees it."""
    visible, scope = view.visible()
    rows = view.reader.rows(f"SELECT seq, {visible} FROM records WHERE revision > ?", (*scope, revision))
    return [(seq, bool(seen)) for seq, seen in rows]


def documents(reader: Reader, seqs: Sequence[int]) -> Iterator[list[Document]]:
    """In batches. `seqs` must ascend."""
    for batch in in_batches(seqs):
        sql = f"SELECT {', '.join(Document._fields)} FROM records WHERE seq IN ({placeholders(batch)}) ORDER BY seq"
        yield list(map(Document._make, reader.rows(sql, batch)))


def by_uuid(view: Records, uuids: Sequence[str]) -> list[Record]:
    return view.where(f"uuid IN ({placeholders(uuids)})", uuids)
