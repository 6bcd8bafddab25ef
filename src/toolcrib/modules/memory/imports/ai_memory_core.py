"""ai-memory-core's files: memories, errors, decisions, the goal, commitments and synonyms."""

import json
from collections.abc import Callable
from typing import Any

from toolcrib.core.limits import MEMORY_CHARS
from toolcrib.kinds.commitment import Commitment
from toolcrib.kinds.decision import DECISION, Decision, decision_text
from toolcrib.kinds.error import RESOLVED, UNRESOLVED, Error, error_text
from toolcrib.kinds.error.terminal import without_escapes
from toolcrib.kinds.goal import COMPLETED, Goal, Subgoal, goal_text
from toolcrib.kinds.kind import ACTIVE, SUPERSEDED
from toolcrib.kinds.memory import memory_fields
from toolcrib.modules.memory.imports.batch import Batch, Item, Unusable
from toolcrib.modules.memory.imports.entries import Entry, cleaned, listed, plain_name
from toolcrib.store.clock import now

FORMAT = "ai-memory-core"


def recognises(document: Any) -> bool:
    if isinstance(document, list):
        return not document or any(isinstance(item, dict) and "text" in map(plain_name, item) for item in document)
    names = set(map(plain_name, document))
    return bool(names & {*_LISTS, "originalgoal", "synonyms"}) or {"text", "timestamp"} <= names


def read(document: Any, name: str, batch: Batch) -> None:
    sections = {plain_name(key): value for key, value in document.items()} if isinstance(document, dict) else {}
    if isinstance(document, list) or "text" in sections:
        sections = {"memories": document}
    elif unread := [key for key, value in document.items() if plain_name(key) not in _KNOWN and _is_filled(value)]:
        batch.skip(f"{name} {', '.join(unread)}", "there is no kind of record for it")
    for section, read_entry in _LISTS.items():
        by_id: dict[str, Item] = {}
        links: list[tuple[Item, str]] = []
        for number, value in enumerate(listed(sections.get(section)), 1):
            with batch.entry(f"{name} {section} #{number}"):
                entry = Entry(value)
                own_id, successor = entry.text("id").lower(), entry.text("superseded_by")
                item = by_id[own_id] = read_entry(entry, batch)
                links += [(item, successor)] if successor else []
        _link(links, by_id, batch)
    if sections.get("originalgoal") or sections.get("subgoals"):
        with batch.entry(f"{name} goal"):
            _goal(Entry(document), batch)
    if "synonyms" in sections:
        with batch.entry(f"{name} synonyms"):
            for word, others in cleaned(sections["synonyms"]).items():
                with batch.entry(f"{name} synonyms of '{word}'"):
                    batch.synonyms[word.strip()] = Entry({"synonyms": others}).texts("synonyms")


def _is_filled(value: Any) -> bool:
    return isinstance(value, list | dict) and bool(value)


def _link(links: list[tuple[Item, str]], by_id: dict[str, Item], batch: Batch) -> None:
    for item, name in links:
        if (successor := by_id.get(name.lower())) and successor is not item:
            item.successor = successor
            item.status = SUPERSEDED if item.status == ACTIVE else item.status
        else:
            batch.skip(f"{item.where} superseded_by", f"the link to '{name}' leads to no other entry")


def _memory(entry: Entry, batch: Batch) -> Item:
    metadata = entry.get("metadata") or {}
    metadata = metadata if isinstance(metadata, dict) else {"value": metadata}
    if len(json.dumps(metadata, ensure_ascii=False)) > MEMORY_CHARS:
        raise Unusable("its 'metadata' is too large")
    fields = memory_fields(entry.text("source") or FORMAT, entry.texts("tags"), metadata=metadata)
    return batch.add("memory", entry.text("text", required=True), fields, entry.moment("timestamp"))


def _error(entry: Entry, batch: Batch) -> Item:
    signature = without_escapes(entry.text("error_signature", required=True))
    first_seen = entry.moment("first_seen") or now()
    last_seen = entry.moment("last_seen") or first_seen
    exit_code = entry.number("exit_code")
    resolved = entry.text("status").lower() == RESOLVED or bool(entry.text("resolution"))
    fields: Error = {
        "command": entry.text("command"),
        "exit_code": None if exit_code is None else int(exit_code),
        "signature": " ".join(signature.split()),
        "lines": signature.splitlines(),
        "sample": signature,  # with no key, the registry recognises a failure by reading this
        "root_cause": entry.text("root_cause") or None,
        "resolution": entry.text("resolution") or None,
        "resolved_at": (entry.moment("resolved_at") or last_seen) if resolved else None,
        "attempts": [
            {"fix": each.text("fix"), "result": each.text("result"), "at": each.moment("timestamp") or first_seen}
            for each in entry.entries("attempts")
        ],
        "occurrence_count": max(1, int(entry.number("occurrence_count") or 1)),
        "first_seen": first_seen,
        "last_seen": last_seen,
        "recent_occurrences": [],
    }
    return batch.add("error", error_text(fields), fields, first_seen, RESOLVED if resolved else UNRESOLVED)


def _decision(entry: Entry, batch: Batch) -> Item:
    status = entry.text("status").lower() or ACTIVE
    if status not in DECISION.statuses:
        raise Unusable(f"its status '{status}' is not one of {', '.join(DECISION.statuses)}")
    fields: Decision = {
        "title": entry.text("title", required=True),
        "decision": entry.text("decision"),
        "rationale": entry.text("rationale"),
        "context": entry.text("context"),
        "category": entry.text("category"),
        "alternatives": entry.texts("alternatives"),
        "consequences": entry.texts("consequences"),
        "files": [file.replace("\\", "/") for file in entry.texts("files")],
        "notes": "\n".join(entry.texts("notes")),
        "superseded_by": None,
    }
    return batch.add("decision", decision_text(fields), fields, entry.moment("created_at"), status)


def _commitment(entry: Entry, batch: Batch) -> Item:
    fields: Commitment = {
        "every_days": None,
        "verified_sessions": entry.texts("verified_sessions"),
        "last_verified": None,
        "next_verify": entry.moment("next_verify"),
        "source": entry.text("source"),
    }
    return batch.add("commitment", entry.text("text", required=True), fields, entry.moment("stored_date"))


def _goal(entry: Entry, batch: Batch) -> Item:
    subgoals: list[Subgoal] = [
        {
            "id": number,
            "description": each.text("description", required=True),
            "status": COMPLETED if each.text("status").lower() == COMPLETED else "pending",
            "completed_at": each.moment("completed_at"),
        }
        for number, each in enumerate(entry.entries("sub_goals"), 1)
    ]
    fields: Goal = {"goal": entry.text("original_goal", required=True), "subgoals": subgoals}
    return batch.add("goal", goal_text(fields), fields, entry.moment("start_time"))


_LISTS: dict[str, Callable[[Entry, Batch], Item]] = {
    "memories": _memory,
    "errors": _error,
    "decisions": _decision,
    "commitments": _commitment,
}
_KNOWN = {*_LISTS, "subgoals", "synonyms"}
