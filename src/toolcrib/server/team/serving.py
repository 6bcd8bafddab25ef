"""The server's end. Nothing that a laptop sends is trusted: it is checked, redacted again, and passes the gate.

Who is calling, in which project and at most in which mode, is the token's alone to say.
"""

import math
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from typing import Annotated, Any, Required, TypedDict, get_type_hints

from toolcrib import __version__
from toolcrib.capture.quoting import fit_to_send
from toolcrib.capture.receiving import Name, checked
from toolcrib.core import waits
from toolcrib.core.arguments import well_formed
from toolcrib.core.caller import Caller
from toolcrib.core.errors import ToolError
from toolcrib.core.gate import judge
from toolcrib.core.inventory import inventory
from toolcrib.core.settings import MOST_BUDGET, Mode, tighter
from toolcrib.kinds.fields import between
from toolcrib.server.dispatch import dispatch
from toolcrib.server.hooks import READ, WRITE
from toolcrib.server.runtime import Runtime
from toolcrib.server.team import PARCELS_PER_REQUEST, PROTOCOL, work
from toolcrib.server.team.parcels import Facts, as_laptop, deliver
from toolcrib.server.views import VIEWS
from toolcrib.store.clock import local_offset
from toolcrib.store.database import Unreachable

_IMPORT = "write_memory_import"
# By name: the tool as which the work passes the gate, and the function.
_WORK: dict[str, tuple[str, Callable[..., Any]]] = {
    **{name: ("read_memory_status", view) for name, view in (VIEWS | work.LOOK_UPS).items()},
    **{name: (_IMPORT, part) for name, part in work.IMPORTS.items()},
    "hook": (READ, work.answer_hook),
}
# A token doesn't prove that a person holds it. These tools believe it only of what is that person's own.
_BELIEVING_A_PERSON = ("write_memory_add", "read_memory_search", "read_memory_get")
_Seconds = Annotated[float, lambda seconds: seconds < 1e6]
_LEAST_WAIT_S = 0.4  # with less, a healthy database would count as silent
_SHARE_OF_THE_WAIT = 0.6  # the rest is for the work, and the way back


class _Request(TypedDict, total=False):
    name: Required[Name]
    tool: Name
    arguments: dict[str, Any]
    whole: bool
    facts: Facts
    session: Name
    worktree: Annotated[str, lambda path: len(path) <= 4096]
    mode: Mode
    person: bool
    budgets: Annotated[list[Annotated[int, between(0, MOST_BUDGET)]], lambda budgets: len(budgets) == 2]
    wait_s: _Seconds  # how long a hook will wait for the answer
    utc_offset: Annotated[int, between(-1439, 1439)]  # in minutes
    change_id: Name
    parcels: Annotated[list[Any], lambda parcels: len(parcels) <= PARCELS_PER_REQUEST]
    awaited: list[Name]
    sender: Name
    for_s: _Seconds


class StoreIsOut(Exception):
    """The laptop is to try again later."""


def serve(runtime: Runtime, holder: Caller, sent: Any) -> dict[str, Any]:
    try:
        if not isinstance(sent, dict) or sent.get("protocol") != PROTOCOL:
            raise ToolError("unsupported", f"The team's server runs toolcrib {__version__}. Use the same release.")
        request: _Request = checked(sent, _Request, "request")
        wait_s = max(_SHARE_OF_THE_WAIT * request.get("wait_s", 0), _LEAST_WAIT_S)
        limit = waits.Waits(time.monotonic() + wait_s, (), wait_s / 2)
        with waits.limited(limit) if request.get("wait_s") else nullcontext(), local_offset(request.get("utc_offset")):
            answer = _answer(runtime, holder, request)
        if "store" in limit.given_up and not answer.get("result"):
            raise StoreIsOut
        answer["embedder_is_out"] = "embedder" in limit.given_up
    except Unreachable as problem:
        raise StoreIsOut from problem
    except ToolError as problem:
        answer = {"problem": {"error": problem.code, "message": well_formed(problem.message)}}
    return answer | {"toolcrib": __version__}


