"""Judges whether a shell command failed."""

import re
import shlex
from typing import Literal

from toolcrib.core.events import Command
from toolcrib.core.limits import QUERY_CHARS

Outcome = Literal["passed", "failed", "unknown"]

_INTERRUPTED = re.compile(r"\[Request interrupted|Interrupted by user|User aborted the command", re.IGNORECASE)
_INTERRUPT_CODES = (130, 141, -2)  # SIGINT, and SIGPIPE from `| head`
# These exit with 1 to say "no match", "different" or "false".
_SEARCHES = {
    "grep",
    "egrep",
    "fgrep",
    "zgrep",
    "rg",
    "ag",
    "ack",
    "pgrep",
    "pkill",
    "pidof",
    "lsof",
    "findstr",
    "which",
}
_SEARCHES |= {"diff", "cmp", "check-ignore", "--is-ancestor"}
_TESTS = {"test", "[", "[[", "type", "command -v"}
_WRAPPERS = {"sudo", "xargs", "env", "time", "timeout", "nice", "git", "docker", "kubectl", "ssh"}
_SHELL_WORD = re.compile(r"do|done|if|then|else|fi|[!{}]|\w+=.*", re.DOTALL)
_SYSTEM_PATH = re.compile(r"^(?:/usr|/usr/local|/opt/homebrew)?/s?bin/|\.exe$")  # a project's script/test is no `test`
_COMPLAINT = re.compile(r"error|fail|fatal|exception|not found|no such|denied|cannot|\*\*\*", re.IGNORECASE)


def outcome(command: Command) -> Outcome:
    """`unknown` is a command that did not finish, or a program's way of saying no."""
    code, output = command.exit_code, command.output
    if command.unfinished or not command.command.strip():
        return "unknown"
    if code == 0:
        return "passed"
    if code is None or code in _INTERRUPT_CODES or _INTERRUPTED.search(output[-300:]):
        return "unknown"
    if code in (1, 123) and _only_answered_no(command.command[:QUERY_CHARS], output):  # xargs turns 1 into 123
        return "unknown"
    return "failed"


def _only_answered_no(command: str, output: str) -> bool:
    stages = _stages(command)
    if not output.strip():
        return any(_answers(words) for _, words in stages)
    while stages and stages[-1][1][0] == "echo":  # `grep … && echo found`
        stages.pop()
    if not stages or not _answers(stages[-1][1]):
        return False
    # After `make &&` or `set -e`, the exit code may be an earlier command's.
    earlier = [words[0] for joint, words in stages[:-1] if joint == "&&" or words[0] == "set"]
    if set(earlier) - {"cd", "echo", "ls"}:
        return not _COMPLAINT.search(output)
    return not any(f"{program}: " in output for program in earlier)


def _answers(words: list[str]) -> bool:
    names = [_SYSTEM_PATH.sub("", word) for word in words]
    if names[0] in _WRAPPERS:
        return not _SEARCHES.isdisjoint(names)
    return names[0] in _SEARCHES or not _TESTS.isdisjoint({names[0], " ".join(names[:2])})


def _stages(command: str) -> list[tuple[str, list[str]]]:
    """Each simple command's words, with the operator that follows it."""
    lines = [line for line in command.replace("\\\n", " ").splitlines() if not line.lstrip().startswith("#")]
    lexer = shlex.shlex(" ; ".join(lines), posix=True, punctuation_chars="&|;()")
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        tokens = list(lexer)
    except ValueError:  # an open quote, as in a heredoc's text
        tokens = " ; ".join(lines).split()
    stages: list[tuple[str, list[str]]] = []
    words: list[str] = []
    for token in (token.strip("()") for token in [*tokens, ";"]):
        if token in ("&&", "||", "|", "|&", ";"):
            stages += [(token, words)] if words else []
            words = []
        elif words or (token and not _SHELL_WORD.fullmatch(token)):
            words.append(token)
    return stages
