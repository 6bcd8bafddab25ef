"""What a tool is handed. A `read_` tool's context has no way to write.

It keeps neither the process nor the store in an attribute. Closures hold them, and each does one narrow thing.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from types import FunctionType, SimpleNamespace
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, cast

import toolcrib.kinds  # noqa: F401 - registers the kinds with the store
from toolcrib.access.files import Files
from toolcrib.access.reach import Reach
from toolcrib.core.errors import ToolError
from toolcrib.store import commands, jobs, showings
from toolcrib.store.changes import Change, open_change
from toolcrib.store.pacing import Pace
from toolcrib.store.places import checked_out
from toolcrib.store.records import Records, Scope
from toolcrib.store.sessions import SessionState, take_receipt

if TYPE_CHECKING:
    from toolcrib.core.caller import Caller
    from toolcrib.core.inventory import ToolSpec
    from toolcrib.core.settings import Settings
    from toolcrib.core.shared import Host, Shared
    from toolcrib.recall.service import Recall
    from toolcrib.store.database import Database, Params, Reader, Row

_T = TypeVar("_T")
# Surrounds what a tool does in a change, so that its checks and writes belong to the same transaction.
Guard = Callable[[Change], AbstractContextManager[object]]


class TeamServer(Protocol):
    """A laptop's way to the team's store. See server/team/."""

    def look_up(self, ctx: ReadContext, name: str, arguments: dict[str, Any]) -> Any: ...

    def write(self, ctx: WriteContext, name: str, arguments: dict[str, Any]) -> tuple[Any, str | None]: ...

    def post(self, ctx: WriteContext, name: str, contents: dict[str, Any]) -> None: ...


class Process(Protocol):
    """What a context is made from."""

    settings: Settings
    loaded_modules: set[str]
    tool_resources: Shared[Host]

    @property
    def database(self) -> Database: ...

    @property
    def recall(self) -> Recall: ...

    @property
    def team(self) -> TeamServer: ...

    def serves(self, spec: ToolSpec) -> bool: ...


@dataclass
class Control:
    """An interface's hold on a running call."""

    cancelled: threading.Event = field(default_factory=threading.Event)
    progress: tuple[float, float | None, str] = (0, None, "")  # the latest report: done, total, message


@dataclass
class Extras:
    """What a call adds to its reply, besides the result."""

    notices: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    images: list[bytes] = field(default_factory=list)
    change_id: str | None = None
    has_met_a_job: bool = False  # one that was unfinished when the call began
    violations: int = 0  # what the verifier found, for the audit log


class ReadContext:
    may_write = False

    def __init__(self, process: Process, caller: Caller, tool_name: str, control: Control, extras: Extras) -> None:
        self.settings = process.settings
        self.caller = caller
        self.tool_name = tool_name
        self.scope = Scope(caller.project, caller.author, caller.session)
        self.loaded_modules = frozenset(process.loaded_modules)
        # This project's records and the author's global ones.
        self.records = Records(_queries_only(process), self.scope)
        # Bookkeeping that lasts for the session, shared with its hook processes.
        self.session_state = _sealed(SessionState(process.database, caller.project, caller.session))
        # Answers that are costly to work out again, such as git's. All the project's sessions share them.
        self.project_state = _sealed(SessionState(process.database, caller.project, ""))
        # On a laptop the records are on the team's server, and the store here has only this machine's bookkeeping.
        self.on_laptop = bool(self.settings.server)
        self._look_up: Callable[..., Any] = lambda *question: process.team.look_up(*question)
        self._control = control
        self._extras = extras
        self._recall: Callable[[], Recall] = lambda: _sealed(process.recall)
        self._serves = _hidden(process.serves)
        self._shared = _hidden(process.tool_resources.get)
        self._note_showing = _hidden(partial(showings.note, process.database, self.scope))
        self._store_bytes = _hidden(process.database.size_bytes)
        self._note_command = _hidden(partial(commands.note_run, process.database, caller.project))

    @cached_property
    def recall(self) -> Recall:
        return self._recall()

    def shared(self, build: Callable[[Host], _T]) -> _T:
        """The process's one `build(host)`, made on first use. Its `close()`, if any, is called at the end."""
        return cast(_T, self._shared(build))

    def serves(self, spec: ToolSpec) -> bool:
        return bool(self._serves(spec))

    def note_showing(self, showing: showings.Showing) -> None:
        """Bookkeeping: what a hook said."""
        self._note_showing(showing)

    def showings(self) -> list[showings.Showing]:
        """What hooks have said in this session."""
        return showings.of_session(self.records, self.caller.client_session)

    def ask_team(self, name: str, /, **arguments: Any) -> Any:
        """On a laptop: one of the look-ups of the team's server."""
        return self._look_up(self, name, arguments)

    def store_bytes(self) -> int:
        return int(self._store_bytes())

    def note_command(self, argv: Sequence[str], duration_ms: float) -> None:
        """Bookkeeping: how long one of the agent's shell commands took."""
        self._note_command(argv, duration_ms)

    @cached_property
    def reach(self) -> Reach:
        """The terms on which this call may touch files and the network."""
        return Reach(
            self.settings,
            self.caller,
            self.may_write,
            self._extras.warnings,
            self.notice,
            self.check_cancelled,
        )

    @cached_property
    def files(self) -> Files:
        return Files(self.reach)

    @property
    def has_met_a_job(self) -> bool:
        return self._extras.has_met_a_job

    @property
    def notices(self) -> tuple[str, ...]:
        return tuple(self._extras.notices)

    def notice(self, text: str) -> None:
        """Tell the caller something worth knowing, such as that the answer is degraded."""
        if text not in self._extras.notices:
            self._extras.notices.append(text)

    def attach_image(self, png: bytes) -> None:
        self._extras.images.append(png)

    def progress(self, done: float, total: float | None = None, message: str = "") -> None:
        """Report progress. This is also where a cancelled call stops."""
        self.check_cancelled()
        self._control.progress = (done, total, message)

    def check_cancelled(self) -> None:
        if self._control.cancelled.is_set():
            raise ToolError("timeout", "The call was cancelled.")


