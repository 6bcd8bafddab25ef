"""The only way to erase a record: from the records, their history, the log and everything derived."""

import shutil
from pathlib import Path

from toolcrib.store import proposals
from toolcrib.store.changes import Change
from toolcrib.store.database import Reader, next_number
from toolcrib.store.layouts import LAYOUTS, short_id
from toolcrib.store.records import Record, decode_fields

# Rises with each purge. Whoever holds derived data drops it when this differs from what it was built on.
EPOCH = "epoch"


def index_folder(home: Path) -> Path:
    """Where derived data may be kept on disk. A purge empties it."""
    return home / "index"


def erase(change: Change, records: list[Record]) -> None:
    """Delete the records' rows. Once committed, scrub the database and clear the derived files."""
    connection = change.connection
    seqs = [(seq,) for seq in {record.seq for record in records} | _quoting(connection, records)]
    numbers = {row for seq in seqs for row in connection.rows("SELECT change FROM versions WHERE record = ?", seq)}
    connection.run_many("DELETE FROM records WHERE seq = ?", seqs)
    proposals.erase(connection, {number for (number,) in numbers}, {record.uuid for record in records})
    change_ids = {short_id("change", number) for (number,) in numbers}
    logged = connection.rows("SELECT number, change_id FROM audit WHERE change_id IS NOT NULL")
    connection.run_many("DELETE FROM audit WHERE number = ?", [row[:1] for row in logged if row[1] in change_ids])
    connection.run_many(
        "DELETE FROM changes WHERE number = ? AND NOT EXISTS (SELECT 1 FROM versions WHERE change = changes.number)",
        numbers,
    )
    connection.run("DELETE FROM session_state WHERE project = ?", (change.scope.project,))
    connection.run("DELETE FROM showings WHERE project = ?", (change.scope.project,))
    next_number(connection, EPOCH)
    next_number(connection, "revision")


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


def clear_derived_files(home: Path) -> None:
    shutil.rmtree(index_folder(home), ignore_errors=True)
