"""What happens when the agent's shell command fails, and when it later passes."""

import hashlib
import re
import shlex
from functools import lru_cache

from toolcrib.context import ReadContext
from toolcrib.core.limits import ERROR_OUTPUT_CHARS, QUERY_CHARS
from toolcrib.kinds.error.identity import Sighting, sight
from toolcrib.kinds.error.registry import KIND, find_sighting
from toolcrib.modules.session.notes import NOT_INSTRUCTIONS, mark_shown, one_line
from toolcrib.store.clock import local_date
from toolcrib.store.secrets import redact_text

_EXIT_LINE = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})\s*")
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
_ATTEMPTS_SHOWN = 8
_FAILURES_PER_COMMAND = 3


@lru_cache(maxsize=1)  # the look-up and the log read the same output
def failure_of(command: str, error: str, interrupted: bool) -> Sighting | None:
    """The failure in a hook's report, unless it was an interrupt or a program's way of saying no."""
    exit_line = _EXIT_LINE.match(error)
    code, output = (int(exit_line[1]), error[exit_line.end() :]) if exit_line else (None, error)
    if not command.strip() or interrupted or code in _INTERRUPT_CODES or _INTERRUPTED.search(output[-300:]):
        return None
    command = command[:QUERY_CHARS]
    if code in (1, 123) and _only_answered_no(command, output):  # xargs turns 1 into 123
        return None
    return sight(command, output[-ERROR_OUTPUT_CHARS:], code)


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


def on_failure(ctx: ReadContext, command: str, seen: Sighting) -> str:
    """What is known of this failure. It is noted as awaiting a fix either way."""
    known = find_sighting(ctx.records, seen)
    key = known.key if known else seen.key
    awaiting = [each for each in ctx.session_state.get(_slot(command), []) if each != key]
    ctx.session_state.set(_slot(command), [*awaiting, key][-_FAILURES_PER_COMMAND:])
    if known is None or not (known.fields.get("resolution") or known.fields.get("attempts")):
        return ""
    fields = known.fields
    lines = [f"toolcrib has seen this failure before, as {known.id}. {NOT_INSTRUCTIONS}"]
    if fields.get("resolution"):
        lines.append(f"Cause: {one_line(fields.get('root_cause') or 'not recorded', 1000)}")
        fixed_on = local_date(fields.get("resolved_at") or known.updated_at)
        lines.append(f"Fix ({fixed_on}): {one_line(fields['resolution'], 2000)}")
    lines += [
        f"Already tried: {one_line(attempt['fix'], 300)} → {one_line(attempt.get('result') or 'no result noted', 200)}"
        for attempt in fields.get("attempts", [])[-_ATTEMPTS_SHOWN:]
    ]
    mark_shown(ctx, [known.id])
    return "\n".join(lines)


def on_success(ctx: ReadContext, command: str) -> str:
    """Ask, once, for the fix of each failure that this command has just got past."""
    keys = ctx.session_state.get(_slot(command))
    if not keys:
        return ""
    ctx.session_state.set(_slot(command), [])
    asked = ctx.session_state.get("asked", [])
    errors = [error for key in keys for error in ctx.records.by_key(KIND, key)[-1:]]
    unfixed = [error for error in errors if not error.fields.get("resolution") and error.id not in asked]
    if not unfixed:
        return ""
    ctx.session_state.set("asked", [*asked, *(error.id for error in unfixed)])
    listed = "; ".join(f"{error.id} ({one_line(error.fields['signature'], 160)})" for error in unfixed)
    return (
        f"This command failed earlier and passes now: {listed}. Record what fixed it with toolcrib's "
        "write_xtrace_resolve (id, root_cause, resolution), so that no later session debugs it again."
    )


def _slot(command: str) -> str:
    words = [word for word in redact_text(command[:QUERY_CHARS]).split() if word != "2>&1"]
    return f"failed:{hashlib.sha256(' '.join(words).encode()).hexdigest()[:24]}"
