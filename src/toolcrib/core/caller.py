"""Who is calling. An interface builds this; nothing in a request can change it."""

from pathlib import Path

from toolcrib.core.frozen import frozen
from toolcrib.core.settings import Mode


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

    @property
    def client_session(self) -> str:
        """The session's id in its client. A remote caller's `session` begins with its token's."""
        return self.session.rpartition("/")[2] if self.remote else self.session
