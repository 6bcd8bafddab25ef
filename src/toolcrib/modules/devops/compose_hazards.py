"""What `docker compose config` lets through, and then fails, leaks or lies open."""

import ipaddress
import re
from collections.abc import Iterator
from typing import Any

from toolcrib.modules.devops.compose_bindings import Published, clashes, mount_of
from toolcrib.modules.devops.compose_consistency import bindings, is_set, replicas, services_of
from toolcrib.modules.devops.compose_file import Place, Problem, entries, mapping, named
from toolcrib.modules.devops.compose_shapes import shell_operator
from toolcrib.modules.devops.compose_spec import Problems, spec
from toolcrib.modules.devops.compose_variables import Filled, is_unknown
from toolcrib.modules.devops.dockerfile_checks import base_fault, known
from toolcrib.store.secrets import secret_kinds

_SECRET_FIX = "Write ${NAME} and keep the value in an uncommitted .env, or use `secrets:`. Rotate it if it was pushed."
_URL_PASSWORD = re.compile(r"://[^\s/:@]{0,100}:[^\s@$/][^\s@$]{0,200}@")
_PASSWORD_FLAG = re.compile(r"--(?:requirepass|masterauth|[\w-]{0,30}password)[= ]+[\"']?[^\s$\"'-]")
_NO_PASSWORD = re.compile(r"\w*(?:ALLOW_EMPTY_(?:ROOT_)?PASSWORD=(?:yes|true|1)|HOST_AUTH_METHOD=trust)", re.IGNORECASE)
_DEFAULT = re.compile(r"\$\{\w+:?-([^${}]*)\}")
_VARIABLES = re.compile(r"\$\$|\$\{?([A-Za-z_]\w*)")


def hazards(project: dict[str, Any]) -> Problems:
    services = services_of(project)
    places: dict[int, Place] = {}
    published: list[Published] = []
    for name, service in services.items():
        own = {place: found for place, found in bindings(name, service) if isinstance(found, Published)}
        places |= {id(port): place for place, port in own.items()}
        published += [] if service.get("network_mode") == "host" else dict.fromkeys(own.values())
        yield from _ports(name, service, own)
        yield from _secrets(name, service)
        yield from _dollars(name, service)
        yield from _others(name, service, services)
    for first, second in clashes(published, services):
        message = f"Host port {max(first.ports.start, second.ports.start)}/{first.protocol} is published twice: "
        message += f"by {first.service} and by {second.service}. The second to start fails."
        yield Problem(places[id(second)], "port-clash", message, "Give one of them another host port.", "high")
    if "version" in project:
        yield Problem(
            ("version",), "obsolete-version", "Compose ignores `version`, with a warning.", "Remove it.", "low"
        )


def _variables(service: dict[str, Any], *keys: str) -> Iterator[tuple[Place, str, Any]]:
    given = mapping(service, *keys[:-1]).get(keys[-1])
    if isinstance(given, dict):
        yield from (((*keys, name), name, value) for name, value in given.items())
    for at, item in enumerate(given) if isinstance(given, list) else ():
        if isinstance(item, str):
            name, _, value = _written(item).partition("=")
            yield (*keys, at), name, value


def _written(value: Any) -> str:
    return value.written if isinstance(value, Filled) else "" if value is None else str(value)


def _ports(name: str, service: dict[str, Any], published: dict[Place, Published]) -> Problems:
    facts, image = spec()["databases"], re.sub(r"[:@][^/]*$", "", str(service.get("image", ""))[:300])
    is_database = re.search(rf"(?:^|/)(?:{facts['images']})$", image)
    settings = (f"{key}={value}" for _, key, value in _variables(service, "environment"))
    unlocked = ", and it asks for no password" * any(map(_NO_PASSWORD.fullmatch, settings))
    if service.get("network_mode") == "host":
        if published:
            message = f"{name} uses the host's network, so its ports are ignored."
            yield Problem(("services", name, "ports"), "ports-ignored", message, "Remove one of the two.", "medium")
        if is_database:
            message = f"The database {name} uses the host's network, so it may listen on every address{unlocked}."
            fix = "Use a network of the project, or have it listen on 127.0.0.1."
            yield Problem(("services", name, "network_mode"), "database-exposed", message, fix, "high")
        return
    for place, port in published.items():
        is_open = not port.address or ipaddress.ip_address(port.address).is_unspecified
        if is_open and (is_database or any(each in port.targets for each in facts["ports"])):
            message = (
                f"The database {name} is published on every address of the host, past a firewall such as ufw{unlocked}."
            )
            host = port.ports.start if port.ports else port.targets.start
            fix = f'Write "127.0.0.1:{host}:{port.targets.start}", or remove it: other services need no published port.'
            yield Problem(place, "database-exposed", message, fix, "critical" if unlocked else "high")
        if port.ports and replicas(service) > len(port.ports) // len(port.targets):
            message = f"{replicas(service)} replicas of {name} can't share host port {port.ports.start}."
            yield Problem(place, "port-clash", message, "Give a range of host ports, or only the container's.", "high")


