"""Which of a folder's files are imported. The rest are named."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from toolcrib.core.errors import ToolError
from toolcrib.core.text import some_of
from toolcrib.store.places import git

_REGISTRIES = (*(f"{kind}-registry" for kind in ("error", "decision", "goal", "commitment")), "commitments", "synonyms")
_CORE_FILES = (
    *(f"{folder}memories.json" for folder in (".memory/*/", ".memory/", "ne/", "")),
    *(f"{folder}{name}.json" for folder in ("data/", "") for name in _REGISTRIES),
)
_NOTE_ENDINGS = (".md", ".markdown", ".mdc", ".cursorrules", ".clinerules", ".windsurfrules")
_NOT_OURS = {"node_modules", "vendor", "third_party", "site-packages", "venv", ".venv", "__pycache__"}
_MOST_FILES = 1000
_NAMED = 8  # of one folder's files


@dataclass
class Listing:
    files: list[Path] = field(default_factory=list)
    left_out: list[tuple[str, str]] = field(default_factory=list)  # where, and why


def holds_notes(folder: Path) -> bool:
    return bool(_core_files(folder)) or any(_is_taken(file, folder) for file in folder.iterdir())


def listing(folder: Path, only: tuple[str, ...] = ()) -> Listing:
    """With `only`, notes are taken from the folder itself and from sub-folders of these names."""
    core = _core_files(folder)  # the Markdown beside these is that tool's own manual
    found = Listing(list(core))
    for place, names in _walk(folder, found):
        is_open = not core and (not only or place == folder or place.name in only)
        files = [place / name for name in names if place / name not in core]
        found.files += [file for file in files if is_open and _is_taken(file, folder)]
        if rest := [file for file in files if (not is_open if _is_taken(file, folder) else not only)]:
            where = some_of([file.relative_to(folder).as_posix() for file in rest], _NAMED)
            found.left_out.append((where, "not taken from a folder; name a file to import it"))
        if len(found.files) > _MOST_FILES:
            raise ToolError("too_large", f"{folder} holds over {_MOST_FILES:,} files to import. Name a folder in it.")
    return found


def _core_files(folder: Path) -> list[Path]:
    return [file for pattern in _CORE_FILES for file in sorted(folder.glob(pattern))]


def _is_taken(file: Path, folder: Path) -> bool:
    """lme's file makes the whole import global, so it counts only where the folder is lme's own."""
    return file == folder / "brain.json" or file.name.lower().endswith(_NOTE_ENDINGS)


def _walk(folder: Path, found: Listing) -> Iterator[tuple[Path, list[str]]]:
    listed = git(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory").split("\0")
    ignored = {folder / name for name in listed if name.endswith("/")}

    def leave(place: Path, reason: str) -> None:
        found.left_out.append((f"{place.relative_to(folder).as_posix()}/", reason))

    for top, folders, names in os.walk(folder, onerror=lambda problem: leave(Path(problem.filename), str(problem))):
        entered = []
        for inner in (Path(top, name) for name in sorted(folders) if name != ".git"):
            if inner.name in _NOT_OURS or inner in ignored or inner.is_symlink() or os.path.lexists(inner / ".git"):
                leave(inner, "it is a link, another project or ignored by git; name it to import it")
            else:
                entered.append(inner.name)
        folders[:] = entered
        yield Path(top), sorted(name for name in names if name != ".git")
