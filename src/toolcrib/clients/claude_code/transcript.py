"""Claude Code's transcripts: `<session>.jsonl`, with each subagent's under `<session>/subagents/`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from toolcrib.clients.claude_code.messages import FILE_TOOLS, SHELL_TOOLS, after_error, after_success, file_path, typed
from toolcrib.clients.json_lines import Line, LinesTranscript, Parser, UnknownLine, head
from toolcrib.clients.values import block_texts, instant, mapping, required_text, required_texts, text
from toolcrib.core.events import Command, Compaction, Event, Prompt, Reply, Source

_SESSION_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_BOOKKEEPING = re.compile(
    r"system|progress|attachment|summary|queue-operation|pr-link|tag|mode|last-prompt|tools-used|call-started"
    r"|(api|file-history|agent|atis|attribution|content)-.*|.*-(title|state|mode)"
)
_REFUSED_WITH = "To tell you how to proceed, the user said:\n"
_NOT_THE_PERSONS = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly")


class _Parser(Parser):
    def events(self, line: Line) -> Iterator[Event]:
        kind = line["type"]
        if kind in ("user", "assistant"):
            subagent = (text(line.get("agentId")) or "subagent") if line.get("isSidechain") else ""
            self.branch = self.branch if subagent else _branch(line) or self.branch
            yield from self._message(line, subagent)
        elif kind == "progress" and line["data"].get("type") == "agent_progress":
            # Some versions repeat a subagent's lines here, which is all there is once its file is gone.
            if (subagent := text(line["data"].get("agentId")) or "subagent") not in self._subagents_with_files:
                yield from self._message({"timestamp": line.get("timestamp")} | line["data"]["message"], subagent)
        elif kind == "attachment" and line["attachment"].get("commandMode") == "prompt":  # typed during a turn
            queued = line["attachment"]
            if not line.get("isSidechain"):
                yield from _prompt(line | queued, queued["prompt"])
        elif kind == "system" and line.get("subtype") == "compact_boundary" and not line.get("isSidechain"):
            yield Compaction(id=text(line.get("uuid")), at=instant(line.get("timestamp")))
        elif not _BOOKKEEPING.fullmatch(kind):
            raise UnknownLine

    @cached_property
    def _subagents_with_files(self) -> set[str]:
        return {file.stem.removeprefix("agent-") for file in _subagent_files(self.file)}

    def _message(self, line: Line, subagent: str) -> Iterator[Event]:
        content = line["message"]["content"]
        blocks = content if isinstance(content, list) else []
        if line["type"] == "assistant":
            for block in blocks:
                if required_text(block["type"]) == "tool_use":
                    self._hold_call(block, subagent)
            is_models = line["message"].get("model") != "<synthetic>" and not line.get("isApiErrorMessage")
            if is_models and (reply := "\n".join(required_texts(content)).strip()):
                yield Reply(id=text(line.get("uuid")), at=instant(line.get("timestamp")), subagent=subagent, text=reply)
        elif results := [block for block in blocks if required_text(block["type"]) == "tool_result"]:
            for block in results:
                yield from self._result(line, block, subagent)
        elif not subagent:  # a subagent's prompt is its parent's words
            yield from _prompt(line, content)

    def _hold_call(self, block: Line, subagent: str) -> None:
        call_id, tool, tool_input = required_text(block["id"]), required_text(block["name"]), block["input"]
        if tool in SHELL_TOOLS and (command := required_text(tool_input["command"])):
            in_background = tool_input.get("run_in_background") is True
            self.hold(call_id, Command(id=call_id, subagent=subagent, command=command, unfinished=in_background))
        elif tool in FILE_TOOLS:
            path = required_text(file_path(tool_input) or None)
            self.hold(call_id, FILE_TOOLS[tool](id=call_id, subagent=subagent, path=path))

    def _result(self, line: Line, block: Line, subagent: str) -> Iterator[Event]:
        call, failed = self.take(required_text(block["tool_use_id"])), block.get("is_error")
        if not (call or failed):
            return
        call = call and replace(call, at=instant(line.get("timestamp")))
        if not failed:
            if isinstance(call, Command):
                response = mapping(line.get("toolUseResult")) or "\n".join(block_texts(block.get("content")))
                call = after_success(call, response, local=True)
            yield call
            return
        error = "\n".join(block_texts(block.get("content")))
        if isinstance(call, Command):
            call = after_error(call, error, local=True)
            # Without a code it never ran, and the text is the client's or a hook's refusal.
            yield replace(call, unfinished=True, output="") if call.exit_code is None else call
        if error.startswith("The user doesn't want") and not subagent:
            said = error.partition(_REFUSED_WITH)[2]
            yield from _prompt(line, "" if said.startswith("The user wants to clarify") else said)


class ClaudeTranscript(LinesTranscript):
    client = "claude-code"
    parser = _Parser

    @staticmethod
    def is_own(line: Line) -> bool:
        return line.get("type") in ("user", "assistant") and "message" in line and "sessionId" in line

    def files(self) -> list[Path]:
        return [self.path, *_subagent_files(self.path)]

    def source(self) -> Source:
        with_folder = (line for line in head(self.path) if text(line.get("cwd")))
        first = next(with_folder, None) or next(filter(self.is_own, head(self.path)), {})
        # A fork may begin with lines that still name the session that it came from.
        named = "" if _SESSION_ID.fullmatch(self.path.stem) else text(first.get("sessionId"))
        return Source(
            client=self.client,
            session_id=named or self.path.stem,
            cwd=text(first.get("cwd")),
            transcript=str(self.path),
            branch=_branch(first),
        )


def _subagent_files(transcript: Path) -> list[Path]:
    return sorted(transcript.with_suffix("").glob("subagents/**/agent-*.jsonl"))


def _branch(line: Line) -> str:
    return "" if (branch := text(line.get("gitBranch"))) == "HEAD" else branch


def _prompt(line: Line, content: Any) -> Iterator[Event]:
    if any(map(line.get, _NOT_THE_PERSONS)) or mapping(line.get("origin")).get("kind", "human") != "human":
        return
    if prompt := "\n".join(filter(None, map(typed, required_texts(content)))):
        yield Prompt(id=text(line.get("uuid")), at=instant(line.get("timestamp")), text=prompt)
