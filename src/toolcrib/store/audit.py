"""The audit log: one entry a call, holding a hash of the arguments and never the arguments."""

from typing import Any

from toolcrib.core import limits
from toolcrib.core.caller import Caller
from toolcrib.store.clock import now
from toolcrib.store.database import Database, Reader, placeholders

VERDICTS = ("allowed", "warned", "approved", "denied", "proposed", "rejected", "halted")
_NAMES = (
    *("at", "tool", "verdict", "error", "duration_ms", "arguments_hash", "violations", "change_id"),
    *("mode", "via", "project", "author", "session", "proposal_id", "decided_by"),
)


def append(
    database: Database,
    caller: Caller,
    tool: str,
    verdict: str,
    seconds: float,
    *,
    error: str | None = None,
    arguments_hash: str = "",
    violations: int = 0,
    change_id: str | None = None,
    proposal_id: str | None = None,
    decided_by: str | None = None,
) -> None:
    what = (now(), tool, verdict, error, round(seconds * 1000, 2), arguments_hash, violations, change_id)
    who = (caller.mode, caller.via, caller.project, caller.author, caller.session, proposal_id, decided_by)
    database.defer(
        (f"INSERT INTO audit ({', '.join(_NAMES)}) VALUES ({placeholders(_NAMES)})", (*what, *who)),
        ("DELETE FROM audit WHERE number <= (SELECT MAX(number) FROM audit) - ?", (limits.AUDIT_ENTRIES,)),
    )


def entries(
    reader: Reader,
    project: str | None,
    limit: int,
    *,
    tool: str | None = None,
    verdict: str | None = None,
    since: str | None = None,
    before: int | None = None,
    slowest_first: bool = False,
    offset: int = 0,
) -> list[dict[str, Any]]:
    """The newest entries first. `tool` may hold `*`; `before` is an entry's id; no project means all."""
    pattern = tool and tool.replace("\\", "\\\\").replace("%", r"\%").replace("_", r"\_").replace("*", "%")
    filters = {
        "project = ?": project,
        r"tool LIKE ? ESCAPE '\'": pattern,
        "verdict = ?": verdict,
        "at >= ?": since,
        "number < ?": before,
    }
    given = {condition: value for condition, value in filters.items() if value}
    rows = reader.rows(
        f"SELECT number, {', '.join(_NAMES)} FROM audit WHERE {' AND '.join(given) or 'TRUE'} "
        f"ORDER BY {'duration_ms DESC, ' * slowest_first}number DESC LIMIT ? OFFSET ?",
        (*given.values(), limit, offset),
    )
    return [dict(zip(["id", *_NAMES], row, strict=True)) for row in rows]


def session_totals(reader: Reader, project: str, session: str) -> tuple[int, int, int]:
    """A session's calls, the violations that the verifier found in them, and the signals that it sent."""
    [totals] = reader.rows(
        "SELECT COUNT(*), COALESCE(SUM(violations), 0), "
        "COUNT(*) FILTER (WHERE tool = 'write_verifier_renudge' AND error IS NULL) "
        "FROM audit WHERE session = ? AND project = ?",
        (session, project),
    )
    return int(totals[0]), int(totals[1]), int(totals[2])


def slowest_tools(reader: Reader, project: str, limit: int, since: str = "") -> list[dict[str, Any]]:
    """By mean time. An approved call is left out, since its time includes the wait for a person."""
    rows = reader.rows(
        "SELECT tool, COUNT(*), AVG(duration_ms), MAX(duration_ms) FROM audit "
        "WHERE project = ? AND at >= ? AND verdict IN ('allowed', 'warned') GROUP BY tool ORDER BY 3 DESC LIMIT ?",
        (project, since, limit),
    )
    return [
        {"tool": tool, "calls": calls, "mean_ms": round(mean, 1), "max_ms": most} for tool, calls, mean, most in rows
    ]
