"""Bar, line and pie charts. Where the labels need more room than was asked for, the drawing grows."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import groupby, pairwise
from typing import NamedTuple

from toolcrib.core.errors import ToolError
from toolcrib.modules.art.chart_data import ChartData
from toolcrib.modules.art.colors import Tone, text_on
from toolcrib.modules.art.svg import MUTED, PAPER, RULE, Drawing, block_size, number, wrap

COLORS = ("#3b6fd8", "#e8862a", "#1f9c8a", "#d1495b", "#8659c9", "#d9b310", "#5bb5e0", "#77808f")

_MARGIN, _TEXT, _TITLE = 24, 12, 18
_MAX_SLICES = 24


@dataclass(frozen=True)
class _Scale:
    """A linear scale from the first tick to the last."""

    ticks: list[float]
    start: float
    end: float

    def __call__(self, value: float) -> float:
        return self.start + (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]) * (self.end - self.start)


def _ticks(values: list[float], most: int = 6) -> list[float]:
    low, high = min(values), max(values)
    if high - low <= 1e-8 * max(abs(low), abs(high)):
        low, high = min(0, low), max(0, high) or float(low == 0)
    decade = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(step * decade for step in (1, 2, 5, 10, 20) if step * decade * most >= high - low)
    if high - low >= 1 and all(value == round(value) for value in values):
        step = max(step, 1)
    return [index * step for index in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)]


def _widest(texts: list[str]) -> float:
    return block_size(texts, _TEXT)[0]


def _begin(data: ChartData, kind: str, width: float, colors: list[str]) -> tuple[Drawing, float]:
    """A drawing with its title and legend, and where the room below them starts."""
    drawing, y = Drawing(width, 0, data.title or f"{kind} chart"), float(_MARGIN)
    if data.title:
        lines = wrap(data.title, _TITLE, width - 2 * _MARGIN, bold=True)
        height = block_size(lines, _TITLE)[1]
        drawing.text(_MARGIN, y + height / 2, lines, _TITLE, anchor="start", bold=True)
        y += height + 12
    if len(data.series) > 1:
        x, row_height = float(_MARGIN), 0.0
        for name, color in zip(data.series, colors, strict=False):
            lines = wrap(name, _TEXT, width - 2 * _MARGIN - 18)
            reach, height = block_size(lines, _TEXT)
            if x > _MARGIN and x + 18 + reach > width - _MARGIN:
                x, y, row_height = _MARGIN, y + row_height + 4, 0
            drawing.rect(x, y + 2, 12, 12, color, rx=3)
            drawing.text(x + 18, y + height / 2, lines, _TEXT, anchor="start")
            x, row_height = x + reach + 34, max(row_height, height)
        y += row_height + 8
    return drawing, y + 16


def _value_axis(drawing: Drawing, data: ChartData, scale: _Scale, left: float) -> None:
    for tick in scale.ticks:
        drawing.line(left, scale(tick), drawing.width - _MARGIN, scale(tick), RULE if tick else MUTED)
        drawing.text(left - 8, scale(tick), data.show(tick), _TEXT, MUTED, "end")


class _Bar(NamedTuple):
    series: int
    value: float
    start: float

    @property
    def end(self) -> float:
        return self.start + self.value


class _Bars:
    """Each label's bars, for either direction. In a stack, gains pile up from zero and losses pile down."""

    def __init__(self, data: ChartData, colors: list[str], stacked: bool) -> None:
        self.data, self.colors, self._stacked = data, colors, stacked and len(data.series) > 1
        self.side_by_side = 1 if self._stacked else len(data.series)
        self._groups: list[list[_Bar]] = []
        for values in zip(*data.series.values(), strict=True):
            bars: list[_Bar] = []
            for series, value in enumerate(values):
                if value is not None:
                    start = sum(bar.value for bar in bars if stacked and (bar.value < 0) == (value < 0))
                    bars.append(_Bar(series, value, start))
            self._groups.append(bars)
        self.ends = [bar.end for bars in self._groups for bar in bars]

    def draw(
        self, drawing: Drawing, place: int, middle: float, thickness: float, scale: _Scale, sideways: bool
    ) -> list[tuple[_Bar, float]]:
        """Draws one label's bars around `middle`. Returns those whose end takes a figure, with their own middles."""
        placed = []
        for bar in self._groups[place]:
            edge = middle + (bar.series % self.side_by_side - self.side_by_side / 2) * thickness
            low, high = sorted((scale(bar.start), scale(bar.end)))
            box = (low, edge + 1, high - low, thickness - 2) if sideways else (edge + 1, low, thickness - 2, high - low)
            drawing.rect(*box, self.colors[bar.series], class_="bar")
            if self._stacked:
                _write_inside(drawing, self.data.show(bar.value), box, self.colors[bar.series])
            placed.append((bar, edge + thickness / 2))
        # A stack has one figure on each side of zero, at its last bar.
        return list({bar.value < 0: (bar, at) for bar, at in placed}.values()) if self._stacked else placed


