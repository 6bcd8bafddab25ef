"""Works out which project a folder belongs to."""

import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path

from toolcrib.core.folders import is_home
from toolcrib.core.frozen import frozen
from toolcrib.core.patterns import lazy_pattern

LOCAL_PREFIX = "local:"
TRUNKS = ("main", "master", "trunk", "develop")  # the branches that work is merged into
NO_COMMIT, UNKNOWN_COMMIT = "-", "?"
_HISTORY_WALK_S = 0.5
_HASH = lazy_pattern(r"[0-9a-f]{40,64}")
_REMOTE_URL = lazy_pattern(r"(?:[a-z+]+://(?:[^/]*@)?([^/:]+)(?::\d*)?/|(?:[^/]*@)?([^/:\\]{2,}):(?!//))(.+)", re.I)


@frozen()
class Place:
    start: Path
    root: Path  # the worktree's top, or the start folder outside git
    anchor: Path  # the same for every worktree of one repository
    stamp: str = ""  # tells a repository that moved from another one at the same path
    origin: str | None = None

    @property
    def identity(self) -> str:
        return self.origin or f"{LOCAL_PREFIX}{host_name()}:{self.anchor.as_posix()}"


def host_name() -> str:
    import _socket  # `socket` itself is slow to import

    return _socket.gethostname()


def normalise_origin(url: str) -> str:
    """One spelling for a remote: without scheme, credentials, port or `.git`. Any other name stays as it is."""
    url = url.strip()
    match = None if url.startswith(LOCAL_PREFIX) else _REMOTE_URL.fullmatch(url)
    if not match:
        return url
    name = f"{match[1] or match[2]}/{match[3].strip('/').removesuffix('.git')}".lower()
    # GitHub, GitLab and Azure DevOps take ssh on another host, and Azure under another path too.
    name = re.sub(r"^(?:alt)?ssh\.(?=github\.com/|gitlab\.com/)", "", name)
    return re.sub(r"^ssh\.(dev\.azure\.com)/v3/(.+)/", r"\1/\2/_git/", name)


def locate(folder: Path) -> Place:
    start = folder.resolve()
    found = git(start, "rev-parse", "--show-toplevel", "--git-common-dir").splitlines()
    if len(found) != 2:
        return Place(start, start, start)
    root, common = Path(found[0]).resolve(), (start / found[1]).resolve()
    # With a repository of dotfiles there, every folder that a person has would be one project.
    if root != start and is_home(root):
        return Place(start, start, start)
    anchor = common.parent if common.name == ".git" else common
    return Place(start, root, anchor, stamp_at(anchor) or "git", _origin(start, anchor))


def stamp_at(anchor: Path) -> str:
    """`git init` writes this file once, and a move keeps its time."""
    for folder in (anchor / ".git", anchor):
        with suppress(OSError):
            if (folder / "HEAD").exists():
                return str((folder / "description").stat().st_mtime_ns)
    return ""


def first_commit(place: Place) -> str:
    """It walks the history, so it is asked once for a checkout and given little time."""
    if not place.stamp or not checked_out(place.root)[1]:
        return NO_COMMIT
    found = git(place.root, "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--", timeout_s=_HISTORY_WALK_S)
    return found.strip() or UNKNOWN_COMMIT


def has_commit(place: Place, commit: str) -> bool:
    return bool(place.stamp and git(place.root, "rev-parse", "--quiet", "--verify", f"{commit}^{{commit}}"))


def checked_out(root: Path) -> tuple[str, str]:
    """The branch and the commit. Each is empty where there is none."""
    if not (root / ".git").exists():
        return "", ""
    # Every write asks, so the usual case is read from two small files. Git itself knows the others.
    with suppress(OSError, ValueError):
        folder = git_folder(root)
        ref = (folder / "HEAD").read_text(encoding="utf-8").strip().removeprefix("ref: ")
        common = (
            folder / (folder / "commondir").read_text(encoding="utf-8").strip() if folder.name != ".git" else folder
        )
        if ref.startswith("refs/heads/") and _HASH.fullmatch(commit := (common / ref).read_text("ascii").strip()):
            return ref.removeprefix("refs/heads/"), commit
    commit, _, ref = git(root, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--").partition("\n")
    ref = (ref or git(root, "symbolic-ref", "-q", "HEAD")).partition("\n")[0]  # a branch may have no commit yet
    return ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else "", commit


def git_folder(root: Path) -> Path:
    """Where a worktree's HEAD and index are."""
    link = root / ".git"
    return root / os.fsdecode(link.read_bytes()).removeprefix("gitdir:").strip() if link.is_file() else link


def _origin(start: Path, anchor: Path, hops: int = 3) -> str | None:
    url = git(start, "remote", "get-url", "origin").strip().removeprefix("file://")
    if not url or _REMOTE_URL.fullmatch(url):
        return normalise_origin(url) or None
    # A clone of a folder belongs to that folder's project.
    source = (anchor / url).resolve()
    source = source.parent if source.name == ".git" else source
    onward = _origin(source, source, hops - 1) if hops and (source / ".git").exists() else None
    return onward or Place(source, source, source).identity


def git(folder: Path, *words: str, given: str = "", timeout_s: float = 10) -> str:
    """Its output, which is empty if it fails."""
    # Inside a git hook these variables would point at another repository.
    environment = {key: value for key, value in os.environ.items() if key not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        finished = subprocess.run(
            ["git", "-c", "safe.directory=*", "-C", str(folder), *words],
            input=given.encode(),
            capture_output=True,
            env=environment | {"GIT_NO_LAZY_FETCH": "1"},  # a partial clone would go to the network
            timeout=timeout_s,
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return finished.stdout.decode("utf-8", "replace") if finished.returncode == 0 else ""
