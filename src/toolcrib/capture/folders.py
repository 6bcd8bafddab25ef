"""Tells from a session's working folder whose it is, and where its project's root was."""

import os
from contextlib import suppress
from pathlib import Path

from toolcrib.store.places import git


class Roots:
    """The root that a session's paths are kept relative to, in the spelling that the session itself used."""

    def __init__(self, root: Path | None, is_live: bool = False) -> None:
        """A live session is this project's wherever it wanders. A transcript may come from any folder."""
        self._root, self._is_live = root, is_live
        self._known: dict[str, str] = {}

    def of(self, cwd: str) -> str:
        if cwd not in self._known:
            self._known[cwd] = self._find(cwd) if cwd else str(self._root or "")
        return self._known[cwd]

    def _find(self, cwd: str) -> str:
        if self._root is None:  # the folder is on another machine
            return cwd
        folders = folder_and_parents(cwd)
        own = next((each for each in folders if _is_linked_worktree(each) or _real(each) == str(self._root)), "")
        if own or self._is_live:
            return own or str(self._root)
        return next(filter(_is_checkout, folders), cwd)


class ProjectFolders:
    """Where this project is or was checked out."""

    def __init__(self, root: Path, earlier: list[str]) -> None:
        listed = git(root, "worktree", "list", "--porcelain").splitlines()
        self.worktrees = [_real(line.removeprefix("worktree ")) for line in listed if line.startswith("worktree ")]
        self.all = {str(root), *self.worktrees, *map(_real, earlier)}

    def holds(self, cwd: str) -> bool:
        """A repository inside the project's folder is another project."""
        for folder in folder_and_parents(_real(cwd)) if cwd else ():
            if folder in self.all:
                return True
            if _is_checkout(folder):
                return False
        return False


def folder_and_parents(folder: str) -> list[str]:
    path = Path(folder)
    return [str(each) for each in (path, *path.parents)] if path.is_absolute() else []


def _is_checkout(folder: str) -> bool:
    return os.path.exists(f"{folder}/.git")  # noqa: PTH110 - pathlib's raises for a long name


def _is_linked_worktree(folder: str) -> bool:
    with suppress(OSError, ValueError):
        return b"/worktrees/" in Path(folder, ".git").read_bytes()
    return False


def _real(folder: str) -> str:
    return os.path.realpath(folder.replace("\0", "")) if Path(folder).is_absolute() else folder
