"""Finds the few records that bear on a prompt, and stays silent otherwise."""

import re

from toolcrib.context import ReadContext
from toolcrib.kinds import KINDS
from toolcrib.kinds.session import has_subject
from toolcrib.knowledge.conflicts import with_corrections
from toolcrib.knowledge.freshness import merged_first
from toolcrib.modules.session.notes import current
from toolcrib.recall.query import Hit, Query

_KINDS = tuple(name for name, kind in KINDS.items() if kind.on_prompt)
_FLOOR = 0.4  # benchmarks/prompts.py measures what it lets through
_NEAR_THE_BEST = 0.75
_MOST_NOTES = 4
_PROMPT_CHARS = 2000
_SENTENCES = 6
_EMBEDDING_WAIT_S = 1.0


def bearing_on(ctx: ReadContext, prompt: str) -> list[Hit]:
    best: dict[str, Hit] = {}
    for text in _queries(prompt):
        for hit in ctx.recall.search(ctx.records, Query(text, _KINDS, 8, wait_s=_EMBEDDING_WAIT_S), ctx.notice):
            if hit.record.id not in best or hit.effective_score > best[hit.record.id].effective_score:
                best[hit.record.id] = hit
    ranked = sorted(best.values(), key=lambda hit: -hit.effective_score)
    best = {hit.record.id: hit for hit in merged_first(ctx, with_corrections(ctx, ranked))}
    hits = [best[record.id] for record in current([hit.record for hit in best.values()])]
    return [
        hit
        for hit in hits[:_MOST_NOTES]
        if hit.effective_score >= max(_FLOOR, _NEAR_THE_BEST * hits[0].effective_score)
    ]


def _queries(prompt: str) -> list[str]:
    """The prompt, and its sentences: in a long one, the sentence that matters is drowned by the others."""
    half = _PROMPT_CHARS // 2
    whole = prompt if len(prompt) <= _PROMPT_CHARS else f"{prompt[:half]}\n{prompt[-half:]}"
    sentences = [part for part in re.split(r"(?<=[.?!])\s+|\n+", whole) if len(part.split()) >= 4]
    ends = sentences[: _SENTENCES // 2] + sentences[-_SENTENCES // 2 :]
    return [text for text in dict.fromkeys([whole.strip(), *ends]) if has_subject(text)]
