"""Whether a record still holds here: if its files are gone, or its branch is unmerged, whoever is shown it is told."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast
from weakref import WeakKeyDictionary, proxy

from toolcrib.context import ReadContext
from toolcrib.core.caller import Caller
from toolcrib.kinds import KINDS, kind_of
from toolcrib.kinds.memory import is_stated
from toolcrib.kinds.naming import NAMED_FILES
from toolcrib.knowledge.branches import Branches
from toolcrib.knowledge.moves import Fate, WorkingTree
from toolcrib.knowledge.paths import is_inside, project_path
from toolcrib.knowledge.repository import OutOfTime, Repository
from toolcrib.language.file_names import last_part, paths_in
from toolcrib.store.places import TRUNKS
from toolcrib.store.records import GLOBAL, Record

if TYPE_CHECKING:
    from toolcrib.recall.query import Hit

_Answer = TypeVar("_Answer")
_MOST_CHECKED = 50
_MOST_TOLD = 3
_UNMERGED_WEIGHT = 0.75
_LATE = "Git took too long, so some records were not checked for files that are gone or branches that are unmerged."


class Doubts(NamedTuple):
    files: Sequence[Fate] = ()
    branch: str = ""  # the label of work that is unmerged

    def __str__(self) -> str:
        told = [f"{path} was renamed to {now}" if now else f"{path} was deleted" for path, now in self.files]
        more = [f"{len(told) - _MOST_TOLD} more are gone"] * (len(told) > _MOST_TOLD)
        return "; ".join(filter(None, [self.branch, *told[:_MOST_TOLD], *more]))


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


def doubts(ctx: ReadContext, record: Record) -> Doubts:
    """What has changed around a record. As a string it is a clause for the record's line, or empty."""
    if record.project == GLOBAL or not ctx.caller.folder:
        return Doubts()
    # The files of an unmerged branch are not gone. They have yet to arrive.
    return Doubts((), label) if (label := _branch_label(ctx, record)) else Doubts(_lost_files(ctx, record))


def _branch_label(ctx: ReadContext, record: Record) -> str:
    branch, commit, sha = (str(record.fields.get(name) or "") for name in ("branch", "commit", "sha"))
    is_here = branch in ("", *TRUNKS) or (ctx.caller.laptop and branch == ctx.caller.laptop.branch)
    if is_here or is_stated(record):  # the user's wish holds on every branch
        return ""
    return ask_checkout(ctx, "", "branch_label", branch, commit or sha, record.created_at)


def _lost_files(ctx: ReadContext, record: Record) -> list[Fate]:
    paths = [path for path in named_paths(record, ctx.caller)[:_MOST_CHECKED] if "*" not in path and is_inside(path)]
    seen = record.fields.get("seen_files", []) if record.author == ctx.caller.author else []
    lost: list[Fate] = (
        ask_checkout(ctx, [], "lost_files", paths, seen, record.fields.get("branch", "")) if paths else []
    )
    return [Fate(*each) for each in lost]


def doubt_keys(ctx: ReadContext, record: Record) -> dict[str, Any]:
    """What a tool's result adds to a record."""
    return {"caveat": caveat} if (caveat := str(doubts(ctx, record))) else {}


def former_paths(ctx: ReadContext, path: str) -> list[str]:
    """What a file was called before it was renamed."""
    return ask_checkout(ctx, [], "former_paths", path)


def other_paths(ctx: ReadContext, path: str) -> list[str]:
    """What a file was called before, and what it has been called since. A bare name stands for the one file with it."""
    return ask_checkout(ctx, [], "other_paths", path)


def has_namesake(ctx: ReadContext, tail: str, path: str) -> bool:
    """Whether another file than `path` ends in this way."""
    return ask_checkout(ctx, False, "has_namesake", tail, path)


def is_unmerged(ctx: ReadContext, record: Record) -> bool:
    return bool(_branch_label(ctx, record))


def merged_first(ctx: ReadContext, hits: Sequence["Hit"]) -> list["Hit"]:
    """Each hit from an unmerged branch moves below the others that are nearly as good. Scores stay as they are."""
    ranked: list[Hit] = []
    waiting: list[Hit] = []
    for hit in hits:
        if is_unmerged(ctx, hit.record):
            waiting.append(hit)
            continue
        while waiting and _UNMERGED_WEIGHT * waiting[0].score > hit.effective_score:
            ranked.append(waiting.pop(0))
        ranked.append(hit)
    return ranked + waiting


def with_lost_files(ctx: ReadContext) -> list[tuple[Record, Doubts]]:
    """The current notes and decisions that name a file which is gone, for a person to go through."""
    kinds = [kind for kind in KINDS.values() if NAMED_FILES in kind.links]
    named = (each for kind in kinds for each in kind.linking(ctx.records, NAMED_FILES.relation, None))
    return [(each, found) for each in named if kind_of(each).is_current(each) and (found := doubts(ctx, each)).files]


def named_paths(record: Record, caller: Caller) -> list[str]:
    """Its `files`, and for a note, a decision or a fix those in its words. They start at the root if they are in it."""
    words = record.text if NAMED_FILES in kind_of(record).links else record.fields.get("resolution") or ""
    spelled = [*(record.fields.get("files") or ()), *paths_in(words)]
    return list(dict.fromkeys(project_path(path, caller) for path in spelled if isinstance(path, str)))


def seen_files(caller: Caller, text: str, listed: Iterable[str] = ()) -> list[str]:
    """The named files that are there now, for a new record to keep. Git can't tell when an untracked one goes."""
    named = dict.fromkeys(project_path(each, caller) for each in (*listed, *paths_in(text)))
    if caller.laptop:
        return [path for path in named if path in caller.laptop.seen_files]
    seen = []
    for path in named:
        with suppress(OSError, ValueError):
            seen += [path] * bool(caller.root and is_inside(path) and (caller.root / path).is_file())
    return seen
