"""Errors: failed commands, each with its cause and fix once they are known. matching.py recognises them.

The key is the rules' version and the failure's hash. A record with any other key, such as an empty one, is matched by
reading its `sample`, or failing that its `signature`, with today's rules.
"""

from collections.abc import Sequence
from typing import Annotated, Required, TypedDict

from toolcrib.core.caller import Caller
from toolcrib.core.text import shortened
from toolcrib.kinds.fields import Stamp, between
from toolcrib.kinds.kind import Kind, Section
from toolcrib.store.changes import Change
from toolcrib.store.layouts import Link
from toolcrib.store.records import Record, Records

UNRESOLVED, RESOLVED, RECURRING = "unresolved", "resolved", "recurring"  # a recurring one keeps its fix
ARCHIVED = "archived"
BRIEF_COMMAND_CHARS = 200
SHOWN_ATTEMPTS = 20
_SIGNATURE_CHARS = 160
_CANDIDATES = 200


class Attempt(TypedDict, total=False):
    fix: Required[str]
    result: str | None
    at: str


class Occurrence(TypedDict, total=False):
    at: str
    command: str
    exit_code: int | None
    session: str


class Error(TypedDict, total=False):
    command: str | None  # of the first occurrence, like `exit_code`
    exit_code: int | None
    signature: str  # one readable line
    lines: list[str]  # the first few that carry the failure, as printed
    sample: str  # a bounded part of the first output
    locations: list[str]  # `file:line`, nearest to the failure first
    is_excerpt: bool  # a pipe or a client had cut that output
    ends: list[str]  # see `end_marks`
    is_whole: bool  # see `Failure`
    tails: list[str]  # see `Failure`; each by its key
    root_cause: str | None
    resolution: str | None
    resolved_at: Stamp | None
    attempts: list[Attempt]  # oldest first
    occurrence_count: Annotated[int, between(1, 2**53)]
    first_seen: Stamp
    last_seen: Stamp
    recent_occurrences: list[Occurrence]  # the last ten, oldest first
    met_in: list[str]  # the latest sessions, oldest first: when each last met it, a space, and a digest of its id
    session_count: int
    is_watched: bool  # only hooks and transcripts have reported it
    in_edited_code: bool  # a session met it in code that it was editing


def error_text(stored: Error) -> str:
    fields = ERROR.filled(stored)
    parts = [
        *(fields["lines"] or [fields["signature"]]),
        (fields["command"] or "")[:BRIEF_COMMAND_CHARS],
        fields["root_cause"],
        fields["resolution"],
        *(attempt["fix"] for attempt in fields["attempts"][-SHOWN_ATTEMPTS:]),
    ]
    return "\n".join(part for part in parts if part)


def times_seen(error: Record) -> int:
    return ERROR.fields(error)["occurrence_count"]


def is_in_progress(error: Record) -> bool:
    """Whether it is one session's unfinished work, such as a red test, and so of no use to another."""
    fields = ERROR.fields(error)
    return fields["in_edited_code"] and fields["session_count"] <= 1


def _line(error: Record) -> str:
    fields = ERROR.fields(error)
    signature = fields["signature"]
    shown = shortened(signature, _SIGNATURE_CHARS)
    return f"{shown} Cause: {fields['root_cause']} Fix: {fields['resolution']}"


def _outline(_: Records, error: Record) -> list[str]:
    return [*ERROR.plain_outline(error), *(f"- Tried: {each['fix']}" for each in ERROR.fields(error)["attempts"])]


def _fixes(records: Records, _: Caller) -> list[Record]:
    return sorted(records.newest(ERROR.name, _CANDIDATES, ERROR.current), key=lambda error: -times_seen(error))


def _follow(change: Change, records: Sequence[Record], erasing: bool) -> list[Record]:
    if not erasing:
        return []
    from toolcrib.kinds.error.forgetting import follow_sessions

    return follow_sessions(change, records)


ERROR: Kind[Error] = Kind(
    name="error",
    plural="errors",
    id_format="err-{:03d}",
    order=20,
    on_branch=True,
    schema=Error,
    defaults={"occurrence_count": 1},
    statuses=(UNRESOLVED, RESOLVED, RECURRING, ARCHIVED),
    current=(RESOLVED, RECURRING),
    is_ready=lambda error: bool(ERROR.fields(error)["resolution"]) and not is_in_progress(error),
    text=error_text,
    links=(Link("tails", "name"), Link("ends", "name")),
    running=(
        *("occurrence_count", "first_seen", "last_seen", "recent_occurrences", "met_in", "session_count"),
        *("is_watched", "in_edited_code", "is_whole", "tails", "ends"),
    ),
    identity=("signature", "command"),
    follows=_follow,
    on_prompt=True,
    brief=Section("Known fixes", 60, _fixes),
    line=_line,
    dated=lambda error: ERROR.fields(error)["resolved_at"] or error.created_at,
    about="What failed, what was tried, and what fixed it.",
    title="signature",
    details=("command", "root_cause", "resolution"),
    bulky=("recent_occurrences", "attempts", "lines", "sample", "met_in"),
    outline=_outline,
)
