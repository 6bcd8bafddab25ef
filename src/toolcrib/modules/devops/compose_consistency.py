"""What Compose refuses although each key is well formed: dangling names, cycles, and keys that exclude each other."""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from posixpath import normpath
from typing import Any

from toolcrib.core.errors import ToolError
from toolcrib.core.inventory import did_you_mean
from toolcrib.modules.devops.compose_bindings import Published, mount_of, port_of, profiles, run_together
from toolcrib.modules.devops.compose_file import Place, Problem, entries, mapping, named
from toolcrib.modules.devops.compose_spec import Problems
from toolcrib.modules.devops.compose_variables import is_unknown

_SOURCES = {"secrets": ("file", "environment"), "configs": ("file", "environment", "content")}
_SAME_SETTING = {
    "cpus": ("limits", "cpus"),
    "mem_limit": ("limits", "memory"),
    "pids_limit": ("limits", "pids"),
    "mem_reservation": ("reservations", "memory"),
}
_UNITS = "bkmgtp"


def services_of(project: Any) -> dict[str, dict[str, Any]]:
    return {name: each for name, each in mapping(project, "services").items() if isinstance(each, dict)}


def is_set(value: Any) -> bool:
    return isinstance(value, dict) or str(value).lower() in ("true", "y", "yes", "on")


def replicas(service: dict[str, Any]) -> int:
    given = str(service.get("scale", mapping(service, "deploy").get("replicas", 1)))
    return int(given) if given.isdecimal() and len(given) < 10 else 1


def bindings(name: str, service: dict[str, Any]) -> Iterator[tuple[Place, Published | Problem]]:
    for at, port in entries(service.get("ports") if isinstance(service.get("ports"), list) else None):
        place = ("services", name, "ports", at)
        try:
            if found := port_of(name, port):
                yield place, found
        except ToolError as problem:
            severity = "high" if isinstance(port, dict) and "IP address" not in problem.message else "error"
            fix = 'Write "HOST:CONTAINER" or "ADDRESS:HOST:CONTAINER", with ports up to 65535.'
            yield place, Problem(place, "invalid-port", problem.message, fix, severity)


def inconsistencies(project: dict[str, Any], is_whole: bool = True) -> Problems:
    """Without `is_whole`, a name may be defined in a file that was not read."""
    services = services_of(project)
    for name, service in services.items():
        for problem in (
            *_references(name, service, project, is_whole),
            *_exclusions(name, service),
            *_mounts(name, service),
        ):
            # Compose looks at a service only when one of its profiles is on.
            is_late = profiles(service) and problem.severity == "error" and problem.rule != "invalid-mount"
            yield problem._replace(severity="high") if is_late else problem
        yield from (found for _, found in bindings(name, service) if isinstance(found, Problem))
    yield from _shared_names(services)
    yield from _cycle(services)
    yield from _declarations(project)


def _needs(service: dict[str, Any]) -> Iterator[tuple[Place, str]]:
    for key in ("depends_on", "links", "volumes_from"):
        for at, other in entries(service.get(key)):
            if isinstance(other, str) and not is_unknown(other) and not other.startswith("container:"):
                yield (key, at), other.partition(":")[0]
    for key in ("network_mode", "ipc", "pid"):
        if isinstance(mode := service.get(key), str) and mode.startswith("service:") and not is_unknown(mode):
            yield (key,), mode.removeprefix("service:")


def _uses(service: dict[str, Any]) -> Iterator[tuple[Place, str, Any]]:
    yield from ((place, "services", other) for place, other in _needs(service))
    for kind in ("networks", "models", "secrets", "configs"):
        for at, used in entries(service.get(kind)):
            yield (kind, at), kind, used.get("source") if isinstance(used, dict) else used
    for at, used in entries(mapping(service, "build").get("secrets")):
        yield ("build", "secrets", at), "secrets", used.get("source") if isinstance(used, dict) else used
    for at, mount in entries(service.get("volumes")):
        if (fields := mount_of(mount)) and fields.get("type") == "volume":
            yield ("volumes", at), "volumes", fields.get("source")


def _references(name: str, service: dict[str, Any], project: dict[str, Any], is_whole: bool) -> Problems:
    if is_whole and not any(
        service.get(key) or service.get(key) == {} for key in ("image", "build", "provider", "extends")
    ):
        yield Problem(
            ("services", name),
            "no-image",
            f"The service {name} needs an image or a build.",
            "Add `image:` or `build:`.",
        )
    for place, kind, used in _uses(service):
        place, declared = ("services", name, *place), mapping(project, kind)
        if not isinstance(used, str) or not used or is_unknown(used) or (kind, used) == ("networks", "default"):
            continue
        if used not in declared and is_whole:
            fix = f"Declare it under the top-level `{kind}:`."
            fix += " For a folder of the host, begin with ./" * (kind == "volumes") + did_you_mean(
                used, list(declared)[:200]
            )
            message = f"{name} refers to {used[:80]!r}, which is not in `{kind}`."
            yield Problem(place, f"undefined-{kind[:-1]}", message, fix)
        elif (
            kind == "services" and (optional := profiles(mapping(declared, used))) and not optional & profiles(service)
        ) and mapping(service, "depends_on", used).get("required") is not False:
            message = f"{name} depends on '{used}', which does not start under the same profiles."
            yield Problem(place, "profile-mismatch", message, "Give both the same profile, or set `required: false`.")


