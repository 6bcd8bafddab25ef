"""The YAML or TOML above a Markdown text."""

import re
import tomllib
from contextlib import suppress
from typing import Any

import yaml

from toolcrib.core.arguments import well_formed

_FENCED = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(?=(?:[ \t]*(?:#.*)?\n)*[\w-]+[ \t]*[:=])((?s:.*?))\n\1[ \t]*(?=\n|$)")
_KEY = re.compile(r"^(?=[\w-]+[ \t]*:)", re.MULTILINE)
_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_MOST_CHARS = 20_000
_MOST_BRACKETS = 100


def split(text: str) -> tuple[dict[str, Any], str]:
    """Its values, and the text with blank lines in its place. Editors sometimes stack two blocks."""
    values: dict[str, Any] = {}
    end = 0
    while front := _FENCED.match(text, end, _MOST_CHARS):
        if not (read := _yaml(front[2]) if front[1] == "---" else _toml(front[2])):
            break
        values |= {key: _storable(value) for key, value in read.items() if value not in ("", [], "null", "~")}
        end = front.end()
    return values, "\n" * text.count("\n", 0, end) + text[end:]


def as_text(value: Any) -> str:
    return ", ".join(map(as_text, value)) if isinstance(value, list) else " ".join(str(value or "").split())


def _storable(value: Any) -> Any:
    """An escape can spell a NUL or half a surrogate pair, as JSON writers do for an emoji."""
    if isinstance(value, list):
        return [_storable(each) for each in value]
    return well_formed(value).replace("\0", "␀") if isinstance(value, str) else value


def _yaml(source: str) -> dict[str, Any]:
    """Key by key, because Cursor's own `globs: *.ts` is not YAML, and nor is many a description with a colon."""
    values = {}
    for entry in _KEY.split(source)[1:]:
        key, _, spelled = (part.strip() for part in entry.partition(":"))
        values[key] = _COMMENT.sub("", spelled).strip()
        if entry.count("[") + entry.count("{") > _MOST_BRACKETS:  # PyYAML takes quadratic time over them
            continue
        with suppress(yaml.YAMLError, RecursionError, KeyError, TypeError, ValueError, OverflowError):
            # An alias could blow a short text up, and is a glob far more often than not.
            if not any(isinstance(token, yaml.AliasToken) for token in yaml.scan(entry)):
                values[key] = yaml.load(entry, yaml.BaseLoader)[key]
    return values


def _toml(source: str) -> dict[str, Any]:
    try:
        values = tomllib.loads(source)
    except (ValueError, RecursionError):
        return {}
    return {key: [*map(str, each)] if isinstance(each, list) else str(each) for key, each in values.items()}
