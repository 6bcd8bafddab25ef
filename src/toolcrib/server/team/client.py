"""The laptop's end. All that leaves the machine passes `_request`, and all that waits on it passes `post`."""

import json
import os
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from toolcrib.capture.quoting import fit_to_send
from toolcrib.clients.client import Answer
from toolcrib.context import ReadContext, WriteContext
from toolcrib.core import waits
from toolcrib.core.encoding import encode
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import PARCEL_BYTES
from toolcrib.core.settings import Settings
from toolcrib.server.admission import Call
from toolcrib.server.replies import Reply
from toolcrib.server.runtime import Runtime
from toolcrib.server.team import PARCELS_PER_REQUEST, PROTOCOL
from toolcrib.server.team.link import Link, LinkError
from toolcrib.store.places import checked_out, host_name
from toolcrib.store.spool import Spool

# How long anything but a hook waits. A write that is given up may still be stored, so it gets longer.
_PATIENCE_S, _WRITING_S, _DELIVERING_S = 30.0, 300.0, 10.0
_ROUNDS = 3  # of one request, while the server has questions
_BATCH_BYTES = 500_000  # a reverse proxy may take no more than 1 MB
_LEAST_WAIT_S = 0.05
_LONGEST_PAUSE_S = 60
_NOT_STORED = "Nothing was stored or changed, and this call will not be sent later."
_UNCHECKED = "toolcrib: the team's server was slow, so these notes were not checked against your files and branches."


def outbox(settings: Settings, project: str) -> Spool:
    return Spool(settings.home, settings.server or "", project)


def set_aside(settings: Settings) -> Spool:
    """The parcels that the server will never take. They are kept for a person to look at."""
    return Spool(settings.home, f"{settings.server} set aside")


