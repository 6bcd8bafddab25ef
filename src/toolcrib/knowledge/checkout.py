"""Questions about the caller's working tree and branches, on whichever machine those are."""

from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary, proxy

from toolcrib.context import ReadContext
from toolcrib.knowledge.branches import Branches
from toolcrib.knowledge.moves import Fate, WorkingTree
from toolcrib.knowledge.paths import is_inside
from toolcrib.knowledge.repository import OutOfTime, Repository
from toolcrib.language.file_names import last_part

_Answer = TypeVar("_Answer")
_LATE = "Git took too long, so some records were not checked for files that are gone or branches that are unmerged."


class Checkout:
    """The caller's folder, as one call sees it. Each public method is a question that a laptop answers too."""

    def __init__(self, ctx: ReadContext, root: Path) -> None:
        self._ctx = ctx
        self._repository = Repository(ctx, root)
        self._tree = WorkingTree(self._repository)
        self._branches = Branches(self._repository)

    def branch_label(self, branch: str, commit: str, made_at: str) -> str:
        return self._branches.label(branch, commit, made_at)

    def lost_files(self, paths: list[str], seen: list[str], branch: str) -> list[Fate]:
        """`seen` are those that were there when the caller made the record, on `branch`."""
        fates = []
        try:
            for path in filter(is_inside, paths):
                if fate := self._tree.fate(path) or (path in seen and self._unseen(path, branch)):
                    fates.append(fate)
        except OutOfTime:
            self._ctx.notice(_LATE)
        return fates

    def former_paths(self, path: str) -> list[str]:
        return self._tree.former_paths(path) if is_inside(path) else []

    def other_paths(self, path: str) -> list[str]:
        if not is_inside(path):
            return []
        tree = self._tree
        fate, namesakes = tree.fate(path), [] if tree.has(path) else tree.ending_in(path)
        now = fate.now.rstrip("/") if fate and fate.now else namesakes[0] if len(namesakes) == 1 else path
        return [each for each in (now, *tree.former_paths(now)) if path not in (each, last_part(each))]

    def has_namesake(self, tail: str, path: str) -> bool:
        try:
            return is_inside(tail) and bool(self._tree.has(tail) or set(self._tree.ending_in(tail)) - {path})
        except OutOfTime:
            return True

    def _unseen(self, path: str, branch: str) -> Fate | None:
        """A file that git never knew was there when the record was made. Only that same folder can miss it."""
        was_here = self._is_main_worktree and branch == self._repository.branch
        return Fate(path, "") if was_here and not (self._tree.has(path) or self._tree.ending_in(path)) else None

    @cached_property
    def _is_main_worktree(self) -> bool:
        return not (self._repository.root / ".git").is_file()


_checkouts: WeakKeyDictionary[ReadContext, Checkout] = WeakKeyDictionary()


def ask_checkout(ctx: ReadContext, unknown: _Answer, question: str, *arguments: Any) -> _Answer:
    """The answer of a method of the caller's `Checkout`, on whichever machine that is."""
    if ctx.caller.laptop:
        return ctx.caller.laptop.ask(unknown, question, *arguments)
    if not ctx.caller.root:
        return unknown
    if ctx not in _checkouts:
        _checkouts[ctx] = Checkout(proxy(ctx), ctx.caller.root)
    try:
        return cast(_Answer, getattr(_checkouts[ctx], question)(*arguments))
    except OutOfTime:
        ctx.notice(_LATE)
        return unknown


def former_paths(ctx: ReadContext, path: str) -> list[str]:
    """What a file was called before it was renamed."""
    return ask_checkout(ctx, [], "former_paths", path)


def other_paths(ctx: ReadContext, path: str) -> list[str]:
    """What a file was called before, and what it has been called since. A bare name stands for the one file with it."""
    return ask_checkout(ctx, [], "other_paths", path)


def has_namesake(ctx: ReadContext, tail: str, path: str) -> bool:
    """Whether another file than `path` ends in this way."""
    return ask_checkout(ctx, False, "has_namesake", tail, path)
