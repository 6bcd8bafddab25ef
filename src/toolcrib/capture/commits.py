"""Reads commits from git, and stores those that are new."""

import hashlib
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from toolcrib.capture.quoting import quote
from toolcrib.capture.sending import send
from toolcrib.context import ReadContext, WriteContext
from toolcrib.core.errors import ToolError
from toolcrib.core.patterns import lazy_pattern
from toolcrib.core.private import without_private
from toolcrib.kinds.commit import COMMIT, Commit
from toolcrib.kinds.kind import ACTIVE
from toolcrib.store import marks
from toolcrib.store.changes import Change
from toolcrib.store.clock import stamp
from toolcrib.store.places import TRUNKS, checked_out, git
from toolcrib.store.records import FORGOTTEN, Records
from toolcrib.store.restore import arrival_was_undone, keys_of_undone_arrivals

MOST_COMMITS = 10_000
_PER_WRITE, _PER_CHUNK = 100, 10
_MOST_FILES = 50
_SUBJECT_CHARS = 300
_BODY_CHARS = 1500
_LAST_SECOND = 32_503_679_999
_TRAILER = lazy_pattern(r"^(?:[A-Za-z-]+-by|Change-Id|Cc): .*\n?", re.MULTILINE | re.IGNORECASE)
_ENTRY = lazy_pattern(r"\0\0([0-9a-f]{40,64})\n(\d*)\n([^\n]*)\n([^\0]*)((?:\0[^\0]+)*)")
# A repository's own config could otherwise run programs or change the format. Finding renames would read every blob.
_LOG = ("-c", "log.showSignature=false", "log", "--no-walk=unsorted", "--stdin", "--no-renames", "--no-notes", "--root")
_FORMAT = ("-z", "--name-only", "--no-color", "--encoding=UTF-8", "--format=%x00%x00%H%n%at%n%aN%n%B")


class Authored(NamedTuple):
    key: str  # outlasts a rebase or a cherry-pick
    at: str
    fields: Commit


def unlearned(ctx: ReadContext, root: Path, most: int, after: str = "", by_import: bool = False) -> list[str]:
    """The hashes of the checked-out history's newest commits that have not been learned, oldest first."""
    since = [f"^{after}"] if after else []
    # The oldest commit of a shallow clone seems to add every file.
    parents = f"--min-parents={int(git(root, 'rev-parse', '--is-shallow-repository').strip() == 'true')}"
    hashes = git(root, "rev-list", "--no-merges", parents, "--ignore-missing", f"-{most}", "HEAD", *since, "--").split()
    if ctx.on_laptop and by_import:
        return list(ctx.ask_team("unknown_commits", hashes=hashes[::-1]))
    return unknown_among(ctx.records, hashes[::-1], by_import)


def unknown_among(records: Records, hashes: list[str], by_import: bool) -> list[str]:
    known = marks.among(records, map(commit_mark, hashes))
    again = {None, *(keys_of_undone_arrivals(records, COMMIT.name) if by_import else ())}
    return [sha for sha in hashes if known.get(commit_mark(sha)) in again]


def learn_commits(ctx: WriteContext, root: Path, hashes: list[str], by_import: bool) -> Iterator[tuple[int, int]]:
    """Stores them a few at a time. After each write it yields how many it read, and how many of them were new."""
    branch, own = _unmerged(root) if hashes else ("", set())
    for start in range(0, len(hashes), _PER_WRITE):
        commits = read_commits(root, hashes[start : start + _PER_WRITE])
        for commit in commits:
            if commit.fields["sha"] in own:
                commit.fields["branch"] = branch
        if ctx.on_laptop:
            sent = [{"identity": key, "at": at, "fields": fields} for key, at, fields in commits]
            added = send(ctx, "commits", sent, by_import)
        else:
            added = []
            while len(added) < len(commits):
                with ctx.change(continued=True) as change:
                    ctx.pace.begin_step()
                    for at in range(len(added), len(commits), _PER_CHUNK):
                        added += store_commits(change, commits[at : at + _PER_CHUNK], by_import)
                        if ctx.pace.is_step_over():
                            break
        yield len(commits), sum(added)


def store_commits(change: Change, commits: list[Authored], by_import: bool) -> list[bool]:
    """Whether each was new."""
    added = [_store(change, commit, by_import) for commit in commits]
    marks.put(change, {commit_mark(commit.fields["sha"]): commit.key for commit in commits})
    return added


def _unmerged(root: Path) -> tuple[str, set[str]]:
    """The checked-out branch, and the commits that only it has."""
    branch = checked_out(root)[0]
    if branch in ("", *TRUNKS):
        return "", set()
    patterns = [f"refs/{place}/{name}" for place in ("heads", "remotes/*") for name in (*TRUNKS, "HEAD")]
    trunks = git(root, "for-each-ref", "--format=%(objectname)", *patterns).split()
    return branch, set(git(root, "rev-list", "HEAD", "--not", *trunks, "--").split() if trunks else ())


def read_commits(root: Path, hashes: list[str]) -> list[Authored]:
    log = git(root, *_LOG, *_FORMAT, given="\n".join(hashes) + "\n", timeout_s=60)
    if not log:
        raise ToolError("upstream_error", f"git could not list the commits in {root}. Check it with `git fsck`.")
    return [_authored(*entry) for entry in _ENTRY.findall(log)]


def _authored(sha: str, seconds: str, author: str, message: str, paths: str) -> Authored:
    files = [path for path in paths.removeprefix("\0\n").split("\0") if path]
    subject, _, body = without_private(message).strip().partition("\n")
    fields: Commit = {
        "sha": sha,
        "subject": quote(subject, _SUBJECT_CHARS) or "(no message)",
        "body": quote(_TRAILER.sub("", body), _BODY_CHARS),
        "authored_by": quote(author, _SUBJECT_CHARS),
        "files": files[:_MOST_FILES],
    }
    if len(files) > _MOST_FILES:
        fields["omitted_files"] = len(files) - _MOST_FILES
    key = hashlib.sha256("\n".join([seconds, author, message, *files]).encode()).hexdigest()[:24]
    moment = datetime.fromtimestamp(min(int(seconds or 0), _LAST_SECOND), UTC)
    return Authored(key, stamp(moment.replace(year=1971) if moment.year < 1971 else moment), fields)


def _store(change: Change, commit: Authored, by_import: bool) -> bool:
    known = change.by_key(COMMIT.name, commit.key, forgotten=True)
    if not known:
        COMMIT.create(change, commit.fields, key=commit.key, created_at=commit.at)
        return True
    if known[-1].status != FORGOTTEN:
        COMMIT.amend(change, known[-1], {"sha": commit.fields["sha"]}, at=commit.at)
    elif by_import and arrival_was_undone(change.reader, known[-1]):
        COMMIT.revise(change, known[-1], commit.fields, status=ACTIVE)
        return True
    return False


def commit_mark(sha: str) -> str:
    return f"commit:{sha[:20]}"
