"""Cursor's hooks: their config, their payloads and their output."""

import re
from dataclasses import replace
from typing import Any

from toolcrib.clients.client import Answer, Payload
from toolcrib.clients.footprint import HOOK_TIMEOUT_S
from toolcrib.clients.values import absolute, bounded, decoded, is_true, text, whole_number
from toolcrib.core.events import (
    Command,
    Compaction,
    End,
    Event,
    FileEdit,
    FileRead,
    Prompt,
    Reply,
    Source,
    Start,
    TurnEnd,
)

# No hook runs before a tool: there, Cursor takes an answer that it doesn't expect for a refusal.
_MATCHERS = {
    "sessionStart": "",
    "beforeSubmitPrompt": "",
    "postToolUse": "Shell|Read",
    "postToolUseFailure": "Shell",
    "afterFileEdit": "",
    "afterAgentResponse": "",
    "stop": "",
    "preCompact": "",
    "sessionEnd": "",
}
_MODEL_LISTENS = ("sessionStart", "beforeSubmitPrompt", "postToolUse", "postToolUseFailure")
_EXIT_CODE = re.compile(r"exit(?:ed with)? code:? (\d{1,10})", re.IGNORECASE)


def config(command: str) -> dict[str, list[Any]]:
    hook = {"command": command, "timeout": HOOK_TIMEOUT_S}
    return {event: [hook | ({"matcher": tools} if tools else {})] for event, tools in _MATCHERS.items()}


def source(client: str, payload: Payload) -> Source:
    """It names no transcript: Cursor's format is undocumented, and its hooks report all of a session."""
    listed, cwd = payload.get("workspace_roots"), text(payload.get("cwd"))
    roots = [re.sub(r"^/(?=[A-Za-z]:)", "", text(root)) for root in (listed if isinstance(listed, list) else ())]
    session_id = text(payload.get("conversation_id") or payload.get("session_id"))
    return Source(client=client, session_id=session_id, cwd=next(iter(roots), cwd))


def events(payload: Payload, cwd: str) -> list[Event]:
    arguments, call_id = decoded(payload.get("tool_input")), text(payload.get("tool_use_id"))
    match payload.get("hook_event_name"), payload.get("tool_name"):
        case "sessionStart", _:
            return [Start()]
        case "beforeSubmitPrompt", _ if prompt := text(payload.get("prompt")).strip():
            return [Prompt(text=prompt)]
        case "postToolUse" | "postToolUseFailure", "Shell" if command := text(arguments.get("command")):
            return [
                _ran(Command(id=call_id, command=command, duration_ms=whole_number(payload.get("duration"))), payload)
            ]
        case "postToolUse", "Read" if path := text(arguments.get("file_path") or arguments.get("path")):
            return [FileRead(id=call_id, path=absolute(path, cwd))]
        case "afterFileEdit", _ if path := text(payload.get("file_path")):
            return [FileEdit(path=absolute(path, cwd))]
        case "afterAgentResponse", _ if reply := text(payload.get("text")).strip():
            return [Reply(text=reply)]
        case "stop", _:
            return [TurnEnd()]
        case "preCompact", _:
            return [Compaction()]
        case "sessionEnd", _:
            return [End()]
    return []


def output(payload: Payload, answer: Answer) -> dict[str, Any]:
    name = payload.get("hook_event_name")
    reply: dict[str, Any] = {"continue": True} if name == "beforeSubmitPrompt" else {}
    return reply | ({"additional_context": answer.model} if answer.model and name in _MODEL_LISTENS else {})


def _ran(call: Command, payload: Payload) -> Command:
    if payload["hook_event_name"] == "postToolUse":
        result = decoded(payload.get("tool_output")) or {"output": payload.get("tool_output")}
        printed = "\n".join(filter(None, (text(result.get(key)) for key in ("output", "stdout", "stderr"))))
        code = whole_number(result.get("exitCode"))
    elif is_true(payload.get("is_interrupt")) or payload.get("failure_type") in ("timeout", "permission_denied"):
        return replace(call, unfinished=True)
    else:
        printed = text(payload.get("error_message"))
        code = int(found[1]) if (found := _EXIT_CODE.search(printed[:100])) else 1
    output, truncated = bounded(printed)
    return replace(call, output=output, truncated=truncated, exit_code=code)
