"""Prompts, commands and edits, as Codex words them in its rollouts. Its hooks look results up there too."""

import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from toolcrib.clients.values import absolute, bounded, mapping, tagged, text, whole_number
from toolcrib.core.events import Command, Event, FileEdit, FileRead

_INJECTED = tagged(
    "environment_context",
    "user_instructions",
    "turn_aborted",
    "subagent_notification",
    "user_shell_command",
    "hook_prompt",
    "skill",
)
_AFTER_THE_EDITORS_CONTEXT = "## My request for Codex:"
_CUT_NOTICE = re.compile(r"\A(?:Warning: truncated output \(.*\)\n)?Total output lines: \d+\n\n")
_CUT = re.compile(r"…\d+ (?:tokens|chars) truncated…")
_SCRIPT_FLAGS = ("-c", "-lc", "-command", "/c")


def typed(message: str) -> str:
    if message.startswith("# AGENTS.md instructions"):
        return ""
    return _INJECTED.sub("", message).rpartition(_AFTER_THE_EDITORS_CONTEXT)[2].strip()


def command_line(command: Any) -> str:
    """What the model wrote, without the shell that Codex put in front of it."""
    if not isinstance(command, list):
        return text(command)
    words = [text(word) for word in command]
    return words[-1] if len(words) > 2 and words[-2].lower() in _SCRIPT_FLAGS else shlex.join(words)


def with_output(call: Command, printed: str) -> Command:
    whole = _CUT_NOTICE.sub("", printed)
    is_cut = len(whole) < len(printed) or ("truncated…" in whole and bool(_CUT.search(whole)))
    output, truncated = bounded(whole, is_cut or call.truncated)
    return replace(call, output=output, truncated=truncated)


def execution_events(item: Mapping[str, Any], cwd: str, **common: Any) -> Iterator[Event]:
    """A `CommandExecution` item. Codex reads files through the shell, and notes which."""
    if item.get("source") == "user_shell" or not (command := command_line(item.get("command"))):
        return
    code, took = whole_number(item.get("exit_code")), mapping(item.get("duration"))
    if code is None and item.get("status") in ("completed", "failed"):
        code = int(item["status"] == "failed")
    ran = code is not None and code >= 0 and item.get("status") != "declined"
    milliseconds = (whole_number(took.get("secs")) or 0) * 1000 + (whole_number(took.get("nanos")) or 0) // 10**6
    call = Command(**common, command=command, exit_code=code if ran else None, unfinished=not ran)
    yield with_output(replace(call, duration_ms=milliseconds or None), text(item.get("aggregated_output")))
    parsed = item.get("parsed_cmd")
    for step in map(mapping, parsed if code == 0 and isinstance(parsed, list) else ()):
        if step.get("type") == "read" and (path := text(step.get("path"))):
            yield FileRead(**common, path=absolute(path, cwd))


def edits(paths: list[str], cwd: str, **common: Any) -> list[Event]:
    return [FileEdit(**common, path=absolute(path, cwd)) for path in paths if path]
