"""Standing promises that come due again. kinds/commitment.py declares what is stored."""

from datetime import UTC, datetime, timedelta
from typing import Annotated

from toolcrib.context import ReadContext, WriteContext
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.kinds.commitment import COMMITMENT, RETIRED, Commitment, describe_commitment
from toolcrib.kinds.kind import ACTIVE
from toolcrib.modules.trace.lookup import NOTE_CHARS
from toolcrib.store.clock import stamp

_KEPT_SESSIONS = 50

CommitmentId = Annotated[str, Arg("As in b1", max_length=100)]


@tool(says="Add the commitment {text}")
def write_commitment_checker_add(
    ctx: WriteContext,
    text: Annotated[str, Arg("What must stay true, or be done again", max_length=NOTE_CHARS)],
    every_days: Annotated[
        int | None, Arg("Days between checks; if left out, once in every session", minimum=1, maximum=3650)
    ] = None,
) -> Result:
    """Add a standing commitment. It is due until verified, and then again after its interval."""
    with ctx.change() as change:
        fields: Commitment = {
            "every_days": every_days,
            "verified_sessions": [],
            "last_verified": None,
            "next_verify": change.at,
        }
        commitment = COMMITMENT.create(change, fields, text=text)
    return describe_commitment(commitment, ctx.caller.session) | {"status": commitment.status}


@tool(says="Retire the commitment {id}", edits="commitment")
def write_commitment_checker_retire(ctx: WriteContext, id: CommitmentId) -> Result:
    """Retire a commitment that no longer holds. It is kept, but no longer listed or due."""
    with ctx.change() as change:
        commitment = change.revise(change.get(id, COMMITMENT.name), status=RETIRED)
    return {"id": commitment.id, "status": commitment.status}


@tool()
def read_commitment_checker_list(ctx: ReadContext) -> Result:
    """List the standing commitments, and which are due to be verified."""
    listed = [describe_commitment(each, ctx.caller.session) for each in ctx.records.each(COMMITMENT.name, [ACTIVE])]
    return {"commitments": listed, "count": len(listed), "due_count": sum(each["due"] for each in listed)}


@tool()
def mutate_commitment_checker_verify(ctx: WriteContext, id: CommitmentId) -> Result:
    """Record that you checked a commitment in this session and found it kept. It checks nothing itself."""
    session = ctx.caller.session
    with ctx.change() as change:
        commitment = change.get(id, COMMITMENT.name)
        if commitment.status != ACTIVE:
            raise ToolError("invalid_arguments", f"{commitment.id} is retired, so there is nothing to verify.")
        before = COMMITMENT.fields(commitment)
        others = [each for each in before["verified_sessions"] if each != session]
        interval = timedelta(days=before["every_days"] or 0)
        fields: Commitment = {
            "verified_sessions": [*others, session][-_KEPT_SESSIONS:],
            "last_verified": change.at,
            "next_verify": stamp(datetime.now(UTC) + interval),
        }
        commitment = change.revise(commitment, fields=fields)
    return describe_commitment(commitment, session) | {"status": "verified", "session": session}
