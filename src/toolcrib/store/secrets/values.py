"""Judges a value by its looks alone."""

from enum import IntEnum
from functools import lru_cache

from toolcrib.core.patterns import lazy_pattern
from toolcrib.store.secrets.rules import pattern

_JUDGED_CHARS = 100
_SHORTEST_RANDOM = 12
_MANY_PIECES, _PIECE_CHARS = 8, 2.7
_LARGEST_SHARE_OF_WORDS = 0.6
_PIECE = lazy_pattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_SAYABLE = lazy_pattern(r"(?i)(?=.*[aeiouy])(?![a-f]+$)(?!.*(?:[^aeiouy]{5}|q[^ul]|[jvz][^aeiouy]))[a-z]{3,}")


class Looks(IntEnum):
    """How much a value looks like a secret. Each context asks for one of these at least."""

    PLACEHOLDER = 0  # $TOKEN, <password>, a path
    ANY = 1  # swordfish
    MADE_UP = 2  # hunter2
    RANDOM = 3  # q8Zr2LmX9vTb


def looks(value: str) -> Looks:
    return _looks(value[:_JUDGED_CHARS])


@lru_cache(maxsize=8)  # several rules judge one value in turn
def _looks(value: str) -> Looks:
    if pattern("values", "placeholder").fullmatch(value):
        return Looks.PLACEHOLDER
    if _is_random(value):
        return Looks.RANDOM
    if pattern("values", "readable_placeholder").fullmatch(value):
        return Looks.PLACEHOLDER
    is_made_up = pattern("values", "made_up").match(value) and not pattern("values", "term").fullmatch(value)
    return Looks.MADE_UP if is_made_up else Looks.ANY


def _is_random(value: str) -> bool:
    """Letters and digits in many short pieces, few of which could be words."""
    if len(value) < _SHORTEST_RANDOM or " " in value or pattern("values", "structured").search(value):
        return False
    pieces = _PIECE.findall(value)
    in_words = sum(len(piece) for piece in pieces if _SAYABLE.fullmatch(piece))
    in_letters = sum(len(piece) for piece in pieces if piece.isalpha())
    separators = len(value) - sum(map(len, pieces))
    if len(pieces) - separators >= _MANY_PIECES and len(value) < _PIECE_CHARS * len(pieces):
        return True  # even where chance has made some pieces sayable
    # `db_pw_cfg_v2` has no words either, but a separator between all its pieces.
    return len(pieces) - separators >= 3 and in_words < _LARGEST_SHARE_OF_WORDS * (in_letters + len(value)) / 2
