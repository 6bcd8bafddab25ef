"""What can harm a SQLite store from outside: the library's version, and the disk that it lies on."""

import sqlite3
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from toolcrib.core.patterns import lazy_pattern

OLDEST_SQLITE = (3, 30)  # for FILTER in an aggregate
TOO_OLD = (
    f"This Python has SQLite {sqlite3.sqlite_version}, and toolcrib needs 3.30 or later. "
    "Install it under another Python, such as one from `uv python install`."
)
_NETWORK_SYSTEMS = lazy_pattern(
    r"nfs\d?|cifs|smb\w*|afpfs|afs|webdav|davfs|9p|drvfs|vboxsf|ceph|lustre|gpfs|glusterfs|sshfs"
)
_MOUNT = lazy_pattern(r".*? on (/.*?) (?:type |\()(?:fuse\.)?(\w+)")  # Linux, then macOS and the BSDs


def has_wal_reset_bug(version: tuple[int, ...] = sqlite3.sqlite_version_info) -> bool:
    """A checkpoint that begins while another connection commits can skip pages. Two older lines got the fix too."""
    return not (version >= (3, 51, 3) or (3, 50, 7) <= version < (3, 51) or (3, 44, 6) <= version < (3, 45))


def network_system(folder: Path) -> str | None:
    """The type of the file system that holds a folder, if that is a network's. WAL needs memory that is shared."""
    folder = folder.resolve()
    if sys.platform == "win32":  # resolving turns a mapped drive into its share
        return "smb" if folder.drive.startswith("\\\\") else None
    holding = [(len(point), system) for point, system in _mounts() if folder.is_relative_to(point)]
    system = max(reversed(holding), key=lambda mount: mount[0], default=(0, ""))[1]  # the last of equals is on top
    return system if _NETWORK_SYSTEMS.fullmatch(system) else None


def _mounts() -> list[tuple[str, str]]:
    with suppress(OSError):
        lines = Path("/proc/self/mounts").read_text(encoding="utf-8", errors="replace").splitlines()
        return [(each[1].replace(r"\040", " "), each[2].removeprefix("fuse.")) for each in map(str.split, lines)]
    with suppress(OSError, subprocess.TimeoutExpired):
        listed = subprocess.run(["/sbin/mount"], capture_output=True, errors="replace", timeout=2).stdout
        return [(found[1], found[2]) for found in map(_MOUNT.match, listed.splitlines()) if found]
    return []
