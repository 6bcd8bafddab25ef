"""`toolcrib hook`: one event as JSON on stdin, its output on stdout. It never blocks or breaks the client."""

import json
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from toolcrib.clients import NAMES, client_named
from toolcrib.clients.values import bounded
from toolcrib.core import waits
from toolcrib.core.caller import Caller
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import ERROR_OUTPUT_CHARS
from toolcrib.core.private import without_private
from toolcrib.interfaces.relay.client import Attempt
from toolcrib.modules.session.hooks import READ_HANDLERS, WRITE_HANDLERS, has_handler, may_give_receipt, starts_session
from toolcrib.server.hooks import READ, WRITE, Hook, joined
from toolcrib.server.replies import Reply
from toolcrib.server.runtime import Runtime

if TYPE_CHECKING:
    import argparse

_GIVE_UP_AFTER_S = 8.0
UNUSABLE = (ValueError, RecursionError, OSError, ToolError)


def add_hook(parser: "argparse.ArgumentParser") -> None:
    from toolcrib.interfaces.cli.common import add_gate_flags

    parser.add_argument("client", choices=NAMES)
    add_gate_flags(parser)
    parser.set_defaults(run=_hook)


def plain_arguments(words: list[str]) -> Any:
    """What the parser would make of a client's name with no flags, else None. Loading it takes a hook's time."""
    return SimpleNamespace(client=words[0], run=_hook) if len(words) == 1 and words[0] in NAMES else None


class HookCommand:
    """What one run of the command does, in its own process or in the server that it handed the event to."""

    def __init__(self, client_name: str, stdin: bytes, cwd: Path | None = None) -> None:
        payload, client = _payload(stdin), client_named(client_name)
        source, events = client.hook_events(payload, local=True)  # only to see whether the store is needed, and where
        self.tools = [READ] * has_handler(READ_HANDLERS, events) + [WRITE] * has_handler(WRITE_HANDLERS, events)
        if may_give_receipt(events):
            self.tools.reverse()
        self._starts = starts_session(events)
        self.folder = client.launch_folder(Path(source.cwd or cwd or Path.cwd()))
        self.output = ""
        self.complaints: list[str] = []
        self._cwd = source.cwd
        self._arguments = {"client": client.name, "session_id": source.session_id, "payload": _within_limit(payload)}
        self._unwritten: tuple[Hook, Caller] | None = None

    def run(self, runtime: Runtime, hook: Hook) -> None:
        """Call it within `hook.running()`."""
        caller, said = runtime.local_caller("hook", place=runtime.worktree_at(self._cwd)), Reply("{}")
        self._unwritten = (hook, caller) if WRITE in self.tools else None
        # A team's server can tell only of the sessions that have reached it, so the brief comes after the delivery.
        for tool in self.tools[::-1] if self._starts and runtime.settings.server else self.tools:
            reply = hook.call(tool, self._arguments, caller)
            if reply.is_error:
                self.complaints.append(f"toolcrib: {reply.body['message']}")
            elif reply.body:
                said = joined(said, reply.body)
                self.output = said.text
        self._unwritten = None
        if hook.notice:
            said = hook.completed(said, self._arguments, caller, READ in self.tools)
            self.output = said.text if said.body else ""
            self.complaints.append(hook.notice)

    def abandon(self) -> None:
        """From another thread, as the process is about to end."""
        if self._unwritten:
            hook, caller = self._unwritten
            with waits.limited(waits.Waits(0)), suppress(ToolError):
                waits.give_up("store")
                hook.keep(self._arguments, caller)


def _payload(stdin: bytes) -> dict[str, Any]:
    try:
        payload = json.loads(stdin)
    except (ValueError, RecursionError) as problem:
        raise ValueError(f"its input is not JSON: {problem}") from problem
    if not isinstance(payload, dict):
        raise ValueError("its input is not a JSON object")
    return payload


def _hook(args: "argparse.Namespace") -> int:
    attempt: Attempt = args.attempt
    started: list[HookCommand] = []
    last_resort = threading.Timer(_GIVE_UP_AFTER_S, _give_up, [started])
    last_resort.daemon = True
    last_resort.start()
    try:
        started.append(command := HookCommand(args.client, attempt.stdin()))
        if command.tools:
            _run_alone(command, Runtime.start(vars(args), command.folder), attempt)
    except UNUSABLE as problem:
        print(f"toolcrib: the hook did nothing: {problem}", file=sys.stderr)
    last_resort.cancel()
    return 0


def _run_alone(command: HookCommand, runtime: Runtime, attempt: Attempt) -> None:
    hook = Hook(runtime, attempt.began, attempt.id)
    with hook.running(), runtime:
        command.run(runtime, hook)
        _report(command)
        with suppress(ToolError):  # a store that can't be opened has been reported
            if statements := runtime.database.take_deferred():
                from toolcrib.server.backlog import keep_bookkeeping

                keep_bookkeeping(runtime, statements)


def _report(command: HookCommand) -> None:
    if command.output:
        print(command.output, flush=True)
    for complaint in command.complaints:
        print(complaint, file=sys.stderr, flush=True)
    command.output, command.complaints = "", []


def _give_up(started: list[HookCommand]) -> None:
    """Waits are limited already. This is for the unforeseen, such as a stalled disk or a stdin that never ends."""
    try:
        for command in started:
            _report(command)
            (keeping := threading.Thread(target=command.abandon)).start()
            keeping.join(1)
        print("toolcrib: the hook gave up, to keep the client going.", file=sys.stderr, flush=True)
    finally:
        os._exit(0)


def _within_limit(value: Any) -> Any:
    """A long output keeps its first line, which has the exit code, and the parts where a failure can be."""
    if isinstance(value, dict):
        return {name: _within_limit(each) for name, each in value.items()}
    if not isinstance(value, str) or len(value) <= ERROR_OUTPUT_CHARS:
        return value
    return f"{without_private(value[:100].splitlines()[0])}\n{bounded(value)[0]}"
