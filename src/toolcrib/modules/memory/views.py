"""Records as replies show them: short ids in place of UUIDs, and nothing empty."""

from collections.abc import Mapping
from typing import Any

from toolcrib.core.text import shortened
from toolcrib.kinds import kind_of
from toolcrib.kinds.fields import is_uuid
from toolcrib.store.records import GLOBAL, Record, Records

_PREVIEW_CHARS = 300


def preview(text: str) -> str:
    return shortened(text, _PREVIEW_CHARS)


def mention(record: Record) -> dict[str, Any]:
    return {"id": record.id, "text": preview(record.text)}


def full_view(records: Records, record: Record) -> dict[str, Any]:
    own = {
        "id": record.id,
        "kind": record.kind,
        "text": record.text,
        "status": record.status,
        "scope": "global" if record.project == GLOBAL else "project",
        "author": record.author,
        "created_at": record.created_at,
        "updated_at": record.updated_at,
    }
    if view := kind_of(record).view:
        return own | view(records, record)
    return own | {name: value for name, value in _linked(records, record, record.fields).items() if name not in own}


def history_view(records: Records, record: Record) -> list[dict[str, Any]]:
    """Each version, oldest first, with what it changed."""
    entries = []
    before: dict[str, Any] = {}
    kind = kind_of(record)
    left_to_view = kind.bulky if kind.view else ()
    for version in records.history(record):
        after = {name: value for name, value in version.fields.items() if name not in left_to_view}
        after |= {"text": version.text, "status": version.status}
        changed = {name: after.get(name) for name in after | before if after.get(name) != before.get(name)}
        if not before:
            changed = {name: value for name, value in changed.items() if value or value == 0}
        stamp = {"version": version.version, "change_id": version.change_id, "tool": version.tool}
        entries.append(_linked(records, record, changed) | stamp | {"author": version.author, "at": version.at})
        before = after
    return entries


def short_ids(records: Records, link: Any) -> Any:
    """For a UUID or a list of them. One whose record was purged, or is another project's, stays as it is."""
    if isinstance(link, list):
        return [short_ids(records, item) for item in link]
    found = records.find(link) if is_uuid(link) else None
    return found.id if found else link


def _linked(records: Records, record: Record, fields: Mapping[str, Any]) -> dict[str, Any]:
    """A link is a field, or a key of the items of one."""
    relations = {link.relation for link in kind_of(record).links if link.to == "record"}

    def shown(name: str, value: Any) -> Any:
        if name in relations:
            return short_ids(records, value)
        if isinstance(value, list):
            return [_linked(records, record, item) if isinstance(item, dict) else item for item in value]
        return value

    return {name: shown(name, value) for name, value in fields.items()}
