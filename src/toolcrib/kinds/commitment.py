"""Commitments: standing promises that come due again. The text is the promise."""

from typing import Annotated, Any, TypedDict

from toolcrib.core.caller import Caller
from toolcrib.kinds.fields import DayOrStamp, Stamp, between
from toolcrib.kinds.kind import ACTIVE, Kind, Line, Section
from toolcrib.store.clock import local_date, now
from toolcrib.store.records import Record, Records

RETIRED = "retired"


class Commitment(TypedDict, total=False):
    every_days: Annotated[float, between(0, 36_600)] | None  # None: once in every session
    verified_sessions: list[str]  # the last 50, oldest first
    last_verified: Stamp | None
    next_verify: DayOrStamp | None  # None: at once
    source: str  # of an imported one


def is_due(commitment: Record, session: str) -> bool:
    """Due from the start of the local day of `next_verify`; with no interval, once in every session."""
    fields = COMMITMENT.fields(commitment)
    if commitment.status != ACTIVE:
        return False
    if fields["next_verify"] and local_date(fields["next_verify"]) > local_date(now()):
        return False
    return bool(fields["every_days"]) or session not in fields["verified_sessions"]


def describe_commitment(commitment: Record, session: str) -> dict[str, Any]:
    fields = COMMITMENT.fields(commitment)
    return {
        "id": commitment.id,
        "text": commitment.text,
        "every_days": fields["every_days"],
        "verified_sessions": fields["verified_sessions"],
        "last_verified": fields["last_verified"],
        "next_verify": fields["next_verify"],
        "due": is_due(commitment, session),
    }


def _due(records: Records, caller: Caller) -> list[Line]:
    standing = records.each(COMMITMENT.name, [ACTIVE])
    return [Line(each.text, f"[{each.id}] ") for each in standing if is_due(each, caller.session)]


COMMITMENT: Kind[Commitment] = Kind(
    name="commitment",
    plural="commitments",
    id_format="b{}",
    order=50,
    on_branch=True,
    schema=Commitment,
    statuses=(ACTIVE, RETIRED),
    brief=Section("Commitments due", 30, _due),
    about="Standing promises that come due again.",
)
