"""Checks a call's arguments against its schema, and accepts the ways in which models really send them."""

import json
import math
from typing import Any

from toolcrib.core.errors import ToolError
from toolcrib.core.inventory import did_you_mean
from toolcrib.core.limits import NESTING_DEPTH, REQUEST_BYTES
from toolcrib.core.text import shortened

_LARGEST_INTEGER = 2**63 - 1
_PYTHON_TYPES: dict[str, Any] = {"boolean": bool, "integer": int, "number": int | float, "array": list, "object": dict}
_TYPE_NAMES = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "an object",
}


def checked_arguments(schema: dict[str, Any], arguments: object) -> dict[str, Any]:
    arguments = _cleaned({} if arguments is None else arguments)
    size = len(json.dumps(arguments, ensure_ascii=False).encode())
    if size > REQUEST_BYTES:
        raise ToolError("too_large", f"The arguments take {size:,} bytes; the limit is {REQUEST_BYTES:,}.")
    return dict(_checked(schema, arguments, ""))


def well_formed(text: str) -> str:
    """Text that can be encoded: a lone surrogate, which would end the process, becomes U+FFFD."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _cleaned(value: Any, depth: int = 0) -> Any:
    if isinstance(value, str):
        # PostgreSQL can't hold NUL, so it is kept as its visible symbol on both back ends.
        return well_formed(value).replace("\0", "␀")
    if isinstance(value, dict | list | tuple):
        if depth > NESTING_DEPTH:
            raise _too_deep()
        if isinstance(value, dict):
            return {_cleaned(str(key)): _cleaned(item, depth + 1) for key, item in value.items()}
        return [_cleaned(item, depth + 1) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise ToolError("invalid_arguments", f"{value} is not a number that JSON can hold.")
    if value is None or isinstance(value, int | float):
        return value
    raise ToolError("invalid_arguments", f"A value of type {type(value).__name__} is not JSON.")


def _too_deep() -> ToolError:
    return ToolError("too_large", f"The arguments are nested more than {NESTING_DEPTH} deep.")


def _checked(schema: dict[str, Any], given: Any, path: str) -> Any:
    value = _coerced(schema, given)
    if value is None:
        raise _invalid(path, f"must be {_TYPE_NAMES[schema['type']]}, not {_shown(given)}")
    if isinstance(value, dict):
        return _checked_object(schema, value, path)
    if isinstance(value, str | list):
        keyword, unit = ("maxItems", "items") if isinstance(value, list) else ("maxLength", "characters")
        most = schema.get(keyword)
        if most is not None and len(value) > most:
            raise ToolError("too_large", f"'{path}' has {len(value):,} {unit}; the limit is {most:,}.")
    if isinstance(value, list):
        return [_checked(schema["items"], item, f"{path}[{index}]") for index, item in enumerate(value)]
    if "enum" in schema:
        return _chosen(schema["enum"], value, path)
    if isinstance(value, str):
        if schema.get("minLength") and not value.strip():
            raise _invalid(path, "is empty")
        return value
    least, most = schema.get("minimum", -_LARGEST_INTEGER), schema.get("maximum", _LARGEST_INTEGER)
    if not least <= value <= most:
        bound = f"at least {least}" if value < least else f"at most {most}"
        raise _invalid(path, f"must be {bound}, not {_shown(given)}")
    return value


def _coerced(schema: dict[str, Any], value: Any) -> Any:
    """The value in the schema's type, or None."""
    wanted = schema["type"]
    if wanted == "string":
        # A client may have parsed text that looked like JSON; it stays text.
        return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if isinstance(value, str):
        parsed = _parsed(value.lower() if wanted == "boolean" else value)
        if wanted == "array" and not isinstance(parsed, list) and schema["items"]["type"] != "object":
            return None if value.lstrip().startswith("[") else [value] if value.strip() else []
        value = parsed
    if wanted == "array" and isinstance(value, dict):
        # Names with their settings, as Compose writes its networks, may stand for a list of names.
        is_by_name = value and all(isinstance(item, dict | None) for item in value.values())
        return [value] if schema["items"]["type"] == "object" or is_by_name else None
    if isinstance(value, bool):
        return value if wanted == "boolean" else None
    if wanted == "integer" and isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, _PYTHON_TYPES[wanted]) else None


def _parsed(text: str) -> Any:
    try:
        return _cleaned(json.loads(text), 1)
    except ValueError:
        return None
    except RecursionError:
        raise _too_deep() from None


def _checked_object(schema: dict[str, Any], value: dict[str, Any], path: str) -> dict[str, Any]:
    prefix = f"{path}." if path else ""
    if "properties" not in schema:
        each = schema.get("additionalProperties")
        return {key: _checked(each, item, prefix + key) for key, item in value.items()} if each else value
    properties, required = schema["properties"], schema.get("required", ())
    for key in value:
        if key not in properties:
            known = [name for name in properties if name != "offset"]
            offered = f"It takes: {', '.join(known)}." if known else "It takes none."
            hint = f"{did_you_mean(key, known, cutoff=0)} {offered}"
            raise ToolError("invalid_arguments", f"Unknown argument '{prefix}{key[:80]}'.{hint}")
    if absent := [prefix + name for name in required if value.get(name) is None]:
        raise ToolError("invalid_arguments", f"Missing required argument: {', '.join(absent)}.")
    return {
        key: _checked(properties[key], item, prefix + key)
        for key, item in value.items()
        if key in required or not _is_unset(properties[key], item)
    }


def _is_unset(schema: dict[str, Any], value: Any) -> bool:
    """Models send null, or an empty string, for an optional argument that they don't mean to set."""
    return value is None or (value == "" and (schema["type"] != "string" or "enum" in schema))


def _chosen(choices: list[Any], value: Any, path: str) -> Any:
    for choice in choices:
        if str(choice).lower() == str(value).strip().lower():
            return choice
    raise _invalid(path, f"must be one of {', '.join(map(str, choices))}, not {_shown(value)}")


def _shown(value: Any) -> str:
    return shortened(json.dumps(value, ensure_ascii=False), 60)


def _invalid(path: str, problem: str) -> ToolError:
    return ToolError("invalid_arguments", f"'{path}' {problem}." if path else f"The arguments {problem}.")
