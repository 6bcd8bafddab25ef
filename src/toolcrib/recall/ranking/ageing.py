"""What time does to the order: use breaks near-ties, and a newer word comes before the one it replaces."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from math import log1p

from toolcrib.store.records import Record
from toolcrib.store.uses import Use

SUPERSEDED = "superseded"

_NEAR_TIE = 1.1  # the most that strength adds to a rank value; one more term of a short query adds about twice that
_USUAL_IMPORTANCE = 7
_HALF_LIFE_DAYS = 30
_WELL_USED = 6


def strength(record: Record, use: Use | None) -> float:
    """What a record's importance and use add to its rank value. Both also slow its fading."""
    importance = record.fields.get("importance")
    weight = (1 + min(max(importance, 0), 10) if isinstance(importance, int | float) else 1 + _USUAL_IMPORTANCE) / 11
    times, idle_days = 0, 0
    if use:
        times, idle_days = use.times, max((datetime.now(UTC) - datetime.fromisoformat(use.last)).days, 0)
    kept = 0.5 ** (idle_days / (_HALF_LIFE_DAYS * 2 * weight * (1 + log1p(times))))
    practice = min(log1p(times) / log1p(_WELL_USED), 1)
    return float(_NEAR_TIE * weight * (0.1 + kept * (0.2 + 0.7 * practice)))


def successor_of(record: Record) -> str | None:
    return record.fields.get("superseded_by") if record.status == SUPERSEDED else None


def overruling(records: Sequence[Record]) -> Mapping[str, list[str]]:
    """By UUID, those of these records that must come before it: its successor, and later contradictions."""
    above: dict[str, list[str]] = {record.uuid: [] for record in records}
    for record in records:
        if (successor := successor_of(record)) and successor in above:
            above[record.uuid].append(successor)
        if record.status != SUPERSEDED:
            for older in record.fields.get("contradicts", ()):
                if older in above:
                    above[older].append(record.uuid)
    return above
