"""What `toolcrib doctor` finds on a laptop: whether the team's server takes its token, and what waits to be sent."""

import time
from collections.abc import Iterator
from datetime import datetime

from toolcrib import __version__
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import SPOOL_ENTRIES
from toolcrib.interfaces.cli.common import Finding, Terminal, counted, local_time
from toolcrib.server.hooks import catch_up, deliver_waiting
from toolcrib.server.runtime import Runtime
from toolcrib.server.team.client import outbox, set_aside
from toolcrib.server.team.link import is_exposed

_PATIENCE_S = 10.0
_DELIVERING_S = 30.0


def check_team(runtime: Runtime) -> Iterator[Finding]:
    is_reachable = True
    try:
        yield from _connection(runtime)
    except ToolError as problem:
        yield "FAILED", problem.message
        is_reachable = problem.code != "timeout"
    yield from _waiting(runtime, is_reachable)


def _connection(runtime: Runtime) -> Iterator[Finding]:
    settings, began = runtime.settings, time.monotonic()
    if settings.plain_http and is_exposed(settings.server or ""):
        yield "warning", f"{settings.server} is plain HTTP: whoever is on the way can read the token and your prompts."
    greeting = runtime.team.greet(settings, runtime.project, _PATIENCE_S)
    took_ms = 1000 * (time.monotonic() - began)
    who = f"you are {greeting['author']} in the project {greeting['project']}, at most in {greeting['mode']} mode"
    yield "ok", f"The team's server {settings.server} took your token in {took_ms:.0f} ms: {who}"
    if greeting["version"] != __version__:
        yield "note", f"It runs toolcrib {greeting['version']}."
    if took_ms > settings.hook_wait_ms / 2:
        yield (
            "note",
            f"If it is always this slow, hooks will give up on it. Raise hook_wait_ms from {settings.hook_wait_ms}.",
        )
    if not greeting["keeps_sessions"]:
        yield "warning", "It keeps nothing that your hooks send, because of the token's mode or its own settings."
    Terminal(runtime, runtime.local_caller("cli")).view("rules")
    yield "ok", "It answered from the team's store"


def _waiting(runtime: Runtime, may_send: bool) -> Iterator[Finding]:
    settings = runtime.settings
    lanes = outbox(settings, runtime.project).lanes()
    catch_up(runtime, _DELIVERING_S)
    if may_send and (before := sum(map(len, lanes))):
        deliver_waiting(runtime, _DELIVERING_S)
        if (sent := before - sum(map(len, lanes))) > 0:
            yield "ok", f"Sent {counted(sent, 'write')} that had waited"
    for lane in lanes:
        if oldest := lane.oldest():
            since = local_time(datetime.fromtimestamp(lane.waiting_since()))
            count = f"{counted(len(lane), 'write')} (of at most {SPOOL_ENTRIES:,})"
            yield "waiting", f"{count} for {oldest.get('project')}, since {since}, in {lane.folder}"
    if not any(lanes):
        yield "ok", "Nothing waits to be sent"
    if refused := (spool := set_aside(settings)).oldest():
        count = counted(len(spool), "write")
        yield (
            "warning",
            f"The server could not take {count}, kept in {spool.folder}. The first: {refused.get('reason')}",
        )
