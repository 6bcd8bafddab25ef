"""Tells which project a checkout is, so that its records stay with it through a move or a first remote."""

from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from toolcrib.core.errors import ToolError
from toolcrib.store.database import Connection, Database, Params, Reader, next_number
from toolcrib.store.layouts import LAYOUTS
from toolcrib.store.places import (
    LOCAL_PREFIX,
    NO_COMMIT,
    UNKNOWN_COMMIT,
    Place,
    first_commit,
    has_commit,
    host_name,
    locate,
    stamp_at,
)
from toolcrib.store.records import PRIVATE_SIGN, Records

OF_PROJECT = "(project = ? OR project = ? || author)"  # its shared records, and each author's private ones
# Every table that names a project, but for `records`. Where the project is part of the key, the rest of that key.
NAMING_A_PROJECT: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("changes", "proposals", "audit", "aliases", "checkouts", "showings"), ()),
    "former_checkouts": ("machine", "path"),
    "session_state": ("session", "name"),
    "command_times": ("command",),
    "marks": ("author", "name"),
}


class Checkout(NamedTuple):
    """A folder as it was last seen."""

    path: str
    stamp: str
    origin: str
    first_commit: str  # empty in a row from an earlier release
    project: str


COLUMNS = ", ".join(Checkout._fields)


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
    """The project of a place. For one that is as it was last seen, this is one query."""
    # In a user's own file the machine is left out, because a laptop's name changes with its network.
    machine, path = host_name() if database.shared else "", place.anchor.as_posix()
    here = next(iter(_checkouts(database, "checkouts", "machine = ? AND path = ?", (machine, path))), None)
    if here and not place.stamp and (place.anchor / ".git").exists():
        return here.project  # git is missing or failed, which says nothing of the repository
    is_same = bool(here and _is_same_repository(here, place))
    if here and is_same and (here.stamp, here.origin) == (place.stamp, place.origin or "") and here.first_commit:
        if here.first_commit == NO_COMMIT and place.stamp and (first := first_commit(place)) != NO_COMMIT:
            database.defer(_remembering("checkouts", machine, here._replace(first_commit=first)))
        return here.project
    moved = None if here and is_same and here.stamp else _moved_here(database, machine, place)
    earlier = moved or (here if is_same else None)
    project = _name(database, place, earlier, is_replacing=bool(here) and here is not earlier)
    now = Checkout(path, place.stamp, place.origin or "", first_commit(place), project)
    remember = [_remembering("checkouts", machine, now)]
    is_renamed = bool(earlier and earlier.project != project and earlier.project.startswith(LOCAL_PREFIX))
    if here and here.project != project and not (is_renamed and here is earlier):
        remember.append(_remembering("former_checkouts", machine, here))
    if not (earlier and (is_renamed or moved)):
        database.defer(*remember)
        return project
    try:
        with database.writing() as connection:
            for statement in remember:
                connection.run(*statement)
            if moved:
                move_keys(connection, earlier.project, Path(moved.path), place.anchor)
            if is_renamed:
                rename(connection, earlier.project, project)
    except ToolError:  # its records can still be read, and the next start tries again
        return earlier.project if is_renamed else project
    return project


def _is_same_repository(seen: Checkout, place: Place) -> bool:
    is_known = seen.first_commit not in ("", NO_COMMIT, UNKNOWN_COMMIT)
    if not seen.stamp or (seen.stamp == place.stamp and (place.stamp.isdigit() or not is_known)):
        return True  # or the folder that it was made in
    if seen.stamp.isdigit() and _is_beside(place.anchor, seen.stamp):
        return False
    # A copy or a fresh clone has another stamp, and the same history.
    return has_commit(place, seen.first_commit) if is_known else seen.first_commit != NO_COMMIT


def _is_beside(folder: Path, stamp: str) -> bool:
    try:
        return any(stamp_at(each) == stamp for each in folder.parent.iterdir())
    except OSError:
        return False


