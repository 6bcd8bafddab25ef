"""One request from the page: who asks, in which project, and with what."""

from dataclasses import dataclass
from typing import Any

from toolcrib.core.arguments import well_formed
from toolcrib.core.caller import Caller
from toolcrib.core.errors import ToolError
from toolcrib.server.runtime import Runtime
from toolcrib.store.records import Records, Scope

_TEXT_CHARS = 5000
_LIST_ITEMS = 1000


@dataclass(frozen=True)
class Visit:
    runtime: Runtime
    caller: Caller
    asked: dict[str, Any]

    @property
    def records(self) -> Records:
        return Records(self.runtime.database, Scope(self.caller.project, self.caller.author, self.caller.session))

    def text(self, name: str) -> str:
        return _text(name, self.asked.get(name) or "")

    def texts(self, name: str) -> list[str]:
        values = self.asked.get(name) or []
        if not isinstance(values, list) or len(values) > _LIST_ITEMS:
            raise ToolError("invalid_arguments", f"'{name}' must be a list of at most {_LIST_ITEMS:,} texts.")
        return [_text(name, value) for value in values]

    def number(self, name: str) -> int:
        value = self.asked.get(name) or 0
        if not isinstance(value, int) or not 0 <= value < 2**53:
            raise ToolError("invalid_arguments", f"'{name}' must be a whole number, from 0.")
        return int(value)


def _text(name: str, value: object) -> str:
    if not isinstance(value, str) or len(value) > _TEXT_CHARS or "\0" in value:
        raise ToolError("invalid_arguments", f"'{name}' must be a text of at most {_TEXT_CHARS:,} characters.")
    return well_formed(value)
