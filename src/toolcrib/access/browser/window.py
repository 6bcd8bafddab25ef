"""A visible window in which a person signs in. Its requests pass the same guard as a tool's."""

import asyncio
import os
import sys
from collections.abc import Callable
from contextlib import AsyncExitStack, closing

from playwright.async_api import Error, StorageState

from toolcrib.access.browser.guard import OPEN_ENDED_SECONDS, Guard
from toolcrib.access.browser.launch import launch, start_driver
from toolcrib.access.browser.proxy import Proxy
from toolcrib.access.browser.tab import NotAPage, Tab
from toolcrib.access.deadline import Deadline
from toolcrib.access.reach import Reach
from toolcrib.access.routing import web_url
from toolcrib.core.errors import ToolError

_POLL_SECONDS = 0.1
_LOOKUP_SECONDS = 30


def sign_in(reach: Reach, url: str, opened: Callable[[], None], is_done: Callable[[], bool]) -> StorageState:
    """Show a page until `is_done` or its window is closed, and return the cookies and storage that it then has."""
    target = web_url(url)
    with closing(Guard(reach, OPEN_ENDED_SECONDS)) as guard:
        guard.route(target, Deadline(_LOOKUP_SECONDS, f"Looking up {target.host}"))
        if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            raise ToolError("unsupported", "There is no screen to open a window on. Run this on your desktop.")
        try:
            return asyncio.run(_show(reach, guard, str(target), opened, is_done))
        except NotAPage:
            raise ToolError("unsupported", "That URL is a download, not a page.") from None
        except Error as problem:
            reason = problem.message.partition("\n")[0][:300]
            raise ToolError("upstream_error", f"The browser failed or was quit, so nothing is kept: {reason}") from None
        finally:
            guard.report()


async def _show(
    reach: Reach, guard: Guard, url: str, opened: Callable[[], None], is_done: Callable[[], bool]
) -> StorageState:
    async with AsyncExitStack() as ending:
        dead_end = Proxy()  # for the browser's own requests
        ending.callback(dead_end.stop)
        driver = await start_driver()
        ending.push_async_callback(driver.stop)
        browser, notice = await launch(driver, reach.settings.browser, {"server": dead_end.url}, visible=True)
        if notice:
            reach.notice(notice)
        tab = await Tab.create(browser, Proxy(), None, visible=True)
        ending.push_async_callback(tab.close)
        tab.proxy.guard = guard
        tab.context.on("dialog", lambda _: None)  # with a listener, Playwright leaves them to the person
        await tab.open(url)
        opened()
        while tab.context.pages and browser.is_connected() and not is_done():
            await asyncio.sleep(_POLL_SECONDS)
        return await tab.context.storage_state(indexed_db=True)
