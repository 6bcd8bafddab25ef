"""Stores what a reader found, unless it is here already, in place of what its files said before."""

from collections import Counter, defaultdict
from copy import deepcopy
from functools import cache
from os.path import commonprefix
from pathlib import Path
from typing import Any

from toolcrib.context import WriteContext
from toolcrib.core.caller import Caller
from toolcrib.kinds import KINDS
from toolcrib.kinds.memory import combined_fields
from toolcrib.modules.memory.imports import earlier
from toolcrib.modules.memory.imports.batch import Batch, File, Item
from toolcrib.modules.memory.imports.decisions import replace_decisions
from toolcrib.modules.memory.imports.origins import TOOL, file_of, is_outside, origins
from toolcrib.modules.memory.imports.plan import Plan
from toolcrib.modules.memory.imports.replacing import replace_memories
from toolcrib.store.jobs import SMALL, Job, is_running
from toolcrib.store.records import GLOBAL, Records
from toolcrib.store.restore import Arrival, arrivals, arrivals_among, ever_keyed, wordings

Identity = tuple[str, ...]


def land(ctx: WriteContext, batch: Batch, dry_run: bool, continued: bool = False) -> Plan:
    if dry_run:
        return _planned(ctx.records, batch, ctx.caller)
    small = _may_go_ahead(ctx, batch)
    with ctx.job(small, continued) as job:
        items = list(batch.items)
        plan = _planned(ctx.records, batch, ctx.caller)
        if small:
            job.rely_on([item.uuid for item in items])
        _create(ctx, job, batch, plan)
        plan.write_revisions(job, batch)
    return plan


def _may_go_ahead(ctx: WriteContext, batch: Batch) -> bool:
    """A few memories needn't wait for a long job. Of other kinds, neither would notice what the other adds."""
    if len(batch.items) > SMALL or any(item.kind != "memory" for item in batch.items):
        return False
    return (
        is_running(ctx.database, ctx.scope.project)
        and _planned(ctx.records, deepcopy(batch), ctx.caller).size() <= SMALL
    )


def _planned(records: Records, batch: Batch, caller: Caller) -> Plan:
    plan = Plan()
    same_text = ever_keyed(records, "memory", {item.key for item in batch.items if item.kind == "memory"})
    _replace(records, batch, same_text, caller, plan)
    planned = [item.uuid for item in batch.items]
    plan.fresh = _sifted(batch, _known(records, batch, same_text), plan)
    stored_as = {uuid: item.uuid for uuid, item in zip(planned, batch.items, strict=True)}
    for item in plan.fresh:
        if successor := item.successor.uuid if item.successor else item.fields.get("superseded_by"):
            item.fields["superseded_by"] = stored_as.get(successor, successor)
    plan.added.update(item.kind for item in plan.fresh)
    plan.files.update(file_of(item.origin) for item in plan.fresh)
    return plan


def _create(ctx: WriteContext, job: Job, batch: Batch, plan: Plan) -> None:
    successors, done = {item.fields.get("superseded_by") for item in plan.fresh}, 0
    for change, chunk in job.chunks(plan.fresh):
        ctx.progress(done, len(plan.fresh), "records")
        done += len(chunk)
        if batch.is_global:
            change.hold(GLOBAL, ctx.caller.author)
        # The plan met none of these, so somebody has added them since.
        found = change.by_keys("memory", [item.key for item in chunk if item.kind == "memory"])
        twins = {each.key: each.uuid for each in found if each.project == GLOBAL or not batch.is_global}
        for item in chunk:
            if item.key in twins and item.uuid not in successors:
                item.uuid = twins[item.key]
                change.rely_on([item.uuid])
                plan.added -= Counter([item.kind])
                plan.already_present += 1
                continue
            kind = KINDS[item.kind]
            if kind.keyed_by:
                item.key = kind.owner_key(ctx.caller.author, ctx.caller.worktree)
            if kind.displaced and any(map(kind.is_current, change.by_key(kind.name, item.key))):
                item.status = kind.displaced
            change.create(
                item.kind,
                item.text,
                item.fields,
                item.status,
                item.key,
                is_global=batch.is_global and item.kind == "memory",
                uuid=item.uuid,
                created_at=item.created_at,
            )


def _replace(records: Records, batch: Batch, same_text: list[int], caller: Caller, plan: Plan) -> None:
    """Of the memories, it reads only those of the batch's files and folders, and those with one of its texts."""

    def is_ours(each: Arrival) -> bool:
        # A project's import leaves global memories alone, since other projects would be left with no successor.
        if each.record.kind == "memory" and (each.record.project == GLOBAL) != batch.is_global:
            return False
        # A teammate's file of the same name outside the project is another file.
        return each.record.author == caller.author or not any(map(is_outside, origins(each.record)))

    inside = ["" if folder == "." else f"{folder}/" for folder in batch.folders]

    @cache
    def note_if_gone(file: str) -> None:
        is_inside = any(file.startswith(folder) and (folder or not is_outside(file)) for folder in inside)
        if is_inside and not batch.has_file(file):
            batch.files.setdefault(file, File(Path(file)))

    decisions = [each.record for each in arrivals(records, "decision", TOOL) if is_ours(each)]
    for origin in (origin for record in decisions for origin in origins(record)):
        note_if_gone(file_of(origin))
    held = defaultdict(list, earlier.attribute(filter(is_ours, earlier.without_origin(records)), batch))
    places = [*batch.files, *inside]
    start = commonprefix(places)  # noqa: RUF071 - a filter on text, not a path
    for each in filter(is_ours, arrivals(records, "memory", TOOL, mentioning=start) if places else ()):
        for origin in origins(each.record):
            note_if_gone(origin)
            if origin in batch.files:
                held[origin].append(each)
    replace_memories(batch, held, list(filter(is_ours, arrivals_among(records, same_text, TOOL))), plan)
    replace_decisions(records, batch, decisions, plan)


def _sifted(batch: Batch, known: dict[Identity, tuple[str, str, set[str]]], outcome: Plan) -> list[Item]:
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
            if item.kind == "memory":
                twin.fields |= combined_fields(item.fields, twin.fields)
                twin.fields["imported_from"] = list(dict.fromkeys([*origins(twin.fields), item.origin]))
            batch.skip(item.where, f"it repeats {twin.where}")
        else:
            fresh[content] = item
            item.fields |= {"imported_from": [item.origin]} if item.kind in ("memory", "decision") else {}
    return list(fresh.values())


def _known(records: Records, batch: Batch, same_text: list[int]) -> dict[Identity, tuple[str, str, set[str]]]:
    """The id, UUID and texts of what is or was here. What a person since corrected or forgot doesn't come back.

    What is gone only because its creation was undone may.
    """
    known: dict[Identity, tuple[str, str, set[str]]] = {}
    for kind in {item.kind for item in batch.items}:
        for each in wordings(records, kind, same_text if kind == "memory" else None):
            if each.is_global or not (batch.is_global and kind == "memory"):
                identity = _identity(kind, each.text, each.fields)
                known.setdefault(identity, (each.id, each.uuid, set()))[2].add(each.text.strip())
    return known


def _identity(kind: str, text: str, fields: dict[str, Any]) -> Identity:
    names = KINDS[kind].identity
    return (kind, *(str(fields.get(name)) for name in names)) if names else (kind, text.strip())
