"""Works out why a container can't use a mounted folder."""

import shlex
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import QUERY_CHARS
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.devops.engines import engine_named, mentions_podman
from toolcrib.modules.devops.identities import (
    Identity,
    container_identity,
    first_subordinate_id,
    host_identity,
    rootless_identity,
)
from toolcrib.modules.devops.log_rules import diagnose
from toolcrib.modules.devops.mount_facts import MountFacts, read_facts

_USUAL_FIRST_ID = 100_000
_SUBORDINATE_IDS = 65_536
_CONTAINER_LABELS = ("container_file_t", "container_ro_file_t", "svirt_sandbox_file_t")


@dataclass(frozen=True)
class _Mapping:
    """How one kind of engine shows the container's user to the host."""

    engine: str
    inside: Identity
    outside: Identity
    host: Identity | None = None  # the user who runs a rootless engine
    first: Identity | None = None  # the start of that user's subordinate ids

    def maps(self, owner: Identity) -> bool:
        """A rootless container's root is root only over ids that its namespace maps."""
        if not (self.host and self.first):
            return True
        pairs = ((owner.uid, self.host.uid, self.first.uid), (owner.gid, self.host.gid, self.first.gid))
        return all(id_ == own or 0 <= id_ - first < _SUBORDINATE_IDS for id_, own, first in pairs)


@tool()
def read_devops_permissions_analyze(
    ctx: ReadContext,
    mount_path: Annotated[str, Arg("The mounted folder or file, on the host", max_length=4096)] = "",
    container_user: Annotated[str, Arg("UID or UID:GID in the container", max_length=200)] = "",
    host_user: Annotated[str, Arg("Who runs the engine: name, UID or UID:GID; by default, you", max_length=200)] = "",
    error_symptom: Annotated[str, Arg("The error message", max_length=QUERY_CHARS)] = "",
    runtime: Annotated[
        str, Arg("docker, podman, rootless docker or rootful podman; both kinds if left out", max_length=100)
    ] = "",
) -> Result:
    """Explain why a container can't read or write a bind mount, from the path's real owner, mode and SELinux
    label and from rootless id mapping. Gives each finding with its fix; changes nothing."""
    if not (mount_path or container_user or host_user or error_symptom):
        raise ToolError("invalid_arguments", "Give mount_path and container_user, or at least error_symptom.")
    facts = _facts(ctx, mount_path) if mount_path else None
    host = host_identity(host_user)
    inside = container_identity(container_user or "0")
    if not container_user:
        ctx.notice("No container_user was given, so root is assumed.")
    if inside is None:
        ctx.notice(f"Only the image knows the ids of {container_user}: pass what `id` prints in the container.")
    mappings = list(_mappings(ctx, _engines(runtime, error_symptom), inside, host)) if inside else []
    path = shlex.quote(str(facts.path) if facts else mount_path or "PATH")

    findings = list(_path_findings(facts, path)) if facts else []
    access = []
    for mapping in mappings:
        is_root = bool(facts and mapping.inside.uid == 0 and mapping.maps(facts.owner))
        read, write = facts.access(mapping.outside, is_root) if facts else (None, None)
        ids = {"host_uid": mapping.outside.uid, "host_gid": mapping.outside.gid}
        access.append({"engine": mapping.engine, **ids, "can_read": read, "can_write": write})
        if facts and not (read and (write or facts.read_only)):
            cause = (
                f"the container's {mapping.inside} is {mapping.outside} on the host, and can't "
                f"{'write to' if read else 'read'} a path of {facts.owner} with mode {facts.mode & 0o7777:04o}."
            )
            findings.append(_mismatch(mapping, cause, facts.owner, path, facts.mode))
        elif not facts and host and host_user and container_user and mapping.outside.uid not in (0, host.uid):
            cause = (
                f"the container's {mapping.inside} is {mapping.outside} on the host, a mismatch with the host "
                f"user {host}. If that user owns the folder, the container is not its owner."
            )
            findings.append(_mismatch(mapping, cause, host, path, None))
    for diagnosis in diagnose("permissions.toml", error_symptom):
        if not (findings and diagnosis.rule.get("last_resort")):
            findings.append({"finding": diagnosis.rule["cause"], "fix": diagnosis.rule["fix"], "based_on": "symptom"})
    if facts and access and all(each["can_write"] for each in access):
        ctx.notice("The owner and mode of this path allow reading and writing. Files inside it were not examined.")
    elif not findings:
        ctx.notice("No rule matches what was given.")
    return {"path": facts and _described(facts), "access": access, "findings": findings}


