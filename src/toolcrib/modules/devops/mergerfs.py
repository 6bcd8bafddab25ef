"""Writes the fstab line and the systemd mount unit of a mergerfs pool."""

import json
import re
import shlex
from contextlib import suppress
from itertools import permutations
from pathlib import PurePosixPath
from typing import Annotated, Any

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.inventory import did_you_mean
from toolcrib.core.shipped import load_data
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.devops.values import one_line

_BRANCH_MODE = re.compile(r"=(?:RW|RO|NC)(?:,[0-9]+[KMGT]?)?\Z")
_GLOB = re.compile(r"[*?\[{]")
_UNIT_NAME_CHARS = 255


@tool()
def read_devops_mergerfs_setup(
    ctx: ReadContext,
    source_paths: Annotated[
        list[str], Arg("The disks to pool; each may be a glob, and may end in =RO or =NC", max_length=200)
    ],
    mount_point: Annotated[str, Arg("Where the pool appears", max_length=4096)],
    policy: Annotated[str, Arg("Which disk gets a new file: epmfs, mfs, pfrd, lfs, ff, ...", max_length=50)] = "epmfs",
    options: Annotated[
        str, Arg("Mount options, such as minfreespace=50G,nofail; allow_other=false drops that one", max_length=4000)
    ] = "",
) -> Result:
    """Write the fstab line, the systemd mount unit and a trial command for a mergerfs pool. Nothing is saved."""
    facts = load_data("devops", "mergerfs.toml")
    policy = _policy(policy)
    pool = _path("mount_point", mount_point)
    if len(source_paths) == 1 and len(listed := re.split(r", ?(?=/)", source_paths[0], maxsplit=199)) > 1:
        ctx.notice(f"source_paths was one text, and was read as {len(listed)} paths.")
        source_paths = listed
    branches = [_branch(source) for source in source_paths]
    _check_apart([path for path, _ in branches], pool)
    source = ":".join(f"{path}{mode}" for path, mode in branches)
    mount_options = _options({"category.create": policy, **facts["defaults"]}, _given_options(options), ctx)

    # A glob names no one mount to wait for, and fstab's option syntax can't carry commas or quotes.
    waited_for = [str(path) for path, _ in branches if not _GLOB.search(str(path))]
    in_fstab = [path for path in waited_for if not re.search("""[,"'% ]""", path)]
    if len(in_fstab) < len(branches):
        ctx.notice("The fstab line can't wait for a source with a glob or special character: mount it first.")
    if len(waited_for) < len(branches):
        ctx.notice("mergerfs expands * ? [ and { in a source as a glob, once, when it mounts.")
    fstab_options = ",".join([mount_options, *(f"x-systemd.requires-mounts-for={path}" for path in in_fstab)])
    fields = (source, str(pool), "fuse.mergerfs", fstab_options, "0", "0")
    return {
        "fstab": " ".join(field.replace(" ", r"\040") for field in fields),
        "systemd_unit": _unit(source, pool, mount_options, waited_for),
        "unit_name": _unit_name(pool),
        "command": shlex.join(["mergerfs", "-o", mount_options, source, str(pool)]),
        "policy": f"{policy}: {facts['policies'][policy]}",
        "next_steps": [
            f"Create the mount point: `{shlex.join(['sudo', 'mkdir', '-p', str(pool)])}`.",
            "Use either the fstab line or the unit, which must be saved in /etc/systemd/system as unit_name.",
        ],
    }


def _policy(given: str) -> str:
    policies = load_data("devops", "mergerfs.toml")["policies"]
    if (policy := given.strip().lower()) not in policies:
        raise ToolError("invalid_arguments", f"policy {given!r} is not one of {', '.join(policies)}.")
    return policy


def _path(what: str, text: str) -> PurePosixPath:
    path = PurePosixPath(re.sub("^/+", "/", one_line(what, text)))
    if not path.is_absolute() or ".." in path.parts or len(path.parts) < 2:
        raise ToolError("invalid_arguments", f"{what} {text[:200]!r} must be an absolute path below /, without '..'.")
    if "\\" in text or str(path) != str(path).rstrip():
        raise ToolError(
            "invalid_arguments", f"{what} {text[:200]!r} has a backslash or ends in a space, which a unit can't hold."
        )
    return path


