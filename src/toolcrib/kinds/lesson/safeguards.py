"""Tells a cure from a way round a safeguard, by the rules in data/lessons/safeguards.toml."""

import re
from functools import cache, lru_cache

from toolcrib.core.shipped import load_data
from toolcrib.kinds.lesson.cures import Cure

_QUOTING = str.maketrans("", "", "'\"")
_SCANNED_CHARS = 50_000


@cache
def _rules(side: str) -> list[tuple[str, re.Pattern[str]]]:
    rules = load_data("lessons", "safeguards.toml")[side]
    return [(rule["why"], re.compile(rule["pattern"], re.VERBOSE | re.IGNORECASE)) for rule in rules]


def _found(side: str, text: str) -> set[str]:
    plain = f" {' '.join(text[:_SCANNED_CHARS].translate(_QUOTING).split())} "
    return {why for why, rule in _rules(side) if rule.search(plain)}


def risks_in(command: str) -> set[str]:
    return _found("added", command)


@lru_cache(maxsize=256)
def risks_of(cure: Cure) -> tuple[str, ...]:
    """Why a person must approve this cure before it is offered. Nothing, for most."""
    task = f"{cure.task} " if cure.type == "arguments" else ""
    old, new = task + " ".join(cure.old), task + " ".join(cure.new)
    # Any new flag for a risky program, as in `rm -r` or `kill -9`, may be what widens it.
    return tuple(sorted(risks_added(old, new) | risks_in(task)))


def summary_of(cure: Cure, approved_by: str | None) -> str:
    """What an agent may be told, even when it searches. A risky cure's words are for a person."""
    if approved_by or not risks_of(cure):
        return cure.describe()
    return f"A cure that is withheld unless a person approves it, because {' and '.join(risks_of(cure))}."


def risks_added(command: str, rewritten: str) -> set[str]:
    lost = _found("removed", command) - _found("removed", rewritten)
    return lost | (risks_in(rewritten) - risks_in(command))


def misdirects(cure: Cure, command: str) -> bool:
    """Whether the cure would aim a risky command elsewhere, as by taking the `cd` from `cd build && rm -r *`."""
    moves = cure.type == "folder" or (cure.type == "arguments" and bool(cure.old))
    return moves and bool(risks_in(command) or _found("aimed", command))
