"""The one way to a tool, for every interface."""

import hashlib
import importlib
import keyword
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from toolcrib.context import Control, Extras, ReadContext, WriteContext
from toolcrib.core.arguments import checked_arguments, well_formed
from toolcrib.core.caller import Caller
from toolcrib.core.encoding import encode
from toolcrib.core.errors import ToolError
from toolcrib.core.extras import missing_extra
from toolcrib.core.gate import Verdict, judge, unknown_tool_message
from toolcrib.core.inventory import ToolSpec, inventory
from toolcrib.core.limits import PROPOSALS_PER_PROJECT
from toolcrib.core.settings import Rules
from toolcrib.server import verifier
from toolcrib.server.paging import Pager, SavedResults
from toolcrib.server.replies import Reply, error_reply, result_reply
from toolcrib.server.runtime import Runtime
from toolcrib.store import audit, proposals, signals
from toolcrib.store.projects import current_name
from toolcrib.store.secrets import redact

# Puts a question about these final arguments to a person. It may raise `AwaitingAnswer` instead of waiting.
Ask = Callable[[str, dict[str, Any]], bool]

_log = logging.getLogger("toolcrib")
_OFFSET = {"type": "integer", "minimum": 0}
_SILENCE = Reply("{}")


class AwaitingAnswer(Exception):
    """The question is on its way to a person; the client will repeat the call with the answer."""


def dispatch(
    runtime: Runtime,
    name: str,
    arguments: object,
    caller: Caller,
    control: Control | None = None,
    ask: Ask | None = None,
    whole: bool = False,
) -> Reply:
    """Run one call. Every failure comes back as an error reply.

    `whole` is for a person's view, which has no need of pages.
    """
    return _Call(runtime, name, arguments, caller, control or Control(), ask, whole).run()