def _branch(source: str) -> tuple[PurePosixPath, str]:
    mode = found[0] if (found := _BRANCH_MODE.search(source)) else ""
    path = _path("The source", source.removesuffix(mode))
    if re.search("[:=]", str(path)):
        raise ToolError(
            "invalid_arguments",
            f"mergerfs would split the source {source[:200]!r} at ':' or '='. Give one path an item, and reach a "
            "path with those characters through a symbolic link.",
        )
    return path, mode


def _check_apart(sources: list[PurePosixPath], pool: PurePosixPath) -> None:
    if not sources:
        raise ToolError("invalid_arguments", "source_paths is empty: name at least one folder.")
    for outer, inner in permutations([f"{path}/" for path in (*sources, pool)], 2):
        if inner.startswith(outer):
            raise ToolError(
                "invalid_arguments", f"{inner} and {outer} overlap. The sources and the mount point must lie apart."
            )
    for source in sources:
        if _GLOB.search(str(source)) and pool.match(str(source)):
            raise ToolError("invalid_arguments", f"The glob {source} takes in the mount point {pool} itself.")


def _given_options(text: str) -> dict[str, Any]:
    """Callers also send a list or an object, which arrives as its JSON text."""
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(text), dict):
            return parsed
        if isinstance(parsed, list):
            text = ",".join(map(str, parsed))
    parts = (word.strip().partition("=") for word in text.split(",") if word.strip())
    return {name: {"": True, "true": True, "false": False}.get(value, value) for name, _, value in parts}


def _options(defaults: dict[str, Any], given: dict[str, Any], ctx: ReadContext) -> str:
    facts = load_data("devops", "mergerfs.toml")
    if given.get("category.create", defaults["category.create"]) != defaults["category.create"]:
        raise ToolError("invalid_arguments", "Give category.create as the argument `policy`.")
    words = []
    for name, value in (defaults | given).items():
        if value is None or (value is False and name in facts["switches"]):
            continue
        bare = value is True and name not in facts["settings"] and "." not in name.removeprefix("x-systemd.")
        word = name if bare else f"{name}={str(value).lower() if isinstance(value, bool) else value}"
        if not re.fullmatch(r"\w[\w.-]*(=[\w./:+|-]+)?", word, re.ASCII):
            raise ToolError(
                "invalid_arguments", f"The option {word[:100]!r} may hold only letters, digits and . / : + | - _."
            )
        known = facts["switches"] + facts["settings"]
        if name not in known and not name.startswith(("func.", "x-systemd.")):
            ctx.notice(f"The option {name} is not known here, and was not checked.{did_you_mean(name, known)}")
        words.append(word)
    return ",".join(words)


def _unit_name(pool: PurePosixPath) -> str:
    """systemd accepts a mount unit only under the escaped name of its path."""
    escaped = re.sub(rb"^\.|[^A-Za-z0-9:_./]", lambda found: b"\\x%02x" % found[0][0], str(pool)[1:].encode())
    name = escaped.decode().replace("/", "-") + ".mount"
    if len(name) > _UNIT_NAME_CHARS:
        raise ToolError("invalid_arguments", "mount_point is too long for the name of a systemd unit.")
    return name


def _unit(source: str, pool: PurePosixPath, options: str, waited_for: list[str]) -> str:
    quoted = ('"' + path.replace('"', '\\"') + '"' for path in waited_for)
    lines = [
        "[Unit]",
        "Description=mergerfs pool",
        *(f"RequiresMountsFor={path}" for path in quoted),
        "",
        "[Mount]",
        f"What={source}",
        f"Where={pool}",
        "Type=fuse.mergerfs",
        f"Options={options}",
        "",
        "[Install]",
        "WantedBy=multi-user.target",
    ]
    return "\n".join(lines).replace("%", "%%") + "\n"
