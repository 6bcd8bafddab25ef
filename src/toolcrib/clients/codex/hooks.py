"""Codex's hooks. They have Claude Code's shape, but for what they say of a tool."""

from pathlib import Path
from typing import Any

from toolcrib.clients.claude_code import hooks as claude
from toolcrib.clients.client import Payload
from toolcrib.clients.codex.items import command_line, edits, execution_events, typed, with_output
from toolcrib.clients.footprint import HOOK_TIMEOUT_S
from toolcrib.clients.json_lines import tail
from toolcrib.clients.values import mapping, patched_files, text
from toolcrib.core.events import Command, Event, Source

_MATCHERS = {
    "SessionStart": "",
    "SubagentStart": "",
    "UserPromptSubmit": "",
    "PreToolUse": "Bash",
    "PostToolUse": "Bash|apply_patch",
    "Stop": "",
    "SubagentStop": "",
    "PreCompact": "",
    "SessionEnd": "",
}
_END_TIMEOUT_S = 3  # the most that Codex allows there


def config(command: str) -> dict[str, list[Any]]:
    def group(event: str, tools: str) -> dict[str, Any]:
        timeout = _END_TIMEOUT_S if event == "SessionEnd" else HOOK_TIMEOUT_S
        return ({"matcher": tools} if tools else {}) | {
            "hooks": [{"type": "command", "command": command, "timeout": timeout}]
        }

    return {event: [group(event, tools)] for event, tools in _MATCHERS.items()}


def events(payload: Payload, source: Source) -> list[Event]:
    if payload.get("hook_event_name") != "PostToolUse":
        return claude.events({**payload, "prompt": typed(text(payload.get("prompt")))}, local=False)
    common = {"id": text(payload.get("tool_use_id")), "subagent": text(payload.get("agent_id"))}
    given = command_line(mapping(payload.get("tool_input")).get("command"))
    result = text(payload.get("tool_response"))
    if payload.get("tool_name") == "apply_patch":
        return edits(patched_files(given), source.cwd, **common) if "Success" in result[:200] else []
    if payload.get("tool_name") != "Bash" or not given:
        return []
    call = with_output(Command(id=common["id"], subagent=common["subagent"], command=given), result)
    # The payload has no exit code. The rollout has, by the time that the hook runs.
    for line in tail(Path(source.transcript), call.id) if source.transcript and call.id else ():
        item = mapping(mapping(line.get("payload")).get("item"))
        if item.get("type") == "CommandExecution" and item.get("id") == call.id:
            return list(execution_events({"aggregated_output": result, **item, "command": given}, source.cwd, **common))
    return [call]
