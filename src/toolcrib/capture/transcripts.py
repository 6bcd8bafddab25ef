"""Reads what is new in transcripts, and stores it a little at a time."""

import hashlib
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, TypedDict

from toolcrib.capture.digest import Digest, Digester, turn_mark
from toolcrib.capture.folders import Roots
from toolcrib.capture.learners import start_learners
from toolcrib.capture.sending import send
from toolcrib.capture.storing import Standing, standing, store
from toolcrib.clients.transcript import Transcript
from toolcrib.context import WriteContext
from toolcrib.core.events import Prompt
from toolcrib.kinds.session import session_key
from toolcrib.store import marks
from toolcrib.store.clock import stamp
from toolcrib.store.records import Records

_EVENTS_PER_DIGEST = 2000
_DIGESTS_PER_WRITE = 25  # other writers wait for a transaction, so each is short
_SEND_EVERY_S = 1.0
Standings = Callable[[Records, str], Standing]


class Position(TypedDict, total=False):
    """How far a transcript has been read."""

    session: str  # its key
    fingerprint: str
    cursor: str
    copying: bool  # the last turn read is a fork's copy
    learners: dict[str, Any]
    elsewhere: str  # it is no session of the folders with this hash, or at this fingerprint it names no folder


def position_name(transcript: Transcript) -> str:
    return f"file:{hashlib.sha256(transcript.key.encode(errors='replace')).hexdigest()[:24]}"


def unread_from(
    records: Records, transcript: Transcript, by_import: bool = False, standing: Standings = standing
) -> Position | None:
    """Where to go on, or None when there is nothing to learn. A transcript that was read before is not opened."""
    position: Position | None = marks.get(records, position_name(transcript))
    if not position or "session" not in position:
        return {}
    is_unchanged = position.get("fingerprint") == transcript.fingerprint()
    if is_unchanged and not by_import:
        return None
    found = standing(records, position["session"])
    if found.bars(by_import):
        return None
    if found.state == "undone":
        return {}
    return None if is_unchanged else position


class Pass:
    """One pass over what is new in a transcript. After its last digest, `position` is where the next one starts."""

    def __init__(self, records: Records, transcript: Transcript, position: Position, claims: dict[str, Any]) -> None:
        """`claims` gains the marks of this session's prompts, by which a fork's copies are known."""
        self._records, self._transcript, self._claims = records, transcript, claims
        self._fingerprint = transcript.fingerprint()  # taken first, so that what is written meanwhile counts as new
        self.position = position
        self.reading = transcript.read(position.get("cursor", ""))
        self.key = session_key(self.reading.source.client, self.reading.source.session_id)

    def digests(
        self, roots: Roots, check: Callable[[], None], learning: bool = True, old_before: str = ""
    ) -> Iterator[Digest]:
        """`check` is called after each event, and may raise to stop the pass."""
        source = self.reading.source
        learners = start_learners(source, self.position.get("learners", {})) if learning else {}
        modified = stamp(datetime.fromtimestamp(self._transcript.path.stat().st_mtime, UTC))
        digester = Digester(roots.of(source.cwd), modified, live=False, learners=learners)
        watched_since = (marks.get(self._records, f"open:{self.key}") or {}).get("since", "~")
        copying, forked_from = self.position.get("copying", False), ""
        for count, event in enumerate(self.reading, 1):
            if isinstance(event, Prompt) and not event.subagent:
                owner = self._owner(event)
                copying = owner != source.session_id
                forked_from = owner if copying else forked_from
            if not copying:
                at = event.at or modified
                digester.feed(event, source.cwd, watched=at >= watched_since, is_old=at < old_before)
            check()
            if not count % _EVENTS_PER_DIGEST:
                yield digester.drain(source, forked_from)
        last = digester.drain(self.reading.source, forked_from)
        self.position = {
            "session": self.key,
            "fingerprint": "" if self.reading.unreadable else self._fingerprint,
            "cursor": self.reading.cursor,
            "copying": copying,
            "learners": {name: learner.state for name, learner in learners.items()},
        }
        yield last

    def _owner(self, prompt: Prompt) -> str:
        """The session in which a prompt was first met."""
        own, name = self.reading.source.session_id, f"turn:{turn_mark(prompt)}"
        if not prompt.id:
            return own
        return str(self._claims.get(name) or marks.get(self._records, name) or self._claims.setdefault(name, own))


