"""Picks the lines that carry a failure out of a noisy log.

When in doubt a line is kept: one too many can only miss a repeat, one too few can merge two failures.
"""

from toolcrib.core.patterns import lazy_pattern
from toolcrib.kinds.error.lines import PROGRAM_PREFIX, Line, LineKind, tells, wording

_STRUCTURED = {LineKind.EXCEPTION, LineKind.DIAGNOSTIC, LineKind.TEST}
TROUBLE = _STRUCTURED | {LineKind.STATED, LineKind.LOGGED, LineKind.CRASH, LineKind.COMPLAINT}
PROSE = {LineKind.PLAIN, LineKind.COMPLAINT}
_UNSURE = PROSE | {LineKind.LOGGED}
_PASSED_OVER = {LineKind.BLANK, LineKind.TRACE, LineKind.EXCERPT}
_CHATTER = {LineKind.PROGRESS, LineKind.NARRATION}
_CLASS_NAME = lazy_pattern(r"[\w.<>]++(?::|$)")
_LABEL = lazy_pattern(r"[A-Za-z]{1,20}(?: [a-z]{1,20})? ?:(?: |$)")
_PLACED = lazy_pattern(r"\w[:(]\d|^\[warn\]")


def settle(lines: list[Line]) -> list[Line]:
    """Correct the kinds that only a line's neighbours reveal."""
    lines = _without_passed_tests_logs(lines)
    aside_indent: int | None = None
    python_indent: int | None = None
    for row, line in enumerate(lines):
        kind = line.kind
        below = lines[row + 1] if row + 1 < len(lines) else line
        if line.text.startswith('File "') and kind is LineKind.TRACE:
            python_indent = line.indent
        elif python_indent is not None:
            if kind is LineKind.BLANK:
                python_indent = None
            elif line.indent > python_indent:
                kind = LineKind.EXCERPT
            elif kind is not LineKind.TRACE:
                # What ends a Python traceback is the exception, however its class is named.
                kind, python_indent = LineKind.EXCEPTION if _CLASS_NAME.match(line.text) else kind, None
        elif kind is LineKind.ASIDE:
            aside_indent = line.indent
        elif aside_indent is not None and line.indent > aside_indent and kind in PROSE:
            kind = LineKind.ASIDE
        elif kind in PROSE and below.kind is LineKind.EXCERPT and below.text[0] in "^~":
            kind = LineKind.EXCERPT
        elif kind in (LineKind.NARRATION, *PROSE) and _is_thrown_value(lines, row):
            kind = LineKind.EXCEPTION
        elif kind in (LineKind.STATED, *PROSE) and below.kind is LineKind.TRACE and below.text.startswith("at "):
            kind = LineKind.EXCEPTION if below.indent > line.indent else kind
        if kind not in (LineKind.ASIDE, LineKind.EXCERPT, LineKind.TRACE):
            aside_indent = None
        if kind is not line.kind:
            lines[row] = line._replace(kind=kind)
    return lines


def _without_passed_tests_logs(lines: list[Line]) -> list[Line]:
    """`go test -v` prints what a passing test logs in the same form as a failed check."""
    passed = {line.text.split()[2] for line in lines if line.text.startswith("--- PASS: ")}
    settled = list(lines)
    owner = ""
    for row, line in enumerate(lines if passed else ()):
        if line.text.startswith(("=== ", "--- ", "FAIL", "ok ", "panic: ")):
            owner = line.text.split()[-1]
        elif owner in passed:
            settled[row] = line._replace(kind=LineKind.PROGRESS)
    return settled


def _is_thrown_value(lines: list[Line], row: int) -> bool:
    """Node prints a `throw` statement, a caret, and then whatever was thrown."""
    return row > 1 and lines[row - 1].text == "^" and "throw " in lines[row - 2].text


def carrying_rows(lines: list[Line]) -> list[int]:
    """The rows that say what failed, in order. Empty when the output is."""
    trouble = [row for row, line in enumerate(lines) if line.kind in TROUBLE]
    start = _start(lines, trouble)
    heads = [row for row in trouble if row >= (start or 0) and _stands_alone(lines[row], row == start)]
    rows = _with_details(lines, heads)
    if start is None and not any(lines[row].kind is LineKind.CRASH for row in rows):
        rows.update(_last_words(lines, min(rows, default=len(lines))))
    if rows and _may_be_noise(lines, rows):
        last = max(rows)
        below = [row for row in _last_words(lines, len(lines)) if row > last]
        sure = any(lines[row].kind not in _UNSURE for row in rows)
        if any(lines[row].kind is LineKind.PLAIN or (lines[row].kind is LineKind.ASIDE and not sure) for row in below):
            rows.update(below)
    return sorted(rows)


def _may_be_noise(lines: list[Line], rows: set[int]) -> bool:
    """Trouble that is unsure, or that the program went on from, may hide a message in plain words below."""
    kinds = {lines[row].kind for row in rows}
    return kinds <= _UNSURE or (LineKind.TEST not in kinds and goes_on(lines[max(rows) :]))


