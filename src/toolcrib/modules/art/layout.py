"""A layered graph layout, running downwards.

Every node sits in a row. An arrow gets a slot of its own in each row that it passes, and bends only
between rows, so nothing can run through a box or a label. A group gets two walls in each row that it spans.
"""

from collections import Counter
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import pairwise
from statistics import fmean, median

from toolcrib.core.errors import ToolError
from toolcrib.modules.art.ranks import Nodes, rank
from toolcrib.modules.art.rows import Slot, ordered_rows

Size = tuple[float, float]

_MAX_SLOTS = 3_000
_NODE_GAP, _LINE_GAP, _INSET = 32, 20, 16
_DRIFT_STEPS = 120
_FAR = 1e6


@dataclass
class Route:
    """An arrow's slots from top to bottom, its two nodes included."""

    slots: list[Slot]
    upwards: bool
    label: Slot | None
    direct: bool  # downwards, and to the very next rank


@dataclass
class Cluster:
    """A group of nodes. Its title needs room either above them or to their left. The layout sets its walls and ends."""

    members: Nodes
    title_above: Size = (0, 0)
    title_left: Size = (0, 0)
    walls: tuple[list[Slot], list[Slot]] = ([], [])
    top: float = 0
    bottom: float = 0


@dataclass
class Layout:
    nodes: list[Slot]
    routes: list[Route]
    middles: list[float]  # of each row
    bands: list[tuple[float, float]]  # each row's top and bottom, with the groups that begin and end there
    width: float


def lay_out(
    nodes: list[tuple[float, float, float]], links: list[tuple[Nodes, Nodes, Size | None]], clusters: list[Cluster]
) -> Layout:
    """Place nodes (reach to the left, reach to the right, depth), links (source, target, label size) and clusters.

    An outer cluster comes before those in it.
    """
    ranks, spans = rank(len(nodes), [link[:2] for link in links], [each.members for each in reversed(clusters)])
    # A label sits in a row of its own, right after the rank that its arrow leaves.
    label_rows = {
        place: 2 * ranks[span.lower] - 1 if span.upwards else 2 * ranks[span.upper] + 1
        for place, span in enumerate(spans)
        if links[place][2]
    }
    row_of = {level: row for row, level in enumerate(sorted({2 * each for each in ranks} | set(label_rows.values())))}
    slots = [
        Slot(row_of[2 * ranks[node]], *size, True, tuple(n for n, each in enumerate(clusters) if node in each.members))
        for node, size in enumerate(nodes)
    ]
    if sum(slots[span.lower].row - slots[span.upper].row for span in spans) > _MAX_SLOTS:
        raise ToolError("too_large", "The flowchart has too many long arrows to be readable. Split it.")

    for number, cluster in enumerate(clusters):
        _build_walls(cluster, number, [slots[node] for node in cluster.members])

    def passing(row: int, upper: Slot, lower: Slot) -> Slot:
        """An arrow stays inside the groups at its ends for as long as they reach."""
        entered = tuple(group for group in lower.groups if clusters[group].walls[0][0].row <= row)
        not_left = tuple(group for group in upper.groups if clusters[group].walls[0][-1].row >= row)
        return Slot(row, groups=max(entered, not_left, key=len))

    routes = []
    for place, (span, (_, _, size)) in enumerate(zip(spans, links, strict=True)):
        upper, lower = slots[span.upper], slots[span.lower]
        path = _chained([upper, *(passing(row, upper, lower) for row in range(upper.row + 1, lower.row)), lower])
        label = None
        if size:
            label = path[row_of[label_rows[place]] - upper.row]
            label.left, label.right, label.depth = size[0] / 2, size[0] / 2, size[1]
        direct = not span.upwards and ranks[span.lower] == ranks[span.upper] + 1
        routes.append(Route(path, span.upwards, label, direct))

    rows = ordered_rows([*slots, *(wall[0] for cluster in clusters for wall in cluster.walls)], len(row_of))
    width = _place(rows, routes, clusters)
    return Layout(slots, routes, *_bands(rows, clusters), width)


def _chained(slots: list[Slot]) -> list[Slot]:
    for one, other in pairwise(slots):
        one.below.append(other)
        other.above.append(one)
    return slots


def _build_walls(cluster: Cluster, number: int, members: list[Slot]) -> None:
    groups = members[0].groups[: members[0].groups.index(number) + 1]
    rows = range(min(slot.row for slot in members), max(slot.row for slot in members) + 1)
    left = [Slot(row, right=cluster.title_left[0], groups=groups, wall=-1) for row in rows]
    left[0].depth = cluster.title_left[1]
    cluster.walls = _chained(left), _chained([Slot(row, groups=groups, wall=1) for row in rows])


def _columns(rows: list[list[Slot]], routes: list[Route]) -> dict[Slot, Slot]:
    """Group slots that should line up, each under its topmost. Columns never cross, so they can be ordered."""
    place = {slot: index for row in rows for index, slot in enumerate(row)}
    direct = [route.slots for route in routes if route.direct]
    leaving, arriving = Counter(path[0] for path in direct), Counter(path[-1] for path in direct)
    wanted = [(slot, lower) for row in rows for slot in row if slot.wall for lower in slot.below]
    wanted += [pair for route in routes for pair in pairwise(route.slots[1:-1])]
    for path in direct:
        alone_above, alone_below = leaving[path[0]] == 1, arriving[path[-1]] == 1
        if alone_above and (alone_below or len(path) > 2):
            wanted.append((path[0], path[1]))
        if alone_below and len(path) > 2:
            wanted.append((path[-2], path[-1]))
    joined: list[dict[Slot, Slot]] = [{} for _ in rows]
    for upper, lower in wanted:
        others = joined[lower.row].items()
        if all((place[upper] - place[up]) * (place[lower] - place[low]) > 0 for low, up in others):
            joined[lower.row][lower] = upper
    top: dict[Slot, Slot] = {}
    for row, uppers in zip(rows, joined, strict=True):
        top.update({slot: top[uppers[slot]] if slot in uppers else slot for slot in row})
    return top