def _moved_here(reader: Reader, machine: str, place: Place) -> Checkout | None:
    if not place.stamp.isdigit():
        return None
    same = "machine = ? AND stamp = ?", (machine, place.stamp)
    seen = _checkouts(reader, "checkouts", *same) or _checkouts(reader, "former_checkouts", *same)
    gone = (each for each in seen if Path(each.path) == place.anchor or stamp_at(Path(each.path)) != place.stamp)
    # Unpacking an archive can give two repositories one stamp.
    return next((each for each in gone if len(each.first_commit) < 2 or has_commit(place, each.first_commit)), None)


def _name(database: Database, place: Place, earlier: Checkout | None, is_replacing: bool) -> str:
    if place.origin and not place.origin.startswith(LOCAL_PREFIX):
        return current_name(database, place.origin)
    if place.origin:
        if earlier and (earlier.origin == place.origin or not earlier.first_commit):
            return earlier.project
        source = Path(place.origin.split(":", 2)[2])
        is_checkout = (source / ".git").exists()
        return (
            settle(database, replace(locate(source), origin=None))
            if is_checkout
            else current_name(database, place.origin)
        )
    if earlier and not (Path(earlier.path) != place.anchor and _is_named_after(earlier)):
        return earlier.project
    if not (earlier or is_replacing):
        return current_name(database, place.identity)
    names = (place.identity if number == 1 else f"{place.identity}~{number}" for number in count(1))
    return next(name for name in names if not _is_taken(database, name))


def _is_named_after(checkout: Checkout) -> bool:
    name = checkout.project
    return name.startswith(LOCAL_PREFIX) and checkout.path in (path := name.split(":", 2)[-1], path.rpartition("~")[0])


def _is_taken(reader: Reader, name: str) -> bool:
    held = " UNION ALL ".join(f"SELECT 1 FROM {table} WHERE project = ?" for table in ("checkouts", "former_checkouts"))
    return bool(reader.rows(f"{held} UNION ALL SELECT 1 FROM aliases WHERE alias = ?", (name,) * 3))


def _checkouts(reader: Reader, table: str, condition: str, params: Params) -> list[Checkout]:
    return [Checkout._make(row) for row in reader.rows(f"SELECT {COLUMNS} FROM {table} WHERE {condition}", params)]


def _remembering(table: str, machine: str, checkout: Checkout) -> tuple[str, Params]:
    key = "machine, path" if table == "checkouts" else "machine, path, project"
    assigned = ", ".join(f"{name} = excluded.{name}" for name in Checkout._fields[1:])
    insert = f"INSERT INTO {table} (machine, {COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)"
    return f"{insert} ON CONFLICT ({key}) DO UPDATE SET {assigned}", (machine, *checkout)


def rename(connection: Connection, old: str, new: str) -> None:
    """Everything of one project becomes another's, and its name leads there from now on."""
    revision = next_number(connection, "revision")
    connection.run(
        f"UPDATE records SET project = ? || SUBSTR(project, {len(old) + 1}), revision = ? WHERE {OF_PROJECT}",
        (new, revision, old, old + PRIVATE_SIGN),
    )
    connection.run("DELETE FROM aliases WHERE alias IN (?, ?)", (old, new))
    for table, key in NAMING_A_PROJECT.items():
        if key:
            clash = " AND ".join(f"other.{name} = {table}.{name}" for name in key)
            held = f"SELECT 1 FROM {table} other WHERE other.project = ? AND {clash}"
            connection.run(f"DELETE FROM {table} WHERE project = ? AND EXISTS ({held})", (old, new))
        connection.run(f"UPDATE {table} SET project = ? WHERE project = ?", (new, old))
    connection.run("INSERT INTO aliases (alias, project) VALUES (?, ?)", (old, new))


def move_keys(connection: Connection, project: str, old: Path, new: Path) -> None:
    """Some kinds' keys end with a worktree's path."""
    sql = f"SELECT seq, key FROM records WHERE kind = ? AND {OF_PROJECT}"
    for layout in (layout for layout in LAYOUTS.values() if layout.keyed_by == "worktree"):
        for seq, key in connection.rows(sql, (layout.name, project, project + PRIVATE_SIGN)):
            author, _, worktree = key.partition("\n")
            if Path(worktree) == old:
                moved = layout.owner_key(author, str(new))
                connection.run("UPDATE records SET key = ? WHERE seq = ?", (moved, seq))
                connection.run("UPDATE versions SET key = ? WHERE record = ?", (moved, seq))