def _exclusions(name: str, service: dict[str, Any]) -> Problems:
    def problem(key: str, says: str, fix: str, severity: str = "error") -> Problem:
        return Problem(("services", name, *key.split(".")), "conflict", f"{name} {says}.", fix, severity)

    build, deploy, mode = mapping(service, "build"), mapping(service, "deploy"), str(service.get("network_mode", ""))
    if mode and service.get("networks") and not is_unknown(service["network_mode"]):
        yield problem("network_mode", "can't have both network_mode and networks", "Remove one.")
    if service.get("ports") and mode.startswith(("service:", "container:")):
        yield problem(
            "ports", "can't publish ports under its network_mode", "Publish them where the network is.", "high"
        )
    if service.get("container_name") and replicas(service) > 1:
        yield problem("container_name", "can't have a container_name and several replicas", "Remove container_name.")
    if "dockerfile" in build and "dockerfile_inline" in build:
        yield problem("build.dockerfile_inline", "has both dockerfile and dockerfile_inline", "Remove one.")
    if (
        isinstance(built := build.get("platforms"), list)
        and built
        and service.get("platform") not in (None, "", *built)
    ):
        yield problem("platform", "runs on a platform that build.platforms lacks", "Add it there.")
    if _differ(service.get("scale"), deploy.get("replicas")):
        yield problem("scale", "has different values in scale and deploy.replicas", "Keep one.")
    for key, (section, inner) in _SAME_SETTING.items():
        held = mapping(deploy, "resources").get(section)
        if service.get(key) and isinstance(held, dict) and _differ(service[key], held.get(inner, 0)):
            yield problem(key, f"sets its resources twice: {key} differs from deploy.resources.{section}", "Keep one.")
    for at, device in entries(mapping(deploy, "resources", "reservations").get("devices")):
        if {"count", "device_ids"} <= mapping(device).keys():
            yield problem(
                "deploy.resources.reservations.devices", f"has both count and device_ids in device {at}", "Keep one."
            )
    test = mapping(service, "healthcheck").get("test")
    if isinstance(test, list) and test and test[0] not in ("CMD", "CMD-SHELL", "NONE"):
        yield problem(
            "healthcheck.test", "has a health test that begins with none of CMD, CMD-SHELL and NONE", 'Put "CMD" first.'
        )
    for _, watch in entries(mapping(service, "develop").get("watch")):
        if str(mapping(watch).get("action")).startswith("sync") and not watch.get("target"):
            yield problem("develop.watch", "syncs files without a target", "Add `target:`.")


def _differ(*values: Any) -> bool:
    amounts = [re.fullmatch(r"(\d{1,15}(?:\.\d+)?) ?([a-z]?)i?b?", str(value).lower()) for value in values]
    return all(amounts) and len({float(each[1]) * 1024 ** max(0, _UNITS.find(each[2])) for each in amounts if each}) > 1


def _mounts(name: str, service: dict[str, Any]) -> Problems:
    seen: dict[str, Any] = {}
    for at, mount in entries(service.get("volumes") if isinstance(service.get("volumes"), list) else None):
        place, fields = ("services", name, "volumes", at), mount_of(mount)
        if fields is None or (fields.get("type") == "bind" and not fields.get("source")):
            yield Problem(place, "invalid-mount", f"{named(place)} is malformed.", "Write SOURCE:/target[:ro].")
        elif isinstance(target := fields.get("target"), str) and "$" not in target:
            if not re.match(r"/|[A-Za-z]:|\\\\", target):
                yield Problem(
                    place, "invalid-mount", f"{named(place)} has a relative target.", "Begin it with /.", "high"
                )
            elif target in [str(each).partition(":")[0] for _, each in entries(service.get("tmpfs"))]:
                yield Problem(place, "duplicate-mount", f"{name} has a tmpfs at {target[:200]} already.", "Remove one.")
            elif seen.setdefault(normpath(target), mount) != mount and "extends" not in service:
                message = f"{name} mounts two things at {target[:200]}, and only the last counts."
                yield Problem(place, "duplicate-mount", message, "Remove one.", "medium")


def _shared_names(services: dict[str, dict[str, Any]]) -> Problems:
    owners: dict[str, str] = {}
    for name, service in services.items():
        container = service.get("container_name")
        other = owners.setdefault(container, name) if isinstance(container, str) else name
        if other != name and run_together(name, other, services):
            place, message = ("services", name, "container_name"), f"{other} and {name} have the same container_name."
            severity = "high" if profiles(service) or profiles(services[other]) else "error"
            yield Problem(place, "duplicate-container-name", message, "Rename one.", severity)


def _cycle(services: dict[str, dict[str, Any]]) -> Problems:
    try:
        TopologicalSorter({name: [other for _, other in _needs(each)] for name, each in services.items()}).prepare()
    except CycleError as problem:
        names = problem.args[1][::-1]
        place = next(place for place, other in _needs(services[names[0]]) if other == names[1])
        message = f"The services depend on each other in a cycle: {' -> '.join(names)}."
        severity = "high" if any(profiles(services[name]) for name in names) else "error"
        yield Problem(("services", names[0], *place), "dependency-cycle", message, "Remove one of these.", severity)


def _declarations(project: dict[str, Any]) -> Problems:
    for kind, sources in _SOURCES.items():
        for name, declared in mapping(project, kind).items():
            given = mapping(declared).keys() & set(sources)
            if isinstance(declared, dict) and (
                len(given) > 1 or not (given or declared.keys() & {"external", "driver"})
            ):
                message = f"{named((kind, name))} needs exactly one of {', '.join(sources)}."
                yield Problem((kind, name), "conflict", message, "Give one, or set `external: true`.")
    for name, declared in mapping(project, "volumes").items():
        if is_set(mapping(declared).get("external")) and (
            extra := declared.keys() & {"driver", "driver_opts", "labels"}
        ):
            message = f"The volume {name} is external, so it can't have {min(extra)}."
            yield Problem(("volumes", name, min(extra)), "conflict", message, "Remove one of the two.")
