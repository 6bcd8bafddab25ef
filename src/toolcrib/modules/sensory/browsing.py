"""Tools that look at a page in a browser."""

import io
from typing import Annotated, Literal

from PIL import Image

from toolcrib.access.browser.tab import NotAPage, Tab
from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.sensory.bodies import Body, is_html
from toolcrib.modules.sensory.downloads import body_of, download
from toolcrib.modules.sensory.reading import Focus, Url, WholePage, file_text, rendered_page
from toolcrib.modules.sensory.rendered import TimeoutMs, WaitFor, outcome, snapshot, visit, wait_until_built

_IMAGE_SIDE = 2000
_IMAGE_BYTES = 3_500_000  # as base64, under the 5 MB that models accept
_CAPTURE_SIDE = 16_000  # past about this, a browser's capture fails or repeats itself
_PAGE_SIZE = "[document.scrollingElement ?? document.documentElement].flatMap(e => [e.scrollWidth, e.scrollHeight])"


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
    For a static page, read_sensory_scrape is quicker.
    """

    async def read(tab: Tab) -> tuple[Result, str | Body]:
        await wait_until_built(ctx, tab, wait_for)
        seen = await snapshot(tab.page.main_frame)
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
        html = body_of(fetched)
    if isinstance(html, Body):
        return reply | file_text(ctx, html, focus) | {"links": []}
    if extract_mode == "html":
        return reply | {"content": html, "links": []}
    return reply | rendered_page(ctx, html, reply["url"], extract_mode, focus, whole_page)


@tool()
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

    async def capture(tab: Tab) -> tuple[Result, bytes]:
        await tab.resize(width, height)
        await wait_until_built(ctx, tab, wait_for)
        page_width, page_height = map(int, await tab.page.evaluate(_PAGE_SIZE))
        reply = outcome(ctx, tab) | {"page_height": page_height}
        if not (full_page or top):
            return reply, await tab.page.screenshot(animations="disabled")
        if top >= page_height:
            raise ToolError("invalid_arguments", f"`top` is past the end: the page is {page_height} px tall.")
        shown = min(page_height - top, _CAPTURE_SIDE if full_page else height)
        if full_page and top + shown < page_height:
            ctx.notice(f"The page is {page_height} px tall. For what follows this part, set `top` to {top + shown}.")
        wide = min(page_width, 2 * _IMAGE_SIDE) if full_page else width
        png = await tab.page.screenshot(
            full_page=True, animations="disabled", clip={"x": 0, "y": top, "width": wide, "height": shown}
        )
        return reply, png

    try:
        reply, png = visit(ctx, url, capture, timeout_ms)
    except NotAPage:
        raise ToolError("unsupported", "That URL is a download, not a page. Try read_sensory_scrape.") from None
    with Image.open(io.BytesIO(png)) as picture:
        captured, side = picture.size, _IMAGE_SIDE
        while max(picture.size) > side or len(png) > _IMAGE_BYTES:
            picture.thumbnail((side, side))
            picture.save(smaller := io.BytesIO(), "PNG")
            png, side = smaller.getvalue(), side * 3 // 4 if smaller.tell() > _IMAGE_BYTES else side
        if picture.size != captured:
            ctx.notice(f"Scaled down from {captured[0]}×{captured[1]}. To see a part at full size, use `top` alone.")
        ctx.attach_image(png)
        return reply | {"saved_to": str(ctx.files.save(png, ".png")), "width": picture.width, "height": picture.height}
