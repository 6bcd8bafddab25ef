"""One request from the page: who asks, in which project, and with what."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from toolcrib.context import Control, Extras, ReadContext
from toolcrib.core.arguments import well_formed
from toolcrib.core.caller import Caller
from toolcrib.core.errors import ToolError
from toolcrib.server.runtime import Runtime
from toolcrib.store.projects import checkouts, current_name
from toolcrib.store.records import Records, Scope

_TEXT_CHARS = 5000
_LIST_ITEMS = 1000


@dataclass(frozen=True)
class Visit:
    runtime: Runtime
    caller: Caller
    asked: dict[str, Any]

    def in_project(self) -> "Visit":
        """In the project that it asks for. Another than the dashboard's own has another folder here, or none."""
        project = current_name(self.runtime.database, self.text("project") or self.caller.project)
        visit = replace(self, caller=replace(self.caller, project=project))
        if project == self.own_project:
            return visit
        root = next(iter(visit.folders()), None)
        worktree = str(root or self.caller.worktree)
        return replace(visit, caller=replace(visit.caller, root=root, start=root, worktree=worktree))

    def folders(self) -> list[Path]:
        """The project's checkouts that are on this machine."""
        return [folder for folder in map(Path, checkouts(self.records)) if folder.is_dir()]

    def context(self) -> ReadContext:
        """For what is asked of git and of the project's files. It is no call, so nothing is logged."""
        return ReadContext(self.runtime, self.caller, "dashboard", Control(), Extras())

    @property
    def records(self) -> Records:
        return Records(self.runtime.database, Scope(self.caller.project, self.caller.author, self.caller.session))

    @property
    def own_project(self) -> str:
        """That of the folder which the dashboard was started in."""
        return current_name(self.runtime.database, self.runtime.project)

    def text(self, name: str) -> str:
        return _text(name, self.asked.get(name) or "")

    def texts(self, name: str, most: int = _LIST_ITEMS) -> list[str]:
        values = self.asked.get(name) or []
        if not isinstance(values, list) or len(values) > most:
            raise ToolError("invalid_arguments", f"'{name}' must be a list of at most {most:,} texts.")
        return [_text(name, value) for value in values]

    def named_texts(self, name: str) -> dict[str, str]:
        values = self.asked.get(name) or {}
        if not isinstance(values, dict):
            raise ToolError("invalid_arguments", f"'{name}' must be an object of texts.")
        return {key: _text(name, value) for key, value in values.items() if value}

    def number(self, name: str) -> int:
        value = self.asked.get(name) or 0
        if not isinstance(value, int) or not 0 <= value < 2**53:
            raise ToolError("invalid_arguments", f"'{name}' must be a whole number, from 0.")
        return int(value)


def _text(name: str, value: object) -> str:
    if not isinstance(value, str) or len(value) > _TEXT_CHARS or "\0" in value:
        raise ToolError("invalid_arguments", f"'{name}' must be a text of at most {_TEXT_CHARS:,} characters.")
    return well_formed(value)
