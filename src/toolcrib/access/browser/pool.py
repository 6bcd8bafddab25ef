"""The one browser of a process: started on first use, replaced if it dies, closed when idle.

Playwright runs on an event loop in a thread of its own. Tools hand it work from their threads.
"""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import closing, suppress
from functools import partial
from typing import Any, TypeVar, cast
from weakref import WeakSet

from playwright.async_api import Browser, Playwright, StorageState

from toolcrib.access.browser.dialogs import ACCEPT
from toolcrib.access.browser.guard import Guard
from toolcrib.access.browser.launch import launch, start_driver
from toolcrib.access.browser.lease import Lease
from toolcrib.access.browser.named import NamedTabs
from toolcrib.access.browser.proxy import Proxy
from toolcrib.access.browser.sessions import Owner, SessionStorage
from toolcrib.access.browser.tab import NotAPage, Tab
from toolcrib.access.deadline import Deadline
from toolcrib.access.logins import Login, usable_logins
from toolcrib.access.reach import Reach
from toolcrib.access.routing import site_of, web_url
from toolcrib.core.caller import Caller
from toolcrib.core.errors import ToolError
from toolcrib.core.shared import Host

_T = TypeVar("_T")
IDLE_SECONDS = 300.0
_TABS_AT_ONCE = 8
_SPARE_TABS = 2
_SESSIONS_KEPT = 100
_START_SECONDS = 90
_CRASHED = "The page crashed its browser process, most often by using too much memory."
_SEED_REFUSED = (
    "The browser refuses this session's cookies or storage, most often because a saved login is damaged. "
    "A person can delete it with `toolcrib login --remove`, and sign in again."
)


