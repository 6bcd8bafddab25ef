"""Judges whether a shell command failed, by the rules in data/trace/outcomes.toml.

An exit code is believed unless the command line hides it, as `| tail`, `|| true` and `; echo` do. Then, and when a
client reports none, the output decides. An import judges every command, so the usual cases read very little.
"""

import re
from functools import cache
from itertools import pairwise
from typing import Literal

from toolcrib.core.events import Command
from toolcrib.core.patterns import lazy_pattern
from toolcrib.core.shipped import load_data
from toolcrib.core.text import both_ends
from toolcrib.kinds.error.shell import Stage, base_name, parse
from toolcrib.kinds.error.terminal import without_escapes, without_start_up_errors

Outcome = Literal["passed", "failed", "unknown"]

_INTERRUPTED = lazy_pattern(r"\[Request interrupted|Interrupted by user|User aborted the command", re.IGNORECASE)
_INTERRUPT_CODES = (130, 141, -2)  # SIGINT, and SIGPIPE from `| head`
_MAY_HIDE_A_CODE = lazy_pattern(r"[|;\n]")
_TAG = r"(?:\[[\w:. -]{1,40}+\] |[\w.-]{1,40}+ ++\| |(?:[\d-]{10}[T ])?\d\d:\d\d:\d\d[\d.Z]*+ )?"
_SIGNED = lazy_pattern(rf"\n{_TAG}(?:\S*/)?(\(eval\)|[\w.+-]++):(?:\w++:)?(?:\d++:)? (.*)")
_SHELLS = {"(eval)", "sh", "bash", "-bash", "zsh", "dash", "fish", "env", "xargs", "timeout", "sudo"}
_REFUSAL = lazy_pattern(r"\n(?:fatal:|[Ee]rror:|npm error) ")
_ALL_PASSED = lazy_pattern(r"\n=* ?\d++ passed(?:, \d++ (?!failed|error)\w++)* in \d.*\s*\Z")
_ECHOED_CODE = lazy_pattern(r"(?i)\b(?:exit(?:ed)?(?:[ _]?(?:code|status))?|rc|status|code)[ :=]{1,3}(\d{1,3})\s*\Z")
_CHARS_AT_EACH_END = 15_000
_CLOSING_CHARS = 300


def outcome(command: Command) -> Outcome:
    """`unknown` is a command that did not finish, that only answered no, or whose output doesn't tell."""
    code, line, output = command.exit_code, command.command, command.output
    if command.unfinished or not line or line.isspace():
        return "unknown"
    if code == 0 and not _MAY_HIDE_A_CODE.search(line):
        return _by_closing_verdict(line, output)
    if code in _INTERRUPT_CODES or (code != 0 and _INTERRUPTED.search(output[-_CLOSING_CHARS:])):
        return "unknown"
    if code:
        if not output.strip() and "2>/dev/null" in line and not any(map(_works, parse(line))):
            return "unknown"  # `ls x 2>/dev/null` asks whether there is one
        # xargs turns 1 into 123.
        return "unknown" if code in (1, 123) and _only_answered_no(parse(line), output) else "failed"
    return _by_output(command)


def shows_a_part(command: str, output: str) -> bool:
    """Whether a pipe may have dropped some of the output."""
    return "|" in command and any(_may_drop(stage, output) for stage in _piped_to(command))


def work_of(command: str) -> list[tuple[str, ...]]:
    """The programs that do a command's work, each with its arguments: no `cd`, `ls` or `| tail`."""
    return [stage.argv for stage in parse(command) if _works(stage)]


def _may_drop(stage: Stage, output: str) -> bool:
    if stage.argv[0] not in ("head", "tail"):
        return stage.argv[0] in _programs("filters") and "-v" not in stage.argv
    count = stage.argv[-1].lstrip("-n")
    # A client may strip the blank lines at either end.
    shown = output.count("\n") + 3
    return "-c" in stage.argv or shown >= (int(count) if count.isdecimal() and len(count) < 9 else 10)


def _piped_to(command: str) -> list[Stage]:
    return [stage for stage in parse(command) if stage.is_piped]


def _by_closing_verdict(line: str, output: str) -> Outcome:
    """A script can swallow its runner's exit code too."""
    closing = output[-_CLOSING_CHARS:].rstrip()
    last = "\n" + without_escapes(closing[closing.rfind("\n") + 1 :])
    if "fail" not in last.lower() or not _lines("verdict").match(last):
        return "passed"
    return "passed" if any(map(_views, parse(line))) else "failed"


def _by_output(command: Command) -> Outcome:
    found, text = parse(command.command), _searchable(command.output)
    if not found and command.exit_code is None:
        return "failed" if _is_signed_complaint(text, found, []) else "unknown"
    hidden = found if command.exit_code is None else _with_hidden_codes(found)
    if not hidden:
        return _by_closing_verdict(command.command, command.output)
    shown = _shown_from_elsewhere(found)
    if _is_signed_complaint(text, found, shown):
        return "failed"
    prints_a_file = any(each.argv[0] in _programs("viewers") or "logs" in each.argv for each in shown)
    if shown and not prints_a_file and _REFUSAL.match(text):
        return "failed"
    if not any(map(_works, hidden)):
        return "passed"
    if "$?" in command.command and not _piped_to(command.command) and (echoed := _ECHOED_CODE.search(text[-40:])):
        return "failed" if int(echoed[1]) else "passed"
    working = [each for each in found if _works(each)]
    # A test's own output can quote another run's failure.
    if len(working) == 1 and _ALL_PASSED.search(text[-_CLOSING_CHARS:]):
        return "passed"
    if _reports_failure(text):
        has_a_fallback = any(one.joint == "||" and _works(other) for one, other in pairwise(found))
        return "unknown" if shown or has_a_fallback else "failed"
    if _lines("success").search(text):
        return "passed"
    is_doubtful = _words("doubt").search(text[-_CLOSING_CHARS:]) or _may_have_lost_it(command, hidden)
    return "unknown" if is_doubtful else "passed"


