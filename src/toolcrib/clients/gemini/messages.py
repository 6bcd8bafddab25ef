"""Prompts and tool results, which Gemini CLI words alike in its hooks and its transcripts."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from toolcrib.clients.values import absolute, bounded, tagged, text
from toolcrib.core.events import Command, Event, FileEdit, FileRead

SHELL_TOOL = "run_shell_command"
FILE_TOOLS: dict[str, type[FileRead | FileEdit]] = {"read_file": FileRead, "write_file": FileEdit, "replace": FileEdit}

_INJECTED = tagged("hook_context", "session_context", "state_snapshot", "scratchpad")
_CLIENTS_OWN = (
    "System: Potential loop detected",
    "This is the Gemini CLI.",
    "I ran the following shell command:",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
)
_NUDGES = ("Please continue.", "System: Please continue.")
_FILES_FOLLOW = "--- Content from referenced files ---"
_CUT_NOTICE = re.compile(r"\AOutput too large\. [^\n]*\s*")
_TRAILER = re.compile(r"(Exit Code|Signal|Background PIDs|Process Group PGID): (.*)")


def typed(message: str) -> str:
    message = _INJECTED.sub("", message.partition(_FILES_FOLLOW)[0]).strip()
    return "" if message in _NUDGES or message.startswith(_CLIENTS_OWN) else message


def tool_events(tool: Any, arguments: Mapping[str, Any], result: str | None, cwd: str, **common: Any) -> list[Event]:
    """`result` is None for a call that failed or was refused."""
    if tool == SHELL_TOOL and (command := text(arguments.get("command"))):
        return [_ran(Command(**common, command=command), result or "")]
    path = text(arguments.get("file_path") or arguments.get("absolute_path"))
    if result is not None and path and text(tool) in FILE_TOOLS:
        return [FILE_TOOLS[tool](**common, path=absolute(path, cwd))]
    return []


def _ran(call: Command, result: str) -> Command:
    """The exit code is a line after the output, and only where it isn't 0."""
    whole = _CUT_NOTICE.sub("", result)
    body = whole.partition("\n\n<hook_context>")[0].removeprefix("<untrusted_context>\n")
    lines = body.removesuffix("\n</untrusted_context>").split("\n")
    facts: dict[str, str] = {}
    while lines and (found := _TRAILER.fullmatch(lines[-1])) and found[1] not in facts:
        facts[found[1]] = found[2]
        lines.pop()
    before, has_output, printed = "\n".join(lines).partition("Output: ")
    if not (has_output and (facts or not before)):
        return replace(call, unfinished=True)
    printed = printed.removesuffix("\nError: (none)")
    output, truncated = bounded("" if printed == "(empty)" else printed, len(whole) < len(result))
    code = facts.get("Exit Code", "0")
    if facts.get("Signal", "0") not in ("0", "(none)") or not re.fullmatch(r"-?\d{1,10}", code):
        return replace(call, output=output, truncated=truncated, unfinished=True)
    return replace(call, output=output, truncated=truncated, exit_code=int(code))
