"""Puts a page's phrases in reading order: columns of prose one after another, and tables row by row."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median

from toolcrib.modules.sensory.pdf.direction import is_right_to_left
from toolcrib.modules.sensory.pdf.phrases import Phrase

Row = list[Phrase]

_GUTTERS_TRIED = 8
_DEPTH = 12
_PROSE_EMS = 9  # a line of a narrow newspaper column
_WIDEST_LINE = 200
_CELL_GAP = 1.1  # in ems


def in_reading_order(phrases: list[Phrase]) -> str:
    if is_right_to_left("".join(phrase.text for phrase in phrases)):
        phrases = [replace(phrase, left=-phrase.right, right=-phrase.left) for phrase in phrases]
    return "\n\n".join("\n".join(_lines(block)) for block in _blocks(_rows(phrases), _DEPTH) if block)


def as_written(phrases: list[Phrase]) -> str:
    phrases = sorted(phrases, key=lambda phrase: phrase.order)
    breaks = ["", *(" " if _level(*pair) else "\n" for pair in pairwise(phrases))]
    return "".join(before + phrase.text for before, phrase in zip(breaks, phrases, strict=True))


def _level(one: Phrase, other: Phrase) -> bool:
    return abs(one.baseline - other.baseline) < 0.45 * min(one.size, other.size)


def _rows(phrases: list[Phrase]) -> list[Row]:
    rows: list[Row] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.baseline):
        if rows and _level(rows[-1][0], phrase):
            rows[-1].append(phrase)
        else:
            rows.append([phrase])
    return [sorted(row, key=lambda phrase: phrase.left) for row in rows]


def _blocks(rows: list[Row], depth: int) -> Iterator[list[Row]]:
    """An XY-cut, which cuts downwards only between columns of running text."""
    found = [(span, gutter) for gutter in _gutters(rows) for span in _column_spans(rows, gutter)] if depth else []
    if not found:
        yield rows
        return
    span, gutter = max(found, key=lambda each: each[0].stop - each[0].start)
    left, right = _sides(rows[span], gutter)
    for part in (rows[: span.start], _rows(left), _rows(right), rows[span.stop :]):
        yield from _blocks(part, depth - 1)


def _gutters(rows: list[Row]) -> list[float]:
    """Just left of where the most phrases start."""
    starts = Counter(round(phrase.left / 2) * 2 for row in rows for phrase in row)
    return sorted(start - 3 for start, _ in starts.most_common(_GUTTERS_TRIED))


def _sides(rows: list[Row], gutter: float) -> tuple[list[Phrase], list[Phrase]]:
    phrases = [phrase for row in rows for phrase in row]
    return [each for each in phrases if each.left < gutter], [each for each in phrases if each.left >= gutter]


def _column_spans(rows: list[Row], gutter: float) -> Iterator[slice]:
    """The stretches of rows that are columns on both sides of the gutter."""
    crossed = [any(phrase.left < gutter < phrase.right for phrase in row) for row in rows]
    for is_crossed, group in groupby(range(len(rows)), crossed.__getitem__):
        if is_crossed:
            continue
        indices = list(group)
        # A header, a footer or a table may leave the gutter free too, but space sets it apart.
        edges = [indices[0], *(at for at in indices[1:] if _spacing(rows[at - 1], rows[at]) > 2), indices[-1] + 1]
        bands = [slice(*pair) for pair in pairwise(edges)]
        chosen = [at for at, band in enumerate(bands) if _are_columns(*_sides(rows[band], gutter))]
        if not chosen:
            if len(bands) > 1 and _are_columns(*_sides(rows[edges[0] : edges[-1]], gutter)):
                yield slice(edges[0], edges[-1])
            continue
        first, last = chosen[0], chosen[-1]
        core = _sides(rows[bands[first].start : bands[last].stop], gutter)
        while first and _continues(core, _sides(rows[bands[first - 1]], gutter)):
            first -= 1
        while last + 1 < len(bands) and _continues(core, _sides(rows[bands[last + 1]], gutter)):
            last += 1
        yield slice(bands[first].start, bands[last].stop)


def _spacing(above: Row, below: Row) -> float:
    return (below[0].baseline - above[0].baseline) / max(above[0].size, below[0].size)


def _continues(core: tuple[list[Phrase], list[Phrase]], band: tuple[list[Phrase], list[Phrase]]) -> bool:
    """Whether each side of the band was written with that side of the columns."""
    left, right = (median(phrase.order for phrase in side) for side in core)
    return all((phrase.order < right) == (left < right) for phrase in band[0]) and all(
        (phrase.order > left) == (left < right) for phrase in band[1]
    )


def _are_columns(left: list[Phrase], right: list[Phrase]) -> bool:
    if not (left and right):
        return False
    sides = sorted((_rows(left), _rows(right)), key=len)
    if len(sides[1]) < 3:
        return False
    written = sorted([(phrase.order, 0) for phrase in left] + [(phrase.order, 1) for phrase in right])
    switches = sum(one[1] != other[1] for one, other in pairwise(written))
    if switches == 1 and _is_overflow(*sides):
        return True
    if len(sides[0]) < 2:
        return False
    if switches > 2 + len(sides[0]) // 10:
        # Written across, as tables are. It takes sentences that run on from line to line to say otherwise.
        return all(len(side) >= 4 and _is_wide(side) and _runs_on(side) for side in sides)
    heights = {round(row[0].baseline) for row in sides[1]}
    is_paired = sum(round(row[0].baseline) in heights for row in sides[0]) >= 0.9 * len(sides[0])
    # Labels and their values may be written apart too. They are short, and side by side.
    return all(map(_is_wide, sides)) or (not is_paired and len(sides[0]) >= 5)


def _is_overflow(short: list[Row], long: list[Row]) -> bool:
    """The last few lines of a text, at the top of their column."""
    at_the_top = _level(short[0][0], long[0][0]) and short[-1][0].baseline < long[len(long) // 2][0].baseline
    return at_the_top and _is_wide(short) and (len(short) > 1 or _is_wide(long))


def _is_wide(rows: list[Row]) -> bool:
    return median(max((phrase.right - phrase.left) / phrase.size for phrase in row) for row in rows) >= _PROSE_EMS


def _runs_on(rows: list[Row]) -> bool:
    firsts = [row[0] for row in rows]
    widths = sorted(phrase.right - phrase.left for phrase in firsts)
    is_full = widths[len(widths) // 4] > 0.7 * widths[-1]
    is_close = median(_spacing(*pair) for pair in pairwise(rows)) < 1.7
    mid_sentence = sum(
        phrase.text[0].isalpha() and not phrase.text[0].isupper() and phrase.text.count(" ") >= 3 for phrase in firsts
    )
    return is_full and is_close and mid_sentence >= len(rows) / 2


def _lines(rows: list[Row]) -> Iterator[str]:
    """Indentation and the cells of tables are kept by spaces."""
    phrases = [phrase for row in rows for phrase in row]
    margin = min(phrase.left for phrase in phrases)
    width = max(phrase.right for phrase in phrases) - margin
    letter = sum(phrase.right - phrase.left for phrase in phrases) / max(1, sum(len(phrase.text) for phrase in phrases))
    letter = max(letter, width / _WIDEST_LINE, 0.1)
    usual = median([_spacing(*pair) for pair in pairwise(rows)] or [1])
    for index, row in enumerate(rows):
        if index and _spacing(rows[index - 1], row) > 1.25 * min(max(usual, 1.1), 1.6):
            yield ""
        is_code = all(phrase.pitch for phrase in row) and any(not phrase.text.isdigit() for phrase in row)
        step = max(row[0].pitch, width / _WIDEST_LINE) if is_code and row[0].pitch > 0.45 * row[0].size else letter
        line, edge = "", margin
        for phrase in row:
            gap, padding = (phrase.left - edge) / phrase.size, round((phrase.left - margin) / step) - len(line)
            if not line:
                line = " " * padding
            elif gap > _CELL_GAP:
                line += " " * max(padding, 2)
            elif not -0.5 < gap < 0.1:
                line += " "
            line, edge = line + phrase.text, phrase.right
        yield line
