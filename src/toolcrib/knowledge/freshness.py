"""Whether a record still holds here: if its files are gone, or its branch is unmerged, whoever is shown it is told."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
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
from toolcrib.store.records import GLOBAL, Record

if TYPE_CHECKING:
    from toolcrib.recall.query import Hit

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
    """The caller's folder, as one call sees it."""

    def __init__(self, ctx: ReadContext, root: Path) -> None:
        self._ctx = ctx
        self._repository = Repository(ctx, root)
        self.tree = WorkingTree(self._repository)
        self._branches = Branches(self._repository)

    def branch_label(self, record: Record) -> str:
        if is_stated(record):  # the user's wish holds on every branch
            return ""
        branch, commit, sha = (str(record.fields.get(name) or "") for name in ("branch", "commit", "sha"))
        try:
            return self._branches.label(branch, commit or sha, record.created_at)
        except OutOfTime:
            self._ctx.notice(_LATE)
            return ""

    def lost_files(self, record: Record) -> list[Fate]:
        fates = []
        try:
            for path in named_paths(record, self._ctx.caller)[:_MOST_CHECKED]:
                if "*" not in path and is_inside(path) and (fate := self.tree.fate(path) or self._unseen(record, path)):
                    fates.append(fate)
        except OutOfTime:
            self._ctx.notice(_LATE)
        return fates

    def _unseen(self, record: Record, path: str) -> Fate | None:
        """A file that git never knew was there when the record was made. Only that same folder can miss it."""
        made_here = record.author == self._ctx.caller.author and self._is_main_worktree
        was_here = made_here and record.fields.get("branch", "") == self._repository.branch
        is_gone = path in record.fields.get("seen_files", ()) and not (self.tree.has(path) or self.tree.ending_in(path))
        return Fate(path, "") if was_here and is_gone else None

    @cached_property
    def _is_main_worktree(self) -> bool:
        return not (self._repository.root / ".git").is_file()


_checkouts: WeakKeyDictionary[ReadContext, Checkout] = WeakKeyDictionary()


def checkout_of(ctx: ReadContext) -> Checkout | None:
    """A remote caller has none."""
    if ctx.caller.root and ctx not in _checkouts:
        _checkouts[ctx] = Checkout(proxy(ctx), ctx.caller.root)
    return _checkouts.get(ctx)


def doubts(ctx: ReadContext, record: Record) -> Doubts:
    """What has changed around a record. As a string it is a clause for the record's line, or empty."""
    if record.project == GLOBAL or not (checkout := checkout_of(ctx)):
        return Doubts()
    label = checkout.branch_label(record)
    # The files of an unmerged branch are not gone. They have yet to arrive.
    return Doubts((), label) if label else Doubts(checkout.lost_files(record))


def doubt_keys(ctx: ReadContext, record: Record) -> dict[str, Any]:
    """What a tool's result adds to a record."""
    return {"caveat": caveat} if (caveat := str(doubts(ctx, record))) else {}


def former_paths(ctx: ReadContext, path: str) -> list[str]:
    """What a file was called before it was renamed."""
    try:
        return checkout.tree.former_paths(path) if is_inside(path) and (checkout := checkout_of(ctx)) else []
    except OutOfTime:
        ctx.notice(_LATE)
        return []


def other_paths(ctx: ReadContext, path: str) -> list[str]:
    """What a file was called before, and what it has been called since. A bare name stands for the one file with it."""
    if not (is_inside(path) and (checkout := checkout_of(ctx))):
        return []
    tree = checkout.tree
    try:
        fate, namesakes = tree.fate(path), [] if tree.has(path) else tree.ending_in(path)
        now = fate.now.rstrip("/") if fate and fate.now else namesakes[0] if len(namesakes) == 1 else path
        return [each for each in (now, *tree.former_paths(now)) if path not in (each, last_part(each))]
    except OutOfTime:
        ctx.notice(_LATE)
        return []


def is_unmerged(ctx: ReadContext, record: Record) -> bool:
    return bool(record.fields.get("branch") and (checkout := checkout_of(ctx)) and checkout.branch_label(record))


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
    seen = []
    for path in dict.fromkeys(project_path(each, caller) for each in (*listed, *paths_in(text))):
        with suppress(OSError, ValueError):
            seen += [path] * bool(caller.root and is_inside(path) and (caller.root / path).is_file())
    return seen
