"""One call's questions to git. They share a time limit, and the answers that hold for long are kept."""

import time
from functools import cached_property
from pathlib import Path

from toolcrib.context import ReadContext
from toolcrib.store.places import checked_out, git

_PATIENCE_S = 2.0
# A repository's own config could otherwise name a program to run, or change how paths are printed.
_PLAIN = ("-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "--literal-pathspecs")


class OutOfTime(Exception):
    """What git has not answered is unknown, and must not be kept as its answer."""


class Repository:
    def __init__(self, ctx: ReadContext, root: Path) -> None:
        self.root = root
        self.kept = ctx.project_state
        self.exists = (root / ".git").exists()
        self._left_s = _PATIENCE_S

    @cached_property
    def _checkout(self) -> tuple[str, str]:
        return checked_out(self.root)

    @property
    def branch(self) -> str:
        return self._checkout[0]

    @property
    def head(self) -> str:
        return self._checkout[1]

    def ask(self, *words: str, given: str = "", patience_s: float = _PATIENCE_S) -> str:
        """Git's output, which is empty if it fails."""
        if not self.exists:
            return ""
        allowed, started = min(self._left_s, patience_s), time.monotonic()
        output = git(self.root, *_PLAIN, *words, given=given, timeout_s=allowed) if allowed > 0 else ""
        spent = time.monotonic() - started
        self._left_s -= spent
        if not output and spent >= allowed:
            raise OutOfTime
        return output
