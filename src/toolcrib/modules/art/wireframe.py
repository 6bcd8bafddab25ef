"""Sketching a page's sections with placeholder shapes."""

from dataclasses import dataclass
from typing import NamedTuple

from toolcrib.modules.art.svg import Drawing, number, wrap

_GAP, _PAD, _HEADING, _BAR, _SIDEBAR = 16, 16, 40, 52, 190


class Panel(NamedTuple):
    section: str
    title: str
    sketch: str


@dataclass
class _Sketcher:
    """Each sketch fills a width from a top-left corner, and returns the height that it took."""

    drawing: Drawing
    colors: dict[str, str]
    radius: float
    columns: int

    def block(self, x: float, y: float, width: float, height: float, role: str = "divider") -> None:
        self.drawing.rect(x, y, width, height, self.colors[role], rx=min(self.radius, height / 2))

    def outline(self, x: float, y: float, width: float, height: float, role: str = "divider") -> None:
        self.drawing.rect(x, y, width, height, "none", rx=min(self.radius, height / 2), stroke=self.colors[role])

    def lines(self, x: float, y: float, width: float, count: int, step: float = 16) -> None:
        path = "".join(
            f"M{number(x + 3)} {number(y + 4 + row * step)}h{number(width * (0.6 if 0 < row == count - 1 else 1) - 6)}"
            for row in range(count)
        )
        self.drawing.add("path", d=path, stroke=self.colors["divider"], stroke_width=7, stroke_linecap="round")

    def cells(self, x: float, width: float, count: int) -> list[tuple[float, float]]:
        each = (width - 12 * (count - 1)) / count
        return [(x + place * (each + 12), each) for place in range(count)]

    def media(self, x: float, y: float, width: float, height: float = 170) -> float:
        self.block(x, y, width, height)
        peaks = f"M{number(x + width / 2 - 24)} {number(y + height / 2 + 14)}l16-26 11 16 7-9 14 19z"
        self.drawing.add("path", d=peaks, fill=self.colors["border"])
        return height

    def hero(self, x: float, y: float, width: float) -> float:
        wide = self.columns > 2
        half = width / 2 - 20 if wide else width
        self.block(x, y + 12, half * 0.9, 20, "text")
        self.block(x, y + 40, half * 0.6, 20, "text")
        self.lines(x, y + 78, half * 0.9, 2)
        self.block(x, y + 124, 120, 36, "primary")
        self.outline(x + 132, y + 124, 100, 36, "border")
        return self.media(x + width / 2, y, width / 2) if wide else 164

    def search(self, x: float, y: float, width: float) -> float:
        self.outline(x, y, width - 100, 36, "border")
        self.lines(x + 12, y + 14, 110, 1)
        self.block(x + width - 88, y, 88, 36, "primary")
        return 36

    def chips(self, x: float, y: float, width: float) -> float:
        for place, (left, each) in enumerate(self.cells(x, min(width, 480), self.columns + 2)):
            self.block(left, y, each, 26, "divider" if place else "secondary")
        return 26

    def metrics(self, x: float, y: float, width: float) -> float:
        for left, each in self.cells(x, width, 2 * self.columns - 2):
            self.outline(left, y, each, 68)
            self.lines(left + 12, y + 14, each / 2, 1)
            self.block(left + 12, y + 34, each / 3, 18, "primary")
        return 68

    def chart(self, x: float, y: float, width: float) -> float:
        for place, (left, each) in enumerate(self.cells(x, width, 6 * self.columns - 4)):
            height = 36 + place * 37 % 61 + place * 2
            self.drawing.rect(left, y + 124 - height, each, height, self.colors["secondary"], rx=2)
        return 124

    def cards(self, x: float, y: float, width: float) -> float:
        for left, each in self.cells(x, width, self.columns):
            self.media(left, y, each, 90)
            self.block(left, y + 102, each / 2, 10, "text_muted")
            self.lines(left, y + 122, each, 2)
        return 148

    def quotes(self, x: float, y: float, width: float) -> float:
        for left, each in self.cells(x, width, self.columns):
            self.lines(left, y, each - 16, 3)
            self.drawing.add("circle", cx=left + 12, cy=y + 66, r=12, fill=self.colors["secondary"])
            self.block(left + 32, y + 62, each / 3, 8, "text_muted")
        return 80

    def tiers(self, x: float, y: float, width: float) -> float:
        for place, (left, each) in enumerate(self.cells(x, width, 3)):
            self.outline(left, y, each, 150, "primary" if place == 1 else "divider")
            self.block(left + 12, y + 14, each / 3, 16, "text_muted")
            self.lines(left + 12, y + 46, each - 24, 3)
            self.block(left + 12, y + 108, each - 24, 30, "primary" if place == 1 else "divider")
        return 150

    def article(self, x: float, y: float, width: float) -> float:
        self.block(x, y, width * 0.55, 18, "text")
        self.lines(x, y + 34, min(width, 680), 6)
        return 124

    def table(self, x: float, y: float, width: float) -> float:
        for left, each in self.cells(x, width, self.columns + 1):
            self.block(left, y, each / 2, 9, "text_muted")
            self.lines(left, y + 28, each * 0.8, 4, 24)
        return 110

    def rows(self, x: float, y: float, width: float) -> float:
        for row in range(4):
            self.block(x, y + row * 38, 24, 24, "divider" if row else "accent")
            self.lines(x + 36, y + row * 38, min(width - 36, 520), 2)
        return 138

    def calendar(self, x: float, y: float, width: float) -> float:
        for day, (left, each) in enumerate(self.cells(x, width, 7)):
            for week in range(4):
                self.block(left, y + week * 34, each, 26, "primary" if (day, week) == (3, 1) else "divider")
        return 128

    def messages(self, x: float, y: float, width: float) -> float:
        for row, share in enumerate((0.5, 0.4, 0.6, 0.3)):
            left, role = (x + width * (1 - share), "secondary") if row % 2 else (x, "divider")
            self.block(left, y + row * 48, width * share, 36, role)
        return 204 + self.search(x, y + 204, width)

    def form(self, x: float, y: float, width: float) -> float:
        each = min(width, 380)
        left = x + (width - each) / 2
        for row in range(2):
            self.block(left, y + row * 64, 80, 8, "text_muted")
            self.outline(left, y + 16 + row * 64, each, 34, "border")
        self.block(left, y + 132, each, 36, "primary")
        return 168

    def panel(self, panel: Panel, x: float, y: float, width: float, least: float = 0) -> float:
        behind = len(self.drawing.parts)
        self.drawing.text(
            x + _PAD, y + 21, _heading(panel, width - 2 * _PAD), 13, self.colors["text"], "start", bold=True
        )
        height = max(least, _HEADING + getattr(self, panel.sketch)(x + _PAD, y + _HEADING, width - 2 * _PAD) + _PAD)
        self.drawing.rect(x, y, width, height, self.colors["surface"], rx=self.radius, stroke=self.colors["divider"])
        self.drawing.parts.insert(behind, self.drawing.parts.pop())
        return float(height)

    def bar(self, panel: Panel, y: float) -> float:
        width = self.drawing.width
        self.drawing.rect(-1, y, width + 2, _BAR, self.colors["surface"], stroke=self.colors["divider"])
        self.block(_GAP, y + 14, 24, 24, "brand")
        heading = _heading(panel, width - 2 * _GAP - 36 - 64 * (2 * self.columns - 2))
        self.drawing.text(_GAP + 36, y + _BAR / 2, heading, 13, self.colors["text"], "start", bold=True)
        for link in range(1, 2 * self.columns - 1):
            self.block(width - _GAP - link * 64 + 16, y + 22, 48, 8, "border")
        return _BAR


