"""`toolcrib hook`: one event as JSON on stdin, its output on stdout. It never blocks or breaks the client."""

import argparse
import json
import os
import sys
import threading
from pathlib import Path
from typing import Any

from toolcrib.clients import NAMES, client_named
from toolcrib.clients.values import bounded
from toolcrib.core.encoding import encode
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import ERROR_OUTPUT_CHARS
from toolcrib.interfaces.cli.common import add_gate_flags
from toolcrib.modules.session.hooks import READ_HANDLERS, WRITE_HANDLERS, has_handler, may_give_receipt
from toolcrib.server.dispatch import dispatch
from toolcrib.server.runtime import Runtime

_GIVE_UP_AFTER_S = 8.0
_LEARNING_S = 3.0


def add_hook(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("client", choices=NAMES)
    add_gate_flags(parser)
    parser.set_defaults(run=_hook)


def _hook(args: argparse.Namespace) -> int:
    _leave_after(_GIVE_UP_AFTER_S)
    try:
        payload = json.loads(sys.stdin.buffer.read())
        if isinstance(payload, dict):
            _handle(args, payload)
    except (ValueError, RecursionError, OSError, ToolError) as problem:
        print(f"toolcrib: the hook did nothing: {problem}", file=sys.stderr)
    return 0


def _handle(args: argparse.Namespace, payload: dict[str, Any]) -> None:
    client = client_named(args.client)
    source, events = client.hook_events(payload, local=True)  # only to see whether the store is needed, and where
    reads, writes = has_handler(READ_HANDLERS, events), has_handler(WRITE_HANDLERS, events)
    if not (reads or writes):
        return
    arguments = {"client": client.name, "session_id": source.session_id, "payload": _within_limit(payload)}
    replies = []
    with Runtime.start(vars(args), client.launch_folder(Path(source.cwd or Path.cwd()))) as runtime:
        caller = runtime.local_caller("hook", place=runtime.worktree_at(source.cwd))
        receipt: dict[str, Any] = {}
        if may_give_receipt(events):
            replies.append(dispatch(runtime, "write_session_hook", arguments, caller))
            receipt, writes = {} if replies[0].is_error else replies[0].body, False
        if reads:
            replies.append(dispatch(runtime, "read_session_hook", arguments, caller))
            if output := _joined(receipt, {} if replies[-1].is_error else replies[-1].body):
                print(encode(output), flush=True)
        if writes:
            _leave_after(_LEARNING_S)
            replies.append(dispatch(runtime, "write_session_hook", arguments, caller))
    for reply in replies:
        if reply.is_error:
            print(f"toolcrib: {reply.body['message']}", file=sys.stderr)


def _joined(first: Any, second: Any) -> Any:
    """Two outputs as one. Where both have a text, it gets both."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first | second | {key: _joined(first[key], second[key]) for key in first.keys() & second.keys()}
    return first if first == second else f"{first}\n{second}"


def _within_limit(value: Any) -> Any:
    """A long output keeps its first line, which has the exit code, and the parts where a failure can be."""
    if isinstance(value, dict):
        return {name: _within_limit(each) for name, each in value.items()}
    if not isinstance(value, str) or len(value) <= ERROR_OUTPUT_CHARS:
        return value
    return f"{value[:100].splitlines()[0]}\n{bounded(value)[0]}"


def _leave_after(seconds: float) -> None:
    """Whatever holds this process up, such as a locked store, must not hold up the agent."""

    def leave() -> None:
        print("toolcrib: the hook gave up, to keep the client going.", file=sys.stderr, flush=True)
        os._exit(0)

    timer = threading.Timer(seconds, leave)
    timer.daemon = True
    timer.start()
