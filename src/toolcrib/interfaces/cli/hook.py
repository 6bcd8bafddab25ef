"""`toolcrib hook`: one event as JSON on stdin, its output on stdout. It never blocks or breaks the client."""

import argparse
import json
import os
import sys
import threading
from pathlib import Path
from typing import Any

from toolcrib.core.errors import ToolError
from toolcrib.core.limits import ERROR_OUTPUT_CHARS
from toolcrib.interfaces.cli.common import add_gate_flags
from toolcrib.server.dispatch import dispatch
from toolcrib.server.runtime import Runtime

_GIVE_UP_AFTER_S = 8.0
_LOGGING_S = 3.0
_SHELL_TOOLS = ("bash", "powershell")


def add_hook(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("client", choices=("claude-code", "opencode"))
    add_gate_flags(parser)
    parser.set_defaults(run=_hook)


def _hook(args: argparse.Namespace) -> int:
    _leave_after(_GIVE_UP_AFTER_S)
    try:
        event = json.loads(sys.stdin.buffer.read())
        if isinstance(event, dict):
            _handle(args, event)
    except (ValueError, RecursionError, OSError, ToolError) as problem:
        print(f"toolcrib: the hook did nothing: {problem}", file=sys.stderr)
    return 0


def _handle(args: argparse.Namespace, event: dict[str, Any]) -> None:
    tool_input = event.get("tool_input")
    is_shell = str(event.get("tool_name", "bash")).lower() in _SHELL_TOOLS and isinstance(tool_input, dict)
    failure = {
        "session_id": event.get("session_id"),
        "command": event["tool_input"].get("command") if is_shell else None,
        "error": _within_limit(event.get("error")),
        "is_interrupt": event.get("is_interrupt"),
    }
    rest = {name: _within_limit(event.get(name)) for name in ("hook_event_name", "prompt", "duration_ms")}
    with Runtime.start(vars(args), _folder(args.client, event)) as runtime:
        caller = runtime.local_caller("hook")
        replies = [dispatch(runtime, "read_session_hook", failure | rest, caller)]
        if not replies[0].is_error and replies[0].body:
            print(replies[0].text, flush=True)
        if event.get("hook_event_name") == "PostToolUseFailure":
            _leave_after(_LOGGING_S)
            replies.append(dispatch(runtime, "write_session_hook", failure, caller))
    for reply in replies:
        if reply.is_error:
            print(f"toolcrib: {reply.body['message']}", file=sys.stderr)


def _within_limit(value: Any) -> Any:
    """A long output keeps its first line, which has the exit code, and its end, which has the failure."""
    if not isinstance(value, str) or len(value) <= ERROR_OUTPUT_CHARS:
        return value
    return f"{value[:100].splitlines()[0]}\n{value[-ERROR_OUTPUT_CHARS:]}"


def _folder(client: str, event: dict[str, Any]) -> Path:
    """Where the client was launched, as for its server, although the agent may have changed folder since."""
    folder = Path(str(event.get("cwd") or Path.cwd()))
    launched = os.environ.get("CLAUDE_PROJECT_DIR") if client == "claude-code" else None
    return Path(launched) if launched and folder.is_relative_to(launched) else folder


def _leave_after(seconds: float) -> None:
    """Whatever holds this process up, such as a locked store, must not hold up the agent."""

    def leave() -> None:
        print("toolcrib: the hook gave up, to keep the client going.", file=sys.stderr, flush=True)
        os._exit(0)

    timer = threading.Timer(seconds, leave)
    timer.daemon = True
    timer.start()
