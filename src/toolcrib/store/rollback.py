"""Takes an unfinished job out of the store, as if it had never run. What others wrote meanwhile stays.

It works in short steps too, and each strikes its records off the job's list, so it can itself be killed.
"""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from toolcrib.core import waits
from toolcrib.core.errors import ToolError
from toolcrib.store import links
from toolcrib.store.changes import Change, encode_fields, open_change
from toolcrib.store.database import EPOCH, Database, Reader, next_number, placeholders
from toolcrib.store.layouts import LAYOUTS
from toolcrib.store.pacing import Pace, sharing_the_interpreter
from toolcrib.store.projects import OF_PROJECT
from toolcrib.store.purge import drop_vectors
from toolcrib.store.records import COLUMNS, FORGOTTEN, PRIVATE_SIGN, Record, Scope, decode_fields

_CHUNK = 50

# Whether a row of `records` is as the job of `w` left it. An amendment changes it and leaves no version.
UNTOUCHED = (
    "w.version = records.version AND EXISTS (SELECT 1 FROM versions v WHERE v.record = w.record "
    "AND v.version IN (0, w.version) AND v.status = records.status AND v.fields = records.fields)"
)


class _Write(NamedTuple):
    record: Record  # as it is now
    version: int  # the last that the job wrote
    earlier_version: int  # 0 if the job created it
    earlier_at: str
    is_untouched: bool


def roll_back(database: Database, job: int, project: str) -> None:
    with database.writing_in(project) as connection:
        # From here on the job can't take another step, even if it has only lost its lock.
        connection.run("UPDATE jobs SET steps = 0 WHERE id = ?", (job,))
        found = connection.rows("SELECT revision FROM jobs WHERE id = ?", (job,))
    if not found:
        return
    [(began,)], scope = found, Scope(project, "", "")
    # Revised records come first, since those that stay may link to created ones. The list is taken from its end.
    sql = "SELECT record FROM job_writes WHERE job = ? ORDER BY earlier_version > 0, record"
    left = [seq for (seq,) in database.rows(sql, (job,))]
    sql = f"SELECT 1 FROM job_writes JOIN records ON seq = record WHERE job = ? AND NOT {OF_PROJECT} LIMIT 1"
    whole_store = bool(database.rows(sql, (job, project, project + PRIVATE_SIGN)))
    pace, deadline = Pace(), time.monotonic() + waits.longest("lock", math.inf)  # only a hook has one
    with sharing_the_interpreter():
        while left:
            database.give_way()
            with open_change(database, scope, "rollback", whole_store, synced=False) as change:
                pace.begin_step()
                change.take_revision()
                while True:
                    _take_back(change, job, began, left[-_CHUNK:])
                    del left[-_CHUNK:]
                    if not left or pace.is_step_over():
                        break
            if left and time.monotonic() > deadline:
                raise ToolError("timeout", "It is too large for a hook, so the next call goes on with it.")
    with open_change(database, scope, "rollback") as change:
        change.connection.run("DELETE FROM jobs WHERE id = ?", (job,))
        change.take_revision()
        next_number(change.connection, EPOCH)  # an index can't follow a deletion


def as_before_jobs(reader: Reader, records: list[Record]) -> list[Record]:
    """The records, with those that only an unfinished job has revised as they were before it."""
    writes = _writes(reader, [record.seq for record in records], "w.earlier_version > 0")
    earlier = {write.record.seq: _earlier(reader, write) for write in writes if write.is_untouched}
    return [earlier.get(record.seq, record) for record in records]


def _writes(reader: Reader, seqs: Sequence[int], condition: str, *params: object) -> list[_Write]:
    columns = ", ".join(f"records.{name}" for name in COLUMNS.split(", "))
    rows = reader.rows(
        f"SELECT {columns}, w.version, w.earlier_version, w.earlier_at, {UNTOUCHED} FROM job_writes w "
        f"JOIN records ON records.seq = w.record WHERE w.record IN ({placeholders(seqs)}) AND {condition}",
        (*seqs, *params),
    )
    return [_Write(Record.from_row(row[:-4]), *row[-4:]) for row in rows]


