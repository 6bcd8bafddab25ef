"""Codex's rollouts: `sessions/Y/M/D/rollout-<time>-<id>.jsonl`. A subagent has its own, which names its parent.

A paginated rollout has one completed item for all that happened. An older one has messages as events, and tool calls
only as the model saw them.
"""

import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from toolcrib.clients.codex.items import command_line, edits, execution_events, typed, with_output
from toolcrib.clients.json_lines import Line, LinesTranscript, Parser, UnknownLine, head
from toolcrib.clients.values import (
    block_texts,
    decoded,
    instant,
    mapping,
    patched_files,
    required_text,
    required_texts,
    text,
    whole_number,
)
from toolcrib.core.events import Command, Compaction, Event, Prompt, Reply, Source

_SHELL_TOOLS = ("exec_command", "shell", "shell_command", "container.exec")
_BOOKKEEPING = re.compile(r"session_meta|turn_context|world_state|token_usage.*|inter_agent.*")
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)
_STILL_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)
_WALL_TIME = re.compile(r"^Wall time: (\d{1,9}(?:\.\d+)?) seconds$", re.MULTILINE)
_OWN_ID = re.compile(rb'"id": ?"([\w-]+)"')
_PARENT_ID = re.compile(rb'"parent_thread_id": ?"([\w-]+)"')
_IS_SUBAGENT = re.compile(rb'"source": ?\{"subagent"')
_IDS_WITHIN_BYTES = 4096  # they come before the instructions, which make the first line long


class _Parser(Parser):
    @cached_property
    def _meta(self) -> Mapping[str, Any]:
        return _session_meta(self.file)

    @cached_property
    def _subagent(self) -> str:
        return text(self._meta.get("id")) if "subagent" in mapping(self._meta.get("source")) else ""

    def events(self, line: Line) -> Iterator[Event]:
        kind, payload = line["type"], line["payload"]
        if kind == "event_msg" and payload["type"] == "task_started":
            self.hold("turn", text(payload.get("turn_id")))
        elif self._subagent and self._is_inherited():
            return
        elif kind == "event_msg":
            yield from self._event(line, payload)
        elif kind == "response_item":
            if self._meta.get("history_mode") != "paginated":
                yield from self._tool_call(line, payload)
        elif kind == "compacted":
            yield Compaction(**self._common(line, self._made_id(line, text(payload.get("message")))))
        elif not _BOOKKEEPING.fullmatch(kind):
            raise UnknownLine

    def _is_inherited(self) -> bool:
        """A subagent may start with a copy of its parent's turns. Ids sort by time, so those are older than it is."""
        return bool(self._meta.get("forked_from_id")) and (self.peek("turn") or "") < self._subagent

    def _common(self, line: Line, event_id: Any) -> dict[str, Any]:
        return {"id": text(event_id), "at": instant(line.get("timestamp")), "subagent": self._subagent}

    def _made_id(self, line: Line, said: str) -> str:
        """For a line that has none. A fork's copy has a new time, but the same turn and text."""
        return f"{self.peek('turn') or text(line.get('timestamp'))}:{zlib.crc32(said.encode()):x}"

    def _event(self, line: Line, payload: Line) -> Iterator[Event]:
        item = payload["item"] if required_text(payload["type"]) == "item_completed" else payload
        match required_text(item["type"]):
            case "UserMessage" | "user_message" if not self._subagent:
                if said := "\n".join(filter(None, map(typed, _texts(item)))):
                    yield Prompt(**self._common(line, item.get("id") or self._made_id(line, said)), text=said)
            case "AgentMessage" | "agent_message":
                if said := "\n".join(_texts(item)).strip():
                    yield Reply(**self._common(line, item.get("id") or self._made_id(line, said)), text=said)
            case "CommandExecution":
                if not command_line(item["command"]):
                    raise ValueError("it has no command")
                self.take(text(item["id"]))
                self.take(f"process {item.get('process_id')}")
                yield from execution_events(item, self.source.cwd, **self._common(line, item["id"]))
            case "FileChange" | "patch_apply_end":
                self.take(call_id := text(item.get("id") or item["call_id"]))
                if item.get("success", item.get("status") == "completed"):
                    moved = [change.get("move_path") for change in item["changes"].values()]
                    paths = [text(path) for path in (*item["changes"], *moved)]
                    yield from edits(paths, self.source.cwd, **self._common(line, call_id))

    def _tool_call(self, line: Line, payload: Line) -> Iterator[Event]:
        kind, name = required_text(payload["type"]), payload.get("name")
        if kind in ("function_call_output", "custom_tool_call_output"):
            output = "\n".join(block_texts(payload["output"]))
            yield from self._result(line, required_text(payload["call_id"]), output)
        elif name == "apply_patch":
            patch = payload.get("input") or decoded(payload["arguments"])["input"]
            self.hold(required_text(payload["call_id"]), patched_files(required_text(patch)))
        elif name == "write_stdin":
            self.hold(required_text(payload["call_id"]), f"process {decoded(payload['arguments'])['session_id']}")
        elif name in _SHELL_TOOLS or kind == "local_shell_call":
            arguments = decoded(payload.get("arguments") or payload["action"])
            if command := command_line(arguments.get("cmd") or arguments["command"]):
                self.hold(call_id := required_text(payload["call_id"]), Command(id=call_id, command=command))

    def _result(self, line: Line, call_id: str, output: str) -> Iterator[Event]:
        """A command that outlasts its call goes on as a process, which the model polls for the rest."""
        held = self.peek(call_id)
        if held is None:
            return
        header, printed = _header_and_output(output)
        if (running := _STILL_RUNNING.search(header)) and isinstance(held, Command):
            self.hold(f"process {running[1]}", call_id)
            return
        self.take(call_id)
        code = int(found[1]) if (found := _EXIT_CODE.search(header)) else None
        if isinstance(held, list):
            if code == 0 or printed.startswith("Success"):
                yield from edits(held, self.source.cwd, **self._common(line, call_id))
            return
        if is_poll := isinstance(held, str):
            held = None if running else self.take(self.take(held))
        if isinstance(held, Command):
            took = None if is_poll else _WALL_TIME.search(header)
            call = replace(held, **self._common(line, held.id), exit_code=code, unfinished=code is None)
            call = replace(call, duration_ms=round(float(took[1]) * 1000) if took else None, truncated=is_poll)
            yield with_output(call, "" if code is None else printed)