class Team:
    """Get it as `runtime.team`."""

    def __init__(self, runtime: Runtime) -> None:
        self._link = Link()

    def close(self) -> None:
        self._link.close()

    def call(self, ctx: ReadContext, call: Call, whole: bool) -> Reply:
        """Run a tool on the server. The gate here has judged it, and the one there judges it again."""
        removed: set[str] = set()
        arguments = fit_to_send(call.arguments, removed) | ({"offset": call.offset} if call.offset else {})
        if removed:
            ctx.notice(f"Redacted before sending: {', '.join(sorted(removed))}.")
        request = {"name": "call", "tool": call.spec.name, "arguments": arguments, "whole": whole}
        if call.verdict.action == "propose":
            request["mode"] = "auto"
        try:
            answer = self._asked(ctx, request, _facts_for(ctx, call))
        except LinkError as problem:
            if call.spec.permission == "read":
                raise
            fate = "The write may or may not be stored." if problem.may_have_run else _NOT_STORED
            raise ToolError(problem.code, f"{problem.message} {fate}") from None
        reply = Reply(answer["text"], answer["error"], paged=answer["paged"])
        if ctx.notices and reply.text.startswith("{"):
            return replace(reply, text=encode(reply.body | {"notices": [*ctx.notices, *reply.body.get("notices", ())]}))
        return reply

    def look_up(self, ctx: ReadContext, name: str, arguments: dict[str, Any]) -> Any:
        facts = arguments.pop("facts", {})
        client = arguments["delivery"]["source"]["client"] if name == "hook" else ""
        answer = self._asked(ctx, {"name": name, "arguments": arguments}, facts, client)
        if answer.get("questions") and answer.get("result"):  # only a hook goes on with a first draft
            answer["result"].append([_UNCHECKED, ""])
        return _result(answer)

    def write(self, ctx: WriteContext, name: str, arguments: dict[str, Any]) -> tuple[Any, str | None]:
        answer = self._asked(ctx, {"name": name, "arguments": arguments, "change_id": ctx.change_id or ""}, {})
        return _result(answer), answer.get("change_id")

    def post(self, ctx: WriteContext, name: str, contents: dict[str, Any]) -> None:
        facts = _facts(ctx) | contents.pop("facts", {"capturing": True})
        whose = {"id": name or os.urandom(12).hex(), "project": ctx.caller.project, "session": ctx.caller.session}
        outbox(ctx.settings, ctx.caller.project).add(fit_to_send(contents | {"facts": facts}) | whose)

    def deliver(self, settings: Settings, spool: Spool, for_s: float, own_id: str = "") -> list[Answer]:
        """Send what waits, oldest first. Returns the receipts for the parcels of the hook with that id."""
        deadline = time.monotonic() + for_s
        receipts: list[Answer] = []

        def send(parcels: list[dict[str, Any]]) -> int:
            if (left_s := deadline - time.monotonic()) <= 0:
                return 0
            parcels = _fitting(parcels)
            awaited = [each["id"] for each in parcels if own_id and str(each.get("id")).startswith(f"{own_id}/")]
            sender = str(spool.folder.stat().st_ino)  # a machine's name may change with its network
            terms = {"awaited": awaited, "sender": sender, "for_s": min(left_s, _DELIVERING_S) / 2}
            outcomes = self._outcomes(settings, parcels, terms)
            for parcel, outcome in zip(parcels, outcomes, strict=False):
                receipts.extend(Answer(*said) for said in outcome.get("receipts", ()))
                if "invalid" in outcome:
                    set_aside(settings).add(parcel | {"reason": outcome["invalid"]})
            return len(outcomes)

        try:
            spool.drain_in_batches(send, PARCELS_PER_REQUEST)
        except LinkError:
            if not waits.current():  # which has noted it, for the hook to tell
                raise
        return receipts

    def _outcomes(self, settings: Settings, parcels: list[dict[str, Any]], terms: dict[str, Any]) -> list[Any]:
        """What the server made of the first few."""
        try:
            if len(parcels) == 1 and len(json.dumps(parcels)) > PARCEL_BYTES:
                raise LinkError("too_large", f"It is over {PARCEL_BYTES:,} bytes.")
            request = {"name": "deliver", "parcels": parcels} | terms
            return list(_result(self._request(settings, str(parcels[0].get("project")), request, _DELIVERING_S)))
        except LinkError as problem:
            if problem.code != "too_large":
                raise
            if len(parcels) > 1:
                return self._outcomes(settings, parcels[: len(parcels) // 2], terms)
            return [{"invalid": problem.message}]

    def deliver_all(self, settings: Settings, for_s: float) -> bool:
        """Every project's. False if the token lacks one, which holds up no other."""
        are_all_welcome = True
        for lane in filter(len, outbox(settings, "any").lanes()):
            try:
                self.deliver(settings, lane, for_s)
            except LinkError as problem:
                if problem.awaited != "project":
                    raise
                are_all_welcome = False
        return are_all_welcome

    def greet(self, settings: Settings, project: str, patience_s: float = _PATIENCE_S) -> dict[str, Any]:
        """Whom the server takes the token's holder for. It sends nothing but the project's name."""
        body = json.dumps({"protocol": PROTOCOL, "name": "greet"}).encode()
        return dict(_result(self._exchanged(settings, project, body, patience_s)))

    def _asked(self, ctx: ReadContext, request: dict[str, Any], facts: dict[str, Any], client: str = "") -> Any:
        """Repeat a request until the server has no more questions about this machine's files."""
        caller, settings = ctx.caller, ctx.settings
        facts = _facts(ctx) | facts | {"answers": {}}
        # In auto mode it only gets this far if a rule or a person has allowed it.
        mode = "interactive" if caller.mode == "auto" else caller.mode
        terms = {"mode": mode, "person": caller.person, "session": caller.session, "worktree": caller.worktree}
        request = terms | {"budgets": [settings.brief_budget, settings.prompt_budget]} | request
        request["utc_offset"] = time.localtime().tm_gmtoff // 60
        patience_s = _WRITING_S if ctx.tool_name.startswith(("write_", "mutate_")) else _PATIENCE_S
        answer: dict[str, Any] = {}
        for round_ in range(1, _ROUNDS + 1):
            request["facts"] = facts | {"may_ask": round_ < _ROUNDS}
            try:
                answer = self._request(settings, caller.project, request, patience_s)
            except LinkError as problem:
                if answer and waits.current():
                    break
                if problem.code != "too_large":
                    _give_up(problem)
                raise
            if not answer.get("questions"):
                break
            from toolcrib.knowledge.questions import answers_to

            facts["answers"] |= answers_to(ctx, answer["questions"], client)
        for notice in answer.get("notices", ()):
            ctx.notice(notice)
        return answer

    def _request(self, settings: Settings, project: str, request: dict[str, Any], patience_s: float) -> dict[str, Any]:
        if _refusal_note(settings, project).exists():  # a server that doesn't want a project is not sent its prompts
            self.greet(settings, project, patience_s)
        is_delivery = request["name"] == "deliver"  # whose parcels were redacted when they were posted
        request = (request if is_delivery else fit_to_send(request)) | {"protocol": PROTOCOL}
        if is_delivery or waits.current():
            request["wait_s"] = _timeout_s(patience_s)
        body = json.dumps(request).encode()
        answer = self._exchanged(settings, project, body, patience_s)
        if answer.get("embedder_is_out"):
            waits.give_up("embedder")
        return answer

    def _exchanged(self, settings: Settings, project: str, body: bytes, patience_s: float) -> dict[str, Any]:
        """One request, within a hook's limits if there are any. A failure is noted in those."""
        limit, began = waits.current(), time.monotonic()
        refused, timeout_s = _refusal_note(settings, project), _timeout_s(patience_s)
        if limit and limit.cause:
            raise LinkError("upstream_error", limit.cause)
        try:
            try:
                answer = self._link.request(settings, project, body, timeout_s)
            except LinkError as problem:
                if limit or not 0 < problem.retry_after_s <= min(_LONGEST_PAUSE_S, patience_s):
                    raise
                time.sleep(problem.retry_after_s)
                answer = self._link.request(settings, project, body, timeout_s)
        except LinkError as problem:
            if problem.awaited == "project":
                _touch(refused)
            # A server that has answered this hook is not out, just because the hook's time has run out since.
            is_hurried = limit and limit.server_has_answered and problem.code == "timeout"
            if problem.code != "too_large" and not is_hurried:
                _give_up(problem)
            raise
        finally:
            if limit:
                limit.server_s += time.monotonic() - began
        if limit:
            limit.server_has_answered = True
        with suppress(OSError):
            refused.unlink()
        return answer


def _timeout_s(patience_s: float) -> float:
    return max(limit.longest_for_server(), _LEAST_WAIT_S) if (limit := waits.current()) else patience_s


def _refusal_note(settings: Settings, project: str) -> Path:
    """A file that exists while the server refuses this project."""
    return outbox(settings, project).folder / "refused"


def _give_up(problem: LinkError) -> None:
    if (limit := waits.current()) and not limit.cause:
        limit.given_up.add(problem.awaited)
        limit.cause = problem.message


def _touch(note: Path) -> None:
    with suppress(OSError):
        for folder in (note.parent.parent, note.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        note.touch(0o600)


def _result(answer: dict[str, Any]) -> Any:
    if problem := answer.get("problem"):
        raise ToolError(problem["error"], problem["message"])
    return answer.get("result")


def _facts(ctx: ReadContext) -> dict[str, Any]:
    branch, commit = checked_out(ctx.caller.root) if ctx.caller.root else ("", "")
    host = host_name().partition(".")[0].lower()
    return {"root": ctx.caller.folder, "host": host, "branch": branch, "commit": commit}


def _facts_for(ctx: ReadContext, call: Call) -> dict[str, Any]:
    """What only some tools need."""
    if call.spec.name == "read_skill_router_match":
        from toolcrib.modules.session.forwarding import own_skills

        return {"skills": own_skills(ctx)}
    if call.spec.name == "read_session_brief":
        from toolcrib.knowledge.instructions import Instructions

        return {"has_instructions": Instructions(ctx).exist}
    if call.spec.permission == "read":
        return {}
    from toolcrib.knowledge.freshness import seen_files

    words = "\n".join(fit_to_send([value for value in call.arguments.values() if isinstance(value, str)]))
    return {"seen_files": seen_files(ctx.caller, words, call.arguments.get("files") or ())}


def _fitting(parcels: list[dict[str, Any]]) -> list[dict[str, Any]]:
    size = 0
    for count, parcel in enumerate(parcels):
        if (size := size + len(json.dumps(parcel))) > _BATCH_BYTES and count:
            return parcels[:count]
    return parcels
