"""Forgetting and undoing, for every kind of record."""

from typing import Annotated

from toolcrib.context import WriteContext
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import QUERY_CHARS
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.kinds import follow
from toolcrib.modules.memory.views import mention
from toolcrib.recall.service import Query
from toolcrib.store import proposals
from toolcrib.store.jobs import SMALL
from toolcrib.store.records import FORGOTTEN
from toolcrib.store.undo import is_small, reaches_beyond, undo

_MATCHES = 20
_LISTED = 100


@tool()
def mutate_memory_forget(
    ctx: WriteContext,
    ids: Annotated[list[str] | None, Arg("Records to forget, of any kind", max_length=10_000)] = None,
    query: Annotated[str | None, Arg("Only lists candidates", max_length=QUERY_CHARS)] = None,
) -> Result:
    """Forget records by id; this can be undone. A query forgets nothing: pick ids from its `matches`."""
    names = [name.strip() for given in ids or () for name in given.split(",") if name.strip()]
    if bool(names) == bool(query and query.strip()):
        raise ToolError("invalid_arguments", "Give either 'ids' to forget, or a 'query' to list candidates.")
    if query and not names:
        hits = ctx.recall.search(ctx.records, Query(query, limit=_MATCHES, with_copies=True), ctx.notice)
        ctx.notice("Nothing was forgotten. Call again with the ids to forget.")
        matches = [mention(hit.record) | {"score": round(hit.score, 3)} for hit in hits]
        return {"matches": matches, "forgotten": []}
    with ctx.job(small=len(names) <= SMALL) as job:
        named = (ctx.records.get(name, "memory" if name.isdigit() else None) for name in dict.fromkeys(names))
        ids = list(dict.fromkeys(record.id for record in named))
        gone = [change.revise(change.get(id), status=FORGOTTEN) for change, chunk in job.chunks(ids) for id in chunk]
        follow(job.last_step(), gone)
    return {"forgotten": ids}


@tool(says="Undo the change {change_id}")
def mutate_memory_undo(
    ctx: WriteContext, change_id: Annotated[str, Arg("From a reply or a history: chg-001", max_length=100)]
) -> Result:
    """Revert a change to any kind of record, or an earlier undo. Refuses if a later change depends on it."""
    whole_store = ctx.caller.person and reaches_beyond(ctx.records, change_id)
    with ctx.job(small=is_small(ctx.records.reader, change_id), whole_store=whole_store) as job:
        restored = undo(ctx.records, job, change_id, ctx.caller.person)
        change = job.last_step()
        follow(change, restored)
        requeued = proposals.requeued_by(change.reader, change.number or 0)
    if requeued:
        ctx.notice(f"That change was an approved proposal, so {', '.join(requeued)} is waiting again.")
    return {
        "status": "undone",
        "undone": change_id.strip(),
        "count": len(restored),
        "records": [{"id": record.id, "status": record.status} for record in restored[:_LISTED]],
    }
