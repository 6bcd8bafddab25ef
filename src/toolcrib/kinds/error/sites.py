"""Adds to a failure's message what its trace and quoted source say about it.

`list index out of range` in two functions is two bugs, while a missing module is one wherever it is
imported. The line of code counts only when the message names nothing, so that editing the line in
search of a fix doesn't make a new error.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from toolcrib.core.patterns import lazy_pattern
from toolcrib.kinds.error.frames import frame_at
from toolcrib.kinds.error.lines import Line, LineKind, is_about_surroundings, own_words, wording
from toolcrib.kinds.error.masks import is_about_connecting, mask, mask_numbers, service_ports

_TRACE_ROWS = 120
_EXCERPT_ROWS = 12
_GUTTER = lazy_pattern(r">? *\d* *\|")
_CARET_LABEL = lazy_pattern(r"\^ ([A-Za-z`].*)")
_PYTEST_FILE = lazy_pattern(r"(?:FAILED |ERROR )?([^\s:]+\.py)::")
_UNITTEST_CASE = lazy_pattern(r"(?:FAIL|ERROR): (\w++) \(([\w.]++)\)")
_F_STRING_END = lazy_pattern(r"""\b[rR]?f[rR]?(?:"[^"]*+"|'[^']*+')$""")
_PLAIN_FOLDERS = {"", ".", "..", "test", "tests"}


def site_facts(plain: list[str], lines: list[Line], rows: list[int]) -> Iterator[tuple[int, str]]:
    """Each fact, after the row that shows it."""
    thrown = [row for row in rows if lines[row].kind is LineKind.EXCEPTION]
    if thrown and not is_about_surroundings(lines[thrown[-1]].text):
        yield from _raised_in(plain, lines, thrown[-1])
        yield from _quoted_by_node(plain, lines, thrown[-1])
    for row in rows:
        if lines[row].kind in (LineKind.DIAGNOSTIC, LineKind.STATED):
            yield from _marked_source(lines, row)
    if any(lines[row].kind is LineKind.TEST for row in rows):
        yield from _test_files(lines, rows)


def _test_files(lines: list[Line], rows: list[int]) -> Iterator[tuple[int, str]]:
    """Two files can each have a test of one name."""
    carrying = set(rows)
    named: dict[str, int] = {}
    for row, line in enumerate(lines):
        text = line.text[:400]
        if row in carrying and (path := _PYTEST_FILE.match(text)):
            *folders, file = re.split(r"[/\\]", path[1])
            found = [file, *[f"{folder}/" for folder in folders if folder not in _PLAIN_FOLDERS][-1:]]
        elif row in carrying and (case := _UNITTEST_CASE.match(text)):
            found = case[2].removesuffix(f".{case[1]}").split(".")[-2:]
            found = [name for name in found if name != "__main__"]
        elif row in carrying or line.kind in (LineKind.SUMMARY, LineKind.TRACE):
            found = wording("test_file").compiled.findall(text)
        else:
            continue
        for name in found:
            named.setdefault(name, row)
    return ((row, f"test in {name}") for name, row in named.items())


def _raised_in(plain: list[str], lines: list[Line], row: int) -> Iterator[tuple[int, str]]:
    """The innermost function of the user's own code."""
    if lines[row].text.startswith("thread '"):
        # A Rust panic prints its trace only on request, but always its file.
        panic = frame_at(plain, row)
        yield row, re.split(r"[/\\]", panic.file)[-1] if panic else ""
        return
    above = _block(lines, range(row - 1, -1, -1)[:_TRACE_ROWS])
    is_python = any(lines[each].text.startswith('File "') for each in above)
    for each in above if is_python else range(row + 1, len(lines))[:_TRACE_ROWS]:
        frame = frame_at(plain, each) if lines[each].kind is LineKind.TRACE else None
        if frame and not frame.in_library:
            function = mask_numbers((frame.function or "").removeprefix("Object."))
            if function and not function.startswith(("<", "{")):
                yield each, f"in {function}"
            if frame.source and not wording("quotation").search(lines[row].text[:400]):
                yield each, ""
                yield each + 1, _source_fact(plain, each + 1, lines[row].text)
            return


def _source_fact(plain: list[str], row: int, message: str) -> str:
    caret = plain[row + 1] if row + 1 < len(plain) else ""
    # Only a Python too old to know f-strings stops at the end of one, whatever it holds.
    if (
        message == "SyntaxError: invalid syntax"
        and caret.strip() == "^"
        and _F_STRING_END.search(plain[row][: len(caret)][-400:])
    ):
        return "f-string"
    source = plain[row].strip()
    return " ".join([mask_numbers(mask(source)), *(service_ports(source) if is_about_connecting(message) else ())])


def _quoted_by_node(plain: list[str], lines: list[Line], row: int) -> Iterator[tuple[int, str]]:
    """Node prints a place, its line of code, a caret and a blank line above an uncaught error."""
    if row < 4 or lines[row - 1].text or not lines[row - 2].text.startswith("^"):
        return
    frame, code, message = frame_at(plain, row - 4), lines[row - 3].text, lines[row].text
    names_something = wording("quotation").search(message[:400]) or own_words(message) & own_words(code)
    if frame and not frame.in_library and not names_something:
        yield row - 3, mask_numbers(mask(code))


def _marked_source(lines: list[Line], row: int) -> Iterator[tuple[int, str]]:
    """The label at a compiler's caret: `mismatched types` says which types only there."""
    excerpt = _block(lines, range(row + 1, len(lines))[:_EXCERPT_ROWS])
    for each in excerpt:
        text = lines[each].text
        if not text:
            return
        if _GUTTER.match(text) and not text[0].isdigit() and (label := _CARET_LABEL.search(text)):
            yield each, mask(label[1])


def _block(lines: list[Line], rows: range) -> list[int]:
    return list(takewhile(lambda row: lines[row].kind in (LineKind.TRACE, LineKind.EXCERPT, LineKind.BLANK), rows))
