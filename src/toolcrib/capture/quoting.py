"""Makes a session's words and paths fit to keep."""

import posixpath
from dataclasses import replace
from typing import Any

from toolcrib.core.events import Command, Event, Prompt, Reply
from toolcrib.core.patterns import lazy_pattern
from toolcrib.core.private import PRIVATE_TAG, without_private
from toolcrib.core.text import both_ends
from toolcrib.store.secrets import redact, redact_text

_GAP = "\n[…]\n"
_ABSOLUTE = lazy_pattern(r"[/~]|[A-Za-z]:/")
_NESTED_WORKTREE = lazy_pattern(r"\A\.(?:\w+/)?worktrees/[^/]+/")
_LONGEST_PATH = 400
_LONGEST_SECRET = 20_000


def public(event: Event) -> Event:
    """The event without its `<private>` parts."""
    if isinstance(event, Prompt | Reply) and PRIVATE_TAG.search(event.text):
        return replace(event, text=without_private(event.text))
    if isinstance(event, Command) and (PRIVATE_TAG.search(event.command) or PRIVATE_TAG.search(event.output)):
        return replace(event, command=without_private(event.command), output=without_private(event.output))
    return event


def fit_to_send(value: Any, found: set[str] | None = None) -> Any:
    """A JSON value without `<private>` parts or secrets. `found` gains the kinds of what was taken out."""
    return redact(_all_public(value, set() if found is None else found), found)


def _all_public(value: Any, found: set[str]) -> Any:
    if isinstance(value, str) and PRIVATE_TAG.search(value):
        found.add("<private> text")
        return without_private(value)
    if isinstance(value, list | tuple):
        return [_all_public(item, found) for item in value]
    return {key: _all_public(item, found) for key, item in value.items()} if isinstance(value, dict) else value


def quote(text: str, most: int) -> str:
    """Redacted before it is cut to size, since half a secret is no longer recognised."""
    text = without_middle(text.replace("\r\n", "\n").strip(), 4 * (most + _LONGEST_SECRET))
    return without_middle(redact_text(text.encode(errors="replace").decode().replace("\0", "␀")), most)


def without_middle(text: str, most: int) -> str:
    """Keeps the end too: after a long paste, that is where the question is."""
    return both_ends(text, most, _GAP, tail=most // 4)


def project_path(path: str, cwd: str, root: str) -> str:
    """From the root, with forward slashes; empty for a file outside it. The paths may be another system's."""
    path, cwd, root = (each.replace("\\", "/") for each in (path, cwd, root))
    if not _ABSOLUTE.match(root):  # a transcript that was made anonymous: its paths may repeat the relative folder
        path, cwd, root = posixpath.normpath(path).removeprefix(f"{posixpath.normpath(root)}/"), "", ""
    whole = posixpath.normpath(path if _ABSOLUTE.match(path) else posixpath.join(cwd, path))
    prefix = f"{root.rstrip('/')}/" if root else ""
    ignores_case = root[1:2] == ":"
    if not (whole.lower().startswith(prefix.lower()) if ignores_case else whole.startswith(prefix)):
        return ""
    inside = _NESTED_WORKTREE.sub("", whole[len(prefix) :])
    if _ABSOLUTE.match(inside) or inside.startswith(("../", ".git/")) or inside == "." or len(inside) > _LONGEST_PATH:
        return ""
    return quote(inside, _LONGEST_PATH)
