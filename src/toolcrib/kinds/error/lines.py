"""Says what each line of an output is, by the rules in data/trace/lines.toml."""

from enum import StrEnum
from functools import cache, lru_cache
from typing import NamedTuple

from toolcrib.core.patterns import lazy_pattern
from toolcrib.core.shipped import load_data
from toolcrib.core.text import both_ends
from toolcrib.kinds.error.patterns import Pattern, fold

# Rules see only this much of a line, from both its ends, which bounds the cost of those that scan.
_JUDGED_CHARS = 300
PROGRAM_PREFIX = lazy_pattern(r"[a-z./][\w./+-]*+(?: [a-z-]++)?: ")
_DIGITS_ALIKE = str.maketrans("23456789", "11111111")
_WORD = lazy_pattern(r"(?<![<\w])[^\W\d]\w*+")


class LineKind(StrEnum):
    EXCEPTION = "exception"  # a thrown error or a panic
    DIAGNOSTIC = "diagnostic"  # a compiler's, linter's or assertion's finding
    TEST = "test"  # names a test that failed
    STATED = "stated"  # `error: ...`, or `program: cannot ...`
    LOGGED = "logged"  # a log entry at error level, which a program may well outlive
    CRASH = "crash"  # the shell's word on a signal
    COMPLAINT = "complaint"  # merely sounds like trouble
    PLAIN = "plain"
    BLANK = "blank"
    TRACE = "trace"  # a stack frame or a bare location
    EXCERPT = "excerpt"  # quoted source, and the marks under it
    PROGRESS = "progress"  # a test that passed, a log entry below warning level, trouble got past
    NARRATION = "narration"  # merely sounds like progress
    ASIDE = "aside"  # a warning, note or hint
    SUMMARY = "summary"  # counts and closing words


class Line(NamedTuple):
    kind: LineKind
    text: str  # without its indentation
    indent: int
    test: str | None = None
    reason: str | None = None  # a test's failure in brief, often cut to the terminal's width


_REMEMBERED: dict[str, tuple[LineKind, Pattern | None]] = {}
_MOST_REMEMBERED = 10_000


def classify(lines: list[str]) -> list[Line]:
    # Long logs repeat a few lines with other numbers, and of a number the rules only ask whether it is 0.
    shapes = {line: both_ends(line.lstrip(), _JUDGED_CHARS, gap="").translate(_DIGITS_ALIKE) for line in set(lines)}
    verdicts = _verdicts(set(shapes.values()) - {""})
    judged = {line: _line(line, *verdicts.get(shape, (LineKind.BLANK, None))) for line, shape in shapes.items()}
    return [judged[line] for line in lines]


@cache
def wording(name: str) -> Pattern:
    entry = load_data("trace", "lines.toml")["words"][name]
    return Pattern(entry) if isinstance(entry, str) else Pattern(*entry)


def is_about_surroundings(text: str) -> bool:
    lowered = text.lower()
    return any(phrase in lowered for phrase in load_data("trace", "lines.toml")["words"]["surroundings"])


def own_words(text: str) -> set[str]:
    """The words that tell this failure from any other."""
    return set(_WORD.findall(text.lower())) - _stock_words()


@lru_cache(maxsize=1024)
def tells(line: Line) -> bool:
    """Whether a line says what went wrong, rather than only that something did."""
    text = line.text[:_JUDGED_CHARS]
    return bool(own_words(text)) and not wording("relay").search(text)


@cache
def _stock_words() -> frozenset[str]:
    return frozenset(load_data("trace", "lines.toml")["words"]["stock"].split())


@cache
def _rules() -> list[tuple[LineKind, Pattern]]:
    rules = load_data("trace", "lines.toml")["rule"]
    return [(LineKind(rule["kind"]), Pattern.listed(entry)) for rule in rules for entry in rule["patterns"]]


def _verdicts(shapes: set[str]) -> dict[str, tuple[LineKind, Pattern | None]]:
    """One failure after another prints much the same lines, so their verdicts are kept."""
    known = {shape: verdict for shape in shapes if (verdict := _REMEMBERED.get(shape))}
    new = _match_rules(shapes - known.keys()) if len(known) < len(shapes) else {}
    if len(_REMEMBERED) > _MOST_REMEMBERED:
        _REMEMBERED.clear()
    _REMEMBERED.update(new)
    return known | new


def _match_rules(texts: set[str]) -> dict[str, tuple[LineKind, Pattern | None]]:
    """Each text's kind and the rule that gave it. Rule by rule, so that one with no cue here costs nothing."""
    pending = {text: fold(text) for text in texts}
    everything = "\n".join(pending.values())
    verdicts: dict[str, tuple[LineKind, Pattern | None]] = {}
    for kind, pattern in _rules():
        cues = [cue for cue in pattern.cues if cue in everything]
        for text in {text for cue in cues for text, folded in pending.items() if cue in folded}:
            if pattern.compiled.match(text):
                verdicts[text] = kind, pattern
                del pending[text]
    return verdicts | {text: (_kind_of_prose(text), None) for text in pending}


def _kind_of_prose(text: str) -> LineKind:
    clean_count = wording("clean_count")
    rest = clean_count.compiled.sub("", text) if clean_count.search(text) else text
    if wording("complaint").search(rest.lower()):
        return LineKind.STATED if PROGRAM_PREFIX.match(text) else LineKind.COMPLAINT
    return LineKind.NARRATION if rest != text or wording("narration").match(text) else LineKind.PLAIN


def _line(line: str, kind: LineKind, rule: Pattern | None) -> Line:
    text = line.lstrip()
    indent = len(line[: len(line) - len(text)].expandtabs(4))
    if kind is not LineKind.TEST:
        return Line(kind, text, indent)
    found = rule.compiled.match(text) if rule and len(text) <= _JUDGED_CHARS else None
    named = found.groupdict() if found else {"name": text}
    return Line(kind, text, indent, named.get("name"), named.get("reason"))
