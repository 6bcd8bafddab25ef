"""What a command does, without what only shapes its output. It is small and redacted, so that it can be stored."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache
from typing import TypedDict

from toolcrib.core.patterns import lazy_pattern
from toolcrib.kinds.error.shell import Stage, parse
from toolcrib.kinds.lesson.cures import folder_of
from toolcrib.kinds.lesson.vocabulary import is_a, listed
from toolcrib.store.secrets import redact_text, secret_kinds

ELIDED = "\u2026"  # begins the digest that stands for a long word or a heredoc
_WORD_CHARS = 160
_MOST_WORDS = 40
_MOST_CALLS = 8
_MORE_THAN_A_LOOK = lazy_pattern(r"&&|[;\n]|(?<!2)>|sed |xargs ")


class Call(TypedDict):
    variables: list[str]
    words: list[str]
    joint: str
    is_redirected: bool  # the words alone don't say what it did


class Outline(TypedDict):
    folder: list[str]
    calls: list[Call]  # none where the command is too intricate to learn from


@lru_cache(maxsize=8)
def outline(command: str) -> Outline:
    """The result is shared: don't change it."""
    found = _outline(command)
    # Scripts and heredocs are most of the text, and only their digests are kept.
    return _outline(redact_text(command)) if secret_kinds(_line(found["folder"], found["calls"])) else found


def _outline(command: str) -> Outline:
    stages = parse(command)
    folder = folder_of(stages)
    calls = [_call(stage, command) for stage in stages[bool(folder) :] if stage.words and not _is_decoration(stage)]
    is_simple = len(calls) <= _MOST_CALLS and all(len(call["words"]) <= _MOST_WORDS for call in calls)
    return {"folder": [_short(word) for word in folder[:_MOST_WORDS]], "calls": calls if is_simple else []}


def as_command(ran: Outline) -> str:
    """A command line with that outline, less its probes."""
    calls = [call for call in ran["calls"] if listed("probes").isdisjoint(call["words"])]
    return _line(ran["folder"], calls) if calls else ""


def _line(folder: list[str], calls: list[Call]) -> str:
    lead = [["cd", *folder]] if folder else []
    return " && ".join(map(" ".join, lead + [call["variables"] + call["words"] for call in calls]))


def is_quotable(words: Iterable[str]) -> bool:
    """Whether the words are still as they were typed."""
    return not any(ELIDED in word or "[REDACTED" in word for word in words)


def may_work(command: str) -> bool:
    """A quick test that rules out most commands which only look around."""
    return command.partition(" ")[0] not in listed("inspects") or bool(_MORE_THAN_A_LOOK.search(command))


def edits_files(command: str) -> bool:
    return any(
        is_a("edits_files", stage.texts) or (stage.writes and stage.program in listed("inspects"))
        for stage in parse(command)
    )


def hides_failure(command: str) -> bool:
    """Whether it can pass although its work failed, as with `|| true`."""
    return any(stage.joint == "||" for stage in parse(command))


def _is_decoration(stage: Stage) -> bool:
    return stage.program in listed("narrates") or (stage.is_piped and stage.program in listed("filters"))


def _call(stage: Stage, command: str) -> Call:
    words = [_short(word) for word in stage.texts if word not in listed("incidental")] or stage.texts[:1]
    if stage.heredoc:
        words.append(_elided(stage.heredoc))
    variables = [_short(word.text) for word in stage.variables[:_MOST_WORDS]]
    reads_a_file = command[stage.words[-1].end :].lstrip().startswith("<")
    is_redirected = stage.writes or stage.is_piped or reads_a_file
    return {"variables": variables, "words": words, "joint": stage.joint, "is_redirected": is_redirected}


def _short(word: str) -> str:
    return word if len(word) <= _WORD_CHARS and word.isprintable() else _elided(word)


def _elided(text: str) -> str:
    return ELIDED + hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
