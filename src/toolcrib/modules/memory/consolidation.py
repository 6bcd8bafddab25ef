"""Merging near-duplicates."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Annotated

from toolcrib.context import WriteContext
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.kinds.kind import ACTIVE
from toolcrib.kinds.memory import MEMORY, Memory, combined_fields, is_stated
from toolcrib.modules.memory.crystallise import active_memories, draft_statements
from toolcrib.modules.memory.merging import Merge, plan_merges
from toolcrib.modules.memory.profile import profile_diff, save_profile
from toolcrib.modules.memory.views import mention
from toolcrib.store.changes import Change
from toolcrib.store.jobs import Job
from toolcrib.store.records import FORGOTTEN, Record

_LISTED = 200


@tool()
def mutate_memory_consolidate(
    ctx: WriteContext,
    threshold: Annotated[float, Arg("Least share of words in common (Jaccard)", minimum=0, maximum=1)] = 0.85,
    dry_run: Annotated[bool, Arg("Only show what would be merged")] = False,
) -> Result:
    """Merge near-duplicate memories and refresh the profile. Can be undone.

    No number, name, flag or negation is lost: a memory only joins one that holds all its words, in order.
    """
    with nullcontext() if dry_run else ctx.job() as job:
        count = ctx.records.count("memory", [ACTIVE])
        mergeable = (memory for memory in active_memories(ctx) if not is_stated(memory))
        merges = plan_merges(mergeable, ctx.records.by_seq, threshold, ctx.progress)
        statements = draft_statements(ctx, {memory.uuid for merge in merges for memory in merge.removed})
        if job:
            merges = _apply(ctx, job, merges)
            profile = save_profile(job.last_step(), statements)
        else:
            profile = profile_diff(ctx.records, statements)
    removed = sum(len(merge.removed) for merge in merges)
    if len(merges) > _LISTED:
        ctx.notice(f"Only the first {_LISTED} of {len(merges):,} groups are listed.")
    return {
        "merged": len(merges),
        "removed": removed,
        "remaining": count - removed,
        "dry_run": dry_run,
        "profile": profile,
        "groups": [
            {"kept": mention(merge.kept), "removed": [mention(memory) for memory in merge.removed[:_LISTED]]}
            for merge in merges[:_LISTED]
        ],
    }


def _apply(ctx: WriteContext, job: Job, merges: list[Merge]) -> list[Merge]:
    """The plan was made without the write lock, so a group that changed meanwhile is left alone."""
    done, changed = [], 0
    for merge in merges:
        kept, removed = merge.kept, list[Record]()
        for change, chunk in job.chunks(merge.removed):
            current = change.by_seq(memory.seq for memory in (kept, *chunk))
            if any(current.get(memory.seq) != memory for memory in (kept, *chunk)):
                changed += 1
                break
            kept = _merged(change, kept, chunk)
            removed += chunk
        done += [Merge(merge.kept, removed)] if removed else []
    if changed:
        ctx.notice(f"{changed} groups changed meanwhile and were left alone.")
    return done


def _merged(change: Change, survivor: Record, memories: Sequence[Record]) -> Record:
    fields: Memory = {}
    for memory in memories:
        kept, removed = MEMORY.filled({**survivor.fields, **fields}), MEMORY.fields(memory)
        fields |= combined_fields(kept, removed)
        fields["merged"] = kept["merged"] + removed["merged"] + 1
        if removed["contradicts"]:
            fields["contradicts"] = list(dict.fromkeys(kept["contradicts"] + removed["contradicts"]))
        MEMORY.revise(change, memory, {"merged_into": survivor.uuid}, status=FORGOTTEN)
    return MEMORY.revise(change, survivor, fields)
