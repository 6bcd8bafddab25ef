"""Whether the work of another branch has been merged, by a merge, a rebase or a squash."""

import hashlib
import re
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from toolcrib.knowledge.repository import Repository
from toolcrib.store.clock import stamp
from toolcrib.store.places import TRUNKS

_MERGED, _UNMERGED, _DROPPED, _UNKNOWN = "merged", "unmerged", "dropped", "unknown"
_LABELS = {
    _UNMERGED: "from unmerged branch {}",
    _DROPPED: "from unmerged branch {}, which is gone",
    _UNKNOWN: "from branch {}, which may be unmerged: this clone lacks it",
}
_FINAL = "final"  # a branch that was merged and deleted is not asked about again
_UNKNOWN_FOR = timedelta(days=14)  # by then a branch that this clone never saw is likelier merged than not
_SHARE_OF_LINES = 0.8  # a review or a conflict changes some
_MOST_PATHS = 100
_MOST_COMMITS = 300
_HASH = re.compile(r"[0-9a-f]{7,64}")
_PATCH = ("-p", "-U0", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames")


class _Tip(NamedTuple):
    commit: str
    is_checked_out: bool  # in some worktree


class Branches:
    """Work counts as merged once it is in the checked-out history, or in a trunk's."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._verdicts: dict[tuple[str, str], str] = {}

    def label(self, branch: str, commit: str, made_at: str) -> str:
        """What to say of a record that was made at this commit of that branch. Empty if it holds here."""
        repository = self._repository
        # A transcript gives "HEAD" where no branch was checked out.
        if branch in ("", "HEAD", *TRUNKS) or branch == repository.branch or not repository.head:
            return ""
        commit = commit if _HASH.fullmatch(commit) else ""  # an import could hold anything
        if (branch, commit) not in self._verdicts:
            self._verdicts[branch, commit] = self._kept_verdict(branch, commit)
        verdict = self._verdicts[branch, commit]
        is_stale = verdict == _UNKNOWN and made_at < stamp(datetime.now(UTC) - _UNKNOWN_FOR)
        return "" if is_stale else _LABELS.get(verdict, "").format(branch)

    def _kept_verdict(self, branch: str, commit: str) -> str:
        name = f"branch:{_digest(branch, commit)}"
        known, verdict = self._repository.kept.get(name, ("", ""))
        if known == _FINAL:
            return str(verdict)
        tip = self._tips.get(branch)
        state = _digest(tip, self._repository.head, *self._trunks)
        if known != state:
            verdict = self._verdict(branch, commit, tip)
            is_final = verdict == _MERGED and not tip
            self._repository.kept.set(name, (_FINAL if is_final else state, verdict))
        return str(verdict)

    def _verdict(self, branch: str, commit: str, tip: _Tip | None) -> str:
        """A record's commit is often the one before its work, so only the branch's end can show that work merged."""
        if branch == self._default_branch:
            return _MERGED
        if tip and tip.is_checked_out and tip.commit == commit and self._has_no_commits(branch):
            return _UNMERGED
        end = tip.commit if tip else self._last_seen(branch, commit)
        if not end:
            return _UNKNOWN
        # A branch that went on after it was merged: the record is older than what was merged.
        if self._is_merged(end) or (commit and end != commit and self._was_merged_past(commit, end)):
            return _MERGED
        return _UNMERGED if tip else _DROPPED

    def _is_merged(self, end: str) -> bool:
        ask, targets = self._repository.ask, [self._repository.head, *self._trunks]
        own = ask("rev-list", "--topo-order", "--boundary", end, "--not", *targets, "--").split()
        base = next((each[1:] for each in own if each.startswith("-")), "")
        if not (own and base):
            return not own
        # A squash or a rebase leaves no ancestry, but the same lines were added and removed.
        paths = ask("diff-tree", "-r", "-z", "--name-only", base, end).split("\0")[:-1][:_MOST_PATHS]
        if not paths:
            return False
        ours = _changed_lines(ask("diff-tree", *_PATCH, base, end, "--", *paths))
        log = ask("log", *_PATCH, "--format=", f"-{_MOST_COMMITS}", *targets, f"^{end}", "--", *paths)
        return bool(ours) and len(ours & _changed_lines(log)) >= _SHARE_OF_LINES * len(ours)

    def _was_merged_past(self, commit: str, end: str) -> bool:
        """Whether the branch's own next commit after this one has been merged."""
        later = self._repository.ask("rev-list", "--first-parent", "--parents", end, f"^{commit}", "--").splitlines()
        following = later[-1].split() if later else []
        merges = ("rev-list", "--first-parent", self._repository.head, *self._trunks, f"^{commit}", "--")
        # One on a trunk's own line came to the branch by a rebase, and says nothing of its work.
        is_own = following[1:] == [commit] and following[0] not in self._repository.ask(*merges)
        return is_own and self._is_merged(following[0])

    def _has_no_commits(self, branch: str) -> bool:
        moves = self._repository.ask("log", "-g", "-2", "--format=%gs", f"refs/heads/{branch}", "--").splitlines()
        return len(moves) == 1 and moves[0].startswith("branch: Created from")

    def _last_seen(self, branch: str, commit: str) -> str:
        """Where a deleted branch stood when it was last left, or else the record's own commit if git has it."""
        if left_at := self._departures.get(branch):
            return left_at
        return commit and self._repository.ask("rev-parse", "-q", "--verify", f"{commit}^{{commit}}").strip()

    @cached_property
    def _departures(self) -> dict[str, str]:
        entries = self._repository.ask("log", "-g", "-2000", "--format=%H %gs", "HEAD", "--").splitlines()[::-1]
        moved = (re.search(r" checkout: moving from (\S+) to ", entry) for entry in entries[1:])
        return {found[1]: before.partition(" ")[0] for before, found in zip(entries, moved, strict=False) if found}

    @cached_property
    def _refs(self) -> list[list[str]]:
        fields = "--format=%(refname)%00%(objectname)%00%(symref)%00%(worktreepath)"
        listed = self._repository.ask("for-each-ref", fields, "refs/heads", "refs/remotes").splitlines()
        return [parts for line in listed if len(parts := line.split("\0")) == 4]

    @cached_property
    def _tips(self) -> dict[str, _Tip]:
        """A local branch counts before a remote's."""
        return {_branch_of(ref): _Tip(commit, bool(worktree)) for ref, commit, _, worktree in reversed(self._refs)}

    @cached_property
    def _default_branch(self) -> str:
        return next((_branch_of(target) for ref, _, target, _ in self._refs if ref == "refs/remotes/origin/HEAD"), "")

    @cached_property
    def _trunks(self) -> list[str]:
        return sorted({commit for ref, commit, *_ in self._refs if _branch_of(ref) in (*TRUNKS, self._default_branch)})


def _branch_of(ref: str) -> str:
    return ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1]


def _changed_lines(patch: str) -> set[str]:
    """Each with its sign and its file. A binary file counts by its blob, and an empty one by its name."""
    changed, file, blobs = set(), "", ""
    for line in patch.split("\n"):
        if line.startswith("diff --git "):
            file = line.rpartition("/")[2]
            changed.add(file)
        elif line.startswith("index "):
            blobs = line
        elif line.startswith("Binary files "):
            changed.add(f"{file} {blobs.partition('..')[2][:7]}")
        elif line.startswith(("+", "-")) and not line.startswith(("+++ ", "--- ")) and line[1:].strip():
            changed.discard(file)
            changed.add(f"{file} {line[0]}{line[1:].strip()}")
    return changed


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]
