"""Finding and showing what is stored."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

from toolcrib.context import ReadContext
from toolcrib.core.limits import QUERY_CHARS
from toolcrib.core.text import shortened
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.kinds import KINDS, kind_of
from toolcrib.kinds.kind import ACTIVE, common_fields
from toolcrib.kinds.memory import MEMORY, MOST_TAGS, clean_tags
from toolcrib.kinds.session import SESSION, at_passage
from toolcrib.knowledge.conflicts import contradictors, with_corrections
from toolcrib.knowledge.freshness import doubt_keys, merged_first
from toolcrib.knowledge.rules import with_rules
from toolcrib.modules.memory.views import full_view, history_view, short_ids
from toolcrib.recall.service import RELEVANT, Hit, Query
from toolcrib.selection import periods
from toolcrib.selection.bearing import bearing_on
from toolcrib.store.clock import parse_period
from toolcrib.store.records import Record

_NEAR_BEST = 0.9
_MOST_STRENGTHENED = 3
_RELATED_KINDS = tuple(name for name, kind in KINDS.items() if kind.searched and kind is not MEMORY)
_RELATED_CHARS = 600
_RECENT = 8
_RECENT_CHARS = 160

if TYPE_CHECKING:
    KindName = str
else:
    KindName = Literal[*(name for name, kind in KINDS.items() if kind.searched)]


@tool(everyday=True)
def read_memory_search(
    ctx: ReadContext,
    query: Annotated[str, Arg("A question or keywords", max_length=QUERY_CHARS)],
    limit: Annotated[int, Arg("Most results", minimum=1, maximum=1000)] = 10,
    fuzzy_threshold: Annotated[float, Arg("Lower forgives more typos", minimum=0, maximum=1)] = 0.85,
    tags: Annotated[list[str] | None, Arg("Only with all of these", max_length=MOST_TAGS)] = None,
    since: Annotated[str | None, Arg("ISO date or time, or words: yesterday, last week", max_length=100)] = None,
    until: Annotated[str | None, Arg("Likewise", max_length=100)] = None,
    kinds: Annotated[
        list[KindName] | None, Arg("If unset, memory, with other kinds in `related`", max_length=100)
    ] = None,
    diversity: Annotated[float, Arg("Higher avoids similar results", minimum=0, maximum=1)] = 0,
) -> Result:
    """Search what earlier sessions learned, by meaning and keywords. Do this before asking the user."""
    start, end = parse_period(since, until, in_words=True)
    wanted = Query(query, kinds or ("memory",), limit, clean_tags(tags or ()), start, end, fuzzy_threshold, diversity)
    wanted, mention = periods.with_mention(wanted)
    hits, is_list = periods.search(ctx, wanted, mention)
    newer: dict[str, list[Record]] = {}
    if not is_list:
        corrected, newer = with_corrections(ctx, hits)
        admitted = [hit for hit in with_rules(ctx, query, corrected) if hit.score or wanted.admits(hit.record)]
        hits = merged_first(ctx, admitted)[:limit]
        note_served(ctx, hits)
    newer |= contradictors(ctx, [hit.record for hit in hits if hit.record.uuid not in newer])
    found = {"results": [_result(ctx, hit, newer.get(hit.record.uuid, [])) for hit in hits], "count": len(hits)}
    if kinds:
        return found
    related = bearing_on(ctx, replace(wanted, kinds=_RELATED_KINDS, diversity=0), mention, deliberate=True)
    return found | {"related": [_related(ctx, hit) for hit, _ in related]}


@tool(everyday=True)
def read_memory_get(
    ctx: ReadContext, id: Annotated[str, Arg("Such as mem_001, err-001 or dt-001", max_length=100)]
) -> Result:
    """Show any record in full, with its history."""
    kind = "memory" if id.strip().isdigit() else None
    named = ctx.records.find(id, kind)
    # The id of a merged memory still leads to the one that stands for it.
    record = named if named and common_fields(named)["merged_into"] else ctx.records.get(id, kind)
    view = full_view(ctx.records, record) | doubt_keys(ctx, record)
    if newer := contradictors(ctx, [record]).get(record.uuid):
        view["contradicted_by"] = [other.id for other in newer]
    return view | {"version": record.version, "history": history_view(ctx.records, record)}


@tool()
def read_memory_status(ctx: ReadContext) -> Result:
    """How many memories this project sees, the state of the search index, and the latest memories."""
    index = ctx.recall.status(ctx.records)
    return {
        "entries": ctx.records.count("memory", [ACTIVE]),
        "storage_kb": round(ctx.store_bytes() / 1024),
        "unique_terms": index.unique_terms,
        "embedder": index.embedder,
        "unembedded": index.unembedded,
        "recent": [
            {
                "id": memory.id,
                "text": shortened(memory.text, _RECENT_CHARS),
                "source": MEMORY.fields(memory)["source"],
                "created_at": memory.created_at,
            }
            for memory in ctx.records.newest("memory", _RECENT, [ACTIVE])
        ],
    }


def note_served(ctx: ReadContext, hits: list[Hit]) -> None:
    """Strengthen the hits that answered, and not those that merely filled the list."""
    if ctx.caller.person:  # who is only looking at what the agents know
        return
    least = max(RELEVANT, _NEAR_BEST * hits[0].score) if hits else RELEVANT
    if served := [hit.record for hit in hits if hit.effective_score >= least][:_MOST_STRENGTHENED]:
        ctx.recall.note_used(served)


def _related(ctx: ReadContext, hit: Hit) -> dict[str, Any]:
    record, kind = hit.record, kind_of(hit.record)
    text = kind.line(at_passage(record, hit.section)) if kind.line else hit.passage
    result = {
        "id": record.id,
        "kind": record.kind,
        "text": shortened(text, _RELATED_CHARS),
        "score": round(hit.score, 3),
        "created_at": record.created_at,
    } | doubt_keys(ctx, record)
    return result | ({"session_id": SESSION.fields(record)["session_id"]} if record.kind == SESSION.name else {})


def _result(ctx: ReadContext, hit: Hit, newer: list[Record]) -> dict[str, Any]:
    record = hit.record
    result = {
        "id": record.id,
        "text": hit.passage,
        "score": round(hit.score, 3),
        "source": MEMORY.fields(record)["source"] if record.kind == MEMORY.name else record.kind,
        "created_at": record.created_at,
    }
    if len(hit.passage) < len(record.text.strip()):
        result["full_chars"] = len(record.text)
    if record.status != ACTIVE:
        result["status"] = record.status
    if successor := common_fields(record)["superseded_by"]:
        result["superseded_by"] = short_ids(ctx.records, successor)
    if tags := common_fields(record)["tags"]:
        result["tags"] = tags
    if newer:
        result["contradicted_by"] = [other.id for other in newer]
    return result | doubt_keys(ctx, record)