def _write_inside(drawing: Drawing, text: str, box: tuple[float, float, float, float], color: str) -> None:
    x, y, width, height = box
    if _widest([text]) + 4 <= width and height >= _TEXT + 4:
        drawing.text(x + width / 2, y + height / 2, text, _TEXT, text_on(color))


def draw_bars(
    data: ChartData, width: float, height: float, colors: list[str], sideways: bool, stacked: bool
) -> Drawing:
    bars = _Bars(data, colors, stacked)
    ticks = _ticks([0, *bars.ends])
    left = _MARGIN + _widest([data.show(tick) for tick in ticks]) + 8
    band = (width - _MARGIN - left) / len(data.labels)
    labels = [wrap(label, _TEXT, band - 6) for label in data.labels]
    words = [word for label in data.labels for word in label.split()]
    if sideways or band < 8 * bars.side_by_side or _widest(words) > band - 6 or max(map(len, labels)) > 3:
        return _draw_sideways_bars(bars, width, height)

    drawing, top = _begin(data, "Bar", width, colors)
    below = max(block_size(lines, _TEXT)[1] for lines in labels) + 10 + 14 * (ticks[0] < 0)
    drawing.height = max(height, top + 120 + below + _MARGIN)
    y = _Scale(ticks, drawing.height - _MARGIN - below, top)
    _value_axis(drawing, data, y, left)
    thickness = min(72, band * 0.72 / bars.side_by_side)
    with_values = _widest([data.show(end) for end in bars.ends]) <= (band if bars.side_by_side == 1 else thickness)
    for place, lines in enumerate(labels):
        middle = left + (place + 0.5) * band
        drawing.text(middle, y.start + 10 + 14 * (ticks[0] < 0) + block_size(lines, _TEXT)[1] / 2, lines, _TEXT)
        for bar, x in bars.draw(drawing, place, middle, thickness, y, sideways=False):
            if with_values:
                drawing.text(x, y(bar.end) + (11 if bar.value < 0 else -10), data.show(bar.end), _TEXT)
    return drawing


def _draw_sideways_bars(bars: _Bars, width: float, height: float) -> Drawing:
    data, ends = bars.data, bars.ends
    labels = [wrap(label, _TEXT, max(120, width * 0.32)) for label in data.labels]
    value_room = _widest([data.show(value) for value in [*ends, *_ticks([0, *ends])]]) + 8
    label_edge = _MARGIN + max(block_size(lines, _TEXT)[0] for lines in labels)
    left = label_edge + 10 + value_room * (min(data.values) < 0)
    width = max(width, left + 200 + value_room + _MARGIN)
    right = width - _MARGIN - value_room
    x = _Scale(_ticks([0, *ends], max(2, min(6, int((right - left) / (value_room + 30))))), left, right)
    drawing, top = _begin(data, "Bar", width, bars.colors)
    band = max(8 + 15 * bars.side_by_side, 6 + max(block_size(lines, _TEXT)[1] for lines in labels))
    drawing.height = max(height, top + band * len(labels) + 20 + _MARGIN)
    bottom = drawing.height - _MARGIN - 20
    band = (bottom - top) / len(labels)
    for tick in x.ticks:
        drawing.line(x(tick), top, x(tick), bottom, RULE if tick else MUTED)
        drawing.text(x(tick), bottom + 14, data.show(tick), _TEXT, MUTED)
    thickness = min(40, max(15, band * 0.72 / bars.side_by_side))
    for place, lines in enumerate(labels):
        middle = top + (place + 0.5) * band
        drawing.text(label_edge, middle, lines, _TEXT, anchor="end")
        for bar, y in bars.draw(drawing, place, middle, thickness, x, sideways=True):
            nudge, anchor = (-6, "end") if bar.value < 0 else (6, "start")
            drawing.text(x(bar.end) + nudge, y, data.show(bar.end), _TEXT, anchor=anchor)
    return drawing


