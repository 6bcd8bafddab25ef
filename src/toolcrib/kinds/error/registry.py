"""Counts the occurrences of errors."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from toolcrib.kinds.error import (
    ARCHIVED,
    BRIEF_COMMAND_CHARS,
    ERROR,
    RECURRING,
    RESOLVED,
    SHOWN_ATTEMPTS,
    UNRESOLVED,
    Error,
    Occurrence,
    is_in_progress,
)
from toolcrib.kinds.error.archive import is_stale
from toolcrib.kinds.error.excerpts import end_marks
from toolcrib.kinds.error.identity import KEY_PREFIX, Sighting, tail_keys
from toolcrib.kinds.error.matching import find_sighting
from toolcrib.kinds.error.signature import digest
from toolcrib.store.changes import Change
from toolcrib.store.clock import stamp
from toolcrib.store.records import Record

_LOGGED_WITHIN = timedelta(minutes=10)
_RECENT_OCCURRENCES = 10
_RECENT_SESSIONS = 200
_KEPT_LINES = 8
_SHOWN_LOCATIONS = 3


class Watch(NamedTuple):
    """How a failure came to be seen by a hook or in a transcript, rather than logged by the agent."""

    session: str  # the client's own id
    in_progress: bool
    times: Sequence[str] = ()  # of each run in a transcript, empty where it gives none; no times means one run, now


def log_sighting(change: Change, seen: Sighting, watch: Watch | None = None) -> Record:
    """Count a failure. Only the first few repeats that an agent logs leave a version, and so can be undone."""
    change.redacted |= seen.redacted
    session = watch.session if watch else change.scope.session
    if not seen.is_blind:
        known = find_sighting(change, seen)
    else:  # at most it is the same session's last run over again
        seen = replace(seen, key=f"{seen.key}:{session_mark(session)}")
        known = next(iter(change.by_key(ERROR.name, seen.key)), None) if watch else None
    if known is None:
        return _create(change, seen, session, watch)
    before = ERROR.fields(known)
    if not watch and before["is_watched"] and before["last_seen"] > stamp(datetime.now(UTC) - _LOGGED_WITHIN):
        # The agent logs what a hook has just seen. The two know its session by different ids.
        session = next((run.get("session", "") for run in reversed(before["recent_occurrences"])), session)
    counted = _counted(change, before, seen, session, watch)
    if not counted:
        return known
    status = _status_after(known, counted["last_seen"])
    if before["is_excerpt"] and not seen.is_excerpt:
        return ERROR.revise(change, known, counted | _read_from(seen), status=status, key=seen.key)
    write = ERROR.amend if watch or before["occurrence_count"] >= _RECENT_OCCURRENCES else ERROR.revise
    if not known.key.startswith(KEY_PREFIX) and not seen.is_excerpt:
        return write(change, known, counted | _bounds(seen), status=status, key=seen.key)
    return write(change, known, counted, status=status)


def session_mark(session: str) -> str:
    """How `met_in` names a session."""
    return digest(session)[:8]


def describe_error(record: Record) -> dict[str, Any]:
    """An error as replies show it. `read_memory_get` has the rest."""
    fields = ERROR.fields(record)
    attempts = fields["attempts"]
    described: dict[str, Any] = {
        "id": record.id,
        "signature": fields["signature"],
        "command": (fields["command"] or "")[:BRIEF_COMMAND_CHARS],
        "status": record.status,
        "root_cause": fields["root_cause"],
        "resolution": fields["resolution"],
        "attempts": attempts[-SHOWN_ATTEMPTS:],
        "occurrence_count": fields["occurrence_count"],
        "last_seen": fields["last_seen"] or record.created_at,
    }
    if len(attempts) > SHOWN_ATTEMPTS:
        described["earlier_attempts"] = len(attempts) - SHOWN_ATTEMPTS
    if fields["locations"]:
        described["locations"] = fields["locations"][:_SHOWN_LOCATIONS]
    if is_in_progress(record):
        described["in_progress"] = True
    return described


def _create(change: Change, seen: Sighting, session: str, watch: Watch | None) -> Record:
    counted = _counted(change, ERROR.filled({"occurrence_count": 0}), seen, session, watch)
    fields: Error = {
        "command": seen.command,
        "exit_code": seen.exit_code,
        "root_cause": None,
        "resolution": None,
        "resolved_at": None,
        "attempts": [],
    }
    fields = fields | _read_from(seen) | counted
    status = ARCHIVED if is_stale(ERROR.filled(fields)) else UNRESOLVED
    return ERROR.create(change, fields, status=status, key=seen.key, created_at=fields["first_seen"])


def _counted(change: Change, before: Error, seen: Sighting, session: str, watch: Watch | None) -> Error:
    """The running fields after these runs, or none if a transcript's runs have all been counted."""
    mark = session_mark(session)
    met_in = before["met_in"]
    own = next((each for each in met_in if each.endswith(mark)), "")
    # Once the list is full, a session that is not on it may have dropped off.
    counted_to = (own or (met_in[0] if len(met_in) >= _RECENT_SESSIONS else "")).partition(" ")[0]
    times = [change.at]
    if watch and watch.times:
        times = sorted(at or change.at for at in watch.times if at > counted_to or not (at or own))
    if not times:
        return {}
    command = seen.command[:BRIEF_COMMAND_CHARS]
    runs: list[Occurrence] = [
        {"at": at, "command": command, "exit_code": seen.exit_code, "session": session} for at in times
    ]
    recent = sorted([*before["recent_occurrences"], *runs], key=lambda run: run.get("at", ""))
    met_in = sorted([*(each for each in met_in if each != own), f"{times[-1]} {mark}"])
    is_new = not before["occurrence_count"]
    # A record from before sessions were counted names them in its occurrences.
    earlier = before["session_count"] or len({run.get("session") for run in before["recent_occurrences"]} - {session})
    is_watched = bool(watch) and (is_new or before["is_watched"])
    return {
        "occurrence_count": before["occurrence_count"] + len(times),
        "first_seen": min(before["first_seen"] or times[0], times[0]),
        "last_seen": max(before["last_seen"] or "", times[-1]),
        "recent_occurrences": recent[-_RECENT_OCCURRENCES:],
        "met_in": met_in[-_RECENT_SESSIONS:],
        "session_count": earlier + (not own),
        "is_watched": is_watched,
        "in_edited_code": before["in_edited_code"] or bool(is_watched and watch and watch.in_progress),
    }


def _status_after(known: Record, last_seen: str) -> str:
    if known.status == RESOLVED and last_seen >= (ERROR.fields(known)["resolved_at"] or ""):
        return RECURRING
    return UNRESOLVED if known.status == ARCHIVED else known.status


def _read_from(seen: Sighting) -> Error:
    fields: Error = {
        "signature": seen.failure.signature,
        "lines": list(seen.failure.lines[:_KEPT_LINES]),
        "sample": seen.failure.sample,
        "locations": list(seen.failure.locations),
        "is_excerpt": seen.is_excerpt,
    }
    return fields | _bounds(seen)


def _bounds(seen: Sighting) -> Error:
    if seen.is_blind:
        return {"is_whole": False, "tails": [], "ends": []}
    return {"is_whole": seen.failure.is_whole, "tails": tail_keys(seen), "ends": end_marks(seen.failure)}
