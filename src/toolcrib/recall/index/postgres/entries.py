"""Turns the queue of written records into entries of the index."""

from collections.abc import Collection, Sequence

import numpy as np

from toolcrib.recall.analysis import TERMS_FORMAT, analyse
from toolcrib.recall.copies import fingerprint
from toolcrib.recall.query import stored_tags
from toolcrib.recall.words import spellings
from toolcrib.store.database import Connection, Database, Reader
from toolcrib.store.postgres import search_writes
from toolcrib.store.postgres.search_schema import hashed
from toolcrib.store.postgres.search_writes import Entry, Queued, Waiting
from toolcrib.store.records import FORGOTTEN
from toolcrib.store.vectors import digest

# The position of a sequential record is its session's hash, then its number in that session. Other records stand
# alone, above them all.
_SESSION_BITS, _NUMBER_BITS = 38, 24
_ALONE = 1 << (_SESSION_BITS + _NUMBER_BITS)
_ALONE_SPACING = 64


def waiting(database: Database, owners: Collection[int] | None) -> Waiting:
    """What there is to index among these owners, or all."""
    if (found := search_writes.waiting(database, owners)).terms_format >= TERMS_FORMAT:
        return found
    with database.writing(durable=False) as connection:
        search_writes.queue_all(connection, TERMS_FORMAT)
    return search_writes.waiting(database, owners)


def index_batch(connection: Connection, owner: int, revision: int, sequential: Collection[str]) -> bool:
    """Index the oldest of the queue, and say whether any up to this revision is left."""
    batch = search_writes.take_batch(connection, owner, TERMS_FORMAT)
    entries = list(map(_entry, batch, _positions(connection, batch, sequential)))
    return search_writes.put_entries(connection, entries, owner, revision)


def tag_key(tag: str) -> str:
    return tag.casefold().replace("\0", "␀").encode("utf-8", "replace").decode()


def _positions(reader: Reader, batch: Sequence[Queued], sequential: Collection[str]) -> list[int]:
    """A record keeps its position for good. A new one of a sequential kind comes after the last of its session."""
    starts = {
        each.document.seq: hashed(each.project, each.author, each.document.session) % (1 << _SESSION_BITS)
        << _NUMBER_BITS
        for each in batch
        if each.document.kind in sequential
    }
    last = search_writes.last_positions(reader, set(starts.values()), 1 << _NUMBER_BITS)
    positions = []
    for each in batch:
        start = starts.get(each.document.seq)
        if start is None:
            positions.append(_ALONE + each.document.seq * _ALONE_SPACING)
        else:
            positions.append(each.earlier_position or last[start] + 1)
            if positions[-1] >> _NUMBER_BITS == start >> _NUMBER_BITS:  # not so when it came from another project
                last[start] = max(last[start], positions[-1])
    return positions


def _entry(queued: Queued, position: int) -> Entry:
    document = queued.document
    text, tags = ("", []) if document.status == FORGOTTEN else (document.text, stored_tags(document.fields))
    postings, text_features = analyse(text, tags)
    return Entry(
        record=document.seq,
        partition=queued.partition,
        position=position,
        created_at=document.created_at,
        digest=digest(text),
        length=int(text_features.length),
        text_features=np.array(text_features, "<f4").tobytes() + fingerprint(text),
        tags=[tag_key(tag) for tag in tags],
        postings=postings,
        spellings=list(spellings(" ".join([text, *tags]))),
    )
