"""Turns raw terminal or CI output into the lines that the program itself wrote."""

from itertools import groupby

from toolcrib.core.patterns import lazy_pattern
from toolcrib.kinds.error.patterns import Pattern

_ESCAPE = lazy_pattern(
    r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\)?|[ -/]*+[0-~])"
    r"|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ufeff\ud800-\udfff]"
)
_CLOCK = r"\d\d?:\d\d:\d\d(?:[.,:]\d{1,9})?(?:\ ?[AP]M)?(?:Z|\ ?UTC|\ ?[+-]\d\d:?\d\d)?"
_DAY = r"(?:\d{4}[-/]\d\d[-/]\d\d[T _]|\d\d?[/.]\d\d?[/.]\d{4},?\ |(?:[A-Z][a-z]{2}\ ){1,2}[ \d]?\d\ )"
# What runners put before every line. One space goes with each, so the program's own indentation survives.
_PREFIX = Pattern(
    rf"""(?x)(?:
        (?:[^\t]{{1,80}}\t[^\t]{{1,80}}\t(?=\d{{4}}-))?{_DAY}?{_CLOCK}:?(?:\ |$)  # timestamp
      | \[{_DAY}?{_CLOCK}(?:\ \d{{4}})?\]:?\ ?
      | \[\ {{0,6}}\d{{1,10}}\.\d{{2,9}}s?\]\ ?         # seconds since the start
      | \#\d{{1,3}}\ (?:\d{{1,5}}\.\d{{1,3}}(?:\ |$)|(?=ERROR|DONE|\[[\w -]{{0,40}}\d/\d))  # docker build
      | ==\d{{1,8}}==(?:\ |$)  # valgrind
      | [a-z][\w.-]{{0,60}}[-_]\d{{1,2}}\ {{1,40}}\|(?:\ |$)  # docker compose
      | \[\d\]\ | [\w@/-]{{1,60}}:(?:build|test|lint|dev|typecheck):(?:\ |$)  # concurrently, turbo
      | \[(?!(?:error|fatal|emerg|crit|alert|warn|warning|notice|info|debug|verbose|cause)\])
        [a-z][\w:.-]{{1,40}}+\](?:\ |$)  # a task's name
      | \#\#\[error\]
    ){{1,3}}""",
    *("0:00:", "]", "#0", "0==", " |", ":build:", ":test:", ":lint:", ":dev:", ":typecheck:"),
)
_BAR = lazy_pattern(r"[ >]*+(\d*+) *+[|│](?: |$)")
# Python prints this for a broken .pth file each time it starts, and carries on. A `grep -v` may leave only a part.
_START_UP_ERROR = Pattern(
    r"""(?mx)(?:^\ *+Error\ processing\ line\ \d++\ of\ .*+\s*?\n)?(?:^\ ++Traceback\ .*+\n)?
    ^(\ *)\ {4}File\ ".*site(?:\.py|>)",\ line\ \d++,\ in\ addpackage.*+(?:\n\1\ \ .*+)*+
    (?:\s*+Remainder\ of\ file\ ignored)?"""
)
GAP = "[…]"  # stands in a sample for the lines that were left out
# What a client or a runner puts where it dropped a part of the output.
CUT = lazy_pattern(
    r"(?:\.\.\.|…) ?\[?\d++ (?:characters|chars|bytes|lines|tokens) (?:truncated|omitted)\]? ?(?:\.\.\.|…)"
)
_DIAGNOSTIC = lazy_pattern(r"\S+:\d++: (?:error|warning|note):")
_ERROR_CODE = lazy_pattern(r"(?:^|  )\[[a-z-]++\]$")
_MOST_WRAPPED = 8


def without_start_up_errors(text: str) -> str:
    return _START_UP_ERROR.compiled.sub("", text) if "in addpackage" in text else text


def without_escapes(text: str) -> str:
    return _ESCAPE.sub("", text)


def plain_lines(output: str) -> list[str]:
    """The output's lines, without colour, control characters, boxes or a runner's prefixes."""
    text = without_start_up_errors(without_escapes(output)).replace("\r\r\n", "\n")
    lines = _without_prefixes([line for line in text.splitlines() if line != GAP])
    return [line for barred, block in groupby(lines, _has_bar) for line in _unboxed(list(block), barred)]


def without_torn_lines(output: str) -> str:
    """Drop the parts of lines on either side of a cut."""
    *above, last = CUT.split(output)
    if not above:
        return output
    pieces = [piece.rstrip("\r\n").rpartition("\n")[0] for piece in above] + [last]
    return f"\n{GAP}\n".join([pieces[0], *(piece.lstrip("\r\n").partition("\n")[2] for piece in pieces[1:])])


def unwrapped(lines: list[str]) -> list[str]:
    """Join a message that was wrapped to the terminal's width, as by `mypy --pretty`."""
    joined = []
    row = 0
    while row < len(lines):
        end = _end_of_message(lines, row) if _DIAGNOSTIC.match(lines[row]) else row + 1
        joined.append(" ".join(lines[row:end]))
        row = end
    return joined


def _end_of_message(lines: list[str], start: int) -> int:
    """A wrapped message ends in its error code, or above the quoted source and its caret."""
    for row in range(start, min(start + _MOST_WRAPPED, len(lines))):
        if row > start and (not lines[row][:1].strip() or _DIAGNOSTIC.match(lines[row])):
            break
        source, caret, *_ = *lines[row + 1 : row + 3], "", ""
        if _ERROR_CODE.search(lines[row]) or (source.startswith(" ") and caret.lstrip().startswith("^")):
            return row + 1
    return start + 1


def _without_prefixes(lines: list[str]) -> list[str]:
    bare = {line: line[prefix.end() :] for line in set(lines) if (prefix := _PREFIX.match(line))}
    # A dash after every timestamp is the runner's. After only some, it is the program's list or diff.
    if {text[:2].rstrip() for text in bare.values()} in ({"-"}, {"|"}):
        bare = {line: text[2:] for line, text in bare.items()}
    return [bare.get(line, line).rstrip() for line in lines]


def _has_bar(line: str) -> bool:
    return bool(_BAR.match(line))


def _unboxed(block: list[str], barred: bool) -> list[str]:
    """A bar down the left is a compiler's margin when it has line numbers, else a box around a message."""
    bars = [bar for line in block if (bar := _BAR.match(line))] if barred else []
    if not bars or any(bar[1] for bar in bars):
        return block
    return [bar.string[bar.end() :].removesuffix("│").rstrip() for bar in bars]
