"""The file that a record was imported from, named so that a later import finds it again."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from toolcrib.store.records import Record

TOOL = "write_memory_import"


def origin_of(path: Path, root: Path | None) -> str:
    """From the project's root, so that it holds in every clone and worktree. Without `root`, or outside it, in full."""
    if root and path.is_relative_to(root):
        return path.relative_to(root).as_posix()
    with suppress(RuntimeError, ValueError):
        return f"~/{path.relative_to(Path.home().resolve()).as_posix()}"
    return path.as_posix()


def file_of(origin: str) -> str:
    """Without the number that tells the ADRs of one file apart."""
    return re.sub(r"#\d+$", "", origin)


def is_outside(origin: str) -> bool:
    return origin.startswith("~/") or Path(origin).is_absolute()


def exists(origin: str, root: Path | None) -> bool:
    with suppress(OSError, RuntimeError, ValueError):
        return ((root or Path()) / Path(file_of(origin)).expanduser()).is_file()
    return False


def origins(holder: Record | dict[str, Any]) -> list[str]:
    return list((holder.fields if isinstance(holder, Record) else holder).get("imported_from") or ())
