"""Adds entries to a client's config, noting how to take each one out again."""

import re
from fnmatch import fnmatchcase
from typing import Any

from toolcrib.clients import NAMES
from toolcrib.clients.footprint import SERVER_NAME, Entry
from toolcrib.interfaces.installers.documents import Document
from toolcrib.interfaces.installers.jsonc import MISSING

_RUNS_A_HOOK = re.compile(rf"_session_hook|hook\W+(?:{'|'.join(NAMES)})")

# How to reverse one edit, as the receipt keeps it: the action, the key path, and a value.
Reversal = tuple[str, list[str], Any]


def add(document: Document, entry: Entry) -> list[Reversal]:
    reversals: list[Reversal] = []
    depth = len(entry.path) if entry.in_list else len(entry.path) - 1
    for end in range(1, depth + 1):
        path = list(entry.path[:end])
        empty: Any = [] if end == len(entry.path) else {}
        present = document.get(path)
        if present is MISSING:
            document.put(path, empty)
            reversals.append(("prune", path, None))
        elif entry.is_rule and isinstance(present, str):
            document.put(path, {"*": present})
            reversals.append(("shorten", path, present))
        elif type(present) is not type(empty):
            raise ValueError(f"'{'.'.join(path)}' is not {'a list' if empty == [] else 'an object'}")
    path, present = list(entry.path), document.get(entry.path)
    if (entry.is_default and present is not MISSING) or (
        entry.is_rule and _is_settled(path[-1], document.get(path[:-1]))
    ):
        return reversals
    if entry.in_list and entry.value not in present:
        document.put([*path, len(present)], entry.value)
        reversals.append(("pull", path, entry.value))
    elif not entry.in_list and present != entry.value:
        document.put(path, entry.value)
        reversals.append(("delete", path, None) if present is MISSING else ("restore", path, present))
    return reversals


def reverse(document: Document, reversals: list[Reversal], for_good: bool) -> list[Reversal]:
    """Take our entries out. Returns the containers of ours that stay, because the user has added to them."""
    staying: list[Reversal] = []
    for action, path, value in reversed(reversals):
        present = document.get(path)
        if present is MISSING:
            continue
        if action == "pull" and isinstance(present, list):
            for index in reversed(range(len(present))):
                if present[index] == value or _is_our_hook(present[index]):
                    document.delete([*path, index])
        elif action == "restore" or (action == "shorten" and present == {"*": value}):
            document.put(path, value)
        elif action == "delete" or (action == "prune" and (not present or (for_good and path[-1] == SERVER_NAME))):
            document.delete(path)
        else:
            staying.insert(0, (action, path, value))
    return staying


def _is_settled(tool: str, rules: dict[str, Any]) -> bool:
    """Ours would come last and win, so none is added where the user has denied the tool or has a rule for toolcrib."""
    return any(fnmatchcase(tool, glob) and (SERVER_NAME in glob or rule == "deny") for glob, rule in rules.items())


def _is_our_hook(item: Any) -> bool:
    """Known by what it runs, since the user may have tuned its timeout. It is a hook, or a group of them."""
    hooks = item.get("hooks", [item]) if isinstance(item, dict) else None
    texts = [str(hook) for hook in hooks] if isinstance(hooks, list) else []
    return bool(texts) and all(SERVER_NAME in text and _RUNS_A_HOOK.search(text) for text in texts)
