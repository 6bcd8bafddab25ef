"""Copilot CLI's hooks: their config, their payloads and their output."""

import shlex
from pathlib import Path
from typing import Any

from toolcrib.clients.client import Answer, Payload
from toolcrib.clients.copilot.messages import FILE_TOOLS, SHELL_TOOLS, planned, ran, typed
from toolcrib.clients.footprint import HOOK_TIMEOUT_S, powershell_command
from toolcrib.clients.json_lines import tail
from toolcrib.clients.values import mapping, text
from toolcrib.core.events import Command, CommandPlanned, Compaction, End, Event, Prompt, Reply, Source, Start, TurnEnd

# A payload doesn't name its event. It is the first of these whose field it has.
_TOLD_BY = {
    "postToolUse": "toolResult",
    "postToolUseFailure": "error",
    "preToolUse": "toolName",
    "subagentStop": "response",
    "agentStop": "stopReason",
    "preCompact": "trigger",
    "userPromptSubmitted": "prompt",
    "sessionStart": "source",
    "sessionEnd": "reason",
    "subagentStart": "agentName",
}
_MATCHERS = {"preToolUse": SHELL_TOOLS, "postToolUse": (*SHELL_TOOLS, *FILE_TOOLS)}
_MODEL_LISTENS = ("sessionStart", "subagentStart", "userPromptSubmitted", "preToolUse", "postToolUse")
# A failed command is reported as a success, and a subagent has agentStop too.
_NOT_INSTALLED = ("postToolUseFailure", "subagentStop")


def config(command: list[str]) -> dict[str, list[Any]]:
    """A hook that fails before a tool denies it, so a toolcrib that was moved or removed must not count as failing."""
    shells = {"bash": f"{shlex.join(command)} || true", "powershell": f"{powershell_command(command)}; exit 0"}
    hook = {"type": "command", **shells, "timeoutSec": HOOK_TIMEOUT_S}
    return {
        event: [hook | ({"matcher": "|".join(_MATCHERS[event])} if event in _MATCHERS else {})]
        for event in _TOLD_BY
        if event not in _NOT_INSTALLED
    }


def source(client: str, payload: Payload, sessions: Path | None) -> Source:
    """`sessions` is the folder of transcripts, for a local hook."""
    session_id = text(payload.get("parentAgentId") or payload.get("sessionId"))
    transcript = ""
    if sessions and session_id:
        transcript = text(payload.get("transcriptPath")) or str(sessions / Path(session_id).name / "events.jsonl")
    return Source(client=client, session_id=session_id, cwd=text(payload.get("cwd")), transcript=transcript)


def events(payload: Payload, source: Source, local: bool) -> list[Event]:
    subagent = text(payload.get("agentId"))
    calls = planned(payload.get("toolName"), payload.get("toolArgs"), source.cwd, subagent=subagent)
    match _name(payload):
        case "sessionStart":
            return [Start(reason="resumed" if payload["source"] == "resume" else "new")]
        case "subagentStart":
            return [Start(subagent=subagent or "subagent")]
        case "userPromptSubmitted" if not subagent and (prompt := typed(text(payload["prompt"]))):
            return [Prompt(text=prompt)]
        case "preToolUse":
            return [
                CommandPlanned(subagent=subagent, command=each.command) for each in calls if isinstance(each, Command)
            ]
        case "postToolUse" if mapping(payload["toolResult"]).get("resultType") in ("success", None):
            result = text(mapping(payload["toolResult"]).get("textResultForLlm"))
            return [ran(each, result, local) if isinstance(each, Command) else each for each in calls]
        case "agentStop":
            return [*_last_reply(source.transcript, subagent), TurnEnd(subagent=subagent)]
        case "preCompact":
            return [Compaction(subagent=subagent)]
        case "sessionEnd":
            return [End()]
    return []


def output(payload: Payload, answer: Answer) -> dict[str, Any]:
    return {"additionalContext": answer.model} if answer.model and _name(payload) in _MODEL_LISTENS else {}


def _name(payload: Payload) -> str:
    """Without `sessionId` it is the shape of another client, which reads this one's hooks."""
    return next((event for event, field in _TOLD_BY.items() if field in payload), "") if "sessionId" in payload else ""


def _last_reply(transcript: str, subagent: str) -> list[Event]:
    for line in tail(Path(transcript), '.message"') if transcript else ():
        if text(line.get("agentId")) == subagent and line.get("type") in ("user.message", "assistant.message"):
            reply = text(mapping(line.get("data")).get("content")).strip()
            return [Reply(text=reply, subagent=subagent)] if reply and line["type"] == "assistant.message" else []
    return []
