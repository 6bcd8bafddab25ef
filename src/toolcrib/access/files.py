"""Reading the user's files, and saving a tool's output under the home."""

import hashlib
import os
import stat
from fnmatch import fnmatchcase
from pathlib import Path
from typing import BinaryIO

from toolcrib.access.reach import Reach
from toolcrib.core.errors import ToolError
from toolcrib.core.folders import is_home
from toolcrib.core.limits import FILE_BYTES
from toolcrib.core.shipped import load_data

_OUTPUT_FILES_KEPT = 200


class Files:
    def __init__(self, reach: Reach) -> None:
        self._reach = reach
        self._output = reach.settings.home / "output"

    def resolve(self, name: str) -> Path:
        """The real path behind a name, once the gate admits it. It need not exist."""
        caller = self._reach.caller
        if caller.remote or caller.root is None:
            raise ToolError("permission_denied", "A remote caller has no access to the server's files.")
        try:
            given = (caller.start or caller.root) / Path(name).expanduser()
            path = given.resolve()
        except (OSError, ValueError, RuntimeError) as problem:
            raise ToolError("invalid_arguments", f"{name[:200]!r} is not a usable path: {problem}") from problem
        roots = [] if is_home(caller.root) else [caller.root]
        allowed = [Path(folder).expanduser().resolve() for folder in self._reach.settings.allow_path]
        if not any(path.is_relative_to(folder) for folder in (*roots, self._output.resolve(), *allowed)):
            self._reach.go_beyond(f"{path} is outside the project", "Name its folder with --allow-path.")
        if is_credential_file(path) or is_credential_file(given):
            self._reach.go_beyond(f"{path} is a credential file", "Ask the user for what you need from it.")
        return path

    def open(self, name: str, max_bytes: int = FILE_BYTES) -> BinaryIO:
        """Open a regular file for reading, within the size limit."""
        path = self.resolve(name)
        try:
            facts = path.stat()
            if not stat.S_ISREG(facts.st_mode):
                raise ToolError("invalid_arguments", f"{path} is not a regular file.")
            if facts.st_size > max_bytes:
                raise ToolError("too_large", f"{path} has {facts.st_size:,} bytes; the limit is {max_bytes:,}.")
            return path.open("rb")
        except (FileNotFoundError, NotADirectoryError) as problem:
            raise ToolError("not_found", f"There is no file {path}.") from problem
        except PermissionError as problem:
            raise ToolError("permission_denied", f"The system refuses to open {path}.") from problem
        except OSError as problem:
            raise ToolError("invalid_arguments", f"Can't open {name[:200]}: {problem.strerror}.") from problem

    def read_bytes(self, name: str, max_bytes: int = FILE_BYTES) -> bytes:
        with self.open(name, max_bytes) as file:
            return file.read(max_bytes)

    def read_text(self, name: str, max_bytes: int = FILE_BYTES) -> str:
        """A UTF-8 file's text, without a BOM and with LF line ends."""
        try:
            text = self.read_bytes(name, max_bytes).decode("utf-8-sig")
        except UnicodeDecodeError as problem:
            raise ToolError(
                "unsupported", f"{name} is not UTF-8 text (byte {problem.start}). Save it as UTF-8."
            ) from problem
        return text.replace("\r\n", "\n").replace("\r", "\n")

    def save(self, content: bytes, suffix: str) -> Path:
        """Keep a tool's output under the home. Only the newest files stay."""
        path = self._output / (hashlib.sha256(content).hexdigest()[:16] + suffix)
        try:
            self._output.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.write_bytes(content)
            kept = sorted(os.scandir(self._output), key=lambda entry: entry.stat().st_mtime_ns)
            for entry in kept[:-_OUTPUT_FILES_KEPT]:
                Path(entry).unlink(missing_ok=True)
        except OSError as problem:
            raise ToolError("upstream_error", f"Can't save to {self._output}: {problem.strerror}.") from problem
        return path


def is_credential_file(path: Path) -> bool:
    patterns = load_data("credential-files.toml")
    name, whole = path.name.lower(), path.as_posix().lower()
    if any(fnmatchcase(name, pattern) for pattern in patterns["harmless"]):
        return False
    by_name = any(fnmatchcase(name, pattern) for pattern in patterns["names"])
    return by_name or any(fnmatchcase(whole, f"*/{pattern}") for pattern in patterns["paths"])
