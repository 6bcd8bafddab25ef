"""What installing toolcrib adds to a client."""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from dataclasses import field
from pathlib import Path
from typing import Any

from toolcrib.core.frozen import frozen
from toolcrib.core.shipped import shipped_path

SERVER_NAME = "toolcrib"
HOOK_TIMEOUT_S = 10


@frozen()
class Options:
    mode: str = ""
    modules: tuple[str, ...] = ()  # empty serves all
    allow_writes: bool = False

    @property
    def grants_every_write(self) -> bool:
        """In auto mode nobody is there to ask, and a write must reach the gate to become a proposal."""
        return self.allow_writes or self.mode == "auto"

    def serve_command(self, *flags: str) -> list[str]:
        modules = ["--modules", ",".join(self.modules)] if self.modules else []
        return [*_toolcrib_command(), "serve", *flags, *modules, *self._mode_flags()]

    def hook_command(self, client: str) -> list[str]:
        return [*_toolcrib_command(), "hook", client, *self._mode_flags()]

    def _mode_flags(self) -> list[str]:
        return ["--mode", self.mode] if self.mode else []


@frozen()
class Entry:
    path: tuple[str, ...]
    value: Any
    in_list: bool = False  # an item of the list at `path`, else the value there
    is_default: bool = False  # a value that is there already stays
    is_rule: bool = False  # its key is a tool's glob among the user's, which may be one string for {"*": string}


@frozen()
class Footprint:
    configs: dict[Path, list[Entry]]  # files of JSON or TOML that are shared with the user
    files: dict[Path, str] = field(default_factory=dict)  # files of our own


def server_entries(section: str, server: dict[str, Any]) -> list[Entry]:
    """Key by key, so that an environment which the user gave the server stays."""
    return [Entry((section, SERVER_NAME, key), value) for key, value in server.items()]


def command_and_args(words: Sequence[str]) -> dict[str, Any]:
    return {"command": words[0], "args": list(words[1:])}


def hook_entries(hooks: dict[str, list[Any]]) -> list[Entry]:
    return [Entry(("hooks", event), item, in_list=True) for event, items in hooks.items() for item in items]


def shell_command(words: Sequence[str]) -> str:
    """For a client that runs its hooks in this system's shell."""
    return powershell_command(words) if os.name == "nt" else shlex.join(words)


def powershell_command(words: Sequence[str]) -> str:
    """A quoted program is only a string there, until `&` runs it. Without quotes, cmd.exe can run the line too."""
    quoted = [
        w if re.fullmatch(r"[\w.:/\\-]+", w) else "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", w) + "'"
        for w in words
    ]
    return "& " * (quoted[0] != words[0]) + " ".join(quoted)


def skill_files(folder: Path) -> dict[Path, str]:
    shipped = shipped_path("skills")
    return {
        folder / path.relative_to(shipped): path.read_text(encoding="utf-8") for path in sorted(shipped.glob("*/*.md"))
    }


def shared_skills() -> Path:
    """The folder that most clients read."""
    return Path.home() / ".agents" / "skills"


def _toolcrib_command() -> list[str]:
    import shutil
    import sysconfig

    script = shutil.which("toolcrib", path=sysconfig.get_path("scripts"))
    return [script] if script and Path(script).is_absolute() else [sys.executable, "-P", "-m", "toolcrib"]
