"""The hooks' writes that the store could not take in time. They wait in the spool for any process that reaches it."""

import logging
import math
import time
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from toolcrib.capture.live import may_capture
from toolcrib.capture.quoting import public
from toolcrib.context import Extras
from toolcrib.core import waits
from toolcrib.core.arguments import checked_arguments
from toolcrib.core.caller import Caller
from toolcrib.core.delivery import Delivery
from toolcrib.core.errors import ToolError
from toolcrib.core.events import Command, Event, Start
from toolcrib.core.gate import judge
from toolcrib.core.settings import Rules
from toolcrib.kinds.error.outcome import outcome, work_of
from toolcrib.modules.session.hooks import WRITE_HANDLERS, has_handler, reported_by
from toolcrib.server.admission import Request, judged, served
from toolcrib.server.dispatch import dispatch
from toolcrib.server.runtime import Runtime
from toolcrib.store.clock import now
from toolcrib.store.database import NO_PROJECT
from toolcrib.store.places import Place
from toolcrib.store.secrets import redact

_log = logging.getLogger("toolcrib")
_TOOL = "write_session_hook"
_FOLDERS = ("start", "root", "anchor")


def keep(runtime: Runtime, caller: Caller, arguments: Any, delivery: Delivery) -> bool:
    """Spool a hook's write under the terms that it was made on. False if it is refused, or has nothing to store."""
    if not _is_allowed(runtime, caller, arguments):
        return False
    source, events = reported_by(caller, arguments)
    handled = [event for event in events if has_handler(WRITE_HANDLERS, [event])]
    capturing = may_capture(runtime.settings, caller)
    kept = [_reduced(public(event), capturing, runtime.settings.capture) for event in handled]
    if not any(kept):
        return False
    delivery = replace(delivery, source=source, events=tuple(filter(None, kept)))
    runtime.spool.add(
        {
            "arguments": redact({"session_id": source.session_id, "delivery": delivery.as_json()}),
            "caller": _with_folders_as(str, asdict(caller)),
            "place": _with_folders_as(str, asdict(runtime.place)),
            "project": caller.project if caller.remote else runtime.project_name,
            "rules": asdict(runtime.settings.rules),
            "capture": runtime.settings.capture,
        }
    )
    return True


def _is_allowed(runtime: Runtime, caller: Caller, arguments: Any) -> bool:
    """Halts are in the store. While that is silent, they are applied when the write is tried again."""
    try:
        spec = served(runtime, _TOOL, caller)
        checked_arguments(spec.schema, arguments)
        try:
            judged(runtime, Request(spec, arguments, caller), Extras(), can_ask=False)
        except ToolError:
            if not waits.has_given_up("store"):
                raise
    except ToolError:
        return False
    return judge(spec, caller.mode, runtime.settings.rules).action in ("run", "warn")


def _reduced(event: Event, capturing: bool, logs_failures: bool) -> Event | None:
    """The spool holds nothing that the handlers have no use for, such as the output of `cat`."""
    has_failed = isinstance(event, Command) and outcome(event) == "failed"
    if not (capturing or (has_failed and logs_failures) or isinstance(event, Start)):
        return None
    if isinstance(event, Command) and not (has_failed or work_of(event.command)):
        event = replace(event, output="")
    return replace(event, at=event.at or now())


def keep_bookkeeping(runtime: Runtime, statements: list[Any]) -> None:
    """What a process that ends now would take with it, such as its audit entries. Vectors can be made again."""
    if kept := [(sql, params) for sql, params in statements if "vectors" not in sql]:
        runtime.spool.add({"bookkeeping": kept})


def drain(runtime: Runtime, for_s: float = math.inf) -> bool:
    """Write what waits, oldest first, and return whether nothing is left. Call it within `waits.limited`."""
    deadline = time.monotonic() + for_s
    try:
        with runtime.database.writing_in(NO_PROJECT):
            pass  # raises what is wrong with the store, for which no entry may be dropped
        runtime.database.defer()
        return runtime.spool.drain(lambda entry: time.monotonic() < deadline and _delivered(runtime, entry))
    except (ToolError, OSError):
        return False


def _delivered(runtime: Runtime, entry: dict[str, Any]) -> bool:
    """False leaves it for later. One that can never be written is reported, and must not block the rest."""
    problem = ""
    try:
        if "bookkeeping" in entry:
            with runtime.database.writing_in(NO_PROJECT) as connection:
                for sql, params in entry["bookkeeping"]:
                    connection.run_many(sql, [params])
        elif not _can_write(runtime, entry["caller"]["project"]):
            return False
        elif (reply := dispatch(*_call(runtime, entry))).is_error:
            problem = reply.body["message"]
    except (ToolError, TypeError, LookupError, AttributeError) as raised:
        problem = str(raised)
    if problem and is_worth_retrying(problem):
        return False
    if problem:
        _log.warning("A hook's write that had waited in %s was dropped. %s", runtime.spool.folder, problem)
    return True


def is_worth_retrying(message: str) -> bool:
    """Whether a write that has just failed with this message met the store's trouble, rather than its own."""
    return waits.has_given_up("store") or waits.has_given_up("lock") or "disk is full" in message


def _can_write(runtime: Runtime, project: str) -> bool:
    """Asked first, or each vain attempt would add an entry to the audit log."""
    with suppress(ToolError), runtime.database.writing_in(project):
        return True
    return False


def _call(runtime: Runtime, entry: dict[str, Any]) -> tuple[Runtime, str, Any, Caller]:
    caller = Caller(**_with_folders_as(Path, entry["caller"]))
    rules = Rules(**{name: tuple(globs) for name, globs in entry["rules"].items()})
    settings = replace(runtime.settings, rules=rules, capture=entry["capture"], modules=())
    theirs = Runtime(settings, Place(**_with_folders_as(Path, entry["place"])), entry["project"])
    theirs.share(runtime)
    with suppress(ToolError):  # the call reports it
        caller = replace(caller, project=theirs.project)
    return theirs, _TOOL, entry["arguments"], replace(caller, via="hook")


def _with_folders_as(convert: type, values: dict[str, Any]) -> dict[str, Any]:
    return {name: convert(value) if name in _FOLDERS and value else value for name, value in values.items()}
