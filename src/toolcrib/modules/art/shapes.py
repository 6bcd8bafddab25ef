"""The shapes of a flowchart's nodes: the room that each needs around its text, its outline, and its drawing."""

import math
from dataclasses import dataclass
from functools import cached_property

from toolcrib.modules.art.svg import Drawing, number

Point = tuple[float, float]

_SLANT, _RIM, _INNER = 14, 8, 7
_STEP = ("#edf2fe", "#4a72d4")
_DECISION, _TERMINAL, _STORE = ("#fff5dc", "#c48a12"), ("#e5f6ec", "#31955c"), ("#f3edfc", "#8659c9")
_COLORS = {
    **dict.fromkeys(("decision", "hexagon"), _DECISION),
    **dict.fromkeys(("terminal", "circle", "double circle"), _TERMINAL),
    "database": _STORE,
}
# Corners clockwise from the top left: the side across (-1 to 1), the side down, and whether it is set in by a slant.
_POLYGONS = {
    "decision": ((0, -1, 0), (1, 0, 0), (0, 1, 0), (-1, 0, 0)),
    "hexagon": ((-1, -1, 1), (1, -1, 1), (1, 0, 0), (1, 1, 1), (-1, 1, 1), (-1, 0, 0)),
    "lean right": ((-1, -1, 1), (1, -1, 0), (1, 1, 1), (-1, 1, 0)),
    "lean left": ((-1, -1, 0), (1, -1, 1), (1, 1, 0), (-1, 1, 1)),
    "trapezoid": ((-1, -1, 1), (1, -1, 1), (1, 1, 0), (-1, 1, 0)),
    "funnel": ((-1, -1, 0), (1, -1, 0), (1, 1, 1), (-1, 1, 1)),
    "flag": ((-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0), (-1, 0, 1)),
}


def size_around(kind: str, width: float, height: float) -> Point:
    """The size of a shape that holds a block of text."""
    if kind == "decision":
        # The text's corners are inside a diamond when its shares of the width and height sum to under 1.
        return max(110, (width + 8) / 0.62), max(68, (height + 4) / 0.38)
    if kind == "blank":
        return 40, 10
    if kind.endswith("circle"):
        diameter = max(56, math.hypot(width, height) + 12) + 10 * (kind != "circle")
        return diameter, diameter
    spare = height / 2 if kind == "terminal" else 2 * _SLANT if kind in (*_POLYGONS, "subroutine") else 0
    return max(104, width + 28 + spare), height + 24 + 2 * _RIM * (kind == "database")


@dataclass(frozen=True)
class Shape:
    kind: str
    width: float
    height: float

    @property
    def _radii(self) -> Point:
        if self.kind == "database":
            return self.width / 2, _RIM
        shortest = min(self.width, self.height)
        radii = {"terminal": min(shortest, 60) / 2, "rounded": 14, "subroutine": 2}
        radius = shortest / 2 if self.kind.endswith("circle") else radii.get(self.kind, 7)
        return radius, radius

    @cached_property
    def outline(self) -> list[Point]:
        """Its corners around its centre. A curve is a run of short sides."""
        x, y = self.width / 2, self.height / 2
        if corners := _POLYGONS.get(self.kind):
            return [(across * (x - _SLANT * inset), down * y) for across, down, inset in corners]
        rx, ry = self._radii
        return [
            (across * (x - rx) + rx * math.cos(angle), down * (y - ry) + ry * math.sin(angle))
            for quarter, (across, down) in enumerate(((1, 1), (-1, 1), (-1, -1), (1, -1)))
            for angle in ((quarter + step / 8) * math.pi / 2 for step in range(9))
        ]

    def border(self, offset: float, side: int, horizontal: bool) -> float:
        """Where a line that passes the centre at an offset leaves the shape: downwards or rightwards for side 1."""
        points = [(y, x) if horizontal else (x, y) for x, y in self.outline]
        crossings = [
            y1 + (y2 - y1) * (offset - x1) / (x2 - x1)
            for (x1, y1), (x2, y2) in zip(points, [*points[1:], points[0]], strict=True)
            if x1 != x2 and min(x1, x2) <= offset <= max(x1, x2)
        ]
        return side * max((side * crossing for crossing in crossings), default=0)

    def draw(self, drawing: Drawing, x: float, y: float) -> Point:
        """Returns the middle of the room for its text."""
        fill, stroke = _COLORS.get(self.kind, _STEP)
        style: dict[str, str | float] = {"stroke": stroke, "stroke_width": 1.5}
        left, top, (rx, ry) = x - self.width / 2, y - self.height / 2, self._radii
        if self.kind in _POLYGONS:
            corners = " ".join(f"{number(x + dx)},{number(y + dy)}" for dx, dy in self.outline)
            drawing.add("polygon", points=corners, fill=fill, class_="node", **style)
        elif self.kind != "blank":
            drawing.rect(left, top, self.width, self.height, fill, rx=rx, ry=ry, class_="node", **style)
        if self.kind == "database":
            drawing.add("ellipse", cx=x, cy=top + ry, rx=rx, ry=ry, fill=fill, **style)
            return x, y + _RIM / 2
        if self.kind == "double circle":
            drawing.add("circle", cx=x, cy=y, r=rx - 5, fill="none", **style)
        if self.kind == "subroutine":
            for bar in (left + _INNER, left + self.width - _INNER):
                drawing.line(bar, top, bar, top + self.height, stroke, stroke_width=1.5)
        return x, y
