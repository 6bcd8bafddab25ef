"""A service's ports and volumes: their short syntax, and the clashes that Compose finds only at start."""

import ipaddress
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import normpath
from typing import Any

from toolcrib.modules.devops.compose_file import entries
from toolcrib.modules.devops.compose_shapes import NAME, invalid
from toolcrib.modules.devops.compose_variables import is_unknown

_PORT = re.compile(
    r"(?:(?:(?P<host_ip>\[[0-9a-fA-F:.]+\]|[0-9.]*|[0-9a-fA-F]*:[0-9a-fA-F:]+):)??(?P<published>[0-9-]*):)?"
    r"(?P<target>[0-9-]+)(?:/(?P<protocol>(?i:tcp|udp|sctp))?)?"
)
_DEFAULTED = re.compile(r"\$\{[A-Za-z_]\w*:?-([0-9.]+)\}", re.ASCII)
_PART = r"(?:[A-Za-z]:(?=\\|/[^:]*:/))?(?:\$\{[^{}]*\}|[^:])++"
_MOUNT = re.compile(rf"(?:(?P<source>{_PART}):)?(?P<target>(?:[A-Za-z]:(?=[\\/]))?{_PART})(?::(?P<flags>[^:]+))?")
_HOST_PATH = re.compile(r"[./~$]|[A-Za-z]:[\\/]|\\\\")
_MOUNT_FLAGS = re.compile(r"ro|rw|z|Z|U|nocopy|cached|delegated|consistent|r?(?:shared|slave|private)")
_PORT_CHARS = 200
_MOST_OVERLAPS = 1000


@dataclass(frozen=True)
class Published:
    service: str
    address: str  # empty for every address
    protocol: str
    ports: range  # empty if the engine picks one
    targets: range


def port_of(name: str, port: Any) -> Published | None:
    """None if too much of it depends on variables."""
    where = f"{name}.ports"
    if not isinstance(port, dict | str | int) or isinstance(port, bool):
        return None
    if not isinstance(port, dict):
        text = str(port)[:_PORT_CHARS]
        if is_unknown(port):  # `${PORT}:5432` still says that it is open on every address
            text = re.sub(r"^\$\{?\w+[^:]*:(?=[0-9]+$)", "", text)
        if not (match := _PORT.fullmatch(text)):
            if is_unknown(port):
                return None
            hint = ". A variable needs `interpolate` and a default, as in ${PORT:-8080}" * ("$" in text)
            raise invalid(where, f"has {text[:80]!r}; write [ADDRESS:]HOST:CONTAINER[/udp], as in 8080:80{hint}")
        port = match.groupdict()
    if "target" not in port or any(is_unknown(port.get(key)) for key in ("target", "host_ip")):
        return None
    targets, given = _range(str(port["target"]), where), port.get("published")
    ports = range(0) if given in (None, "", "0", 0) or is_unknown(given) else _range(str(given), where)
    if ports and len(targets) not in (1, len(ports)):
        raise invalid(where, f"maps {len(ports)} host ports to {len(targets)} container ports")
    return Published(
        name, _address(port.get("host_ip"), where), str(port.get("protocol") or "tcp").lower(), ports, targets
    )


def published_ports(name: str, service: dict[str, Any], interpolate: bool) -> Iterator[Published]:
    for port in service.get("ports", ()):
        if interpolate and "$" in json.dumps(port):
            port = json.loads(_DEFAULTED.sub(r"\1", json.dumps(port)))
            if "${" in json.dumps(port):
                continue
        if (found := port_of(name, port)) and found.ports:
            replicas = service.get("deploy", {}).get("replicas", 1)
            if isinstance(replicas, int) and replicas > len(found.ports) // len(found.targets):
                raise invalid(
                    f"{name}.ports", f"would clash: {replicas} replicas can't share host port {found.ports[0]}"
                )
            yield found


def _range(text: str, where: str) -> range:
    match = re.fullmatch(r"([0-9]{1,5})(?:-([0-9]{1,5}))?", text)
    if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]) <= 65535:
        raise invalid(where, f"has the port {text[:80]!r}; ports run from 1 to 65535")
    return range(int(match[1]), int(match[2] or match[1]) + 1)


def _address(text: str | None, where: str) -> str:
    try:
        address = ipaddress.ip_address(str(text or "0.0.0.0").strip("[]"))
    except ValueError as problem:
        raise invalid(where, f"has {str(text)[:80]!r} where an IP address belongs") from problem
    return str(address) if text else ""


def clashes(published: list[Published], services: dict[str, Any]) -> Iterator[tuple[Published, Published]]:
    """Each port that an earlier one holds already, after that one."""
    open_ranges: dict[str, list[Published]] = defaultdict(list)
    for port in sorted((each for each in published if each.ports), key=lambda port: port.ports.start):
        earlier = [other for other in open_ranges[port.protocol][-_MOST_OVERLAPS:] if port.ports.start in other.ports]
        for other in earlier:
            if _share_address(port.address, other.address) and run_together(port.service, other.service, services):
                yield other, port
                break
        open_ranges[port.protocol] = [*earlier, port]


def _share_address(first: str, second: str) -> bool:
    same_family = (":" in first) == (":" in second)
    return not first or not second or first == second or (same_family and bool({first, second} & {"0.0.0.0", "::"}))


def profiles(service: dict[str, Any]) -> set[str]:
    return {str(name) for _, name in entries(service.get("profiles"))}


def run_together(first: str, second: str, services: dict[str, Any]) -> bool:
    one, other = profiles(services[first]), profiles(services[second])
    return not one or not other or bool(one & other)


def named_volumes(name: str, service: dict[str, Any]) -> Iterator[str]:
    """Check a service's mounts, and give the volumes that the file must declare."""
    where, targets = f"{name}.volumes", set()
    for mount in service.get("volumes", ()):
        fields = mount if isinstance(mount, dict) else _short_mount(mount, where)
        source = fields.get("source")
        kind = fields.setdefault("type", "bind" if source and _HOST_PATH.match(source) else "volume")
        if (target := normpath(fields["target"])) in targets:
            raise invalid(where, f"mounts two things at {target[:200]}")
        targets.add(target)
        if kind == "bind" and not source:
            raise invalid(where, "has a bind mount without a source")
        if kind == "volume" and source and "${" not in source:
            if not NAME.fullmatch(source) or len(source) < 2:
                raise invalid(where, f"has the source {source[:80]!r}: no volume's name, nor a host path (./, / or ~/)")
            yield source


def mount_of(mount: Any) -> dict[str, Any] | None:
    """In the long form. None if it is malformed, and empty if it can't be told."""
    if not isinstance(mount, str):
        return mount if isinstance(mount, dict) else {}
    if not (match := _MOUNT.fullmatch(mount)):
        return {} if is_unknown(mount) else None
    source = match["source"] or ""
    return match.groupdict() | {"type": "bind" if _HOST_PATH.match(source) or "$" in source else "volume"}


def _short_mount(mount: str, where: str) -> dict[str, Any]:
    fields = mount_of(mount)
    flags = (fields and fields["flags"]) or "rw"
    if not (
        fields
        and re.match(r"[/$\\]|[A-Za-z]:", fields["target"])
        and all(map(_MOUNT_FLAGS.fullmatch, flags.split(",")))
    ):
        raise invalid(
            where,
            f"has {mount[:200]!r}; write SOURCE:/target[:ro], or {{source, target}} for a path with a colon",
        )
    return fields
