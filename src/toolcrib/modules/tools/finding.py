"""Finds a tool by what it is for."""

from typing import Annotated

from toolcrib.context import ReadContext
from toolcrib.core.inventory import ToolSpec
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.recall.bm25 import score_each
from toolcrib.recall.words import terms

_NEAR_THE_BEST = 0.5
_UNRELATED_BELOW = 0.25


@tool()
def read_tools_find(
    ctx: ReadContext,
    query: Annotated[str, Arg("What you want to do, or a tool's or module's name", max_length=1000)],
    limit: Annotated[int, Arg("", minimum=1, maximum=30)] = 5,
) -> Result:
    """Find more tools, with schemas: goals, commitments, web, PDF, graphs, code, devops, audio, art, games, text."""
    served = [spec for spec in ctx.settings.tools.specs.values() if ctx.serves(spec)]
    specs = [spec for spec in served if not (spec.hook or spec.compat or spec.module == "tools")]
    name = query.strip().lower()
    found = [spec for spec in specs if name in (spec.name, spec.module)] or _ranked(ctx, query, specs)[:limit]
    result: Result = {
        "tools": [{"name": spec.name, "description": spec.description, "inputSchema": spec.schema} for spec in found]
    }
    if not found:
        ctx.notice("No tool fits. Ask for one of these modules by name to see all its tools.")
        result["modules"] = {spec.module: ctx.settings.tools.summaries[spec.module] for spec in specs}
    return result


def _ranked(ctx: ReadContext, query: str, specs: list[ToolSpec]) -> list[ToolSpec]:
    """By the words of a tool's name, description and arguments, and by meaning."""
    if not specs:
        return []
    texts = [f"{spec.name.partition('_')[2].replace('_', ' ')}: {spec.description}" for spec in specs]
    documents = [
        terms(f"{spec.name} {text} {' '.join(spec.schema['properties'])}")
        for spec, text in zip(specs, texts, strict=True)
    ]
    by_words = score_each(documents, terms(query))
    by_meaning = ctx.recall.relevance(query, texts, ctx.notice)
    scores = [
        words / (2 * max(by_words)) + meaning if words else meaning * (meaning >= _UNRELATED_BELOW)
        for words, meaning in zip(by_words, by_meaning, strict=True)
    ]
    ranked = sorted(zip(scores, specs, strict=True), key=lambda pair: -pair[0])
    return [spec for score, spec in ranked if score and score >= _NEAR_THE_BEST * ranked[0][0]]
