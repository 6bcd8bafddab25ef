"""The one way to a tool, for every interface. A request is routed, judged, admitted, run and logged."""

import keyword
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from toolcrib.context import Control, Extras, Guard, ReadContext, WriteContext
from toolcrib.core.arguments import well_formed
from toolcrib.core.caller import Caller
from toolcrib.core.encoding import encode
from toolcrib.core.errors import ToolError
from toolcrib.core.inventory import ToolSpec
from toolcrib.core.limits import REPLY_BYTES
from toolcrib.core.packed import LONG_CHARS
from toolcrib.core.tool import EXPECTED_VERSION
from toolcrib.server import verifier
from toolcrib.server.admission import Ask, AwaitingAnswer, Call, Request, admit, judged, served
from toolcrib.server.loading import function_of, maker_of
from toolcrib.server.paging import Pager, SavedResults
from toolcrib.server.replies import Reply, error_reply, result_reply
from toolcrib.server.runtime import Runtime
from toolcrib.store import audit, jobs
from toolcrib.store.changes import Change
from toolcrib.store.projects import current_name
from toolcrib.store.secrets import redact

_OVERLAP_BYTES = 4_000  # so that the end of a page can't cut a secret or an instruction out of sight
_SILENCE = Reply("{}")
_REFUSALS = ("permission_denied", "halted")
_BAD_ARGUMENTS = ("invalid_arguments", "too_large")


class Approval(NamedTuple):
    """A person's decision that a proposed call may run."""

    proposal_id: str
    by: str
    guard: Guard


def dispatch(
    runtime: Runtime,
    name: str,
    arguments: object,
    caller: Caller,
    control: Control | None = None,
    ask: Ask | None = None,
    whole: bool = False,
    approval: Approval | None = None,
    instead: Callable[[Any], object] | None = None,
) -> Reply:
    """Run one call. Every failure comes back as an error reply.

    `whole` is for a person's view, which has no need of pages. `instead` is work for a laptop, which passes the gate
    as the tool would and then gets its context.
    """
    started = time.perf_counter()
    exchange = _Exchange(runtime, control or Control(), ask, whole, approval, Extras(), instead)
    outcome = exchange.outcome(name, arguments, caller)
    _audit(exchange, outcome, time.perf_counter() - started)
    spec = outcome.spec
    if spec and spec.hook and (outcome.reply.error in _REFUSALS or not runtime.serves(spec)):
        return _SILENCE
    return outcome.reply


class _Outcome(NamedTuple):
    reply: Reply
    verdict: str  # the audit log's word
    spec: ToolSpec | None
    caller: Caller
    digest: str

    @property
    def proposal_id(self) -> str | None:
        return self.reply.body["proposal_id"] if self.verdict == "proposed" else None


