"""What toolcrib keeps in its home besides the store and its backups, and how a purge reaches each of them."""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from toolcrib.store.erasure import Eraser

# `derived` is deleted by every purge, `made` where it holds the text, and `json` is rewritten.
# `settings` is the user's to edit, and is only reported. `names` holds no text of theirs.
Treatment = Literal["derived", "made", "json", "settings", "names"]
CONTENTS: dict[str, Treatment] = {
    "index": "derived",
    "output": "made",
    "logins": "made",
    "spool": "json",
    "synonyms.json": "json",
    "config.toml": "settings",
    "imported": "names",
    "person": "names",
    "team-token": "names",
}


def clear_derived_files(home: Path) -> None:
    for name in CONTENTS:
        if CONTENTS[name] == "derived":
            shutil.rmtree(home / name, ignore_errors=True)


def holding(home: Path, eraser: Eraser, *treatments: Treatment) -> list[Path]:
    return [path for path in _files(home, treatments) if eraser.is_in(_text_of(path))]


def erase_from_files(home: Path, eraser: Eraser) -> None:
    for path in holding(home, eraser, "made"):
        path.unlink(missing_ok=True)
    for path in holding(home, eraser, "json"):
        erased = eraser.from_stored(_text_of(path), is_users=path.parent == home)
        try:
            with path.open("r+", encoding="utf-8") as file:  # an entry that was delivered meanwhile must not come back
                file.write(erased)
                file.truncate()
                file.flush()
                os.fsync(file.fileno())
        except FileNotFoundError:
            continue


def drop_waiting_writes(home: Path, quoting: Sequence[str]) -> None:
    """Delete the spool's entries that have one of these texts as a value."""
    for path in (home / "spool").glob("*/*.*"):
        entry = _text_of(path)
        if any(f'"{text}"' in entry or json.dumps(text) in entry for text in quoting):
            path.unlink(missing_ok=True)


def _files(home: Path, treatments: Sequence[Treatment]) -> Iterator[Path]:
    for name in CONTENTS:
        if CONTENTS[name] in treatments:
            # A file without a suffix in the spool is a lock or a note, and closing a lock's file would release it.
            yield from (path for path in (home / name, *(home / name).rglob("*.*")) if path.is_file())


def _text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except FileNotFoundError:
        return ""
