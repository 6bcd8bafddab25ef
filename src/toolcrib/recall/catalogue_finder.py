"""The finder for a shared store. The database picks the candidates, and only they are read."""

import json
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from toolcrib.recall.catalogue_entries import tag_key
from toolcrib.recall.description import COUNT_SHIFT, IN_HEADING, IN_LABEL, Traits
from toolcrib.recall.pool import K1, Array, B, Pool, Request, Statistics, unit
from toolcrib.recall.query import Query
from toolcrib.store.database import Params, Reader
from toolcrib.store.postgres.catalogue import hashed, shelf
from toolcrib.store.records import GLOBAL, KINDS, Scope

POSTINGS_READ = 20_000  # in one search. Past that, the commonest terms give only their weightiest records
_COMPARED = 400  # passages, picked by their sign bits, whose whole vectors are compared
_TERMS_A_PASSAGE = 80


class CatalogueFinder:
    """`reader` is a snapshot."""

    def __init__(self, reader: Reader, scope: Scope) -> None:
        self._reader = reader
        self._kinds = {
            shelf(project, scope.author, kind): kind for project in (scope.project, GLOBAL) for kind in KINDS
        }
        sql = "SELECT shelf, records, length FROM recall_shelves WHERE shelf = ANY (?::bigint[]) AND records > 0"
        self._sizes = {name: (records, length) for name, records, length in reader.rows(sql, (_array(self._kinds),))}
        self._shelves = _array(self._sizes)
        self._records = sum(records for records, _ in self._sizes.values())
        self._mean_length = sum(length for _, length in self._sizes.values()) / max(self._records, 1) or 1.0
        self._holders: dict[tuple[int, str], int] = {}

    def large_shelves(self, passages: int) -> list[int]:
        sizes = self._sizes.items()
        return [name for name, (records, length) in sizes if max(records, length / _TERMS_A_PASSAGE) >= passages]

    def statistics(self, terms: Collection[str]) -> Statistics:
        frequencies = Counter(dict.fromkeys(terms, 0))
        for name, term, holders in self._reader.rows(
            "SELECT s, t, holders FROM unnest(?::bigint[]) s, json_array_elements_text(?::json) t, "
            "LATERAL (SELECT holders FROM recall_words WHERE shelf = s AND NOT spelled AND word = t LIMIT 1) found",
            (self._shelves, json.dumps(list(frequencies))),
        ):
            self._holders[name, term] = holders
            frequencies[term] += holders
        return Statistics(self._records, self._mean_length, dict(frequencies))

    def spellings(self, initial: str) -> Collection[str]:
        [(words,)] = self._reader.rows(
            "SELECT string_agg(word, ' ') FROM recall_words "
            "WHERE shelf = ANY (?::bigint[]) AND spelled AND word >= ? AND word < ?",
            (self._shelves, initial, initial + chr(0x10FFFF)),
        )
        return set((words or "").split())

    def unique_terms(self) -> int:
        sql = "SELECT COUNT(DISTINCT word) FROM recall_words WHERE shelf = ANY (?::bigint[]) AND NOT spelled"
        return int(self._reader.rows(sql, (self._shelves,))[0][0])

    def find(self, request: Request) -> Pool:
        shelves = [name for name in self._sizes if self._kinds[name] in request.query.kinds]
        found = self._best_matches(request, shelves)
        if request.vector is not None and request.model and shelves:
            found += self._nearest(request, request.model, request.vector, shelves)
        passes, params = _filters(request.query)
        rows = self._reader.rows(
            "SELECT record, place, traits, postings::text, digest FROM recall_entries e WHERE place = ANY (ARRAY("
            "SELECT place + step FROM recall_entries, generate_series(-1, 1) step WHERE record = ANY (?::bigint[]))) "
            f"AND shelf + 0 = ANY (?::bigint[]) AND {passes} ORDER BY record + 0",  # + 0: by no other index
            (_array(found), _array(shelves), *params),
        )
        seqs, places = (np.array([row[column] for row in rows], np.int64) for column in (0, 1))
        traits = np.frombuffer(b"".join(row[2] for row in rows), "<f4").reshape(len(rows), len(Traits._fields))
        held = json.loads(f"[{','.join(row[3] for row in rows)}]")
        postings = np.array([[each.get(term, 0) for each in held] for term in request.weights], np.uint16)
        compared = self._compare(request, {row[0]: row[4] for row in rows})
        return Pool(seqs, places, traits, postings.reshape(len(request.weights), len(rows)), *compared)

    def _best_matches(self, request: Request, shelves: Sequence[int]) -> list[int]:
        lists = {key: count for key, count in self._holders.items() if key[0] in shelves and key[1] in request.weights}
        if not lists:
            return []
        depth = _depth(lists.values(), POSTINGS_READ)
        asked = [{"s": name, "t": term, "weight": float(request.weights[term])} for name, term in lists]
        passes, params = _filters(request.query)
        admitted = f"AND (SELECT {passes} FROM recall_entries e WHERE e.record = p.record)" if params else ""
        times = f"(posting >> {COUNT_SHIFT})"
        worth = (
            f"{times} * {K1 + 1}::float8 / ({times} + length * {K1 * B / self._mean_length}::float8 "
            f"+ {K1 * (1 - B)}::float8) + 0.5::float8 + (posting & {IN_HEADING | IN_LABEL})"
        )
        # Sums over lists that were cut short are too low for some, so more are taken for the ranking to judge.
        count = request.size * (2 if depth < max(lists.values()) else 1)
        rows = self._reader.rows(
            "SELECT record FROM json_to_recordset(?::json) AS asked (s bigint, t text, weight float8), LATERAL ("
            f"SELECT record, posting, length FROM recall_postings p WHERE shelf = s AND term = t {admitted} "
            f"ORDER BY impact DESC, record DESC LIMIT {depth}) held "
            f"GROUP BY record ORDER BY SUM(weight * ({worth})) DESC, record DESC LIMIT {count}",
            (json.dumps(asked), *params),
        )
        return [record for (record,) in rows]

    def _nearest(self, request: Request, model: str, vector: Array, shelves: Sequence[int]) -> list[int]:
        signs = f"B'{signs_of(vector)}'"
        passes, params = _filters(request.query)
        count = max(_COMPARED, 2 * request.size)
        scans = []
        for name in shelves:
            space = f"space = '{name ^ hashed(model)}'::bigint"
            if params:  # every passage that passes is compared, since a graph could lead past them all
                admitted = f"SELECT record FROM recall_entries e WHERE shelf = '{name}'::bigint AND {passes}"
                condition, distance = f"{space} AND record IN ({admitted})", f"signs <~> {signs}"
            else:  # spelled as the space's graph is, if it has one
                condition, distance = space, f"signs::bit({sign_bits(len(vector))}) <~> {signs}"
            scans.append(
                f"(SELECT number, {distance} AS far FROM recall_signs WHERE {condition} ORDER BY 2 LIMIT {count})"
            )
        rows = self._reader.rows(
            "SELECT record, vector FROM vectors WHERE number = ANY (ARRAY("
            f"SELECT number FROM ({' UNION ALL '.join(scans)}) near ORDER BY far LIMIT {count}))",
            tuple(params) * len(shelves),
        )
        order = np.argsort(_units([row[1] for row in rows], len(vector)) @ -vector)
        return list(dict.fromkeys(rows[at][0] for at in order.tolist()))[: request.size]

    def _compare(self, request: Request, digests: dict[int, int]) -> tuple[Array, Array, Array | None]:
        """Each record's nearest passage, among those of its present text: the cosine, its number and its vector."""
        similarities, passages = np.full(len(digests), np.nan, np.float32), np.zeros(len(digests), np.int64)
        if request.vector is None:
            return similarities, passages, None
        sql = "SELECT record, digest, number, vector FROM vectors WHERE record = ANY (?::bigint[]) AND model = ?"
        rows = [row for row in self._reader.rows(sql, (_array(digests), request.model)) if row[1] == digests[row[0]]]
        stored = _units([row[3] for row in rows], len(request.vector))
        cosines, vectors = stored @ request.vector, np.zeros((len(digests), len(request.vector)), np.float32)
        nearest = {rows[at][0]: at for at in np.argsort(cosines).tolist()}
        embedded = [record in nearest for record in digests]
        chosen = [nearest[record] for record in digests if record in nearest]
        similarities[embedded], vectors[embedded] = cosines[chosen], stored[chosen]
        passages[embedded] = [rows[at][2] for at in chosen]
        return similarities, passages, vectors