def _answer(runtime: Runtime, holder: Caller, request: _Request) -> dict[str, Any]:
    if request["name"] == "greet":
        return {"result": _greeting(runtime, holder)}
    if request["name"] == "deliver":
        terms = request.get("sender", ""), request.get("awaited", []), request.get("for_s", 1.0)
        return {"result": deliver(runtime, holder, request.get("parcels", []), *terms)}
    caller = as_laptop(holder, request.get("session", ""), request.get("facts", {}), request.get("wait_s") or math.inf)
    caller = replace(caller, mode=tighter(caller.mode, request.get("mode", caller.mode)))
    caller = replace(caller, worktree=well_formed(request.get("worktree", "")).replace("\0", ""))
    brief, prompt = request.get("budgets") or (runtime.settings.brief_budget, runtime.settings.prompt_budget)
    # The laptop's gate wants this call kept as a proposal, so no `allow` rule of the server's may run it.
    rules = replace(runtime.settings.rules, allow=()) if request.get("mode") == "auto" else runtime.settings.rules
    view = runtime.with_settings(brief_budget=brief, prompt_budget=prompt, rules=rules)
    answer = _called(view, caller, request) if request["name"] == "call" else _worked(view, caller, request)
    return answer | {"questions": caller.laptop.questions if caller.laptop else {}}


def _greeting(runtime: Runtime, holder: Caller) -> dict[str, Any]:
    spec = inventory()[WRITE]
    is_allowed = judge(spec, holder.mode, runtime.settings.rules).action in ("run", "warn")
    keeps = is_allowed and runtime.serves(spec) and runtime.heeding_capture().settings.capture
    who = {"author": holder.author, "project": holder.project, "mode": holder.mode}
    return who | {"keeps_sessions": keeps, "version": __version__}


def _called(runtime: Runtime, caller: Caller, request: _Request) -> dict[str, Any]:
    tool = request.get("tool", "")
    if not ((spec := inventory().get(tool)) and spec.needs_the_store):
        raise ToolError("not_found", f"The team's server runs no tool '{tool}' for a laptop.")
    if caller.laptop and spec.permission != "read":  # a write can't be repeated
        caller = replace(caller, laptop=replace(caller.laptop, may_ask=False))
    caller = replace(caller, person=request.get("person", False) and tool in _BELIEVING_A_PERSON)
    reply = dispatch(runtime, tool, request.get("arguments", {}), caller, whole=request.get("whole", False))
    return {"text": reply.text, "error": reply.error, "paged": reply.paged}


def _worked(runtime: Runtime, caller: Caller, request: _Request) -> dict[str, Any]:
    if (name := request["name"]) not in _WORK:
        raise ToolError("unsupported", f"The team's server runs toolcrib {__version__}, which has no '{name}'.")
    tool, function = _WORK[name]
    hints, given = get_type_hints(function, include_extras=True), request.get("arguments", {})
    arguments = {each: checked(given.get(each), hints[each], each) for each in hints.keys() - {"ctx", "return"}}
    if tool == _IMPORT and judge(inventory()[tool], caller.mode, runtime.settings.rules).action == "propose":
        raise ToolError("permission_denied", "The team's server has this token in auto mode, so it imports nothing.")
    answer: dict[str, Any] = {"result": []}  # what a hook gets when the gate keeps it silent

    def run(ctx: Any) -> dict[str, Any]:
        if tool == _IMPORT:
            ctx.continue_change(request.get("change_id"))
        answer["result"] = function(ctx, **fit_to_send(arguments))
        if tool != READ:
            answer["notices"] = ctx.notices
        if tool == _IMPORT:
            answer["change_id"] = ctx.change_id
        return {}

    reply = dispatch(runtime, tool, {"file_path": "."} if tool == _IMPORT else {}, caller, whole=True, instead=run)
    return {"problem": reply.body} if reply.is_error else answer
