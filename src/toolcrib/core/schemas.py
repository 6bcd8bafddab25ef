"""Turns a tool's signature into a schema plain enough for every client: no references and no unions."""

import inspect
import types
import typing
from collections.abc import Callable
from typing import Annotated, Any, Literal

from toolcrib.core.tool import Arg

_JSON_TYPES: dict[object, str] = {str: "string", int: "integer", float: "number", bool: "boolean"}


def signature_schema(function: Callable[..., object]) -> dict[str, Any]:
    hints = typing.get_type_hints(function, include_extras=True)
    properties: dict[str, Any] = {}
    required = []
    for parameter in list(inspect.signature(function).parameters.values())[1:]:
        hint = hints.get(parameter.name)
        if hint is None or typing.get_origin(hint) is not Annotated or not isinstance(hint.__metadata__[-1], Arg):
            raise TypeError(f"{function.__name__}: describe '{parameter.name}' with Annotated[..., Arg(...)]")
        arg: Arg = hint.__metadata__[-1]
        name = arg.alias or parameter.name
        if name != parameter.name.rstrip("_"):
            raise TypeError(f"{function.__name__}: call the parameter for '{name}' '{name}_'")
        schema = properties[name] = _type_schema(hint)
        if parameter.default is inspect.Parameter.empty:
            required.append(name)
            if schema["type"] == "string" and "enum" not in schema and not arg.allow_blank:
                schema["minLength"] = 1
        elif parameter.default not in (None, ""):
            schema["default"] = parameter.default
    return _object_schema(properties, required)


def _object_schema(properties: dict[str, Any], required: list[str]) -> dict[str, Any]:
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def _type_schema(hint: Any) -> dict[str, Any]:
    origin, members = typing.get_origin(hint), typing.get_args(hint)
    if origin is Annotated:
        return _described(_type_schema(members[0]), members[-1])
    if origin in (typing.Required, typing.NotRequired):
        return _type_schema(members[0])
    if origin in (types.UnionType, typing.Union) and len(members) == 2 and types.NoneType in members:
        return _type_schema(next(member for member in members if member is not types.NoneType))
    if origin is Literal:
        return {"type": _JSON_TYPES[type(members[0])], "enum": list(members)}
    if origin is list:
        return {"type": "array", "items": _type_schema(members[0])}
    if origin is dict:
        values = {} if members[1] is Any else {"additionalProperties": _type_schema(members[1])}
        return {"type": "object"} | values
    if typing.is_typeddict(hint):
        fields = typing.get_type_hints(hint, include_extras=True)
        properties = {name: _type_schema(field) for name, field in fields.items()}
        return _object_schema(properties, [name for name in fields if name in hint.__required_keys__])
    if hint in _JSON_TYPES:
        return {"type": _JSON_TYPES[hint]}
    raise TypeError(f"{hint!r} has no plain schema")


def _described(schema: dict[str, Any], arg: Arg) -> dict[str, Any]:
    facts = {
        "description": arg.description or None,
        "minimum": arg.minimum,
        "maximum": arg.maximum,
        "maxItems" if schema["type"] == "array" else "maxLength": arg.max_length,
    }
    return schema | {key: value for key, value in facts.items() if value is not None}
