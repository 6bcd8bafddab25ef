"""Fills in `${NAME:-default}` as Compose does when no variable is set."""

import re
from typing import Any

_DOLLAR = re.compile(
    r"\$(?:(?P<escaped>\$)|[A-Za-z_]\w*|\{[A-Za-z_]\w*\}|\{(?P<name>[A-Za-z_]\w*):?(?P<sign>[-?+])|(?P<broken>\{))",
    re.ASCII,
)
_BRACE = re.compile("[{}]")
_MOST_CHARS = 10_000


class Filled(str):
    """Text in which variables stood. They have their defaults, and `is_known` says whether each had one."""

    written: str
    is_known: bool


def is_unknown(value: Any) -> bool:
    return isinstance(value, Filled) and not value.is_known


class Interpolation:
    def __init__(self, written: str) -> None:
        self.required: set[str] = set()  # the variables without which Compose stops
        self.is_malformed = False
        self._is_known = len(written) <= _MOST_CHARS
        self.result = Filled(self._fill(written) if self._is_known else written)
        self.result.written, self.result.is_known = written, self._is_known

    def _fill(self, text: str) -> str:
        pieces, position = [], 0
        while found := _DOLLAR.search(text, position):
            end = _closing_brace(text, found.end()) + 1 if found["sign"] else found.end()
            if found["broken"] or not end:
                self.is_malformed, self._is_known = True, False
                break
            pieces.append(text[position : found.start()])
            position = end
            if found["escaped"]:
                pieces.append("$")
            elif found["sign"] == "-":
                pieces.append(self._fill(text[found.end() : end - 1]))
            else:
                pieces.append(text[found.start() : end])
                self._is_known = False
                if found["sign"] == "?":
                    self.required.add(found["name"])
        return "".join(pieces) + text[position:]


def _closing_brace(text: str, start: int) -> int:
    """The one that matches the brace opened before `start`, else the last one, else -1."""
    depth = 1
    for brace in _BRACE.finditer(text, start):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.start()
    return text.rfind("}", start)
