"""What an import would do, worked out before anything is written."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from toolcrib.kinds import KINDS
from toolcrib.modules.memory.imports.batch import Item
from toolcrib.modules.memory.imports.origins import origins
from toolcrib.store.changes import Change
from toolcrib.store.records import Record


@dataclass
class _Revision:
    record: Record
    fields: dict[str, Any] = field(default_factory=dict)
    status: str | None = None
    successor: Item | None = None


@dataclass
class Plan:
    added: Counter[str] = field(default_factory=Counter)
    already_present: int = 0
    retired: Counter[str] = field(default_factory=Counter)  # superseded, withdrawn or updated
    files: set[str] = field(default_factory=set)  # those that brought something new
    _revisions: dict[str, _Revision] = field(default_factory=dict)

    def revise(
        self, record: Record, fields: dict[str, Any], status: str | None = None, successor: Item | None = None
    ) -> None:
        revision = self._revisions.setdefault(record.uuid, _Revision(record))
        revision.fields |= fields
        revision.status, revision.successor = status or revision.status, successor or revision.successor

    def origins(self, record: Record) -> list[str]:
        revision = self._revisions.get(record.uuid)
        return origins(record.fields | (revision.fields if revision else {}))

    def moves(self, record: Record) -> bool:
        return record.uuid in self._revisions and self._revisions[record.uuid].status is not None

    def write(self, change: Change) -> None:
        for each in self._revisions.values():
            link = {"superseded_by": each.successor.uuid} if each.successor else {}
            KINDS[each.record.kind].revise(change, each.record, each.fields | link, status=each.status)

    def counts(self) -> dict[str, int]:
        return {name: self.retired[name] for name in ("superseded", "withdrawn", "updated")}
