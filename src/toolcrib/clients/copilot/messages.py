"""Prompts and tool results, which Copilot CLI words alike in its hooks and its transcripts."""

import re
from dataclasses import replace
from typing import Any

from toolcrib.clients.values import absolute, bounded, decoded, patched_files, saved_output, tagged, text
from toolcrib.core.events import Command, Event, FileEdit, FileRead

SHELL_TOOLS = ("bash", "powershell")
FILE_TOOLS = ("view", "create", "edit", "str_replace_editor", "apply_patch")

_INJECTED = tagged("system_reminder", "system_notification", "current_datetime", "reminder", "skill-context")
_FROM_HOOKS = re.compile(r'\n\nTool "\w+" (?:succeeded|failed)\. Additional guidance from .*', re.DOTALL)
_EXITED = re.compile(r"\n?<(?:shellId: ([^\s<>]+) completed|exited) with exit code (-?\d{1,10})>\s*\Z")
_RUNNING = re.compile(r"<command (?:with|started in[\w ]* with) shellId: ([^\s<>]+)")
_SAVED_TO = re.compile(r"Output too large to read at once [^\n]*Saved to: ([^\n]+)(?:\n.*?Preview[^\n]*\n)?", re.DOTALL)


def typed(message: str) -> str:
    return _INJECTED.sub("", message).strip()


def planned(tool: Any, arguments: Any, cwd: str, **common: Any) -> list[Event]:
    """What a call will have done if it succeeds. A command still lacks its result."""
    fields = decoded(arguments)
    if tool in SHELL_TOOLS:
        return [Command(**common, command=command)] if (command := text(fields.get("command"))) else []
    if tool == "apply_patch":
        paths = patched_files(text(fields.get("input") or fields.get("patch") or arguments))
    else:
        paths = [text(fields.get("path"))] if tool in FILE_TOOLS else []
    kind = FileRead if "view" in (tool, fields.get("command")) else FileEdit
    return [kind(**common, path=absolute(path, cwd)) for path in paths if path]


def running_shell(result: str) -> str:
    """The shell in which a command goes on, after its call has returned."""
    return found[1] if not _EXITED.search(result[-200:]) and (found := _RUNNING.search(result)) else ""


def ran(call: Command, result: str, local: bool) -> Command:
    """The client calls a failed command a success too. Its exit code ends the text."""
    result = _FROM_HOOKS.sub("", result)
    exited = _EXITED.search(result, max(0, len(result) - 200))
    if not exited:
        return replace(call, unfinished=True)
    printed, is_cut = result[: exited.start()], False
    if saved := _SAVED_TO.match(printed):
        whole = saved_output(saved[1], "*-copilot-tool-output-*.txt") if local else None
        printed, is_cut = (printed[saved.end() :], True) if whole is None else (_EXITED.sub("", whole), False)
    output, truncated = bounded(printed, is_cut or call.truncated)
    return replace(call, output=output, truncated=truncated, exit_code=int(exited[2]))
