"""Cuts a very long output down to the parts where a failure can be, so that reading it takes a bounded time."""

from collections import Counter
from collections.abc import Iterable, Iterator

from toolcrib.core.text import both_ends
from toolcrib.kinds.error.patterns import Pattern

_MOST_LINES = 6000
_MOST_CHARS = 400_000
_WORDS_AT_EACH_END = 300
_CHARS_AT_EACH_END = 3000
_LINES_AROUND = 40
_REPEATS_KEPT = 20
_TROUBLE = Pattern(
    r"err|fail|fatal|exception|panic|traceback|assert|fault|abort|denied|refused|invalid|missing|un[adekr]"
    r"|not |n't|no |\*\*\*|[✖✕✗×●✘]"
)
_SURE_TROUBLE = Pattern(
    r"\b(?:[Ee]rror(?:\[\w++\]| \w++)?:|\w++(?:(?<=Error)|(?<=Exception)):|FAIL(?:ED)?\b|panic:|undefined reference)"
)
_NO_DIGITS = str.maketrans("", "", "0123456789")


def abridged(output: str, most_chars: int = _MOST_CHARS) -> str:
    """The output's end, and what surrounds its first and last lines that sound like trouble."""
    lines = [_shortened(line) for line in output.replace("\r\r\n", "\n").splitlines()]
    if len(lines) <= _MOST_LINES and sum(map(len, lines)) <= most_chars:
        return "\n".join(lines)
    troubled = _troubled_rows(lines)
    # Chatter such as `-Werror` in every command of a build must not crowd these out.
    sure = [row for row in troubled if _SURE_TROUBLE.compiled.search(lines[row])]
    last = next((row for row in range(len(lines) - 1, -1, -1) if lines[row].strip()), 0)
    kept: set[int] = set()
    for rows in (range(last, -1, -1), _around(sure[::-1] + troubled[::-1]), _around(sure + troubled)):
        kept |= _a_third(lines, (row for row in rows if row not in kept and 0 <= row < len(lines)), most_chars)
    return "\n".join(lines[row] for row in sorted(kept))


def _around(centres: list[int]) -> Iterator[int]:
    nearest_first = sorted(range(-_LINES_AROUND, _LINES_AROUND + 1), key=abs)
    previous = -_LINES_AROUND
    for centre in centres:
        if abs(centre - previous) > _LINES_AROUND // 2:
            previous = centre
            yield from (centre + step for step in nearest_first)


def _a_third(lines: list[str], rows: Iterable[int], most_chars: int) -> set[int]:
    """As many of the rows as fit in a third of the limits."""
    taken: set[int] = set()
    chars = 0
    for row in rows:
        chars += 0 if row in taken else len(lines[row])
        taken.add(row)
        if len(taken) >= _MOST_LINES // 3 or chars >= most_chars // 3:
            break
    return taken


def _troubled_rows(lines: list[str]) -> list[int]:
    """Leaves out most repeats of a line, or chatter about errors would crowd out the failure."""
    sounds_bad = _TROUBLE.compiled.search
    shapes = {line: line.translate(_NO_DIGITS) for line in set(lines) if sounds_bad(line.lower())}
    repeats: Counter[str] = Counter()
    rows = []
    for row, line in enumerate(lines):
        if (shape := shapes.get(line)) and repeats[shape] < _REPEATS_KEPT:
            repeats[shape] += 1
            rows.append(row)
    return rows


def _shortened(line: str) -> str:
    """Cut by words first, so that the cut stays in place when a path in the line changes length."""
    if len(line) <= 2 * _CHARS_AT_EACH_END:
        return line
    words = line.split(" ")
    del words[_WORDS_AT_EACH_END:-_WORDS_AT_EACH_END]
    return both_ends(" ".join(words), 2 * _CHARS_AT_EACH_END, gap="")
