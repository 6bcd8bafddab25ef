"""What a session keeps from one call to the next: cookies and local storage, in memory only."""

from typing import Any, NamedTuple, cast

from playwright.async_api import StorageState

from toolcrib.access.logins import IDENTITY_KEYS
from toolcrib.core.caller import Caller

_Entries = dict[tuple[str, ...], Any]


class Owner(NamedTuple):
    author: str
    remote: bool  # a token may have the name of the server's own user
    project: str
    session: str

    @classmethod
    def of(cls, caller: Caller) -> "Owner":
        return cls(caller.author, caller.remote, caller.project, caller.session)


class SessionStorage:
    def __init__(self) -> None:
        self.version = 0
        self._parts: dict[str, _Entries] = {"cookies": {}, "origins": {}}

    def state(self) -> StorageState:
        return cast(StorageState, {part: list(entries.values()) for part, entries in self._parts.items()})

    def merge(self, before: StorageState, after: StorageState) -> None:
        """Apply only what one tab changed, so that calls running at once don't undo each other."""
        for part, entries in self._parts.items():
            old, new = _by_identity(before, part), _by_identity(after, part)
            if old == new:
                continue
            self.version += 1
            for key in old.keys() - new.keys():
                entries.pop(key, None)
            entries.update({key: entry for key, entry in new.items() if old.get(key) != entry})


def _by_identity(state: Any, part: str) -> _Entries:
    return {tuple(entry.get(key, "") for key in IDENTITY_KEYS): entry for entry in state.get(part, [])}
