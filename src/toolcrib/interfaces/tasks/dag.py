"""The DAG file: reading and checking one, and writing one from an analysis."""

import json
import math
import re
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from toolcrib.core.arguments import checked_arguments
from toolcrib.core.errors import ToolError
from toolcrib.core.text import shortened

_TEXT, _SECONDS = {"type": "string", "minLength": 1}, {"type": "number", "minimum": 0}
_NOTES = {"name": {"type": "string"}, "description": {"type": "string"}, "metadata": {"type": "object"}}
_NODE = {
    "id": _TEXT,
    "prompt_template": _TEXT,
    "timeout_seconds": _SECONDS,
    "retry_count": {"type": "integer", "minimum": 0},
    "retry_delay_seconds": _SECONDS,
}
_CONFIG = {
    "max_concurrency": {"type": "integer", "minimum": 1},
    "global_timeout_seconds": _SECONDS,
    "error_mode": {"type": "string", "enum": ["abort", "continue"]},
}


def _object(properties: dict[str, Any], *required: str) -> dict[str, Any]:
    return {"type": "object", "properties": _NOTES | properties, "required": required}


_SCHEMA = _object(
    {
        "dag_id": _TEXT,
        "version": _TEXT,
        "task": _TEXT,
        "nodes": {"type": "array", "items": _object(_NODE, "id", "prompt_template")},
        "edges": {"type": "array", "items": _object({"from": _TEXT, "to": _TEXT}, "from", "to")},
        "config": _object(_CONFIG),
    },
    "nodes",
)


@dataclass(frozen=True)
class Node:
    id: str
    template: str
    needs: tuple[str, ...]
    timeout_s: float
    retries: int
    retry_delay_s: float


@dataclass(frozen=True)
class Dag:
    nodes: dict[str, Node]  # each after all that it needs
    task: str | None
    max_concurrency: int
    timeout_s: float
    abort_on_error: bool


def load_dag(path: Path) -> Dag:
    try:
        raw = checked_arguments(_SCHEMA, json.loads(path.read_bytes()))
        nodes = _ordered_nodes(raw)
    except (OSError, ValueError, RecursionError, ToolError) as problem:
        raise ToolError("invalid_arguments", f"Can't use {path} as a DAG: {problem}") from problem
    config = raw.get("config", {})
    return Dag(
        nodes,
        raw.get("task"),
        config.get("max_concurrency", 2),
        config.get("global_timeout_seconds") or math.inf,
        config.get("error_mode", "abort") == "abort",
    )


def _ordered_nodes(raw: dict[str, Any]) -> dict[str, Node]:
    given: dict[str, Any] = {}
    for node in raw["nodes"]:
        if given.setdefault(node["id"], node) is not node:
            raise ValueError(f"two nodes have the id '{node['id']}'.")
    if not given:
        raise ValueError("it has no nodes.")
    needs: dict[str, dict[str, None]] = {name: {} for name in given}
    for edge in raw.get("edges", ()):
        if unknown := [end for end in (edge["from"], edge["to"]) if end not in given]:
            raise ValueError(f"the edge {edge['from']} -> {edge['to']} dangles: there is no node '{unknown[0]}'.")
        needs[edge["to"]][edge["from"]] = None
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError as problem:
        raise ValueError(f"it has a cycle: {' -> '.join(problem.args[1])}.") from problem
    return {
        name: Node(
            name,
            given[name]["prompt_template"],
            tuple(needs[name]),
            given[name].get("timeout_seconds") or math.inf,
            given[name].get("retry_count", 0),
            given[name].get("retry_delay_seconds", 0),
        )
        for name in order
    }


def dag_from(task: str, analysis: dict[str, Any]) -> dict[str, Any]:
    streams = analysis["workstreams"]
    return {
        "dag_id": "-".join(re.findall(r"\w+", task.lower())[:6]) or "task",
        "name": " ".join(task.split())[:80],
        "task": task,
        "nodes": [
            {
                "id": stream["id"],
                "description": stream["description"],
                "prompt_template": f"Do only this part: {stream['description']}\n\nThe whole task: {{task}}",
                "timeout_seconds": 1800,
                "retry_count": 1,
                "retry_delay_seconds": 5,
            }
            for stream in streams
        ],
        "edges": [{"from": earlier, "to": stream["id"]} for stream in streams for earlier in stream["depends_on"]],
        "config": {"max_concurrency": min(4, max(map(len, analysis["stages"]))), "error_mode": "abort"},
    }


def mermaid(dag: dict[str, Any]) -> str:
    lines = [f'    {node["id"]}["{_label(node["description"])}"]' for node in dag["nodes"]]
    lines += [f"    {edge['from']} --> {edge['to']}" for edge in dag["edges"]]
    return "\n".join(["flowchart TD", *lines, ""])


def _label(text: str) -> str:
    """Anything that Mermaid could read as syntax or markup becomes a character code."""
    return re.sub(r"[^\w ,.'/…-]", lambda match: f"#{ord(match[0])};", shortened(text, 80))