def goes_on(lines: list[Line]) -> bool:
    return any(line.kind in _CHATTER for line in lines)


def _start(lines: list[Line], trouble: list[int]) -> int | None:
    """Where the failure begins: the first line of the surest kind that tells. What is above is noise."""
    sure = [row for row in trouble if _is_sure(lines[row])]
    if any(tells(lines[row]) for row in sure):
        first = next(row for row in trouble if lines[row].kind in _STRUCTURED or "FAIL" in lines[row].text)
        is_a_cause = lines[first].text.startswith("Caused by")
        return max((row for row in trouble if row < first), default=first) if is_a_cause else first
    for kinds in (_STRUCTURED | {LineKind.STATED}, {LineKind.LOGGED}):
        rows = [row for row in trouble if lines[row].kind in kinds]
        if any(tells(lines[row]) for row in rows):
            return _with_lead_in(lines, rows[0])
    complaints = [row for row in trouble if lines[row].kind is LineKind.COMPLAINT and tells(lines[row])]
    if not complaints:
        return None
    start = complaints[-1]
    # Back to the top of the last stretch of complaints that no narration interrupts.
    for row in range(start - 1, -1, -1):
        if lines[row].kind in _CHATTER:
            break
        if lines[row].kind in TROUBLE:
            start = row
    return start


def _is_sure(line: Line) -> bool:
    """A numbered item or a `file:12:` may be anything; these are failures beyond doubt."""
    if line.kind is LineKind.EXCEPTION:
        return True
    return line.kind in _STRUCTURED and bool(wording("verdict").search(line.text[:200]))


def _with_lead_in(lines: list[Line], start: int) -> int:
    """A message that names nothing may only sum up the complaints just above it."""
    while start and not wording("subject").search(lines[start].text[:200]):
        above = start - 1
        while above and (lines[above].kind is LineKind.BLANK or lines[above].indent > lines[start].indent):
            above -= 1
        if lines[above].kind is not LineKind.COMPLAINT and lines[above].kind is not lines[start].kind:
            break
        start = above
    return start


def _stands_alone(line: Line, first: bool) -> bool:
    # An indented complaint is usually source code; if it is a detail, its head brings it in.
    return first or line.kind is not LineKind.COMPLAINT or line.indent < 4


def _with_details(lines: list[Line], heads: list[int]) -> set[int]:
    """Add to each head what continues it: deeper lines, and the paragraph that it announces."""
    rows = set(heads)
    head: Line | None = None
    announced = False
    for row in range(heads[0] if heads else len(lines), len(lines)):
        line = lines[row]
        introduced = row - 1 in rows and lines[row - 1].text.endswith(":")
        if row in rows:
            if head is None or line.indent <= head.indent:
                head = line
            # What follows pytest's heading is the test's source.
            if line.kind is LineKind.TEST and line.text.startswith("_"):
                head = None
            announced = _announces(line)
        elif line.kind in _PASSED_OVER:
            announced = announced and line.kind is LineKind.BLANK and introduced
        elif head and _continues(line, head, announced, introduced):
            rows.add(row)
        elif head and line.indent <= head.indent:
            head = None
    return rows


def _announces(line: Line) -> bool:
    """Whether the plain lines below belong to it, rather than to output that was flushed late."""
    if line.text.endswith(":") or not tells(line):
        return True
    return line.kind is LineKind.EXCEPTION and not wording("quotation").search(line.text[:400])


def _continues(line: Line, head: Line, announced: bool, introduced: bool) -> bool:
    if line.kind is LineKind.NARRATION:
        return introduced or line.indent > head.indent
    return line.kind in PROSE and (announced or line.indent > head.indent or _is_label(line))


def _is_label(line: Line) -> bool:
    """`DETAIL: ...`, `Caused by:` and the like."""
    return bool(_LABEL.match(line.text))


def _is_signed(line: Line) -> bool:
    return not line.indent and bool(PROGRAM_PREFIX.match(line.text))


def _last_words(lines: list[Line], end: int) -> list[int]:
    """With no telling line: the last stretch of plain text and what closes it, else the last line."""
    prose: list[int] = []
    closing: list[int] = []
    for row in range(end - 1, -1, -1):
        line = lines[row]
        # A warning with a place in the source fails a build that allows none.
        if line.kind in PROSE or (line.kind is LineKind.ASIDE and _PLACED.search(line.text[:200])):
            prose.append(row)
            # `program: message` is how a program signs its complaint, whatever the words.
            if _is_signed(line) and not (row and _is_signed(lines[row - 1])):
                break
        elif line.kind is LineKind.SUMMARY and not prose:
            closing.append(row)
        elif line.kind in (*_CHATTER, LineKind.ASIDE) and (prose or closing or end < len(lines)):
            break
    if prose or closing or end < len(lines):
        return prose + closing
    return [row for row, line in enumerate(lines) if line.kind is not LineKind.BLANK][-1:]
