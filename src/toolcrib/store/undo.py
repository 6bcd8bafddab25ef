"""Reverting a change. The reversal is itself a change, so it can be undone too."""

from dataclasses import replace
from itertools import pairwise

from toolcrib.core.errors import ToolError
from toolcrib.store import jobs, links, proposals
from toolcrib.store.changes import Change
from toolcrib.store.database import Reader
from toolcrib.store.layouts import LAYOUTS, number_in, short_id
from toolcrib.store.purge import in_any_project
from toolcrib.store.records import COLUMNS, FORGOTTEN, Record, Records, Scope, Version


def is_small(reader: Reader, change_id: str) -> bool:
    """Whether a change can be undone in one transaction."""
    sql = "SELECT 1 FROM versions WHERE change IN (SELECT number FROM changes WHERE number = ? OR uuid = ?)"
    return len(reader.rows(f"{sql} LIMIT {jobs.SMALL + 1}", _names(change_id))) <= jobs.SMALL


def undo(records: Records, job: jobs.Job, change_id: str, by_person: bool = False) -> list[Record]:
    """Put each record that a change touched back as it was. One that it created becomes forgotten."""
    number, size, touched = _find(records, change_id, by_person)
    name = short_id("change", number)
    _refuse_unless_in_force(records.reader, number)
    planned = [(record, _before(records, record, name)) for record in touched]
    restored = []
    for change, chunk in job.chunks(planned):
        current = {each.uuid: each for each in in_any_project(change.reader, [record.uuid for record, _ in chunk])}
        for record, wanted in chunk:
            if (now := current.get(record.uuid)) == record:
                restored.append(change.put(wanted, record))
            elif now:
                _refuse_unless_in_force(change.reader, number)
                restored.append(change.put(_before(change, now, name), now))
    change = job.last_step()
    _refuse_unless_in_force(change.reader, number)
    if _size(change.reader, number) > size:
        raise ToolError("invalid_arguments", f"Can't undo {name}: it is still being written. Wait until it ends.")
    _refuse_dangling_links(change, name, [record for record in restored if record.status == FORGOTTEN], number)
    proposals.follow_undo(change.connection, number)
    # Undoing an undo puts the first change back in force.
    change.connection.run("UPDATE changes SET undone_by = NULL WHERE undone_by = ?", (number,))
    change.connection.run("UPDATE changes SET undone_by = ? WHERE number = ?", (change.number, number))
    return restored


def reaches_beyond(view: Records, change_id: str) -> bool:
    """Whether a change wrote records that this view doesn't see, as a person's import can."""
    visible, scope = view.visible()
    sql = (
        "SELECT 1 FROM changes JOIN versions ON change = number JOIN records ON seq = record "
        f"WHERE (number = ? OR changes.uuid = ?) AND NOT {visible} LIMIT 1"
    )
    return bool(view.reader.rows(sql, (*_names(change_id), *scope)))


def changes_in_force(reader: Reader, scope: Scope) -> list[tuple[str, str]]:
    """The id and tool of each change of this session that has not been undone, newest first."""
    rows = reader.rows(
        "SELECT number, tool FROM changes WHERE session = ? AND project = ? AND undone_by IS NULL ORDER BY number DESC",
        (scope.session, scope.project),
    )
    return [(short_id("change", number), tool) for number, tool in rows]


def _names(change_id: str) -> tuple[int, str]:
    return number_in("change", change_id) or 0, change_id.strip().lower()


def _size(reader: Reader, number: int) -> int:
    return int(reader.rows("SELECT COUNT(*) FROM versions WHERE change = ?", (number,))[0][0])


