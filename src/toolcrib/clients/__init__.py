"""The coding agents that toolcrib works with. All that is known of one is in its own file or package here."""

from __future__ import annotations

import importlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from stat import S_ISREG
from typing import TYPE_CHECKING

from toolcrib.core.errors import ToolError

if TYPE_CHECKING:  # every start imports this file, and few need a client
    from toolcrib.clients.client import Client
    from toolcrib.clients.transcript import Transcript

NAMES = ("claude-code", "opencode", "codex", "gemini", "copilot", "cursor")
DEFAULT_CLIENT = NAMES[0]  # of a hook that names none


def client_named(name: str) -> Client:
    if name not in NAMES:
        raise ToolError("invalid_arguments", f"The client must be one of {', '.join(NAMES)}, not '{name[:60]}'.")
    client: Client = importlib.import_module(f"{__name__}.{name.replace('-', '_')}").CLIENT
    return client


def all_clients() -> list[Client]:
    return [client_named(name) for name in NAMES]


def session_in_environment() -> str:
    """The session of the client that started this process, where it says so. Only Claude Code does."""
    return os.environ.get("CLAUDE_CODE_SESSION_ID", "")


def transcript_of(client: str, path: str, session_id: str) -> Transcript | None:
    """The transcript that a hook's `Source` names, if it has been written yet."""
    return client_named(client).transcript(Path(path), session_id) if path and Path(path).is_file() else None


def find_transcripts() -> Iterator[Transcript]:
    """Every client's transcripts of every project, from its usual folders."""
    for client in all_clients():
        yield from client.find_transcripts()


def transcripts_at(path: Path, skip: Callable[[Path, OSError], object] = lambda *_: None) -> Iterator[Transcript]:
    """The transcripts in a file, or anywhere under a folder, known by their content.

    `skip` is told of each file that is named like a transcript, and is not read as one.
    """
    covered: set[Path] = set()
    files = [path] if path.is_file() else [Path(folder, name) for folder, _, names in os.walk(path) for name in names]
    for file in sorted(files, key=lambda file: (len(file.parts), file)):  # parents come first
        try:
            for transcript in _recognised(file) if file.absolute() not in covered else ():
                covered.update(transcript.files())
                yield transcript
        except OSError as problem:
            if file.suffix.lower() == ".jsonl" or file.match("opencode*.db") or file.match("chats/session-*.json"):
                skip(file, problem)


def _recognised(file: Path) -> list[Transcript]:
    if S_ISREG(file.stat().st_mode):  # opening a pipe would wait for ever
        for client in all_clients():
            if found := client.recognise(file):
                return found
    raise OSError("it holds no session in any client's format")


def resume_command(client: str, session_id: str) -> str:
    """Empty for an unknown client, and for an id that would be read as a flag: an imported file may hold anything."""
    return client_named(client).resume_command(session_id) if client in NAMES and session_id[:1] != "-" else ""