def _positions(labels: list[str]) -> list[float]:
    """ISO dates, and numbers that are in order, keep their true distances. Other labels are evenly spaced."""
    places: list[float] = []
    if all(re.fullmatch(r"\d{4}-\d\d(-\d\d)?", label) for label in labels):
        with suppress(ValueError):
            places = [date.fromisoformat(f"{label}-01"[:10]).toordinal() for label in labels]
    elif all(re.fullmatch(r"-?\d{1,15}(\.\d{1,15})?", label) for label in labels):
        numbers = list(map(float, labels))
        # Sorting would scramble versions (3.9, 3.10, 3.11) and hours (23, 0, 1).
        falling = len(numbers) > 2 and numbers == sorted(numbers, reverse=True)
        places = numbers if falling or numbers == sorted(numbers) else []
    return places if len(set(places)) == len(labels) else list(map(float, range(len(labels))))


def draw_lines(data: ChartData, width: float, height: float, colors: list[str]) -> Drawing:
    low, high = min(data.values), max(data.values)
    ticks = _ticks([0, *data.values] if 0 < low < high / 2 else data.values)
    left = _MARGIN + _widest([data.show(tick) for tick in ticks]) + 8
    width = max(width, left + 240)
    labels = [wrap(label, _TEXT, max(90, min(140, (width - left) / len(data.labels) - 20))) for label in data.labels]
    label_width, label_height = (max(block_size(lines, _TEXT)[side] for lines in labels) for side in (0, 1))
    drawing, top = _begin(data, "Line", width, colors)
    drawing.height = max(height, top + 140 + label_height + _MARGIN)
    y = _Scale(ticks, drawing.height - _MARGIN - label_height - 20, top)
    _value_axis(drawing, data, y, left)

    places = _positions(data.labels)
    value_width = _widest([data.show(value) for value in data.values])
    inset = max(label_width, min(value_width, 90)) / 2 + 4
    span = [min(places), max(places)] if len(places) > 1 else [places[0] - 1, places[0] + 1]
    xs = list(map(_Scale(span, left + inset, width - _MARGIN - inset), places))
    order = sorted(range(len(xs)), key=xs.__getitem__)
    closest = min((xs[b] - xs[a] for a, b in pairwise(order)), default=width)
    free_from = 0.0
    for place in order:
        if xs[place] >= free_from:
            drawing.line(xs[place], y.start, xs[place], y.start + 4, MUTED)
            drawing.text(xs[place], y.start + 20 + block_size(labels[place], _TEXT)[1] / 2, labels[place], _TEXT)
            free_from = xs[place] + label_width + 8
    for values, color in zip(data.series.values(), colors, strict=False):
        for present, run in groupby(((xs[p], values[p]) for p in order), lambda point: point[1] is not None):
            if present:  # a missing value breaks the line
                points = [(x, value or 0.0) for x, value in run]
                with_values = len(data.series) == 1 and value_width <= min(closest - 6, 90)
                _draw_run(drawing, data, points, y, color, closest > 12, with_values)
    return drawing


