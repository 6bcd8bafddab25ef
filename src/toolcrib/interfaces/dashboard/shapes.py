"""A record as the page gets it. It is spelled as in an export, so one drawing serves a live store and a file."""

from collections.abc import Iterable

from toolcrib.core.text import shortened
from toolcrib.interfaces.dashboard.derived import Json, derived
from toolcrib.kinds import kind_of
from toolcrib.store.records import Record, Records

PAGE = 50
_PREVIEW_CHARS = 400


def whole(records: Records, record: Record) -> Json:
    return vars(record) | {"derived": derived(records, record)}


def preview(records: Records, record: Record) -> Json:
    """Enough for a row in a list."""
    fields = {
        name: shortened(value, _PREVIEW_CHARS) if isinstance(value, str) else value
        for name, value in record.fields.items()
        if name not in kind_of(record).bulky
    }
    return whole(records, record) | {"text": shortened(record.text, _PREVIEW_CHARS), "fields": fields}


def previews(records: Records, listed: Iterable[Record]) -> list[Json]:
    return [preview(records, each) for each in listed]
