"""What a tool is handed. A `read_` tool's context has no way to write."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from toolcrib.access.files import Files
from toolcrib.access.reach import Reach
from toolcrib.core.errors import ToolError
from toolcrib.store.changes import Change, open_change
from toolcrib.store.records import Records, Scope
from toolcrib.store.sessions import SessionState

if TYPE_CHECKING:
    from toolcrib.core.caller import Caller
    from toolcrib.recall.service import Recall
    from toolcrib.server.runtime import Runtime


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


class ReadContext:
    may_write = False

    def __init__(self, runtime: Runtime, caller: Caller, tool_name: str, control: Control, extras: Extras) -> None:
        self.runtime = runtime
        self.settings = runtime.settings
        self.caller = caller
        self.tool_name = tool_name
        self._control = control
        self._extras = extras

    @cached_property
    def scope(self) -> Scope:
        return Scope(self.caller.project, self.caller.author, self.caller.session)

    @cached_property
    def records(self) -> Records:
        """This project's records and the author's global ones, over a read-only connection."""
        return Records(self.runtime.database, self.scope)

    @cached_property
    def recall(self) -> Recall:
        # Imported here because it brings numpy, which hooks and most commands never need.
        from toolcrib.recall.service import Recall

        return self.runtime.shared(Recall)

    @cached_property
    def session_state(self) -> SessionState:
        """Bookkeeping that lasts for the session, shared with its hook processes."""
        return SessionState(self.runtime.database, self.caller.project, self.caller.session)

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


class WriteContext(ReadContext):
    may_write = True

    @contextmanager
    def change(self) -> Iterator[Change]:
        """One atomic, undoable change. Other writers wait, so read inside it what the write depends on."""
        with open_change(self.runtime.database, self.scope, self.tool_name) as change:
            yield change
            self.check_cancelled()
        self._extras.change_id = change.id or self._extras.change_id
        self.note_redactions(change.redacted)

    def note_redactions(self, kinds: set[str]) -> None:
        if kinds:
            self.notice(f"Redacted before storing: {', '.join(sorted(kinds))}.")
