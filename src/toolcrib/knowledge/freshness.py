"""Whether a record still holds here: if its files are gone, or its branch is unmerged, whoever is shown it is told."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from toolcrib.context import ReadContext
from toolcrib.core.caller import Caller
from toolcrib.kinds import KINDS, kind_of
from toolcrib.kinds.memory import is_stated
from toolcrib.kinds.naming import NAMED_FILES
from toolcrib.knowledge.checkout import ask_checkout
from toolcrib.knowledge.moves import Fate
from toolcrib.knowledge.paths import is_inside, project_path
from toolcrib.language.file_names import paths_in
from toolcrib.store.places import TRUNKS
from toolcrib.store.records import GLOBAL, Record

if TYPE_CHECKING:
    from toolcrib.recall.query import Hit

_MOST_CHECKED = 50
_MOST_TOLD = 3
_UNMERGED_WEIGHT = 0.75


class Doubts(NamedTuple):
    files: Sequence[Fate] = ()
    branch: str = ""  # the label of work that is unmerged

    def __str__(self) -> str:
        told = [f"{path} was renamed to {now}" if now else f"{path} was deleted" for path, now in self.files]
        more = f"{len(told) - _MOST_TOLD} more are gone" if len(told) > _MOST_TOLD else ""
        return "; ".join(filter(None, [self.branch, *told[:_MOST_TOLD], more]))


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
    if not paths:
        return []
    seen = record.fields.get("seen_files", []) if record.author == ctx.caller.author else []
    lost: list[Fate] = ask_checkout(ctx, [], "lost_files", paths, seen, record.fields.get("branch", ""))
    return [Fate(*each) for each in lost]  # a laptop sends plain lists


def doubt_keys(ctx: ReadContext, record: Record) -> dict[str, Any]:
    """What a tool's result adds to a record."""
    return {"caveat": caveat} if (caveat := str(doubts(ctx, record))) else {}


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
    root = caller.root
    return [path for path in named if root and is_inside(path) and Path(root / path).is_file()]
