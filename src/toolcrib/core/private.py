"""Text between `<private>` tags, which is never kept or sent."""

import re

from toolcrib.core.patterns import lazy_pattern

PRIVATE_TAG = lazy_pattern(r"<(/?)private\s*>", re.IGNORECASE)


def without_private(text: str) -> str:
    """Tags may nest. One that is never closed hides the rest, and one whose opening was cut off hides the start."""
    kept: list[str] = []
    position, depth = 0, 0
    for tag in PRIVATE_TAG.finditer(text):
        if not depth and tag[1]:
            kept.clear()
        elif not depth:
            kept.append(text[position : tag.start()])
        position, depth = tag.end(), max(0, depth + (-1 if tag[1] else 1))
    return "".join(kept) + ("" if depth else text[position:]) if position else text