def _place(rows: list[list[Slot]], routes: list[Route], clusters: list[Cluster]) -> float:
    """Set every slot's x, and return the whole width."""
    column = _columns(rows, routes)
    lefts: dict[Slot, list[tuple[Slot, float]]] = {top: [] for top in column.values()}
    rights: dict[Slot, list[tuple[Slot, float]]] = {top: [] for top in lefts}
    gaps = [
        (one, other, one.right + other.left + (_NODE_GAP if one.is_node and other.is_node else _LINE_GAP))
        for row in rows
        for one, other in pairwise(row)
    ]
    gaps += [(each.walls[0][0], each.walls[1][0], each.title_above[0]) for each in clusters]
    for one, other, gap in gaps:
        lefts[column[other]].append((column[one], gap))
        rights[column[one]].append((column[other], gap))
    strong: dict[Slot, list[Slot]] = {top: [] for top in lefts}
    weak: dict[Slot, list[Slot]] = {top: [] for top in lefts}
    for route in routes:
        for one, other in pairwise(column[slot] for slot in route.slots):
            if one is not other:
                (strong if route.direct else weak)[one].append(other)
                (strong if route.direct else weak)[other].append(one)

    order = list(TopologicalSorter({top: [left for left, _ in lefts[top]] for top in lefts}).static_order())

    def pushed_apart(wanted: dict[Slot, float]) -> dict[Slot, float]:
        """Pushing only right keeps every gap, and so does pushing only left; so their average does too."""
        rightwards: dict[Slot, float] = {}
        leftwards: dict[Slot, float] = {}
        for first, last in zip(order, reversed(order), strict=True):
            rightwards[first] = max([wanted[first], *(rightwards[left] + gap for left, gap in lefts[first])])
            leftwards[last] = min([wanted[last], *(leftwards[right] - gap for right, gap in rights[last])])
        return {top: (rightwards[top] + leftwards[top]) / 2 for top in order}

    def within_slack(top: Slot, wanted: float) -> float:
        least = max((x[left] + gap for left, gap in lefts[top]), default=wanted)
        most = min((x[right] - gap for right, gap in rights[top]), default=wanted)
        return least if wanted < least else min(most, wanted)

    def pull(top: Slot) -> list[float]:
        if top.wall:  # it closes in on what the group holds
            return [x[top] - top.wall * _FAR]
        return [x[other] for other in strong[top] or weak[top] or order[:1]]

    def drifted(top: Slot) -> float:
        if top.is_node and top.groups and not strong[top]:  # its walls would hold it fast, so it takes them along
            return x[top] + (fmean(x[other] for other in weak[top] or order) - x[top]) / 4
        if not strong[top]:
            return within_slack(top, fmean(pull(top)))
        # A link pulls both its ends equally hard. Otherwise the whole chart would creep sideways, and lean.
        links = len(strong[top])
        return x[top] + sum((x[other] - x[top]) / (1 + max(links, len(strong[other]))) for other in strong[top])

    # Columns drift towards what they are linked to. Only the main flow may push its neighbours aside.
    x = pushed_apart(dict.fromkeys(order, 0))
    for _ in range(_DRIFT_STEPS):
        x = pushed_apart({top: drifted(top) for top in order})
    for top in [*order, *reversed(order)] * 2:
        x[top] = within_slack(top, median(pull(top)))
    for top in [*(top for top in order if top.wall > 0), *(top for top in reversed(order) if top.wall < 0)]:
        x[top] = within_slack(top, pull(top)[0])
    margin = min(x[top] - slot.left for slot, top in column.items())
    for slot, top in column.items():
        slot.x = x[top] - margin
    return max(slot.x + slot.right for slot in column)


def _bands(rows: list[list[Slot]], clusters: list[Cluster]) -> tuple[list[float], list[tuple[float, float]]]:
    """Each row's middle and its extent. It also sets where the clusters begin and end."""
    middles, bands, y = [], [], 0.0
    for number, (row, following) in enumerate(zip(rows, [*rows[1:], []], strict=True)):
        opening = [each for each in clusters if each.walls[0][0].row == number]
        closing = [each for each in clusters if each.walls[0][-1].row == number]
        heads = [_margin(each, opening, with_titles=True) for each in opening]
        top = y + max(heads, default=0)
        bottom = top + max(slot.depth for slot in row)
        for each, head in zip(opening, heads, strict=True):
            each.top = top - head
        for each in closing:
            each.bottom = bottom + _margin(each, closing, with_titles=False)
        middles.append((top + bottom) / 2)
        bands.append((y, max([bottom, *(each.bottom for each in closing)])))
        swing = max((abs(slot.x - lower.x) for slot in row for lower in slot.below), default=0)
        between_nodes = all(any(slot.is_node for slot in side) for side in (row, following))
        y = bands[-1][1] + (40 if between_nodes else 22) + min(70, swing / 6)
    return middles, bands


def _margin(cluster: Cluster, alike: list[Cluster], with_titles: bool) -> float:
    """The room from a cluster's edge to its nodes, across those inner clusters that begin or end in the same row."""
    own = cluster.walls[0][0].groups
    sizes = {each.walls[0][0].groups: _INSET + each.title_above[1] * with_titles for each in alike}
    return max(
        sum(sizes[groups[:depth]] for depth in range(len(own), len(groups) + 1))
        for groups in sizes
        if groups[: len(own)] == own
    )
