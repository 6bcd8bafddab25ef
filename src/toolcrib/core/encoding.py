"""The compact JSON in which replies travel, and against which their limit is measured."""

import json
from collections.abc import Callable
from typing import Any

from toolcrib.core.packed import Packed


class _HoldsPacked(Exception):
    pass


def _encoder(default: Callable[[Any], Any]) -> json.JSONEncoder:
    return json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False, default=default)


def _unless_packed(value: Any) -> str:
    if isinstance(value, Packed):
        raise _HoldsPacked
    return str(value)


_ENCODER = _encoder(lambda value: value[:] if isinstance(value, Packed) else str(value))
_MEASURER = _encoder(_unless_packed)


def encode(value: Any) -> str:
    return _ENCODER.encode(value)


def decode_json(text: str) -> Any:
    """What `encode` can write again: NaN and infinities become their names. Raises ValueError if it is not JSON."""
    try:
        return json.loads(text, parse_constant=str, parse_float=_finite)
    except RecursionError as problem:
        raise ValueError("it is nested too deeply") from problem


def _finite(number: str) -> float | str:
    return number if abs(value := float(number)) == float("inf") else value


def byte_size(value: Any) -> int:
    if isinstance(value, Packed):
        return value.size
    try:
        return len(_MEASURER.encode(value).encode("utf-8", "surrogatepass"))
    except _HoldsPacked:
        parts = [*value, *value.values()] if isinstance(value, dict) else value
        return sum(byte_size(part) + 1 for part in parts) + 1
