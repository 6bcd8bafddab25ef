"""Each passage's vector, by record and model. They are derived data, and can always be made again."""

import hashlib
import time
import zlib
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Protocol

from toolcrib.core.errors import ToolError
from toolcrib.store.database import Database, Params, Reader, placeholders
from toolcrib.store.records import FORGOTTEN, Records, in_batches

Statement = tuple[str, Params]

_LACKING = (
    f"status != '{FORGOTTEN}' AND NOT EXISTS (SELECT 1 FROM vectors v "
    "WHERE v.record = records.seq AND v.model = ? AND v.passage = 0 AND v.version = records.version)"
)
_BATCH = 2000
_PATIENCE_S = 60.0
_GIVING_WAY_S = 0.1  # while it waits for one project's record, it holds others'


class Unembedded(NamedTuple):
    seq: int
    version: int
    text: str
    earlier_digest: int | None  # of the text that its present vectors were made from
    kind: str = ""


class StoredVector(NamedTuple):
    vector: bytes  # one signed byte a dimension
    words: bytes  # the sign bits of each word's vector; empty when the embedder gives none
    passage_digest: int = 0  # of the text that it was made from; 0 when unknown


class PassageVector(NamedTuple):
    record: int
    number: int  # of the row, which rises with every vector stored
    passage: int  # its position in the record
    digest: int  # of the record's text
    vector: bytes


class Selection(Protocol):
    """Some of the store's records, as `Records` selects them."""

    def visible(self) -> tuple[str, Params]: ...


class AllAuthors(NamedTuple):
    """A project's records, and every author's global ones, but nobody's private ones. Only for making vectors."""

    project: str

    def visible(self) -> tuple[str, Params]:
        return "project IN (?, '')", (self.project,)


def digest(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "surrogatepass"))


def passage_digest(passage: str) -> int:
    hashed = hashlib.blake2b(passage.encode("utf-8", "surrogatepass"), digest_size=8)
    return int.from_bytes(hashed.digest(), signed=True)


def lacking(
    reader: Reader, model: str, view: Selection | None, kinds: Collection[str] | None = None, after_revision: int = 0
) -> list[int]:
    """The live records, of one view or of the whole store, whose present version has no vectors."""
    visible, scope = view.visible() if view else ("1 = 1", ())
    # The kinds are picked here, because that condition would draw the planner away from the index of revisions.
    sql = f"SELECT seq, kind FROM records WHERE revision > ? AND {visible} AND {_LACKING}"
    rows = reader.rows(sql, (after_revision, *scope, model))
    return sorted(seq for seq, kind in rows if kinds is None or kind in kinds)


def still_lacking(reader: Reader, model: str, seqs: Sequence[int]) -> list[Unembedded]:
    rows = reader.rows(
        "SELECT seq, version, text, "
        "(SELECT MAX(digest) FROM vectors WHERE record = records.seq AND model = ? AND passage = 0), kind "
        f"FROM records WHERE seq IN ({placeholders(seqs)}) AND {_LACKING} ORDER BY seq DESC",
        (model, *seqs, model),
    )
    return [Unembedded(*row) for row in rows]


def replacing(model: str, record: Unembedded, vectors: Sequence[StoredVector]) -> list[Statement]:
    """Statements that store a record's vectors, unless it has changed or gone meanwhile."""
    unchanged = "FROM records WHERE seq = ? AND version = ?"
    own = (record.seq, record.version)
    insert = (
        "INSERT INTO vectors (record, version, model, passage, digest, vector, words, passage_digest) "
        f"SELECT seq, version, ?, ?, ?, ?, ?, ? {unchanged} ON CONFLICT DO NOTHING"
    )
    text_digest = digest(record.text)
    return [
        (f"DELETE FROM vectors WHERE model = ? AND record IN (SELECT seq {unchanged})", (model, *own)),
        *((insert, (model, passage, text_digest, *stored, *own)) for passage, stored in enumerate(vectors)),
    ]


def renewing(model: str, record: Unembedded) -> Statement:
    """The statement that carries vectors over to a version with the same text."""
    return (
        "UPDATE vectors SET version = ? WHERE record = ? AND model = ? AND digest = ?",
        (record.version, record.seq, model, record.earlier_digest),
    )


def write(database: Database, statements: Sequence[Statement]) -> None:
    """Run them now, waiting for other writers if need be."""
    wait_s = _GIVING_WAY_S if database.shared else _PATIENCE_S
    deadline = time.monotonic() + _PATIENCE_S
    while True:
        try:
            with database.writing(durable=False, wait_s=wait_s) as connection:
                for sql, params in statements:
                    connection.run_many(sql, [params])
            return
        except ToolError as problem:
            if problem.code != "timeout" or time.monotonic() > deadline:
                raise


def stored_after(view: Records, model: str, dimensions: int, number: int) -> list[PassageVector]:
    """The next batch of a view's vectors, in the order of their numbers."""
    visible, scope = view.visible("r")
    rows = view.reader.rows(
        "SELECT v.record, v.number, v.passage, v.digest, v.vector FROM vectors v CROSS JOIN records r "
        f"WHERE r.seq = v.record AND v.number > ? AND v.model = ? AND LENGTH(v.vector) = ? AND {visible} "
        f"ORDER BY v.number LIMIT {_BATCH}",
        (number, model, dimensions, *scope),
    )
    return list(map(PassageVector._make, rows))


def by_number(reader: Reader, numbers: Sequence[int]) -> dict[int, tuple[int, StoredVector]]:
    """Rows by their number, each with its passage's position in the record."""
    found: dict[int, tuple[int, StoredVector]] = {}
    for batch in in_batches(numbers):
        sql = f"SELECT number, passage, vector, words FROM vectors WHERE number IN ({placeholders(batch)})"
        found |= {row[0]: (row[1], StoredVector(*row[2:])) for row in reader.rows(sql, batch)}
    return found


def of_records(reader: Reader, model: str, digests: Mapping[int, int]) -> list[PassageVector]:
    """Every passage's vector. `digests` gives that of each record's text, to leave out those of older texts."""
    found: list[PassageVector] = []
    for batch in in_batches(digests):
        columns = ", ".join(PassageVector._fields)
        sql = f"SELECT {columns} FROM vectors WHERE model = ? AND record IN ({placeholders(batch)})"
        found += map(PassageVector._make, reader.rows(sql, (model, *batch)))
    return [each for each in found if each.digest == digests[each.record]]


def reusable(reader: Reader, model: str, seqs: Sequence[int]) -> dict[int, StoredVector]:
    """The vectors of these records' earlier texts, by `passage_digest`."""
    sql = f"SELECT vector, words, passage_digest FROM vectors WHERE model = ? AND record IN ({placeholders(seqs)})"
    return {row[2]: StoredVector(*row) for row in reader.rows(sql, (model, *seqs))} if seqs else {}


def latest_model(reader: Reader, prefix: str) -> str | None:
    """The model last used among those whose key begins so."""
    sql = "SELECT model FROM vectors WHERE SUBSTR(model, 1, ?) = ? ORDER BY number DESC LIMIT 1"
    return next((model for (model,) in reader.rows(sql, (len(prefix), prefix))), None)
