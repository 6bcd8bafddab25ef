"""Tools that look at a page in a browser."""

from typing import Annotated, Literal

from toolcrib.access.browser.tab import NotAPage, Tab
from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.sensory.bodies import Body, is_html
from toolcrib.modules.sensory.downloads import body_of, download
from toolcrib.modules.sensory.reading import Focus, Url, WholePage, file_text, rendered_page
from toolcrib.modules.sensory.rendered import (
    TimeoutMs,
    WaitFor,
    explain_blank,
    outcome,
    snapshot,
    visit,
    wait_until_built,
)
from toolcrib.modules.sensory.screenshots import capture, deliver


@tool(outside=True)
def read_sensory_browse(
    ctx: ReadContext,
    url: Url,
    extract_mode: Annotated[
        Literal["text", "markdown", "html", "links", "metadata"], Arg("markdown suits docs: links stay in place")
    ] = "text",
    timeout_ms: TimeoutMs = 30_000,
    focus: Focus = None,
    wait_for: WaitFor = None,
    whole_page: WholePage = False,
) -> Result:
    """Read a page in a real browser, after its scripts have run.

    Gives the title, the content with its code and tables but no navigation or hidden text, and its links.
    Also console errors and failed requests. For a static page, read_sensory_scrape is quicker.
    """

    async def read(tab: Tab) -> tuple[Result, str | Body]:
        await wait_until_built(ctx, tab, wait_for)
        seen = await snapshot(ctx, tab.page.main_frame)
        reply = outcome(ctx, tab) | {"title": seen.title}
        if not is_html(seen.media_type):
            if tab.response and seen.media_type.startswith(("text/", "application/json", "application/xml")):
                return reply, Body(tab.page.url, await tab.response.body(), seen.media_type, None)
            raise NotAPage
        return reply, await tab.page.content() if extract_mode in ("html", "metadata") else seen.html

    try:
        reply, html = visit(ctx, url, read, timeout_ms)
    except NotAPage:
        fetched = download(ctx, url, timeout=timeout_ms / 1000)
        reply = {"status": "ok", "status_code": fetched.status_code, "url": fetched.url, "title": ""}
        reply |= {"console": [], "failed_requests": []}
        html = body_of(fetched)
    if isinstance(html, Body):
        return reply | file_text(ctx, html, focus) | {"links": []}
    if extract_mode == "html":
        return reply | {"content": html, "links": []}
    page = rendered_page(ctx, html, reply["url"], extract_mode, focus, whole_page)
    if extract_mode in ("text", "markdown") and not focus:
        explain_blank(ctx, reply, page["content"])
    return reply | page


@tool(outside=True)
def read_sensory_screenshot(
    ctx: ReadContext,
    url: Url,
    timeout_ms: TimeoutMs = 30_000,
    full_page: Annotated[bool, Arg("The whole height, not only the window")] = False,
    wait_for: WaitFor = None,
    width: Annotated[int, Arg("Of the window, in pixels", minimum=200, maximum=2000)] = 1280,
    height: Annotated[int, Arg("Of the window, in pixels", minimum=200, maximum=2000)] = 800,
    top: Annotated[int, Arg("Start this many pixels down the page", minimum=0, maximum=10_000_000)] = 0,
) -> Result:
    """Take a picture of a page in a real browser. Gives the image, and the path where it is saved."""

    async def look(tab: Tab) -> tuple[Result, bytes]:
        await tab.resize(width, height)
        await wait_until_built(ctx, tab, wait_for)
        png, page_height = await capture(ctx, tab, full_page, top)
        return outcome(ctx, tab) | {"page_height": page_height}, png

    try:
        reply, png = visit(ctx, url, look, timeout_ms)
    except NotAPage:
        raise ToolError("unsupported", "That URL is a download, not a page. Try read_sensory_scrape.") from None
    return reply | deliver(ctx, png)
