"""Tells work in progress, a failure in code that its session is editing, from a failure worth remembering."""

import re
from collections.abc import Collection

from toolcrib.core.patterns import lazy_pattern
from toolcrib.kinds.error.edits import ANY_SOURCE, mark
from toolcrib.kinds.error.identity import Sighting
from toolcrib.kinds.error.lines import LineKind, is_about_surroundings, wording

_FILE_NAME = lazy_pattern(r"(?<![\w.-])[\w.-]++(?<=\w)")
_MISSING_MODULE = lazy_pattern(r"(?i)(?:no module named|cannot find module) ['\"]?([\w./-]++)")
_OWN_IMPORT = lazy_pattern(r"cannot import name(?!.*-packages)")


def is_in_edited_code(seen: Sighting, edited: Collection[str]) -> bool:
    if not edited:
        return False
    failure = seen.failure
    message = "\n".join(failure.lines)
    if module := _MISSING_MODULE.search(message):
        parts = re.split(r"[./]+", module[1])[-2:]
        return any(mark(f"module {part}") in edited for part in parts)
    # A service that is down, or a file that is missing, is so whichever code meets it.
    is_missing = is_about_surroundings(failure.crux) and not _OWN_IMPORT.search(message)
    if is_missing or wording("unreachable").search(failure.crux):
        return False
    # A test or a type check fails in one file over an edit to another.
    if ANY_SOURCE in edited and (failure.tests or failure.locations or LineKind.DIAGNOSTIC in failure.kinds):
        return True
    named = _FILE_NAME.findall(" ".join([message, *failure.locations, seen.command]))
    return any(mark(name) in edited for name in set(named) if "." in name)
