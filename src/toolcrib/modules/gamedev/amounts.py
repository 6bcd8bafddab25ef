"""Reads amounts as people write them: 9.99, "$50k", "1.5 million", "solo"."""

import re

from toolcrib.core.errors import ToolError

_SCALES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6}
_DOLLARS = re.compile(
    r"(?:usd|us\$|\$)?\s*(\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d*\.?\d+)\s*(k|thousand|m|million)?\s*(?:usd|dollars?|\$)?"
)
_HEDGE = re.compile(r"^(?:about|around|roughly|under|up to|less than|~|<)\s*")
_MOST_DOLLARS = 1e10


def dollars(text: str) -> float | None:
    """The amount that the text names, or None where it names no figure."""
    cleaned = _HEDGE.sub("", text.strip().lower())
    if cleaned in ("free", "none", "zero"):
        return 0.0
    if not any(character.isdigit() for character in cleaned):
        return None
    found = _DOLLARS.fullmatch(cleaned)
    amount = float(found[1].replace(",", "")) * _SCALES.get(found[2], 1) if found else None
    if amount is None or amount > _MOST_DOLLARS:
        raise ToolError(
            "invalid_arguments",
            f"{text!r} is not one amount from 0 to 10 billion US dollars. Write it as 9.99, 50000 or $50k.",
        )
    return amount


def people(text: str) -> int:
    """A head count. Of a range, the upper end."""
    sizes = {"solo": 1, "one": 1, "alone": 1, "duo": 2, "two": 2, "three": 3, "four": 4, "five": 5}
    sizes |= {"small": 5, "indie": 5, "medium": 20, "large": 50, "aaa": 100}
    figures = [int(figure) for figure in re.findall(r"\d+", re.sub(r"(?<=\d),(?=\d{3}\b)", "", text))]
    counts = figures or [sizes[word] for word in re.findall(r"[a-z]+", text.lower()) if word in sizes]
    if not counts or text.strip().startswith("-") or not 1 <= max(counts) <= 10_000:
        raise ToolError("invalid_arguments", f"team_size {text!r} is not 1 to 10,000, solo, small, medium or large.")
    return max(counts)
