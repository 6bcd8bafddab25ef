"""The generated list of tools, which lets the server list and gate them without importing any."""

import re
from functools import cache
from typing import Any, Literal

from toolcrib.core.frozen import frozen
from toolcrib.core.shipped import load_data
from toolcrib.core.tool import Traits

Permission = Literal["read", "write", "mutate"]
_PATH_OR_URL = re.compile(r"(?:^|_)(?:path|url)s?$")
_CONSULT_RECORDS = ("read_coder_debug", "read_coder_architecture")  # the other modules' tools that read the store


@frozen(kw_only=True)
class ToolSpec(Traits):
    """One inventory entry."""

    name: str
    module: str
    source: str
    description: str
    schema: dict[str, Any]

    @property
    def permission(self) -> Permission:
        return permission_of(self.stands_for or self.name)

    @property
    def built_in(self) -> bool:
        return self.source.startswith("toolcrib.modules.")

    @property
    def names(self) -> tuple[str, ...]:
        """Every name that a rule or a signal may know this tool by."""
        return (self.name, self.stands_for) if self.stands_for else (self.name,)

    @property
    def reaches_out(self) -> bool:
        """Whether it can open a file or a page, for which a client has rules of its own."""
        return self.outside or self.forwards or any(map(_PATH_OR_URL.search, self.schema["properties"]))

    @property
    def needs_the_store(self) -> bool:
        """Whether a laptop passes it on to the team's server. The hooks and the import work on both machines."""
        is_about_records = self.module in ("memory", "trace", "session") or self.name in _CONSULT_RECORDS
        return is_about_records and not (self.hook or self.reads_file)

    def is_listed(self, compact: bool) -> bool:
        if self.module == "tools":
            return compact
        return not self.hook and (self.everyday or bool(self.compat) or not compact)


def permission_of(name: str) -> Permission:
    """The permission that a name's prefix gives. An unmarked name counts as a write."""
    if name.startswith("read_"):
        return "read"
    return "mutate" if name.startswith("mutate_") else "write"


def names_module(name: str, module: str) -> bool:
    """Whether a tool's name or a glob has this module's name as a word, as every tool of an extension has."""
    return re.search(rf"(?<![a-z0-9]){re.escape(module)}(?![a-z0-9])", name.lower()) is not None


@cache
def inventory() -> dict[str, ToolSpec]:
    """The built-in tools. `Settings.tools` adds those of the user's extensions."""
    return {entry["name"]: ToolSpec(**entry) for entry in load_data("tool-inventory.json")["tools"]}


def module_summaries() -> dict[str, str]:
    return dict(load_data("tool-inventory.json")["modules"])


def did_you_mean(word: str, known: list[str], cutoff: float = 0.6) -> str:
    """A sentence that names the nearest known word, or nothing."""
    from difflib import get_close_matches  # only a mistake needs it

    nearest = get_close_matches(word[:100], known, n=1, cutoff=cutoff)
    return f" Did you mean '{nearest[0]}'?" if nearest else ""
