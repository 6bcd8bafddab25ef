"""The second step of a layered layout: the order within each row that makes the fewest arrows cross."""

from bisect import bisect_right, insort
from dataclasses import dataclass, field
from statistics import fmean

_SWEEPS = 12


@dataclass(eq=False)
class Slot:
    """The room in one row for a node, a passing arrow or a group's wall."""

    row: int
    left: float = 0
    right: float = 0
    depth: float = 0
    is_node: bool = False
    groups: tuple[int, ...] = ()  # those that it lies in, outermost first
    wall: int = 0  # -1 for the left wall of its innermost group, 1 for the right
    x: float = 0
    above: list["Slot"] = field(default_factory=list)
    below: list["Slot"] = field(default_factory=list)


def ordered_rows(starts: list[Slot], count: int) -> list[list[Slot]]:
    """The rows of all slots at or below these, by barycentre sweeps. A group's slots stay between its walls."""
    rows: list[list[Slot]] = [[] for _ in range(count)]
    place: dict[Slot, int] = {}
    waiting = starts[::-1]
    while waiting:
        if (slot := waiting.pop()) not in place:
            place[slot] = len(rows[slot.row])
            rows[slot.row].append(slot)
            waiting += reversed(slot.below)

    def sweep(upwards: bool, pulled: bool, flip_ties: bool) -> tuple[int, list[list[Slot]]]:
        previous: list[Slot] = []
        for row in rows[::-1] if upwards else rows:
            pull = {slot: [place[other] for other in (slot.below if upwards else slot.above) if pulled] for slot in row}
            held = [slot.groups[-1] for slot in previous if slot.wall < 0]
            row[:] = previous = _arranged(row, 0, pull, held, flip_ties)
            place.update((slot, index) for index, slot in enumerate(row))
        return _crossings(rows, place), [list(row) for row in rows]

    # Flipping now and then lets ties fall the other way.
    tried = [sweep(False, False, False), *(sweep(turn % 2 == 1, True, turn % 4 >= 2) for turn in range(_SWEEPS))]
    return min(tried, key=lambda result: result[0])[1]


def _arranged(slots: list[Slot], level: int, pull: dict[Slot, list[int]], held: list[int], flip: bool) -> list[Slot]:
    """Sorts what lies directly in one group: single slots, and inner groups as blocks."""
    blocks: dict[Slot | int, list[Slot]] = {}
    for slot in slots:
        blocks.setdefault(slot.groups[level] if len(slot.groups) > level else slot, []).append(slot)
    pulls = {key: [place for slot in block for place in pull[slot]] for key, block in blocks.items()}
    ties = [key for key in (reversed(blocks) if flip else blocks) if pulls[key]]
    moved = iter(sorted(ties, key=lambda key: fmean(pulls[key])))
    order = [next(moved) if pulls[key] else key for key in blocks]
    # Groups that go on from the row before keep their order, so that no two walls cross.
    going_on = (group for group in held if group in blocks)
    order = [next(going_on) if key in held else key for key in order]
    order.sort(key=lambda key: key.wall if isinstance(key, Slot) else 0)
    return [
        slot
        for key in order
        for slot in ([key] if isinstance(key, Slot) else _arranged(blocks[key], level + 1, pull, held, flip))
    ]


def _crossings(rows: list[list[Slot]], place: dict[Slot, int]) -> int:
    total = 0
    for row in rows:
        ends: list[int] = []
        for end in (end for slot in row for end in sorted(place[lower] for lower in slot.below)):
            total += len(ends) - bisect_right(ends, end)
            insort(ends, end)
    return total
