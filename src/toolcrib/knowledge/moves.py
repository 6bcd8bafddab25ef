"""What became of a file: whether it is still here, was deleted, or was renamed, committed or not."""

import hashlib
import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from toolcrib.knowledge.repository import OutOfTime, Repository
from toolcrib.language.file_names import last_part
from toolcrib.store.places import git_folder

_COMMITS = 2000
_MOST_MOVES = 3000
_MOST_UNTRACKED = 200
_MOST_OF_A_FOLDER = 200
_COMPARED_BYTES = 1_000_000
_DEPARTURES = ("-r", "-z", "--name-status", "--diff-filter=DR", "-l400")

Moves = dict[str, str]  # each path's next one, which is empty where it was deleted


class Fate(NamedTuple):
    path: str  # as the record names it
    now: str  # empty if it was deleted


class _Index(NamedTuple):
    blobs: dict[str, str | None]  # by path; None for a file that a sparse checkout leaves out
    by_name: dict[str, list[str]]


# The last listing of git's index, by the file's identity. Git replaces that file whenever it changes.
_listed: dict[tuple[object, ...], _Index] = {}


class WorkingTree:
    """Git is asked only about a path that is missing."""

    def __init__(self, repository: Repository) -> None:
        self._repository, self._root = repository, repository.root

    def has(self, path: str) -> bool:
        return os.path.lexists(self._root / path)

    def ending_in(self, tail: str) -> list[str]:
        """The tracked files of which this is the path, or its last parts."""
        return [path for path in self._index.by_name.get(last_part(tail), ()) if _ends_in(path, tail)]

    def fate(self, named: str) -> Fate | None:
        """None while the file is here, and for a name that git never knew."""
        if self.has(named):
            return None
        if tracked := self.ending_in(named):
            if any(self.has(path) or self._tracked[path] is None for path in tracked):
                return None
            return Fate(named, self._unstaged.get(tracked[-1], ""))
        if former := [path for path in self._departed.get(last_part(named), ()) if _ends_in(path, named)]:
            return Fate(named, self._followed(named if named in self._moves else former[-1]))
        return self._folders_fate(named)

    def former_paths(self, path: str) -> list[str]:
        """Those that this file had, and that no other file has now."""
        moves = self._moves | (self._unstaged if self._may_have_been_moved(path) else {})
        found = [path]
        for later in found:
            found += [old for old, new in moves.items() if new == later and old not in found and not self.has(old)]
        return found[1:]

    def _followed(self, path: str) -> str:
        seen = set()
        while path and path not in seen and not self.has(path):
            seen.add(path)
            path = self._moves[path] if path in self._moves else self._unstaged.get(path, "")
        return "" if path in seen else path

    def _folders_fate(self, named: str) -> Fate | None:
        folder = f"{named.rstrip('/')}/"
        known = self._every_path
        held = known[bisect_left(known, folder) : bisect_left(known, f"{folder[:-1]}0")]  # "0" comes after "/"
        if not held or any(self._tracked.get(path, "") is None for path in held):
            return None
        for path in held[-_MOST_OF_A_FOLDER:]:
            inside, now = path[len(folder) - 1 :], self._followed(path)
            if now.endswith(inside):
                return Fate(named, f"{now.removesuffix(inside)}/")
        return Fate(named, "")

    @cached_property
    def _index(self) -> _Index:
        if not (stat := self._index_stat):
            return _Index({}, {})
        key = (self._root, stat.st_ino, stat.st_size, stat.st_mtime_ns)
        if index := _listed.get(key):
            return index
        entries = (entry.partition("\t") for entry in self._repository.ask("ls-files", "-z", "-s", "-t").split("\0"))
        blobs = {path: None if facts[0] == "S" else facts.split()[2] for facts, _, path in entries if path}
        index = _Index(blobs, _by_name(blobs))
        if blobs:
            _listed.clear()
            _listed[key] = index
        return index

    @property
    def _tracked(self) -> dict[str, str | None]:
        return self._index.blobs

    @cached_property
    def _every_path(self) -> list[str]:
        return sorted([*self._tracked, *self._moves])  # quick, since git lists its index in order

    @cached_property
    def _moves(self) -> Moves:
        return self._committed | self._staged

    @cached_property
    def _departed(self) -> dict[str, list[str]]:
        return _by_name(self._moves)

    @cached_property
    def _committed(self) -> Moves:
        """Oldest first. Only the commits that are new since the last look are read."""
        repository = self._repository
        if not repository.head:
            return {}
        name = f"moves:{self._root}"
        head, moves = repository.kept.get(name, ("", {}))
        if head != repository.head:
            since = [f"^{head}"] if head else []
            listing = ("rev-list", "--no-merges", "--ignore-missing", "--reverse", f"-{_COMMITS}")
            commits = repository.ask(*listing, repository.head, *since, "--")
            for old, new in _moves_in(self._departures(commits) if commits else ""):
                moves.pop(old, None)
                moves[old] = new
            moves = dict(list(moves.items())[-_MOST_MOVES:])
            repository.kept.set(name, (repository.head, moves))
        return dict(moves)

    def _departures(self, commits: str) -> str:
        """Finding a file that was edited as it moved reads blobs, which may be slow, or absent from a partial clone."""
        compare = ("diff-tree", "--stdin", "--no-commit-id", *_DEPARTURES)
        with suppress(OutOfTime):
            if found := self._repository.ask(*compare, "-M", given=commits, patience_s=1):
                return found
        return self._repository.ask(*compare, "-M100%", given=commits)

    @cached_property
    def _staged(self) -> Moves:
        repository = self._repository
        if not repository.head:
            return {}
        name, state = f"staged:{self._root}", [repository.head, self._indexed_at]
        known, moves = repository.kept.get(name, (None, {}))
        if known != state:
            moves = dict(_moves_in(repository.ask("diff-index", "--cached", *_DEPARTURES, "-M", repository.head, "--")))
            repository.kept.set(name, (state, moves))
        return dict(moves)

    @cached_property
    def _index_stat(self) -> os.stat_result | None:
        try:
            return (git_folder(self._root) / "index").stat()
        except OSError:
            return None

    @property
    def _indexed_at(self) -> int:
        return self._index_stat.st_mtime_ns if self._index_stat else 0

    def _may_have_been_moved(self, path: str) -> bool:
        """A move changes a file's ctime and not its mtime. This spares most reads a listing of the whole tree."""
        try:
            stat = (self._root / path).stat()
        except (OSError, ValueError):
            return False
        return stat.st_ctime_ns > stat.st_mtime_ns and stat.st_ctime_ns >= self._indexed_at

    @cached_property
    def _unstaged(self) -> Moves:
        """Files that were moved without git: an untracked one has a missing one's content, or alone has its name."""
        listed = self._repository.ask("ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]
        untracked = listed[:_MOST_UNTRACKED]
        missing = {path: blob for path, blob in self._tracked.items() if untracked and blob and not self.has(path)}
        by_blob = {self._blob(path): path for path in untracked} if missing else {}
        moves = {}
        for path, blob in missing.items():
            namesakes = [each for each in untracked if last_part(each) == last_part(path)]
            moves[path] = by_blob.get(blob) or (namesakes[0] if len(namesakes) == 1 else "")
        return moves

    def _blob(self, path: str) -> str:
        file = self._root / path
        with suppress(OSError):
            if file.is_file() and 0 < file.stat().st_size <= _COMPARED_BYTES:
                content = file.read_bytes()
                return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()
        return ""


def _by_name(paths: Iterable[str]) -> dict[str, list[str]]:
    named: dict[str, list[str]] = {}
    for path in paths:
        named.setdefault(path.rpartition("/")[2], []).append(path)
    return named


def _ends_in(path: str, tail: str) -> bool:
    return path == tail or path.endswith(f"/{tail}")


def _moves_in(output: str) -> Iterator[tuple[str, str]]:
    parts = iter(output.split("\0"))
    for status in parts:
        if status:
            yield next(parts, ""), next(parts, "") if status.startswith("R") else ""