def _draw_run(
    drawing: Drawing,
    data: ChartData,
    points: list[tuple[float, float]],
    y: _Scale,
    color: str,
    with_dots: bool,
    with_values: bool,
) -> None:
    corners = " ".join(f"{number(x)},{number(y(value))}" for x, value in points)
    drawing.add("polyline", points=corners, fill="none", stroke=color, stroke_width=2.5, stroke_linejoin="round")
    for place, (x, value) in enumerate(points):
        if with_dots or len(points) == 1:
            drawing.add("circle", cx=x, cy=y(value), r=4, fill=color, stroke=PAPER, stroke_width=1.5)
        if with_values:
            near = [other for _, other in points[max(0, place - 1) : place + 2]]
            in_a_dip = value < sum(near) / len(near) and y(value) < y.start - 12
            drawing.text(x, y(value) + (15 if in_a_dip else -14), data.show(value), _TEXT)


def draw_pie(data: ChartData, width: float, height: float, donut: bool) -> Drawing:
    values, total = data.values, sum(data.values)
    if len(data.series) > 1 or len(values) < len(data.labels) or min(values) < 0 or not total:
        raise ToolError(
            "invalid_arguments", "A pie needs one value a label, none negative, and not all zero. Use a bar chart."
        )
    if len(values) > _MAX_SLICES:
        raise ToolError("too_large", f"A pie can have {_MAX_SLICES} slices. Use a bar chart.")
    already_shares = data.suffix == "%" and abs(total - 100) < 0.01
    figures = [data.show(v) if already_shares else f"{data.show(v)} ({v / total:.1%})" for v in values]
    labels = [wrap(label, _TEXT + 1, max(130, width * 0.27)) for label in data.labels]
    heights = [block_size(lines, _TEXT + 1)[1] + 9 for lines in labels]
    legend_width = 36 + max(block_size(lines, _TEXT + 1)[0] for lines in labels) + _widest(figures)
    width = max(width, legend_width + 200 + 2 * _MARGIN)
    drawing, top = _begin(data, "Pie", width, [])
    top -= 16
    drawing.height = max(height, top + max(160, sum(heights)) + _MARGIN)
    radius = min(drawing.height - top - _MARGIN, width - legend_width - 2 * _MARGIN - 40) / 2
    cx, cy = (width - legend_width - 40) / 2, (top + drawing.height - _MARGIN) / 2

    def at(turn: float, distance: float) -> tuple[float, float]:
        return cx + distance * math.sin(turn * math.tau), cy - distance * math.cos(turn * math.tau)

    def point(turn: float) -> str:
        return ",".join(map(number, at(turn, radius)))

    turn, x, y = 0.0, cx + radius + 40, cy - sum(heights) / 2
    arc = f"A{number(radius)},{number(radius)} 0 0 1 "
    for place, value in enumerate(values):
        share, lap = value / total, place // len(COLORS)
        color = Tone.of(COLORS[place % len(COLORS)]).at((0, 0.84, 0.4)[lap], 0.08).hex if lap else COLORS[place]
        if share:
            # Two arcs, because one can't make a whole circle.
            rim = f"{point(turn)}{arc}{point(turn + share / 2)}{arc}{point(turn + share)}"
            outline = f"M{number(cx)},{number(cy)}L{rim}Z"
            drawing.add("path", d=outline, fill=color, stroke=PAPER if share < 1 else None, class_="slice")
        if share * radius > 8:
            spot = at(turn + share / 2, radius * (0.78 if donut else 0.68))
            drawing.text(*spot, f"{share:.0%}", _TEXT + 1, text_on(color), bold=True)
        middle = y + heights[place] / 2
        drawing.rect(x, middle - 6, 12, 12, color, rx=3)
        drawing.text(x + 20, middle, labels[place], _TEXT + 1, anchor="start")
        drawing.text(x + legend_width, middle, figures[place], _TEXT, MUTED, "end")
        turn, y = turn + share, y + heights[place]
    if donut:
        drawing.add("circle", cx=cx, cy=cy, r=radius * 0.56, fill=PAPER)
    return drawing
