"""A browser context with its page and its proxy: loading a URL, and knowing when the page is built."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from playwright.async_api import Browser, BrowserContext, Error, Page, Request, Response, StorageState, ViewportSize

from toolcrib.access.browser.dialogs import Dialogs
from toolcrib.access.browser.problems import Problems
from toolcrib.access.browser.proxy import BLANK_PATH, Proxy
from toolcrib.access.deadline import Deadline
from toolcrib.access.network import READ_METHODS
from toolcrib.core.errors import ToolError

_WATCH = Path(__file__).with_name("watch.js").read_text(encoding="utf-8")
# Asked after a turn of the page's event loop, so that work it has already queued comes first.
_STATE = """async () => {
  await new Promise(go => { const {port1, port2} = new MessageChannel(); port1.onmessage = go; port2.postMessage(0); });
  return window[Symbol.for("toolcrib.state")]?.() ?? [false, false];
}"""
_NEVER_AWAITED = ("eventsource", "websocket", "media", "ping")
_PATIENCE_SECONDS = 1.5
_WRITE_PATIENCE_SECONDS = 30
_POLL_SECONDS = 0.02
WINDOW: ViewportSize = {"width": 1280, "height": 800}


class NotAPage(Exception):
    """The URL is a file that the browser would download."""


class Tab:
    deadline: Deadline

    def __init__(self, context: BrowserContext, page: Page, proxy: Proxy) -> None:
        self.page = page
        self._windows: list[Page] = []  # those that are followed, oldest first
        self.context = context
        self.proxy = proxy
        self.response: Response | None = None  # that of the document now shown
        self.crashed = False
        self.has_loaded = False
        self.finished = False  # a named tab that is not to be kept
        self.dialogs = Dialogs()
        self._problems = Problems(context, self._why_stopped)
        self._destination = ""
        self._under_way: set[Request] = set()
        self._answered_fetches: set[Request] = set()
        self._events = 0
        context.on("request", self._started)
        context.on("response", self._answered)
        context.on("requestfinished", self._ended)
        context.on("requestfailed", self._ended)
        page.on("crash", lambda _: setattr(self, "crashed", True))

    @classmethod
    async def create(cls, browser: Browser, proxy: Proxy, state: StorageState | None, visible: bool = False) -> "Tab":
        try:
            context = await browser.new_context(
                proxy={"server": proxy.url},
                ignore_https_errors=True,  # the browser sees only the proxy's certificate
                service_workers="block",
                accept_downloads=False,
                storage_state=state,
                viewport=None if visible else WINDOW,
                no_viewport=visible,
            )
            context.set_default_timeout(0)  # the call's deadline is the one limit
            await context.add_init_script(_WATCH)
            return cls(context, await context.new_page(), proxy)
        except BaseException:
            proxy.stop()
            raise

    async def open(self, url: str) -> None:
        try:
            await self.current_page().goto(url, wait_until="domcontentloaded")
        except Error as problem:
            self.check_navigation()
            if "Download is starting" in problem.message:
                raise NotAPage from problem
            if self.response and self.response.status >= 400:  # with an empty body, or asking for a password
                raise ToolError("upstream_error", f"The server answered HTTP {self.response.status}.") from problem
            # A script or a refresh may lead elsewhere before the first document has loaded.
            if "interrupted by another navigation" not in problem.message:
                raise
        self.has_loaded = True

    async def back(self) -> None:
        """To the page before this one, or from a new window's first page to the window that opened it."""
        page = self.current_page()
        if await page.opener() and await page.evaluate("history.length") == 1:
            await page.close()
            self.response = None
            return
        await page.go_back(wait_until="commit")
        if page.url == "about:blank":
            await page.wait_for_load_state()  # until then, Chromium may refuse to go forward
            await page.go_forward(wait_until="commit")
            raise Error("There is no earlier page in this tab.")

    def report(self, notice: Callable[[str], None]) -> dict[str, Any]:
        """The console's errors and warnings, the failed requests and any dialogs, since the last report."""
        dialogs = self.dialogs.seen.take(notice)
        return self._problems.take(notice) | ({"dialogs": dialogs} if dialogs else {})

    def pause(self) -> None:
        """A request that outlasted one call, such as a long poll, does not hold up the next."""
        self.dialogs.leave_open()
        self._under_way.clear()

    def resume(self) -> None:
        self._destination = ""  # a navigation that failed earlier is no failure of this call

    def is_gone(self) -> bool:
        return self.crashed or self.current_page().is_closed()

    async def settle(self) -> bool:
        """Wait until the page has no request, timer or change under way. False if requests outlast the wait."""
        began = time.monotonic()
        while True:
            events, busy, thin = self._events, True, True
            try:
                busy, thin = await self.current_page().evaluate(_STATE)
            except Error:  # a navigation took the document away
                if self.is_gone():
                    raise
            self.check_navigation()
            self._end_delivered_fetches()
            if not busy and not self._under_way and events == self._events:
                return True
            waited = time.monotonic() - began
            if waited > min(self._patience(bool(thin)), 2 * self.deadline.remaining()):
                return not self._under_way
            await asyncio.sleep(_POLL_SECONDS)

    def _end_delivered_fetches(self) -> None:
        """Chromium never calls a fetch finished if the page leaves its body unread, as after `if (!response.ok)`."""
        guard = self.proxy.guard
        self._answered_fetches &= self._under_way
        for request in list(self._answered_fetches):
            if not (guard and guard.is_sending(request.url)):
                self._ended(request)

    def _patience(self, thin: bool) -> float:
        """Longer for a page that has little text yet or is loading, and longest while it is sending."""
        if any(request.method not in READ_METHODS for request in self._under_way):
            return _WRITE_PATIENCE_SECONDS
        return _PATIENCE_SECONDS * (4 if thin else 1) * (2 if self._under_way else 1)

    def follow_new_windows(self) -> None:
        """From now on, a window that opens becomes the current page."""
        if not self._windows:
            self._follow(self.page)

    def _follow(self, window: Page) -> None:
        # Not every page of the context is a window: Playwright opens its own to read the storage.
        self._windows.append(window)
        window.on("popup", self._follow)

    def check_navigation(self) -> None:
        """Raise the reason why the document itself was refused or cut off, if it was."""
        guard = self.proxy.guard
        if guard and (failure := guard.failure_of(self._destination)):
            raise ToolError(failure.code, failure.message)

    async def resize(self, width: int, height: int) -> None:
        if self.page.viewport_size != {"width": width, "height": height}:
            await self.page.set_viewport_size({"width": width, "height": height})

    async def clear(self) -> None:
        """Unload the page. Unlike about:blank, a blank page on the same site keeps the renderer process."""
        await self.page.goto(urljoin(self.page.url, BLANK_PATH), timeout=3000)
        await self.resize(**WINDOW)
        self.response, self._destination = None, ""
        self.report(lambda _: None)
        self._under_way.clear()

    async def close(self) -> None:
        self.proxy.guard = None
        try:
            with suppress(Exception):  # a dead driver raises a plain Exception
                await self.context.close()
        finally:
            self.proxy.stop()

    async def responds(self) -> bool:
        with suppress(Exception):
            return bool(await asyncio.wait_for(self.current_page().evaluate("true"), 3))
        return False

    def _why_stopped(self, request: Request) -> str | None:
        guard = self.proxy.guard
        return guard.why_stopped(request.method, request.url) if guard else None

    def _is_document(self, request: Request) -> bool:
        try:
            return request.is_navigation_request() and request.frame == self.page.main_frame
        except Error:  # a new window's first request comes before its frame
            return bool(self._windows)

    def current_page(self) -> Page:
        self.page = next((window for window in reversed(self._windows) if not window.is_closed()), self.page)
        return self.page

    def _started(self, request: Request) -> None:
        if self._is_document(request):
            self._destination = request.url
            self._under_way.clear()
        if request.resource_type not in _NEVER_AWAITED:
            self._under_way.add(request)
            self._events += 1

    def _answered(self, response: Response) -> None:
        if response.request.resource_type == "fetch":
            self._answered_fetches.add(response.request)
        if self._is_document(response.request) and response.status != 204:
            self.response = response

    def _ended(self, request: Request) -> None:
        self._under_way.discard(request)
        self._answered_fetches.discard(request)
        self._events += 1
