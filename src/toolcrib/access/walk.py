"""Listing the files under a folder that git would track and the gate admits. It needs no git."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from toolcrib.access.files import Files, is_credential_file
from toolcrib.access.reach import Reach
from toolcrib.core.errors import ToolError

MAX_ENTRIES = 500_000
_NEVER_ENTERED = {".git", ".hg", ".svn", ".jj", "node_modules", "__pycache__"}
_IGNORE_FILE_BYTES = 1_000_000
_Rules = tuple[tuple[str, str], ...]  # each ignore file's folder and text, outermost first


@dataclass(frozen=True)
class ListedFile:
    path: str
    name: str  # relative to the project, if it lies inside
    size: int
    changed_ns: int
    stamp: tuple[int, ...]  # differs after any edit that the file system's clock can tell apart

    def read_bytes(self) -> bytes:
        with Path(self.path).open("rb") as file:
            return file.read(self.size)


@dataclass
class Listing:
    files: list[ListedFile] = field(default_factory=list)
    left_out: list[tuple[str, str]] = field(default_factory=list)  # a name and the reason


def list_files(reach: Reach, name: str, wanted: Callable[[str], bool]) -> Listing:
    """The files whose names are `wanted`, by path. Links are not followed, so none can lead past the gate."""
    start = Files(reach).resolve(name)
    if not os.access(start, os.F_OK):  # Path.exists raises on a name that is too long
        raise ToolError("not_found", f"There is no file or folder {str(start)[:300]}.")
    root = reach.caller.root or start
    prefix = root.as_posix().rstrip("/") + "/"
    listing = Listing()

    def add(path: str, facts: os.stat_result) -> None:
        stamp = (facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns, facts.st_ino)
        listing.files.append(ListedFile(path, path.removeprefix(prefix), facts.st_size, max(stamp[1:3]), stamp))

    if not start.is_dir():
        if start.is_file() and wanted(start.name):
            add(start.as_posix(), start.stat())
        return listing
    pending, seen = [(start.as_posix().rstrip("/") + "/", _rules_above(start, root))], 0
    while pending:
        reach.check_cancelled()
        folder, rules = pending.pop()
        try:
            with os.scandir(folder) as scan:
                entries = {entry.name: entry for entry in scan}
        except OSError:
            listing.left_out.append((folder.removeprefix(prefix), "can't be read"))
            continue
        if "pyvenv.cfg" in entries and seen:
            continue
        if (seen := seen + len(entries)) > MAX_ENTRIES:
            raise ToolError("too_large", f"{start} holds over {MAX_ENTRIES:,} entries. Name a folder inside it.")
        if ".git" in entries or ".gitignore" in entries:
            rules = (*(() if ".git" in entries else rules), *_rules_in(Path(folder)))
        names = tuple(
            f"{name}/" if is_folder else name
            for name, entry in entries.items()
            if (is_folder := entry.is_dir(follow_symlinks=False))
            or entry.is_file(follow_symlinks=False)
            or entry.is_symlink()
        )
        for kept, is_credential in _sift(folder, names, rules, wanted):
            if is_credential:
                listing.left_out.append(((folder + kept).removeprefix(prefix), "credential files"))
            elif kept.endswith("/"):
                pending.append((folder + kept, rules))
            elif entries[kept].is_symlink():
                listing.left_out.append(((folder + kept).removeprefix(prefix), "links"))
            else:
                try:
                    add(folder + kept, entries[kept].stat(follow_symlinks=False))
                except OSError:
                    listing.left_out.append(((folder + kept).removeprefix(prefix), "can't be read"))
    listing.files.sort(key=lambda file: file.path)
    return listing


@lru_cache(maxsize=8192)
def _sift(folder: str, names: tuple[str, ...], rules: _Rules, wanted: Callable[[str], bool]) -> list[tuple[str, bool]]:
    """A folder's names that are not ignored, each with whether it is a credential file. Matching is most of a walk."""
    return [
        (name, not name.endswith("/") and is_credential_file(Path(folder + name)))
        for name in names
        if (name[:-1] not in _NEVER_ENTERED if name.endswith("/") else wanted(name))
        and not _is_ignored(folder + name, rules)
    ]


def _is_ignored(path: str, rules: _Rules) -> bool:
    for folder, text in reversed(rules):
        if (verdict := _compiled(text).check_file(path.removeprefix(folder)).include) is not None:
            return verdict
    return False


@lru_cache(maxsize=512)
def _compiled(text: str) -> GitIgnoreSpec:
    patterns: list[GitIgnoreSpecPattern] = []
    for line in text.splitlines():
        try:
            # `a/**` means what is inside a. The library would also match the folder, and hide a later `!a/b`.
            patterns += GitIgnoreSpec.from_lines([f"{line}/*" if line.endswith("/**") else line]).patterns
        except ValueError:
            continue  # git too passes over a malformed line
    return GitIgnoreSpec(patterns)


def _rules_in(folder: Path) -> _Rules:
    rules = []
    for path in (folder / ".git/info/exclude", folder / ".gitignore"):
        try:
            if path.is_file() and not path.is_symlink():
                with path.open(encoding="utf-8-sig", errors="replace") as file:
                    rules.append((folder.as_posix().rstrip("/") + "/", file.read(_IGNORE_FILE_BYTES)))
        except OSError:
            continue
    return tuple(rules)


def _rules_above(start: Path, root: Path) -> _Rules:
    """The rules of the project's folders above `start`. None hold for an ignored folder that was asked for by name."""
    rules: _Rules = ()
    for folder in reversed((start, *start.parents)):
        if folder.is_relative_to(root):
            if _is_ignored(folder.as_posix() + "/", rules):
                return ()
            rules += _rules_in(folder) if folder != start else ()
    return rules
