"""Turns a shared store's queue of written records into entries of its index."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from toolcrib.recall.description import TERMS_FORMAT, describe
from toolcrib.recall.query import tags_of
from toolcrib.recall.words import spellings
from toolcrib.store.database import Connection, Reader, Row
from toolcrib.store.postgres.catalogue import CATALOGUE_LOCK, hashed, shelf
from toolcrib.store.records import FORGOTTEN, decode_fields
from toolcrib.store.vectors import digest

_BATCH, _BATCH_BYTES = 500, 1_000_000
# A memory's place is its session's hash, then its number in that session. Other records stand alone, above them all.
_SESSION_BITS, _NUMBER_BITS = 38, 24
_ALONE = 1 << (_SESSION_BITS + _NUMBER_BITS)
_ALONE_SPACING = 64
_ENTRY = (
    "record bigint, shelf bigint, place bigint, created_at text, digest bigint, length int, traits bytea, "
    "tags text[], postings jsonb, spellings text[]"
)


def waiting(reader: Reader, owners: Sequence[int] | None) -> tuple[bool, int]:
    """Whether these owners, or any, have records to file; and the store's revision."""
    [(queued, revision)] = reader.rows(
        f"SELECT EXISTS (SELECT 1 FROM recall_pending WHERE {_among(owners)}) OR number < ?, "
        "COALESCE((SELECT value FROM counters WHERE name = 'revision'), 0) FROM recall_format",
        (TERMS_FORMAT,),
    )
    return queued, revision


def any_left(reader: Reader, owners: Sequence[int] | None, revision: int) -> bool:
    return bool(reader.rows(_any_left(owners), (revision,))[0][0])


def _any_left(owners: Sequence[int] | None) -> str:
    return f"SELECT EXISTS (SELECT 1 FROM recall_pending WHERE {_among(owners)} AND revision <= ?)"


def file_batch(connection: Connection, owners: Sequence[int] | None, revision: int) -> bool:
    """File the oldest of the queue, and say whether any up to this revision is left."""
    connection.run(
        f"SELECT pg_advisory_xact_lock({CATALOGUE_LOCK}); "
        # This release makes other terms than the one that filed the records, so all are filed again.
        f"WITH raised AS (UPDATE recall_format SET number = {TERMS_FORMAT} WHERE number < {TERMS_FORMAT} RETURNING 1) "
        "INSERT INTO recall_pending SELECT recall_owner(project, author), seq, 0 FROM records "
        "WHERE EXISTS (SELECT 1 FROM raised) AND EXISTS (SELECT 1 FROM recall_entries) ON CONFLICT DO NOTHING"
    )
    rows = connection.rows(
        f"""WITH oldest AS (
            SELECT ctid AS at, record, (SELECT octet_length(text) FROM records WHERE seq = record) AS size
            FROM recall_pending WHERE {_among(owners)} ORDER BY owner, record LIMIT {_BATCH}),
        sized AS (SELECT at, SUM(size) OVER (ORDER BY record) - size AS before FROM oldest),
        taken AS (
            DELETE FROM recall_pending
            WHERE ctid = ANY (ARRAY(SELECT at FROM sized WHERE COALESCE(before, 0) < {_BATCH_BYTES})) RETURNING record),
        earlier AS (
            DELETE FROM recall_entries WHERE record = ANY (ARRAY(SELECT record FROM taken)) RETURNING record, place)
        SELECT seq, place, kind, project, author, session, status, created_at, fields, text
        FROM records LEFT JOIN earlier ON record = seq WHERE seq = ANY (ARRAY(SELECT record FROM taken)) ORDER BY seq"""
    )
    entries = [_entry(row, place) for row, place in zip(rows, _places(connection, rows), strict=True)]
    [(left,)] = connection.rows(
        f"WITH filed AS (INSERT INTO recall_entries SELECT * FROM json_to_recordset(?::json) AS entry ({_ENTRY})) "
        + _any_left(owners),
        (json.dumps(entries), revision),
    )
    return bool(left)


def tag_key(tag: str) -> str:
    return tag.casefold().replace("\0", "␀").encode("utf-8", "replace").decode()


def _among(owners: Sequence[int] | None) -> str:
    return "TRUE" if owners is None else f"owner IN ({', '.join(map(str, owners))})"


def _places(reader: Reader, rows: Sequence[Row]) -> list[int]:
    """A record keeps its place for good. A new memory comes after the last of its session."""
    starts = [
        hashed(project, author, session) % (1 << _SESSION_BITS) << _NUMBER_BITS if kind == "memory" else None
        for _, _, kind, project, author, session, *_ in rows
    ]
    last: dict[int, int] = {}
    if asked := list({start for start in starts if start is not None}):
        last = dict(
            reader.rows(
                "SELECT start, COALESCE((SELECT MAX(place) FROM recall_entries "
                f"WHERE place >= start AND place < start + {1 << _NUMBER_BITS}), start) FROM unnest(?::bigint[]) start",
                (asked,),
            )
        )
    places = []
    for (seq, kept, *_), start in zip(rows, starts, strict=True):
        if start is None:
            places.append(_ALONE + seq * _ALONE_SPACING)
        else:
            places.append(kept or last[start] + 1)
            if places[-1] >> _NUMBER_BITS == start >> _NUMBER_BITS:  # not so when it came from another project
                last[start] = max(last[start], places[-1])
    return places


def _entry(row: Row, place: int) -> dict[str, Any]:
    seq, _, kind, project, author, _, status, created_at, fields, text = row
    live = status != FORGOTTEN
    text, tags = (text, tags_of(decode_fields(fields))) if live else ("", [])
    postings, traits = describe(text, tags)
    return {
        "record": seq,
        "shelf": shelf(project, author, kind) if live else 0,
        "place": place,
        "created_at": created_at,
        "digest": digest(text),
        "length": int(traits.length),
        "traits": "\\x" + np.array(traits, "<f4").tobytes().hex(),
        "tags": [tag_key(tag) for tag in tags],
        "postings": postings,
        "spellings": list(spellings(" ".join([text, *tags]))),
    }