class CodexTranscript(LinesTranscript):
    client = "codex"
    parser = _Parser

    @staticmethod
    def is_own(line: Line) -> bool:
        return line.get("type") in ("session_meta", "response_item", "event_msg") and "payload" in line

    def files(self) -> list[Path]:
        own = [_thread(self.path)[0]]
        spawned = [_subagents_in(folder, folder.stat().st_mtime_ns) for folder in _folders_while_open(self.path)]
        files = {self.path: None}
        for parent in own:  # grows, since a subagent may have its own
            for thread, file in (child for each in spawned for child in each.get(parent, ())):
                if file not in files:
                    files[file] = None
                    own.append(thread)
        return list(files)

    def source(self) -> Source:
        meta = _session_meta(self.path)
        git = mapping(meta.get("git"))
        parent = "subagent" in mapping(meta.get("source")) and (meta.get("session_id") or _thread(self.path)[1])
        return Source(
            client=self.client,
            session_id=text(parent or meta.get("id")) or self.path.stem[-36:],
            cwd=text(meta.get("cwd")) or _first_folder(self.path),
            transcript=str(self.path),
            branch=text(git.get("branch")),
            commit=text(git.get("commit_hash")),
        )


def is_subagent(file: Path) -> bool:
    return bool(_IS_SUBAGENT.search(_first_bytes(file)))


def _texts(item: Line) -> list[str]:
    return required_texts(item.get("content", item.get("message")))


def _first_folder(file: Path) -> str:
    """Each turn names it again, so a torn first line doesn't lose the session."""
    return next(filter(None, (text(mapping(line.get("payload")).get("cwd")) for line in head(file))), "")


def _session_meta(file: Path) -> Mapping[str, Any]:
    return next((mapping(line.get("payload")) for line in head(file) if line.get("type") == "session_meta"), {})


def _first_bytes(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            return stream.read(_IDS_WITHIN_BYTES).lstrip(b"\xef\xbb\xbf \r\n").partition(b"\n")[0]
    except OSError:
        return b""


def _thread(file: Path) -> tuple[str, str]:
    """Its id, and its parent's."""
    start = _first_bytes(file)
    own, parent = _OWN_ID.search(start), _PARENT_ID.search(start)
    return own[1].decode() if own else "", parent[1].decode() if parent else ""


@lru_cache(maxsize=1024)
def _subagents_in(folder: Path, changed_at: int) -> Mapping[str, list[tuple[str, Path]]]:
    """By parent. It is kept until the folder changes, or each session would read every other's first line."""
    found = defaultdict(list)
    for file in sorted(filter(Path.is_file, folder.glob("*.jsonl"))):
        thread, parent = _thread(file)
        if parent:
            found[parent].append((thread, file))
    return found


def _folders_while_open(file: Path) -> list[Path]:
    """Its own folder, and those of the later days on which it may have started a subagent."""
    later: list[str] = []
    with suppress(ValueError, OverflowError):
        first = date(*map(int, ("", "", "", *file.parts)[-4:-1]))
        days, root = (date.fromtimestamp(file.stat().st_mtime) - first).days, file.parents[3]
        later = [f"{root}/{str(first + timedelta(day + 1)).replace('-', '/')}" for day in range(min(days, 366) + 1)]
    return [file.parent, *map(Path, filter(os.path.isdir, later))]


def _header_and_output(result: str) -> tuple[str, str]:
    if result.startswith('{"output":') and (fields := decoded(result)):
        code = whole_number(mapping(fields.get("metadata")).get("exit_code"))
        return f"Exit code: {code}", text(fields["output"])
    header, found, printed = result.partition("\nOutput:\n")
    return (header, printed) if found else (result[:300], result if result.startswith("Success") else "")
