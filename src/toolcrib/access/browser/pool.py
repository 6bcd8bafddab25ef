"""The one browser of a process: started on first use, replaced if it dies, closed when idle.

Playwright runs on an event loop in a thread of its own. Tools hand it work from their threads.
"""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any, TypeVar
from weakref import WeakSet

from playwright.async_api import Browser, Playwright, StorageState

from toolcrib.access.browser.guard import Guard
from toolcrib.access.browser.launch import launch, start_driver
from toolcrib.access.browser.proxy import Proxy
from toolcrib.access.browser.sessions import SessionStorage
from toolcrib.access.browser.tab import NotAPage, Tab
from toolcrib.access.deadline import Deadline
from toolcrib.access.reach import Reach
from toolcrib.access.routing import web_url
from toolcrib.core.caller import Caller
from toolcrib.core.errors import ToolError
from toolcrib.core.shared import Host

_T = TypeVar("_T")
IDLE_SECONDS = 300.0
_TABS_AT_ONCE = 8
_SPARE_TABS = 2
_SESSIONS_KEPT = 100
_START_SECONDS = 90


@dataclass
class _Lease:
    """A tab, whose it is, and the session's storage as the tab last had it."""

    tab: Tab
    caller: Caller
    state: StorageState
    version: int


class BrowserPool:
    def __init__(self, host: Host) -> None:
        self._setting = host.settings.browser
        self._driver: Playwright | None = None
        self._browser: Browser | None = None
        self._proxies: WeakSet[Proxy] = WeakSet()
        self._sessions: dict[tuple[str, str, str], SessionStorage] = {}
        self._spares: list[asyncio.Task[_Lease | None]] = []
        self._chores: set[asyncio.Task[Any]] = set()
        self._users = 0
        self._idle_timer: asyncio.TimerHandle | None = None
        self._changing = asyncio.Lock()
        self._room = asyncio.Semaphore(_TABS_AT_ONCE)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="toolcrib-browser", daemon=True)
        self._thread.start()

    def visit(
        self, reach: Reach, url: str, work: Callable[[Tab], Awaitable[_T]], seconds: float, tick: Callable[[], None]
    ) -> _T:
        """Open a URL and run `work` on its tab, within `seconds`. Starting the browser does not count."""
        target = web_url(url)
        with closing(Guard(reach, seconds + _START_SECONDS)) as guard:
            guard.route(target, Deadline(seconds, f"Looking up {target.host}", tick))
            tabs: list[Tab] = []

            def watch() -> None:
                tick()
                for tab in tabs:
                    tab.check_navigation()

            async def use(tab: Tab) -> _T:
                tabs.append(tab)
                tab.proxy.guard, tab.deadline = guard, Deadline(deadline.remaining(), "The page")
                await tab.open(str(target))
                return await work(tab)

            try:
                if notice := self._run(self._ready(), Deadline(_START_SECONDS, "Starting the browser", tick)):
                    reach.notice(notice)
                deadline = Deadline(seconds, f"The page at {target.host}", watch)
                result = self._run(self._with_tab(reach, use), deadline)
            except (ToolError, NotAPage):
                raise
            except Exception as problem:  # Playwright's Error, or a plain Exception from a dead driver
                reason = str(problem).partition("\n")[0][:300]
                raise ToolError("upstream_error", f"The browser failed: {reason}") from None
            guard.report()
            return result

    def close(self) -> None:
        with suppress(ToolError):
            self._run(self._finish(), Deadline(10, "Closing the browser"))
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _run(self, work: Coroutine[Any, Any, _T], deadline: Deadline) -> _T:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return deadline.wait_for(future)
        finally:
            future.cancel()

    def _chore(self, work: Coroutine[Any, Any, _T]) -> asyncio.Task[_T]:
        task = self._loop.create_task(work)
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)
        return task

    async def _ready(self) -> str | None:
        self._restart_idle_timer()
        # A cancelled call must not leave a browser half started.
        outcome = await asyncio.shield(self._chore(self._start_unless_alive()))
        if isinstance(outcome, ToolError):
            raise outcome
        return outcome

    async def _start_unless_alive(self) -> str | ToolError | None:
        async with self._changing:
            if self._browser and self._browser.is_connected():
                return None
            await self._stop()
            try:
                self._driver = await start_driver()
                dead_end = self._new_proxy()  # for the browser's own requests, which belong to no call
                self._browser, notice = await launch(self._driver, self._setting, {"server": dead_end.url})
            except ToolError as failure:
                await self._stop()
                return failure
            return notice

    async def _with_tab(self, reach: Reach, use: Callable[[Tab], Awaitable[_T]]) -> _T:
        self._users += 1
        try:
            async with self._room:
                storage = self._storage(reach.caller)
                # A page that was only read never shares a context with one that may write.
                lease = None if reach.may_write else await self._spare(reach.caller, storage)
                return await self._use(lease or await self._new_lease(reach.caller, storage), storage, reach, use)
        finally:
            self._users -= 1
            self._restart_idle_timer()

    async def _use(
        self, lease: _Lease, storage: SessionStorage, reach: Reach, use: Callable[[Tab], Awaitable[_T]]
    ) -> _T:
        tab = lease.tab
        try:
            result = await use(tab)
            tab.proxy.guard = None
            await self._save(lease, storage, reach.may_write)
        except BaseException:
            tab.proxy.guard = None
            self._chore(tab.close())
            raise
        if reach.may_write or len(tab.context.pages) > 1 or len(self._spares) >= _SPARE_TABS:
            self._chore(tab.close())
        else:
            self._spares.append(self._chore(self._cleared(lease)))
        return result

    async def _save(self, lease: _Lease, storage: SessionStorage, everything: bool) -> None:
        context, was_current = lease.tab.context, lease.version == storage.version
        state: Any = (
            await context.storage_state() if everything else {**lease.state, "cookies": await context.cookies()}
        )
        storage.merge(lease.state, state)
        lease.state, lease.version = state, storage.version if was_current else -1

    def _storage(self, caller: Caller) -> SessionStorage:
        key = (caller.author, caller.project, caller.session)
        storage = self._sessions[key] = self._sessions.pop(key, SessionStorage())
        if len(self._sessions) > _SESSIONS_KEPT:
            del self._sessions[next(iter(self._sessions))]
        return storage

    async def _new_lease(self, caller: Caller, storage: SessionStorage) -> _Lease:
        state, version = storage.state(), storage.version
        seed = state if any(state.values()) else None
        with suppress(Exception):
            if browser := self._browser:
                return _Lease(await Tab.create(browser, self._new_proxy(), seed), caller, state, version)
        # The browser or its driver died unnoticed. Nothing was sent yet, so it is safe to start again.
        if self._browser is browser:
            self._browser = None
        await self._ready()
        assert self._browser
        return _Lease(await Tab.create(self._browser, self._new_proxy(), seed), caller, state, version)

    async def _spare(self, caller: Caller, storage: SessionStorage) -> _Lease | None:
        """A blank tab that this caller used before. Reusing one saves most of the time of a small page."""
        while self._spares:
            if lease := await self._spares.pop():
                if (lease.caller, lease.version) == (caller, storage.version) and await lease.tab.responds():
                    return lease
                self._chore(lease.tab.close())
        return None

    async def _cleared(self, lease: _Lease) -> _Lease | None:
        cleared = False
        try:
            with suppress(Exception):
                await lease.tab.clear()
                cleared = True
        finally:
            if not cleared:
                self._chore(lease.tab.close())
        return lease if cleared else None

    def _restart_idle_timer(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        self._idle_timer = self._loop.call_later(IDLE_SECONDS, lambda: self._chore(self._stop_if_idle()))

    async def _stop_if_idle(self) -> None:
        async with self._changing:
            if not self._users:
                await self._stop()

    async def _stop(self) -> None:
        driver, self._driver, self._browser = self._driver, None, None
        self._spares.clear()
        if driver:
            with suppress(Exception):
                await driver.stop()  # which closes its browser
        for proxy in list(self._proxies):
            proxy.stop()

    def _new_proxy(self) -> Proxy:
        self._proxies.add(proxy := Proxy())
        return proxy

    async def _finish(self) -> None:
        async with self._changing:
            await self._stop()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)
