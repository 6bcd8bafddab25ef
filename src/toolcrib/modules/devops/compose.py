"""Builds a compose file from a list of services, and refuses one that would not start."""

import json
from collections.abc import Iterator
from typing import Annotated, Any

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.devops.compose_bindings import clashes, named_volumes, published_ports
from toolcrib.modules.devops.compose_consistency import inconsistencies
from toolcrib.modules.devops.compose_file import ComposeFile
from toolcrib.modules.devops.compose_input import Services, read_input
from toolcrib.modules.devops.compose_shapes import VARIABLE, invalid, shaped
from toolcrib.modules.devops.compose_spec import check_shape
from toolcrib.modules.devops.compose_yaml import render
from toolcrib.modules.devops.engines import engine_named

_INPUT_CHARS = 200_000
_MOST_PORTS = 1000


@tool()
def read_devops_compose_generator(
    ctx: ReadContext,
    services: Annotated[
        list[dict[str, Any]],
        Arg(
            "Each has a name, and Compose's own keys: image or build, ports, volumes, environment, depends_on, ...",
            max_length=200,
        ),
    ],
    networks: Annotated[
        list[str] | None, Arg("Each a name, or {name, driver, internal, external}", max_length=100)
    ] = None,
    runtime: Annotated[str, Arg("docker or podman", max_length=100)] = "docker",
    secrets: Annotated[dict[str, str] | None, Arg("Each secret's name, and the file that holds it")] = None,
    interpolate: Annotated[bool, Arg("Leave ${NAME} for Compose to fill in; otherwise every $ is literal")] = False,
    top_level: Annotated[dict[str, Any] | None, Arg("Other top-level keys, such as configs, volumes or name")] = None,
) -> Result:
    """Write a compose.yaml, with its named volumes declared. Port clashes, dangling references, dependency
    cycles and misspelt keys are refused. Nothing is saved."""
    given = json.dumps([services, secrets, top_level], ensure_ascii=False)
    if len(given) > _INPUT_CHARS:
        raise ToolError("too_large", f"The services take {len(given):,} characters; the limit is {_INPUT_CHARS:,}.")
    engine = engine_named(runtime or "docker")
    by_name, rest = read_input(services, networks or [], top_level or {}, ctx.notice)
    declared = rest["networks"]
    rest["secrets"] = rest.get("secrets", {}) | {
        shaped("name", name, "secrets"): {"file": shaped("text", file, f"secrets.{name}")}
        for name, file in (secrets or {}).items()
    }
    published = [port for name, service in by_name.items() for port in published_ports(name, service, interpolate)]
    if len(published) > _MOST_PORTS:
        raise ToolError("too_large", f"{len(published):,} port mappings are published; the limit is {_MOST_PORTS:,}.")
    for first, second in clashes(published, by_name):
        problem = f"clashes: both {first.service} and {second.service} publish it. Give one another host port"
        raise invalid(f"Host port {second.ports.start}/{second.protocol}", problem)
    volumes = [volume for name, service in by_name.items() for volume in named_volumes(name, service)]

    if declared and not any(service.get("networks") for service in by_name.values()):
        for service in by_name.values():
            if "network_mode" not in service:
                service["networks"] = {network: {} for network in declared}
    rest["volumes"] = {name: {} for name in volumes} | rest.get("volumes", {})
    _refuse_faults(_written(by_name, rest, interpolate))
    for notice in _cautions(by_name):
        ctx.notice(notice)
    if not interpolate and (variable := VARIABLE.search(given)):
        ctx.notice(f"{variable[0]} was kept as literal text ($$). Set interpolate for Compose to fill it in.")
    if engine == "podman":
        _adapt_to_podman(by_name, ctx)
        if low := sorted({port.ports.start for port in published if port.ports.start < 1024}):
            ctx.notice(f"Rootless Podman can't publish ports below 1024 by default: {', '.join(map(str, low))}.")

    return {"compose": _written(by_name, rest, interpolate), "start": f"{engine} compose up -d"}


def _written(services: Services, rest: dict[str, Any], interpolate: bool) -> str:
    document = {"name": None, "services": {name: _shortened(service) for name, service in services.items()}}
    document |= dict.fromkeys(("networks", "volumes", "secrets")) | rest
    return render({key: part for key, part in document.items() if part}, interpolate)


def _refuse_faults(text: str) -> None:
    """By reading the file back, as the check of an existing one does."""
    file = ComposeFile.read(text)
    is_whole = "include" not in file.content
    problems = [*file.problems, *check_shape("file", file.content, ())] or inconsistencies(file.content, is_whole)
    for problem in problems:
        if problem.severity in ("error", "high"):
            raise ToolError("invalid_arguments", f"{problem.message} {problem.fix}")


def _cautions(services: Services) -> Iterator[str]:
    for name, service in services.items():
        if "env_file" in service:
            yield "Each env_file must exist beside the compose file before Compose will read it."
        if any(isinstance(port, str) and port.isdigit() for port in service.get("ports", ())):
            yield f"{name} has a port with no host side, so the engine picks one. Write 8080:80 to choose it."
        if service.get("network_mode") == "host" and service.get("ports"):
            yield f"{name} uses the host's network, so its ports are ignored."
        for other, terms in service.get("depends_on", {}).items():
            if other not in services:  # it is in an included file
                continue
            if terms.get("condition") == "service_healthy" and "healthcheck" not in services[other]:
                yield f"{name} waits for {other} to be healthy, which works only if its image has a HEALTHCHECK."
            one, two = (set(each.get("networks") or ["default"]) for each in (service, services[other]))
            if not one & two:
                yield f"{name} depends on {other}, but they share no network."


def _adapt_to_podman(services: Services, ctx: ReadContext) -> None:
    for service in services.values():
        first, slash, _ = service.get("image", "").partition("/")
        has_registry = first.startswith("$") or (slash and ("." in first or ":" in first or first == "localhost"))
        if "image" in service and "build" not in service and not has_registry:
            service["image"] = f"docker.io/{'' if slash else 'library/'}{service['image']}"
            ctx.notice("Short image names got docker.io in front, as Podman assumes no registry.")
        if any(isinstance(mount, str) and mount[0] in "./~" for mount in service.get("volumes", ())):
            ctx.notice("On an SELinux host, a bind mount needs :z (shared) or :Z (private) at its end.")


def _shortened(service: dict[str, Any]) -> dict[str, Any]:
    """Names without settings go back to being a plain list."""
    short: dict[str, Any] = {key: list(service[key]) for key in ("depends_on", "networks") if key in service}
    if any(service.get("depends_on", {}).values()):
        short["depends_on"] = {
            name: {"condition": "service_started"} | terms for name, terms in service["depends_on"].items()
        }
    if any(service.get("networks", {}).values()):
        del short["networks"]
    return service | short
