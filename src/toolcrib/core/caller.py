"""Who is calling. An interface builds this; nothing in a request can change it."""

from dataclasses import field
from pathlib import Path
from typing import TYPE_CHECKING

from toolcrib.core.frozen import frozen
from toolcrib.core.settings import Mode

if TYPE_CHECKING:
    from toolcrib.core.laptop import Laptop


@frozen()
class Caller:
    mode: Mode
    project: str
    author: str
    session: str
    worktree: str  # scopes the current goal
    root: Path | None = None  # the project's folder; a remote caller has none
    start: Path | None = None  # where relative paths begin
    via: str = "api"  # the interface, for the audit log
    person: bool = False  # a person's signals hold for every process
    approved: bool = False  # a person approved this very call, which answers auto mode and `ask`
    remote: bool = False  # gets none of this machine's files or private network
    laptop: "Laptop | None" = field(default=None, compare=False)  # of a remote caller that is toolcrib itself

    @property
    def folder(self) -> str:
        """The project's folder on the caller's machine, where that is known. It is for comparing paths, as text."""
        return self.laptop.root if self.laptop else str(self.root or "")

    @property
    def client_session(self) -> str:
        """The session's id in its client. A remote caller's `session` begins with its token's."""
        return self.session.rpartition("/")[2] if self.remote else self.session
