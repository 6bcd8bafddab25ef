"""Compares the files that a record names, however their paths were spelled. Nothing is opened."""

import os
import posixpath
import re
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from toolcrib.core.caller import Caller

_DRIVE = re.compile(r"[A-Za-z]:/")


def project_path(spelled: str, caller: Caller) -> str:
    """With forward slashes, and from the project's root if it lies inside."""
    path = spelled.strip().replace("\\", "/").replace("\0", "")
    if caller.root and caller.start and path.startswith("../"):
        path = f"{caller.start.as_posix()}/{path}"
    path = posixpath.normpath(path)
    if caller.laptop and (root := caller.folder.replace("\\", "/").rstrip("/")):
        return path.removeprefix(f"{root}/")
    if caller.root is None or not _is_absolute(path):
        return path
    if path.startswith(root := f"{caller.root.as_posix()}/"):
        return path.removeprefix(root)
    # The root may be spelled through a link, or in another case. Looking at a network path would connect to it.
    with suppress(ValueError, OSError, RuntimeError):
        if Path(path).is_absolute() and not path.startswith("//") and _may_be_here(path):
            return Path(path).resolve().relative_to(caller.root.resolve()).as_posix()
    return path


def concerns(named: str, asked: str, caller: Caller) -> bool:
    """Whether one is the other or its folder, or `named` is a glob over `asked`. Both are project paths."""
    named, asked = named.casefold(), asked.casefold()
    if any(_within(named, each) or _within(each, named) for each in _readings(asked, caller)):
        return True
    if "*" in named:
        return fnmatchcase(asked, named) or fnmatchcase(asked, named.replace("**/", ""))
    # A bare name stands for that file in any folder, and a path from another machine for its tail.
    return any(
        longer.endswith(f"/{shorter}") and (_is_absolute(longer) or (shorter == asked and "/" not in asked))
        for longer, shorter in ((named, asked), (asked, named))
        if not (longer == asked and caller.folder)
    )


def is_inside(path: str) -> bool:
    """Whether a project path lies under the root."""
    return not (_is_absolute(path) or path in (".", "..") or path.startswith(("../", "~")))


def _may_be_here(absolute: str) -> bool:
    """Most paths in a pasted log are another machine's. A look at their first folders spares resolving each part."""
    return os.path.lexists("/".join(absolute.split("/")[:-1][:3]) or "/")


def _readings(asked: str, caller: Caller) -> list[str]:
    """A relative path may start at the root, or at the folder that the caller is in."""
    if caller.root and caller.start and caller.start.is_relative_to(caller.root) and not _is_absolute(asked):
        folder = caller.start.relative_to(caller.root).as_posix().casefold()
        return [asked, posixpath.normpath(f"{folder}/{asked}")]
    return [asked]


def _within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(f"{folder}/") or (folder == "." and not _is_absolute(path))


def _is_absolute(path: str) -> bool:
    return path.startswith("/") or bool(_DRIVE.match(path))
