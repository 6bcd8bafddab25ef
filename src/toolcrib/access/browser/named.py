"""Tabs that stay open between calls. Each belongs to one caller's session, and serves one call at a time."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from toolcrib.access.browser.guard import OPEN_ENDED_SECONDS, Guard
from toolcrib.access.browser.lease import Lease
from toolcrib.access.browser.sessions import Owner, SessionStorage
from toolcrib.access.browser.tab import Tab
from toolcrib.access.reach import Reach
from toolcrib.core.errors import ToolError

_T = TypeVar("_T")
IDLE_SECONDS = 900.0
_TABS_PER_AUTHOR = 8
_TABS_IN_ALL = 32
_SAVE_SECONDS = 5


class _Key(NamedTuple):
    owner: Owner
    mode: str
    name: str

    @classmethod
    def of(cls, reach: Reach, name: str) -> "_Key":
        return cls(Owner.of(reach.caller), reach.caller.mode, name)


@dataclass
class _Slot:
    guard: Guard
    lease: Lease | None = None
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    expiry: asyncio.TimerHandle | None = None


class NamedTabs:
    """Lives on the pool's event loop. `in_background` runs something there that no call waits for."""

    def __init__(self, in_background: Callable[[Coroutine[Any, Any, None]], object]) -> None:
        self._in_background = in_background
        self._slots: dict[_Key, _Slot] = {}  # the longest unused first

    def __len__(self) -> int:
        return len(self._slots)

    def require(self, reach: Reach, name: str) -> None:
        if _Key.of(reach, name) not in self._slots:
            raise self._missing(_Key.of(reach, name))

    async def use(
        self,
        reach: Reach,
        name: str,
        storage: SessionStorage,
        create: Callable[[], Awaitable[Lease]] | None,
        work: Callable[[Tab], Awaitable[_T]],
    ) -> _T:
        """Run `work` on the tab of this name. Without `create`, it must be open."""
        key = _Key.of(reach, name)
        slot = await self._take_turn(key, reach, storage, may_open=create is not None)
        try:
            if slot.lease:
                await slot.lease.catch_up()
                slot.lease.tab.resume()
                slot.guard.resume(reach)
            elif create:
                slot.lease = await create()
                slot.lease.tab.proxy.guard = slot.guard
            assert slot.lease
            result = await work(slot.lease.tab)
            await asyncio.shield(slot.lease.save(everything=True))  # cut short, it would leave a page behind
        except BaseException:
            slot.guard.pause()
            self._in_background(self._keep_if_alive(key, slot))
            raise
        slot.guard.report()
        slot.guard.pause()
        self._end_turn(key, slot, keep=not slot.lease.tab.finished)
        return result

    def close_unused(self) -> None:
        for key, slot in list(self._slots.items()):
            if not slot.turn.locked():
                self._close(key)

    async def _take_turn(self, key: _Key, reach: Reach, storage: SessionStorage, may_open: bool) -> _Slot:
        while True:
            if key not in self._slots:
                if not may_open:
                    raise self._missing(key)
                self._make_room(key.owner, reach)
                self._slots[key] = _Slot(Guard(reach, OPEN_ENDED_SECONDS))
            slot = self._slots[key]
            await slot.turn.acquire()
            if self._slots.get(key) is not slot:  # closed while this call waited
                slot.turn.release()
            elif slot.lease and (slot.lease.storage is not storage or slot.lease.tab.is_gone()):
                self._end_turn(key, slot, keep=False)
            else:
                if slot.expiry:
                    slot.expiry.cancel()
                return slot

    def _end_turn(self, key: _Key, slot: _Slot, keep: bool) -> None:
        if keep and slot.lease:
            slot.lease.tab.pause()
            self._slots[key] = self._slots.pop(key)
            slot.expiry = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._close, key)
        else:
            self._close(key)
        slot.turn.release()

    async def _keep_if_alive(self, key: _Key, slot: _Slot) -> None:
        """A failed call costs the page its state only if the page never loaded or no longer answers."""
        alive = False
        try:
            if slot.lease and slot.lease.tab.has_loaded:
                with suppress(Exception):
                    if await slot.lease.tab.responds():
                        await asyncio.wait_for(slot.lease.save(everything=True), _SAVE_SECONDS)
                        alive = True
        finally:
            self._end_turn(key, slot, keep=alive)

    def _close(self, key: _Key) -> None:
        slot = self._slots.pop(key)
        slot.guard.close()
        if slot.expiry:
            slot.expiry.cancel()
        if slot.lease:
            self._in_background(slot.lease.tab.close())

    def _make_room(self, owner: Owner, reach: Reach) -> None:
        """Nobody's tab is closed for another person's."""
        own = [key for key in self._slots if (key.owner.author, key.owner.remote) == (owner.author, owner.remote)]
        if len(own) < _TABS_PER_AUTHOR and len(self._slots) < _TABS_IN_ALL:
            return
        oldest = next((key for key in own if not self._slots[key].turn.locked()), None)
        if not oldest:
            raise ToolError("too_large", "Too many tabs are open. Leave out `tab`, or try again later.")
        self._close(oldest)
        which = f"the tab {oldest.name!r}" if oldest.owner == owner else "a tab of another session"
        reach.notice(f"Too many tabs were open, so {which}, unused for longest, was closed.")

    def _missing(self, wanted: _Key) -> ToolError:
        names = [key.name for key in list(self._slots) if key._replace(name=wanted.name) == wanted]
        return ToolError(
            "not_found",
            f"No tab {wanted.name!r} is open in this session. Give `url` to open it. A tab closes after "
            f"{IDLE_SECONDS / 60:g} idle minutes, when its page hangs or crashes, and when a saved login changes.",
            tabs=names,
        )