def sign_bits(dimensions: int) -> int:
    return -(-dimensions // 8) * 8


def signs_of(vector: Array) -> str:
    """In the order that `recall_signs_of` gives them."""
    signs = np.full(sign_bits(len(vector)), b"0")
    signs[: len(vector)][vector > 0] = b"1"
    return signs.reshape(8, -1).T.tobytes().decode()


def _filters(query: Query) -> tuple[str, Params]:
    """The condition on an entry `e`, apart from its kind."""
    filters = {
        "e.created_at >= ?": query.since,
        "e.created_at <= ?": query.until,
        "e.tags @> ?::text[]": [tag_key(tag) for tag in query.tags],
    }
    given = {condition: value for condition, value in filters.items() if value}
    return " AND ".join(given) or "TRUE", tuple(given.values())


def _depth(lengths: Collection[int], budget: int) -> int:
    """How far each list can be read within the budget. Short lists leave what they don't need to the long ones."""
    for done, length in enumerate(sorted(lengths)):
        share = budget // (len(lengths) - done)
        if length > share:
            return max(share, 1)
        budget -= length
    return max(lengths)


def _units(stored: Sequence[bytes], dimensions: int) -> Array:
    return unit(np.frombuffer(b"".join(stored), np.int8).reshape(len(stored), dimensions))


def _array(numbers: Collection[int]) -> str:
    """As an array's text, which is much quicker to send than a list."""
    return f"{{{','.join(map(str, numbers))}}}"
