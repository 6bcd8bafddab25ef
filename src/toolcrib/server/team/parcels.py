"""Stores the parcels in which a laptop's hooks leave what they learned: in order, and each once.

A parcel comes again when its reply was lost. The sender's latest ids are remembered, so it is then passed over. If it
comes while another server is still storing it, the receipt in each of its transactions stops the second write.
"""

import json
import math
import threading
import time
from dataclasses import replace
from typing import Annotated, Any, Required, TypedDict
from weakref import WeakValueDictionary

from toolcrib.capture.live import is_capturing
from toolcrib.capture.quoting import fit_to_send
from toolcrib.capture.receiving import Name, SentCommit, checked
from toolcrib.context import WriteContext
from toolcrib.core import waits
from toolcrib.core.caller import Caller
from toolcrib.core.errors import ToolError
from toolcrib.core.laptop import Laptop
from toolcrib.core.limits import PARCEL_BYTES
from toolcrib.modules.session.hooks import SERVER_HANDLERS, learn
from toolcrib.server.backlog import is_worth_retrying
from toolcrib.server.dispatch import dispatch
from toolcrib.server.hooks import WRITE
from toolcrib.server.runtime import Runtime
from toolcrib.server.team import PARCELS_PER_REQUEST
from toolcrib.server.team.work import keep_commits, keep_digests, received_delivery
from toolcrib.store import integrity
from toolcrib.store.database import Unreachable
from toolcrib.store.projects import current_name
from toolcrib.store.sessions import SessionState

_REMEMBERED = 3 * PARCELS_PER_REQUEST
_LONGEST_S = 10.0
_Text = Annotated[Name, lambda text: "\0" not in text]
_turns: WeakValueDictionary[object, threading.Semaphore] = WeakValueDictionary()
_finding_turn = threading.Lock()


class Facts(TypedDict, total=False):
    """See `Laptop`."""

    root: Annotated[str, lambda path: len(path) <= 4096]
    host: _Text
    branch: _Text
    commit: _Text
    capturing: bool
    keeps_rules: bool
    may_add_notes: bool
    has_history_to_learn: bool
    has_instructions: bool
    seen_files: list[str]
    skills: list[Annotated[list[str], lambda pair: len(pair) == 2]]
    answers: dict[str, Any]
    may_ask: bool


class _Parcel(TypedDict, total=False):
    id: Required[_Text]
    session: Required[_Text]
    facts: Required[Facts]
    delivery: dict[str, Any]
    digests: list[Any]
    commits: list[SentCommit]


def as_laptop(holder: Caller, session: str, facts: Facts, wait_s: float = math.inf) -> Caller:
    """A holder's sessions begin with their token's id, whatever they are called."""
    known = {name: value for name, value in facts.items() if name in Facts.__annotations__}
    laptop = Laptop(**fit_to_send(known), listens_until=time.monotonic() + wait_s)
    checked(session, _Text, "session")
    return replace(holder, session=f"{holder.session.partition(':')[0]}:/{session}", laptop=laptop)


def deliver(
    runtime: Runtime, holder: Caller, parcels: list[Any], sender: str, awaited: list[str], for_s: float
) -> list[dict[str, Any]]:
    """What became of the first few. The laptop keeps the rest, and sends them again."""
    deadline, runtime = time.monotonic() + min(for_s, _LONGEST_S), runtime.heeding_capture()
    # Not by the token, which may be replaced while a reply is lost.
    name = f"delivered:{holder.author}:{checked(sender, _Text, 'name')}"
    with _finding_turn:
        turn = _turns.setdefault((holder.project, name), threading.Semaphore())
    if not turn.acquire(timeout=waits.longest("lock", _LONGEST_S)):
        return []
    try:
        state = SessionState(runtime.database, current_name(runtime.database, holder.project), "")
        delivered = state.get(name, [])
        outcomes: list[dict[str, Any]] = []
        for parcel in parcels:
            parcel_id = parcel.get("id") if isinstance(parcel, dict) else None
            try:
                outcome = {} if parcel_id in delivered else _stored(runtime, holder, parcel, parcel_id not in awaited)
            except ToolError as problem:
                if outcomes or (problem.code == "timeout" and not waits.has_given_up("store")):  # it is only busy
                    break
                raise Unreachable(problem.code, problem.message) from problem
            outcomes.append(outcome)
            if "receipts" in outcome:
                delivered.append(parcel_id)
            if time.monotonic() > deadline:
                break
        if outcomes:
            state.set(name, delivered[-_REMEMBERED:])
        return outcomes
    finally:
        turn.release()


def _stored(runtime: Runtime, holder: Caller, sent: Any, is_late: bool) -> dict[str, Any]:
    """Raises if it is to come again. One that the gate refuses is dropped, as a local hook's write is."""
    receipts: list[list[str]] = []

    def store(ctx: WriteContext) -> dict[str, Any]:
        if "delivery" in parcel:
            delivery = replace(received_delivery(parcel["delivery"])[1], id=parcel["id"])
            receipts.extend([said.model, said.person] for said in learn(ctx, SERVER_HANDLERS, delivery, is_late))
        elif is_capturing(ctx):
            with ctx.once(parcel["id"]):
                if "digests" in parcel:
                    keep_digests(ctx, parcel["digests"], by_import=False)
                else:
                    keep_commits(ctx, parcel.get("commits", []), by_import=False)
        return {}

    try:
        if len(json.dumps(sent)) > PARCEL_BYTES:
            raise ToolError("too_large", f"It is over {PARCEL_BYTES:,} bytes.")
        parcel: _Parcel = fit_to_send(checked(sent, _Parcel, "parcel"))
        caller = as_laptop(holder, parcel["session"], parcel["facts"] | {"may_ask": False})
    except ToolError as problem:
        return {"invalid": problem.message}
    reply = dispatch(runtime, WRITE, {}, caller, instead=store)
    if reply.error == "upstream_error":  # if the store takes another write and still not this, the parcel is at fault
        integrity.try_a_write(runtime.database)
        reply = dispatch(runtime, WRITE, {}, caller, instead=store)
    if reply.is_error and (reply.error == "timeout" or is_worth_retrying(reply.body["message"])):
        raise ToolError("timeout" if reply.error == "timeout" else "upstream_error", reply.body["message"])
    return {"invalid": reply.body["message"]} if reply.is_error else {"receipts": receipts}
