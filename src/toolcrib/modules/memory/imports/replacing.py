"""Brings the memories of a file that was imported before in line with what it says now."""

from collections.abc import Callable
from typing import Any

from rapidfuzz import fuzz, process, utils

from toolcrib.kinds.kind import ACTIVE, SUPERSEDED
from toolcrib.kinds.memory import MEMORY, RULE_TAG, clean_tags
from toolcrib.modules.memory.imports.batch import Batch, Item
from toolcrib.modules.memory.imports.origins import origins
from toolcrib.modules.memory.imports.plan import Plan
from toolcrib.store.records import FORGOTTEN
from toolcrib.store.restore import Arrival

_SIMILAR = 60
_MOST_COMPARISONS = 2_000_000


def replace_memories(batch: Batch, held: dict[str, list[Arrival]], others: list[Arrival], plan: Plan) -> None:
    """`held` has what each file brought before, and `others` what any file brought that the batch says too.

    Items that need no new record are taken out of the batch.
    """
    said: dict[str, dict[str, Item]] = {origin: {} for origin in held}
    for item in batch.items:
        if item.kind == "memory":
            said.setdefault(item.origin, {}).setdefault(item.text.strip(), item)
    arrivals = {each.record.uuid: each for own in held.values() for each in own}
    settled = _still_said(batch, [*others, *arrivals.values()], plan)
    gone = {
        origin: [each for each in own if each.text.strip() not in said[origin]]
        for origin, own in held.items()
        if origin not in batch.damaged
    }
    for origin, dropped in gone.items():
        new = [item for item in said[origin].values() if id(item) not in settled]
        by_body = {item.body.strip(): item for item in new}
        find = _successor_finder(new, dropped)
        for arrival in dropped:
            record = arrival.record
            if _is_touched(arrival):
                if same := by_body.get(_body(arrival)) or _ending(arrival.text, by_body):
                    settled.add(id(same))
                    done = "forgotten" if record.status == FORGOTTEN else "corrected"
                    batch.skip(same.where, f"it is {record.id} under other headings, which was {done}; that was left")
                elif record.status == ACTIVE:
                    batch.skip(
                        f"{origin} ({record.id})", "the file no longer says it, but it was edited here and stays"
                    )
            elif record.status == ACTIVE:
                rest = [each for each in plan.origins(record) if each != origin]
                if any(batch.has_file(each) for each in rest):
                    plan.revise(record, {"imported_from": rest})
                else:
                    _retire(arrival, origin, by_body.get(_body(arrival)) or find(arrival), plan)
    batch.items = [item for item in batch.items if id(item) not in settled]


def _still_said(batch: Batch, arrivals: list[Arrival], plan: Plan) -> set[int]:
    """The items that a memory stands for already. One that an import had withdrawn comes back."""
    by_text = {each.text.strip(): each.record for each in arrivals}
    settled = set()
    for item in batch.items:
        if item.kind == "memory" and (record := by_text.get(item.text.strip())):
            settled.add(id(item))
            item.uuid, own = record.uuid, plan.origins(record)
            if record.status == SUPERSEDED and record.fields.get("withdrawn") and not plan.moves(record):
                fields = {"withdrawn": False, "superseded_by": None, "imported_from": [item.origin]}
                plan.revise(record, fields, ACTIVE, counted_as="added")
                continue
            plan.already_present += 1
            if item.origin not in own and record.status != FORGOTTEN:
                placed = {name: item.fields[name] for name in ("lead_in", "metadata") if "lead_in" in item.fields}
                plan.revise(record, {"imported_from": [*own, item.origin]} | ({} if own else placed))
    return settled


def _is_touched(arrival: Arrival) -> bool:
    """Whether somebody has since reworded, retired, forgotten or vouched for it."""
    record = arrival.record
    if record.status != ACTIVE:
        return not (record.status == SUPERSEDED and record.fields.get("withdrawn"))
    return record.text != arrival.text or bool(record.fields.get("stated") or record.fields.get("merged"))


def _section(fields: dict[str, Any]) -> str:
    return str(MEMORY.filled(fields)["metadata"].get("section", ""))


def _body(arrival: Arrival) -> str:
    return arrival.text.removeprefix(f"{_section(arrival.fields)}: ").strip()


def _ending(text: str, by_body: dict[str, Item]) -> Item | None:
    """The earlier release put some headings and lead-ins before a note, each with its colon."""
    tails = (text[at + 1 :].lstrip("*_ ") for at, sign in enumerate(text[:1000]) if sign == ":")
    return next((by_body[tail] for tail in tails if tail in by_body), None)


def _successor_finder(new: list[Item], dropped: list[Arrival]) -> Callable[[Arrival], Item | None]:
    bodies = [utils.default_process(item.body[:1000]) for item in new]
    beside: dict[str, list[Item]] = {}
    for item in new:
        beside.setdefault(_section(item.fields), []).append(item)

    def find(arrival: Arrival) -> Item | None:
        neighbours = beside.get(_section(arrival.fields), [])
        if len(new) * len(dropped) <= _MOST_COMPARISONS:
            whole, ending = (
                utils.default_process(each[:1000]) for each in (_body(arrival), arrival.text.rpartition(": ")[2])
            )
            for body, scorer, least in (
                (whole, fuzz.ratio, _SIMILAR),
                (ending, fuzz.ratio, 75),
                (whole, fuzz.token_set_ratio, 90),
            ):
                if best := process.extractOne(body, bodies, scorer=scorer, score_cutoff=least):
                    return new[best[2]]
        return neighbours[0] if len(neighbours) == len(dropped) == 1 else None

    return find


def _retire(arrival: Arrival, origin: str, successor: Item | None, plan: Plan) -> None:
    record = arrival.record
    fields = {"withdrawn": True, "imported_from": origins(record) or [origin]}
    plan.revise(record, fields, SUPERSEDED, successor, "superseded" if successor else "withdrawn")
    if successor:  # the weight and the tags that a person gave it pass on
        first, now = MEMORY.filled(arrival.fields), MEMORY.fields(record)
        if now["importance"] != MEMORY.defaults["importance"]:
            successor.fields["importance"] = now["importance"]
        automatic = {*clean_tags(_section(arrival.fields).split(" > ")), RULE_TAG} & {*first["tags"]}
        added = [tag for tag in now["tags"] if tag not in automatic]
        successor.fields["tags"] = clean_tags([*successor.fields["tags"], *added])
