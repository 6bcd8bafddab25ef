"""Drawing a flowchart. Geometry is worked out running downwards, and mirrored for a sideways chart."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import fmean

from toolcrib.modules.art.diagram import Diagram, Edge, Group, Node
from toolcrib.modules.art.layout import Cluster, Layout, lay_out
from toolcrib.modules.art.rows import Slot
from toolcrib.modules.art.shapes import Point, Shape, size_around
from toolcrib.modules.art.svg import LINE, MUTED, PAPER, Drawing, block_size, number, text_width, wrap

_MARGIN, _LOOP, _HEAD = 28, 34, 9
_ROOM_PER_ARROW = 18
_NODE_TEXT, _EDGE_TEXT, _GROUP_TEXT, _TITLE_TEXT = 14, 12, 13, 18
_GROUP_FILLS, _GROUP_LINE, _GROUP_PAD = ("#f6f8fb", "#ebeff5"), "#b9c2d2", 10


def _turn(pair: Point, sideways: bool) -> Point:
    return (pair[1], pair[0]) if sideways else pair


@dataclass(frozen=True)
class _Box:
    shape: Shape
    lines: list[str]
    across: float
    along: float

    @classmethod
    def around(cls, node: Node, arrows_a_side: int, sideways: bool) -> "_Box":
        compact = node.kind in ("decision", "circle", "double circle") and len(node.label) < 50
        lines = wrap(node.label, _NODE_TEXT, 150 if compact else 210)
        across, along = _turn(size_around(node.kind, *block_size(lines, _NODE_TEXT)), sideways)
        across = max(across, _ROOM_PER_ARROW * arrows_a_side)
        along = across if node.kind.endswith("circle") else along
        return cls(Shape(node.kind, *_turn((across, along), sideways)), lines, across, along)


def _group_title(group: Group) -> tuple[list[str], Point]:
    """Its lines, and the room that they take."""
    lines = wrap(group.title, _GROUP_TEXT, 220, bold=True)
    width = max(text_width(line, _GROUP_TEXT, bold=True) for line in lines)
    return lines, (width + 2 * _GROUP_PAD, block_size(lines, _GROUP_TEXT)[1])


class _Chart:
    def __init__(self, diagram: Diagram, sideways: bool) -> None:
        self._diagram, self._sideways = diagram, sideways
        arrows = Counter(edge.source for edge in diagram.edges) | Counter(edge.target for edge in diagram.edges)
        self._boxes = [_Box.around(node, arrows[place], sideways) for place, node in enumerate(diagram.nodes)]
        self._edges = [edge for edge in diagram.edges if edge.source != edge.target]
        self._clusters = {group: self._cluster(group) for group in diagram.groups}
        self._loops: dict[int, Edge] = {}
        for edge in diagram.edges:
            if edge.source == edge.target and isinstance(edge.source, int):
                earlier = self._loops.get(edge.source)
                label = f"{earlier.label}\n{edge.label}".strip() if earlier else edge.label
                self._loops[edge.source] = replace(edge, label=label)
        self._layout: Layout = lay_out(
            [self._room_for(place, box) for place, box in enumerate(self._boxes)],
            [
                (
                    diagram.members(edge.source),
                    diagram.members(edge.target),
                    self._label_size(edge) if edge.label else None,
                )
                for edge in self._edges
            ],
            list(self._clusters.values()),
        )
        width, height = _turn((self._layout.width, self._layout.bands[-1][1]), sideways)
        self._title = wrap(diagram.title, _TITLE_TEXT, max(width, 360), bold=True) if diagram.title else []
        full_width = max([width, *(text_width(line, _TITLE_TEXT, bold=True) for line in self._title)])
        heading = block_size(self._title, _TITLE_TEXT)[1] + 20 * bool(self._title)
        self._origin = (_MARGIN + (full_width - width) / 2, _MARGIN + heading)
        size = math.ceil(full_width + 2 * _MARGIN), math.ceil(height + heading + 2 * _MARGIN)
        self.drawing = Drawing(*size, diagram.title or "Flowchart")

    def _cluster(self, group: Group) -> Cluster:
        members, room = self._diagram.members(group), _turn(_group_title(group)[1], self._sideways)
        return Cluster(members, title_left=room) if self._sideways else Cluster(members, title_above=room)

    def _label_size(self, edge: Edge) -> Point:
        width, height = block_size(wrap(edge.label, _EDGE_TEXT, 150), _EDGE_TEXT)
        return _turn((width + 8, height + 4), self._sideways)

    def _room_for(self, place: int, box: _Box) -> tuple[float, float, float]:
        if not (loop := self._loops.get(place)):
            return box.across / 2, box.across / 2, box.along
        across, along = self._label_size(loop)
        return box.across / 2, box.across / 2 + _LOOP + across, max(box.along, along)

    def _middle(self, slot: Slot) -> float:
        return self._layout.middles[slot.row]

    def _on_page(self, point: Point) -> Point:
        x, y = _turn(point, self._sideways)
        return x + self._origin[0], y + self._origin[1]

    def _coordinates(self, *points: Point) -> str:
        return " ".join(f"{number(x)},{number(y)}" for x, y in map(self._on_page, points))

    def draw(self) -> Drawing:
        self.drawing.text(self.drawing.width / 2, (self._origin[1] + 4) / 2, self._title, _TITLE_TEXT, bold=True)
        starts, ends = self._ports(lower_end=False), self._ports(lower_end=True)
        for group in self._clusters:
            self._draw_group(group)
        for place, edge in enumerate(self._edges):
            if not edge.hidden:
                self._draw_edge(place, edge, starts[place], ends[place])
        for place, edge in self._loops.items():
            self._draw_loop(place, edge)
        for group in self._clusters:
            self._draw_group_title(group, ends)
        for box, slot in zip(self._boxes, self._layout.nodes, strict=True):
            middle = box.shape.draw(self.drawing, *self._on_page((slot.x, self._middle(slot))))
            self.drawing.text(*middle, box.lines, _NODE_TEXT)
        return self.drawing

    def _ports(self, lower_end: bool) -> dict[int, Point]:
        """Where each route meets its node: side by side, in the order that avoids crossings."""
        end, beside, side = (-1, -2, -1) if lower_end else (0, 1, 1)
        ports = {}
        for box, slot in zip(self._boxes, self._layout.nodes, strict=True):
            meeting = sorted(
                (route.slots[beside].x, place)
                for place, route in enumerate(self._layout.routes)
                if route.slots[end] is slot
            )
            straight = [order for order, (x, _) in enumerate(meeting) if abs(x - slot.x) < 1]
            centre = fmean(straight) if straight else (len(meeting) - 1) / 2
            furthest = max(centre, len(meeting) - 1 - centre, 0.5)
            spread_out = box.shape.kind == "decision" and len(straight) < 2
            step = min(box.across / 2.5 if spread_out else 22, box.across * 0.32 / furthest)
            for order, (x, place) in enumerate(meeting):
                offset = (order - centre) * step
                # An outermost route that passes over the node anyway needs no bend.
                if order in (0, len(meeting) - 1) and offset and (x - slot.x) / offset > 0.5:
                    offset = x - slot.x if abs(x - slot.x) < box.across * 0.4 else offset
                ports[place] = slot.x + offset, self._middle(slot) + box.shape.border(offset, side, self._sideways)
        return ports

    def _on_group(self, group: Group, member: Slot, port: Point, side: int) -> Point:
        """Moves an arrow's end from one of a group's nodes out to the group's border."""
        cluster = self._clusters[group]
        if member.row == cluster.walls[0][0 if side < 0 else -1].row:
            return port[0], cluster.top if side < 0 else cluster.bottom
        self._diagram.notices.append(f"An arrow of the group {group.title!r} could reach only one of its nodes.")
        return port

    def _draw_edge(self, place: int, edge: Edge, start: Point, end: Point) -> None:
        route, bands = self._layout.routes[place], self._layout.bands
        upper, lower = (edge.target, edge.source) if route.upwards else (edge.source, edge.target)
        if isinstance(upper, Group):
            start = self._on_group(upper, route.slots[0], start, side=1)
        if isinstance(lower, Group):
            end = self._on_group(lower, route.slots[-1], end, side=-1)
        head_at_start = edge.heads == 2 or (edge.heads == 1 and route.upwards)
        head_at_end = edge.heads == 2 or (edge.heads == 1 and not route.upwards)
        first, last = (start[0], start[1] + _HEAD * head_at_start), (end[0], end[1] - _HEAD * head_at_end)
        points = [first, (first[0], max(first[1], bands[route.slots[0].row][1]))]
        points += [(slot.x, y) for slot in route.slots[1:-1] for y in bands[slot.row]]
        points += [(last[0], min(last[1], bands[route.slots[-1].row][0])), last]
        path = [f"M{self._coordinates(first)}"]
        for (x1, y1), (x2, y2) in pairwise(points):
            if abs(x1 - x2) > 0.01:
                path.append("C" + self._coordinates((x1, (y1 + y2) / 2), (x2, (y1 + y2) / 2), (x2, y2)))
            elif y1 != y2:
                if path[-1].startswith("L"):
                    path.pop()
                path.append("L" + self._coordinates((x2, y2)))
        self._stroke("".join(path), edge)
        if head_at_start:
            self._arrowhead(start, (0, -1))
        if head_at_end:
            self._arrowhead(end, (0, 1))
        if route.label:
            self._draw_label(edge, (route.label.x, self._middle(route.label)))

    def _draw_loop(self, place: int, edge: Edge) -> None:
        box, slot = self._boxes[place], self._layout.nodes[place]
        side = slot.x + box.shape.border(9, 1, not self._sideways)
        y, far = self._middle(slot), slot.x + box.across / 2 + _LOOP
        bend = self._coordinates((far + 4, y - 19), (far + 4, y + 15), (side + _HEAD, y + 9))
        self._stroke(f"M{self._coordinates((side, y - 9))}C{bend}", edge)
        self._arrowhead((side, y + 9), (-1, 0))
        if edge.label:
            self._draw_label(edge, (far + self._label_size(edge)[0] / 2, y))

    def _stroke(self, path: str, edge: Edge) -> None:
        dashes, width = "5 4" if edge.dashed else None, 3 if edge.thick else 1.5
        self.drawing.add("path", d=path, fill="none", stroke=LINE, stroke_width=width, stroke_dasharray=dashes)

    def _arrowhead(self, tip: Point, heading: Point) -> None:
        (x, y), (dx, dy) = tip, heading
        wings = [(x - dx * (_HEAD + 1) + dy * wing, y - dy * (_HEAD + 1) + dx * wing) for wing in (-4.5, 4.5)]
        self.drawing.add("polygon", points=self._coordinates(tip, *wings), fill=LINE)

    def _draw_label(self, edge: Edge, centre: Point) -> None:
        (x, y), (width, height) = self._on_page(centre), _turn(self._label_size(edge), self._sideways)
        self.drawing.rect(x - width / 2, y - height / 2, width, height, PAPER, class_="label")
        self.drawing.text(x, y, wrap(edge.label, _EDGE_TEXT, 150), _EDGE_TEXT, MUTED)

    def _frame(self, group: Group) -> tuple[float, float, float, float, str]:
        """A group's place and size on the page, and its fill."""
        cluster = self._clusters[group]
        (left, *_), (right, *_) = cluster.walls
        size = _turn((right.x - left.x, cluster.bottom - cluster.top), self._sideways)
        return *self._on_page((left.x, cluster.top)), *size, _GROUP_FILLS[(len(left.groups) - 1) % 2]

    def _draw_group(self, group: Group) -> None:
        self.drawing.rect(*self._frame(group), rx=8, stroke=_GROUP_LINE, class_="group")

    def _draw_group_title(self, group: Group, ends: dict[int, Point]) -> None:
        """At the top left, or else in the first gap between the arrows that enter there."""
        (x, y, room, _, fill), (lines, (width, height)) = self._frame(group), _group_title(group)
        row = self._clusters[group].walls[0][0].row
        passing = [
            self._on_page(ends[place] if slot is route.slots[-1] else (slot.x, 0))[0]
            for place, route in enumerate([] if self._sideways else self._layout.routes)
            for slot in route.slots[1:]
            if slot.row == row
        ]
        borders = [x, *sorted(each for each in passing if x < each < x + room), x + room]
        left = next((one for one, other in pairwise(borders) if other - one >= width - _GROUP_PAD), x)
        left = min(left, x + room - width)
        self.drawing.rect(left + _GROUP_PAD, y + 7, width - 2 * _GROUP_PAD, height, fill, class_="title")
        self.drawing.text(left + _GROUP_PAD, y + 7 + height / 2, lines, _GROUP_TEXT, MUTED, "start", bold=True)


def draw_flowchart(diagram: Diagram, width: int | None, height: int | None) -> Drawing:
    """Unless the description gives a direction, take the one that shows larger in the space given."""
    if diagram.sideways is not None:
        return _Chart(diagram, diagram.sideways).draw()
    down, across = _Chart(diagram, sideways=False), _Chart(diagram, sideways=True)

    def scale(chart: _Chart) -> float:
        return min(1, (width or 1400) / chart.drawing.width, (height or 2000) / chart.drawing.height)

    return (across if scale(across) > 1.15 * scale(down) else down).draw()
