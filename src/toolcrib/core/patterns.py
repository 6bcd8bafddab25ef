"""Regular expressions that compile on first use. A hook loads about a hundred, and uses few of them."""

import re
from typing import Any, cast


class _Deferred:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(re.compile(self.pattern, self._flags), name))
        return found


def lazy_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Call its methods. The functions of `re` don't take it as an argument."""
    return cast("re.Pattern[str]", _Deferred(pattern, flags))
