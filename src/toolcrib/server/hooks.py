"""Runs the hook tools so that they never hold the agent up, whether a command or a client called them."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from toolcrib.context import Control
from toolcrib.core import waits
from toolcrib.core.caller import Caller
from toolcrib.core.encoding import encode
from toolcrib.core.errors import ToolError
from toolcrib.server.dispatch import dispatch
from toolcrib.server.replies import Reply, error_reply
from toolcrib.server.runtime import Runtime
from toolcrib.store.spool import Outages

READ, WRITE = "read_session_hook", "write_session_hook"
_CATCHING_UP_S = 0.2
_EMPTYING_S = 60.0
_OF_THE_TEAM: set[waits.Awaited] = {"server", "token", "project", "network"}
_LASTING: set[waits.Awaited] = {"project", "network"}  # these may be meant, so they are told once in a session
_FINDINGS: dict[waits.Awaited, str] = {
    "store": "the store is not answering, so what it knows may be missing here",
    "lock": "another process is holding the store",
    "embedder": "the embedding endpoint is not answering, so only keywords were matched",
}


class Hook:
    """One event's calls. They share the time that may be spent waiting, and what was found to be out of order."""

    def __init__(self, runtime: Runtime, began: float | None = None, event_id: str = "") -> None:
        self._runtime = runtime
        self._id = event_id or f"{os.getpid()}-{time.time_ns()}-{id(self)}"
        self._outages = outages_of(runtime)
        wait_s = runtime.settings.hook_wait_ms / 1000
        self._waits = waits.Waits((began or time.monotonic()) + wait_s, self._outages.recent(), wait_s / 2)
        self._is_kept = False
        self._loss = ""  # why a laptop could not even spool this event
        self._share_s = wait_s / 2  # of the wait, for what earlier hooks have left

    @contextmanager
    def running(self) -> Iterator[None]:
        with waits.limited(self._waits):
            yield
        self._outages.remember(self._waits.given_up - set(self._waits.suspected))
        if self._waits.server_has_answered and not self._waits.given_up & _OF_THE_TEAM:
            self._outages.forget(*_OF_THE_TEAM.intersection(self._waits.suspected))

    def call(self, tool: str, arguments: Any, caller: Caller, control: Control | None = None) -> Reply:
        """An outage is no error. `completed` tells of it."""
        if tool == WRITE and isinstance(arguments, dict) and "delivery" not in arguments:
            reply = self._write(arguments, caller, control)
            return self._delivered(reply, arguments, caller) if self._runtime.settings.server else reply
        reply = dispatch(self._runtime, tool, arguments, caller, control)
        is_out = self._is_store_out or self._waits.given_up & _OF_THE_TEAM
        return Reply("{}") if tool == READ and reply.is_error and is_out else reply

    def _delivered(self, reply: Reply, arguments: dict[str, Any], caller: Caller) -> Reply:
        """On a laptop the write has only reached the spool. Most go on from there at once, and may get a receipt."""
        from toolcrib.modules.session.hooks import output_for
        from toolcrib.server.team.client import outbox

        settings = self._runtime.settings
        self._loss = reply.body["message"] if reply.error in ("too_large", "upstream_error") else ""
        try:
            receipts = self._runtime.team.deliver(
                settings, spool := outbox(settings, caller.project), self._share_s, self._id
            )
        except ToolError as problem:
            return error_reply(problem)
        self._is_kept |= bool(spool) and not reply.is_error
        return joined(reply, output_for(arguments, receipts)) if receipts and not reply.is_error else reply

    def _write(self, arguments: dict[str, Any], caller: Caller, control: Control | None) -> Reply:
        steps_done, goes_first = 0, _spools_only_for_others(self._runtime, caller)
        if goes_first or catch_up(self._runtime):  # else this write takes its turn behind the earlier ones
            reply = dispatch(self._runtime, WRITE, arguments | {"delivery": {"id": self._id}}, caller, control)
            if not (reply.is_error and self._is_store_out):
                if goes_first:
                    with waits.limited(waits.Waits(time.monotonic(), ["lock"], self._share_s)):
                        catch_up(self._runtime)  # what holds those up is no news to this session
                return reply
            steps_done = reply.body.get("steps_done", 0)
        try:
            self.keep(arguments, caller, steps_done)
        except ToolError as problem:
            return error_reply(ToolError(problem.code, f"The hook's write was not stored. {problem.message}"))
        if not self._is_store_out:
            catch_up(self._runtime)  # whoever was writing the earlier ones may have finished meanwhile
        return Reply("{}")

    def keep(self, arguments: Any, caller: Caller, steps_done: int = 0) -> None:
        from toolcrib.core.delivery import Delivery
        from toolcrib.server import backlog

        self._is_kept = backlog.keep(self._runtime, caller, arguments, Delivery(self._id, steps_done))

    @property
    def _is_store_out(self) -> bool:
        return bool(self._waits.given_up & {"store", "lock"})

    @property
    def notice(self) -> str:
        """How the answer is degraded, if it is."""
        if self._waits.cause:
            later = " What the hooks learn waits on this machine, and will be sent later."
            later = f" What this event taught was not kept. {self._loss}" if self._loss else later
            return f"toolcrib is degraded, so what the team knows may be missing. {self._waits.cause}{later}"
        found = [text for awaited, text in _FINDINGS.items() if awaited in self._waits.given_up]
        later = " What this event taught is kept, and will be written later." * self._is_kept
        return f"toolcrib is degraded: {'; '.join(found)}.{later}" if found else ""

    def completed(self, reply: Reply, arguments: Any, caller: Caller, reads: bool) -> Reply:
        """The reply with the notice: at once for a new outage, and from then on wherever recall was due."""
        if not self.notice or reply.is_error:
            return reply
        from toolcrib.modules.session.hooks import degraded_output, reported_by, starts_session

        is_new = not self._waits.given_up <= set(self._waits.suspected)
        lacks_recall = reads and bool(self._waits.given_up - {"lock"})
        with suppress(ToolError):
            if self._waits.given_up & _LASTING and not starts_session(reported_by(caller, arguments)[1]):
                return reply
            added = degraded_output(caller, arguments, self.notice, is_new, lacks_recall)
            return joined(reply, added)
        return reply


