"""The module's two tools. toolcrib imports this file when one of them is first called."""

import re
import threading
from typing import Annotated

from toolcrib import Arg, ReadContext, Result, ToolError, WriteContext, tool

_FILE = "CHANGELOG.md"
_UNRELEASED = re.compile(r"^## \[?Unreleased\b.*?\n(.*?)(?=^## |\Z)", re.MULTILINE | re.DOTALL | re.IGNORECASE)
_EDITING = threading.Lock()  # calls run side by side, each on its own thread


@tool(outside=True)
def read_changelog_unreleased(
    ctx: ReadContext,
    limit: Annotated[int, Arg("How many entries to return", minimum=1, maximum=200)] = 20,
) -> Result:
    """List the changelog's entries that are not released yet."""
    # ctx.files keeps to the project, as the mode demands, and gives the usual errors.
    entries = re.findall(r"^[-*] (.+)", _section(ctx.files.read_text(_FILE))[1], re.MULTILINE)
    if len(entries) > limit:
        ctx.notice(f"{len(entries) - limit} more entries were left out.")
    return {"entries": entries[:limit]}


@tool(says="Add {text} to the changelog")
def write_changelog_add(
    ctx: WriteContext,
    text: Annotated[str, Arg("What changed, in one line", max_length=300)],
) -> Result:
    """Add an entry to the changelog's Unreleased section."""
    entry, path = " ".join(text.split()), ctx.files.resolve(_FILE)
    with _EDITING:
        content = ctx.files.read_text(_FILE).rstrip("\n") + "\n"
        section = _section(content)
        body = f"{section[1].strip()}\n- {entry}".lstrip()
        edited = f"{content[: section.start(1)]}\n{body}\n\n{content[section.end() :]}".rstrip("\n") + "\n"
        path.write_text(edited, "utf-8", newline="\r\n" if b"\r\n" in path.read_bytes() else "\n")
    return {"added": entry}


def _section(content: str) -> re.Match[str]:
    if found := _UNRELEASED.search(content):
        return found
    raise ToolError("not_found", f"{_FILE} has no '## Unreleased' heading. Add one above the latest release.")
