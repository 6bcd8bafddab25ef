"""Which failed commands still fail, by the rules in data/checks.toml.

Most failures are a step on the way. A *check* (tests, a linter, a build) fails until a later run covers the same
targets. Any other command's failure stands only until the agent gets on with something else.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple, TypedDict

from toolcrib.core.patterns import lazy_pattern
from toolcrib.core.shipped import load_data
from toolcrib.kinds.error.shell import parse, program_name
from toolcrib.kinds.session import Failure

SCRIPT = "script"
_MOST_TARGETS = 12
_NAME_CHARS = 200
_PART = lazy_pattern(r"[/\\.]|::")
_EVERYTHING = {".", "./", "./...", "...", "all"}


class Work(NamedTuple):
    check: str = ""  # such as `pytest` or `go test`; `script` for a script that is no check; empty for the rest
    targets: tuple[str, ...] = ()  # none stands for all


class Run(TypedDict):
    check: str
    targets: list[str]
    passed: bool
    at: str


@lru_cache(maxsize=256)
def work_in(command: str) -> tuple[Work, ...]:
    """The parts of a command line that do work."""
    found = (_work(stage.argv) for stage in parse(command) if stage.words and not stage.is_piped)
    return tuple(each for each in found if each is not None)


def is_check(name: str) -> bool:
    return name not in ("", SCRIPT)


def settles(run: Run, failure: Failure) -> bool:
    """Whether a run makes an earlier failure old news, by passing or by being the newer failure."""
    check, failed = failure.get("check", ""), failure.get("targets", [])
    if run["at"] < failure["at"]:
        return False
    if not is_check(check):
        return not check or run["check"] == SCRIPT or _role(run["check"]) == "test"
    if run["check"] != check:
        return run["passed"] and not run["targets"] and _includes(run["check"], check)
    if not run["targets"]:
        return True
    # Of several tests that were run by name, the one that failed is the one that is run again.
    covered = {each.partition("::")[0] for each in failed if any(_covers(wide, each) for wide in run["targets"])}
    return bool(covered) and (not run["passed"] or covered == {each.partition("::")[0] for each in failed})


def _includes(whole: str, part: str) -> bool:
    """Whether a project's own task, such as `make test`, is taken to run another check."""
    runner, _, task = whole.partition(" ")
    if _role(part) not in (_role(whole), "build") and not _pattern("everything").fullmatch(task):
        return False
    if runner == part.partition(" ")[0]:  # `test:unit` says nothing of `test:e2e`
        return _role(part) == "build" or bool(_pattern("everything").search(task))
    is_javascript = part.partition(" ")[0] in _words("javascript")
    return runner in _words("any_language") or (bool(task) and is_javascript and runner in _words("javascript"))


@lru_cache(maxsize=256)
def _role(name: str) -> str:
    return next((role for role in ("lint", "test", "build") if _pattern(role).search(name)), "")


def _covers(wide: str, narrow: str) -> bool:
    """`tests/db` covers `tests/db/test_pool.py::test_wait`. So do `db.test_pool` and a longer path to it."""
    (wide_path, _, wide_name), (path, _, name) = wide.partition("::"), narrow.partition("::")
    outer, inner = _parts(wide_path), _parts(path)
    return wide_name in name and (outer in inner or (inner != "/" and outer.endswith(inner)))


def _parts(path: str) -> str:
    return "".join(f"/{part}" for part in _PART.split(path) if part not in ("", "py")) + "/"


def _work(argv: Sequence[str]) -> Work | None:
    program, arguments = _launched(argv)
    is_path = bool(re.search(r"[/\\]", argv[0]))
    if (program in _words("idle") and not is_path) or {"--version", "--help"} & {*arguments}:
        return None
    if program in ("git", "gh"):
        return Work() if _words("git_work") & {*arguments[:3]} else None
    if _pattern("interpreters").fullmatch(program):
        if (script := _script(arguments)) is not None:
            program, arguments = program_name(arguments[script]), arguments[script + 1 :]
        elif program not in _words("task_runners"):
            return Work(f"{program} test", tuple(_targets(arguments))) if "--test" in arguments else Work()
    targets = _targets(arguments)
    if program in _words("task_runners"):
        task, *targets = (targets[1:] if targets[:1] == ["run"] and program != "go" else targets) or [""]
        program = f"{program} {task}".strip()
    elif _pattern("scripts").search(program) and not _pattern("runner_scripts").fullmatch(program):
        return Work(SCRIPT)
    if not _role(program):
        return Work()
    return Work(program[:_NAME_CHARS], tuple(each for each in targets if each not in _EVERYTHING))


def _launched(argv: Sequence[str]) -> tuple[str, list[str]]:
    words = [program_name(argv[0]), *argv[1:]]
    for length in (2, 1):
        if " ".join(words[:length]) in load_data("checks.toml")["launchers"]:
            rest = words[length:]
            while len(rest) > 1 and rest[0].startswith("-"):
                rest = rest[2 if rest[0] in _words("valued") else 1 :]
            return (program_name(rest[0]), rest[1:]) if rest else (words[0], [])
    return words[0], words[1:]


def _script(arguments: list[str]) -> int | None:
    """Where an interpreter's arguments name a script or a module, unless they hold the code itself."""
    for index, (before, word) in enumerate(zip(["", *arguments], arguments, strict=False)):
        if word in ("-c", "-e", "-p", "-", "-lc", "--test"):
            return None
        if not word.startswith("-") and before != "-W":
            return index if before == "-m" or re.search(r"[./]", word) else None
    return None


def _targets(arguments: list[str]) -> list[str]:
    """A filter such as `-k wait` makes a target `PATH::wait`."""
    paths, names = [], []
    for before, word in zip(["", *arguments], arguments, strict=False):
        if before in _words("filters") or word.partition("=")[0] in _words("filters") - {word}:
            names += [name.strip("^$ ") for name in re.split(r"\|| or ", word.rpartition("=")[2])]
        elif not (word.startswith("-") or before in _words("valued") or word.isdigit() or "=" in word):
            paths.append(word)
    last = paths.pop() if names and paths and _PART.search(paths[-1]) else ""
    return [target[:_NAME_CHARS] for target in [*paths, *(f"{last}::{name}" for name in names)][:_MOST_TARGETS]]


@cache
def _words(name: str) -> frozenset[str]:
    return frozenset(load_data("checks.toml")[name].split())


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(load_data("checks.toml")[name])
