"""What is known about a value without running the code."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from toolcrib.modules.coder.syntax.tree import Node

PLACES = frozenset({"sql", "shell", "html", "code", "path", "url"})
HOLE = "\0"
LIST = "[]"  # the origin of a list
_TEXT_KEPT = 300


@dataclass(frozen=True)
class Value:
    text: str = ""  # the literal parts, with a HOLE for each part that is not
    unsafe: frozenset[str] = frozenset()  # places where it could change the meaning of the text around it
    external: frozenset[str] = frozenset()  # those of them where a remote user chooses it
    built_at: int = 0  # the line where literal text and an unsafe part were put together
    origin: str = ""  # the dotted name of what it came from, such as `requests.Session()`
    items: Node | None = None  # the list, where it was written out

    def cleaned(self, places: frozenset[str]) -> Value:
        return replace(self, unsafe=self.unsafe - places, external=self.external - places)


UNKNOWN = Value(HOLE, PLACES)
EXTERNAL = Value(HOLE, PLACES, PLACES)
HARMLESS = Value(HOLE)


def literal(text: str) -> Value:
    return Value(text[:_TEXT_KEPT])


def either(values: Sequence[Value]) -> Value:
    """A value that is one of these, or holds them all side by side."""
    if len(values) == 1:
        return values[0]
    return Value(
        " ".join(dict.fromkeys(value.text for value in values))[:_TEXT_KEPT],
        frozenset().union(*(value.unsafe for value in values)),
        frozenset().union(*(value.external for value in values)),
        next((value.built_at for value in values if value.built_at), 0),
        next((value.origin for value in values if value.origin), ""),
    )


def joined(values: Sequence[Value], line: int) -> Value:
    """The string that these make, one after another."""
    whole, text = either(values), "".join(value.text for value in values)[:_TEXT_KEPT]
    is_built = whole.unsafe and text.strip(HOLE + " ")
    return replace(
        whole,
        external=whole.external - (set() if _user_picks_host(values) else {"url"}),
        text=text,
        built_at=whole.built_at or (line if is_built else 0),
        origin="",
        items=None,
    )


def _user_picks_host(values: Sequence[Value]) -> bool:
    """Whether user input comes before any other unknown part, which would be the address's base."""
    return "url" in next((value.external for value in values if HOLE in value.text), ())