def _find(records: Records, change_id: str, by_person: bool) -> tuple[int, int, list[Record]]:
    """The change's number, how many versions it has written, and their records."""
    reader, scope = records.reader, records.scope
    sql = "SELECT number, project, author FROM changes WHERE number = ? OR uuid = ?"
    for number, project, author in reader.rows(sql, _names(change_id)):
        size = _size(reader, number)
        if by_person and (project, author) == (scope.project, scope.author):
            # A person's import may have restored records of other projects too.
            sql = f"SELECT {COLUMNS} FROM records WHERE seq IN (SELECT record FROM versions WHERE change = ?)"
            if own := reader.rows(f"{sql} ORDER BY seq", (number,)):
                return number, size, [Record.from_row(row) for row in own]
        seqs = {seq for (seq,) in reader.rows("SELECT record FROM versions WHERE change = ?", (number,))}
        touched = records.by_seq(sorted(seqs))
        if seqs and len(touched) == len(seqs):
            return number, size, list(touched.values())
    raise ToolError(
        "not_found", f"This project has no change '{change_id[:80]}'. A record's history lists its changes."
    )


def _refuse_unless_in_force(reader: Reader, number: int) -> None:
    name = short_id("change", number)
    for (undone_by,) in reader.rows("SELECT undone_by FROM changes WHERE number = ? AND undone_by > 0", (number,)):
        raise ToolError("invalid_arguments", f"{name} was already undone by {short_id('change', undone_by)}.")
    if jobs.is_unfinished(reader, number):
        raise ToolError("invalid_arguments", f"Can't undo {name}: it is still being written. Wait until it ends.")


def _before(records: Records, record: Record, name: str) -> Record:
    history = records.history(record, first=0)
    own = [index for index, version in enumerate(history) if version.change_id == name]
    written, earlier = history[own[-1]], history[own[0] - 1] if history[own[0]].version > 1 else None
    layout = LAYOUTS.get(record.kind)
    running = set(layout.running if layout else ())
    derive = layout.text if layout and running else None
    differing = {each for each in written.fields if earlier and earlier.fields.get(each) != written.fields[each]}
    # Running fields stay as they are now, unless they are all that this change wrote.
    kept = running - differing if differing <= running else running

    if kept == running:
        # A later count may have moved the status too, as when a resolved error recurs.
        later_ones = [now for was, now in pairwise(history[own[-1] :]) if not _only_counts(was, now, running)]
        history = history[: own[-1] + 1] + later_ones

    def edited(version: Version) -> tuple[object, ...]:
        fields = {field: value for field, value in version.fields.items() if field not in kept}
        return fields, version.status, None if derive else version.text

    if (today := edited(history[-1])) != edited(written):
        # The first version with today's content: any after it only undid their way back to it.
        later = next(version.change_id for version in history[own[-1] + 1 :] if edited(version) == today)
        raise _depended_on(name, f"{later} changed {record.id} afterwards")
    if earlier is None:
        return replace(record, status=FORGOTTEN)
    amended = {each for each in running if record.fields.get(each) != written.fields.get(each)}
    fields = earlier.fields | {each: record.fields[each] for each in (kept | amended) & record.fields.keys()}
    text = derive(fields) if derive and fields != earlier.fields else earlier.text
    return replace(record, text=text, fields=fields, status=earlier.status, key=earlier.key)


def _only_counts(was: Version, now: Version, running: set[str]) -> bool:
    differing = {each for each in now.fields if was.fields.get(each) != now.fields[each]}
    return bool(differing) and differing <= running and FORGOTTEN not in (was.status, now.status)


def _refuse_dangling_links(change: Change, name: str, gone: list[Record], number: int) -> None:
    ids = {record.uuid: record.id for record in gone}
    needed = [(layout.name, link) for layout in LAYOUTS.values() for link in layout.links if link.needs_target]
    for kind, link in needed:
        for holder in links.holders(change, link.relation, ids, [kind]):
            since = "SELECT 1 FROM versions WHERE record = ? AND change > ? LIMIT 1"
            if holder.status != FORGOTTEN and change.reader.rows(since, (holder.seq, number)):
                target = min(ids[uuid] for uuid in link.targets(holder.fields) if uuid in ids)
                raise _depended_on(name, f"{holder.id} was later {link.relation.replace('_', ' ')} {target}")


def _depended_on(name: str, reason: str) -> ToolError:
    return ToolError("invalid_arguments", f"Can't undo {name}: {reason}. Undo that change first.")
