"""Writes that wait for their store, and a note of what is keeping hooks waiting. Both outlive the process.

The spool knows nothing of what an entry means. Whoever adds one has redacted it, and has asked the gate.
"""

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from copy import copy
from itertools import takewhile
from pathlib import Path
from typing import Any, cast

from toolcrib.core.errors import ToolError
from toolcrib.core.limits import SPOOL_BYTES, SPOOL_ENTRIES
from toolcrib.core.waits import Awaited
from toolcrib.store.sqlite.files import put_in_place

FOLDER = "spool"
_OUTAGE_REMEMBERED_S = 15.0


class Spool:
    """A queue of JSON files in the toolcrib home, for one destination. Only their owner can read them."""

    def __init__(self, home: Path, destination: str, lane: str = "") -> None:
        """Each `lane` of a destination is a queue of its own, so that one which is stuck holds up no other."""
        self.folder = home / FOLDER / f"{_digest([destination])}{f'-{_digest([lane])}' * bool(lane)}"

    def lanes(self) -> list["Spool"]:
        """Those of this destination that have ever been used."""
        lanes = []
        for folder in sorted(self.folder.parent.glob(f"{self.folder.name.partition('-')[0]}-*/")):
            lanes.append(lane := copy(self))
            lane.folder = folder
        return lanes

    def oldest(self) -> dict[str, Any] | None:
        return next(filter(None, map(self._read, self._names())), None)

    def holds(self, test: Callable[[dict[str, Any]], bool]) -> bool:
        return any(map(test, filter(None, map(self._read, self._names()))))

    def __len__(self) -> int:
        return len(self._names())

    def waiting_since(self) -> float:
        return int(names[0][:20]) / 1e9 if (names := self._names()) else time.time()

    def add(self, entry: dict[str, Any]) -> None:
        """When this returns, the entry survives a power cut."""
        names, text = self._names(), json.dumps(entry)
        if len(names) >= SPOOL_ENTRIES:
            raise ToolError("too_large", f"{SPOOL_ENTRIES:,} writes are waiting in {self.folder}, which is the limit.")
        if self._size() + len(text) > SPOOL_BYTES:
            raise ToolError("too_large", f"The writes waiting in {self.folder} may take {SPOOL_BYTES:,} bytes.")
        # Later than every other name, even if the clock is coarse or was set back.
        position = max(time.time_ns(), int(names[-1][:20]) + 1 if names else 0)
        draft = self.folder / f"{position:020}-{os.urandom(4).hex()}.draft"
        try:
            _make_private(self.folder)
            with open(draft, "x", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(text)
            put_in_place(draft, draft.with_suffix(".json"))
        except OSError as problem:
            with suppress(OSError):
                draft.unlink()
            raise ToolError("upstream_error", f"Can't keep a write in {self.folder}: {problem.strerror}.") from problem

    def drain(self, deliver: Callable[[dict[str, Any]], bool]) -> bool:
        """Hand over the entries, oldest first, until `deliver` says False. Returns whether none is left."""
        return self.drain_in_batches(lambda entries: int(deliver(entries[0])), 1)

    def drain_in_batches(self, deliver: Callable[[list[dict[str, Any]]], int], most: int) -> bool:
        """`deliver` says how many of a batch it took, from the front. With none, the rest stays.

        One process does this at a time. After a crash the last batch is handed over again.
        """
        while self._names():
            # SQLite is the standard library's portable file lock.
            with closing(sqlite3.connect(self.folder / "lock", timeout=0)) as lock:
                try:
                    lock.execute("BEGIN EXCLUSIVE")
                except sqlite3.OperationalError:
                    return False  # its holder looks once more after letting go
                names = self._names()
                while names:
                    entries = list(takewhile(bool, map(self._read, names[:most])))
                    if not (taken := deliver(cast(Any, entries)) if entries else 1):
                        return False
                    for name in names[:taken]:
                        (self.folder / name).unlink(missing_ok=True)
                    del names[:taken]
        return True

    def _read(self, name: str) -> dict[str, Any] | None:
        with suppress(FileNotFoundError, ValueError):  # a damaged one must not block the rest
            return entry if isinstance(entry := json.loads((self.folder / name).read_bytes()), dict) else None
        return None

    def _size(self) -> int:
        size = 0
        with suppress(OSError), os.scandir(self.folder) as files:
            for file in files:
                with suppress(FileNotFoundError):  # it was delivered meanwhile
                    size += file.stat().st_size
        return size

    def _names(self) -> list[str]:
        try:
            return sorted(name for name in os.listdir(self.folder) if name.endswith(".json") and name[:20].isdecimal())  # noqa: PTH208
        except OSError:
            return []


class Outages:
    """What kept a hook waiting a moment ago. The next ones then only glance at it."""

    def __init__(self, home: Path, addresses: dict[Awaited, str]) -> None:
        self._folder = home / FOLDER
        self._notes = {each: self._folder / f"{each}-{_digest([address])}" for each, address in addresses.items()}

    def recent(self) -> set[Awaited]:
        found = set()
        for awaited, note in self._notes.items():
            with suppress(OSError):
                if abs(time.time() - note.stat().st_mtime) < _OUTAGE_REMEMBERED_S:
                    found.add(awaited)
        return found

    def remember(self, outages: Iterable[Awaited]) -> None:
        for awaited in self._notes.keys() & outages:
            with suppress(OSError):
                _make_private(self._folder)
                self._notes[awaited].touch(0o600)

    def forget(self, *outages: Awaited) -> None:
        for awaited in outages:
            with suppress(OSError):
                self._notes[awaited].unlink()


def _make_private(folder: Path) -> None:
    for each in (folder.parent.parent, folder.parent, folder):
        each.mkdir(mode=0o700, parents=True, exist_ok=True)


def _digest(words: Iterable[str]) -> str:
    return hashlib.sha256(json.dumps(list(words)).encode()).hexdigest()[:16]
