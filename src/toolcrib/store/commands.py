"""How long the agent's shell commands take, as the hooks report it. Bookkeeping, like the audit log.

It passes no gate, so it holds nothing that the user typed but a program's name.
"""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from toolcrib.core.shipped import load_data
from toolcrib.store.clock import now
from toolcrib.store.database import Connection, Database, Reader
from toolcrib.store.secrets import redact_text

_PROGRAM = re.compile(r"[A-Za-z][\w.+-]{0,29}")
_MOST_SUBCOMMANDS = 3
_ADD = (
    "INSERT INTO command_times (project, command, runs, total_ms, last_at) VALUES (?, ?, ?, ?, ?) "
    "ON CONFLICT (project, command) DO UPDATE SET runs = command_times.runs + excluded.runs, "
    "total_ms = command_times.total_ms + excluded.total_ms, last_at = excluded.last_at"
)
_KEPT_PER_PROJECT = 200


def note_run(database: Database, project: str, argv: Sequence[str], duration_ms: float) -> None:
    database.defer(
        (_ADD, (project, _label(argv), 1, duration_ms, now())),
        (
            "DELETE FROM command_times WHERE project = ? AND command NOT IN "
            "(SELECT command FROM command_times WHERE project = ? ORDER BY total_ms DESC LIMIT ?)",
            (project, project, _KEPT_PER_PROJECT),
        ),
    )


def slowest(reader: Reader, project: str, limit: int) -> list[dict[str, Any]]:
    rows = reader.rows(
        "SELECT command, runs, total_ms, last_at FROM command_times WHERE project = ? "
        "ORDER BY total_ms / runs DESC LIMIT ?",
        (project, limit),
    )
    return [
        {
            "command": command,
            "runs": runs,
            "mean_ms": round(total / runs),
            "total_ms": round(total),
            "last_at": at,
        }
        for command, runs, total, at in rows
    ]


def drop_arguments(connection: Connection) -> None:
    """For a store whose labels are whole command lines. Their times are kept."""
    rows = connection.rows("SELECT project, command, runs, total_ms, last_at FROM command_times ORDER BY last_at")
    connection.run("DELETE FROM command_times")
    for project, line, *times in rows:
        connection.run(_ADD, (project, _label(re.sub(r"^cd \S+ && ", "", line).split() or [""]), *times))


def _label(argv: Sequence[str]) -> str:
    """`npm run build`, `python -m pytest`, `curl`."""
    program = "" if "=" in argv[0] else re.split(r"[/\\]", argv[0])[-1]
    if not _PROGRAM.fullmatch(program) or redact_text(program) != program:
        return "(other)"
    common = load_data("trace", "subcommands.toml")["words"].split()
    return " ".join([program, *takewhile(common.__contains__, argv[1 : 1 + _MOST_SUBCOMMANDS])]).removesuffix(" -m")
