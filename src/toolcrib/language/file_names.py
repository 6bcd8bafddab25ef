"""Finds what may be files' paths in a text. Only the project's own files can tell `Node.js` from `index.js`."""

import re

from toolcrib.core.patterns import lazy_pattern

_READ_CHARS = 20_000
_MOST = 40
_LONGEST = 300
_CHUNK = lazy_pattern(r"[^\s\"'`“”‘’<>|*,;=(){}，。、：（）]+")
_MAY_BE_PATH = lazy_pattern(r"[/\\]|\.[A-Za-z]|[a-z]file|LICENSE|CODEOWNERS|README")
_POSITION = lazy_pattern(r"::.*|:\d.*|#.*|[.:!?]+$")
_FILE = lazy_pattern(r"\.[A-Za-z][A-Za-z\d_-]{0,15}$|^(?:[A-Z][a-z]+file|justfile|LICENSE|CODEOWNERS|README)$")
_BARE_ENDINGS = ("file", "LICENSE", "CODEOWNERS", "README")
_NO_FILES = {"e.g", "i.e", "a.m", "p.m", "u.s", "and/or"}


def paths_in(text: str) -> list[str]:
    """With forward slashes, and without a line number or a test's name after them. A folder may end in a slash."""
    # Most words are letters alone, and need no pattern.
    odd = " ".join(word for word in text[:_READ_CHARS].split() if not word.isalpha() or word.endswith(_BARE_ENDINGS))
    found: dict[str, None] = {}
    for chunk in filter(_MAY_BE_PATH.search, dict.fromkeys(_CHUNK.findall(odd))):
        if "://" in chunk or len(chunk) > _LONGEST:
            continue
        # Brackets inside a path are its own, as in `app/[id]/page.tsx`.
        path = _POSITION.sub("", _POSITION.sub("", chunk.replace("\\", "/")).strip("[]@")).removeprefix("./")
        is_path = _FILE.search(last_part(path)) or ("/" in path and re.search(r"[^\W\d]", last_part(path)))
        if is_path and path.lower() not in _NO_FILES:
            found[path] = None
    return list(found)[:_MOST]


def last_part(path: str) -> str:
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2]
