"""A client's config file, edited in place by key paths."""

from collections.abc import MutableMapping
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from toolcrib.interfaces.installers import jsonc
from toolcrib.interfaces.installers.jsonc import MISSING, KeyPath


class TomlDocument:
    """Raises ValueError, with the line, for text that is not TOML."""

    def __init__(self, text: str) -> None:
        self._mark = "\ufeff" * text.startswith("\ufeff")
        self._newline = "\r\n" if "\r\n" in text else "\n"
        body = text.removeprefix("\ufeff").replace("\r\n", "\n")
        self._ending = body[len(body.rstrip("\n")) :] if body else "\n"
        try:
            self._root = tomlkit.parse(body)
        except TOMLKitError as problem:
            raise ValueError(str(problem)) from problem

    @property
    def text(self) -> str:
        """It ends as it did, though tomlkit puts an empty line before each new table."""
        body = self._root.as_string().rstrip("\n")
        return self._mark + (body and body + self._ending).replace("\n", self._newline)

    def get(self, path: KeyPath) -> Any:
        with suppress(LookupError, TypeError):
            return reduce(getitem, path, self._root.unwrap())  # type: ignore[arg-type]
        return MISSING

    def put(self, path: KeyPath, value: Any) -> None:
        parent = self._item(path[:-1])
        if not isinstance(parent, MutableMapping):
            parent.append(value)
        elif value == {}:
            parent[path[-1]] = (
                tomlkit.inline_table() if isinstance(parent, InlineTable) or len(path) > 3 else tomlkit.table()
            )
        else:
            parent[path[-1]] = value

    def delete(self, path: KeyPath) -> None:
        del self._item(path[:-1])[path[-1]]

    def _item(self, path: KeyPath) -> Any:
        item: Any = self._root
        for key in path:
            item = item[key]
        return item


Document = jsonc.Document | TomlDocument


def document_of(path: Path, text: str) -> Document:
    return TomlDocument(text) if path.suffix == ".toml" else jsonc.Document(text)
