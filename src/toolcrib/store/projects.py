"""Keeps a project's records with it through a move or a first remote."""

import socket
from pathlib import Path

from toolcrib.store.database import Connection, Database, Reader, next_number
from toolcrib.store.layouts import LAYOUTS
from toolcrib.store.places import LOCAL_PREFIX, Place
from toolcrib.store.records import PRIVATE_SIGN, Records

_OF_PROJECT = "(project = ? OR project = ? || author)"  # its shared records, and each author's private ones


def current_name(reader: Reader, project: str) -> str:
    """What a project is called now. A running process may still know it by an earlier name."""
    rows = reader.rows("SELECT project FROM aliases WHERE alias = ?", (project,))
    return str(rows[0][0]) if rows else project


def checkouts(records: Records) -> list[str]:
    """The folders in which the project has been seen, on any machine."""
    return [
        path
        for (path,) in records.reader.rows("SELECT path FROM checkouts WHERE project = ?", (records.scope.project,))
    ]


def settle(database: Database, place: Place) -> str:
    """The project of a place, after bringing over what was stored under its earlier identity."""
    # In a user's own file the machine is left out, because a laptop's name changes with its network.
    machine = socket.gethostname() if database.shared else ""
    path = place.anchor.as_posix()
    earlier, known = _earlier_project(database, machine, place)
    project = place.identity
    if place.origin:
        project = current_name(database, project)
    elif earlier and not earlier.startswith(LOCAL_PREFIX):
        project = earlier  # its remote was removed
    if known and earlier == project:
        return project
    remember = [
        ("DELETE FROM aliases WHERE alias = ?", (project,)),
        (
            "INSERT INTO checkouts (machine, path, stamp, project) VALUES (?, ?, ?, ?) "
            "ON CONFLICT (machine, path) DO UPDATE SET stamp = excluded.stamp, project = excluded.project",
            (machine, path, place.stamp, project),
        ),
    ]
    if earlier and earlier != project and earlier.startswith(LOCAL_PREFIX):
        with database.writing() as connection:
            _rename(connection, earlier, project, place)
            for statement in remember:
                connection.run(*statement)
    else:
        database.defer(*remember)
    return project


def _earlier_project(reader: Reader, machine: str, place: Place) -> tuple[str | None, bool]:
    """The project that this folder had when last seen, and whether the folder itself is as it was then."""
    rows = reader.rows(
        "SELECT path, stamp, project FROM checkouts WHERE machine = ? AND (path = ? OR stamp = ?)",
        (machine, place.anchor.as_posix(), place.stamp if place.stamp.isdigit() else None),
    )
    for path, stamp, project in rows:
        if Path(path) == place.anchor and stamp in (place.stamp, ""):
            return project, stamp == place.stamp
    moved = (project for path, stamp, project in rows if stamp == place.stamp and not Path(path).exists())
    return next(moved, None), False


def _rename(connection: Connection, old: str, new: str, place: Place) -> None:
    revision = next_number(connection, "revision")
    for (path,) in connection.rows("SELECT path FROM checkouts WHERE project = ?", (old,)):
        if not Path(path).exists():
            _move_keys(connection, old, Path(path), place.anchor)
    connection.run(
        f"UPDATE records SET project = ? || SUBSTR(project, {len(old) + 1}), revision = ? WHERE {_OF_PROJECT}",
        (new, revision, old, old + PRIVATE_SIGN),
    )
    for table in ("changes", "proposals", "audit", "aliases", "checkouts"):
        connection.run(f"UPDATE {table} SET project = ? WHERE project = ?", (new, old))
    connection.run(
        "INSERT INTO aliases (alias, project) VALUES (?, ?) ON CONFLICT (alias) DO UPDATE SET project = ?",
        (old, new, new),
    )


def _move_keys(connection: Connection, project: str, old: Path, new: Path) -> None:
    """Some kinds' keys end with a worktree's path."""
    sql = f"SELECT seq, key FROM records WHERE kind = ? AND {_OF_PROJECT}"
    for layout in (layout for layout in LAYOUTS.values() if layout.keyed_by == "worktree"):
        for seq, key in connection.rows(sql, (layout.name, project, project + PRIVATE_SIGN)):
            author, _, worktree = key.partition("\n")
            if Path(worktree) == old:
                moved = layout.owner_key(author, str(new))
                connection.run("UPDATE records SET key = ? WHERE seq = ?", (moved, seq))
                connection.run("UPDATE versions SET key = ? WHERE record = ?", (moved, seq))