def _searchable(output: str) -> str:
    """Each line follows a line break, which a search skips to much faster than to `^`."""
    output = both_ends(output, 2 * _CHARS_AT_EACH_END, gap="\n…")
    return "\n" + without_start_up_errors(without_escapes(output) if "\x1b" in output else output.lstrip("\ufeff"))


def _with_hidden_codes(found: tuple[Stage, ...]) -> tuple[Stage, ...]:
    """The stages that can fail while the whole line exits with 0. One with a real fallback is not among them."""
    hidden = []
    is_overwritten = False
    for stage, following in reversed(list(pairwise(found))):
        is_overwritten |= stage.joint in (";", "\n", "&") or (stage.joint == "||" and not _works(following))
        if is_overwritten or stage.joint == "|":
            hidden.append(stage)
    return tuple(hidden)


def _views(stage: Stage) -> bool:
    program, *arguments = stage.argv
    if program in _programs("viewers"):
        return stage.argv[:2] != ("sed", "-i")
    # After a flag or a path, the word is an argument of real work: `pytest -k diff`.
    asked = arguments[2:] if program == "git" and arguments[:1] == ["-C"] else arguments
    subcommands = [word for word in asked if word != "--no-pager"][:2]
    if subcommands and (subcommands[0] in ("run", "test", "build", "exec") or not subcommands[0].isalpha()):
        subcommands = subcommands[1:] if program == "gh" else []
    flags = [word for word in arguments if word.startswith("--")]
    return program not in _programs("quiet") and not _programs("viewing").isdisjoint(subcommands + flags)


def _works(stage: Stage) -> bool:
    return stage.argv[0] not in _programs("quiet") and not _views(stage)


def _shown_from_elsewhere(found: tuple[Stage, ...]) -> list[Stage]:
    """The stages that print something which this command did not produce."""
    written = {each.output_to for each in found} | {each.argv[-1] for each in found if each.argv[0] == "tee"}
    written.discard("")
    shown: list[Stage] = []
    pipeline: list[Stage] = []
    for stage in found:
        pipeline.append(stage)
        if stage.joint != "|":
            if not stage.output_to and not any(map(_works, pipeline)):
                viewers = [each for each in pipeline if _views(each)][:1]
                shown += [each for each in viewers if each.program == "git" or written.isdisjoint(each.argv)]
            pipeline = []
    return shown


def _is_signed_complaint(text: str, found: tuple[Stage, ...], shown: list[Stage]) -> bool:
    """`ls: x: No such file`. A log can hold such a line too, so there it must name a word of this command."""
    programs = _SHELLS | {base_name(name) for each in found for name in each.argv[: 1 + (each.argv[0] in _SHELLS)]}
    for signer, message in _SIGNED.findall(text):
        if signer in programs and _words("signed").search(message) and not message.lower().startswith("warn"):
            named = {word.strip("'\"`‘’:") for word in message.split()}
            opens = signer not in _SHELLS and text.startswith(f"\n{signer}:")
            if opens or not shown or any(not named.isdisjoint(each.argv[signer not in _SHELLS :]) for each in found):
                return True
    return False


def _reports_failure(text: str) -> bool:
    if _lines("verdict").search(text):
        return True
    # Tests that pass and installs that work print errors on the way.
    errors = [error.start() for error in _lines("error").finditer(text)]
    return bool(errors) and not _lines("success").search(text, errors[-1])


def _may_have_lost_it(command: Command, hidden: tuple[Stage, ...]) -> bool:
    """Whether a failure could have left no mark on the output."""
    if command.truncated or "2>/dev/null" in command.command or any(each.output_to for each in filter(_works, hidden)):
        return True
    return any(stage.argv[0] != "tail" and _may_drop(stage, command.output) for stage in _piped_to(command.command))


def _only_answered_no(found: tuple[Stage, ...], output: str) -> bool:
    if not output.strip():
        return any(map(_answers, found))
    while found and found[-1].argv[0] == "echo":  # `grep … && echo found`
        found = found[:-1]
    if not found or not _answers(found[-1]):
        return False
    filters_own_work = any(map(_works, found[:-1])) and not _shown_from_elsewhere(found)
    if filters_own_work and _lines("verdict").search(_searchable(output)):
        return False
    # After `make &&` or `set -e`, the exit code may be an earlier command's.
    earlier = [each.argv[0] for each in found[:-1] if each.joint == "&&" or each.argv[0] == "set"]
    if set(earlier) - {"cd", "echo", "ls"}:
        return not _words("trouble").search(output)
    return not any(f"{program}:" in output for program in earlier)


def _answers(stage: Stage) -> bool:
    if stage.argv[0] in _programs("running_others"):
        return not _programs("answering_words").isdisjoint(stage.argv)
    return stage.argv[0] in _programs("answering")


@cache
def _programs(name: str) -> frozenset[str]:
    return frozenset(load_data("trace", "outcomes.toml")["programs"][name].split())


@cache
def _lines(name: str) -> re.Pattern[str]:
    return re.compile(rf"\n{_TAG}(?:{'|'.join(load_data('trace', 'outcomes.toml')['lines'][name])})", re.MULTILINE)


@cache
def _words(name: str) -> re.Pattern[str]:
    return re.compile(load_data("trace", "outcomes.toml")["words"][name])
