"""Resources that a process builds once and keeps between calls."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from toolcrib.core.errors import ToolError
from toolcrib.core.frozen import frozen
from toolcrib.core.settings import Settings

_Given = TypeVar("_Given")
_Built = TypeVar("_Built")


@frozen()
class Host:
    """What the builder of a tool's shared resource is told about the process."""

    settings: Settings
    start: Path  # the folder that the process started in


class Shared(Generic[_Given]):
    def __init__(self, given: _Given) -> None:
        self._given = given
        self._built: dict[Callable[[_Given], Any], Any] = {}
        self._locks: dict[Callable[[_Given], Any], threading.RLock] = {}

    def get(self, build: Callable[[_Given], _Built]) -> _Built:
        """The one `build(given)`, made on first use."""
        if build not in self._built:
            with self._locks.setdefault(build, threading.RLock()):
                if build not in self._built:
                    self._built[build] = build(self._given)
        return cast(_Built, self._built[build])

    def close(self) -> None:
        """Call each resource's `close()`, if it has one. Newest first, since it may still use the earlier ones."""
        for resource in reversed(list(self._built.values())):
            if close := getattr(resource, "close", None):
                with suppress(ToolError):
                    close()
        self._built.clear()
