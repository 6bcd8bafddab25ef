"""A page's letters, joined into phrases: runs of words on one line with no wide gap between them."""

import math
from collections import defaultdict
from collections.abc import Iterator
from ctypes import c_double
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import Any

import pypdfium2.raw as pdfium

from toolcrib.modules.sensory.pdf.direction import RIGHT_TO_LEFT, is_right_to_left, logical

# Distances are in ems.
_WIDE_GAP = 0.9  # TeX leaves one em between columns
_WORD_GAP = 0.21  # over what lies between letters whose boxes hold only their ink
_SAME_LINE = 0.55
_SLANT_DEGREES = 10
_CHARACTERS = range(32, 0x110000)
_ORDINALS = ("st", "nd", "rd", "th", "er", "TM")
_LINE_END_HYPHEN = 2  # PDFium's code for it


@dataclass(slots=True)
class Phrase:
    """Its place is in the text's own frame, where lines run to the right and follow each other downwards."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    order: int  # in which it was written
    pitch: float = 0  # each letter's width, if they are all alike


@dataclass(slots=True)
class _Letter(Phrase):
    after_space: bool = False


def phrases_by_turn(text_page: Any) -> dict[int, list[Phrase]]:
    """The phrases, by the quarter turns at which they are written. Slanted text, such as a watermark, is under -1."""
    found: dict[int, list[Phrase]] = defaultdict(list)
    has_right_to_left = bool(RIGHT_TO_LEFT.search(text_page.get_text_range()))
    for turn, letters in _letters(text_page.raw, with_spaces=has_right_to_left).items():
        if turn < 0:
            text = "".join(" " * letter.after_space + letter.text for letter in letters)
            found[turn].append(Phrase(" ".join(text.split()), 0, len(text), 0, 2, 0))
        else:
            backwards = is_right_to_left("".join(letter.text for letter in letters))
            found[turn] += [_phrase(run, backwards) for line in _lines(letters) for run in _runs(line)]
    return {turn: [phrase for phrase in phrases if phrase.text] for turn, phrases in found.items()}


def turned(turn: int, left: float, bottom: float, right: float, top: float) -> tuple[float, float, float]:
    """The left, right and lower edge of a box on the page, in the frame of text at that turn."""
    return ((left, right, -bottom), (bottom, top, right), (-right, -left, top), (-top, -bottom, -left))[turn]


def _letters(text_page: Any, with_spaces: bool) -> dict[int, list[_Letter]]:
    letters: dict[int, list[_Letter]] = defaultdict(list)
    box, matrix, x, y = pdfium.FS_RECTF(), pdfium.FS_MATRIX(), c_double(), c_double()
    after_space, heights = False, (0.0, 0.0)
    last: _Letter | None = None
    for index in range(pdfium.FPDFText_CountChars(text_page)):
        code = pdfium.FPDFText_GetUnicode(text_page, index)
        text = (
            "-" if code == _LINE_END_HYPHEN else chr(code) if code in _CHARACTERS or code in (9, 10, 13) else "\ufffd"
        )
        if text.isspace():
            # PDFium adds a line break after a raised letter, which is no space.
            after_space = after_space or text not in "\r\n"
            if not with_spaces:
                continue
        pdfium.FPDFText_GetLooseCharBox(text_page, index, box)
        if text.isspace() and (box.left == box.right or box.top == box.bottom):  # it is PDFium's guess
            continue
        if last and heights == (box.top, box.bottom) and 0 <= box.right - box.left < 4 * last.size:
            # Most letters go on with the line before them, and asking PDFium is most of the time that a page takes.
            letters[0].append(_Letter(text, box.left, box.right, last.baseline, last.size, index, 0, after_space))
            after_space = False
            continue
        pdfium.FPDFText_GetCharOrigin(text_page, index, x, y)
        pdfium.FPDFText_GetMatrix(text_page, index, matrix)
        size = pdfium.FPDFText_GetFontSize(text_page, index)
        degrees = math.degrees(math.atan2(matrix.b, matrix.a)) + (180 if size < 0 else 0)
        size = abs(size) * math.hypot(matrix.c, matrix.d)
        if not math.isfinite(degrees + size + x.value + y.value + box.left + box.right + box.top + box.bottom):
            continue
        turn = round(degrees / 90)
        is_slanted = abs(degrees - turn * 90) > _SLANT_DEGREES
        left, right, _ = turned(turn % 4, box.left, box.bottom, box.right, box.top)
        baseline = turned(turn % 4, x.value, y.value, x.value, y.value)[2]
        if size < (right - left) / 4:  # a bitmap font states no useful size
            size = 1.4 * max(box.top - box.bottom, box.right - box.left, 5)
        letter = _Letter(text, left, right, baseline, max(size, 0.1), index, after_space=after_space)
        letters[-1 if is_slanted else turn % 4].append(letter)
        after_space, heights, last = False, (box.top, box.bottom), None if turn or is_slanted else letter
    return letters


def _lines(letters: list[_Letter]) -> Iterator[list[_Letter]]:
    """Letters that were written one after another at about one height."""
    line: list[_Letter] = []
    largest = letters[0]
    for letter in letters:
        if abs(letter.baseline - largest.baseline) > _SAME_LINE * min(max(letter.size, largest.size), 2 * letter.size):
            yield line
            line = []
        if not line or letter.size >= largest.size:
            largest = letter
        line.append(letter)
    yield line


def _runs(line: list[_Letter]) -> Iterator[list[_Letter]]:
    if RIGHT_TO_LEFT.search("".join(letter.text for letter in line)):
        # PDFium has turned the words round but not the line, so only the letters' places can be trusted.
        line.sort(key=lambda letter: letter.left + letter.right)
    run: list[_Letter] = []
    edge = 0.0
    for letter in line:
        if run and not -2 * letter.size < letter.left - edge < _WIDE_GAP * max(letter.size, run[-1].size):
            yield run
            run = []
        edge = max(edge, letter.right) if run else letter.right
        run.append(letter)
    if run:
        yield run


def _phrase(run: list[_Letter], page_is_right_to_left: bool) -> Phrase:
    main = sorted(run, key=lambda letter: letter.size)[len(run) * 3 // 4]
    widths = [letter.right - letter.left for letter in run]
    pitch = median(widths)
    is_monospaced = sum(abs(width - pitch) < pitch / 50 for width in widths) >= 0.9 * len(run)
    has_right_to_left = RIGHT_TO_LEFT.search("".join(letter.text for letter in run))
    text = logical(_as_seen(run), page_is_right_to_left) if has_right_to_left else _as_written(run, main)
    if not text.isascii():  # PDFium gives some letters as two halves
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    right, order = max(letter.right for letter in run), min(letter.order for letter in run)
    return Phrase(
        " ".join(text.split()), run[0].left, right, main.baseline, main.size, order, pitch if is_monospaced else 0
    )


def _as_written(run: list[_Letter], main: _Letter) -> str:
    parts: list[str] = []
    was_raised, edge = False, run[0].right
    for index, letter in enumerate(run):
        if parts and (letter.after_space or letter.left - edge > 1.5 * _WORD_GAP * main.size):
            parts.append(" ")
        is_raised = letter.size < 0.85 * main.size and main.baseline - letter.baseline > 0.25 * main.size
        if is_raised and not was_raised and _is_exponent(run[index : index + 2], parts):
            parts.append("^")  # or 2⁸ would read as 28
        parts.append(letter.text)
        was_raised, edge = is_raised, letter.right
    return "".join(parts)


def _is_exponent(raised: list[_Letter], before: list[str]) -> bool:
    """Or the mark of a footnote. The letters of "1st" are not, nor is a prime, which old TeX fonts give as a 0."""
    text, last = "".join(letter.text for letter in raised), "".join(before[-1:])
    if text[0] == "0":
        return last.isdigit()
    return text[0].isdigit() or text[0] in "-−" or (text[0].isalpha() and last.isalnum() and text not in _ORDINALS)


def _as_seen(run: list[_Letter]) -> list[str]:
    """The glyphs from left to right. A ligature is one glyph of several letters, which PDFium gives backwards."""
    glyphs, edge = [run[0].text], run[0].right
    for before, letter in pairwise(run):
        if (letter.left, letter.right) == (before.left, before.right):
            backwards = RIGHT_TO_LEFT.match(letter.text) and glyphs[-1] != "ل"
            glyphs[-1] = letter.text + glyphs[-1] if backwards else glyphs[-1] + letter.text
        else:
            glyphs += [" ", letter.text] if letter.left - edge > _WORD_GAP * letter.size else [letter.text]
        edge = max(edge, letter.right)
    return glyphs
