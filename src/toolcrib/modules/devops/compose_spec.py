"""Checks keys and values against data/devops/compose-spec.toml."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from toolcrib.core.inventory import did_you_mean
from toolcrib.core.shipped import load_data
from toolcrib.modules.devops.compose_file import Place, Problem, named
from toolcrib.modules.devops.compose_variables import is_unknown

Problems = Iterator[Problem]
_NAME = re.compile(r"[a-zA-Z0-9._-]+")
_TYPES = {bool: "flag", int: "number", float: "number", type(None): "null", list: "list", dict: "mapping"}
_TYPE_WORDS = {"flag": "true or false", "null": "empty", "text": "text"}


def spec() -> Any:
    return load_data("devops", "compose-spec.toml")


def keys_of(table: str) -> dict[str, str]:
    return {key.removesuffix("!"): shape for key, shape in spec()["tables"][table].items()}


def check_shape(shape: str, value: Any, place: Place) -> Problems:
    choices, found = _choices(shape), _TYPES.get(type(value), "text")
    choice = next((each for each in choices if found in _types(each)), None)
    if choice is None:
        wanted = " or ".join(dict.fromkeys(map(_meaning, choices)))
        message = f"{named(place)} must be {wanted}, and is {_TYPE_WORDS.get(found, f'a {found}')}."
        yield Problem(place, "wrong-type", message, _retype(choices, found, place))
    elif choice[0] == "[":
        for at, item in enumerate(value):
            yield from check_shape(choice[1 : choice.index("]")], item, (*place, at))
        first: dict[str, int] = {}
        for at, item in enumerate(value if choice.endswith("unique") else ()):
            if first.setdefault(json.dumps(item), at) != at:
                yield Problem((*place, at), "duplicate-item", f"{named(place)} has this item twice.", "Remove one.")
    elif choice[0] == "{":
        for key, item in value.items():
            if choice.endswith("named") and not _NAME.fullmatch(key):
                message = f"{named(place)} has the name {key[:80]!r}."
                yield Problem((*place, key), "invalid-name", message, "Use only letters, digits and _ . -")
            else:
                yield from check_shape(choice[1 : choice.index("}")], item, (*place, key))
    elif choice in spec()["tables"]:
        yield from _table(choice, value, place)
    elif found == "text" or (found == "number" and "pattern" in _form(choice)):
        form, text = _form(choice), str(int(value) if isinstance(value, float) and value.is_integer() else value)
        if not is_unknown(value) and not re.fullmatch(form.get("pattern", "(?s).*"), text, re.ASCII):
            severity = "high" if form.get("late") else "error"
            yield Problem(
                place, "invalid-value", f"{named(place)} must be {form['means']}.", f"Write {form['means']}.", severity
            )


def _table(table: str, value: dict[str, Any], place: Place) -> Problems:
    keys = keys_of(table)
    for key, item in value.items():
        if key in keys:
            yield from check_shape(keys[key], item, (*place, key))
        elif not key.startswith("x-"):
            yield Problem(
                (*place, key),
                "unknown-key",
                f"{named(place)} has the unknown key {key[:80]!r}.",
                _rekey(table, key, item),
            )
    for key in spec()["tables"][table]:
        if key.endswith("!") and key[:-1] not in value:
            yield Problem(place, "missing-key", f"{named(place)} needs a {key[:-1]}.", f"Add `{key[:-1]}:`.")


def _rekey(table: str, key: str, value: Any) -> str:
    keys = list(keys_of(table))
    if isinstance(value, dict) and value.keys() & {"image", "build"}:
        return "It looks like a service: indent it one level under `services:`."
    if table != "service" and key in keys_of("service"):
        return "It is a key of a service: indent it one level under the service's name."
    if close := did_you_mean(key, keys, 0.75):
        return close.strip()
    if table == "service" and (
        owner := next((each for each in ("build", "deploy", "healthcheck") if key in keys_of(each)), "")
    ):
        return f"Indent it under `{owner}:`."
    return did_you_mean(key, keys).strip() or "Remove it, or begin its name with x- to keep it as a note."


def _retype(choices: list[str], found: str, place: Place) -> str:
    takes = {each for choice in choices for each in _types(choice)}
    if found == "null":
        return "Indent its content under it, or remove the key."
    if "text" in takes and found in ("number", "flag"):
        return f"Write {_meaning(choices[0])}." if choices[0] in ("duration", "size") else "Put the value in quotes."
    if "text" in takes and found == "mapping" and isinstance(place[-1], int):
        return "Remove the space after the colon, or quote the item. In a list, a variable is written NAME=value."
    if "list" in takes:
        return "Put each item on a line of its own, after a dash and a space."
    return "Write `key: value` lines, indented and without dashes." if "mapping" in takes else "Give a single value."


@cache
def _choices(shape: str) -> list[str]:
    aliases = spec()["aliases"]
    parts = shape.split(" | ")
    return [each for part in parts for each in (_choices(aliases[part]) if part in aliases else [part])]


def _form(choice: str) -> Any:
    if words := "/" in choice and list(filter(None, choice.split("/"))):
        return {"types": "text", "pattern": "|".join(map(re.escape, words)), "means": f"one of {', '.join(words)}"}
    return spec()["forms"][choice]


def _types(choice: str) -> list[str]:
    if choice[0] in "[{" or choice in spec()["tables"]:
        return ["list" if choice[0] == "[" else "mapping"]
    return list(_form(choice)["types"].split())


def _meaning(choice: str) -> str:
    return f"a {_types(choice)[0]}" if _types(choice)[0] in ("list", "mapping") else _form(choice)["means"]
