"""From a request to a call that may run: which tool it means, and what the signals, the gate and a person say."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from toolcrib.context import Extras
from toolcrib.core.arguments import checked_arguments
from toolcrib.core.caller import Caller
from toolcrib.core.encoding import encode
from toolcrib.core.errors import ToolError
from toolcrib.core.frozen import frozen
from toolcrib.core.gate import Verdict, judge
from toolcrib.core.inventory import ToolSpec
from toolcrib.core.limits import PROPOSALS_PER_PROJECT
from toolcrib.core.settings import Rules
from toolcrib.server import verifier
from toolcrib.server.runtime import Runtime
from toolcrib.store import signals

# Puts a question about these final arguments to a person. It may raise `AwaitingAnswer` instead of waiting.
Ask = Callable[[str, dict[str, Any]], bool]

_OFFSET = {"type": "integer", "minimum": 0}


class AwaitingAnswer(Exception):
    """The question is on its way to a person; the client will repeat the call with the answer."""


class Request(NamedTuple):
    """A tool, with the arguments as they were sent."""

    spec: ToolSpec
    arguments: Any
    caller: Caller
    forwarders: tuple[str, ...] = ()


@frozen()
class Call:
    """A request with its final, checked arguments, and what the gate says of it."""

    spec: ToolSpec
    arguments: dict[str, Any]
    offset: int
    caller: Caller
    verdict: Verdict

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(encode(sorted(self.arguments.items())).encode()).hexdigest()

    @property
    def identity(self) -> object:
        """What a request for a later page has in common with the first."""
        return self.caller, self.spec.name, self.digest


def served(runtime: Runtime, name: str, caller: Caller) -> ToolSpec:
    spec = runtime.settings.tools.find(name)
    if spec is None:
        raise ToolError("not_found", runtime.settings.tools.why_unknown(name))
    if not (runtime.serves(spec) or caller.approved):
        flag = f"--compat {spec.compat}" if spec.compat else f"'{spec.module}' among its --modules"
        raise ToolError("not_found", f"Tool '{spec.name}' is served only by a server started with {flag}.")
    return spec


def judged(runtime: Runtime, request: Request, extras: Extras, can_ask: bool) -> Call:
    """Apply the signals, check the arguments and consult the gate."""
    spec, caller = request.spec, request.caller
    rules = runtime.settings.rules
    if caller.remote:  # a token's holder answers their own questions, so `ask` must not open what their mode refuses
        rules = replace(rules, ask=(), project_ask=rules.ask + rules.project_ask)
    # A forwarder's signals bear on the tool behind it. An approver is not bound by those of the agent that proposed.
    in_force = [] if spec.forwards else signals.in_force(runtime.database, "" if caller.approved else caller.session)
    if caller.person and spec.module == "verifier":
        in_force, rules = [], Rules()  # no halt or rule may take the brake, or its release, from a person
    bearing = verifier.signals_for(spec, request.forwarders + spec.names, in_force)
    verdict = judge(spec, caller.mode, rules, request.forwarders)
    corrected = verifier.corrected(spec, request.arguments, bearing, extras.notices)
    arguments = _checked(spec, corrected, caller, verdict, can_ask)
    offset = arguments.pop("offset", 0)
    if spec.hook and (session := arguments.get("session_id")):
        # A server outlives `/clear`, so a hook names its session. A remote one stays within its token's.
        caller = replace(caller, session=f"{caller.session}/" * caller.remote + session)
    return Call(spec, arguments, offset, caller, verdict)


def _checked(spec: ToolSpec, arguments: Any, caller: Caller, verdict: Verdict, can_ask: bool) -> dict[str, Any]:
    """Where the gate would refuse the call anyway, that is the more useful answer."""
    properties = spec.schema["properties"] | {"offset": _OFFSET}
    try:
        return checked_arguments(spec.schema | {"properties": properties}, arguments)
    except ToolError as problem:
        if caller.approved and verdict.action != "forbid":
            raise
        if verdict.action == "propose":
            raise _denied(verdict, f"It was not kept as a proposal: {problem.message}") from problem
        if verdict.action in ("deny", "forbid") or (verdict.action == "ask" and not can_ask):
            raise _denied(verdict) from problem
        raise


def admit(runtime: Runtime, call: Call, extras: Extras, ask: Ask | None) -> str:
    """Act on the gate's verdict. Returns the audit log's word for why the call may run, or raises."""
    verdict, spec = call.verdict, call.spec
    if verdict.action == "forbid":
        raise _denied(verdict)
    if call.caller.approved:
        return "approved"
    if verdict.action == "run":
        return "allowed"
    if verdict.action == "warn":
        extras.warnings.append(verdict.message)
        return "warned"
    if verdict.action == "ask":
        if spec.hook or not ask:
            raise _denied(verdict, "This client can't ask for it.")
        if not ask(spec.name, call.arguments):
            raise _denied(verdict, "It was not given.")
        return "approved"
    if verdict.action == "propose" and runtime.settings.server:
        if spec.needs_the_store:
            return "denied"  # it goes on in auto mode, so that the proposal waits where a person can approve it
    elif verdict.action == "propose" and not (spec.hook or call.offset):
        raise _proposed(runtime, call)
    raise _denied(verdict)


def _proposed(runtime: Runtime, call: Call) -> ToolError:
    from toolcrib.server import binding  # which no hook needs

    try:
        file = binding.file_state(call.spec, call.arguments, call.caller)
        with runtime.database.writing_in(call.caller.project) as connection:
            kept = binding.propose(connection, call.caller, call.spec, call.arguments, file)
    except ToolError as problem:
        return _denied(call.verdict, f"No proposal was kept: {problem.message}")
    if kept is None:
        full = f"{PROPOSALS_PER_PROJECT} are waiting already. A person clears them with `toolcrib approvals`."
        return _denied(call.verdict, f"No proposal was kept: {full}")
    waits = f"The call waits as proposal {kept}, for a person to approve with `toolcrib approvals`. Don't retry."
    return _denied(call.verdict, waits, proposal_id=kept)


def _denied(verdict: Verdict, more: str = "", **details: object) -> ToolError:
    return ToolError("permission_denied", f"{verdict.message} {more}".rstrip(), **details)
