"""OpenCode's tool calls, which its plugin and its database hold in the same shape."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from toolcrib.clients.values import absolute, bounded, instant, mapping, patched_files, saved_output, text, whole_number
from toolcrib.core.events import Command, Event, FileEdit, FileRead

_EDITS = ("edit", "multiedit", "write")
_PATCHES = ("patch", "apply_patch")
_CUT_NOTICE = re.compile(r"\A\.\.\.output truncated\.\.\.\s+Full output saved to: [^\n]*\s*")
_CLIENTS_NOTE = re.compile(r"\n{0,2}<(?:shell|bash)_metadata>.*", re.DOTALL)
_OUR_NOTE = re.compile(r"\n\n(?:toolcrib(?::| has | recalls )|This command failed earlier and passes now).*", re.DOTALL)


def tool_events(part: Mapping[str, Any], cwd: str, subagent: str, local: bool) -> list[Event]:
    tool, state = part.get("tool"), mapping(part.get("state"))
    arguments, times = mapping(state.get("input")), mapping(state.get("time"))
    common: dict[str, Any] = {"id": text(part.get("callID")), "at": instant(times.get("end")), "subagent": subagent}
    if tool == "bash" and (command := text(arguments.get("command"))):
        start, end = whole_number(times.get("start")), whole_number(times.get("end"))
        return [
            _ran(Command(**common, command=command, duration_ms=end - start if start and end else None), state, local)
        ]
    if state.get("status") != "completed":
        return []
    if tool in _PATCHES:
        paths = patched_files(text(arguments.get("patchText")))
    else:
        paths = [text(arguments.get("filePath"))] if tool == "read" or tool in _EDITS else []
    kind = FileRead if tool == "read" else FileEdit
    return [kind(**common, path=absolute(path, cwd)) for path in paths if path]


def _ran(call: Command, state: Mapping[str, Any], local: bool) -> Command:
    if state.get("status") != "completed":
        return replace(call, unfinished=True)
    metadata = mapping(state.get("metadata"))
    saved_to = text(metadata.get("outputPath"))
    if saved_to and local and (whole := saved_output(saved_to, "tool-output/*")) is not None:
        output, truncated = bounded(whole)
    else:
        printed = _CLIENTS_NOTE.sub("", _as_printed(text(state.get("output")), text(metadata.get("output"))))
        printed = "" if printed == "(no output)" else _CUT_NOTICE.sub("", printed)
        output, truncated = bounded(printed, metadata.get("truncated") is True)
    code = whole_number(metadata.get("exit"))
    return replace(call, output=output, truncated=truncated, exit_code=code, unfinished=metadata.get("exit", 0) is None)


def _as_printed(shown: str, preview: str) -> str:
    """Plugins, ours too, append to what is shown. The client's preview ends where the output does."""
    if preview and shown.startswith(preview):
        return preview
    if len(end := preview[-2000:]) == 2000 and (at := shown.rfind(end)) >= 0:
        return shown[: at + len(end)]
    return _OUR_NOTE.sub("", shown)