def _facts(ctx: ReadContext, mount_path: str) -> MountFacts | None:
    try:
        facts = read_facts(ctx.files.resolve(mount_path))
    except ToolError as problem:
        if problem.code == "invalid_arguments":
            raise
        ctx.notice(f"The real owner and mode were not read: {problem.message}")
        return None
    if facts.has_acl:
        ctx.notice("The path has an ACL, which may allow more or less than its mode says: see `getfacl`.")
    return facts


def _described(facts: MountFacts) -> Result:
    return {
        "resolved": str(facts.path),
        "uid": facts.owner.uid,
        "gid": facts.owner.gid,
        "mode": f"{facts.mode & 0o7777:04o}",
        "permissions": stat.filemode(facts.mode),
        "selinux_label": facts.selinux_label,
    }


def _engines(runtime: str, symptom: str) -> list[str]:
    words = (runtime or symptom).lower()
    if not runtime and not mentions_podman(words) and "rootless" not in words:
        return ["rootful docker", "rootless podman"]
    engine = "podman" if mentions_podman(words) or "docker" not in words else "docker"
    if runtime and words.strip() not in ("rootless", "rootful"):
        engine = engine_named(runtime)
    rootless = "rootless" in words or (engine == "podman" and "rootful" not in words)
    return [f"{'rootless' if rootless else 'rootful'} {engine}"]


def _mappings(ctx: ReadContext, engines: list[str], inside: Identity, host: Identity | None) -> Iterator[_Mapping]:
    for engine in engines:
        if engine.startswith("rootful"):
            yield _Mapping(engine, inside, inside)
        elif host and host.uid:
            first = _first_ids(ctx, host, look=len(engines) == 1)
            yield _Mapping(engine, inside, rootless_identity(inside, host, first), host, first)
        elif len(engines) == 1:
            ctx.notice("A rootless mapping needs host_user as the UID:GID of a user other than root; none is applied.")
            yield _Mapping(engine.replace("rootless", "rootful"), inside, inside)


def _first_ids(ctx: ReadContext, host: Identity, look: bool) -> Identity:
    # The tables lie outside the project, so they are read only when a rootless engine was asked about.
    with suppress(ToolError):
        tables = [ctx.files.read_text(name) if look else "" for name in ("/etc/subuid", "/etc/subgid")]
        uid, gid = (first_subordinate_id(table, host) for table in tables)
        if uid and gid:
            return Identity(uid, gid)
    ctx.notice(f"The rootless ids assume that the user's range in /etc/subuid starts at {_USUAL_FIRST_ID}.")
    return Identity(_USUAL_FIRST_ID, _USUAL_FIRST_ID)


def _path_findings(facts: MountFacts, path: str) -> Iterator[Result]:
    label = facts.selinux_label
    if facts.read_only:
        yield _finding("The host's file system is mounted read-only.", f"See `findmnt -T {path}`, and remount it.")
    if label and not any(kind in label for kind in _CONTAINER_LABELS):
        yield _finding(
            f"The SELinux label {label} keeps containers out while SELinux is enforcing.",
            "Add `:z` (shared) or `:Z` (private) to the mount. Never relabel a home or system folder.",
        )
    if facts.mode & stat.S_IWOTH and not facts.mode & stat.S_ISVTX:
        yield _finding("Every user of the host can write here.", f"Set the right owner, then `chmod o-w {path}`.")


def _finding(finding: str, fix: str, based_on: str = "path") -> Result:
    return {"finding": finding, "fix": fix, "based_on": based_on}


def _mismatch(mapping: _Mapping, cause: str, owner: Identity, path: str, mode: int | None) -> Result:
    inside = mapping.inside
    fixes = []
    if mapping.host is None and owner.uid not in (0, inside.uid):
        fixes.append(f"run as the owner, with `--user {owner}`")
    elif mapping.host and mapping.host.uid == owner.uid and inside.uid:
        keep_id = f"`--userns=keep-id:uid={inside.uid},gid={inside.gid}`"
        fixes.append(f"map yourself to that user, with {keep_id if 'podman' in mapping.engine else '`--user 0`'}")
    if mapping.outside.uid != owner.uid:
        own = mapping.engine == "rootless podman" and mapping.maps(owner)
        command = f"podman unshare chown -R {inside}" if own else f"sudo chown -R {mapping.outside}"
        fixes.append(f"if the folder is for this container alone, hand it over: `{command} {path}`")
    fix = ", or, ".join(fixes)
    if mode is not None and mode & (needed := 0o700 if stat.S_ISDIR(mode) else 0o600) != needed:
        fix = f"let the owner in with `chmod u+rwX {path}`" + (f"; then {fix}" if fix else "")
    return _finding(
        f"Under {mapping.engine}, {cause}", f"{fix[:1].upper()}{fix[1:]}.", "ids" if mode is None else "path"
    )
