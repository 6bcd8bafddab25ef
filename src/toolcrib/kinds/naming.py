"""The link by which a record is found from a file that it names, in its text or in its `files`."""

from collections.abc import Mapping
from typing import Any

from toolcrib.store.layouts import Link

ANY_FILE = "*"  # what a glob is filed under


def _listed(fields: Mapping[str, Any]) -> list[str]:
    from toolcrib.language.file_names import last_part

    return [ANY_FILE if "*" in path else last_part(path).casefold() for path in fields.get("files") or ()]


def _mentioned(text: str) -> list[str]:
    from toolcrib.language.file_names import last_part, paths_in

    return [last_part(path).casefold() for path in paths_in(text)]


# Filed by a path's last part, since a text may give any tail of it.
NAMED_FILES = Link("named_files", "name", read=_listed, read_text=_mentioned)