def _spools_only_for_others(runtime: Runtime, caller: Caller) -> bool:
    """Whether the spool has writes, but only other projects', which on PostgreSQL needn't hold this one up."""

    def is_own(entry: dict[str, Any]) -> bool:
        theirs = entry.get("caller")
        return isinstance(theirs, dict) and theirs.get("project") in (caller.project, runtime.place.identity)

    return bool(runtime.spool) and runtime.store_file is None and not runtime.spool.holds(is_own)


def joined(reply: Reply, output: dict[str, Any]) -> Reply:
    """Two outputs for one event, as one. Where both have a text, it gets both."""
    return Reply(encode(_joined(reply.body, output)))


def _joined(first: Any, second: Any) -> Any:
    if isinstance(first, dict):
        return second | first | {name: _joined(first[name], second[name]) for name in first.keys() & second.keys()}
    return first if first == second else f"{first}\n{second}"


def outages_of(runtime: Runtime) -> Outages:
    store = runtime.store_location
    addresses: dict[waits.Awaited, str] = {"store": store, "lock": store, "embedder": runtime.settings.embed_url or ""}
    if server := runtime.settings.server:
        addresses |= {"server": server, "token": server}
    return Outages(runtime.settings.home, addresses)


def deliver_waiting(runtime: Runtime, for_s: float) -> bool:
    """On a laptop, send what hooks have left for the team's server. False if that is in trouble, or refuses some."""
    try:
        return runtime.team.deliver_all(runtime.settings, for_s)
    except (ToolError, OSError):
        return False


def catch_up(runtime: Runtime, for_s: float = _CATCHING_UP_S) -> bool:
    """Write what hooks have left in the spool, and return whether it is empty. This never waits long."""
    if not runtime.spool:
        return True
    from toolcrib.server import backlog

    least_s = runtime.settings.hook_wait_ms / 2000
    with waits.limited(waits.current() or waits.Waits(time.monotonic() + for_s, ["lock"], least_s)):
        is_empty = backlog.drain(runtime, for_s)
    if is_empty:
        outages_of(runtime).forget("store", "lock")
    return is_empty


def empty_spool(runtime: Runtime) -> None:
    """Before erasing: what is to be erased may still wait there. Unlike `catch_up`, this waits for other writers."""
    deadline = time.monotonic() + _EMPTYING_S
    while not catch_up(runtime, _EMPTYING_S):
        with runtime.database.writing():
            pass  # raises what is wrong with the store
        if time.monotonic() > deadline:
            raise ToolError("timeout", f"Hooks' writes are still waiting in {runtime.spool.folder}. Try again.")
        time.sleep(_CATCHING_UP_S)
