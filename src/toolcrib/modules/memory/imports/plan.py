"""What an import would do, worked out before anything is written."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from toolcrib.kinds import KINDS
from toolcrib.modules.memory.imports.batch import Batch, Item
from toolcrib.modules.memory.imports.origins import origins
from toolcrib.store.jobs import Job
from toolcrib.store.records import Record


@dataclass
class _Revision:
    record: Record
    fields: dict[str, Any] = field(default_factory=dict)
    status: str | None = None
    successor: Item | None = None
    counted_as: list[str] = field(default_factory=list)


@dataclass
class Plan:
    added: Counter[str] = field(default_factory=Counter)
    already_present: int = 0
    fresh: list[Item] = field(default_factory=list)  # those that need a new record
    files: set[str] = field(default_factory=set)  # those that brought something new
    _revisions: dict[str, _Revision] = field(default_factory=dict)

    def revise(
        self,
        record: Record,
        fields: dict[str, Any],
        status: str | None = None,
        successor: Item | None = None,
        counted_as: str = "",
    ) -> None:
        """`counted_as` is superseded, withdrawn, updated or added."""
        revision = self._revisions.setdefault(record.uuid, _Revision(record))
        revision.fields |= fields
        revision.counted_as.append(counted_as)
        self.added.update([record.kind] * (counted_as == "added"))
        revision.status, revision.successor = status or revision.status, successor or revision.successor

    def origins(self, record: Record) -> list[str]:
        revision = self._revisions.get(record.uuid)
        return origins(record.fields | (revision.fields if revision else {}))

    def moves(self, record: Record) -> bool:
        return record.uuid in self._revisions and self._revisions[record.uuid].status is not None

    def size(self) -> int:
        return len(self.fresh) + len(self._revisions)

    def write_revisions(self, job: Job, batch: Batch) -> None:
        """A record that somebody has written since the plan was made stays as they left it."""
        for change, chunk in job.chunks(list(self._revisions.values())):
            current = change.by_seq(each.record.seq for each in chunk)
            for each in chunk:
                planned, now = each.record, current.get(each.record.seq)
                if now and (now.version, now.fields) == (planned.version, planned.fields):
                    link = {"superseded_by": each.successor.uuid} if each.successor else {}
                    KINDS[now.kind].revise(change, now, each.fields | link, status=each.status)
                else:
                    batch.skip(planned.id, "it was changed during the import, and was left as it is")
                    self.added -= Counter({planned.kind: each.counted_as.count("added")})
                    del self._revisions[planned.uuid]

    def counts(self) -> dict[str, int]:
        counted = Counter(name for each in self._revisions.values() for name in each.counted_as)
        return {name: counted[name] for name in ("superseded", "withdrawn", "updated")}