class _MadeAlready(Exception):
    pass


class WriteContext(ReadContext):
    may_write = True

    def __init__(
        self,
        process: Process,
        caller: Caller,
        tool_name: str,
        control: Control,
        extras: Extras,
        guard: Guard = nullcontext,
    ) -> None:
        super().__init__(process, caller, tool_name, control, extras)
        self._guard = guard
        self._receipt = ""
        self.pace = Pace()
        self._team: Callable[[], TeamServer] = lambda: process.team
        self.database = process.database  # for what is no record, and so has no history: signals and proposals

    @contextmanager
    def change(self, continued: bool = False) -> Iterator[Change]:
        """One atomic, undoable change. The project's other writers wait, so read inside it what it depends on.

        Work that resumes where it stopped writes in many `continued` transactions, which are undone as one.
        """
        if continued:
            self.database.give_way()
        with self._transaction() as change:
            if continued and self.change_id:
                change.continue_from(self.change_id)
            yield change
        self._note_change(change.id, change.redacted)

    @contextmanager
    def job(self, small: bool = False, continued: bool = False, whole_store: bool = False) -> Iterator[jobs.Job]:
        """One undoable change that may be long: all of it is stored or none, and other writers get between its steps.

        One that is `small` takes a single step, and so doesn't wait for the project's other jobs. With
        `whole_store` each step holds every project, and can write any record.
        """
        project, pace = self.scope.project, None if small else self.pace
        open_step = partial(self._transaction, whole_store)
        job = jobs.Job(self.database, project, open_step, pace, self.change_id if continued else None)
        waiting = partial(self.progress, 0, None, "Waiting for another import, consolidation or undo")
        with nullcontext() if small else jobs.turn(self.database, project, waiting), job.running():
            yield job
        self._note_change(job.change_id, job.redacted)

    @contextmanager
    def _transaction(self, whole_store: bool = False, synced: bool = True) -> Iterator[Change]:
        with open_change(self.database, self.scope, self.tool_name, whole_store, synced) as change, self._guard(change):
            if self.caller.root:
                change.checked_out = cache(partial(checked_out, self.caller.root))
            elif laptop := self.caller.laptop:
                change.checked_out = lambda: (laptop.branch, laptop.commit)
            yield change
            self.check_cancelled()
            if change.revision and (receipt := self._receipt):
                self._receipt = ""
                if not take_receipt(change.connection, self.scope.project, self.scope.session, receipt):
                    raise _MadeAlready

    def _note_change(self, change_id: str | None, redacted: set[str]) -> None:
        self._extras.change_id = change_id or self._extras.change_id
        self.note_redactions(redacted)
        # A hook's process ends at once. It leaves the vectors to the next search, and so never imports numpy.
        if change_id and self.caller.via != "hook":
            self.recall.note_written()

    @contextmanager
    def once(self, name: str) -> Iterator[None]:
        """If this session has changed records under this name before, the block ends at its first such change."""
        self._receipt = name
        with suppress(_MadeAlready):
            yield
        self._receipt = ""

    def continue_change(self, change_id: str | None) -> None:
        """Have `continued` transactions add to a change that an earlier call of this author began."""
        self._extras.change_id = change_id or None

    def send_to_team(self, name: str, /, **arguments: Any) -> Any:
        """On a laptop: a part of an import, which the team's server stores now. The parts make up one change."""
        result, change_id = self._team().write(self, name, arguments)
        self.continue_change(change_id or self.change_id)
        return result

    def post_to_team(self, repeatable: bool = False, **contents: Any) -> None:
        """On a laptop: what a hook learned. It waits in the spool, and is stored once unless it is `repeatable`."""
        self._team().post(self, "" if repeatable else self._receipt, contents)

    @property
    def change_id(self) -> str | None:
        return self._extras.change_id

    def note_redactions(self, kinds: set[str]) -> None:
        if kinds:
            self.notice(f"Redacted before storing: {', '.join(sorted(kinds))}.")


def _hidden(method: Callable[..., _T]) -> Callable[..., _T]:
    """The same call, without the `__self__` or `args` that show what it is bound to."""
    return lambda *arguments, **named: method(*arguments, **named)


def _sealed(service: _T) -> _T:
    """A stand-in with a service's public methods and none of its state. Only the service's owner may close it."""
    names = [name for name, member in vars(type(service)).items() if isinstance(member, FunctionType)]
    offered: dict[str, Any] = {
        name: _hidden(getattr(service, name)) for name in names if not name.startswith("_") and name != "close"
    }
    return cast(_T, SimpleNamespace(**offered))


def _queries_only(process: Process) -> Reader:
    def rows(sql: str, params: Params = ()) -> list[Row]:
        # The connection is read-only, but SQLite would still let it ATTACH the same file for writing.
        if not sql.lstrip()[:6].upper().startswith(("SELECT", "WITH")):
            raise ToolError("upstream_error", "Can't write to the store here: this connection is read-only.")
        return process.database.rows(sql, params)

    return cast("Reader", SimpleNamespace(rows=rows))