class _Exchange(NamedTuple):
    """What the stages of one call share. Each returns a new value for the next, and only `extras` collects."""

    runtime: Runtime
    control: Control
    ask: Ask | None
    whole: bool
    approval: Approval | None
    extras: Extras
    instead: Callable[[Any], object] | None

    def outcome(self, name: str, arguments: object, caller: Caller) -> _Outcome:
        request = call = admitted = None
        try:
            request = self._routed(name, arguments, caller)
            call = judged(self.runtime, request, self.extras, bool(self.ask))
            saved = self.runtime.shared(SavedResults).get(call.identity) if call.offset else None
            # A later page only shows more of a call that was approved already.
            again = saved and call.verdict.action == "ask"
            admitted = "approved" if again else admit(self.runtime, call, self.extras, self.ask)
            return _Outcome(self._answer(call, saved), admitted, call.spec, call.caller, call.digest)
        except (AwaitingAnswer, KeyboardInterrupt):
            raise
        except BaseException as raised:  # a native library's panic is no Exception
            reached = call or request
            spec = reached.spec if reached else self.runtime.settings.tools.find(name)
            problem = raised if isinstance(raised, ToolError) else self._fault(name, spec, raised)
            verdict = _verdict_on(problem, admitted, caller)
            if call and call.spec.outside and problem.details:  # such as a failed page's console
                self.extras.notices[:0] = self._findings(call, {"message": problem.message} | problem.details)
            reply = error_reply(problem, self.extras)
            return _Outcome(reply, verdict, spec, reached.caller if reached else caller, call.digest if call else "")

    def _routed(self, name: str, arguments: object, caller: Caller) -> Request:
        """The request itself, or the one that it forwards."""
        spec = served(self.runtime, name, caller)
        request = Request(spec, arguments, replace(caller, project=current_name(self.runtime.database, caller.project)))
        if not spec.forwards:
            return request
        outer = judged(self.runtime, request, self.extras, bool(self.ask))
        inner_name, inner = self._run(outer)
        paging = {"offset": outer.offset} if outer.offset else {}
        return Request(served(self.runtime, inner_name, caller), inner | paging, request.caller, (spec.name,))

    def _answer(self, call: Call, saved: tuple[Pager, Extras] | None) -> Reply:
        if saved:
            self.extras.change_id = saved[1].change_id
            return self._page(call, *saved)
        if self.runtime.settings.server and call.spec.needs_the_store:
            context = ReadContext(self.runtime, call.caller, call.spec.name, self.control, self.extras)
            return self.runtime.team.call(context, call, self.whole)
        if call.offset and call.spec.permission != "read":
            raise ToolError("not_found", "No saved reply is left for these arguments, and the tool was not run again.")
        if unfinished := jobs.recover(self.runtime.database, call.caller.project):
            self.extras.notices += unfinished
            self.extras.has_met_a_job = True
        result = self._run(call)
        if call.spec.hook:
            return Reply(well_formed(encode(result)))
        if not (call.spec.built_in or isinstance(result, dict)):
            raise TypeError(f"a tool returns a dict, not {type(result).__name__}")
        pager = Pager(result)
        if not self._is_checked_by_page(call, pager):
            self.extras.notices[:0] = self._findings(call, result)
        return self._page(call, pager, self.extras)

    def _is_capped(self, call: Call) -> bool:
        return not (self.whole or call.arguments.get(call.spec.uncapped_by or ""))

    def _is_checked_by_page(self, call: Call, pager: Pager) -> bool:
        """Checking all of a very long result would stall the other calls, for text that may never be read."""
        return self._is_capped(call) and isinstance(pager.result, dict) and pager.size(pager.result) > LONG_CHARS

    def _findings(self, call: Call, shown: Any) -> list[str]:
        findings = verifier.findings(call.spec, shown)
        self.extras.violations += len(findings)
        return findings

    def _page(self, call: Call, pager: Pager, extras: Extras) -> Reply:
        findings = []
        if self._is_checked_by_page(call, pager):
            findings = self._findings(call, pager.peek(call.offset, REPLY_BYTES + _OVERLAP_BYTES))
        noted = replace(extras, notices=findings + extras.notices)
        reply = result_reply(pager, noted, call.offset, self._is_capped(call))
        if reply.paged:
            self.runtime.shared(SavedResults).keep(
                call.identity, (pager, replace(extras, images=[])), pager.size(pager.result)
            )
        return reply

    def _run(self, call: Call) -> Any:
        spec = call.spec
        arguments = {
            name: value for name, value in call.arguments.items() if not spec.edits or name != EXPECTED_VERSION
        }
        function = function_of(spec, self.runtime.settings.tools)
        self.runtime.loaded_modules.add(spec.module)
        given = (self.runtime, call.caller, spec.name, self.control, self.extras)
        reads = spec.permission == "read" or spec.forwards
        if reads and call.caller.laptop and call.caller.laptop.may_ask:
            from toolcrib.server.team.rehearsal import rehearsed

            return rehearsed(given, partial(self._called, function, arguments))
        context = ReadContext(*given) if reads else WriteContext(*given, partial(self._guarded, call))
        if isinstance(context, WriteContext) and spec.permission == "write":
            # Redacted first, so that what a tool derives from a text (a key, a signature) holds no secret.
            found: set[str] = set()
            arguments = redact(arguments, found)
            context.note_redactions(found)
            self.extras.violations += bool(found)
        return self._called(function, arguments, context)

    def _called(self, function: Callable[..., Any], arguments: dict[str, Any], context: ReadContext) -> Any:
        context.check_cancelled()
        if self.instead:
            return self.instead(context)
        return function(context, **{name + "_" * keyword.iskeyword(name): value for name, value in arguments.items()})

    def _guarded(self, call: Call, change: Change) -> AbstractContextManager[object]:
        if self.runtime.settings.server and not call.spec.built_in:
            raise ToolError(
                "unsupported", "An extension can't store records from a laptop: they are on the team's server."
            )
        if EXPECTED_VERSION in call.arguments:
            from toolcrib.server.binding import check_version

            check_version(change, call.caller, call.spec, call.arguments)
        return self.approval.guard(change) if self.approval else nullcontext()

    def _fault(self, name: str, spec: ToolSpec | None, raised: BaseException) -> ToolError:
        name, maker = spec.name if spec else name, maker_of(spec, self.runtime.settings.tools)
        _log().error("%s failed", name, exc_info=raised)
        message = f"{name} failed with {type(raised).__name__}. This is a fault in {maker}; its stderr has more."
        return ToolError("internal_error", message)


def _log() -> Any:
    import logging  # few calls have anything to log

    return logging.getLogger("toolcrib")


def _verdict_on(problem: ToolError, admitted: str | None, caller: Caller) -> str:
    """How the log files a call that failed. A mistake in the arguments is no refusal by the gate."""
    if problem.code == "halted":
        return "halted"
    if "proposal_id" in problem.details:
        return "proposed"
    if problem.code == "permission_denied" and not problem.details:
        return "denied"
    if not admitted and problem.code in _BAD_ARGUMENTS:
        return "approved" if caller.approved else "allowed"
    return admitted or "denied"


def _audit(exchange: _Exchange, outcome: _Outcome, seconds: float) -> None:
    extras, approval = exchange.extras, exchange.approval
    answered = outcome.caller.author if outcome.verdict == "approved" else None  # an `ask` rule's question
    name = outcome.spec.name if outcome.spec else "(unknown)"
    try:
        audit.append(
            exchange.runtime.database,
            outcome.caller,
            name,
            outcome.verdict,
            seconds,
            error=outcome.reply.error,
            arguments_hash=outcome.digest[:16],
            violations=extras.violations + (outcome.reply.error in _REFUSALS + _BAD_ARGUMENTS),
            change_id=extras.change_id,
            proposal_id=approval.proposal_id if approval else outcome.proposal_id,
            decided_by=approval.by if approval else answered,
        )
    except ToolError as problem:
        if not outcome.reply.is_error:
            _log().warning("The audit entry for %s was not written. %s", name, problem.message)