def _heading(panel: Panel, room: float) -> str:
    first, *more = wrap(panel.title[0].upper() + panel.title[1:], 13, room - 16, bold=True)
    return first + "…" * bool(more)


def draw_wireframe(panels: list[Panel], colors: dict[str, str], radius: float, mobile: bool) -> Drawing:
    """`panels` are in page order."""
    sections = {panel.section: panel for panel in panels}
    drawing = Drawing(390 if mobile else 960, 0, "Wireframe", colors["background"])
    sketcher = _Sketcher(drawing, colors, radius, 2 if mobile else 3)
    with_sidebar = "sidebar" in sections and not mobile
    left = _GAP + (_SIDEBAR + _GAP) * with_sidebar
    y = top = _GAP + (sketcher.bar(sections["navigation"], 0) if "navigation" in sections else 0)
    for panel in panels:
        if panel.sketch != "bar" and not (with_sidebar and panel.section == "sidebar"):
            y += sketcher.panel(panel, left, y, drawing.width - left - _GAP) + _GAP
    y = max(y, 480)
    if with_sidebar:
        sketcher.panel(sections["sidebar"], _GAP, top, _SIDEBAR, least=y - top - _GAP)
    drawing.height = y + (sketcher.bar(sections["footer"], y) if "footer" in sections else 0)
    return drawing
