"""Regular expressions that are compiled only when a text could match them.

A hook's process reads one short output, and compiling every rule would take most of its time.
"""

import re
from functools import cached_property

_DIGITS_TO_ZERO = str.maketrans("123456789", "0" * 9)
_LITERAL_START = re.compile(r"(?:(?:[^\\.^$*+?()\[\]{}|]|\\\W)(?![?*{]))*+")


def fold(text: str) -> str:
    """The form in which cues are looked for: lower case, with every digit a 0."""
    return text.lower().translate(_DIGITS_TO_ZERO)


class Pattern:
    """Every match must hold one of the `cues`, once folded. With none, the expression is always tried."""

    def __init__(self, source: str, *cues: str) -> None:
        self.source = source
        self.cues = cues or ("",)

    @classmethod
    def listed(cls, entry: str | list[str]) -> "Pattern":
        """From a rule file: `[expression, cue, ...]`, or an expression whose literal start is its cue."""
        if isinstance(entry, list):
            return cls(*entry)
        start = _LITERAL_START.match(entry)
        return cls(entry, fold(start[0].replace("\\", "")) if start else "")

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.source)

    def is_cued(self, folded: str) -> bool:
        return any(map(folded.__contains__, self.cues))

    def match(self, text: str) -> re.Match[str] | None:
        return self.compiled.match(text) if self._may_match(text) else None

    def search(self, text: str) -> re.Match[str] | None:
        return self.compiled.search(text) if self._may_match(text) else None

    def _may_match(self, text: str) -> bool:
        return self.cues == ("",) or self.is_cued(fold(text))
