"""Adding and revising memories."""

import json
from typing import Annotated, Any, Literal

from toolcrib.context import WriteContext
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import MEMORY_CHARS
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.kinds.kind import ACTIVE, SUPERSEDED
from toolcrib.kinds.memory import (
    DEFAULT_IMPORTANCE,
    MEMORY,
    MOST_TAGS,
    RULE_TAG,
    Memory,
    clean_tags,
    combined_fields,
    is_stated,
    memory_fields,
    memory_key,
    plain_number,
)
from toolcrib.knowledge.conflicts import contradicted_by_text, contradictors
from toolcrib.knowledge.freshness import seen_files
from toolcrib.language.rules import reads_as_rule
from toolcrib.modules.memory.views import mention
from toolcrib.store.changes import Change
from toolcrib.store.records import GLOBAL, Record


@tool(everyday=True, says="Remember {text}")
def write_memory_add(
    ctx: WriteContext,
    text: Annotated[str, Arg("One fact, clear without its context", max_length=MEMORY_CHARS)],
    source: Annotated[str, Arg("Where it came from", max_length=500)] = "manual",
    metadata: Annotated[dict[str, Any] | None, Arg("Kept with it, not searched")] = None,
    tags: Annotated[list[str] | None, Arg("Labels", max_length=MOST_TAGS)] = None,
    importance: Annotated[float | None, Arg("0 to 10; 7 if unset", minimum=0, maximum=10)] = None,
    scope: Annotated[Literal["project", "global"], Arg("global: seen in all your projects")] = "project",
) -> Result:
    """Remember a fact, preference or lesson for later sessions. Reports memories that it contradicts."""
    if len(json.dumps(metadata, ensure_ascii=False)) > MEMORY_CHARS:
        raise ToolError("too_large", f"'metadata' may take {MEMORY_CHARS:,} characters as JSON.")
    weight = DEFAULT_IMPORTANCE if importance is None else importance
    fields = memory_fields(source.strip() or "manual", tags or (), weight, metadata)
    fields |= _from_text(ctx, text)
    if "stated" in fields:
        fields["tags"] = clean_tags([*fields["tags"], RULE_TAG])
    conflicts = contradicted_by_text(ctx, text)
    with ctx.change() as change:
        memory = twin = _twin(change, text, scope == "global")
        if memory is None:
            fields |= _links(conflicts)
            memory = MEMORY.create(change, fields, text=text, is_global=scope == "global")
        else:
            merged = combined_fields(memory.fields, fields)
            merged["importance"] = (MEMORY.fields(memory) if importance is None else fields)["importance"]
            if "stated" in fields and memory.author == ctx.caller.author:
                merged["stated"] = fields["stated"]
            # Said again, so it is the latest word against whatever contradicted it since.
            overruled = contradictors(ctx, [memory]).get(memory.uuid, [])
            memory = MEMORY.revise(change, memory, merged | _links(overruled, memory))
            _unlink(change, overruled, memory)
    if twin:
        ctx.recall.note_used([memory])
    return {
        "memory_id": memory.id,
        "status": "duplicate" if twin else "stored",
        "conflicts": _reported(ctx, conflicts, memory),
    }


