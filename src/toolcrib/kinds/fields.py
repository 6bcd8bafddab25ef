"""The types of records' fields. mypy checks code against them, and `mismatch` checks an import."""

import re
from collections.abc import Callable
from datetime import date, datetime
from functools import cache
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NotRequired,
    Required,
    TypedDict,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_STAMP = re.compile(r"[12]\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}\+00:00")


def is_uuid(value: object) -> bool:
    return isinstance(value, str) and _UUID.fullmatch(value) is not None


def between(least: float, most: float) -> Callable[[float], bool]:
    return lambda value: least <= value <= most


def _parses(parse: Callable[[str], date], value: str) -> bool:
    try:
        return 1970 < parse(value).year < 3000
    except ValueError:
        return False


def _is_stamp(value: str) -> bool:
    return _parses(datetime.fromisoformat, value) and _STAMP.fullmatch(value) is not None


# What follows the type in `Annotated` is a test that the value must pass.
Uuid = Annotated[str, is_uuid]
Stamp = Annotated[str, _is_stamp]
DayOrStamp = Annotated[str, lambda value: _is_stamp(value) or _parses(date.fromisoformat, value)]
Count = Annotated[int, between(0, 2**31 - 1)]


class Common(TypedDict, total=False):
    """The fields that search and replies understand on a record of any kind."""

    tags: list[str]
    importance: Annotated[float, between(0, 10)]
    superseded_by: Uuid | None
    merged_into: Uuid
    contradicts: list[Uuid]  # the older records that this one disagrees with
    branch: str  # with `commit`, what was checked out when it was made
    commit: str


@cache
def blanks(schema: type) -> dict[str, Any]:
    """What each field reads as when a record lacks it."""
    return {name: _blank(hint) for name, hint in get_type_hints(schema).items()}


def mismatch(value: Any, hint: Any, path: str = "") -> str | None:
    """Why a value from JSON is not of this type. Keys that the type doesn't name are let through."""
    origin, members = get_origin(hint), get_args(hint)
    wrong = f"its '{path.rstrip('.')}' is not as an export has it"
    if origin in (Required, NotRequired):
        return mismatch(value, members[0], path)
    if origin is Annotated:
        return mismatch(value, members[0], path) or (None if all(test(value) for test in members[1:]) else wrong)
    if origin in (Union, UnionType):
        return wrong if all(mismatch(value, member, path) for member in members) else None
    if origin is list and isinstance(value, list):
        return next(filter(None, (mismatch(item, members[0], path) for item in value)), None)
    if origin is dict and isinstance(value, dict):
        return next(filter(None, (mismatch(item, members[1], path) for item in value.values())), None)
    if is_typeddict(hint) and isinstance(value, dict):
        if missing := hint.__required_keys__ - value.keys():
            return f"it has no '{path}{min(missing)}'"
        held = ((name, inner) for name, inner in _hints(hint).items() if name in value)
        return next(filter(None, (mismatch(value[name], inner, f"{path}{name}.") for name, inner in held)), None)
    if origin is Literal:
        return None if value in members else wrong
    return None if hint is Any or type(value) is hint or (hint is float and type(value) is int) else wrong


@cache
def _hints(schema: type) -> dict[str, Any]:
    return get_type_hints(schema, include_extras=True)


def _blank(hint: Any) -> Any:
    members = get_args(hint)
    if get_origin(hint) in (Union, UnionType):
        return None if NoneType in members else _blank(members[0])
    return members[0] if get_origin(hint) is Literal else None if hint is Any else (get_origin(hint) or hint)()
