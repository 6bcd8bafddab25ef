"""Turning our own drawings into PNG previews. A caller's markup never gets here: resvg would follow its links."""

import tempfile
from pathlib import Path
from typing import cast

import resvg_py
from PIL import ImageFont

from toolcrib.context import ReadContext
from toolcrib.modules.art.svg import PAPER, Drawing

_LONGEST_SIDE = 2000
_SHARP_SIDE = 1400


class _SpareFont:
    """Pillow's built-in font as a file, because resvg draws no text on a machine without fonts."""

    def __init__(self, _host: object) -> None:
        font = cast(ImageFont.FreeTypeFont, ImageFont.load_default(12))
        self.family = font.getname()[0]
        self._folder = tempfile.TemporaryDirectory(prefix="toolcrib-font-")
        self.path = Path(self._folder.name, "spare.ttf")
        self.path.write_bytes(font.font_bytes)

    def close(self) -> None:
        self._folder.cleanup()


def attach_preview(ctx: ReadContext, drawing: Drawing, width: int | None = None, height: int | None = None) -> None:
    width, height = drawing.shown_size(width, height)
    longest = max(width, height)
    zoom = min(_LONGEST_SIDE / longest, max(1, min(2, _SHARP_SIDE / longest)))
    svg = drawing.markup(max(1, int(width * zoom)), max(1, int(height * zoom)))
    if not svg.isascii():
        ctx.notice("The preview shows a box for any character that this machine's fonts lack. The SVG has the text.")
    font = ctx.shared(_SpareFont)
    png = resvg_py.svg_to_bytes(svg, background=PAPER, font_files=[str(font.path)], sans_serif_family=font.family)
    ctx.attach_image(bytes(png))
