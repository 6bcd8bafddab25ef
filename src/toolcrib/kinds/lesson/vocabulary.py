"""What data/lessons/commands.toml knows about programs and their arguments."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from toolcrib.core.patterns import lazy_pattern
from toolcrib.core.shipped import load_data
from toolcrib.kinds.error.shell import base_name, program_name

_SUBCOMMAND = lazy_pattern(r"[a-z][a-z:-]*")


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(load_data("lessons", "commands.toml")["lists"][name].split())


@cache
def pattern(name: str) -> re.Pattern[str]:
    return re.compile(load_data("lessons", "commands.toml")["patterns"][name], re.VERBOSE)


def is_a(name: str, words: Sequence[str]) -> bool:
    """Whether a simple command begins as the named pattern says."""
    return bool(words) and _begins_as(name, *words[:12])


@lru_cache(maxsize=1024)
def _begins_as(name: str, program: str, *arguments: str) -> bool:
    return bool(pattern(name).match(" ".join([program_name(program), *arguments]) + " "))


def do_one_job(first: str, second: str) -> bool:
    """Whether two programs can stand in for each other: `pip` and `pip3`, `npm` and `pnpm`."""
    stems = {program_name(each).rstrip("0123456789.-") for each in (first, second)}
    groups = load_data("lessons", "commands.toml")["alternatives"]
    return len(stems) == 1 or any(stems <= set(group.split()) for group in groups)


def task_of(words: Sequence[str]) -> str:
    """The program with its subcommand: `pip install`, `npm run build`, `python -m pytest`."""
    task = [program_name(word) for word in words[:1]]
    for word in words[1:3]:
        if not (word == "-m" or _SUBCOMMAND.fullmatch(word)):
            break
        task.append(word)
        if word not in listed("leads_to_a_name"):
            break
    return " ".join(task)


def job_of(words: Sequence[str]) -> str:
    """The task, with the script that an interpreter runs: `python manage.py`."""
    task = task_of(words)
    runs_a_script = len(words) > 1 and " " not in task and is_a("launches", words) and words[1][:1].isalnum()
    return f"{task} {base_name(words[1])}" if runs_a_script else task
