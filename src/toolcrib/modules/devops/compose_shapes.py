"""Brings the looser spellings in data/devops/compose.toml to the form that Compose takes."""

import json
import re
import shlex
from collections.abc import Callable
from typing import Any

from toolcrib.core.errors import ToolError
from toolcrib.core.shipped import load_data
from toolcrib.modules.devops.values import truth

NAME = re.compile(r"[a-zA-Z0-9][\w.-]{0,199}", re.ASCII)
VARIABLE = re.compile(r"\$\{[A-Za-z_]\w*(?::?[-?+][^${}\n]*)?\}", re.ASCII)
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
_COMMAND_CHARS = 20_000
_MOST_ITEMS = 500
_PORT_RANGE = r"[0-9]{1,5}(?:-[0-9]{1,5})?"
_FORMS = {
    "name": (NAME.pattern, "letters, digits and _ . -, starting with a letter or digit"),
    "container-name": (r"[a-zA-Z0-9][\w.-]+", "two or more letters, digits and _ . -"),
    "image": (
        r"(?:[\w.-]+(?::\d+)?/)?[a-z0-9][a-z0-9._/-]*(?::\w[\w.-]{0,127})?(?:@sha256:[0-9a-f]{64})?",
        "an image name in lower case, such as postgres:17",
    ),
    "restart": (r"no|always|unless-stopped|on-failure(?::\d{1,5})?", "no, always, on-failure or unless-stopped"),
    "duration": (r"(?:\d{1,5}(?:\.\d{1,5})?(?:us|ms|s|m|h)){1,4}", "a duration such as 30s or 1m30s"),
    "bytes": (r"\d{1,12}|\d{1,6}(?:\.\d{1,5})?[kmgKMG]?[bB]?", "a size such as 512m"),
    "number": (r"\d{1,4}(?:\.\d{1,5})?", "a number"),
    "count": (r"\d{1,9}", "a whole number"),
    "limit": (r"-1|\d{1,9}", "a whole number, or -1"),
    "device-count": (r"all|\d{1,4}", "a whole number, or all"),
    "container-port": (rf"{_PORT_RANGE}(?:/(?:tcp|udp))?", "a port such as 8080"),
    "absolute-path": (r"/.*", "an absolute path"),
    "device": (r"/[^:]+(?::/[^:]+(?::[rwm]{1,3})?)?|[\w.-]+/[\w.-]+=[\w.-]+", "a device such as /dev/dri:/dev/dri"),
    "host-entry": (r"[\w.-]+[:=][\w.:\[\]-]+", "NAME:ADDRESS"),
    "text": (r".+", "text that is not empty"),
}


def invalid(where: str, problem: str) -> ToolError:
    return ToolError("invalid_arguments", f"{where} {problem}.")


def shaped(shape: Any, value: Any, where: str) -> Any:
    if isinstance(shape, list):
        if isinstance(value, list) and len(value) > _MOST_ITEMS:
            raise ToolError("too_large", f"{where} has {len(value):,} items; the limit is {_MOST_ITEMS}.")
        items = [shaped(shape[0], item, where) for item in (value if isinstance(value, list) else [value])]
        return list({json.dumps(item, sort_keys=True): item for item in items}.values())
    if isinstance(shape, dict):
        return _named(shape["*"], value, where) if "*" in shape else _object(shape, value, where)
    if shape in _KINDS:
        return _KINDS[shape](value, where)
    text = _scalar(value, where)
    if shape != "name" and VARIABLE.fullmatch(text):
        return text
    text = {"restart": "no" if value is False else text, "duration": text + "s" * text.isdigit()}.get(shape, text)
    pattern, meaning = _FORMS.get(shape, (shape, f"one of {shape.replace('|', ', ')}"))
    if not re.fullmatch(pattern, VARIABLE.sub("x", text) if shape == "image" else text, re.ASCII | re.DOTALL):
        raise invalid(where, f"must be {meaning}, not {text[:80]!r}")
    return int(text) if shape in ("count", "limit", "device-count") and text != "all" else text


def _object(shape: dict[str, Any], value: Any, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise invalid(where, f"must be an object with keys from: {', '.join(shape)}")
    given = {key: item for key, item in value.items() if item is not None}
    # Other keys have no looser spelling, and are checked with the whole file.
    return {key: shaped(shape[key], item, f"{where}.{key}") if key in shape else item for key, item in given.items()}


def _named(shape: dict[str, Any], value: Any, where: str) -> dict[str, Any]:
    """Names with settings of their own, or a plain list of names."""
    if not isinstance(value, dict):
        value = dict.fromkeys(shaped(["name"], value, where))
    return {
        shaped("name", name, where): _object(shape, settings or {}, f"{where}.{name}")
        for name, settings in value.items()
    }


def _scalar(value: Any, where: str) -> str:
    if value is None or isinstance(value, dict | list):
        raise invalid(where, "must be a single value")
    return value if isinstance(value, str) else json.dumps(value)


def _pairs(value: Any, where: str) -> dict[str, str | None]:
    if not isinstance(value, dict):
        parts = (item.partition("=") for item in shaped(["text"], value, where))
        value = {key: text if equals else None for key, equals, text in parts}
    for key in value:
        if not re.fullmatch(r"[^\s=]+", key):
            raise invalid(where, f"has the name {key[:80]!r}, which is empty or holds a space or '='")
    return {key: None if item is None else _scalar(item, f"{where}.{key}") for key, item in value.items()}


def shell_operator(command: str) -> str | None:
    found = len(command) <= _COMMAND_CHARS and re.search(r"[;&|<>]{1,3}", _QUOTED.sub("", command))
    return found[0] if found else None


def _command(value: Any, where: str) -> str | list[str]:
    if isinstance(value, list):
        return [_scalar(word, where) for word in value]
    text = _scalar(value, where)
    if len(text) > _COMMAND_CHARS:
        raise ToolError("too_large", f"{where} is longer than {_COMMAND_CHARS:,} characters; give it as a list.")
    try:
        words = shlex.split(text)
    except ValueError as problem:
        raise invalid(where, f"can't be split into words ({problem}); give it as a list") from problem
    # Compose splits a string by rules of its own, which differ from a shell's around these characters.
    return words if re.search(r"[\\()`#]", text) else text


def _health_test(value: Any, where: str) -> list[str]:
    if not isinstance(value, list):
        return ["CMD-SHELL", shaped("text", value, where)]
    words = [_scalar(word, where) for word in value]
    if not words:
        raise invalid(where, "is empty")
    return words if words[0] in ("CMD", "CMD-SHELL", "NONE") else ["CMD", *words]


def _short_or_long(table: str) -> Callable[[Any, str], Any]:
    def check(value: Any, where: str) -> Any:
        if not isinstance(value, dict):
            return shaped("text", value, where)
        facts = load_data("devops", "compose.toml")
        spelt = {facts[f"{table}-synonyms"].get(key, key): item for key, item in value.items()}
        if len(spelt) < len(value):
            raise invalid(where, "has a key under two spellings")
        if "target" not in (fields := _object(facts[table], spelt, where)):
            raise invalid(where, "needs a target")
        return fields

    return check


_KINDS: dict[str, Callable[[Any, str], Any]] = {
    "flag": lambda value, where: truth(where, value),
    "pairs": _pairs,
    "command": _command,
    "health-test": _health_test,
    "port": _short_or_long("port"),
    "mount": _short_or_long("mount"),
}
