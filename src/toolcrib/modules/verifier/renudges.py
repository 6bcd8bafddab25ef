"""Signals that halt or correct a tool."""

from typing import Annotated, Any, Literal

from toolcrib.context import WriteContext
from toolcrib.core.encoding import byte_size
from toolcrib.core.errors import ToolError
from toolcrib.core.gate import matching_glob
from toolcrib.core.inventory import ToolSpec, did_you_mean
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.store import proposals, signals
from toolcrib.store.undo import changes_in_force

Target = Annotated[str, Arg("A tool's name, or a glob such as write_memory_*", max_length=200)]
_CORRECTION_BYTES = 8_000
_UNDO = "mutate_memory_undo"


@tool(says="Send the signal {strategy} for {target} to the proposer's session")
def write_verifier_renudge(
    ctx: WriteContext,
    target: Target,
    strategy: Annotated[
        Literal["incremental", "override", "halt", "rollback"],
        Arg(
            "incremental attaches the correction to each reply; override replaces the arguments that it names; "
            "halt blocks the tool; rollback blocks it and asks a person to undo its changes of this session"
        ),
    ] = "incremental",
    correction: Annotated[dict[str, Any] | None, Arg("Advice, or for override the arguments to force")] = None,
) -> Result:
    """Correct or stop a tool that is being misused, for the rest of this session."""
    target, correction = target.strip().lower(), correction or {}
    known = ctx.settings.tools.specs
    covered = [spec for spec in known.values() if matching_glob([target], spec.names)]
    if not covered:
        raise ToolError("not_found", f"No tool matches '{target}'.{did_you_mean(target, list(known))}")
    if byte_size(correction) > _CORRECTION_BYTES:
        raise ToolError("too_large", f"A correction may take {_CORRECTION_BYTES:,} bytes.")
    if strategy == "override":
        _check_override(covered, target, correction)
    result: Result = {
        "signal_id": signals.send(ctx.database, ctx.caller, target, strategy, correction),
        "target": target,
        "strategy": strategy,
        "needs_human": strategy in ("halt", "rollback"),
    }
    if strategy == "rollback":
        result["proposals"] = _propose_undoing(ctx, {spec.name for spec in covered}, result["signal_id"])
    return result


def _check_override(covered: list[ToolSpec], target: str, correction: dict[str, Any]) -> None:
    known = sorted({name for spec in covered for name in spec.schema["properties"]})
    if not correction:
        raise ToolError("invalid_arguments", "An override needs a correction that names the arguments to replace.")
    for name in correction:
        if name not in known:
            raise ToolError(
                "invalid_arguments", f"'{target}' takes no argument '{name[:80]}'.{did_you_mean(name, known)}"
            )


def _propose_undoing(ctx: WriteContext, tools: set[str], signal_id: str) -> list[str]:
    """Newest first, which is the order in which they can be undone."""
    with ctx.database.writing_in(ctx.scope.project) as connection:
        proposed = [
            proposals.propose(connection, ctx.caller, _UNDO, {"change_id": change_id}, f"rollback {signal_id}")
            for change_id, name in changes_in_force(connection, ctx.scope)
            if name in tools
        ]
    if None in proposed:
        ctx.notice(f"Too many proposals are waiting, so {proposed.count(None)} undos were not proposed.")
    ctx.notice(
        "Nothing is undone until a person approves with `toolcrib approvals`."
        if proposed
        else "The target made no change in this session, so there is nothing to undo."
    )
    return [name for name in proposed if name]


@tool(says="Lift the proposer's signal for {target}")
def write_verifier_clear_renudge(ctx: WriteContext, target: Target) -> Result:
    """Lift this session's signal for a target."""
    target, database = target.strip().lower(), ctx.database
    cleared = signals.clear(database, ctx.caller, target)
    remaining = [signal.target for signal in signals.in_force(database, ctx.caller.session)]
    if target in remaining:
        held = f"A person set a signal for '{target}', and only a person lifts it, with `toolcrib release`."
        if not cleared:
            raise ToolError("permission_denied", held)
        ctx.notice(held)
    elif not cleared:
        raise ToolError("not_found", f"There is no signal for '{target}'. In force: {', '.join(remaining) or 'none'}.")
    return {"status": "cleared", "target": target}
