"""Writing records. Every write but an amendment appends a version and belongs to a numbered change."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, NamedTuple

from toolcrib.core.errors import ToolError
from toolcrib.core.ids import new_uuid
from toolcrib.store import links
from toolcrib.store.clock import now
from toolcrib.store.database import (
    Connection,
    Database,
    Params,
    ProjectWrite,
    next_number,
    placeholders,
    written_number,
)
from toolcrib.store.layouts import LAYOUTS, number_in, short_id
from toolcrib.store.projects import current_name
from toolcrib.store.records import COLUMNS, FORGOTTEN, GLOBAL, Record, Records, Scope, stored_project
from toolcrib.store.secrets import redact, redact_text

_LINKING_WAIT_S = 0.1


class JobWrite(NamedTuple):
    """What one step of a job did to a record."""

    version: int  # the last that it wrote
    earlier_version: int  # 0 if it created the record
    earlier_at: str


class Change(Records):
    """An open transaction. It gets a number with its first write, so one that writes nothing leaves no trace."""

    def __init__(self, connection: Connection, scope: Scope, tool: str) -> None:
        super().__init__(connection, scope)
        self.connection = connection
        self.tool = tool
        self.at = now()
        self.number: int | None = None
        self.revision = 0
        self.found_unfiled_links = False
        self.redacted: set[str] = set()
        self.checked_out: Callable[[], tuple[str, str]] = lambda: ("", "")  # the writer's branch and commit
        self.journal: dict[int, JobWrite] | None = None  # by seq, and only in a step of a job: see jobs.py
        self.is_partial = False  # it is a step of a job, and not the last

    @property
    def id(self) -> str | None:
        return short_id("change", self.number) if self.number else None

    def hold(self, project: str, author: str) -> bool:
        """Lock a record's owner before writing it. True if that took a new lock, so that earlier reads may be stale."""
        if not isinstance(self.connection, ProjectWrite) or project == self.scope.project:
            return False
        if (project, author) != (GLOBAL, self.scope.author):
            raise ValueError("Only a change of the whole store can write a record that its scope doesn't see.")
        return self.connection.lock_global_records(author)

    def find(self, name: str, kind: str | None = None) -> Record | None:
        found = super().find(name, kind)
        return super().find(name, kind) if found and self.hold(found.project, found.author) else found

    def by_key(self, kind: str, key: str, forgotten: bool = False) -> list[Record]:
        found = super().by_key(kind, key, forgotten)
        is_outdated = any(self.hold(each.project, each.author) for each in found)
        return super().by_key(kind, key, forgotten) if is_outdated else found

    def create(
        self,
        kind: str,
        text: str,
        fields: Mapping[str, Any],
        status: str = "active",
        key: str = "",
        *,
        is_global: bool = False,
        uuid: str | None = None,
        created_at: str | None = None,
    ) -> Record:
        """Add a record. `uuid` and `created_at` are for one that comes from elsewhere."""
        text, clean = redact_text(text, self.redacted), redact(dict(fields), self.redacted)
        project = GLOBAL if is_global else self.scope.project
        self.hold(project, self.scope.author)
        values = (
            uuid or new_uuid(),
            self.next_id(kind),
            kind,
            stored_project(kind, project, self.scope.author),
            self.scope.author,
            self.scope.session,
            status,
            key,
            1,
            self.revision,
            created_at or self.at,
            created_at or self.at,
        )
        seq = insert_record(self.connection, (*values, encode_fields(clean), text))
        record = replace(Record(seq, *values, clean, text), project=project)
        links.file(self.connection, record)
        self.note(record)
        return self._versioned(record)

    def revise(
        self,
        record: Record,
        *,
        text: str | None = None,
        fields: Mapping[str, Any] | None = None,
        status: str | None = None,
        key: str | None = None,
    ) -> Record:
        """Change a record that was read inside this change. `fields` are laid over its own."""
        return self.put(self._overlaid(record, text, fields, status, key), record)

    def amend(
        self,
        record: Record,
        *,
        text: str | None = None,
        fields: Mapping[str, Any] | None = None,
        status: str | None = None,
        key: str | None = None,
        at: str | None = None,
    ) -> Record:
        """Like `revise`, for a kind's running fields. It leaves no version and no change, so it blocks no undo.

        `at` is when it happened, if that was earlier than now.
        """
        running = LAYOUTS[record.kind].running
        if not running or (fields or {}).keys() - running or FORGOTTEN in (status, record.status):
            raise ValueError(f"Only the running fields of a live {record.kind} can be amended: {running}")
        wanted = self._overlaid(record, text, fields, status, key)
        if wanted == record and at in (None, record.updated_at):
            self.rely_on([record.uuid])
            return record
        self.hold(record.project, record.author)
        self.take_revision()
        # Vectors are made anew when the number rises, so a new text takes one, which no version will have.
        return self._update(replace(wanted, version=record.version + (wanted.text != record.text)), record, at)

    def put(self, wanted: Record, current: Record) -> Record:
        """Give a record exactly this text, fields, status and key, unless it has them already."""
        if wanted == current:
            self.rely_on([current.uuid])
            return current
        self.hold(current.project, current.author)
        self.begin()
        if current.kind in LAYOUTS and LAYOUTS[current.kind].running:
            # The last version takes in its amendments, since undoing this write must bring them back.
            self._write(
                "UPDATE versions SET status = ?, key = ?, fields = ?, text = ? "
                "WHERE record = ? AND version = (SELECT MAX(version) FROM versions WHERE record = ?)",
                (*_content(current), current.seq, current.seq),
            )
        record = self._update(replace(wanted, version=current.version + 1), current)
        self.note(record, current)
        return self._versioned(record)

    def note(self, record: Record, earlier: Record | None = None) -> None:
        """In a step of a job, enter a write in its journal. Without `earlier`, the record is new."""
        if self.journal is not None:
            first = JobWrite(0, earlier.version, earlier.updated_at) if earlier else JobWrite(0, 0, "")
            self.journal[record.seq] = self.journal.get(record.seq, first)._replace(version=record.version)

    def rely_on(self, uuids: Sequence[str]) -> None:
        """These hold what the caller wanted to write. If an unfinished job wrote that, it must outlast a rollback.

        A record that the job forgot is the exception: the caller wants it to be here, so a rollback brings it back.
        """
        if uuids and self.journal is None:
            named = f"SELECT seq FROM records WHERE uuid IN ({placeholders(uuids)})"
            self._write(
                f"DELETE FROM job_writes WHERE record IN ({named}) "
                "AND (earlier_version = 0 OR (SELECT status FROM records WHERE seq = record) != ?)",
                (*uuids, FORGOTTEN),
            )

    def _overlaid(
        self, record: Record, text: str | None, fields: Mapping[str, Any] | None, status: str | None, key: str | None
    ) -> Record:
        return replace(
            record,
            text=record.text if text is None else redact_text(text, self.redacted),
            fields=record.fields | self._redacted(fields or {}, record),
            status=status or record.status,
            key=record.key if key is None else key,
        )

    def _redacted(self, fields: Mapping[str, Any], record: Record) -> dict[str, Any]:
        """Skips the items that a growing list takes over from the record, since they were redacted when stored."""
        lists = {name: value for name, value in fields.items() if isinstance(record.fields.get(name), list)}
        lists = {name: value for name, value in lists.items() if isinstance(value, list)}
        clean: dict[str, Any] = redact({name: [] if name in lists else fields[name] for name in fields}, self.redacted)
        for name, items in lists.items():
            stored = set(map(id, record.fields[name]))
            clean[name] = [item if id(item) in stored else redact(item, self.redacted) for item in items]
        return clean

    def _update(self, wanted: Record, current: Record, at: str | None = None) -> Record:
        at = at or self.at
        record = replace(wanted, revision=self.revision, updated_at=at)
        if not self.connection.run(
            "UPDATE records SET status = ?, key = ?, fields = ?, text = ?, version = ?, revision = ?, updated_at = ? "
            "WHERE seq = ? AND version = ? AND revision = ?",
            (*_content(record), record.version, self.revision, at, record.seq, current.version, current.revision),
        ):
            raise ToolError("upstream_error", f"{record.id} changed while it was being written. Try again.")
        links.file(self.connection, record, current)
        return record

    def _versioned(self, record: Record) -> Record:
        self._write(
            "INSERT INTO versions (record, version, change, status, key, fields, text) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (record.seq, record.version, self.number, *_content(record)),
        )
        return record

    def continue_from(self, change_id: str) -> None:
        """Add to the change of an earlier transaction, unless that has been undone or purged since."""
        sql = (
            "SELECT number FROM changes WHERE number = ? AND undone_by IS NULL AND (project, author, tool) = (?, ?, ?)"
        )
        own = self.scope.project, self.scope.author, self.tool  # a laptop names the change that it continues
        for (number,) in self.connection.rows(sql, (number_in("change", change_id), *own)):
            self.number = number

    def backdate(self, at: str) -> None:
        """For a write that has waited: when its event happened. Empty is now, and so is a time yet to come."""
        self.at = min(at or self.at, self.at)

    def take_revision(self) -> None:
        self._next_numbers()

    def next_id(self, kind: str) -> str:
        """For a record that this change is about to add."""
        return short_id(kind, self.begin(kind)[kind])

    def begin(self, *counters: str) -> dict[str, int]:
        """Give the change its number, unless it has one, and advance these counters with it."""
        if self.number is not None:
            return self._next_numbers(*counters)
        numbers = self._next_numbers("change", *counters)
        self.number, scope = numbers["change"], self.scope
        self._write(
            "INSERT INTO changes (number, uuid, tool, project, author, session, at) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (self.number, new_uuid(), self.tool, scope.project, scope.author, scope.session, self.at),
        )
        return numbers

    def _next_numbers(self, *counters: str) -> dict[str, int]:
        """The first call also takes the revision."""
        connection = self.connection
        if self.revision:
            return {counter: next_number(connection, counter) for counter in counters}
        if isinstance(connection, ProjectWrite):
            numbers = connection.next_numbers(["revision", *counters], follower=(mark := links.mark()))
            self.found_unfiled_links = mark not in numbers
        else:
            numbers = {counter: next_number(connection, counter) for counter in ("revision", *counters)}
            links.catch_up(connection, numbers["revision"])
        self.revision = numbers["revision"]
        return numbers

    def _write(self, sql: str, params: Params) -> None:
        """Without a round trip of its own."""
        self.connection.run_many(sql, [params])


