"""Links between memories, or decisions, that disagree. Only the newer holds the link, so either add can be undone."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from toolcrib.context import ReadContext
from toolcrib.kinds.decision import DECISION
from toolcrib.kinds.kind import ACTIVE, common_fields
from toolcrib.kinds.memory import MEMORY
from toolcrib.recall.query import Hit, Query
from toolcrib.store import links
from toolcrib.store.records import Record

_CANDIDATES = 10
_QUERY_CHARS = 1000
_MOST_CORRECTIONS = 5  # of a correction, and so on


class Corrected(NamedTuple):
    hits: list[Hit]
    contradictors: dict[str, list[Record]]  # those of every hit, by its UUID; most lists are empty


def contradicted_by_text(ctx: ReadContext, text: str) -> list[Record]:
    """The stored memories that this text seems to contradict, among its nearest by keywords."""
    from toolcrib.language.contradiction import claimed_words

    claimed = claimed_words(text)[:_QUERY_CHARS]
    nearest = _looked_up(ctx, lambda: ctx.recall.nearest(ctx.records, claimed, _CANDIDATES)) if claimed else []
    return [memory for memory in nearest if memory.status == ACTIVE and _disagree([memory.text], [text])]


def contradicted_decisions(ctx: ReadContext, title: str, decision: str) -> list[Record]:
    """The active decisions that a new one seems to contradict."""
    from toolcrib.language.contradiction import claimed_words

    claimed = claimed_words(f"{title}\n{decision}")[:_QUERY_CHARS]
    query = Query(claimed, [DECISION.name], _CANDIDATES, fuzzy_threshold=1.0, with_copies=True, keywords_only=True)

    def search() -> list[Record]:
        return [hit.record for hit in ctx.recall.search(ctx.records, query, lambda _: None)]

    nearest = _looked_up(ctx, search) if claimed else []
    return [each for each in nearest if each.status == ACTIVE and _disagree(_claims(each), [title, decision])]


def _looked_up(ctx: ReadContext, lookup: Callable[[], list[Record]]) -> list[Record]:
    if not ctx.has_met_a_job:
        return lookup()
    from toolcrib.knowledge.patience import in_time

    if (found := in_time(ctx, lookup)) is None:
        ctx.notice("It was not checked for contradictions, because the index is still taking in that job's records.")
    return found or []


def contradictors(ctx: ReadContext, records: Sequence[Record]) -> dict[str, list[Record]]:
    """By UUID, the live records that came later and still contradict each of these."""
    if not records:
        return {}
    by_uuid = {record.uuid: record for record in records}
    found: dict[str, list[Record]] = {}
    for newer in reversed(links.holders(ctx.records, "contradicts", by_uuid)):
        for uuid in dict.fromkeys(common_fields(newer)["contradicts"]):
            if uuid in by_uuid and still_contradicts(newer, by_uuid[uuid]):
                found.setdefault(uuid, []).append(newer)
    for older, newer in _unlinked_moves(ctx, [each for each in records if each.kind == MEMORY.name]):
        found.setdefault(older.uuid, []).append(newer)
    return found


def _unlinked_moves(ctx: ReadContext, memories: Sequence[Record]) -> Iterator[tuple[Record, Record]]:
    """A move away from what a memory names, where no link was made: by an import, or by an earlier release."""
    if not (memories and links.may_be_held(ctx.records, "left_behind")):
        return
    from toolcrib.language.reversals import keys_in, left_behind

    named = [keys_in(older.text[:_QUERY_CHARS]) for older in memories]
    found = MEMORY.linking(ctx.records, "left_behind", set[str]().union(*named), _CANDIDATES * len(memories))
    moves = [(newer, left_behind(newer.text)) for newer in found]
    for older, keys in zip(memories, named, strict=True):
        for newer in [newer for newer, left in moves if left & keys][:_CANDIDATES]:
            is_later = newer.seq > older.seq and newer.updated_at >= older.updated_at and newer.status == ACTIVE
            if is_later and older.uuid not in common_fields(newer)["contradicts"] and disagree(older, newer):
                yield older, newer


def contradicted(ctx: ReadContext, newer: Record) -> list[Record]:
    """The older records, still active, that this one contradicts."""
    older = ctx.records.by_uuid(common_fields(newer)["contradicts"]).values()
    return [each for each in older if each.status == ACTIVE and still_contradicts(newer, each)]


def still_contradicts(newer: Record, older: Record) -> bool:
    """A link is checked on reading, because either record may have been reworded since."""
    return newer.status == ACTIVE and older.uuid in common_fields(newer)["contradicts"] and disagree(older, newer)


def disagree(older: Record, newer: Record) -> bool:
    return _disagree(_claims(older), _claims(newer))


def with_corrections(ctx: ReadContext, hits: Sequence[Hit]) -> Corrected:
    """Before each hit goes the later record that contradicts it, which may share no word with the query."""
    ordered, moved = list(hits), list(hits)
    checked: dict[str, list[Record]] = {}
    for depth in range(_MOST_CORRECTIONS + 1):
        newer = contradictors(ctx, [hit.record for hit in moved])
        checked |= {hit.record.uuid: newer.get(hit.record.uuid, []) for hit in moved}
        if not newer or depth == _MOST_CORRECTIONS:
            break
        moved = _move_up(ordered, newer)
    return Corrected(ordered, checked)


def _move_up(ordered: list[Hit], newer: dict[str, list[Record]]) -> list[Hit]:
    """Puts each correction before what it corrects, and returns those that this added or moved."""
    moved = []
    for hit in [hit for hit in ordered if hit.record.uuid in newer]:
        for record in reversed(newer[hit.record.uuid]):
            places = {each.record.uuid: at for at, each in enumerate(ordered)}
            place, own_place = places[hit.record.uuid], places.get(record.uuid)
            if own_place is None or own_place > place:
                own = Hit(record, 0.0, record.text[:_QUERY_CHARS]) if own_place is None else ordered.pop(own_place)
                moved.append(replace(own, overruled_score=max(own.overruled_score, hit.effective_score)))
                ordered.insert(place, moved[-1])
    return moved


def _claims(record: Record) -> list[str]:
    """A decision's reasons and the options that it turned down are not what it claims."""
    if record.kind != DECISION.name:
        return [record.text]
    fields = DECISION.fields(record)
    return [fields["title"], fields["decision"]]


def _disagree(older: list[str], newer: list[str]) -> bool:
    from toolcrib.language.contradiction import contradict  # a hook seldom gets this far

    return any(contradict(ours, theirs) for ours, theirs in product(older, newer))
