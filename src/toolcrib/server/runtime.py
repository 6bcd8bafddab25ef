"""What one process holds between calls: its settings, its place, the store and shared resources."""

import os
import sys
import zlib
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from toolcrib.clients import session_in_environment
from toolcrib.core.caller import Caller
from toolcrib.core.environment import variables
from toolcrib.core.errors import ToolError
from toolcrib.core.extras import missing_extra
from toolcrib.core.ids import new_uuid
from toolcrib.core.inventory import ToolSpec
from toolcrib.core.patterns import lazy_pattern
from toolcrib.core.settings import Settings, load_settings, tightened_by_project
from toolcrib.core.shared import Host, Shared
from toolcrib.kinds import KINDS
from toolcrib.kinds.memory import MEMORY
from toolcrib.store.database import Database, Reader
from toolcrib.store.places import Place, locate, normalise_origin
from toolcrib.store.projects import current_name, settle
from toolcrib.store.records import Scope
from toolcrib.store.spool import Spool
from toolcrib.store.sqlite.database import SqliteDatabase

if TYPE_CHECKING:
    from toolcrib.recall.service import Recall
    from toolcrib.server.team.client import Team

_Shared = TypeVar("_Shared")
STORE_FILE = "toolcrib.db"
_MEANT_FOR_A_SERVER = lazy_pattern(r"://|^postgres(ql)?:|(^|\s)(host|dbname|password)=")


class Runtime:
    def __init__(self, settings: Settings, place: Place, project_name: str | None = None) -> None:
        self.settings = settings
        self.place = place
        self.session = session_in_environment() or new_uuid()
        self.loaded_modules: set[str] = set()
        self.project_name = self._project = project_name  # the first is what was asked for, if anything
        self._worktrees = {place.root: place}
        self.tool_resources = Shared(Host(settings, place.start))  # kept apart, so that no tool can ask for ours
        self._resources = Shared(self)
        self._store = Shared(self)

    @classmethod
    def start(
        cls, flags: Mapping[str, Any] | None = None, cwd: Path | None = None, locate: Callable[[Path], Place] = locate
    ) -> "Runtime":
        """Read the settings and find the project. The store opens on first use."""
        settings = load_settings(flags)
        start, name = cwd or Path.cwd(), settings.project
        if name and (folder := _folder_named(name, start)):
            start, name = folder, None
        place = locate(start)
        return cls(tightened_by_project(settings, place.start, place.root), place, name and normalise_origin(name))

    def share(self, other: "Runtime") -> None:
        """Use another runtime's store, index and model, under this one's settings. Only the other is to be closed."""
        self._store, self._resources, self.tool_resources = other._store, other._resources, other.tool_resources
        if (self.place.anchor, self.project_name) == (other.place.anchor, other.project_name):
            self._project, self._worktrees = other._project, other._worktrees

    def heeding_capture(self) -> "Runtime":
        """Itself, or a view of it without capture if that was turned off after it started."""
        if not self.settings.capture:
            return self
        current = replace(self.settings, capture=load_settings({"home": self.settings.home}).capture)
        if tightened_by_project(current, self.place.start, self.place.root).capture:
            return self
        return self.with_settings(capture=False)

    def with_settings(self, **changed: Any) -> "Runtime":
        """A view of it for one call."""
        view = copy(self)
        view.settings = replace(self.settings, **changed)
        return view

    @cached_property
    def spool(self) -> Spool:
        """The hooks' writes that wait for this store."""
        return Spool(self.settings.home, self.store_location)

    @property
    def database(self) -> Database:
        return self._store.get(_open_store)

    @property
    def team(self) -> "Team":
        """Only on a laptop, where `settings.server` is set."""
        from toolcrib.server.team.client import Team

        return self.shared(Team)

    @property
    def store_location(self) -> str:
        if server := self.settings.server:  # only bookkeeping, such as how far each transcript has been read
            return str(self.settings.home / f"laptop-{zlib.crc32(server.encode()):08x}.db")
        return self.settings.store or str(self.settings.home / STORE_FILE)

    @property
    def store_file(self) -> Path | None:
        """None for a PostgreSQL store."""
        return _file_named(self.store_location)

    @property
    def recall(self) -> "Recall":
        return self.shared(_open_recall)

    @property
    def project(self) -> str:
        if self._project is None:
            self._project = self.place.identity if self.settings.server else settle(self.database, self.place)
        return self._project

    def local_caller(
        self, via: str, person: bool = False, session: str | None = None, place: Place | None = None
    ) -> Caller:
        """The user who started this process, in its project and mode. `place` is another of the project's worktrees."""
        place = place or self.place
        try:
            project = self.project
        except ToolError:
            project = self.place.identity  # the call itself will report what is wrong with the store
        return Caller(
            mode=self.settings.mode,
            project=project,
            author=self.settings.author or self._author(),
            session=session or self.session,
            worktree=str(place.root),
            root=place.root,
            start=place.start,
            via=via,
            person=person,
        )

    def _author(self) -> str:
        login = _login_name()
        if not self.settings.store or not _names_a_server(self.settings.store):
            return login
        from toolcrib.store.people import STOCK_LOGINS, author_for

        try:
            return author_for(self.database, login, self.settings.home) if login.lower() in STOCK_LOGINS else login
        except ToolError:
            return login  # the store doesn't open, so nothing is read or written under it

    def worktree_at(self, folder: str) -> Place | None:
        """This project's worktree that holds a folder. None for a folder outside them all."""
        if not os.path.isabs(folder) or not os.path.isdir(folder):  # noqa: PTH112, PTH117 - pathlib's raises for a long name
            return None
        inside = Path(folder).resolve()
        top = next((each for each in (inside, *inside.parents) if os.path.lexists(each / ".git")), None)
        if top is None:
            return None
        if top not in self._worktrees:
            self._worktrees[top] = locate(top)
        return found if (found := self._worktrees[top]).anchor == self.place.anchor else None

    def serves(self, spec: ToolSpec) -> bool:
        if spec.compat:
            return spec.compat in self.settings.compat
        return not self.settings.modules or spec.module in self.settings.modules or spec.module == "tools"

    def shared(self, build: Callable[["Runtime"], _Shared]) -> _Shared:
        """The process's one `build(runtime)`, made on first use. Its `close()`, if any, is called at the end."""
        return self._resources.get(build)

    def close(self) -> None:
        for resources in (self.tool_resources, self._resources, self._store):  # each may still use the later ones
            resources.close()

    def __enter__(self) -> "Runtime":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_database(location: str, create: bool = True, settings: Settings | None = None) -> Database:
    """Open a store by its PostgreSQL URL or its file's path."""

    def back_up(database: Database, reader: Reader) -> None:
        from toolcrib.store.backups import Backups

        Backups(database, settings or load_settings()).before_migration(reader)

    if not (path := _file_named(location)):
        try:
            from toolcrib.store.postgres.database import PostgresDatabase
        except ImportError as problem:
            raise missing_extra("postgres", problem) from problem
        return PostgresDatabase(location.strip(), create, back_up)
    if not create and not (path.is_file() and path.stat().st_size):
        raise ToolError("not_found", f"There is no toolcrib store at {path}.")
    return SqliteDatabase(path, back_up)


