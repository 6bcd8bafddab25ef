"""What installing toolcrib adds to a client."""

import shutil
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from toolcrib.core.shipped import shipped_path

SERVER_NAME = "toolcrib"
RECEIPT = "toolcrib-install.json"


@dataclass(frozen=True)
class Options:
    flags: tuple[str, ...] = ()  # for the server and the hooks alike, such as the mode
    allow_writes: bool = False


@dataclass(frozen=True)
class Entry:
    path: tuple[str, ...]
    value: Any
    in_list: bool = False  # an item of the list at `path`, else the value there
    short_form: bool = False  # the object that holds it may be written as one string, which stands for {"*": string}


@dataclass(frozen=True)
class Footprint:
    receipt: Path
    configs: dict[Path, list[Entry]]
    files: dict[Path, str]


def server_entries(section: str, server: dict[str, Any]) -> list[Entry]:
    """Key by key, so that an environment which the user gave the server stays."""
    return [Entry((section, SERVER_NAME, key), value) for key, value in server.items()]


def toolcrib_command() -> list[str]:
    script = shutil.which("toolcrib", path=sysconfig.get_path("scripts"))
    return [script] if script and Path(script).is_absolute() else [sys.executable, "-P", "-m", "toolcrib"]


def skill_files(folder: Path) -> dict[Path, str]:
    shipped = shipped_path("skills")
    return {
        folder / path.relative_to(shipped): path.read_text(encoding="utf-8") for path in sorted(shipped.glob("*/*.md"))
    }
