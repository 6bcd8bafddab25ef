"""Reads services and networks in the shapes that callers send: lists, mappings by name, or a whole document."""

import json
from collections.abc import Callable
from typing import Any

from toolcrib.core.errors import ToolError
from toolcrib.core.shipped import load_data
from toolcrib.modules.devops.compose_file import ComposeFile
from toolcrib.modules.devops.compose_shapes import invalid, shaped, shell_operator
from toolcrib.modules.devops.compose_spec import check_shape, keys_of
from toolcrib.modules.devops.compose_yaml import render

Services = dict[str, dict[str, Any]]
Notice = Callable[[str], None]
_NEVER_RAW = ("container_name", "depends_on", "networks", "ports", "volumes")
_MOST_SERVICES = 200
_MOST_NETWORKS = 100


def read_input(
    services: list[dict[str, Any]], networks: list[str], top_level: dict[str, Any], notice: Notice
) -> tuple[Services, dict[str, Any]]:
    """The services, and the file's other top-level keys."""
    given = [pair for network in networks for pair in _networks(_parsed(network))]
    if "services" in top_level:
        raise invalid("top_level", "can't hold services")
    if len(services) == 1 and isinstance(inner := services[0].get("services"), dict | list):
        top_level = services[0] | top_level
        services = inner if isinstance(inner, list) else [inner]
    rest = {key: value for key, value in top_level.items() if key not in ("services", "version") and value is not None}
    given += _networks(rest.get("networks") or {})
    if len(given) > _MOST_NETWORKS:
        raise ToolError("too_large", f"There are {len(given):,} networks; the limit is {_MOST_NETWORKS}.")
    rest["networks"] = dict(_network(name, settings) for name, settings in given)
    if isinstance(rest.get("volumes"), list):
        rest["volumes"] = dict.fromkeys(shaped(["name"], rest["volumes"], "volumes"))
    for key in rest.keys() & {"volumes", "secrets", "configs"}:
        if not isinstance(rest[key], dict):
            raise invalid(key, "must be an object")
    return _services(services, notice), rest


def _parsed(network: str) -> Any:
    """An object arrives as its JSON text, because a schema can't say "a name or an object" portably."""
    try:
        return json.loads(network) if network.startswith("{") and len(network) < 10_000 else network
    except (ValueError, RecursionError):
        return network


def _networks(given: Any) -> list[tuple[Any, dict[str, Any]]]:
    """Each one's name in the file, and its settings."""
    if isinstance(given, list):
        return [pair for item in given for pair in _networks(item)]
    if not isinstance(given, dict):
        return [(given, {})]
    if all(isinstance(settings, dict | None) for settings in given.values()):
        return [(name, settings or {}) for name, settings in given.items()]
    return [(given.get("name"), {key: value for key, value in given.items() if key != "name"})]


def _network(name: Any, settings: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    network = shaped(load_data("devops", "compose.toml")["network"], settings, "A network")
    if not isinstance(network.get("external", {}), dict):
        network["external"] = shaped("flag", network["external"], "A network's external")
    if name is None or (network.get("external") and network.keys() - {"external", "name"}):
        raise invalid("A network", "needs a name, and takes no other setting when it is external")
    return shaped("name", name, "A network's name"), network


def _services(items: list[Any], notice: Notice) -> Services:
    by_name: Services = {}
    named = [pair for item in items for pair in _named(item)]
    if len(named) > _MOST_SERVICES:
        raise ToolError("too_large", f"There are {len(named):,} services; the limit is {_MOST_SERVICES}.")
    for name, fields in named:
        if name is None:
            raise invalid(f"Service {len(by_name) + 1}", "needs a name")
        if (name := shaped("name", name, "A service's name")) in by_name:
            raise invalid(f"The service {name}", "is defined twice")
        by_name[name] = _service(name, fields, notice)
    if not by_name:
        raise invalid("services", "is empty")
    return by_name


def _named(item: Any) -> list[tuple[Any, dict[str, Any]]]:
    """One service with its `name`, or several under their names, each an object or only an image."""
    if not isinstance(item, dict):
        raise invalid("Each service", "must be an object")
    is_one = item.keys() & {"name", "image", "build"} and not all(isinstance(value, dict) for value in item.values())
    if is_one or not item or not all(isinstance(value, dict | str) for value in item.values()):
        return [(item.get("name"), item)]
    return [(name, value if isinstance(value, dict) else {"image": value}) for name, value in item.items()]


def _service(name: str, given: dict[str, Any], notice: Notice) -> dict[str, Any]:
    facts = load_data("devops", "compose.toml")
    fields = {facts["synonyms"].get(key, key): value for key, value in given.items() if key != "name"}
    if len(fields) < len(given.keys() - {"name"}):
        raise invalid(name, f"has a key under two spellings: one of {', '.join(facts['synonyms'])}")
    if isinstance(fields.get("build"), str):
        fields["build"] = {"context": fields["build"]}
    for key in ("command", "entrypoint"):
        if isinstance(fields.get(key), str) and (operator := shell_operator(fields[key])):
            # Compose runs no shell, and silently drops everything from such an operator on.
            fields[key] = ["sh", "-c", fields[key]]
            notice(f"{name}.{key} uses {operator}, so it was put under `sh -c`. The image must have a shell.")
    service: dict[str, Any] = {}
    for key, value in fields.items():
        try:
            service |= shaped(facts["service"], {key: value}, name)
        except ToolError as problem:
            # Not a spelling of ours, but it may be one of Compose's.
            as_read = ComposeFile.read(render({key: value}, keep_variables=True)).content[key]
            if (
                problem.code == "too_large"
                or key in _NEVER_RAW
                or any(check_shape(keys_of("service")[key], as_read, (name, key)))
            ):
                raise
            service[key] = value
    if "build" in service:
        service["build"].setdefault("context", ".")
    return service
