"""Gemini CLI's hooks: their config, their payloads and their output."""

from typing import Any

from toolcrib.clients.client import Payload
from toolcrib.clients.footprint import HOOK_TIMEOUT_S, SERVER_NAME
from toolcrib.clients.gemini.messages import FILE_TOOLS, SHELL_TOOL, tool_events, typed
from toolcrib.clients.values import block_texts, mapping, text
from toolcrib.core.events import Compaction, End, Event, Prompt, Reply, Start, TurnEnd

# BeforeTool can say nothing to the model. An automatic PreCompress fires before every request, compressed or not.
_MATCHERS = {
    "SessionStart": "",
    "BeforeAgent": "",
    "AfterTool": f"^({'|'.join([SHELL_TOOL, *FILE_TOOLS])})$",
    "AfterAgent": "",
    "PreCompress": "manual",
    "SessionEnd": "",
}
MODEL_LISTENS = ("SessionStart", "BeforeAgent", "AfterTool")


def config(command: str) -> dict[str, list[Any]]:
    hook = {"name": SERVER_NAME, "type": "command", "command": command, "timeout": HOOK_TIMEOUT_S * 1000}
    return {event: [({"matcher": only} if only else {}) | {"hooks": [hook]}] for event, only in _MATCHERS.items()}


def events(payload: Payload) -> list[Event]:
    match payload.get("hook_event_name"):
        case "SessionStart":
            return [Start(reason="resumed" if payload.get("source") == "resume" else "new")]
        case "BeforeAgent" if prompt := typed(text(payload.get("prompt"))):
            return [Prompt(text=prompt)]
        case "AfterTool":
            response = mapping(payload.get("tool_response"))
            result = None if response.get("error") else "\n".join(block_texts(response.get("llmContent")))
            return tool_events(
                payload.get("tool_name"), mapping(payload.get("tool_input")), result, text(payload.get("cwd"))
            )
        case "AfterAgent":
            reply = text(payload.get("prompt_response")).strip()
            return [Reply(text=reply), TurnEnd()] if reply not in ("", "[no response text]") else [TurnEnd()]
        case "PreCompress" if payload.get("trigger") == "manual":
            return [Compaction()]
        case "SessionEnd":
            return [End()]
    return []
