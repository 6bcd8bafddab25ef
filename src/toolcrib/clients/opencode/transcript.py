"""OpenCode's sessions, in its SQLite database. A subagent is a child session."""

import json
import sqlite3
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from toolcrib.clients.opencode.parts import tool_events
from toolcrib.clients.transcript import MISSHAPEN, Reading, Transcript
from toolcrib.clients.values import instant, mapping, required_text, text, whole_number
from toolcrib.core.events import Compaction, Event, Prompt, Reply, Source

_FAMILY = """WITH RECURSIVE family(id) AS
    (SELECT :id UNION SELECT session.id FROM session JOIN family ON session.parent_id = family.id)"""
_BOOKKEEPING = {"step-start", "step-finish", "reasoning", "patch", "snapshot", "file", "agent", "retry", "subtask"}
_WAIT_S = 0.5


class OpenCodeTranscript(Transcript):
    client = "opencode"

    def __init__(self, path: Path, session_id: str) -> None:
        super().__init__(path)
        self._session = {"id": session_id}

    @property
    def key(self) -> str:
        return f"{self.path}#{self._session['id']}"

    def fingerprint(self) -> str:
        # No part is read: its message is updated once they are all complete.
        with _opened(self.path) as database:
            query = f"""{_FAMILY} SELECT count(*), max(time_updated),
                (SELECT count(*) FROM part WHERE session_id IN family) FROM message WHERE session_id IN family"""
            return ":".join(map(str, database.execute(query, self._session).fetchone()))

    def source(self) -> Source:
        with _opened(self.path) as database:
            row = database.execute("SELECT directory FROM session WHERE id = :id", self._session).fetchone()
        cwd = text(row[0]) if row else ""
        return Source(client=self.client, session_id=self._session["id"], cwd=cwd, transcript=str(self.path))

    def _events(self, reading: Reading) -> Iterator[Event]:
        """Rows change in place, so a session's position is its last message and the parts of it that were read."""
        with _opened(self.path) as database:
            database.execute("BEGIN")
            query = f"""{_FAMILY} SELECT session_id, time_created, id FROM message
                WHERE session_id IN family ORDER BY time_created, id"""
            waiting = set()
            for session, created, message_id in database.execute(query, self._session):
                place = f"{whole_number(created) or 0:015}{message_id}"
                last, done = _position(reading, session)
                if place < last or session in waiting:
                    continue
                done = done if place == last else []
                reading.positions[session] = [place, done]
                if not (yield from self._message(database, session, message_id, done, reading)):
                    waiting.add(session)

    def _message(
        self, database: sqlite3.Connection, session: str, message_id: str, done: list[str], reading: Reading
    ) -> Generator[Event, None, bool]:
        """Yields the events of its new parts, and returns whether later messages may be read."""
        subagent = "" if session == self._session["id"] else session
        created, raw = database.execute("SELECT time_created, data FROM message WHERE id IS ?", [message_id]).fetchone()
        rows = database.execute("SELECT id, data FROM part WHERE message_id = ? ORDER BY id", [message_id])
        events: list[Event] = []
        is_settled = True
        for part_id, data in rows:
            if str(part_id) in done:
                continue
            try:
                message, part = json.loads(raw), json.loads(data)
                if _is_running(message, part) and not _was_abandoned(database, session, created):
                    is_settled = False
                    continue
                reading.bytes_read += len(data)
                found = _part_events(message, part, reading.source.cwd, subagent)
                events += [replace(each, id=each.id or text(part_id), at=each.at or instant(created)) for each in found]
            except MISSHAPEN:
                reading.skipped += 1
            done.append(str(part_id))
        yield from _with_prompts_joined(events)
        return is_settled


def is_database(file: Path) -> bool:
    """Whether it is a SQLite file with OpenCode's tables."""
    with file.open("rb") as stream:
        if stream.read(15) != b"SQLite format 3":
            return False
    with _opened(file) as database:
        return {("session",), ("message",), ("part",)} <= set(database.execute("SELECT name FROM sqlite_master"))


def sessions_in(file: Path) -> list[Transcript]:
    with _opened(file) as database:
        rows = database.execute("SELECT id FROM session WHERE parent_id IS NULL ORDER BY time_created, id")
        return [OpenCodeTranscript(file, text(session_id)) for (session_id,) in rows]


@contextmanager
def _opened(file: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", _WAIT_S, uri=True)) as database:
            database.text_factory = lambda raw: raw.decode(errors="replace")
            yield database
    except sqlite3.Error as problem:
        raise OSError(f"SQLite can't read it: {problem}") from problem


def _with_prompts_joined(events: list[Event]) -> list[Event]:
    """One message is one prompt, however many parts it has."""
    prompts = [event for event in events if isinstance(event, Prompt)]
    whole = [replace(first, text="\n".join(each.text for each in prompts)) for first in prompts[:1]]
    return [*whole, *(event for event in events if not isinstance(event, Prompt))]


def _position(reading: Reading, session: str) -> tuple[str, list[str]]:
    match reading.positions.get(session):
        case [str(place), list(done)]:
            return place, done
    return "", []


def _is_running(message: Any, part: Any) -> bool:
    if message["role"] != "assistant" or message.get("time", {}).get("completed"):
        return False
    if part["type"] == "tool":
        return part["state"]["status"] in ("pending", "running")
    return part["type"] == "text" and "time" in part and not part["time"].get("end")


def _was_abandoned(database: sqlite3.Connection, session: str, created: int) -> bool:
    """A killed client leaves a part running for ever. The agent has then answered again since."""
    query = """SELECT 1 FROM message WHERE session_id = ? AND time_created > ?
        AND CASE WHEN json_valid(data) THEN json_extract(data, '$.role') END = 'assistant'"""
    return database.execute(query, [session, created]).fetchone() is not None


def _part_events(message: Any, part: Any, cwd: str, subagent: str) -> list[Event]:
    if part["type"] == "tool":
        return tool_events(part, cwd, subagent, local=True)
    if part["type"] == "compaction":
        return [Compaction(subagent=subagent)]
    if part["type"] != "text":
        if part["type"] not in _BOOKKEEPING:
            raise ValueError("an unknown kind of part")
        return []
    # The text is a slash command's expansion where our plugin has noted what was typed.
    said = required_text(mapping(part.get("metadata")).get("typed", part["text"])).strip()
    if part.get("synthetic") or part.get("ignored") or not said:
        return []
    if message["role"] == "assistant":
        return [] if message.get("summary") else [Reply(text=said, subagent=subagent)]
    if message["role"] != "user":
        raise ValueError("an unknown role")
    return [] if subagent else [Prompt(text=said)]
