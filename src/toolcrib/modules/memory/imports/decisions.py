"""Keeps imported decisions in step with their files, field by field, and links those that replace each other."""

from typing import Any

from toolcrib.kinds.decision import DECISION, SEARCHED
from toolcrib.kinds.kind import ACTIVE, SUPERSEDED
from toolcrib.modules.memory.imports.batch import Batch, Item
from toolcrib.modules.memory.imports.origins import TOOL, file_of, origins
from toolcrib.modules.memory.imports.plan import Plan
from toolcrib.modules.memory.imports.supersession import Adr, replaced_by, successors
from toolcrib.store.records import FORGOTTEN, Record, Records, Version


def replace_decisions(records: Records, batch: Batch, stored: list[Record], plan: Plan) -> None:
    """`stored` has the imported ones. Items that one of them stands for are taken out of the batch."""
    items = [item for item in batch.items if item.kind == "decision"]
    matched = _matched(items, stored, batch)
    taken = {record.uuid for record in matched.values()}
    others = [each for each in stored if each.uuid not in taken and each.status != FORGOTTEN and origins(each)]
    adrs = [Adr(item.uuid, item.origin, item.status, item.fields["notes"]) for item in items if item.is_adr]
    adrs += [Adr(each.uuid, origins(each)[0], each.status, DECISION.fields(each)["notes"]) for each in others]
    links = successors(adrs)
    for item in items:
        successor = item.successor.uuid if item.successor else links.get(item.uuid)
        item.fields["superseded_by"] = successor
        item.status = SUPERSEDED if successor and item.is_adr else item.status
        if item.is_adr and not successor and (named := replaced_by(item.fields["notes"])):
            batch.skip(item.where, f"it is stored as superseded, but its successor is not here: {named[-1].strip()}")
        if record := matched.get(id(item)):
            wanted = {name: item.fields[name] for name in (*SEARCHED, "superseded_by")} | {"status": item.status}
            plan.already_present += not _follow(records, record, wanted, item.where, batch, plan)
            if origins(record) != [item.origin] and record.status != FORGOTTEN:
                plan.revise(record, {"imported_from": [item.origin]})
    for record in others:
        file = file_of(origins(record)[0])
        if successor := links.get(record.uuid):
            _follow(records, record, {"status": SUPERSEDED, "superseded_by": successor}, file, batch, plan)
        elif record.status in (ACTIVE, "proposed") and file in batch.files and file not in batch.damaged:
            _follow(records, record, {"status": "deprecated"}, file, batch, plan, "withdrawn")
    batch.items = [item for item in batch.items if id(item) not in matched]


def _matched(items: list[Item], stored: list[Record], batch: Batch) -> dict[int, Record]:
    """An ADR is known by its file. One that was moved, and a decision from JSON, are known by their title."""
    by_origin = {origin: each for each in stored for origin in origins(each)}
    by_title: dict[str, list[Record]] = {}
    for each in stored:
        by_title.setdefault(DECISION.fields(each)["title"], []).append(each)
    matched = {id(item): by_origin[item.origin] for item in items if item.is_adr and item.origin in by_origin}
    taken = {record.uuid for record in matched.values()}
    for item in (item for item in items if id(item) not in matched):
        free = [each for each in by_title.get(item.fields["title"], ()) if each.uuid not in taken]
        same = [each for each in free if DECISION.fields(each)["decision"] == item.fields["decision"]]
        here = [each for each in free if item.origin in origins(each)]
        moved = [each for each in free if origins(each) and not batch.has_file(origins(each)[0])]
        if found := (moved if item.is_adr else [each for each in same if not origins(each) or each in here] or here):
            matched[id(item)] = found[0]
            taken.add(found[0].uuid)
    for item in items:
        item.uuid = matched[id(item)].uuid if id(item) in matched else item.uuid
    return matched


def _follow(
    records: Records, record: Record, wanted: dict[str, Any], where: str, batch: Batch, plan: Plan, as_: str = "updated"
) -> bool:
    """Take over what the file says, except in the fields that somebody has set here. Whether anything changed."""
    now = _values(record)
    differing = {name: value for name, value in wanted.items() if value != now[name]}
    if not differing or record.status == FORGOTTEN:
        return False
    history = records.history(record)
    changes, clashes = {}, []
    for name, value in differing.items():
        imported, is_own = _imported_values(history, name)
        if not is_own:
            changes[name] = value
        elif value != imported[-1]:
            clashes.append(name)
    if clashes:
        batch.skip(where, f"{record.id} was edited here, so its {', '.join(clashes)} stayed as it is")
    if changes:
        status = changes.pop("status", None)
        plan.revise(record, changes, status, counted_as=as_)
        return True
    return False


def _values(holder: Record | Version) -> dict[str, Any]:
    return {**DECISION.filled(holder.fields), "status": holder.status}


def _imported_values(history: list[Version], name: str) -> tuple[list[Any], bool]:
    """The values that imports gave a field, and whether its present one is somebody's own."""
    imported, is_own = [_values(history[0])[name]], False
    last = imported[0]
    for version in history[1:]:
        if (value := _values(version)[name]) != last:
            imported += [value] * (version.tool == TOOL)
            is_own = version.tool != TOOL and not ("undo" in version.tool and value in imported)
            last = value
    return imported, is_own
