"""data/secrets.toml, with each pattern compiled when it is first needed."""

import re
from functools import cache
from typing import Any, NamedTuple

from toolcrib.core.shipped import load_data

MASK = "\0"  # covers the markers of an earlier redaction, so that no rule reads them


class Span(NamedTuple):
    start: int
    end: int
    kind: str


@cache
def section(name: str) -> Any:
    return load_data("secrets.toml")[name]


def _expanded(source: str) -> str:
    """`{{name}}` stands for one of the file's shared parts."""
    return re.sub(r"\{\{(\w+)\}\}", lambda part: f"(?:{_expanded(section('parts')[part[1]])})", source)


@cache
def compiled(source: str) -> re.Pattern[str]:
    return re.compile(_expanded(source), re.VERBOSE)


@cache
def pattern(table: str, name: str) -> re.Pattern[str]:
    return compiled(section(table)[name])
