"""What happens in a session, in no client's words.

A client turns both its hook payloads and its transcripts into these events. Everything that learns reads only them,
so a live session and history on disk are treated alike.
"""

from typing import Literal

from toolcrib.core.frozen import frozen


@frozen(kw_only=True)
class Source:
    """The session that events come from. A subagent's events name its parent's session."""

    client: str
    session_id: str  # the client's own
    cwd: str = ""
    transcript: str = ""  # its path, where the client keeps one
    branch: str = ""
    commit: str = ""


@frozen(kw_only=True)
class Event:
    id: str = ""  # the client's; a fork's copy has the same one. A tool call's is unique only within its session
    at: str = ""  # ISO 8601 in UTC; empty for a live event, which happens now
    subagent: str = ""  # empty in the main thread


@frozen(kw_only=True)
class Start(Event):
    reason: Literal["new", "resumed", "compacted"] = "new"


@frozen(kw_only=True)
class Prompt(Event):
    """What the person typed, without anything that a client or a hook put around it."""

    text: str


@frozen(kw_only=True)
class Reply(Event):
    """What the agent said. The last one before the next prompt is the turn's conclusion."""

    text: str


@frozen(kw_only=True)
class CommandPlanned(Event):
    """A shell command that is about to run."""

    command: str


@frozen(kw_only=True)
class Command(Event):
    """A shell command that has run."""

    command: str
    output: str = ""
    exit_code: int | None = None  # None where the client reports none
    unfinished: bool = False  # refused, interrupted, timed out or sent to the background: it neither passed nor failed
    truncated: bool = False  # `output` is only an excerpt
    duration_ms: int | None = None


@frozen(kw_only=True)
class FileRead(Event):
    path: str


@frozen(kw_only=True)
class FileEdit(Event):
    path: str


class Compaction(Event):
    """The client replaced the conversation so far with a summary."""


class End(Event):
    """The session closed."""


class TurnEnd(Event):
    """The agent, or a subagent, has stopped working. Only hooks report it, after the turn's last `Reply`."""