@dataclass
class Tally:
    added: set[str] = field(default_factory=set)  # the sessions' keys
    updated: set[str] = field(default_factory=set)
    clients: Counter[str] = field(default_factory=Counter)
    unchanged: int = 0
    bytes_read: int = 0
    skipped_lines: Counter[str] = field(default_factory=Counter)  # by transcript
    unreadable: dict[Path, OSError] = field(default_factory=dict)


class Intake:
    """Learns from transcripts. Call `flush` after the last. All that it writes is one change."""

    def __init__(self, ctx: WriteContext, by_import: bool, dry_run: bool = False) -> None:
        self._ctx, self._by_import, self._dry_run = ctx, by_import, dry_run
        self._roots = Roots(ctx.caller.root)
        self._digests: list[Digest] = []
        self._marks: dict[str, Any] = {}
        self._written_at = time.monotonic()
        self.tally = Tally()

    def take(self, transcript: Transcript, check: Callable[[], None], old_before: str = "") -> None:
        """A transcript that can't be read raises OSError."""
        records = self._ctx.records
        position = unread_from(records, transcript, self._by_import, self._standing)
        unread = None if position is None else Pass(records, transcript, position, self._marks)
        if unread is None or (found := self._standing(records, unread.key)).bars(self._by_import):
            if unread:
                self.note(position_name(transcript), {**unread.position, "session": unread.key})
            self.tally.unchanged += 1
            return
        self.tally.clients[transcript.client] += 1
        if self._dry_run:
            (self.tally.updated if found.state == "stored" else self.tally.added).add(unread.key)
            return
        for digest in unread.digests(self._roots, check, old_before=old_before):
            if len(self._digests) >= _DIGESTS_PER_WRITE or time.monotonic() > self._written_at + self._reading_s():
                self.flush()
            self._digests.append(digest)
        self._marks[position_name(transcript)] = unread.position
        self.tally.bytes_read += unread.reading.bytes_read
        self.tally.skipped_lines[str(transcript.path)] += unread.reading.skipped
        self.tally.unreadable |= unread.reading.unreadable

    def _reading_s(self) -> float:
        """How long to read before the next write. Storing takes less than reading did, so it fits in a step."""
        return _SEND_EVERY_S if self._ctx.on_laptop else 2 * self._ctx.pace.step_s()

    def _standing(self, records: Records, key: str) -> Standing:
        """A laptop's hook sends what it finds, and the server leaves out what was forgotten. An import asks first."""
        if not (self._ctx.on_laptop and self._by_import):
            return standing(records, key)
        was_lost = key not in self._on_server and marks.get(records, f"sent:{key}")  # as in a halt, or a restore
        return Standing("undone" if was_lost else self._on_server.get(key, "new"))

    @cached_property
    def _on_server(self) -> dict[str, Any]:
        return dict(self._ctx.ask_team("session_standings"))

    def note(self, name: str, mark: Any) -> None:
        self._marks[name] = mark

    def flush(self) -> None:
        if not self._dry_run and (self._digests or self._marks):
            results = self._sent() if self._ctx.on_laptop else []
            with self._ctx.change(continued=True) as change:
                if not self._ctx.on_laptop:
                    results = [store(change, digest, self._by_import) for digest in self._digests]
                marks.put(change, self._marks)
            for result, digest in zip(results, self._digests, strict=False):
                key = session_key(digest["client"], digest["session_id"])
                if result and key not in self.tally.added:
                    (self.tally.added if result == "added" else self.tally.updated).add(key)
        self._digests.clear()
        self._marks.clear()
        self._written_at = time.monotonic()

    def _sent(self) -> list[Any]:
        for digest in self._digests:
            if any(turn["prompt"] for turn in digest["turns"]):
                self._marks[f"sent:{session_key(digest['client'], digest['session_id'])}"] = 1
        return send(self._ctx, "digests", self._digests, self._by_import)