def _secrets(name: str, service: dict[str, Any]) -> Problems:
    for place, key, value in (*_variables(service, "environment"), *_variables(service, "build", "args")):
        text = _DEFAULT.sub(r"\1", _written(value))  # a default is as plain as a value
        is_literal = (
            text and not re.search(r"\$\{|^[\"']?\$[A-Za-z_]", text) and not known("harmless_value").fullmatch(text)
        )
        if (is_literal and known("secret_name").search(key[-100:])) or _holds_secret(text):
            message = f"{name} has the secret {key[:80]} in plain text."
            yield Problem(
                ("services", name, *place), "plaintext-secret", message, _SECRET_FIX.replace("NAME", key[:80]), "high"
            )
    for keys in (("command",), ("entrypoint",), ("healthcheck", "test")):
        line = " ".join(_written(word) for _, word in entries(mapping(service, *keys[:-1]).get(keys[-1])))
        if _PASSWORD_FLAG.search(line) or _holds_secret(line):
            message = f"{name}.{'.'.join(keys)} holds a secret in plain text."
            yield Problem(("services", name, *keys), "plaintext-secret", message, _SECRET_FIX, "high")


def _holds_secret(text: str) -> bool:
    return bool(_URL_PASSWORD.search(text) or ("$" not in text and secret_kinds(text) - {"password", "token"}))


def _dollars(name: str, service: dict[str, Any]) -> Problems:
    own = {key: _written(value) for _, key, value in _variables(service, "environment")}
    for place, key, value in _variables(service, "environment"):
        if re.search(r"[\w!#%&*.^]\$[A-Za-z]*[a-z]", _written(value).replace("$$", "")):
            message = f"Compose takes the $ in {name}'s {key[:80]} for a variable, and drops what follows it."
            yield Problem(
                ("services", name, *place), "unescaped-dollar", message, "Write $$ for a dollar sign.", "medium"
            )
    for keys in (("command",), ("entrypoint",), ("healthcheck", "test")):
        for _, word in entries(mapping(service, *keys[:-1]).get(keys[-1])):
            for used in _VARIABLES.findall(_written(word)):
                if own.get(used) and "$" not in own[used]:
                    message = f"${used} is filled in from the host's environment, not from that of {name}."
                    yield Problem(("services", name, *keys), "unescaped-dollar", message, f"Write $${used}.", "medium")


def _others(name: str, service: dict[str, Any], services: dict[str, dict[str, Any]]) -> Problems:
    here = ("services", name)
    for key in ("command", "entrypoint"):
        if isinstance(service.get(key), str) and (
            operator := shell_operator(re.sub(r"\$\{[^{}]*\}", "", service[key]))
        ):
            message = f"Compose runs no shell, and drops {name}'s {key} from {operator} on."
            yield Problem((*here, key), "shell-operator", message, 'Write ["sh", "-c", "…"].', "high")
    if is_set(service.get("privileged")):
        message = f"{name} is privileged, which gives it root on the host."
        yield Problem(
            (*here, "privileged"), "privileged", message, "Use `cap_add` and `devices` for what it needs.", "medium"
        )
    for at, mount in entries(service.get("volumes")):
        if re.search(r"/(?:docker|podman)\.sock$", str((mount_of(mount) or {}).get("source"))):
            message = f"{name} mounts the engine's socket, which gives it root on the host even when read-only."
            yield Problem(
                (*here, "volumes", at), "engine-socket", message, "Put a socket proxy between them.", "medium"
            )
    image = service.get("image")
    if (
        isinstance(image, str)
        and image
        and "build" not in service
        and not is_unknown(image)
        and (fault := base_fault(image))
    ):
        is_retired = fault == "retired-base"
        message = f"{named((*here, 'image'))} {'is past its end of life' if is_retired else 'names no version'}."
        fix = "Name a supported release in the tag."
        yield Problem((*here, "image"), fault.replace("base", "image"), message, fix, "medium" if is_retired else "low")
    for other, terms in mapping(service, "depends_on").items():
        if (
            mapping(terms).get("condition") == "service_healthy"
            and other in services
            and "healthcheck" not in services[other]
        ):
            message = f"{name} waits for {other} to be healthy, which fails unless its image has a HEALTHCHECK."
            yield Problem(
                (*here, "depends_on", other), "no-healthcheck", message, f"Give {other} a `healthcheck:`.", "medium"
            )
