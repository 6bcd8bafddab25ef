"""Builds the tool inventory and the tool reference from the tools' own functions."""

import importlib
import inspect
import json
import pkgutil
import sys
import tomllib
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from types import ModuleType
from typing import Any

from toolcrib.context import ReadContext, WriteContext
from toolcrib.core.errors import ToolError
from toolcrib.core.extensions import ENTRY_POINTS, INVENTORY_FILE, checked_tools
from toolcrib.core.inventory import permission_of
from toolcrib.core.schemas import signature_schema
from toolcrib.core.shipped import shipped_path
from toolcrib.core.tool import EXPECTED_VERSION

INVENTORY_PATH = shipped_path("data", "tool-inventory.json")
REFERENCE_PATH = shipped_path("docs", "tools.md")
_OFFSET = {"type": "integer", "description": "The last reply's next_offset", "minimum": 0}
_VERSION = {"type": "integer", "description": "Refuse unless its version is this", "minimum": 1}


def declared_modules(folder: Path) -> dict[str, str]:
    """Each module's package, by the entry points in a project's pyproject.toml."""
    path = folder / "pyproject.toml"
    try:
        return dict(tomllib.loads(path.read_text(encoding="utf-8-sig"))["project"]["entry-points"][ENTRY_POINTS])
    except (OSError, ValueError) as problem:
        raise ToolError("invalid_arguments", f"Can't read {path}: {problem}.") from problem
    except (KeyError, TypeError) as problem:
        table = f'[project.entry-points."{ENTRY_POINTS}"]'
        raise ToolError("invalid_arguments", f"{path} has no table {table}.") from problem


def build_inventory(names: list[str] | None = None) -> dict[str, Any]:
    """The built-in modules share one inventory, so that a start reads one file and searches no environment."""
    declared = declared_modules(shipped_path())
    return _inventory_of({name: declared[name] for name in names or sorted(declared)})


def extension_inventories(folder: Path) -> dict[Path, str]:
    """The inventory file of each module that the project in this folder declares, with its text."""
    sys.path[:0] = [str(folder / "src"), str(folder)]  # the sources, rather than an installed copy
    files = {}
    for name, package in declared_modules(folder).items():
        try:
            built = _inventory_of({name: package})
            checked_tools(name, package, built["tools"])
        except Exception as problem:
            cause = problem.message if isinstance(problem, ToolError) else f"{type(problem).__name__}: {problem}"
            raise ToolError("invalid_arguments", f"Can't describe the module '{name}': {cause}") from problem
        path = Path(sys.modules[package].__path__[0], INVENTORY_FILE)
        if not path.is_relative_to(folder):
            raise ToolError("not_found", f"The package {package} is in {path.parent}, and not in {folder}.")
        files[path] = _as_text(built)
    return files


def _inventory_of(packages: dict[str, str]) -> dict[str, Any]:
    imported = {name: importlib.import_module(package) for name, package in packages.items()}
    for package in imported.values():
        if not (hasattr(package, "__path__") and package.__doc__):
            raise TypeError(f"{package.__name__} must be a package, with a docstring that says what it is for")
    return {
        "modules": {name: inspect.getdoc(package) for name, package in imported.items()},
        "tools": [entry for name, package in imported.items() for entry in _module_entries(name, package)],
    }


def _as_text(built: dict[str, Any]) -> str:
    return json.dumps(built, indent=1, ensure_ascii=False) + "\n"


def _module_entries(module: str, package: ModuleType) -> Iterator[dict[str, Any]]:
    below = [found.name for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")]
    for source in [package.__name__, *(name for name in below if not name.endswith(".__main__"))]:
        for function in vars(importlib.import_module(source)).values():
            if inspect.isfunction(function) and function.__module__ == source and hasattr(function, "tool_traits"):
                yield _entry(module, function)


def _entry(module: str, function: Any) -> dict[str, Any]:
    traits = function.tool_traits
    permission = permission_of(traits.stands_for or function.__name__)
    context = next((each.annotation for each in inspect.signature(function, eval_str=True).parameters.values()), None)
    if context not in (ReadContext, WriteContext):
        raise TypeError(f"{function.__name__}: a tool's first parameter is a ReadContext or a WriteContext")
    if inspect.iscoroutinefunction(function):
        raise TypeError(f"{function.__name__}: a tool is a plain function, which gets a thread of its own")
    if permission == "read" and context is WriteContext:
        raise TypeError(f"{function.__name__}: a read_ tool takes a ReadContext")
    if not function.__doc__:
        raise TypeError(f"{function.__name__}: a tool needs a docstring")
    schema = signature_schema(function)
    if "offset" in schema["properties"]:
        raise TypeError(f"{function.__name__}: 'offset' belongs to dispatch, which pages every long reply")
    if traits.edits:
        schema["properties"][EXPECTED_VERSION] = _VERSION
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
    INVENTORY_PATH.write_text(_as_text(built), "utf-8", newline="\n")
    REFERENCE_PATH.write_text(render_reference(built), "utf-8", newline="\n")
