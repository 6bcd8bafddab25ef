"""A session as its client keeps it on disk, read as events."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from toolcrib.core.events import Event, Source

# What a record of an unexpected shape raises.
MISSHAPEN = (ValueError, TypeError, LookupError, AttributeError, RecursionError)


@dataclass
class Reading:
    """One pass over what is new in a transcript. Iterate over it to the end, and then keep its cursor."""

    source: Source  # by the end, it has the latest branch
    positions: dict[str, Any]
    events: Callable[["Reading"], Iterator[Event]]
    skipped: int = 0  # lines that are torn or of an unknown kind
    unreadable: dict[Path, OSError] = field(default_factory=dict)  # subagents' files, which don't stop the pass
    bytes_read: int = 0
    restarted: bool = False  # a file was rewritten and is read from its start, so its events may have come before

    def __iter__(self) -> Iterator[Event]:
        return self.events(self)

    @property
    def cursor(self) -> str:
        """Where the next pass starts. It holds positions and ids, and none of the session's text."""
        return json.dumps(self.positions, separators=(",", ":"))


class Transcript(ABC):
    """One session, with its subagents. A file that can't be read raises OSError."""

    client: str

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()

    @property
    def key(self) -> str:
        """Names it on this machine, for keeping its fingerprint and cursor."""
        return str(self.path)

    def files(self) -> list[Path]:
        return [self.path]

    def fingerprint(self) -> str:
        """Changes whenever there may be more to read. It opens no file of lines."""
        stats = [file.stat() for file in self.files() if file == self.path or file.exists()]
        return f"{len(stats)}:{sum(stat.st_size for stat in stats)}:{max(stat.st_mtime_ns for stat in stats)}"

    @abstractmethod
    def source(self) -> Source:
        """The session, and the folder and branch in which it began, from the first lines alone."""

    def read(self, cursor: str = "") -> Reading:
        """The events after `cursor`, oldest first. A call that awaits its result is left for a later pass."""
        positions = {}
        with suppress(*MISSHAPEN):
            positions = dict(json.loads(cursor))
        return Reading(self.source(), positions, self._events)

    @abstractmethod
    def _events(self, reading: Reading) -> Iterator[Event]: ...
