"""Typed access to another tool's JSON, which may have been edited by hand or written by PowerShell."""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from toolcrib.core.arguments import checked_arguments
from toolcrib.modules.memory.imports.batch import Batch, Unusable
from toolcrib.store.clock import parse_moment, stamp

_EPOCH = re.compile(r"/Date\((\d{1,15})[+\-\d]*\)/|(\d{9,15})(?:\.\d+)?")
_YEAR_FIRST = re.compile(r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_LAST_SECOND = 10**11  # a larger count since 1970 is of milliseconds
_YEARS = range(1971, 3000)


@lru_cache(maxsize=1000)
def plain_name(key: str) -> str:
    """`createdAt`, `created_at` and `Created At` are one name."""
    return re.sub(r"[\s_-]", "", key).lower()


def cleaned(value: object) -> dict[str, Any]:
    """An object that the store can hold, by the same rules as a tool's arguments."""
    if not isinstance(value, dict):
        raise Unusable("it is not a JSON object")
    return checked_arguments({"type": "object"}, value)


def listed(value: Any) -> list[Any]:
    """PowerShell writes a list of one as the item itself."""
    return value if isinstance(value, list) else [] if value in (None, "", {}) else [value]


def json_lines(lines: Iterable[str], name: str, batch: Batch) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield f"{name} line {number}", json.loads(line)
            except (ValueError, RecursionError) as problem:
                batch.damaged.add(batch.origin)
                batch.skip(f"{name} line {number}", f"it is not JSON: {getattr(problem, 'msg', 'too large')}")


class Entry:
    def __init__(self, value: object) -> None:
        if not isinstance(value, dict):
            raise Unusable("it is not a JSON object")
        self._values = {plain_name(key): item for key, item in value.items()}

    def get(self, name: str) -> Any:
        # Checked only when asked for, so that a fault in a value that is left behind costs nothing.
        value = self._values.get(plain_name(name))
        return None if value is None else cleaned({name: value})[name]

    def text(self, name: str, required: bool = False) -> str:
        text = _as_text(name, self.get(name))
        if required and not text:
            raise Unusable(f"it has no '{name}'")
        return text

    def texts(self, name: str) -> list[str]:
        return [text for item in listed(self.get(name)) if (text := _as_text(name, item))]

    def entries(self, name: str) -> list["Entry"]:
        return [Entry(item) for item in listed(self.get(name))]

    def number(self, name: str) -> float | None:
        if not (spelled := self.text(name)):
            return None
        try:
            if abs(number := float(spelled)) < 2**53:
                return number
        except ValueError:
            pass
        raise Unusable(f"its '{name}' is not a number: {spelled[:40]!r}")

    def moment(self, name: str) -> str | None:
        spelled = self.text(name)
        if spelled in ("", "0", "-1"):
            return None
        if epoch := _EPOCH.fullmatch(spelled):
            count = int(epoch[1] or epoch[2])
            seconds = count / 1000 if epoch[1] or count > _LAST_SECOND else count
            stamped = stamp(datetime.fromtimestamp(min(seconds, _LAST_SECOND), UTC))
        else:
            padded = _YEAR_FIRST.sub(lambda date: f"{date[1]}-{date[2]:0>2}-{date[3]:0>2}", spelled)
            stamped = parse_moment(padded.replace(" UTC", "Z"), name)
        if int(stamped[:4]) not in _YEARS:
            raise Unusable(f"its '{name}' is no likely date: {spelled[:40]!r}")
        return stamped


def _as_text(name: str, value: Any) -> str:
    if isinstance(value, dict | list):
        raise Unusable(f"its '{name}' is not text")
    return "" if value is None else str(value).strip()
