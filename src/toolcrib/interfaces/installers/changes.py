"""Changes to several files, made all or not at all."""

import os
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from toolcrib.core.errors import ToolError


@dataclass
class Changes:
    """Each file that changes, with its text before and after. None is no file."""

    files: dict[Path, tuple[str | None, str | None]] = field(default_factory=dict)

    def want(self, path: Path, text: str | None) -> None:
        if (before := read(path)) != text:
            self.files[path] = (before, text)

    def check_writable(self) -> None:
        for path in self.files:
            # A rename would replace such a file all the same.
            if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
                raise ToolError("permission_denied", f"{path} is read-only. Nothing was changed.")

    def apply(self) -> None:
        self.check_writable()
        done: list[Path] = []
        try:
            for path, (_, after) in self.files.items():
                _set(path, after)
                done.append(path)
        except BaseException as problem:  # Ctrl-C too
            stuck = [str(each) for each in reversed(done) if not self._put_back(each)]
            if not isinstance(problem, OSError):
                raise
            state = f"These could not be put back: {', '.join(stuck)}." if stuck else "Nothing was changed."
            raise ToolError("upstream_error", f"Can't write {path}: {problem.strerror}. {state}") from problem

    def _put_back(self, path: Path) -> bool:
        with suppress(OSError):
            _set(path, self.files[path][0])
            return True
        return False


def read(path: Path) -> str | None:
    try:
        return path.read_bytes().decode()
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as problem:
        raise ToolError(
            "invalid_arguments", f"Can't read {path} as UTF-8: {problem}. Nothing was changed."
        ) from problem


def _set(path: Path, text: str | None) -> None:
    """All at once, keeping the file's mode, and its link if it lives among the user's dotfiles."""
    if text is None:
        path.unlink()
        if path.suffix in (".md", ".js"):  # a skill or a plugin, in a folder that we may have made
            with suppress(OSError):  # it holds other files
                path.parent.rmdir()
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(dir=target.parent)
    try:
        with os.fdopen(handle, "wb") as draft:
            draft.write(text.encode())
        if target.exists():
            shutil.copymode(target, name)
        Path(name).replace(target)
    finally:
        Path(name).unlink(missing_ok=True)
