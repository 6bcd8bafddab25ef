"""An answer put together from the memories' own sentences."""

from typing import Annotated

from toolcrib.context import ReadContext
from toolcrib.core.limits import QUERY_CHARS
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.kinds.kind import ACTIVE
from toolcrib.knowledge.conflicts import with_corrections
from toolcrib.knowledge.freshness import doubt_keys, merged_first
from toolcrib.language.wording import sentences
from toolcrib.modules.memory.reading import note_served
from toolcrib.recall.service import RELEVANT, Query

_SENTENCES_A_SOURCE = 2


@tool()
def read_memory_synthesize(
    ctx: ReadContext,
    query: Annotated[str, Arg("A question or topic", max_length=QUERY_CHARS)],
    max_sources: Annotated[int, Arg("Most memories to quote", minimum=1, maximum=50)] = 5,
    min_confidence: Annotated[float, Arg("Least search score of a source", minimum=0, maximum=1)] = RELEVANT,
) -> Result:
    """Gather what is known on a topic into one paragraph of the memories' own sentences, each cited by id.

    `confidence` is the best source's search score. Contradicted memories are listed as `outdated`.
    """
    found = ctx.recall.search(ctx.records, Query(query, limit=2 * max_sources), ctx.notice)
    corrected, newer = with_corrections(ctx, found)
    found = merged_first(ctx, corrected)
    relevant = [hit for hit in found if hit.effective_score >= min_confidence and hit.record.status == ACTIVE]
    current = [hit for hit in relevant if not newer[hit.record.uuid]][:max_sources]
    note_served(ctx, current)
    cited: dict[str, list[str]] = {}
    sources = []
    for hit in current:
        quotes = _best_sentences(ctx, query, hit.passage)
        for quote in quotes:
            cited.setdefault(quote, []).append(hit.record.id)
        sources.append({"id": hit.record.id, "text": " ".join(quotes), "score": round(hit.score, 3)})
        sources[-1] |= doubt_keys(ctx, hit.record)
    if not current:
        ctx.notice(f"No current memory scores {min_confidence} or more for this query.")
    result: Result = {
        "narrative": " ".join(f"{quote} [{', '.join(ids)}]" for quote, ids in cited.items()),
        "sources": sources,
        "confidence": round(max((hit.score for hit in current), default=0), 3),
    }
    if outdated := [hit.record for hit in relevant if newer[hit.record.uuid]]:
        result["outdated"] = [
            {"id": memory.id, "contradicted_by": [other.id for other in newer[memory.uuid]]} for memory in outdated
        ]
    return result


def _best_sentences(ctx: ReadContext, query: str, passage: str) -> list[str]:
    parts = list(dict.fromkeys(sentences(passage)))
    if len(parts) <= _SENTENCES_A_SOURCE:
        return parts
    scores = dict(zip(parts, ctx.recall.relevance(query, parts, ctx.notice), strict=True))
    best = sorted(parts, key=lambda part: -scores[part])[:_SENTENCES_A_SOURCE]
    return [part for part in parts if part in best and scores[part] >= scores[best[0]] / 2]
