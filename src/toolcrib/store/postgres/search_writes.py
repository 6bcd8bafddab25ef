"""The statements that keep the tables of search_schema.py up to date."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from toolcrib.store.database import Connection, Reader
from toolcrib.store.indexing import Document
from toolcrib.store.postgres.locks import ENTRIES_LOCK, GRAPH_LOCK, OWNER
from toolcrib.store.postgres.search_schema import sign_bits

if TYPE_CHECKING:
    from toolcrib.store.postgres.database import PostgresDatabase

_BATCH, _BATCH_BYTES = 500, 1_000_000
_ENTRY_COLUMNS = (
    'record bigint, partition bigint, "position" bigint, created_at text, digest bigint, length int, '
    "text_features bytea, tags text[], postings jsonb, spellings text[]"
)


class Queued(NamedTuple):
    document: Document
    project: str
    author: str
    partition: int
    earlier_position: int | None


class Entry(NamedTuple):
    """A row of `recall_entries`, in the order of its columns."""

    record: int
    partition: int
    position: int
    created_at: str
    digest: int
    length: int
    text_features: bytes
    tags: list[str]
    postings: Mapping[str, int]
    spellings: list[str]


class Waiting(NamedTuple):
    owners: list[int]  # those with records to index
    revision: int  # the store's
    terms_format: int  # that of the entries


def waiting(reader: Reader, owners: Collection[int] | None) -> Waiting:
    """Among these owners, or all."""
    queued = "SELECT DISTINCT owner FROM recall_pending"
    if owners is not None:
        queued = "SELECT o FROM unnest(?::bigint[]) o, LATERAL (SELECT 1 FROM recall_pending WHERE owner = o LIMIT 1) f"
    [row] = reader.rows(
        f"SELECT ARRAY({queued}), COALESCE((SELECT value FROM counters WHERE name = 'revision'), 0), number "
        "FROM recall_format",
        () if owners is None else (list(owners),),
    )
    return Waiting(*row)


def queue_all(connection: Connection, terms_format: int) -> None:
    """For a release that makes other terms than the one that indexed the records."""
    connection.run(f"SELECT pg_advisory_xact_lock({ENTRIES_LOCK})")
    connection.run(
        "WITH raised AS (UPDATE recall_format SET number = ? WHERE number < ? RETURNING 1) "
        "INSERT INTO recall_pending SELECT recall_owner(project, author), seq, 0 FROM records "
        "WHERE EXISTS (SELECT 1 FROM raised) AND EXISTS (SELECT 1 FROM recall_entries) ON CONFLICT DO NOTHING",
        (terms_format, terms_format),
    )


def any_left(reader: Reader, owner: int, revision: int) -> bool:
    return bool(reader.rows(_any_left(owner), (revision,))[0][0])


def _any_left(owner: int) -> str:
    return f"SELECT EXISTS (SELECT 1 FROM recall_pending WHERE owner = {owner} AND revision <= ?)"


def take_batch(connection: Connection, owner: int, terms_format: int) -> list[Queued]:
    """Take the oldest records off the queue and delete their entries. Call `put_entries` in the same transaction."""
    connection.run_many(f"SET LOCAL toolcrib.terms_format = {terms_format}", [()])
    connection.run_many(f"SELECT pg_advisory_xact_lock_shared({ENTRIES_LOCK})", [()])
    connection.run_many(f"SELECT pg_advisory_xact_lock({OWNER}, ?)", [(owner >> 32,)])
    rows = connection.rows(
        f"""WITH oldest AS (
            SELECT ctid AS at, record, (SELECT octet_length(text) FROM records WHERE seq = record) AS size
            FROM recall_pending WHERE owner = {owner} ORDER BY record LIMIT {_BATCH}),
        sized AS (SELECT at, SUM(size) OVER (ORDER BY record) - size AS before FROM oldest),
        taken AS (
            DELETE FROM recall_pending
            WHERE ctid = ANY (ARRAY(SELECT at FROM sized WHERE COALESCE(before, 0) < {_BATCH_BYTES})) RETURNING record),
        earlier AS (
            DELETE FROM recall_entries WHERE record = ANY (ARRAY(SELECT record FROM taken)) RETURNING record, place)
        SELECT project, author, recall_shelf(project, author, kind, status), place, {", ".join(Document._fields)}
        FROM records LEFT JOIN earlier ON record = seq WHERE seq = ANY (ARRAY(SELECT record FROM taken)) ORDER BY seq"""
    )
    return [Queued(Document._make(row[4:]), *row[:4]) for row in rows]


def last_positions(reader: Reader, starts: Collection[int], span: int) -> dict[int, int]:
    """For each start, the last position taken within the span that begins there, else the start itself."""
    sql = (
        "SELECT start, COALESCE((SELECT MAX(place) FROM recall_entries "
        f"WHERE place >= start AND place < start + {span}), start) FROM unnest(?::bigint[]) start"
    )
    return dict(reader.rows(sql, (list(starts),))) if starts else {}


def put_entries(connection: Connection, entries: Sequence[Entry], owner: int, revision: int) -> bool:
    """Store them, and say whether any record up to this revision is still queued."""
    rows = [entry._asdict() | {"text_features": "\\x" + entry.text_features.hex()} for entry in entries]
    [(left,)] = connection.rows(
        "WITH stored AS (INSERT INTO recall_entries "
        f"SELECT * FROM json_to_recordset(?::json) AS entry ({_ENTRY_COLUMNS})) {_any_left(owner)}",
        (json.dumps(rows), revision),
    )
    return bool(left)


def vacuum(database: PostgresDatabase) -> None:
    with database.maintaining() as connection:
        connection.run("VACUUM (ANALYZE, SKIP_LOCKED) records, vectors, recall_pending, recall_entries")
        connection.run("VACUUM (ANALYZE, SKIP_LOCKED) recall_postings, recall_words, recall_signs")


def large_spaces(reader: Reader, passages: int) -> dict[int, int]:
    """The vector spaces that hold at least so many passages, each with its dimensions."""
    sql = "SELECT space, MAX(length(signs)) FROM recall_signs GROUP BY 1 HAVING COUNT(*) >= ?"
    return dict(reader.rows(sql, (passages,)))


def build_graph(database: PostgresDatabase, space: int, dimensions: int) -> bool:
    """Give a vector space its own HNSW graph, so that no filter by project can starve a walk through one.

    False while another process is building a graph.
    """
    name = f"recall_graph_{space % 2**64:016x}"
    is_ready = ("SELECT 1 FROM pg_index WHERE indexrelid = to_regclass(?) AND indisvalid", (name,))
    if database.rows(*is_ready):
        return True
    with database.maintaining() as connection:
        # Not waited for: a concurrent build would in turn wait for this statement.
        if connection.rows(f"SELECT pg_try_advisory_lock({GRAPH_LOCK})") != [(True,)]:
            return False
        if not connection.rows(*is_ready):
            connection.run("SET maintenance_work_mem = '256MB'")
            connection.run(f"DROP INDEX CONCURRENTLY IF EXISTS {name}")  # what an interrupted build left
            connection.run(
                f"CREATE INDEX CONCURRENTLY {name} ON recall_signs "
                f"USING hnsw ((signs::bit({sign_bits(dimensions)})) bit_hamming_ops) "
                f"WHERE space = '{space}'::bigint"
            )
            connection.run("ANALYZE recall_signs")
    return True
