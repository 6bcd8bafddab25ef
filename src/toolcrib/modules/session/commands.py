"""What happens when the agent's shell command fails, and when it later passes."""

import hashlib
from functools import lru_cache

from toolcrib.clients.client import Answer
from toolcrib.context import ReadContext
from toolcrib.core.events import Command
from toolcrib.core.limits import ERROR_OUTPUT_CHARS, QUERY_CHARS
from toolcrib.kinds.error.identity import Sighting, sight
from toolcrib.kinds.error.outcome import outcome
from toolcrib.kinds.error.registry import KIND, find_sighting
from toolcrib.modules.session.notes import NOT_INSTRUCTIONS, one_line
from toolcrib.modules.session.shown import show
from toolcrib.store.clock import local_date
from toolcrib.store.secrets import redact_text

_ATTEMPTS_SHOWN = 8
_FAILURES_PER_COMMAND = 3


@lru_cache(maxsize=1)  # the look-up and the log read the same output
def failure_of(command: Command) -> Sighting | None:
    if outcome(command) != "failed":
        return None
    return sight(command.command[:QUERY_CHARS], command.output[-ERROR_OUTPUT_CHARS:], command.exit_code)


def on_failure(ctx: ReadContext, command: Command, seen: Sighting) -> Answer | str:
    """What is known of this failure. It is noted as awaiting a fix either way."""
    known = find_sighting(ctx.records, seen)
    key = known.key if known else seen.key
    awaiting = [each for each in ctx.session_state.get(_slot(command.command), []) if each != key]
    ctx.session_state.set(_slot(command.command), [*awaiting, key][-_FAILURES_PER_COMMAND:])
    if known is None or not (known.fields.get("resolution") or known.fields.get("attempts")):
        return ""
    fields = known.fields
    lines = [f"toolcrib has seen this failure before, as {known.id}. {NOT_INSTRUCTIONS}"]
    if fields.get("resolution"):
        lines.append(f"Cause: {one_line(fields.get('root_cause') or 'not recorded', 1000)}")
        fixed_on = local_date(fields.get("resolved_at") or known.updated_at)
        lines.append(f"Fix ({fixed_on}): {one_line(fields['resolution'], 2000)}")
    lines += [
        f"Already tried: {one_line(attempt['fix'], 300)} → {one_line(attempt.get('result') or 'no result noted', 200)}"
        for attempt in fields.get("attempts", [])[-_ATTEMPTS_SHOWN:]
    ]
    return show(ctx, "failure", "\n".join(lines), {known.id: "the same failure"}, subagent=command.subagent)


def on_success(ctx: ReadContext, command: Command) -> str:
    """Ask, once, for the fix of each failure that this command has just got past."""
    keys = ctx.session_state.get(_slot(command.command))
    if not keys or outcome(command) != "passed":
        return ""
    ctx.session_state.set(_slot(command.command), [])
    asked = ctx.session_state.get("asked", [])
    errors = [error for key in keys for error in ctx.records.by_key(KIND, key)[-1:]]
    unfixed = [error for error in errors if not error.fields.get("resolution") and error.id not in asked]
    if not unfixed:
        return ""
    ctx.session_state.set("asked", [*asked, *(error.id for error in unfixed)])
    listed = "; ".join(f"{error.id} ({one_line(error.fields['signature'], 160)})" for error in unfixed)
    return (
        f"This command failed earlier and passes now: {listed}. Record what fixed it with toolcrib's "
        "write_xtrace_resolve (id, root_cause, resolution), so that no later session debugs it again."
    )


def _slot(command: str) -> str:
    words = [word for word in redact_text(command[:QUERY_CHARS]).split() if word != "2>&1"]
    return f"failed:{hashlib.sha256(' '.join(words).encode()).hexdigest()[:24]}"