def _names_a_server(location: str) -> bool:
    return location.strip().lower().startswith(("postgresql://", "postgres://"))


def _file_named(location: str) -> Path | None:
    if _names_a_server(location):
        return None
    if _MEANT_FOR_A_SERVER.search(location):  # not quoted, since it may hold a password
        raise ToolError("unsupported", "A store is a file's path, or a URL that begins with postgresql://.")
    return Path(location).expanduser().absolute()


def _open_store(runtime: Runtime) -> Database:
    return open_database(runtime.store_location, settings=runtime.settings)


def _open_recall(runtime: Runtime) -> "Recall":
    from toolcrib.recall.service import Recall, SearchedKind  # most hooks and commands never search

    def own_scope() -> Scope:
        caller = runtime.local_caller("api")
        return Scope(current_name(runtime.database, caller.project), caller.author, "")

    kinds = [
        SearchedKind(
            name,
            by_default=kind is MEMORY,
            sequential=kind is MEMORY,
            private=kind.private,
            embedded_later=kind.embedded_later,
        )
        for name, kind in KINDS.items()
    ]
    return Recall(runtime.database, runtime.settings, kinds, own_scope)


def _folder_named(project: str, start: Path) -> Path | None:
    """`--project` takes a folder or a name. A bare word is a name, even beside a folder so called."""
    if not (project.startswith((".", "~")) or "/" in project or os.sep in project):
        return None
    folder = start / os.path.expanduser(project)  # noqa: PTH111 - pathlib's raises for an unknown user
    if os.path.isdir(folder):  # noqa: PTH112 - pathlib's raises for a long name
        return folder
    if project.startswith(("./", "../", "~")) or Path(project).is_absolute():
        print(f"toolcrib: there is no folder {folder}, so '{project}' is taken as a project's name.", file=sys.stderr)
    return None


def _login_name() -> str:
    if named := next(filter(None, map(variables().get, ("LOGNAME", "USER", "LNAME", "USERNAME"))), None):
        return named
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "user"
