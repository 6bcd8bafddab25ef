"""Which failed commands still fail, by the rules in data/checks.toml.

Most failures are a step on the way. A *check* (tests, a build, a linter, a script) fails until a later run of it covers
the same targets. Any other command's failure stands only until the agent gets on with something else.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TypedDict

from toolcrib.core.shipped import load_data
from toolcrib.kinds.error.shell import parse, program_name
from toolcrib.kinds.session import Failure

_MOST_TARGETS = 12
_NAME_CHARS = 200
_PART = re.compile(r"::|[/\\.]")
_EVERYTHING = {".", "./", "./...", "...", "all"}


class Run(TypedDict):
    check: str  # such as `pytest` or `go test`; empty for other work
    targets: list[str]  # none stands for all
    passed: bool
    at: str


@lru_cache(maxsize=256)
def work_in(command: str) -> tuple[tuple[str, tuple[str, ...]], ...]:
    """The check and the targets of each part of a command line that does work."""
    found = (_work(stage.argv) for stage in parse(command) if stage.words and not stage.is_piped)
    return tuple(each for each in found if each)


def settles(run: Run, failure: Failure) -> bool:
    """Whether a run makes an earlier failure old news, by passing or by being the newer failure."""
    check, failed = failure.get("check", ""), failure.get("targets", [])
    if run["at"] < failure["at"]:
        return False
    if not check or run["check"] != check:
        return not check
    if not run["targets"]:
        return True
    covered = [target for target in failed if any(_covers(wide, target) for wide in run["targets"])]
    return bool(covered)


def _covers(wide: str, narrow: str) -> bool:
    """`tests/db` covers `tests/db/test_pool.py::test_wait`, and so does `db.test_pool`."""
    inner, outer = ("/".join(part for part in _PART.split(each) if part not in ("", "py")) for each in (wide, narrow))
    return f"/{inner}/" in f"/{outer}/"


def _work(argv: Sequence[str]) -> tuple[str, tuple[str, ...]] | None:
    program, arguments = _launched(argv)
    if (program in _words("idle") and "/" not in argv[0]) or {"--version", "--help"} & {*arguments}:
        return None
    if program in ("git", "gh"):
        return ("", ()) if _words("git_work") & {*arguments[:3]} else None
    is_script = "/" in argv[0].replace("\\", "/") and program.endswith((".sh", ".py", ".ps1"))
    if _pattern("interpreters").fullmatch(program) and (script := _script(arguments)) is not None:
        is_script = arguments[script - 1 : script] != ["-m"]
        program, arguments = program_name(arguments[script]), arguments[script + 1 :]
    elif _pattern("interpreters").fullmatch(program) and program not in _words("task_runners"):
        return (f"{program} test", ()) if "--test" in arguments else ("", ())
    targets = _targets(arguments)
    task = program
    if program in _words("task_runners"):
        task, *targets = (targets[1:] if targets[:1] == ["run"] and program != "go" else targets) or [program]
        program = program if task == program else f"{program} {task}"
    if not (is_script or _pattern("named").search(task)):
        return "", ()
    return program[:_NAME_CHARS], tuple(each for each in targets if each not in _EVERYTHING)


def _launched(argv: Sequence[str]) -> tuple[str, list[str]]:
    words = [program_name(argv[0]), *argv[1:]]
    for launcher in _launchers():
        if words[: len(launcher)] == launcher:
            rest = words[len(launcher) :]
            while len(rest) > 1 and rest[0].startswith("-"):
                rest = rest[2 if rest[0] in _words("valued") else 1 :]
            return _launched(rest) if rest else (words[0], [])
    return words[0], words[1:]


def _script(arguments: list[str]) -> int | None:
    """Where an interpreter's arguments name a script or a module, unless they hold the code itself."""
    for index, word in enumerate(arguments):
        if word in ("-c", "-e", "-", "-lc", "--test"):
            return None
        if arguments[index - 1 : index] == ["-m"] or (not word.startswith("-") and re.search(r"[./]", word)):
            return index
        if not word.startswith("-") and arguments[index - 1 : index] != ["-W"]:
            return None
    return None


def _targets(arguments: list[str]) -> list[str]:
    targets, narrowed = [], []
    for before, word in zip(["", *arguments], arguments, strict=False):
        if before in _words("filters") or word.partition("=")[0] in _words("filters") - {word}:
            narrowed.append(word.rpartition("=")[2])
        elif not (word.startswith("-") or before in _words("valued") or word.isdigit() or "=" in word):
            targets.append(word)
    if narrowed:
        last = targets.pop() if targets and _PART.search(targets[-1]) else ""
        targets.append(f"{last}::{narrowed[0]}")
    return [target[:_NAME_CHARS] for target in targets[:_MOST_TARGETS]]


@cache
def _words(name: str) -> frozenset[str]:
    return frozenset(load_data("checks.toml")[name].split())


@cache
def _launchers() -> list[list[str]]:
    return [launcher.split() for launcher in load_data("checks.toml")["launchers"]]


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(load_data("checks.toml")[name])
