"""Secrets that their shape or their place gives away: a vendor's format, a program's flag, a part of a URL."""

import re
import string
from collections.abc import Iterator
from functools import cache
from typing import Any

from toolcrib.store.secrets.rules import Span, compiled, pattern, section
from toolcrib.store.secrets.values import Looks, looks

_TOKEN_BYTES = f"{string.ascii_letters}{string.digits}_-.".encode()
_RUNS = bytes(ord("x" if byte in _TOKEN_BYTES else " ") for byte in range(256))
_SHORTEST_RUN = b"x" * 20
_COMMAND_CHARS = 400
_COMMAND_BREAK = re.compile(r"(?<![\\`^\r])\r?\n| \|\|? |&&|; ")


def known_tokens(text: str) -> Iterator[Span]:
    """Every format is a long unbroken run, and those are found at the speed of a byte search."""
    runs, end = text.encode("ascii", "replace").translate(_RUNS) + b" ", 0
    while (start := runs.find(_SHORTEST_RUN, end)) >= 0:
        end = runs.find(b" ", start)
        for token in pattern("formats", "pattern").finditer(text, start, end):
            if token.lastgroup != "api_key" or looks(token[0]) == Looks.RANDOM:
                yield Span(*token.span(), str(token.lastgroup).replace("_", "-"))


def flag_secrets(text: str) -> Iterator[Span]:
    """The value of a short flag, which only the program tells from a port or a path."""
    if " -" not in text:
        return
    read_to = 0
    rules: list[dict[str, Any]] = []  # those of the programs that the current command names
    for flag in pattern("flags", "pattern").finditer(text):
        start = max(read_to, flag.start() - _COMMAND_CHARS)
        *earlier_commands, words = _COMMAND_BREAK.split(text[start : flag.start() + 1])
        if earlier_commands or start > read_to:
            rules = []
        read_to = flag.start()
        rules += [rule for program, rule in _flag_rules() if program.search(words) and rule not in rules]
        for rule in rules:
            if flag[1] in rule["flags"]:
                value = compiled(rule.get("value", section("flags")["value"])).match(text, flag.end())
                if value and looks(value[value.lastindex or 0]):
                    yield Span(*value.span(value.lastindex or 0), "password")


@cache
def _flag_rules() -> list[tuple[re.Pattern[str], dict[str, Any]]]:
    return [(compiled(rf"(?<![\w-])(?:{rule['programs']})(?:\.exe)?\s"), rule) for rule in section("flag")]


@cache
def _rules_by_hint(ascii_only: bool) -> dict[str, dict[str, Any]]:
    return {hint: rule for rule in section("secret") for hint in rule["hints"] if hint.isascii() or not ascii_only}


def patterned_secrets(text: str, lowered: str) -> Iterator[Span]:
    # The hints spare most texts the cost of compiling and running the patterns.
    by_hint = _rules_by_hint(text.isascii())
    for rule in {by_hint[hint]["pattern"]: by_hint[hint] for hint in by_hint if hint in lowered}.values():
        asked = Looks[rule.get("asks", "any").upper()]
        for match in compiled(rule["pattern"]).finditer(text):
            parts = compiled(rule["each"]).finditer(text, *match.span()) if "each" in rule else [match]
            for part in parts:
                if looks(part[part.lastindex or 0]) >= asked:
                    yield Span(*part.span(part.lastindex or 0), rule["kind"])
