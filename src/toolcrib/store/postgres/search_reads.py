"""The queries with which a search finds its candidates in the tables of search_schema.py."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from toolcrib.store.database import Params, Reader, Row
from toolcrib.store.postgres.search_schema import vector_space

# How `posting_lists` packs each posting, in numpy's notation.
PACKED_POSTING = [("record", ">i8"), ("posting", ">i4"), ("length", ">i4")]

PostingList = tuple[int, str]  # a partition and a term


class Filters(NamedTuple):
    since: str | None
    until: str | None
    tags: list[str]

    def condition(self) -> tuple[str, Params]:
        """On an entry `e`."""
        conditions = ("e.created_at >= ?", "e.created_at <= ?", "e.tags @> ?::text[]")
        given = {condition: value for condition, value in zip(conditions, self, strict=True) if value}
        return " AND ".join(given) or "TRUE", tuple(given.values())


class FoundEntry(NamedTuple):
    record: int
    position: int
    traits: bytes
    postings: str  # a JSON object
    digest: int


def partition_sizes(reader: Reader, partitions: Collection[int]) -> dict[int, tuple[int, int]]:
    """For those that are not empty, the number of records and the sum of their lengths."""
    sql = "SELECT shelf, records, length FROM recall_shelves WHERE shelf = ANY (?::bigint[]) AND records > 0"
    return {partition: (records, length) for partition, records, length in reader.rows(sql, (_array(partitions),))}


def list_lengths(reader: Reader, partitions: Collection[int], terms: Collection[str]) -> dict[PostingList, int]:
    rows = reader.rows(
        "SELECT s, t, holders FROM unnest(?::bigint[]) s, json_array_elements_text(?::json) t, "
        "LATERAL (SELECT holders FROM recall_words WHERE shelf = s AND NOT spelled AND word = t LIMIT 1) found",
        (_array(partitions), json.dumps(list(terms))),
    )
    return {(partition, term): length for partition, term, length in rows}


def spellings(reader: Reader, partitions: Collection[int], initial: str) -> set[str]:
    [(words,)] = reader.rows(
        "SELECT string_agg(word, ' ') FROM recall_words "
        "WHERE shelf = ANY (?::bigint[]) AND spelled AND word >= ? AND word < ?",
        (_array(partitions), initial, initial + chr(0x10FFFF)),
    )
    return set((words or "").split())


def unique_terms(reader: Reader, partitions: Collection[int]) -> int:
    sql = "SELECT COUNT(DISTINCT word) FROM recall_words WHERE shelf = ANY (?::bigint[]) AND NOT spelled"
    return int(reader.rows(sql, (_array(partitions),))[0][0])


def posting_lists(reader: Reader, lists: Collection[PostingList], filters: Filters, depth: int) -> list[Row]:
    """For each list its term, and packed, the `depth` postings of most impact among those that pass the filters."""
    passes, params = filters.condition()
    admitted = f"AND (SELECT {passes} FROM recall_entries e WHERE e.record = p.record)" if params else ""
    return reader.rows(
        "SELECT t, (SELECT COALESCE(string_agg(int8send(record) || int8send(posting::bigint << 32 | length), ''), '') "
        f"FROM (SELECT record, posting, length FROM recall_postings p WHERE shelf = s AND term = t {admitted} "
        f"ORDER BY impact DESC, record DESC LIMIT {depth}) listed) "
        "FROM json_to_recordset(?::json) AS asked (s bigint, t text)",
        (*params, json.dumps([{"s": partition, "t": term} for partition, term in lists])),
    )


def nearest_by_signs(
    reader: Reader, partitions: Sequence[int], model: str, signs: str, filters: Filters, count: int
) -> list[Row]:
    """The record and the vector of the passages whose sign bits differ least from these."""
    nearest, params = _nearest(partitions, model, signs, filters, count)
    sql = f"SELECT record, vector FROM vectors WHERE number = ANY (ARRAY(SELECT number FROM ({nearest}) nearest))"
    return reader.rows(sql, params)


def records_by_signs(
    reader: Reader, partitions: Sequence[int], model: str, signs: str, filters: Filters, count: int
) -> list[int]:
    """Only those passages' records, the nearest first."""
    nearest, params = _nearest(partitions, model, signs, filters, count)
    [(records,)] = reader.rows(f"SELECT string_agg(record::text, ' ' ORDER BY far) FROM ({nearest}) nearest", params)
    return list(map(int, (records or "").split()))


def _nearest(partitions: Sequence[int], model: str, signs: str, filters: Filters, count: int) -> tuple[str, Params]:
    passes, params = filters.condition()
    scans = []
    for partition in partitions:
        condition = f"space = '{vector_space(partition, model)}'::bigint"
        if params:  # every passage that passes is compared, since a graph could lead past them all
            admitted = f"SELECT record FROM recall_entries e WHERE shelf = '{partition}'::bigint AND {passes}"
            condition, column = f"{condition} AND record IN ({admitted})", "signs"
        else:  # spelled as the space's graph is, if it has one
            column = f"signs::bit({len(signs)})"
        scans.append(
            f"(SELECT number, record, {column} <~> B'{signs}' AS far FROM recall_signs "
            f"WHERE {condition} ORDER BY far LIMIT {count})"
        )
    sql = f"SELECT number, record, far FROM ({' UNION ALL '.join(scans)}) near ORDER BY far LIMIT {count}"
    return sql, tuple(params) * len(partitions)


def trait_bytes(reader: Reader, records: Sequence[int], start: int, size: int) -> bytes:
    """So many bytes of each record's traits, joined in order. Zeros stand for what is not indexed yet."""
    traits = "COALESCE((SELECT traits FROM recall_entries WHERE record = asked.record), '')"
    [(joined,)] = reader.rows(
        f"SELECT string_agg(substr({traits} || ?::bytea, {start + 1}, {size}), '' ORDER BY place) "
        "FROM unnest(?::bigint[]) WITH ORDINALITY AS asked (record, place)",
        (bytes(start + size), _array(records)),
    )
    return bytes(joined or b"")


def entries_around(
    reader: Reader, records: Collection[int], partitions: Collection[int], filters: Filters
) -> list[FoundEntry]:
    """The entries of these records and of their neighbours, as far as they pass the filters."""
    passes, params = filters.condition()
    rows = reader.rows(
        "SELECT record, place, traits, postings::text, digest FROM recall_entries e WHERE place = ANY (ARRAY("
        "SELECT place + step FROM recall_entries, generate_series(-1, 1) step WHERE record = ANY (?::bigint[]))) "
        f"AND shelf + 0 = ANY (?::bigint[]) AND {passes} ORDER BY record + 0",  # + 0: by no other index
        (_array(records), _array(partitions), *params),
    )
    return list(map(FoundEntry._make, rows))


def current_vectors(reader: Reader, digests: Mapping[int, int], model: str) -> list[Row]:
    """The record, number and vector of each passage. `digests` gives each record's, to leave out older texts'."""
    sql = "SELECT record, number, vector, digest FROM vectors WHERE record = ANY (?::bigint[]) AND model = ?"
    return [row[:3] for row in reader.rows(sql, (_array(digests), model)) if row[3] == digests[row[0]]]


def _array(numbers: Collection[int]) -> str:
    """As an array's text, which is much quicker to send than a list."""
    return f"{{{','.join(map(str, numbers))}}}"