def insert_record(connection: Connection, values: Params) -> int:
    """Takes the `COLUMNS` after `seq`, and returns that."""
    sql = f"INSERT INTO records ({COLUMNS.removeprefix('seq, ')}) VALUES ({placeholders(values)})"
    return written_number(connection, sql, values, "seq", "records WHERE uuid = ?", values[0])


def encode_fields(fields: Mapping[str, Any]) -> str:
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))


def _content(record: Record) -> tuple[str, str, str, str]:
    return record.status, record.key, encode_fields(record.fields), record.text


@contextmanager
def open_change(
    database: Database, scope: Scope, tool: str, whole_store: bool = False, synced: bool = True
) -> Iterator[Change]:
    """Without `whole_store`, it can write only the records that its scope sees, and other projects may not wait.

    Without `synced`, a local store doesn't wait for the disk. The next commit that does covers this one too.
    """
    if not (synced or database.shared):
        transaction = database.writing(durable=False)
    else:
        transaction = database.writing() if whole_store else database.writing_in(scope.project)
    with transaction as connection:
        # Another process may have renamed the project while this one waited for the lock.
        name = connection.project if isinstance(connection, ProjectWrite) else current_name(connection, scope.project)
        yield (change := Change(connection, replace(scope, project=name), tool))
    if change.found_unfiled_links:
        # They may be any project's. While the store is too busy for this, readers work them out.
        with suppress(ToolError), database.writing(wait_s=_LINKING_WAIT_S) as connection:
            links.fill(connection)
