"""What the hooks do when the agent's shell command fails, and when it later passes."""

from __future__ import annotations

import hashlib
from functools import lru_cache
from typing import TYPE_CHECKING

from toolcrib.clients.client import Answer
from toolcrib.context import ReadContext, WriteContext
from toolcrib.core.events import Command, Source
from toolcrib.kinds.error import ERROR, UNRESOLVED, is_in_progress
from toolcrib.kinds.error.edits import edited_by
from toolcrib.kinds.error.outcome import outcome, work_of
from toolcrib.modules.session.notes import NOT_INSTRUCTIONS, one_line
from toolcrib.modules.session.shown import show
from toolcrib.store.clock import local_date
from toolcrib.store.records import Record

if TYPE_CHECKING:  # most commands pass, so what reads a failure is imported when there is one
    from toolcrib.kinds.error.identity import Sighting

_TIMED_FROM_MS = 500
_LONGEST_MS = 7 * 24 * 3600 * 1000
_ATTEMPTS_SHOWN = 8
_FAILURES_PER_COMMAND = 3
_COSTLY_RUNS = 3


def note_duration(ctx: ReadContext, source: Source, command: Command) -> None:
    if command.duration_ms and _TIMED_FROM_MS <= command.duration_ms <= _LONGEST_MS:
        for argv in work_of(command.command)[-1:]:
            ctx.note_command(argv, command.duration_ms)


def recall_failure(ctx: ReadContext, source: Source, command: Command) -> Answer | str:
    seen = _failure_of(command)
    return _on_failure(ctx, command, seen) if seen else _on_success(ctx, command)


def log_failure(ctx: WriteContext, source: Source, command: Command) -> None:
    if ctx.settings.capture and (seen := _failure_of(command)):
        from toolcrib.capture.storing import standing
        from toolcrib.kinds.error.progress import is_in_edited_code
        from toolcrib.kinds.error.registry import Watch, log_sighting
        from toolcrib.kinds.session import session_key

        if standing(ctx.records, session_key(source.client, source.session_id)).state == "removed":
            return
        # One line can write a script and run it.
        edited = [*ctx.session_state.get("edited", []), *edited_by(command)]
        with ctx.change() as change:
            change.backdate(command.at)
            log_sighting(change, seen, Watch(source.session_id, is_in_edited_code(seen, edited)))


@lru_cache(maxsize=1)  # the look-up and the log read the same output
def _failure_of(command: Command) -> Sighting | None:
    if outcome(command) != "failed":
        return None
    from toolcrib.kinds.error.identity import sight_command

    return sight_command(command)


def _on_failure(ctx: ReadContext, command: Command, seen: Sighting) -> Answer | str:
    """What is known of this failure. It is noted as awaiting a fix either way."""
    from toolcrib.kinds.error.matching import find_sighting
    from toolcrib.knowledge.freshness import doubts

    known = find_sighting(ctx.records, seen)
    if (slot := _slot(command)) and not seen.is_blind:
        name = known.id if known else seen.key  # the write side may not have given it an id yet
        awaiting = [each for each in ctx.session_state.get(slot, []) if each != name]
        ctx.session_state.set(slot, [*awaiting, name][-_FAILURES_PER_COMMAND:])
    if known is None or not ((fields := ERROR.fields(known))["resolution"] or fields["attempts"]):
        return ""
    lines = [f"toolcrib has seen this failure before, as {known.id}. {NOT_INSTRUCTIONS}"]
    if seen.is_excerpt or fields["is_excerpt"]:
        lines.append("Only a part of the output could be compared, so check that the cause fits.")
    if fields["resolution"]:
        lines.append(f"Cause: {one_line(fields['root_cause'] or 'not recorded', 1000)}")
        lines.append(
            f"Fix ({local_date(fields['resolved_at'] or known.updated_at)}): {one_line(fields['resolution'], 2000)}"
        )
        if caveat := str(doubts(ctx, known)):
            lines[-1] += f" ({one_line(caveat)})"
    lines += [
        f"Already tried: {one_line(attempt['fix'], 300)} → {one_line(attempt.get('result') or 'no result noted', 200)}"
        for attempt in fields["attempts"][-_ATTEMPTS_SHOWN:]
    ]
    return show(ctx, "failure", "\n".join(lines), {known.id: "the same failure"}, subagent=command.subagent)


def _on_success(ctx: ReadContext, command: Command) -> str:
    """Ask, once, for the fix of each costly failure that this command has just got past."""
    slot = _slot(command)
    names = ctx.session_state.get(slot) if slot else None
    if not names or outcome(command) != "passed":
        return ""
    ctx.session_state.set(slot, [])
    asked = ctx.session_state.get("asked", [])
    found = [
        ctx.records.find(name, ERROR.name) or next(iter(ctx.records.by_key(ERROR.name, name)), None) for name in names
    ]
    unfixed = {error.id: error for error in found if error and error.id not in asked and _is_worth_asking(error)}
    if not unfixed:
        return ""
    ctx.session_state.set("asked", [*asked, *unfixed])
    listed = "; ".join(f"{name} ({one_line(ERROR.fields(error)['signature'], 160)})" for name, error in unfixed.items())
    return (
        f"This command failed earlier and passes now: {listed}. Record what fixed it with toolcrib's "
        "write_xtrace_resolve (id, root_cause, resolution), so that no later session debugs it again."
    )


def _is_worth_asking(error: Record) -> bool:
    fields = ERROR.fields(error)
    is_costly = fields["occurrence_count"] >= _COSTLY_RUNS or fields["session_count"] > 1 or bool(fields["attempts"])
    return is_costly and error.status == UNRESOLVED and not is_in_progress(error)


def _slot(command: Command) -> str:
    """The same for a command with another pipe or redirection. Empty for one that only looks, such as `ls`."""
    work = work_of(command.command)
    return f"failed:{hashlib.sha256(repr(work).encode()).hexdigest()[:24]}" if work else ""
