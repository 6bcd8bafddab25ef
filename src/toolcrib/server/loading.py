"""Imports a tool on its first call, and says whose fault it is when that or the call fails."""

import importlib
from collections.abc import Callable
from typing import Any

from toolcrib.core.errors import ToolError
from toolcrib.core.extras import missing_extra
from toolcrib.core.inventory import ToolSpec
from toolcrib.core.toolset import Toolset


def function_of(spec: ToolSpec, tools: Toolset) -> Callable[..., Any]:
    if not spec.built_in:
        return _from_extension(spec, tools)
    try:
        function: Callable[..., Any] = getattr(importlib.import_module(spec.source), spec.name)
    except (ImportError, OSError) as problem:  # OSError: a native library that won't load
        raise missing_extra(spec.module, problem) from problem
    return function


def _from_extension(spec: ToolSpec, tools: Toolset) -> Callable[..., Any]:
    from toolcrib.core.extensions import REBUILD
    from toolcrib.core.schemas import signature_schema

    maker = maker_of(spec, tools)
    try:
        function: Callable[..., Any] | None = getattr(importlib.import_module(spec.source), spec.name, None)
        schema = function and signature_schema(function)
    except (Exception, SystemExit) as problem:
        message = f"{spec.name} can't be loaded from {maker}: {type(problem).__name__}: {problem}"
        raise ToolError("missing_dependency", message) from problem
    if not function or not schema or _signature(schema) != _signature(spec.schema):
        raise ToolError("unsupported", f"The inventory of {maker} is out of date for {spec.name}. {REBUILD}")
    return function


def _signature(schema: dict[str, Any]) -> object:
    types = {name: each["type"] for name, each in schema["properties"].items() if name != "offset"}
    return types, schema.get("required")


def maker_of(spec: ToolSpec | None, tools: Toolset) -> str:
    if spec is None or spec.built_in:
        return "toolcrib"
    return f"the extension '{spec.module}' ({tools.extensions[spec.module].package})"
