"""Decides when two failures are the same one."""

import re
from pathlib import PureWindowsPath

from toolcrib.core.events import Command
from toolcrib.core.frozen import frozen
from toolcrib.core.limits import QUERY_CHARS
from toolcrib.kinds.error.excerpts import lacks_the_failure
from toolcrib.kinds.error.masks import CHECKOUT, is_about_connecting, mask, service_ports
from toolcrib.kinds.error.outcome import shows_a_part
from toolcrib.kinds.error.patterns import Pattern
from toolcrib.kinds.error.signature import RULES_VERSION, Failure, digest, read_failure
from toolcrib.kinds.error.terminal import CUT, without_escapes, without_torn_lines
from toolcrib.store.secrets import redact_text

KEY_PREFIX = f"r{RULES_VERSION}:"
_COMMAND_CHARS = 2000
# An absolute folder is only where the checkout is, while a relative one picks the program.
_CD_TO_CHECKOUT = Pattern(r"\s*+cd (?=[\"']?(?:[/~]|[A-Za-z]:))(?:\"[^\"]*\"|'[^']*'|[^\s;&]+) *(?:&&|;)", "cd ")


@frozen()
class Sighting:
    """One run of a failing command, with its secrets gone."""

    command: str
    failure: Failure
    exit_code: int | None
    key: str
    redacted: frozenset[str]
    is_excerpt: bool  # a pipe or a client has cut the output
    is_blind: bool  # and what is left doesn't say why it failed, so it matches nothing


def sight(command: str, output: str, exit_code: int | None = None, truncated: bool = False) -> Sighting:
    truncated = truncated or bool(CUT.search(output))
    is_excerpt = truncated or shows_a_part(command, output)
    # Secrets go first: masking or cutting could leave a part of one that no pattern knows.
    redacted: set[str] = set()
    command = redact_text(without_escapes(command).strip(), redacted)
    text = redact_text(without_escapes(output), redacted)
    failure = read_failure(without_torn_lines(text) if truncated else text)
    is_blind = is_excerpt and lacks_the_failure(failure, truncated)
    key = identity_key(failure, command)
    return Sighting(command[:_COMMAND_CHARS], failure, exit_code, key, frozenset(redacted), is_excerpt, is_blind)


def sight_command(failed: Command) -> Sighting | None:
    """None if the client cut the failure out of the output, which leaves nothing to keep."""
    seen = sight(failed.command[:QUERY_CHARS], failed.output, failed.exit_code, failed.truncated)
    return None if seen.is_blind and failed.truncated else seen


def tail_keys(seen: Sighting) -> list[str]:
    return [identity_key(tail, seen.command) for tail in seen.failure.tails]


def is_same_command(one: str, other: str) -> bool:
    return _plain_command(one) == _plain_command(other)


def identity_key(failure: Failure, command: str) -> str:
    """The failure's key, tied to its command when the output alone says too little."""
    key = KEY_PREFIX + failure.key
    if failure.generic:
        return f"{key}:{digest(_plain_command(command))}"
    # A bare `Connection refused` leaves it to the command to say by what.
    is_unplaced = is_about_connecting(failure.crux) and not service_ports(" ".join(failure.clues))
    return ":".join([key, *service_ports(command)[:3]]) if is_unplaced else key


def _plain_command(command: str) -> str:
    moved = _CD_TO_CHECKOUT.match(command)
    words = command[moved.end() if moved else 0 :].removesuffix("2>&1").split()
    # Only paths are masked: a port, a host or a timeout in a command was chosen, and sets it apart.
    return " ".join(_plain_path(word) if re.match(r"[/~]|[A-Za-z]:\\", word) else word for word in words)


def _plain_path(path: str) -> str:
    return mask(path).replace(CHECKOUT, PureWindowsPath(path).name)
