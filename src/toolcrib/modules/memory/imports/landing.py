"""Stores what a reader found, unless it is here already."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from toolcrib.core.caller import Caller
from toolcrib.kinds import KINDS
from toolcrib.kinds.memory import combined_fields
from toolcrib.modules.memory.imports.batch import Batch, Item
from toolcrib.store.changes import Change
from toolcrib.store.records import Records
from toolcrib.store.restore import wordings

Identity = tuple[str, ...]


@dataclass
class Outcome:
    added: Counter[str] = field(default_factory=Counter)
    already_present: int = 0


def land(records: Records, batch: Batch, caller: Caller) -> Outcome:
    """Add the new items if `records` is an open change. Otherwise only count them."""
    outcome = Outcome()
    fresh = _sifted(batch, _known(records, batch), outcome)
    outcome.added.update(item.kind for item in fresh)
    if not isinstance(records, Change):
        return outcome
    for item in fresh:
        if item.successor:
            item.fields["superseded_by"] = item.successor.uuid
        kind = KINDS[item.kind]
        if kind.keyed_by:
            item.key = kind.owner_key(caller.author, caller.worktree)
        if kind.displaced and any(map(kind.is_current, records.by_key(kind.name, item.key))):
            item.status = kind.displaced
        records.create(
            item.kind,
            item.text,
            item.fields,
            item.status,
            item.key,
            is_global=batch.is_global and item.kind == "memory",
            uuid=item.uuid,
            created_at=item.created_at,
        )
    return outcome


def _sifted(batch: Batch, known: dict[Identity, tuple[str, str, set[str]]], outcome: Outcome) -> list[Item]:
    fresh: dict[Identity, Item] = {}
    for item in batch.items:
        content = (item.kind, item.text, item.created_at or "" if KINDS[item.kind].identity else "")
        if stored := known.get(_identity(item.kind, item.text, item.fields)):
            name, item.uuid, texts = stored
            if item.text.strip() in texts:
                outcome.already_present += 1
            else:
                batch.skip(item.where, f"it is here as {name}, with other details; that was left as it is")
        elif twin := fresh.get(content):
            item.uuid = twin.uuid
            twin.fields.update(combined_fields(item.fields, twin.fields) if item.kind == "memory" else {})
            batch.skip(item.where, f"it repeats {twin.where}")
        else:
            fresh[content] = item
    return list(fresh.values())


def _known(records: Records, batch: Batch) -> dict[Identity, tuple[str, str, set[str]]]:
    """The id, UUID and texts of what is or was here. What a person since corrected or forgot doesn't come back.

    What is gone only because its creation was undone may.
    """
    known: dict[Identity, tuple[str, str, set[str]]] = {}
    for kind in {item.kind for item in batch.items}:
        for each in wordings(records, kind, with_fields=bool(KINDS[kind].identity)):
            if each.is_global or not (batch.is_global and kind == "memory"):
                identity = _identity(kind, each.text, each.fields)
                known.setdefault(identity, (each.id, each.uuid, set()))[2].add(each.text.strip())
    return known


def _identity(kind: str, text: str, fields: dict[str, Any]) -> Identity:
    names = KINDS[kind].identity
    return (kind, *(str(fields.get(name)) for name in names)) if names else (kind, text.strip())