class BrowserPool:
    def __init__(self, host: Host) -> None:
        self._setting = host.settings.browser
        self._driver: Playwright | None = None
        self._browser: Browser | None = None
        self._proxies: WeakSet[Proxy] = WeakSet()
        self._sessions: dict[tuple[Owner, tuple[str, ...]], SessionStorage] = {}
        self._named = NamedTabs(self._in_background)
        self._spares: list[asyncio.Task[Lease | None]] = []
        self._background_tasks: set[asyncio.Task[Any]] = set()
        self._users = 0
        self._idle_timer: asyncio.TimerHandle | None = None
        self._changing = asyncio.Lock()
        self._room = asyncio.Semaphore(_TABS_AT_ONCE)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="toolcrib-browser", daemon=True)
        self._thread.start()

    def visit(
        self,
        reach: Reach,
        url: str | None,
        work: Callable[[Tab], Awaitable[_T]],
        seconds: float,
        tick: Callable[[], None],
        name: str | None = None,
        dialog_answer: str = ACCEPT,
    ) -> _T:
        """Open a URL and run `work` on its tab, within `seconds`. Starting the browser does not count.

        A tab with a `name` stays open, and then needs no URL.
        """
        target = None if url is None else web_url(url)
        with closing(Guard(reach, seconds + _START_SECONDS)) as guard:
            if target:
                guard.route(target, Deadline(seconds, f"Looking up {target.host}", tick))
            else:
                self._named.require(reach, name or "")
            logins = usable_logins(reach, site_of(target) if target else None)
            tabs: list[Tab] = []

            def watch() -> None:
                tick()
                for tab in tabs:
                    tab.check_navigation()

            async def use(tab: Tab) -> _T:
                tabs.append(tab)
                tab.deadline = Deadline(deadline.remaining(), "The page")
                if not name:  # a named tab has a guard of its own
                    tab.proxy.guard = guard
                if reach.may_write:
                    await tab.dialogs.answer_with(dialog_answer)
                if target:
                    await tab.open(str(target))
                return await work(tab)

            try:
                if notice := self._run(self._ready(), Deadline(_START_SECONDS, "Starting the browser", tick)):
                    reach.notice(notice)
                deadline = Deadline(seconds, f"The page at {target.host}" if target else "The page", watch)
                result = self._run(self._with_tab(reach, logins, name, target is not None, use), deadline)
            except NotAPage:
                raise
            except Exception as problem:
                raise _explained(problem, tabs[0] if tabs else None, reach) from None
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

    def _in_background(self, work: Coroutine[Any, Any, _T]) -> asyncio.Task[_T]:
        task = self._loop.create_task(work)
        self._background_tasks.add(task)
        task.add_done_callback(self._background_tasks.discard)
        return task

    async def _ready(self) -> str | None:
        self._restart_idle_timer()
        # A cancelled call must not leave a browser half started.
        outcome = await asyncio.shield(self._in_background(self._start_unless_alive()))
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

    async def _with_tab(
        self, reach: Reach, logins: list[Login], name: str | None, may_open: bool, use: Callable[[Tab], Awaitable[_T]]
    ) -> _T:
        self._users += 1
        try:
            async with self._room:
                storage = self._storage(reach.caller, logins)
                create = partial(self._new_lease, storage, reach.may_write)
                if name:
                    return await self._named.use(reach, name, storage, create if may_open else None, use)
                # A page that was only read never shares a context with one that may write.
                lease = None if reach.may_write else await self._spare(storage)
                return await self._use(lease or await create(), reach, use)
        finally:
            self._users -= 1
            self._restart_idle_timer()

    async def _use(self, lease: Lease, reach: Reach, use: Callable[[Tab], Awaitable[_T]]) -> _T:
        tab = lease.tab
        try:
            result = await use(tab)
            tab.proxy.guard = None
            await lease.save(everything=reach.may_write)
        except BaseException:
            tab.proxy.guard = None
            self._in_background(tab.close())
            raise
        if reach.may_write or len(tab.context.pages) > 1 or len(self._spares) >= _SPARE_TABS:
            self._in_background(tab.close())
        else:
            self._spares.append(self._in_background(self._cleared(lease)))
        return result

    def _storage(self, caller: Caller, logins: list[Login]) -> SessionStorage:
        """What began with a saved login is kept apart, so that a call which may not use it inherits nothing of it."""
        key = (Owner.of(caller), tuple(login.saved_at for login in logins))
        if not (storage := self._sessions.pop(key, None)):
            storage = SessionStorage()
            for login in logins:
                storage.merge({}, cast(StorageState, login.state))
        self._sessions[key] = storage
        if len(self._sessions) > _SESSIONS_KEPT:
            del self._sessions[next(iter(self._sessions))]
        return storage

    async def _new_lease(self, storage: SessionStorage, may_write: bool) -> Lease:
        state, version = storage.state(), storage.version
        tab = await self._new_tab(state if any(state.values()) else None)
        if may_write:  # otherwise, Playwright dismisses them
            tab.context.on("dialog", tab.dialogs.opened)
        return Lease(tab, storage, state, version)

    async def _new_tab(self, seed: StorageState | None) -> Tab:
        with suppress(Exception):
            if browser := self._browser:
                return await Tab.create(browser, self._new_proxy(), seed)
        if seed and browser and await _opens_contexts(browser):
            raise ToolError("invalid_arguments", _SEED_REFUSED)
        # The browser or its driver died unnoticed. Nothing was sent yet, so it is safe to start again.
        if self._browser is browser:
            self._browser = None
        await self._ready()
        assert self._browser
        return await Tab.create(self._browser, self._new_proxy(), seed)

    async def _spare(self, storage: SessionStorage) -> Lease | None:
        """A blank tab that this caller used before. Reusing one saves most of the time of a small page."""
        while self._spares:
            if lease := await self._spares.pop():
                if (lease.storage, lease.version) == (storage, storage.version) and await lease.tab.responds():
                    return lease
                self._in_background(lease.tab.close())
        return None

    async def _cleared(self, lease: Lease) -> Lease | None:
        cleared = False
        try:
            with suppress(Exception):
                await lease.tab.clear()
                cleared = True
        finally:
            if not cleared:
                self._in_background(lease.tab.close())
        return lease if cleared else None

    def _restart_idle_timer(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        self._idle_timer = self._loop.call_later(IDLE_SECONDS, lambda: self._in_background(self._stop_if_idle()))

    async def _stop_if_idle(self) -> None:
        async with self._changing:
            if self._named:
                self._restart_idle_timer()
            elif not self._users:
                await self._stop()

    async def _stop(self) -> None:
        driver, self._driver, self._browser = self._driver, None, None
        self._spares.clear()
        self._named.close_unused()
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


async def _opens_contexts(browser: Browser) -> bool:
    with suppress(Exception):
        await (await browser.new_context()).close()
        return True
    return False


def _explained(problem: Exception, tab: Tab | None, reach: Reach) -> ToolError:
    """A failure, with what the page had reported until then."""
    if tab and tab.crashed:
        failure = ToolError("upstream_error", _CRASHED)
    elif isinstance(problem, ToolError):
        failure = problem
    else:  # Playwright's Error, or a plain Exception from a dead driver
        reason = str(problem).partition("\n")[0][:300]
        failure = ToolError("upstream_error", f"The browser failed: {reason}")
    return ToolError(failure.code, failure.message, **failure.details | (tab.report(reach.notice) if tab else {}))
