"""lme's four tools, under `--compat lme`. They answer in plain text, and their memories are global."""

from typing import Annotated

from toolcrib.context import ReadContext, WriteContext
from toolcrib.core.limits import MEMORY_CHARS, QUERY_CHARS
from toolcrib.core.tool import Arg, tool
from toolcrib.kinds.kind import ACTIVE
from toolcrib.kinds.memory import MOST_TAGS
from toolcrib.kinds.profile import current_statements
from toolcrib.knowledge.conflicts import contradictors
from toolcrib.modules.memory.reading import note_served
from toolcrib.modules.memory.views import preview
from toolcrib.modules.memory.writing import write_memory_add
from toolcrib.recall.service import RELEVANT, Query
from toolcrib.store.jobs import SMALL
from toolcrib.store.records import FORGOTTEN

_SHOWN = 10
_WORTH_A_LOOK = 0.2  # a terse note, such as "I use Neovim", shares no word with the question that it answers


@tool(compat="lme", stands_for="write_memory_add", says="Remember {content}")
def memory_add(
    ctx: WriteContext,
    content: Annotated[str, Arg("What to remember", max_length=MEMORY_CHARS)],
    importance: Annotated[float | None, Arg("0 to 10", minimum=0, maximum=10)] = None,
    tags: Annotated[list[str] | None, Arg("Labels", max_length=MOST_TAGS)] = None,
) -> str:
    """Remember something for later sessions, in every project."""
    write_memory_add(ctx, content, "lme", tags=tags, importance=importance, scope="global")
    return f"🧠 remembered: {content}"


@tool(compat="lme", stands_for="read_memory_search")
def memory_search(ctx: ReadContext, query: Annotated[str, Arg("What to recall", max_length=QUERY_CHARS)]) -> str:
    """Recall the memories that bear on a query, one a line."""
    found = ctx.recall.search(ctx.records, Query(query, limit=_SHOWN), ctx.notice)
    active = [hit for hit in found if hit.record.status == ACTIVE]
    # This reply has no scores to judge by, so the nearest are given only where nothing is plainly relevant.
    hits = [hit for hit in active if hit.effective_score >= RELEVANT]
    hits = hits or [hit for hit in active if hit.effective_score >= _WORTH_A_LOOK]
    note_served(ctx, hits)
    outdated = contradictors(ctx, [hit.record for hit in hits])
    lines = [
        _one_line(hit.passage) + " (contradicted by a later memory)" * (hit.record.uuid in outdated) for hit in hits
    ]
    return "\n".join(lines) or "(no relevant memories yet)"


@tool(compat="lme", stands_for="read_memory_status")
def memory_state(ctx: ReadContext) -> str:
    """Show how many memories there are, the latest ones, and the profile."""
    lines = [f"memories: {ctx.records.count('memory', [ACTIVE])}"]
    lines += [f"- {_one_line(preview(memory.text))}" for memory in ctx.records.newest("memory", _SHOWN, [ACTIVE])]
    if statements := current_statements(ctx.records):
        lines += ["profile:", *(f"- {statement.text}" for statement in statements)]
    return "\n".join(lines)


@tool(compat="lme", stands_for="mutate_memory_forget")
def memory_forget(ctx: WriteContext, query: Annotated[str, Arg("Text to look for", max_length=QUERY_CHARS)]) -> str:
    """Forget every memory that holds this text, in any case. This can be undone."""
    wanted = query.casefold()
    seqs = [memory.seq for memory in ctx.records.each("memory") if wanted in memory.text.casefold()]
    matches = []
    with ctx.job(small=len(seqs) <= SMALL) as job:
        for change, chunk in job.chunks(seqs):
            for memory in change.by_seq(chunk).values():
                if memory.status != FORGOTTEN and wanted in memory.text.casefold():
                    matches.append(change.revise(memory, status=FORGOTTEN))
    if not matches:
        return "forgot 0 memories: none holds that text"
    count = f"{len(matches)} {'memory' if len(matches) == 1 else 'memories'}"
    listed = [f"- {_one_line(preview(memory.text))}" for memory in matches[:_SHOWN]]
    return "\n".join([f"forgot {count} (to undo: toolcrib undo {job.change_id})", *listed])


def _one_line(text: str) -> str:
    return " ".join(text.split())
