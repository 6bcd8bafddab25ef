"""Asks one workspace a question."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from toolcrib.context import ReadContext
from toolcrib.core.encoding import encode
from toolcrib.core.limits import QUERY_CHARS
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.graph.answers import body_of
from toolcrib.modules.graph.audit_line import audited
from toolcrib.modules.graph.cutting import CHARS_PER_UNIT, cut
from toolcrib.modules.graph.faults import GraphFault
from toolcrib.modules.graph.fleet import Fleet, fleet_for
from toolcrib.modules.graph.registry import SearchMode, Workspace

MOST_UNITS = 500
PROMPT_HELP = "The question"
LIMIT_HELP = f"Caps the reply at limit × {CHARS_PER_UNIT} characters"
WorkspaceArg = Annotated[str | None, Arg("A workspace's id; needed when several are visible", max_length=200)]
ModeArg = Annotated[SearchMode, Arg("semantic is LightRAG's local, and keyword its naive")]
ContextOnlyArg = Annotated[bool, Arg("Return the retrieved context, with no generated answer")]
PromptOnlyArg = Annotated[bool, Arg("Return the prompt that the server would give its model")]

_LIGHTRAG_MODES = {"semantic": "local", "keyword": "naive"}
# Both come with HTTP 200: the first from an empty retrieval, the second from an error that LightRAG swallowed.
_NOTHING_FOUND = "[no-context]"
_QUERY_FAILED = re.compile(r"No relevant context found( for the query)?\.?")


@dataclass(frozen=True)
class Question:
    prompt: str
    workspace: str | None
    search_mode: str
    limit: int
    context_only: bool
    prompt_only: bool


@tool(outside=True, uncapped_by="limit")
def read_graph_query(
    ctx: ReadContext,
    prompt: Annotated[str, Arg(PROMPT_HELP, max_length=QUERY_CHARS)],
    workspace: WorkspaceArg = None,
    search_mode: ModeArg = "mix",
    limit: Annotated[int, Arg(LIMIT_HELP, minimum=1, maximum=MOST_UNITS)] = 60,
    context_only: ContextOnlyArg = False,
    prompt_only: PromptOnlyArg = False,
) -> Result:
    """Ask a configured LightRAG or Graphiti knowledge graph. Returns its answer with references, or its facts;
    found is false when it has nothing on the question. read_graph_workspaces lists the graphs."""
    return ask(ctx, Question(prompt, workspace, search_mode, limit, context_only, prompt_only))


def ask(ctx: ReadContext, question: Question, render: Callable[[Result], str] = encode) -> Result:
    """`render` gives the text that the limit is measured on."""

    def work() -> Result:
        return cut(_answer(ctx, question), question.limit * CHARS_PER_UNIT, lambda reply: len(render(reply)))

    return audited(ctx.tool_name, question.workspace, work, question.prompt)


def _answer(ctx: ReadContext, question: Question) -> Result:
    # The old tool name leaves these two out of its schema, so that they keep their own error codes.
    if not 1 <= question.limit <= MOST_UNITS:
        raise GraphFault("invalid_limit", f"limit must be from 1 to {MOST_UNITS}.", question.workspace)
    if len(question.prompt) > QUERY_CHARS:
        raise GraphFault("prompt_too_large", f"prompt is over {QUERY_CHARS:,} characters.", question.workspace)
    fleet = fleet_for(ctx)
    workspace = fleet.choose(question.workspace)
    if question.search_mode not in workspace.allowed_modes:
        raise GraphFault(
            "mode_not_allowed",
            f"Workspace '{workspace.id}' does not allow the search_mode {question.search_mode}. "
            f"It allows: {', '.join(workspace.allowed_modes) or 'none'}.",
            workspace.id,
            search_mode=question.search_mode,
            allowed_modes=list(workspace.allowed_modes),
        )
    query = _query_lightrag if workspace.backend == "lightrag" else _query_graphiti
    status, found, result = query(ctx, fleet, workspace, question)
    return {"workspace": workspace.id, "http_status": status, "ok": True, "found": found, "result": result}


def _query_lightrag(
    ctx: ReadContext, fleet: Fleet, workspace: Workspace, question: Question
) -> tuple[int, bool, Result]:
    context_only = question.context_only and not question.prompt_only
    request = {
        "query": question.prompt,
        "mode": _LIGHTRAG_MODES.get(question.search_mode, question.search_mode),
        "only_need_context": context_only,
        "only_need_prompt": question.prompt_only,
        "include_references": True,
        "include_chunk_content": context_only,
    }
    answer = fleet.call(workspace, "/query", fleet.query_seconds, ctx.check_cancelled, request)
    result = body_of(answer, workspace, "response")
    text, cited = result["response"].strip(), bool(result.get("references"))
    if _QUERY_FAILED.fullmatch(text):
        raise GraphFault(
            "model_down",
            f"Workspace '{workspace.id}' is up, but its language or embedding model seems down. This says nothing "
            "about what the graph holds. search_mode naive with context_only needs no language model.",
            workspace.id,
            answer.status_code,
        )
    return answer.status_code, cited or not text.endswith(_NOTHING_FOUND), result


def _query_graphiti(
    ctx: ReadContext, fleet: Fleet, workspace: Workspace, question: Question
) -> tuple[int, bool, Result]:
    if question.prompt_only:
        message = f"Workspace '{workspace.id}' is Graphiti, which builds no prompt. Leave out prompt_only."
        raise GraphFault("unsupported_backend", message, workspace.id, backend=workspace.backend)
    # Without group_ids, Graphiti would search every tenant's facts.
    request = {"query": question.prompt, "group_ids": [workspace.namespace], "max_facts": question.limit}
    answer = fleet.call(workspace, "/search", fleet.query_seconds, ctx.check_cancelled, request)
    facts = body_of(answer, workspace, "facts", list)["facts"]
    return answer.status_code, bool(facts), {"facts": facts}
