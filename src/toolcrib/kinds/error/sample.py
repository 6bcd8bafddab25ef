"""Chooses the part of a failure's output that is stored."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import chain, islice

from toolcrib.kinds.error.frames import frame_at
from toolcrib.kinds.error.lines import Line, LineKind
from toolcrib.kinds.error.terminal import GAP

SAMPLE_CHARS = 4000
_CHARS_FOR_LOCATIONS = 800
_LINE_CHARS = 2000
_REACH = 8
_MOST_ROWS = 400
_MOST_LOCATED = 40
_MAY_LOCATE = {LineKind.TRACE, LineKind.SUMMARY, LineKind.DIAGNOSTIC, LineKind.STATED, LineKind.EXCEPTION}


def located_rows(plain: list[str], lines: list[Line], rows: list[int]) -> dict[int, str]:
    """The rows that name a place in the user's own code, nearest to the failure first, each with its `file:line`."""

    def distance(row: int) -> int:
        after = bisect_left(rows, row)
        return min((abs(row - each) for each in rows[max(0, after - 1) : after + 1]), default=0)

    nearest = sorted((row for row, line in enumerate(lines) if line.kind in _MAY_LOCATE), key=distance)
    frames = (frame_at(plain, row) for row in nearest[:_MOST_ROWS])
    own = (frame for frame in frames if frame and not frame.in_library)
    return {frame.row: f"{frame.file}:{frame.line}" for frame in islice(own, _MOST_LOCATED)}


def sample_of(plain: list[str], carrying: list[int], located: list[int]) -> str:
    """All of a short output. Of a long one, the carrying lines, the locations, and what fits around them."""
    if sum(len(line) + 1 for line in plain) <= SAMPLE_CHARS:
        return "\n".join(plain).strip("\n")
    lines = [line[:_LINE_CHARS] for line in plain]
    kept: set[int] = set()
    size = len(GAP)

    def keep(rows: Iterable[int], limit: int) -> None:
        nonlocal size
        for row in rows:
            if row not in kept and 0 <= row < len(lines):
                # A line splits a gap in two, shortens one, or closes one.
                gaps = 1 - (row - 1 in kept or row == 0) - (row + 1 in kept or row == len(lines) - 1)
                grown = size + len(lines[row]) + 1 + gaps * (len(GAP) + 1)
                if grown > limit:
                    return
                kept.add(row)
                size = grown

    ordered = sorted(set(carrying))
    keep(located[:3], _CHARS_FOR_LOCATIONS)
    # From both ends, since a runner's summary comes last.
    keep(chain.from_iterable(zip(ordered, reversed(ordered), strict=True)), SAMPLE_CHARS)
    keep(located, SAMPLE_CHARS)
    keep((row + side * step for step in range(1, _REACH) for row in ordered for side in (1, -1)), SAMPLE_CHARS)
    return "\n".join(
        line if row in kept else GAP for row, line in enumerate(lines) if row in kept or row == 0 or row - 1 in kept
    )
