"""Takes what a tab shows out of the browser."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeVar

from playwright.async_api import Error, Frame
from playwright.async_api import TimeoutError as PlaywrightTimeout

from toolcrib.access.browser.dialogs import ACCEPT
from toolcrib.access.browser.pool import BrowserPool
from toolcrib.access.browser.tab import Tab
from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import MARKUP_BYTES
from toolcrib.core.shipped import load_data
from toolcrib.core.tool import Arg, Result
from toolcrib.modules.sensory.waiting import heartbeat

TimeoutMs = Annotated[int, Arg("Time limit for the page", minimum=100, maximum=300_000)]
WaitFor = Annotated[str | None, Arg("A CSS selector to wait for first", max_length=2000)]

_T = TypeVar("_T")
_SNAPSHOT = Path(__file__).with_name("snapshot.js").read_text(encoding="utf-8")
_FRAMES_PER_DOCUMENT = 8
_FRAME_DEPTH = 2
_BLANK_CHARS = 40  # room for a "Loading…" that never went
_ERROR_PAGES = ("chrome-error:", "about:neterror")
_FRAME_MARK = re.compile("\ue000([0-9]{1,6})\ue000")


@dataclass
class Snapshot:
    title: str
    html: str
    media_type: str


def visit(
    ctx: ReadContext,
    url: str | None,
    work: Callable[[Tab], Awaitable[_T]],
    timeout_ms: int,
    tab: str | None = None,
    dialog_answer: str = ACCEPT,
) -> _T:
    tick = heartbeat(ctx, "Waiting for the page")
    return ctx.shared(BrowserPool).visit(ctx.reach, url, work, timeout_ms / 1000, tick, tab, dialog_answer)


async def wait_until_built(ctx: ReadContext, tab: Tab, selector: str | None = None) -> None:
    if selector:
        try:
            await tab.page.locator(selector).first.wait_for(timeout=tab.deadline.remaining() * 900)
        except Error as problem:
            reason = problem.message.partition("\n")[0][:200]
            raise ToolError(
                "timeout" if isinstance(problem, PlaywrightTimeout) else "invalid_arguments",
                f"Waiting for {selector[:200]!r} failed: {reason}",
            ) from None
    if not await tab.settle():
        ctx.notice("The page was still loading when it was read. If something is missing, wait for its selector.")


def outcome(ctx: ReadContext, tab: Tab) -> Result:
    """The keys that every browser reply starts with. An error page is still a page worth reading."""
    status_code = tab.response.status if tab.response else 200
    if tab.page.url.startswith(_ERROR_PAGES):
        raise ToolError("upstream_error", f"The browser could not show the page (HTTP {status_code}).")
    if status_code >= 400:
        ctx.notice(f"The server answered HTTP {status_code}. This is its error page.")
    status = "ok" if status_code < 400 else "http_error"
    return {"status": status, "status_code": status_code, "url": tab.page.url} | tab.report(ctx.notice)


def explain_blank(ctx: ReadContext, reply: Result, text: object) -> None:
    """A page that crashed on load still has the status 200, so name the likely cause."""
    if not isinstance(text, str) or len(text.strip()) > _BLANK_CHARS or reply["status"] != "ok":
        return
    causes = [entry["text"] for entry in reply["console"] if entry["text"].startswith("Uncaught")]
    if not text.strip():
        causes += [f"{each['method']} {each['url']} failed" for each in reply["failed_requests"]]
        causes += [entry["text"] for entry in reply["console"] if entry["level"] == "error"]
    if causes:
        ctx.notice(f"The page shows little or no text, and may have crashed: {causes[0][:200]}")


async def snapshot(ctx: ReadContext, frame: Frame, depth: int = 0) -> Snapshot:
    """The visible HTML, with that of each visible frame in its place."""
    options = {"panel": load_data("sensory", "page-parts.toml")["panel"], "limit": MARKUP_BYTES}
    taken = await frame.evaluate(_SNAPSHOT, options)
    html = str(taken["html"])
    count = int(taken["frames"])
    readable = min(count, _FRAMES_PER_DOCUMENT) if depth < _FRAME_DEPTH else 0
    if readable < count:
        ctx.notice(f"Some frames are left out: {_FRAMES_PER_DOCUMENT} are read in a document, {_FRAME_DEPTH} deep.")
    inner = await asyncio.gather(*(_frame_html(ctx, frame, index, depth) for index in range(readable)))
    if count:
        html = _FRAME_MARK.sub(lambda mark: "".join(inner[int(mark[1]) : int(mark[1]) + 1]), html)
    return Snapshot(str(taken["title"]), html, str(taken["type"]))


async def _frame_html(ctx: ReadContext, parent: Frame, index: int, depth: int) -> str:
    with suppress(Error, TimeoutError):
        async with asyncio.timeout(2):  # a lazy frame has no document until it is scrolled to
            handle = await parent.evaluate_handle(f"window[Symbol.for('toolcrib.frames')][{index}]")
            element = handle.as_element()
            frame = element and await element.content_frame()
            if frame and frame.url and not frame.url.startswith(_ERROR_PAGES):
                html = (await snapshot(ctx, frame, depth + 1)).html
                return html.replace("<body", "<div", 1).replace("</body>", "</div>")
    return ""
