"""Copilot CLI's sessions: `session-state/<id>/events.jsonl`. A subagent's lines are among its parent's."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from toolcrib.clients.copilot.messages import FILE_TOOLS, SHELL_TOOLS, planned, ran, running_shell, typed
from toolcrib.clients.json_lines import Line, LinesTranscript, Parser, UnknownLine, head
from toolcrib.clients.values import instant, mapping, required_text, text
from toolcrib.core.events import Command, Compaction, Event, Prompt, Reply, Source

_BOOKKEEPING = re.compile(
    r"abort|(agent|assistant|commands?|elicitation|exit_plan_mode|external_tool|hook|human_response|mcp|model|permission"
    r"|sandbox|session|skill|subagent|system|tool|tool_search|user_input|workflow)\..+"
)
_POLLS = ("read_bash", "read_powershell", "write_bash", "write_powershell")


class _Parser(Parser):
    def events(self, line: Line) -> Iterator[Event]:
        data = line["data"]
        match kind := line["type"]:
            case "user.message":
                is_persons = data.get("source") in (None, "user") and not data.get("isAutopilotContinuation")
                if is_persons and not line.get("agentId") and (prompt := typed(required_text(data["content"]))):
                    yield Prompt(**_common(line), text=prompt)
            case "assistant.message" | "session.task_complete":
                said = data["content"] if kind == "assistant.message" else data.get("summary") or ""
                if reply := required_text(said).strip():
                    yield Reply(**_common(line), text=reply)
            case "tool.execution_start":
                call_id, tool = required_text(data["toolCallId"]), required_text(data["toolName"])
                arguments = data.get("arguments")
                if tool in _POLLS:
                    self.hold(call_id, f"shell {arguments['shellId']}")
                elif calls := planned(tool, arguments, self.source.cwd, **_common(line) | {"id": call_id}):
                    self.hold(call_id, calls)
                elif tool in (*SHELL_TOOLS, *FILE_TOOLS):
                    raise ValueError("it names no command and no file")
            case "tool.execution_complete":
                at = instant(line.get("timestamp"))
                yield from (replace(event, at=at) for event in self._result(required_text(data["toolCallId"]), data))
            case "session.compaction_complete" if data.get("success", True):
                yield Compaction(**_common(line))
            case "session.start" | "session.resume" | "session.context_changed":
                self.branch = text(mapping(data.get("context", data)).get("branch")) or self.branch
            case _ if not _BOOKKEEPING.fullmatch(kind):
                raise UnknownLine

    def _result(self, call_id: str, data: Line) -> list[Event]:
        """A command that outlasts its call goes on in a shell, which the model polls for the rest."""
        held = self.peek(call_id)
        if not held:
            return []
        is_poll = isinstance(held, str)
        if not is_poll and not isinstance(held[0], Command):
            self.take(call_id)
            return list(held) if data["success"] else []
        result = text(mapping(data.get("result")).get("content"))
        shell = running_shell(result)
        if shell and not is_poll:
            self.hold(f"shell {shell}", call_id)
            return []
        self.take(call_id)
        calls = held if not is_poll else () if shell else self.take(self.take(held)) or ()
        return [
            ran(replace(call, truncated=is_poll), result, local=True) for call in calls if isinstance(call, Command)
        ]


class CopilotTranscript(LinesTranscript):
    client = "copilot"
    parser = _Parser

    @staticmethod
    def is_own(line: Line) -> bool:
        return line.get("type") in ("session.start", "user.message", "assistant.message") and "data" in line

    def source(self) -> Source:
        start = next((mapping(line.get("data")) for line in head(self.path) if line.get("type") == "session.start"), {})
        context = mapping(start.get("context"))
        # A fork's copy may still name the session that it came from.
        is_in_place = self.path.parent.parent.name == "session-state"
        return Source(
            client=self.client,
            session_id=self.path.parent.name if is_in_place else text(start.get("sessionId")) or self.path.stem,
            cwd=text(context.get("cwd")),
            transcript=str(self.path),
            branch=text(context.get("branch")),
            commit=text(context.get("headCommit")),
        )


def _common(line: Line) -> dict[str, Any]:
    subagent = text(line.get("agentId") or line["data"].get("parentToolCallId"))
    return {"id": text(line.get("id")), "at": instant(line.get("timestamp")), "subagent": subagent}
