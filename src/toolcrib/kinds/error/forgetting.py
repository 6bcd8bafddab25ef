"""Takes a purged session's commands and output out of the errors."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from toolcrib.kinds.error import ERROR, Error
from toolcrib.kinds.error.registry import session_mark
from toolcrib.kinds.session import session_ids
from toolcrib.store.changes import Change
from toolcrib.store.purge import rewrite
from toolcrib.store.records import FORGOTTEN, Record


def follow_sessions(change: Change, records: Sequence[Record]) -> list[Record]:
    """Returns the errors that only these sessions met, and that nobody has logged or worked on."""
    gone = session_ids(records)
    if not gone:
        return []
    marks, named = set(map(session_mark, gone)), {record.seq for record in records}
    doomed = []
    for record in list(change.each(ERROR.name, (*ERROR.statuses, FORGOTTEN))):
        error = ERROR.fields(record)
        met_by = {each.rpartition(" ")[2] for each in error["met_in"]}
        if record.seq in named or not (met_by & marks or _sessions(error) & gone):
            continue
        is_theirs_alone = met_by <= marks and error["session_count"] <= len(met_by)
        if is_theirs_alone and error["is_watched"] and not (error["resolution"] or error["attempts"]):
            doomed.append(record)
            continue
        runs = ERROR.filled(change.history(record)[0].fields)["recent_occurrences"]
        others = [run.get("command", "") for run in error["recent_occurrences"] if run.get("session") not in gone]
        # The first version takes in later runs, so once its list is full it can't tell who came first.
        may_be_first = not runs or runs[0].get("session") in gone or runs[0].get("at") != error["first_seen"]
        rewrite(change, record, partial(_without, gone, next(iter(others), "") if may_be_first else None))
    return doomed


def _without(gone: set[str], command: str | None, fields: dict[str, Any]) -> dict[str, Any]:
    """`command` replaces the first occurrence's. The failure's own lines stay, since others met them or have a fix."""
    runs = [run for run in fields.get("recent_occurrences", []) if run.get("session") not in gone]
    return fields | {"recent_occurrences": runs} | ({} if command is None else {"command": command, "sample": ""})


def _sessions(error: Error) -> set[str]:
    return {run.get("session", "") for run in error["recent_occurrences"]}
