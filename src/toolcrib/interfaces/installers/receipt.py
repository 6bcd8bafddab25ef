"""What an install did to a client, kept beside its config so that it can be reversed."""

import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from toolcrib.clients.client import Client
from toolcrib.clients.footprint import Options
from toolcrib.core.errors import ToolError
from toolcrib.interfaces.installers.changes import read

_HOOKS_MODE = re.compile(r"hook\W+[\w-]+\W+--mode\W+(auto|interactive|permissive)")


@dataclass
class Receipt:
    options: Options = field(default_factory=Options)
    configs: dict[str, Any] = field(default_factory=dict)  # by path: whether we made the file, and our edits' reversals
    files: dict[str, str] = field(default_factory=dict)  # by path: the digest of what we wrote

    @property
    def text(self) -> str:
        return json.dumps(asdict(self), indent=1) + "\n"


def receipt_path(client: Client) -> Path:
    return client.folder() / "toolcrib-install.json"


def receipt_of(client: Client) -> Receipt | None:
    path = receipt_path(client)
    if (text := read(path)) is None:
        return None
    try:
        stored = dict(json.loads(text.removeprefix("\ufeff")))
        files = dict(stored.get("files", {}))
        configs = {name: dict(noted) for name, noted in dict(stored.get("configs", {})).items()}
        noted = stored.get("options")
        options = Options(**noted | {"modules": tuple(noted["modules"])}) if noted else _options_shown_by(text, files)
    except (ValueError, TypeError, LookupError, RecursionError) as problem:
        raise ToolError("invalid_arguments", f"The install receipt {path} is damaged. Remove it.") from problem
    return Receipt(options, configs, files)


def _options_shown_by(receipt: str, files: dict[str, str]) -> Options:
    """The first receipts hold no options, but what was installed shows them."""
    plugins = [read(Path(name)) or "" for name in files if name.endswith(".js")]
    mode = found[1] if (found := _HOOKS_MODE.search("".join([receipt, *plugins]))) else ""
    return Options(mode, allow_writes="_write_*" in receipt and mode != "auto")
