"""Decides when two failures are the same one."""

import re
from dataclasses import dataclass
from pathlib import PureWindowsPath

from toolcrib.kinds.error.masks import CHECKOUT, mask
from toolcrib.kinds.error.patterns import Pattern
from toolcrib.kinds.error.signature import RULES_VERSION, Failure, digest, read_failure
from toolcrib.kinds.error.terminal import without_escapes
from toolcrib.store.secrets import redact_text

KEY_PREFIX = f"r{RULES_VERSION}:"
_COMMAND_CHARS = 2000
# An absolute folder is only where the checkout is, while a relative one picks the program.
_CD_TO_CHECKOUT = Pattern(r"\s*+cd (?=[\"']?(?:[/~]|[A-Za-z]:))(?:\"[^\"]*\"|'[^']*'|[^\s;&]+) *(?:&&|;)", "cd ")


@dataclass(frozen=True)
class Sighting:
    """One run of a failing command, with its secrets gone."""

    command: str
    failure: Failure
    exit_code: int | None
    key: str
    redacted: frozenset[str]


def sight(command: str, output: str, exit_code: int | None = None) -> Sighting:
    # Secrets go first: masking or cutting could leave a part of one that no pattern knows.
    redacted: set[str] = set()
    command = redact_text(without_escapes(command).strip(), redacted)
    failure = read_failure(redact_text(without_escapes(output), redacted))
    key = identity_key(failure, command)
    return Sighting(command[:_COMMAND_CHARS], failure, exit_code, key, frozenset(redacted))


def tail_keys(seen: Sighting) -> list[str]:
    return [identity_key(tail, seen.command) for tail in seen.failure.tails]


def is_same_command(one: str, other: str) -> bool:
    return _plain_command(one) == _plain_command(other)


def identity_key(failure: Failure, command: str) -> str:
    """The failure's key, tied to its command when the output alone says too little."""
    key = KEY_PREFIX + failure.key
    return f"{key}:{digest(_plain_command(command))}" if failure.generic else key


def _plain_command(command: str) -> str:
    moved = _CD_TO_CHECKOUT.match(command)
    words = command[moved.end() if moved else 0 :].removesuffix("2>&1").split()
    # Only paths are masked: a port, a host or a timeout in a command was chosen, and sets it apart.
    return " ".join(_plain_path(word) if re.match(r"[/~]|[A-Za-z]:\\", word) else word for word in words)


def _plain_path(path: str) -> str:
    return mask(path).replace(CHECKOUT, PureWindowsPath(path).name)
