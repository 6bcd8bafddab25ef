"""Turns what a client wrote, which may have any type, into the fields of an event."""

import json
import os
import re
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from toolcrib.core.arguments import well_formed
from toolcrib.core.environment import variables
from toolcrib.core.limits import ERROR_OUTPUT_CHARS
from toolcrib.core.patterns import lazy_pattern
from toolcrib.core.private import without_private

_PATCHED_FILE = lazy_pattern(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(\S.*)", re.MULTILINE)
_EARLIEST_YEAR = 2000
_SAVED_BYTES_AT_EACH_END = 4 * ERROR_OUTPUT_CHARS


def text(value: Any) -> str:
    """Text that either back end can store, or nothing."""
    return well_formed(value).replace("\0", "␀") if isinstance(value, str) else ""


def required_text(value: Any) -> str:
    """For a field without which a transcript's line is lost, so that the line is counted as skipped."""
    if not isinstance(value, str):
        raise TypeError("a text is missing")
    return text(value)


def mapping(value: Any) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def decoded(value: Any) -> Mapping[str, Any]:
    """An object that may arrive as JSON text."""
    try:
        return mapping(json.loads(value) if isinstance(value, str) else value)
    except (ValueError, RecursionError):
        return {}


def whole_number(value: Any) -> int | None:
    """A hook's template turns numbers into text."""
    try:
        return None if isinstance(value, bool) or abs(number := int(float(value))) >= 2**53 else number
    except (TypeError, ValueError, OverflowError):
        return None


def is_true(value: Any) -> bool:
    return str(value).lower() == "true"


def instant(value: Any) -> str:
    """ISO 8601 in UTC, from ISO 8601 or from milliseconds since 1970. Every client's clock is UTC.

    A time from a wrong clock is none, or its session would be the latest for years.
    """
    try:
        moment = datetime.fromisoformat(value) if isinstance(value, str) else datetime.fromtimestamp(value / 1000, UTC)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (TypeError, ValueError, OverflowError, OSError):
        return ""
    is_plausible = _EARLIEST_YEAR <= moment.year <= time.gmtime().tm_year + 1
    return f"{moment.isoformat(timespec='milliseconds')[:-6]}Z" if is_plausible else ""


def block_texts(content: Any) -> list[str]:
    """The texts of a message whose content is one string or a list of blocks."""
    blocks = content if isinstance(content, list) else [content]
    return [each for block in blocks if (each := text(block.get("text") if isinstance(block, dict) else block))]


def required_texts(content: Any) -> list[str]:
    """As `block_texts`, but a block that should hold text and doesn't raises one of MISSHAPEN."""
    if not isinstance(content, list):
        return [required_text(content)]
    blocks = [{"text": block} if isinstance(block, str) else block for block in content]
    texts = (block["text"] for block in blocks if block.get("type") in ("text", "Text") or "text" in block)
    return list(filter(None, map(required_text, texts)))


def tagged(*names: str) -> re.Pattern[str]:
    """Matches these elements whole. One that opens within a line and never closes is a person's mention of it."""
    name = "|".join(names)
    return re.compile(
        rf"^[ \t]*<({name})(?: [^<>]*)?>.*?(?:</\1>|\Z)|<({name})>(?:(?!<\2>).)*?</\2>", re.DOTALL | re.MULTILINE
    )


def patched_files(patch: str) -> list[str]:
    """The files of a patch in the `*** Begin Patch` format, which OpenAI's models write in every client."""
    return list(dict.fromkeys(path.strip() for path in _PATCHED_FILE.findall(patch)))


def absolute(path: str, cwd: str) -> str:
    """As text, since a transcript may come from another system."""
    if not cwd or re.match(r"[/\\~]|[A-Za-z]:", path):
        return path
    return cwd.rstrip("/\\") + ("\\" if "\\" in cwd else "/") + path.removeprefix("./")


def bounded(output: str, truncated: bool = False) -> tuple[str, bool]:
    """A command's output within the limit, and whether it is only an excerpt."""
    if len(output) <= ERROR_OUTPUT_CHARS:
        return output, truncated
    # Imported late, since a hook's time is mostly start-up.
    from toolcrib.kinds.error.abridge import abridged
    from toolcrib.store.secrets import redact_text

    # A cut could drop the lines that mark a private span or a key, and keep what is between them.
    output = without_private(output)
    return abridged(redact_text(output) if "PRIVATE KEY" in output else output), True


def saved_output(path: str, pattern: str) -> str | None:
    """An output that a client put in a file. A file that is not named as it names those is left unread."""
    try:
        file = Path(path).resolve()
        if not file.match(pattern) or not file.is_file():
            return None
        with file.open("rb") as stream:
            head = stream.read(_SAVED_BYTES_AT_EACH_END)
            stream.seek(max(len(head), stream.seek(0, os.SEEK_END) - _SAVED_BYTES_AT_EACH_END))
            return text((head + stream.read()).decode(errors="replace"))
    except (OSError, ValueError, RuntimeError):  # RuntimeError: a loop of links
        return None


def home(variable: str, *default: str) -> Path:
    """A client's folder: where its variable says, or else in the user's home."""
    return Path(variables().get(variable) or Path.home().joinpath(*default)).absolute()
