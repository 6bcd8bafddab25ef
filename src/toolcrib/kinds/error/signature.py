"""Reduces a failed command's output to what identifies the failure."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from toolcrib.core.frozen import frozen
from toolcrib.core.patterns import lazy_pattern
from toolcrib.core.text import shortened
from toolcrib.kinds.error.abridge import abridged
from toolcrib.kinds.error.evidence import PROSE, TROUBLE, carrying_rows, goes_on, settle
from toolcrib.kinds.error.lines import Line, LineKind, classify, own_words, tells, wording
from toolcrib.kinds.error.masks import CHECKOUT, mask
from toolcrib.kinds.error.sample import SAMPLE_CHARS, located_rows, sample_of
from toolcrib.kinds.error.sites import site_facts
from toolcrib.kinds.error.terminal import plain_lines, unwrapped

# Raise this whenever an output could get another key. Older records are then matched by their samples.
RULES_VERSION = 3
_ROWS_AT_EACH_END = 500
_CHARS_AT_EACH_END = 50_000
_MOST_TAILS = 12
_MOST_LOCATIONS = 8
_SHOWN_LINES = 40
_LINE_CHARS = 500
_SIGNATURE_CHARS = 300
_HEADLINE_ORDER = [
    LineKind.EXCEPTION,
    LineKind.DIAGNOSTIC,
    LineKind.STATED,
    LineKind.LOGGED,
    LineKind.CRASH,
    LineKind.COMPLAINT,
]
_DIFF_LINE = lazy_pattern(r"[-+<>](?![-+<>=])")
_RAISED_AT = lazy_pattern(r"[^\s:]++:\d++: (\w+Error)$")
# Details that count for the key, but would only crowd the signature.
_CLUTTER = lazy_pattern(
    r"(?:code|errno|syscall|name|path|address|port|type|failureType|operator):? \S+$|Emitted '|\+ where|.{0,3}$"
)


@frozen()
class Failure:
    lines: tuple[str, ...]  # the lines that carry the failure, as printed but without colour; bounded
    signature: str  # one readable line
    key: str  # equal for two runs of one failure
    generic: bool  # says too little ("Killed", or nothing) to be told apart without its command
    sample: str  # a bounded part of the output, from which later rules can work out their own key
    message: frozenset[str]  # the masked lines, without what the trace adds
    crux: str  # the one of them that matters most
    is_whole: bool  # no text above it was left out as noise
    clues: tuple[str, ...]  # what the key is made of, in order, but for the tests' reasons
    tests: frozenset[str]  # those of them that name a failed test
    reasons: frozenset[str]  # why tests failed, in the runner's summary, without the dots of a cut
    kinds: frozenset[LineKind]  # of the lines that say why it failed, which a test's name does not
    locations: tuple[str, ...]  # `file:line` in the user's own code, nearest to the failure first
    # Plain text above a message may be noise or a part of it. These are what is left as each such line goes.
    tails: tuple["Failure", ...] = ()


def read_failure(output: str) -> Failure:
    """Find the failure in an output. Time is linear in its length."""
    plain = unwrapped(plain_lines(abridged(output)))
    lines = settle(classify(plain))
    rows = carrying_rows(lines)
    return replace(_failure(plain, lines, rows), tails=tuple(_tails(plain, lines, rows)))


def _failure(plain: list[str], lines: list[Line], rows: list[int]) -> Failure:
    rows = _both_ends(rows, lines)
    carrying = list(dict.fromkeys(lines[row] for row in rows))
    detailed = any(line.kind in (LineKind.EXCEPTION, LineKind.DIAGNOSTIC) for line in carrying)
    masked = {line: _identity(line, detailed) for line in carrying}
    sites = list(site_facts(plain, lines, rows))
    # A set, because parallel builds and test runners report in any order.
    facts = {*masked.values(), *(fact for _, fact in sites)} - {""}
    recognised = any(line.kind in TROUBLE for line in carrying)
    guessed = any(CHECKOUT in fact for fact in facts)
    located = located_rows(plain, lines, rows)
    reasons = _reasons(lines, carrying)
    named = {line: _identity(line, True) for line in carrying if line.kind is LineKind.TEST}
    return Failure(
        lines=tuple(line.text[:_LINE_CHARS] for line in carrying[:_SHOWN_LINES]),
        signature=_signature(masked),
        key=digest("\n".join(sorted(facts))),
        generic=guessed or not (recognised and any(own_words(fact) for fact in facts)),
        sample=sample_of(plain, [*rows, *(row for row, _ in sites)], list(located)),
        message=frozenset(masked.values()) - {""},
        crux=_crux(masked),
        is_whole=not any(line.kind in PROSE for line in lines[: rows[0] if rows else 0]),
        clues=tuple(filter(None, dict.fromkeys([*(masked | named).values(), *(fact for _, fact in sites)]))),
        tests=frozenset(named.values()) - {""},
        reasons=reasons,
        kinds=frozenset(line.kind for line in carrying if line.kind is not LineKind.TEST and tells(line)),
        locations=tuple(dict.fromkeys(located.values()))[:_MOST_LOCATIONS],
    )


def _reasons(lines: list[Line], carrying: list[Line]) -> frozenset[str]:
    """pytest cuts a reason to fit the terminal, or drops it. Then the class after a location is all there is."""
    tests = [line for line in carrying if line.kind is LineKind.TEST]
    given = {mask(line.reason.removesuffix("...")) for line in tests if line.reason}
    if tests and not given:
        given = {found[1] for line in lines if line.kind is LineKind.SUMMARY and (found := _RAISED_AT.match(line.text))}
    return frozenset(reason for reason in given if not "AssertionError: assert".startswith(reason))


def _both_ends(rows: list[int], lines: list[Line]) -> list[int]:
    """Masking is the dearest step, so of very many lines only the first and last are compared."""
    kept: set[int] = set()
    for order in (rows, rows[::-1]):
        chars = 0
        for row in order[:_ROWS_AT_EACH_END]:
            kept.add(row)
            chars += len(lines[row].text)
            if chars > _CHARS_AT_EACH_END:
                break
    return sorted(kept)


def _tails(plain: list[str], lines: list[Line], rows: list[int]) -> Iterator[Failure]:
    for _ in range(_MOST_TAILS):
        if not rows or not _is_doubtful(lines, rows):
            return
        plain, lines = plain[rows[0] + 1 :], lines[rows[0] + 1 :]
        if len(plain) + sum(map(len, plain)) > SAMPLE_CHARS:
            return
        rows = carrying_rows(lines)
        if any(lines[row].kind in TROUBLE | PROSE and tells(lines[row]) for row in rows):
            yield _failure(plain, lines, rows)


def _is_doubtful(lines: list[Line], rows: list[int]) -> bool:
    """Whether the first carrying line could be noise."""
    first = lines[rows[0]]
    if first.kind is LineKind.STATED:
        return goes_on(lines[rows[0] : rows[:2][-1]])
    return first.kind in (*PROSE, LineKind.LOGGED) and not _DIFF_LINE.match(first.text)


def _crux(masked: dict[Line, str]) -> str:
    """The last exception, or else the first line that quotes something, or that tells."""
    telling = [line for line, text in masked.items() if line.kind is not LineKind.TEST and not _CLUTTER.match(text)]
    thrown = [line for line in telling if line.kind is LineKind.EXCEPTION]
    quoting = (line for line in telling if wording("quotation").search(line.text[:_LINE_CHARS]))
    return next((masked[line] for line in chain(thrown[-1:], quoting, filter(tells, telling))), "")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:24]


def _identity(line: Line, detailed: bool) -> str:
    if line.kind is not LineKind.TEST:
        return mask(line.text)
    name = f"failed: {mask(line.test).replace('::', '.')}" if line.test else ""
    return f"{name} {mask(line.reason)}" if line.reason and not detailed else name


def _signature(masked: dict[Line, str]) -> str:
    """The first failing test, if any, then the most telling line and those that follow it."""
    tests = [text for line, text in masked.items() if line.kind is LineKind.TEST and text]
    others = [line for line, text in masked.items() if line.kind is not LineKind.TEST and not _CLUTTER.match(text)]
    ranked = [
        (not tells(line), _HEADLINE_ORDER.index(line.kind), index)
        for index, line in enumerate(others[:_SHOWN_LINES])
        if line.kind in _HEADLINE_ORDER
    ]
    vague, _, first = min(ranked, default=(True, 0, 0))
    texts = list(dict.fromkeys(masked[line] for line in others[0 if vague else first :]))
    # A chain of causes ends in the one that matters.
    causes = [text for text in texts[3:] if text.startswith("Caused by: ")]
    shown = tests[:1] + ([texts[0], causes[-1]] if causes else texts[:3])
    text = " | ".join(re.sub(r"^- (?=error)| (?:at|in)$", "", each) for each in shown)
    text = text or " ".join(masked.values()).strip() or "(no output)"
    return shortened(text, _SIGNATURE_CHARS)
