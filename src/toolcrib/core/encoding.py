"""The compact JSON in which replies travel, and against which their limit is measured."""

import json
from typing import Any

_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False, default=str)


def encode(value: Any) -> str:
    return _ENCODER.encode(value)


def byte_size(value: Any) -> int:
    return len(encode(value).encode("utf-8", "surrogatepass"))
