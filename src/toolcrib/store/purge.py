"""Erases records: from the records, their history, the log and everything derived. erasure.py erases a text."""

import json
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from toolcrib.store import links, proposals
from toolcrib.store.changes import Change, encode_fields
from toolcrib.store.database import EPOCH, Connection, Reader, next_number, placeholders
from toolcrib.store.layouts import LAYOUTS, short_id
from toolcrib.store.records import COLUMNS, Record, decode_fields, in_batches

PURGES = "purges"  # the counter of those that erased something


def index_folder(home: Path) -> Path:
    """Where derived data may be kept on disk. A purge empties it."""
    return home / "index"


def erase(change: Change, records: list[Record]) -> None:
    """Delete the records' rows. Once committed, scrub the database and clear the derived files."""
    connection = change.connection
    seqs = [(seq,) for seq in {record.seq for record in records} | _quoting(connection, records)]
    numbers = {row for seq in seqs for row in connection.rows("SELECT change FROM versions WHERE record = ?", seq)}
    proposals.erase(connection, {number for (number,) in numbers}, {record.uuid for record in records})
    erase_proposed(connection, wordings(connection, records))
    connection.run_many("DELETE FROM records WHERE seq = ?", seqs)
    change_ids = {short_id("change", number) for (number,) in numbers}
    logged = connection.rows("SELECT number, change_id FROM audit WHERE change_id IS NOT NULL")
    connection.run_many("DELETE FROM audit WHERE number = ?", [row[:1] for row in logged if row[1] in change_ids])
    connection.run_many(
        "DELETE FROM changes WHERE number = ? AND NOT EXISTS (SELECT 1 FROM versions WHERE change = changes.number)",
        numbers,
    )
    connection.run("DELETE FROM session_state WHERE project = ?", (change.scope.project,))
    connection.run("DELETE FROM showings WHERE project = ?", (change.scope.project,))
    note_purge(connection, is_counted=bool(records))


def note_purge(connection: Connection, is_counted: bool) -> None:
    for counter in (EPOCH, "revision", *[PURGES] * is_counted):
        next_number(connection, counter)


def in_any_project(reader: Reader, uuids: Collection[str]) -> list[Record]:
    return [
        Record.from_row(row)
        for batch in in_batches(uuids)
        for row in reader.rows(f"SELECT {COLUMNS} FROM records WHERE uuid IN ({placeholders(batch)})", batch)
    ]


def wordings(reader: Reader, records: list[Record]) -> set[str]:
    """Every text that the records have had, unless a record that stays has it too."""
    seqs = {record.seq for record in records}
    texts = {record.text for record in records}
    texts |= {text for seq in seqs for (text,) in reader.rows("SELECT text FROM versions WHERE record = ?", (seq,))}
    for batch in in_batches(texts):
        same = reader.rows(f"SELECT seq, text FROM records WHERE text IN ({placeholders(batch)})", batch)
        texts -= {text for seq, text in same if seq not in seqs}
    return texts - {""}


def proposing(reader: Reader, texts: Collection[str]) -> list[int]:
    """The numbers of the proposals that have one of these as an argument."""
    rows = reader.rows("SELECT number, arguments FROM proposals")
    return [
        number
        for number, arguments in rows
        if any(isinstance(each, str) and each.strip() in texts for each in json.loads(arguments).values())
    ]


def erase_proposed(connection: Connection, texts: Collection[str]) -> None:
    connection.run_many("DELETE FROM proposals WHERE number = ?", [(each,) for each in proposing(connection, texts)])


def rewrite(change: Change, record: Record, edit: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
    """Edit the fields of a record and of all its versions in place, for a kind whose text follows from them."""
    connection, text_of = change.connection, LAYOUTS[record.kind].text
    assert text_of
    for version in change.history(record, first=0):
        fields = edit(version.fields)
        sql = "UPDATE versions SET fields = ?, text = ? WHERE record = ? AND version = ?"
        connection.run(sql, (encode_fields(fields), text_of(fields), record.seq, version.version))
    fields = edit(record.fields)
    sql = "UPDATE records SET fields = ?, text = ?, revision = ? WHERE seq = ?"
    connection.run(sql, (encode_fields(fields), text_of(fields), next_number(connection, "revision"), record.seq))
    links.fill(connection)
    drop_vectors(connection, [record.seq])


def drop_vectors(connection: Connection, seqs: Collection[int]) -> None:
    """For records that were rewritten in place. They are embedded again."""
    for batch in in_batches(seqs):
        connection.run(f"DELETE FROM vectors WHERE record IN ({placeholders(batch)})", batch)


def _quoting(reader: Reader, records: list[Record]) -> set[int]:
    """The records, of any project, that quote one of these in some version. The links table knows only the last."""
    uuids = {record.uuid for record in records}
    sql = "SELECT record, fields FROM versions WHERE record IN (SELECT seq FROM records WHERE kind = ?)"
    return {
        seq
        for layout in LAYOUTS.values()
        for link in layout.links
        if link.quotes_target
        for seq, fields in reader.rows(sql, (layout.name,))
        if uuids & link.targets(decode_fields(fields))
    }
