"""What the verifier has seen, and what is slow or keeps failing."""

import heapq
from typing import Any

from toolcrib.context import ReadContext
from toolcrib.core.tool import Result, tool
from toolcrib.kinds.error import ERROR, times_seen
from toolcrib.store import audit, commands, signals

_TOP = 5


@tool()
def read_verifier_status(ctx: ReadContext) -> Result:
    """Show this session's checks and signals, the loaded modules, and across the project's sessions the slowest
    tools and commands and the most repeated failures."""
    database, caller = ctx.records.reader, ctx.caller
    calls, violations, renudges = audit.session_totals(database, caller.project, caller.session)
    return {
        "mode": caller.mode,
        "checks_run": calls + 1,  # this call is checked too, and logged only once it is over
        "violations_found": violations,
        "renudges_sent": renudges,
        "active_renudges": {
            signal.target: {
                "signal_id": signal.id,
                "strategy": signal.strategy,
                "correction": signal.correction,
                "set_by": "person" if signal.from_person else "agent",
            }
            for signal in signals.in_force(database, caller.session)
        },
        "loaded_modules": sorted(ctx.loaded_modules),
        "slowest_tools": audit.slowest_tools(database, caller.project, _TOP),
        "slowest_commands": commands.slowest(database, caller.project, _TOP),
        "repeated_failures": _repeated_failures(ctx),
    }


def _repeated_failures(ctx: ReadContext) -> list[dict[str, Any]]:
    repeated = (error for error in ctx.records.each(ERROR.name) if times_seen(error) > 1)
    return [
        {"id": error.id, "status": error.status}
        | {name: error.fields.get(name) for name in ("command", "signature", "occurrence_count", "resolution")}
        for error in heapq.nlargest(_TOP, repeated, key=times_seen)
    ]
