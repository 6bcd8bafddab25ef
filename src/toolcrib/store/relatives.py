"""The store's projects as a person sees them, and the ones that may hold this checkout's records under another name."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from toolcrib.store.database import Reader
from toolcrib.store.listing import project_names
from toolcrib.store.places import LOCAL_PREFIX, host_name
from toolcrib.store.projects import COLUMNS, OF_PROJECT, Checkout
from toolcrib.store.records import COLUMNS as RECORD_COLUMNS
from toolcrib.store.records import FORGOTTEN, PRIVATE_SIGN, Record, Records

_SEEN = f"SELECT machine, {COLUMNS} FROM checkouts UNION ALL SELECT machine, {COLUMNS} FROM former_checkouts"
REPLACED = "was another repository in this folder"


class Relative(NamedTuple):
    project: str
    records: int
    reason: str  # follows "which"


def relatives(records: Records, session: str = "") -> list[Relative]:
    """The largest first. With a session, also the project that it was in before."""
    reader, project = records.reader, records.scope.project
    machines = ("", host_name())
    seen = [(machine in machines, Checkout._make(row)) for machine, *row in reader.rows(_SEEN)]
    reasons: dict[str, str] = {}
    for own in (each for is_local, each in seen if is_local and each.project == project):
        for is_local, other in seen:
            is_open = other.project != project and reasons.get(other.project) != REPLACED
            if is_open and (reason := _reason(own, other, is_local)):
                reasons[other.project] = reason
    sql = "SELECT project FROM changes WHERE session = ? UNION SELECT project FROM session_state WHERE session = ?"
    for (other,) in reader.rows(sql, (session, session)) if session else ():
        if other != project:
            reasons.setdefault(other, "this session was in before")
    found = [Relative(name, count(reader, name, records.scope.author), reason) for name, reason in reasons.items()]
    return sorted((each for each in found if each.records), key=lambda each: -each.records)


def _reason(own: Checkout, other: Checkout, is_local: bool) -> str:
    path, others = PurePosixPath(own.path), PurePosixPath(other.path)
    if is_local and path == others:
        return (
            "was this folder's name before"
            if own.stamp in (other.stamp, "") or own.origin == other.origin != ""
            else REPLACED
        )
    if len(own.first_commit) > 1 and own.first_commit == other.first_commit:
        return "has the same first commit"
    if is_local and other.stamp and path.is_relative_to(others / ".git" / "modules" if own.stamp else others):
        return "holds this submodule" if own.stamp else "is a repository around this folder"
    if is_local and not (own.stamp or other.stamp) and path.name == others.name and not Path(other.path).exists():
        return "was a folder of this name that is gone"
    is_remote = not (own.project.startswith(LOCAL_PREFIX) or other.project.startswith(LOCAL_PREFIX))
    if is_remote and not other.first_commit and own.project.partition("/")[2] == other.project.partition("/")[2] != "":
        return "differs only in its host"
    return ""


def count(reader: Reader, project: str, author: str) -> int:
    """The live records that this author can see."""
    sql = "SELECT COUNT(*) FROM records WHERE version > 0 AND project IN (?, ?) AND status != ?"
    return int(reader.rows(sql, (project, f"{project}{PRIVATE_SIGN}{author}", FORGOTTEN))[0][0])


def overview(reader: Reader, author: str, current: str) -> Iterator[dict[str, Any]]:
    """Each project that holds a record, and the current one."""
    for name in sorted({*project_names(reader), current}):
        yield {
            "project": name,
            "current": name == current,
            "records": count(reader, name, author),
            "last_change": reader.rows("SELECT MAX(at) FROM changes WHERE project = ?", (name,))[0][0],
            "folders": folders(reader, name),
            "earlier_names": [
                alias for (alias,) in reader.rows("SELECT alias FROM aliases WHERE project = ? ORDER BY 1", (name,))
            ],
        }


def folders(reader: Reader, project: str) -> list[str]:
    """Where it is checked out on this machine, or was."""
    sql = "SELECT path FROM checkouts WHERE project = ? AND machine IN ('', ?) ORDER BY path"
    return [path for (path,) in reader.rows(sql, (project, host_name()))]


def keyed_records(reader: Reader, project: str) -> list[Record]:
    """Its live records that have a key, with every author's private ones."""
    sql = f"SELECT {RECORD_COLUMNS} FROM records WHERE {OF_PROJECT} AND key != '' AND status != ? ORDER BY seq"
    return [Record.from_row(row) for row in reader.rows(sql, (project, project + PRIVATE_SIGN, FORGOTTEN))]


def total(reader: Reader, project: str) -> int:
    return int(reader.rows(f"SELECT COUNT(*) FROM records WHERE {OF_PROJECT}", (project, project + PRIVATE_SIGN))[0][0])
