"""Writing SVG. Every label and attribute is escaped here, so a caller's text can't become markup."""

import re
import unicodedata
from dataclasses import dataclass, field
from html import escape

INK, MUTED, LINE, RULE, PAPER = "#1c2433", "#566074", "#66728a", "#dde2ea", "#ffffff"
LINE_HEIGHT = 1.3

_FONTS = "Helvetica, Arial, Liberation Sans, DejaVu Sans, sans-serif"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# Widths in ems, at least those of DejaVu Sans, the widest of the fonts above: the viewer picks the font.
_WIDTHS = {
    **dict.fromkeys("abdeghnopqu0123456789$_{}", 0.64),
    **dict.fromkeys("ckvxyszL?*`", 0.59),
    **dict.fromkeys("ijlI.,:;'|/\\ ", 0.33),
    **dict.fromkeys('frt()[]-!"J', 0.45),
    **dict.fromkeys("ABEFKPRSTVXYZ", 0.7),
    **dict.fromkeys("CDGHNOQU&", 0.79),
    **dict.fromkeys("wM#+<=>~^", 0.87),
}


def _ems(character: str) -> float:
    if known := _WIDTHS.get(unicodedata.normalize("NFD", character)[0]):
        return known
    kind = unicodedata.category(character)
    if kind in ("Mn", "Cf"):
        return 0
    if kind == "So":
        return 1.3
    narrow_letter = kind == "Ll" and character not in "mæœжмшщыюф" and character < "\u0500"
    return 0.75 if narrow_letter else 1.1 if kind == "Lu" else 1.02


def text_width(text: str, size: float, bold: bool = False) -> float:
    return sum(map(_ems, text)) * size * (1.15 if bold else 1)


def block_size(lines: list[str], size: float) -> tuple[float, float]:
    return max((text_width(line, size) for line in lines), default=0), len(lines) * size * LINE_HEIGHT


def wrap(text: str, size: float, width: float, bold: bool = False) -> list[str]:
    """Break text into lines at spaces, and within a word only when it is wider than a line."""
    lines: list[str] = []
    for paragraph in text.split("\n"):
        line = ""
        for word in paragraph.split():
            if line and text_width(f"{line} {word}", size, bold) <= width:
                line += f" {word}"
                continue
            if line:
                lines.append(line)
            line, used = "", 0.0
            for character in word:
                step = text_width(character, size, bold)
                if line and step and used + step > width:
                    lines.append(line)
                    line, used = "", 0.0
                line, used = line + character, used + step
        lines.append(line)
    return lines


def number(value: float) -> str:
    return f"{round(value, 2) + 0.0:.2f}".rstrip("0").rstrip(".")


def plain(text: str) -> str:
    return escape(_NOT_XML.sub("", text), quote=False)


def tag(name: str, content: str = "", /, **attributes: str | float | None) -> str:
    """An element. `content` is markup; in attribute names, `_` stands for `-`."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(value) if isinstance(value, str) else number(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{written}>{content}</{name}>" if content else f"<{name}{written}/>"


@dataclass
class Drawing:
    width: float
    height: float
    title: str
    background: str | None = PAPER
    parts: list[str] = field(default_factory=list)

    def add(self, name: str, content: str = "", /, **attributes: str | float | None) -> None:
        self.parts.append(tag(name, content, **attributes))

    def rect(self, x: float, y: float, width: float, height: float, fill: str, **style: str | float | None) -> None:
        self.add("rect", x=x, y=y, width=width, height=height, fill=fill, **style)

    def line(self, x1: float, y1: float, x2: float, y2: float, stroke: str, **style: str | float) -> None:
        self.add("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=stroke, **style)

    def text(
        self,
        x: float,
        y: float,
        lines: str | list[str],
        size: float,
        fill: str = INK,
        anchor: str = "middle",
        bold: bool = False,
    ) -> None:
        """Lines of text whose vertical middle is at `y`."""
        lines = [lines] if isinstance(lines, str) else lines
        for index, line in enumerate(lines):
            self.add(
                "text",
                plain(line),
                x=x,
                y=y + size * (0.35 + LINE_HEIGHT * (index - (len(lines) - 1) / 2)),
                font_size=size,
                fill=None if fill == INK else fill,
                text_anchor=None if anchor == "middle" else anchor,
                font_weight="bold" if bold else None,
            )

    def shown_size(self, width: int | None, height: int | None) -> tuple[int, int]:
        """The size to show at. A missing side keeps the drawing's proportions."""
        scale = width / self.width if width else height / self.height if height else 1
        return width or max(1, round(self.width * scale)), height or max(1, round(self.height * scale))

    def markup(self, width: int, height: int) -> str:
        paper = tag("rect", width=self.width, height=self.height, fill=self.background) if self.background else ""
        return tag(
            "svg",
            tag("title", plain(self.title)) + paper + "".join(self.parts),
            xmlns="http://www.w3.org/2000/svg",
            width=width,
            height=height,
            viewBox=f"0 0 {number(self.width)} {number(self.height)}",
            role="img",
            font_family=_FONTS,
            text_anchor="middle",
            fill=INK,
        )