def _take_back(change: Change, job: int, began: int, seqs: Sequence[int]) -> None:
    connection, among = change.connection, f"IN ({placeholders(seqs)})"
    writes = _writes(connection, seqs, "w.job = ?", job)
    numbers = connection.rows(f"SELECT DISTINCT change FROM versions WHERE record {among}", seqs)
    for write in writes:
        if write.earlier_version:
            (_revert if write.is_untouched else _revert_beneath_later_writes)(change, write)
    created = [write.record for write in writes if write.is_untouched and not write.earlier_version]
    needed = _needed_by_others(connection, created, began)
    if doomed := [record.seq for record in created if record.uuid not in needed]:
        connection.run(f"DELETE FROM records WHERE seq IN ({placeholders(doomed)})", doomed)
    connection.run(f"DELETE FROM job_writes WHERE record {among} AND job = ?", (*seqs, job))
    connection.run_many(
        "DELETE FROM changes WHERE number = ? AND NOT EXISTS (SELECT 1 FROM versions WHERE change = changes.number)",
        numbers,
    )


def _earlier(reader: Reader, write: _Write) -> Record:
    [(status, key, fields, text)] = reader.rows(
        "SELECT status, key, fields, text FROM versions WHERE record = ? AND version <= ? "
        "ORDER BY version DESC LIMIT 1",
        (write.record.seq, write.earlier_version),
    )
    content = {"status": status, "key": key, "fields": decode_fields(fields), "text": text}
    return replace(write.record, **content, version=write.earlier_version, updated_at=write.earlier_at)


def _revert(change: Change, write: _Write) -> None:
    _overwrite(change, write, _earlier(change.reader, write))
    drop_vectors(change.connection, [write.record.seq])  # their version's number will be given out again


def _revert_beneath_later_writes(change: Change, write: _Write) -> None:
    """Take the job's part out of each later version, unless those may build on it.

    They may if the job changed the text or brought the record back, or if one of them changed what the job changed.
    """
    earlier, record = _earlier(change.reader, write), write.record
    written, *later = change.history(record, first=write.version)
    names = {*earlier.fields, *written.fields}
    names = {name for name in names if earlier.fields.get(name, ...) != written.fields.get(name, ...)}
    changed_status = earlier.status != written.status
    is_revived = changed_status and (earlier.status == FORGOTTEN or written.status == "active")

    def keeps(status: str, fields: dict[str, Any]) -> bool:
        same_fields = all(fields.get(name) == written.fields.get(name) for name in names)
        return same_fields and (status == written.status or not changed_status)

    def without(status: str, fields: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        own = {name: value for name, value in fields.items() if name not in names}
        restored = {name: value for name, value in earlier.fields.items() if name in names}
        return earlier.status if changed_status else status, own | restored

    states = [(each.status, each.fields) for each in later] + [(record.status, record.fields)]
    if is_revived or earlier.text != written.text or not all(keeps(*state) for state in states):
        return
    for version in later:
        status, fields = without(version.status, version.fields)
        change.connection.run(
            "UPDATE versions SET status = ?, fields = ? WHERE record = ? AND version = ?",
            (status, encode_fields(fields), record.seq, version.version),
        )
    status, fields = without(record.status, record.fields)
    _overwrite(change, write, replace(record, status=status, fields=fields))


def _overwrite(change: Change, write: _Write, record: Record) -> None:
    change.connection.run(
        "DELETE FROM versions WHERE record = ? AND version > ? AND version <= ?",
        (record.seq, write.earlier_version, write.version),
    )
    content = record.status, record.key, encode_fields(record.fields), record.text
    change.connection.run(
        "UPDATE records SET status = ?, key = ?, fields = ?, text = ?, version = ?, updated_at = ?, revision = ? "
        "WHERE seq = ?",
        (*content, record.version, record.updated_at, change.revision, record.seq),
    )
    links.file(change.connection, record, write.record)


def _needed_by_others(reader: Reader, records: list[Record], began: int) -> set[str]:
    """The UUIDs of those that a record which stays has come to depend on, as on its successor."""
    relations = [
        f"{each.name}.{link.relation}" for each in LAYOUTS.values() for link in each.links if link.needs_target
    ]
    if not (records and relations):
        return set()
    rows = reader.rows(
        "SELECT target FROM links JOIN records ON records.seq = links.record "
        f"WHERE relation IN ({placeholders(relations)}) AND target IN ({placeholders(records)}) AND revision > ? "
        f"AND NOT EXISTS (SELECT 1 FROM job_writes w WHERE w.record = records.seq AND {UNTOUCHED})",
        (*relations, *(record.uuid for record in records), began),
    )
    return {uuid for (uuid,) in rows}
