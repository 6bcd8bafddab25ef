"""Each passage's vector, by record and model. They are derived data, and can always be made again."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from toolcrib.store.database import Database, Params, Reader, placeholders
from toolcrib.store.records import FORGOTTEN, Records

Statement = tuple[str, Params]

_LACKING = (
    f"status != '{FORGOTTEN}' AND NOT EXISTS (SELECT 1 FROM vectors v "
    "WHERE v.record = records.seq AND v.model = ? AND v.passage = 0 AND v.version = records.version)"
)
_BATCH = 2000


class Unembedded(NamedTuple):
    seq: int
    version: int
    text: str
    earlier_digest: int | None  # of the text that its present vectors were made from


class StoredVector(NamedTuple):
    vector: bytes  # one signed byte a dimension
    words: bytes  # the sign bits of each word's vector; empty when the embedder gives none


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
    """A project's records, and every author's global ones. Only for making vectors."""

    project: str

    def visible(self) -> tuple[str, Params]:
        return "project IN (?, '')", (self.project,)


def digest(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "surrogatepass"))


def lacking(reader: Reader, model: str, view: Selection | None, after_revision: int = 0) -> list[int]:
    """The live records, of one view or of the whole store, whose present version has no vectors."""
    visible, scope = view.visible() if view else ("1 = 1", ())
    sql = f"SELECT seq FROM records WHERE revision > ? AND {visible} AND {_LACKING}"
    return sorted(seq for (seq,) in reader.rows(sql, (after_revision, *scope, model)))


def still_lacking(reader: Reader, model: str, seqs: Sequence[int]) -> list[Unembedded]:
    rows = reader.rows(
        "SELECT seq, version, text, "
        "(SELECT MAX(digest) FROM vectors WHERE record = records.seq AND model = ? AND passage = 0) "
        f"FROM records WHERE seq IN ({placeholders(seqs)}) AND {_LACKING} ORDER BY seq DESC",
        (model, *seqs, model),
    )
    return [Unembedded(*row) for row in rows]


def replacing(model: str, record: Unembedded, vectors: Sequence[StoredVector]) -> list[Statement]:
    """Statements that store a record's vectors, unless it has changed or gone meanwhile."""
    unchanged = "FROM records WHERE seq = ? AND version = ?"
    own = (record.seq, record.version)
    insert = (
        "INSERT INTO vectors (record, version, model, passage, digest, vector, words) "
        f"SELECT seq, version, ?, ?, ?, ?, ? {unchanged} ON CONFLICT DO NOTHING"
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
    with database.writing(durable=False) as connection:
        for statement in statements:
            connection.run(*statement)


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
    for start in range(0, len(numbers), _BATCH):
        batch = numbers[start : start + _BATCH]
        sql = f"SELECT number, passage, vector, words FROM vectors WHERE number IN ({placeholders(batch)})"
        found |= {row[0]: (row[1], StoredVector(*row[2:])) for row in reader.rows(sql, batch)}
    return found


def latest_model(reader: Reader, prefix: str) -> str | None:
    """The model last used among those whose key begins so."""
    sql = "SELECT model FROM vectors WHERE SUBSTR(model, 1, ?) = ? ORDER BY number DESC LIMIT 1"
    return next((model for (model,) in reader.rows(sql, (len(prefix), prefix))), None)
