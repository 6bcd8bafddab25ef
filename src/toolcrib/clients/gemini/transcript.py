"""Gemini CLI's chats: `tmp/<project>/chats/session-*.jsonl`, with each subagent's under `chats/<session>/`."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from toolcrib.clients.gemini.messages import tool_events, typed
from toolcrib.clients.json_lines import Line, LinesTranscript, Parser, UnknownLine, head
from toolcrib.clients.transcript import MISSHAPEN, Reading, Transcript
from toolcrib.clients.values import instant, mapping, required_text, required_texts, text
from toolcrib.core.events import Compaction, Event, Prompt, Reply, Source

_FINISHED = ("success", "error", "cancelled")
_AFTER_A_SUMMARY = "Got it. Thanks for the additional context!"
_DOCUMENT_START = re.compile(rb'\W*"sessionId"\s*:\s*"([\w-]+)"\s*,\s*"projectHash"')


class _Parser(Parser):
    most_held = 8  # only the latest messages are written again

    @cached_property
    def _subagent(self) -> str:
        return self.file.stem if _header(self.file).get("kind") == "subagent" else ""

    def events(self, line: Line) -> Iterator[Event]:
        if "type" not in line:
            if not ("sessionId" in line or next(iter(line), "").startswith("$")):  # `$set` and the like repeat messages
                raise UnknownLine
            return
        # A message is written whole each time that it gains a tool call or a result.
        reported = self.peek(message_id := text(line["id"])) or ()
        events = list(self._message(line, id=message_id, at=instant(line.get("timestamp")), subagent=self._subagent))
        marks = [(event.id, getattr(event, "text", "")) for event in events]
        self.hold(message_id, marks)
        yield from (event for event, mark in zip(events, marks, strict=True) if mark not in reported)

    def _message(self, line: Line, **common: Any) -> Iterator[Event]:
        if line["type"] == "user":
            message = _said(line.get("displayContent") or line["content"])
            if "<state_snapshot>" in message:
                yield Compaction(**common)
            elif not self._subagent and (prompt := typed(message)):
                yield Prompt(**common, text=prompt)
        elif line["type"] == "gemini":
            if (reply := _said(line.get("content", "")).strip()) and reply != _AFTER_A_SUMMARY:
                yield Reply(**common, text=reply)
            for call in line.get("toolCalls") or ():
                if required_text(call["status"]) in _FINISHED:
                    fields = common | {"id": text(call["id"]), "at": instant(call.get("timestamp")) or common["at"]}
                    yield from tool_events(
                        call["name"], mapping(call["args"]), _result(call), self.source.cwd, **fields
                    )
        elif line["type"] not in ("info", "warning", "error"):
            raise UnknownLine


class GeminiTranscript(LinesTranscript):
    client = "gemini"
    parser = _Parser

    @staticmethod
    def is_own(line: Line) -> bool:
        return _is_header(line) or (line.get("type") == "gemini" and "content" in line)

    def files(self) -> list[Path]:
        """A chat's name ends with the start of its session's id."""
        start = self.path.stem[-8:]
        is_named = self.path.name.startswith("session-") and start.isalnum()
        return [self.path, *sorted(self.path.parent.glob(f"{start}*/*.jsonl") if is_named else ())]

    def source(self) -> Source:
        header = _header(self.path)
        if header.get("kind") == "subagent":
            return _source(self.path, self.path.parent.name, self.path.parent.parent)
        return _source(self.path, text(header.get("sessionId")), self.path.parent)


class GeminiDocument(Transcript):
    """Earlier versions keep a chat as one JSON document, which has to be read whole."""

    client = "gemini"

    @classmethod
    def recognise(cls, file: Path) -> list[Transcript]:
        return [cls(file)] if file.suffix.lower() == ".json" and _document_id(file) and not was_converted(file) else []

    def source(self) -> Source:
        return _source(self.path, _document_id(self.path), self.path.parent)

    def _events(self, reading: Reading) -> Iterator[Event]:
        raw = self.path.read_bytes()
        reading.bytes_read, reading.restarted = len(raw), bool(reading.positions)
        reading.positions["read"] = True
        try:
            messages = list(json.loads(raw.decode("utf-8-sig", "replace"))["messages"])
        except MISSHAPEN as problem:
            raise OSError(f"it is not UTF-8 JSON with a list of messages: {problem}") from problem
        parser = _Parser(reading.source, self.path)
        for message in messages:
            try:
                yield from list(parser.events(message))
            except MISSHAPEN:
                reading.skipped += 1


def was_converted(document: Path) -> bool:
    """A chat that is resumed gets copied to a file of lines."""
    return document.with_suffix(".jsonl").exists()


def _document_id(file: Path) -> str:
    with file.open("rb") as stream:
        found = _DOCUMENT_START.match(stream.read(200))
    return found[1].decode() if found else ""


def _is_header(line: Line) -> bool:
    return "projectHash" in line and "sessionId" in line and "messages" not in line


def _header(file: Path) -> Line:
    return next(filter(_is_header, head(file)), {})


def _source(file: Path, session_id: str, chats: Path) -> Source:
    cwd = ""
    with suppress(OSError):
        cwd = text((chats.parent / ".project_root").read_text(encoding="utf-8-sig", errors="replace").strip())
    return Source(client="gemini", session_id=session_id or file.stem, cwd=cwd, transcript=str(file))


def _said(content: Any) -> str:
    parts = content if isinstance(content, list) else [content]
    return "\n".join(required_texts([part for part in parts if not mapping(part).get("thought")]))


def _result(call: Line) -> str | None:
    if call["status"] != "success":
        return None
    responses = (mapping(mapping(part).get("functionResponse")).get("response") for part in call.get("result") or ())
    return "\n".join(text(mapping(response).get("output")) for response in responses)
