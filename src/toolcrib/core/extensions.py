"""Modules from other packages. Their tools are listed from an inventory file, and imported only when called."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import filter as matching
from importlib import metadata, util
from pathlib import Path
from typing import Any

from toolcrib.core.errors import ToolError
from toolcrib.core.inventory import ToolSpec, did_you_mean, inventory, module_summaries, names_module

ENTRY_POINTS = "toolcrib.modules"
INVENTORY_FILE = "tool-inventory.json"
REBUILD = "Its author writes it with `toolcrib inventory`."
_LONGEST_NAME = 37  # clients allow 64 characters, and put up to 27 of their own in front
_REQUIRED = {"name": str, "module": str, "source": str, "description": str, "schema": dict}
# The other traits would let a tool borrow another's permission, or answer a client's hook.
_OPTIONAL = {"everyday": bool, "outside": bool, "uncapped_by": str, "says": str}
_KEYWORDS: dict[str, Any] = {
    "type": str,
    "description": str,
    "default": object,
    "enum": list,
    "required": list,
    **dict.fromkeys(("properties", "items", "additionalProperties"), dict),
    **dict.fromkeys(("minimum", "maximum", "minLength", "maxLength", "maxItems"), int | float),
}


@dataclass(frozen=True)
class Extension:
    name: str
    package: str = ""  # the distribution and its version
    summary: str = ""
    tools: dict[str, ToolSpec] = field(default_factory=dict)
    problem: str | None = None  # why it is not served, as a sentence


def installed() -> dict[str, list[metadata.EntryPoint]]:
    """The entry points of other packages, by name."""
    found: dict[str, list[metadata.EntryPoint]] = {}
    for entry in metadata.entry_points(group=ENTRY_POINTS):
        if not entry.value.startswith("toolcrib.modules."):
            found.setdefault(entry.name.lower(), []).append(entry)
    return found


def load(names: Iterable[str], rules: Iterable[str] = ()) -> dict[str, Extension]:
    """Read the inventories of these extensions. Of two that offer one tool name, the first keeps it."""
    offered, taken = installed(), dict(inventory())
    loaded = {}
    for name in dict.fromkeys(names):
        entries = offered.get(name, [])
        package = " and ".join(f"{entry.dist.name} {entry.dist.version}" for entry in entries if entry.dist)
        try:
            if not entries:
                raise _unusable(f"no package in toolcrib's environment offers it.{did_you_mean(name, list(offered))}")
            if len(entries) > 1:
                raise _unusable("more than one package offers it. Uninstall all but one.")
            summary, tools = _read(name, entries[0].value)
            _check_fit(name, tools, taken, rules)
        except ToolError as problem:
            named = f"'{name}' ({package})" if package else f"'{name}'"
            loaded[name] = Extension(name, package, problem=f"The extension {named} is not served: {problem.message}")
        else:
            loaded[name] = Extension(name, package, summary, tools)
            taken |= tools
    return loaded


def checked_tools(name: str, package: str, entries: list[Any]) -> dict[str, ToolSpec]:
    """An inventory's tools. One malformed entry would make a client drop the server's whole list."""
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise _unusable("a module's name is lower-case letters, digits and underscores.")
    if name in module_summaries():
        raise _unusable("a built-in module has that name.")
    if not entries:
        raise _unusable("it has no tool.")
    tools = {}
    for entry in entries:
        if not (isinstance(entry, dict) and all(isinstance(entry.get(key), kind) for key, kind in _REQUIRED.items())):
            raise _unusable(f"an entry of its inventory is incomplete. {REBUILD}")
        tool = entry["name"]
        for key in entry.keys() - _REQUIRED.keys():
            if not isinstance(entry[key], _OPTIONAL.get(key, ())):
                raise _unusable(f"{tool} sets '{key}' in a way that this toolcrib does not offer to extensions.")
        if not re.fullmatch(rf"(read|write|mutate)_{name}(_[a-z0-9_]+)?", tool):
            raise _unusable(f"the name {tool} must begin with read_{name}, write_{name} or mutate_{name}.")
        if len(tool) > _LONGEST_NAME:
            raise _unusable(f"the name {tool} is longer than {_LONGEST_NAME} characters, which some clients refuse.")
        if entry["module"] != name or not f"{entry['source']}.".startswith(f"{package}."):
            raise _unusable(f"its inventory was written for another module. {REBUILD}")
        if not (_is_plain(entry["schema"]) and entry["schema"]["type"] == "object" and "properties" in entry["schema"]):
            raise _unusable(f"the schema of {tool} is malformed. {REBUILD}")
        if tool in tools:
            raise _unusable(f"it has two tools named {tool}.")
        tools[tool] = ToolSpec(**entry)
    return tools


def _read(name: str, package: str) -> tuple[str, dict[str, ToolSpec]]:
    path = _inventory_path(package)
    try:
        built = json.loads(path.read_text(encoding="utf-8-sig"))
        summary, entries = str(built["modules"][name]), list(built["tools"])
    except (OSError, ValueError, RecursionError) as problem:
        raise _unusable(f"{path} can't be read ({problem}). {REBUILD}") from problem
    except (KeyError, TypeError) as problem:
        raise _unusable(f"{path} is not this module's inventory. {REBUILD}") from problem
    return summary, checked_tools(name, package, entries)


def _inventory_path(package: str) -> Path:
    top, *below = package.split(".")
    # Only the top level is looked up: finding a subpackage would import its parents.
    found = util.find_spec(top) if all(part.isidentifier() for part in (top, *below)) else None
    if not (found and found.submodule_search_locations):
        raise _unusable(f"its entry point names '{package}', which is not an installed package.")
    for folder in found.submodule_search_locations:
        if (path := Path(folder, *below, INVENTORY_FILE)).is_file():
            return path
    raise _unusable(f"its package {package} holds no {INVENTORY_FILE}. {REBUILD}")


def _check_fit(name: str, tools: dict[str, ToolSpec], taken: dict[str, ToolSpec], rules: Iterable[str]) -> None:
    for tool in tools:
        if tool in taken:
            raise _unusable(f"the module '{taken[tool].module}' has a tool {tool} already.")
    # A mistyped rule must not leave a tool open. It costs this extension, where it would otherwise stop the server.
    for glob in rules:
        if names_module(glob, name) and not matching(taken | tools, glob.lower()):
            raise _unusable(f"the rule '{glob}' in the config matches no tool.{did_you_mean(glob, list(tools))}")


def _is_plain(schema: Any) -> bool:
    """Whether a schema keeps to what `core.schemas` writes, and `core.arguments` can check."""
    if not (isinstance(schema, dict) and all(isinstance(schema[key], _KEYWORDS.get(key, ())) for key in schema)):
        return False
    if schema.get("type") == "array":
        return _is_plain(schema.get("items"))
    if schema.get("type") == "object":
        values = [schema["additionalProperties"]] if "additionalProperties" in schema else []
        return all(map(_is_plain, [*schema.get("properties", {}).values(), *values]))
    return schema.get("type") in ("string", "integer", "number", "boolean")


def _unusable(reason: str) -> ToolError:
    return ToolError("invalid_arguments", reason)
