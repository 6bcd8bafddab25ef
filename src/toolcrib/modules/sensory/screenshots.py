"""Pictures of a tab, at a size that a model accepts."""

import io
from pathlib import Path

from PIL import Image

from toolcrib.access.browser.tab import WINDOW, Tab
from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Result

_IMAGE_SIDE = 2000
_IMAGE_BYTES = 3_500_000  # as base64, under the 5 MB that models accept
_CAPTURE_SIDE = 16_000  # past about this, a browser's capture fails or repeats itself
_GROWTH_ROUNDS = 4
_PAGE_SIZE = "[document.scrollingElement ?? document.documentElement].flatMap(e => [e.scrollWidth, e.scrollHeight])"
_SCROLLED_AWAY = Path(__file__).with_name("scrolled.js").read_text(encoding="utf-8")


async def capture(ctx: ReadContext, tab: Tab, full_page: bool, top: int = 0) -> tuple[bytes, int]:
    """A PNG of the window, of the whole page or of its part from `top`, and the page's height."""
    if not (full_page or top):
        return await tab.page.screenshot(animations="disabled"), int((await tab.page.evaluate(_PAGE_SIZE))[1])
    window = tab.page.viewport_size or WINDOW
    try:
        await _unfold(ctx, tab, window["width"], window["height"])
        page_width, page_height = map(int, await tab.page.evaluate(_PAGE_SIZE))
        if top >= page_height:
            raise ToolError("invalid_arguments", f"`top` is past the end: the page is {page_height} px tall.")
        shown = min(page_height - top, _CAPTURE_SIDE if full_page else window["height"])
        if full_page and top + shown < page_height:
            ctx.notice(f"The page is {page_height} px tall. For what follows this part, set `top` to {top + shown}.")
        wide = min(page_width, 2 * _IMAGE_SIDE) if full_page else window["width"]
        png = await tab.page.screenshot(
            full_page=True, animations="disabled", clip={"x": 0, "y": top, "width": wide, "height": shown}
        )
        return png, page_height
    finally:
        await tab.resize(**window)


async def _unfold(ctx: ReadContext, tab: Tab, width: int, height: int) -> None:
    """An app often fills the window and scrolls a panel inside it. A taller window shows all of that panel."""
    hidden = int(await tab.page.evaluate(_SCROLLED_AWAY))
    for _ in range(_GROWTH_ROUNDS):
        if not hidden or height == _CAPTURE_SIDE:
            break
        taller = min(height + hidden, _CAPTURE_SIDE)
        await tab.resize(width, taller)
        await tab.settle()
        left = int(await tab.page.evaluate(_SCROLLED_AWAY))
        if left >= hidden:  # the panel has a height of its own, or its content grows with the window
            await tab.resize(width, height)
            break
        height, hidden = taller, left
    if hidden:
        ctx.notice(
            f"A panel scrolls inside the page, and {hidden} px of it are not in the picture. To see them, "
            "scroll it with mutate_sensory_interact's evaluate action, and add a screenshot action."
        )


def deliver(ctx: ReadContext, png: bytes) -> Result:
    """Attach the picture to the reply, and save it."""
    with Image.open(io.BytesIO(png)) as picture:
        captured, side = picture.size, _IMAGE_SIDE
        while max(picture.size) > side or len(png) > _IMAGE_BYTES:
            picture.thumbnail((side, side))
            picture.save(smaller := io.BytesIO(), "PNG")
            png, side = smaller.getvalue(), side * 3 // 4 if smaller.tell() > _IMAGE_BYTES else side
        if picture.size != captured:
            ctx.notice(
                f"Scaled down from {captured[0]}×{captured[1]}. "
                "To see a part at full size, give read_sensory_screenshot `top` alone."
            )
        ctx.attach_image(png)
        return {"saved_to": str(ctx.files.save(png, ".png")), "width": picture.width, "height": picture.height}