@tool(everyday=True, says="Revise {id}", edits="memory")
def write_memory_update(
    ctx: WriteContext,
    id: Annotated[str, Arg("Such as mem_001", max_length=100)],
    text: Annotated[str | None, Arg("New text", max_length=MEMORY_CHARS)] = None,
    tags: Annotated[list[str] | None, Arg("Replaces its tags", max_length=MOST_TAGS)] = None,
    importance: Annotated[float | None, Arg("0 to 10", minimum=0, maximum=10)] = None,
    superseded_by: Annotated[str | None, Arg("Id of the memory that replaces it", max_length=100)] = None,
) -> Result:
    """Correct a memory, or retire it for a newer one. Its id stays; the old text goes to history."""
    if text and not text.strip():
        raise ToolError("invalid_arguments", "'text' is empty. To remove a memory, use mutate_memory_forget.")
    if not (text or superseded_by) and tags is None and importance is None:
        raise ToolError("invalid_arguments", "Give at least one of text, tags, importance and superseded_by.")
    fields: Memory = {} if tags is None else {"tags": clean_tags(tags)}
    if importance is not None:
        fields["importance"] = plain_number(importance)
    nearby = contradicted_by_text(ctx, text) if text else []
    with ctx.change() as change:
        before = change.get(id, "memory")
        conflicts = [other for other in nearby if other.uuid != before.uuid]
        if text and text != before.text and (conflicts or MEMORY.fields(before)["contradicts"]):
            fields["contradicts"] = [other.uuid for other in conflicts]
            _unlink(change, conflicts, before)
        if text and text != before.text:
            fields |= _from_text(ctx, text, before)
        if superseded_by:
            fields["superseded_by"] = _successor(change, before, superseded_by).uuid
        memory = MEMORY.revise(change, before, fields, text=text or None, status=SUPERSEDED if superseded_by else None)
    result: Result = {"id": memory.id, "memory_id": memory.id, "version": memory.version}
    result["status"] = "unchanged" if memory == before else SUPERSEDED if superseded_by else "updated"
    if memory.status == SUPERSEDED and not superseded_by:
        ctx.notice(f"{memory.id} is still superseded. To lift that, undo the change that did it.")
    return result | ({"conflicts": _reported(ctx, conflicts, memory)} if conflicts else {})


def _from_text(ctx: WriteContext, text: str, before: Record | None = None) -> Memory:
    """A rule that a person types at the command line or in the dashboard is in their own words too."""
    fields: Memory = {}
    if (seen := seen_files(ctx.caller, text)) or (before and "seen_files" in before.fields):
        fields["seen_files"] = seen
    is_own = ctx.caller.person and (not before or before.author == ctx.caller.author)
    if is_own and (reads_as_rule(text) or (before and is_stated(before))):
        fields["stated"] = memory_key(text)
    return fields


def _twin(change: Change, text: str, is_global: bool) -> Record | None:
    """The live memory with this very text. One that only this project sees can't stand for a global one."""
    if is_global:
        change.hold(GLOBAL, change.scope.author)
    same = (memory for memory in change.by_key("memory", memory_key(text)) if memory.status == ACTIVE)
    return next((memory for memory in same if memory.project == GLOBAL or not is_global), None)


def _links(conflicts: list[Record], holder: Record | None = None) -> Memory:
    held = MEMORY.fields(holder)["contradicts"] if holder else []
    return {"contradicts": list(dict.fromkeys(held + [other.uuid for other in conflicts]))} if conflicts else {}


def _unlink(change: Change, others: list[Record], memory: Record) -> None:
    """Of two memories, only one can be the newer."""
    for other in change.by_seq(other.seq for other in others).values():
        if memory.uuid in (links := MEMORY.fields(other)["contradicts"]):
            MEMORY.revise(change, other, {"contradicts": [uuid for uuid in links if uuid != memory.uuid]})


def _reported(ctx: WriteContext, conflicts: list[Record], memory: Record) -> list[dict[str, Any]]:
    if conflicts:
        ctx.notice(f"If a conflict is out of date, retire it: write_memory_update with superseded_by={memory.id}.")
    return [mention(other) for other in conflicts]


def _successor(change: Change, memory: Record, name: str) -> Record:
    successor = change.get(name, "memory")
    if successor.uuid == memory.uuid:
        raise ToolError("invalid_arguments", f"{memory.id} can't supersede itself.")
    if successor.status != ACTIVE:
        raise ToolError("invalid_arguments", f"{successor.id} is itself superseded. Name a current memory.")
    if memory.project == GLOBAL and successor.project != GLOBAL:
        raise ToolError(
            "invalid_arguments",
            f"{memory.id} is global and {successor.id} is not, so your other projects would be left with "
            "neither. Add the new fact with scope=global, or update the text of the old one.",
        )
    return successor
