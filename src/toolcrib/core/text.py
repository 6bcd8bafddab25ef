"""Cutting a text or a list of names to size. The mark of a cut counts towards a text's size."""

from collections.abc import Sequence


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def both_ends(text: str, most: int, gap: str = "…", tail: int | None = None) -> str:
    """Puts `gap` in place of the middle. The end keeps `tail` characters, or half of them."""
    if len(text) <= most:
        return text
    kept = most - len(gap)
    tail = kept // 2 if tail is None else tail
    return text[: kept - tail] + gap + text[len(text) - tail :]


def some_of(names: Sequence[str], most: int = 3, total: int = 0) -> str:
    """Give a `total` where the names are only the first of that many."""
    more = max(total, len(names)) - len(names[:most])
    return ", ".join(names[:most]) + (f" and {more:,} more" if more else "")
