"""Prompts and tool results, which Claude Code words alike in its hooks and its transcripts."""

import re
from dataclasses import replace
from typing import Any

from toolcrib.clients.values import bounded, is_true, mapping, saved_output, tagged, text
from toolcrib.core.events import Command, FileEdit, FileRead
from toolcrib.core.patterns import lazy_pattern

SHELL_TOOLS = ("Bash", "PowerShell")
FILE_TOOLS: dict[str, type[FileRead | FileEdit]] = {
    "Read": FileRead,
    "Edit": FileEdit,
    "MultiEdit": FileEdit,
    "Write": FileEdit,
    "NotebookEdit": FileEdit,
}

_INJECTED = tagged(
    "system-reminder",
    "task-notification",
    "teammate-message",
    r"ide_\w+",
    r"local-command-\w+",
    "bash-(?:input|stdout|stderr|notification)",
    "(?:user-prompt-submit|session-start)-hook",
)
_REMINDER = tagged("system-reminder")
_CLIENTS_OWN = (
    "[Request interrupted",
    "Operation stopped by hook:",
    "Stop hook feedback:",
    "This session is being continued from a previous conversation",
    "Caveat: The messages below were generated",
    "Unknown slash command:",
    "Unknown skill:",
)
_AFTER_A_PLAN = "\n\nIf you need specific details from before exiting plan mode"
_SLASH_NAME = lazy_pattern(r"<command-name>/?([^<]*)")
# These take arguments, but ask nothing of the agent.
_SETTINGS = {"add-dir", "compact", "config", "effort", "export", "mcp", "model", "plugin", "rename", "resume", "theme"}
_EXIT_LINE = lazy_pattern(r"(?:Error: )?Exit code (-?\d{1,10})[ \t\r]*\n?")
_STOPPED = lazy_pattern(r"^(?:\[Request interrupted|Command timed out after|Command was aborted)", re.MULTILINE)
_CUT = lazy_pattern(r"\.\.\. \[\d+ (?:characters|lines) truncated\] \.\.\.|\A<persisted-output>")
_SAVED_TO = lazy_pattern(r"<persisted-output>\n[^\n]*saved to: ([^\n]+)")
_SAVED_OUTPUTS = "tool-results/*"


def typed(message: str) -> str:
    """The part of a user message that the person typed."""
    message = _INJECTED.sub("", message).strip()
    if message.startswith(("<command-name>", "<command-message>")):
        return _slash_command(message)
    return "" if message.startswith(_CLIENTS_OWN) else message.partition(_AFTER_A_PLAN)[0].strip()


def _slash_command(message: str) -> str:
    name = found[1].strip() if (found := _SLASH_NAME.search(message)) else ""
    arguments = message.partition("<command-args>")[2].partition("</command-args>")[0].strip()
    starts_a_turn = message.startswith("<command-message>")  # the client's own commands put the name first
    return f"/{name} {arguments}".strip() if name and (starts_a_turn or (arguments and name not in _SETTINGS)) else ""


def file_path(tool_input: Any) -> str:
    return text(mapping(tool_input).get("file_path") or mapping(tool_input).get("notebook_path"))


def after_success(call: Command, response: Any, local: bool) -> Command:
    """The client also counts it a success when a command goes to the background, or `grep` finds nothing."""
    fields = mapping(response) or {"stdout": response}
    printed = "\n".join(filter(None, (text(fields.get("stdout")), text(fields.get("stderr")))))
    call = _with_output(call, printed, text(fields.get("persistedOutputPath")), local)
    if fields.get("backgroundTaskId") or is_true(fields.get("interrupted")):
        return replace(call, unfinished=True)
    return replace(call, exit_code=1 if fields.get("returnCodeInterpretation") else 0)


def after_error(call: Command, error: str, local: bool) -> Command:
    """Its exit code is None where the error names none."""
    exit_line = _EXIT_LINE.match(error)
    printed = error[exit_line.end() :] if exit_line else error
    call = _with_output(call, printed, "", local)
    stopped = bool(_STOPPED.search(printed[:100]) or _STOPPED.search(call.output[-300:]))
    return replace(call, exit_code=int(exit_line[1]) if exit_line else None, unfinished=call.unfinished or stopped)


def _with_output(call: Command, printed: str, saved_to: str, local: bool) -> Command:
    saved_to = saved_to or (found[1] if (found := _SAVED_TO.match(printed)) else "")
    if saved_to and local and (whole := saved_output(saved_to, _SAVED_OUTPUTS)) is not None:
        output, truncated = bounded(whole)
    else:
        printed = _REMINDER.sub("", printed).rstrip() if "<system-reminder>" in printed else printed
        is_cut = ("truncated]" in printed or printed.startswith("<")) and _CUT.search(printed)
        output, truncated = bounded(printed, bool(saved_to or is_cut))
    return replace(call, output=output, truncated=truncated)
