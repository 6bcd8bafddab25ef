"""Builds the tool inventory and the tool reference from the tools' own functions."""

import importlib
import inspect
import json
import pkgutil
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import toolcrib.modules
from toolcrib.context import WriteContext
from toolcrib.core.inventory import permission_of
from toolcrib.core.schemas import signature_schema
from toolcrib.core.shipped import shipped_path

INVENTORY_PATH = shipped_path("data", "tool-inventory.json")
REFERENCE_PATH = shipped_path("docs", "tools.md")
_OFFSET = {"type": "integer", "description": "The last reply's next_offset", "minimum": 0}


def build_inventory(names: list[str] | None = None) -> dict[str, Any]:
    names = names or [found.name for found in pkgutil.iter_modules(toolcrib.modules.__path__)]
    return {
        "modules": {name: inspect.getdoc(importlib.import_module(f"toolcrib.modules.{name}")) for name in names},
        "tools": [entry for name in names for entry in _module_entries(name)],
    }


def _module_entries(module: str) -> Iterator[dict[str, Any]]:
    package = importlib.import_module(f"toolcrib.modules.{module}")
    for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        for function in vars(importlib.import_module(found.name)).values():
            if inspect.isfunction(function) and function.__module__ == found.name:  # noqa: SIM102
                if hasattr(function, "tool_traits"):
                    yield _entry(module, function)


def _entry(module: str, function: Any) -> dict[str, Any]:
    traits = function.tool_traits
    permission = permission_of(traits.stands_for or function.__name__)
    context = next(iter(inspect.signature(function, eval_str=True).parameters.values())).annotation
    if permission == "read" and context is WriteContext:
        raise TypeError(f"{function.__name__}: a read_ tool takes a ReadContext")
    if not function.__doc__:
        raise TypeError(f"{function.__name__}: a tool needs a docstring")
    schema = signature_schema(function)
    if "offset" in schema["properties"]:
        raise TypeError(f"{function.__name__}: 'offset' belongs to dispatch, which pages every long reply")
    if permission != "write" and not (traits.hook or traits.compat or traits.forwards):
        schema["properties"]["offset"] = _OFFSET
    return {
        "name": function.__name__,
        "module": module,
        "source": function.__module__,
        "description": " ".join(function.__doc__.split()),
        "schema": schema,
    } | {trait: value for trait, value in asdict(traits).items() if value}


def render_reference(built: dict[str, Any]) -> str:
    lines = [
        "# Tool reference",
        "",
        "Generated from the tools' functions by `uv run scripts/generate.py`. `*` marks a required argument.",
        "Every tool also takes `offset`; [replies](replies.md) explains paging, errors and limits.",
    ]
    for module, summary in built["modules"].items():
        lines += ["", f"## {module}", "", summary]
        for entry in built["tools"]:
            if entry["module"] == module:
                lines += _tool_section(entry)
    return "\n".join(lines) + "\n"


def _tool_section(entry: dict[str, Any]) -> list[str]:
    lines = ["", f"### `{entry['name']}`", "", entry["description"]]
    if "compat" in entry:
        lines += ["", f"Served under `--compat {entry['compat']}`, as `{entry['stands_for']}` is gated."]
    rows = [
        _argument_row(name + "*" * (name in entry["schema"].get("required", ())), schema)
        for name, schema in entry["schema"]["properties"].items()
        if name != "offset"
    ]
    return (
        [*lines, "", "| Argument | Type | Default | Meaning |", "| --- | --- | --- | --- |", *rows] if rows else lines
    )


def _argument_row(name: str, schema: dict[str, Any]) -> str:
    default = f"`{json.dumps(schema['default'], ensure_ascii=False)}`" if "default" in schema else ""
    cells = (f"`{name}`", _type_label(schema), default, schema.get("description", ""))
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _type_label(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return ", ".join(f"`{choice}`" for choice in schema["enum"])
    if schema["type"] == "array":
        return f"list of {_type_label(schema['items'])}"
    if "properties" in schema:
        return "{" + ", ".join(schema["properties"]) + "}"
    if "minimum" in schema and "maximum" in schema:
        return f"{schema['type']}, {schema['minimum']} to {schema['maximum']}"
    return str(schema["type"])


def regenerate(modules: list[str]) -> None:
    built = build_inventory(modules)
    if modules:
        kept = json.loads(INVENTORY_PATH.read_text(encoding="utf-8"))
        tools = [entry for entry in kept["tools"] if entry["module"] not in modules] + built["tools"]
        built = {
            "modules": dict(sorted((kept["modules"] | built["modules"]).items())),
            "tools": sorted(tools, key=lambda entry: entry["module"]),
        }
    INVENTORY_PATH.write_text(json.dumps(built, indent=1, ensure_ascii=False) + "\n", "utf-8", newline="\n")
    REFERENCE_PATH.write_text(render_reference(built), "utf-8", newline="\n")