@dataclass
class _Call:
    runtime: Runtime
    name: str
    arguments: Any
    caller: Caller
    control: Control
    ask: Ask | None
    whole: bool
    extras: Extras = field(default_factory=Extras)
    verdict: str = "denied"
    violations: int = 0
    digest: str = ""

    def run(self) -> Reply:
        started = time.perf_counter()
        try:
            reply = self._reply()
        except AwaitingAnswer:
            raise
        except ToolError as problem:
            self.violations += problem.code in (
                "permission_denied",
                "halted",
                "invalid_arguments",
                "too_large",
            )
            self.verdict = "halted" if problem.code == "halted" else self.verdict
            self.verdict = "denied" if problem.code == "permission_denied" and not problem.details else self.verdict
            reply = error_reply(problem, self.extras)
        except KeyboardInterrupt:
            raise
        except BaseException as problem:  # a native library's panic is no Exception
            _log.exception("%s failed", self.name)
            message = (
                f"{self.name} failed with {type(problem).__name__}. This is a fault in toolcrib; its stderr has more."
            )
            reply = error_reply(ToolError("internal_error", message))
        self._audit(reply, time.perf_counter() - started)
        spec = inventory().get(self.name)
        refused = reply.error in ("permission_denied", "halted")
        return _SILENCE if spec and spec.hook and (refused or not self.runtime.serves(spec)) else reply

    def _reply(self) -> Reply:
        spec, forwarders = self._look_up()
        database = self.runtime.database
        self.caller = replace(self.caller, project=current_name(database, self.caller.project))
        # The person who approves a call is not bound by the signals of the agent that proposed it.
        in_force = signals.in_force(database, "" if self.caller.approved else self.caller.session)
        rules = self._rules()
        if self.caller.person and spec.module == "verifier":
            in_force, rules = [], Rules()  # no halt or rule may take the brake, or its release, from a person
        bearing = verifier.signals_for(spec, forwarders + spec.names, in_force)
        verdict = judge(spec, self.caller.mode, rules, forwarders)
        arguments = self._checked(spec, verifier.corrected(spec, self.arguments, bearing, self.extras.notices), verdict)
        offset = arguments.pop("offset", 0)
        if spec.hook and (session := arguments.get("session_id")):
            # A server outlives `/clear`, so a hook names its session. A remote one stays within its token's.
            self.caller = replace(self.caller, session=f"{self.caller.session}/" * self.caller.remote + session)
        self.digest = hashlib.sha256(encode(sorted(arguments.items())).encode()).hexdigest()
        saved = self.runtime.shared(SavedResults).get(self._identity(spec)) if offset else None
        if saved and verdict.action == "ask":
            self.verdict = "approved"  # a later page only shows more of a call that was approved already
        else:
            self._enforce(spec, verdict, arguments, offset)
        return self._answer(spec, arguments, offset, saved)

    def _rules(self) -> Rules:
        rules = self.runtime.settings.rules
        # A token's holder answers their own questions, so `ask` must not open what their mode refuses.
        return replace(rules, ask=(), project_ask=rules.ask + rules.project_ask) if self.caller.remote else rules

    def _look_up(self) -> tuple[ToolSpec, tuple[str, ...]]:
        spec = inventory().get(self.name)
        if spec is None:
            raise ToolError("not_found", unknown_tool_message(self.name))
        if not (self.runtime.serves(spec) or self.caller.approved):
            flag = f"--compat {spec.compat}" if spec.compat else f"'{spec.module}' among its --modules"
            raise ToolError("not_found", f"Tool '{spec.name}' is served only by a server started with {flag}.")
        if not spec.forwards:
            return spec, ()
        arguments = self._checked(spec, self.arguments, judge(spec, self.caller.mode, self._rules()))
        paging = {"offset": arguments.pop("offset")} if "offset" in arguments else {}
        self.name, inner = self._execute(spec, arguments)
        self.arguments = inner | paging
        return self._look_up()[0], (spec.name,)

    def _checked(self, spec: ToolSpec, arguments: Any, verdict: Verdict) -> dict[str, Any]:
        properties = spec.schema["properties"] | {"offset": _OFFSET}
        try:
            return checked_arguments(spec.schema | {"properties": properties}, arguments)
        except ToolError as problem:
            if self.caller.approved and verdict.action != "forbid":
                self.verdict = "approved"
                raise
            if verdict.action == "propose":
                message = f"{verdict.message} It was not kept as a proposal: {problem.message}"
                raise ToolError("permission_denied", message) from problem
            if verdict.action in ("deny", "forbid") or (verdict.action == "ask" and not self.ask):
                raise ToolError("permission_denied", verdict.message) from problem
            self.verdict = "allowed"
            raise

    def _enforce(self, spec: ToolSpec, verdict: Verdict, arguments: dict[str, Any], offset: int) -> None:
        if verdict.action == "run":
            self.verdict = "allowed"
        elif verdict.action == "forbid":
            raise ToolError("permission_denied", verdict.message)
        elif self.caller.approved:
            self.verdict = "approved"
        elif verdict.action == "warn":
            self.verdict = "warned"
            self.extras.warnings.append(verdict.message)
        elif verdict.action == "ask" and self.ask and not spec.hook:
            if not self.ask(spec.name, arguments):
                raise ToolError("permission_denied", f"{verdict.message} It was not given.")
            self.verdict = "approved"
        elif verdict.action == "ask":
            raise ToolError("permission_denied", f"{verdict.message} This client can't ask for it.")
        elif verdict.action == "propose" and not (spec.hook or offset):
            raise self._proposed(spec, verdict, arguments)
        else:
            raise ToolError("permission_denied", verdict.message)

    def _proposed(self, spec: ToolSpec, verdict: Verdict, arguments: dict[str, Any]) -> ToolError:
        try:
            kept = proposals.propose(self.runtime.database, self.caller, spec.name, arguments, "denied in auto mode")
        except ToolError as problem:
            return ToolError("permission_denied", f"{verdict.message} No proposal was kept: {problem.message}")
        if kept is None:
            full = f"{PROPOSALS_PER_PROJECT} are waiting already. A person clears them with `toolcrib approvals`."
            return ToolError("permission_denied", f"{verdict.message} No proposal was kept: {full}")
        self.verdict = "proposed"
        waits = f"The call waits as proposal {kept}, for a person to approve with `toolcrib approvals`. Don't retry."
        return ToolError("permission_denied", f"{verdict.message} {waits}", proposal_id=kept)

    def _answer(
        self, spec: ToolSpec, arguments: dict[str, Any], offset: int, saved: tuple[Pager, Extras] | None
    ) -> Reply:
        if saved:
            pager, self.extras = saved
        elif offset and spec.permission != "read":
            raise ToolError("not_found", "No saved reply is left for these arguments, and the tool was not run again.")
        else:
            result = self._execute(spec, arguments)
            if spec.hook:
                return Reply(well_formed(encode(result)))
            findings = verifier.findings(spec, result)
            self.violations += len(findings)
            self.extras.notices[:0] = findings
            pager = Pager(result)
        capped = not (self.whole or arguments.get(spec.uncapped_by or ""))
        reply = result_reply(pager, self.extras, offset, capped)
        if reply.paged:
            self.runtime.shared(SavedResults).keep(self._identity(spec), (pager, replace(self.extras, images=[])))
        return reply

    def _identity(self, spec: ToolSpec) -> object:
        return self.caller, spec.name, self.digest

    def _execute(self, spec: ToolSpec, arguments: dict[str, Any]) -> Any:
        try:
            function = getattr(importlib.import_module(spec.source), spec.name)
        except (ImportError, OSError) as problem:  # OSError: a native library that won't load
            raise missing_extra(spec.module, problem) from problem
        self.runtime.loaded_modules.add(spec.module)
        kind = ReadContext if spec.permission == "read" or spec.forwards else WriteContext
        context = kind(self.runtime, self.caller, spec.name, self.control, self.extras)
        if isinstance(context, WriteContext) and spec.permission == "write":
            # Redacted first, so that what a tool derives from a text (a key, a signature) holds no secret.
            found: set[str] = set()
            arguments = redact(arguments, found)
            context.note_redactions(found)
            self.violations += bool(found)
        context.check_cancelled()
        return function(context, **{name + "_" * keyword.iskeyword(name): value for name, value in arguments.items()})

    def _audit(self, reply: Reply, seconds: float) -> None:
        try:
            audit.append(
                self.runtime.database,
                self.caller,
                self.name if self.name in inventory() else "(unknown)",
                self.verdict,
                seconds,
                error=reply.error,
                arguments_hash=self.digest[:16],
                violations=self.violations,
                change_id=self.extras.change_id,
            )
        except ToolError as problem:
            if not reply.is_error:
                _log.warning("The audit entry for %s was not written. %s", self.name, problem.message)
