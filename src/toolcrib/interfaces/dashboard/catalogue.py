"""What a list is filtered, searched and sorted by, for every record of a kind. It follows the store's writes."""

import threading
from functools import lru_cache
from typing import NamedTuple

from toolcrib.interfaces.dashboard.derived import marks
from toolcrib.kinds import kind_of
from toolcrib.kinds.kind import common_fields
from toolcrib.server.runtime import Runtime
from toolcrib.store import listing
from toolcrib.store.checkpoints import now_and_settled
from toolcrib.store.records import Record, Records

_KEPT_LISTS = 8


class Entry(NamedTuple):
    at: str
    seq: int
    id: str
    status: str
    facets: frozenset[tuple[str, str]]  # such as ("tags", "deploy")
    marks: tuple[str, ...]
    words: str


class _List(NamedTuple):
    revision: int
    entries: dict[int, Entry]


class Catalogue:
    """The first look at a kind reads all its records, and a later one only those written since."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._lists: dict[tuple[str, str, str], _List] = {}
        self._lock = threading.Lock()

    def knows(self, records: Records, kind: str) -> bool:
        return (records.scope.project, records.scope.author, kind) in self._lists

    def entries(self, records: Records, kind: str) -> list[Entry]:
        """The latest first."""
        key = (records.scope.project, records.scope.author, kind)
        with self._lock:
            known = self._followed(records, kind, self._lists.get(key) or _List(-1, {}))
            if len(known.entries) != sum(listing.counts(records, kind).values()):  # some were purged or moved
                known = self._followed(records, kind, _List(-1, {}))
            others = [each for each in self._lists.items() if each[0] != key]
            self._lists = dict([*others, (key, known)][-_KEPT_LISTS:])
            return sorted(known.entries.values(), reverse=True)

    def _followed(self, records: Records, kind: str, known: _List) -> _List:
        now, settled = now_and_settled(self._runtime.database)  # first, so that a write during this is read again
        if now.revision != known.revision:
            written = listing.written_since(records, kind, known.revision)
            known.entries.update((each.seq, _entry(each)) for each in written)
        return _List(settled.revision, known.entries)


def _entry(record: Record) -> Entry:
    kind = kind_of(record)
    fields = kind.fields(record)
    facets = {("author", record.author)}
    for name in kind.facets:
        values = held if isinstance(held := fields.get(name), list) else [held]
        facets |= {(name, str(value)) for value in values if value}
    words = " ".join([record.id, record.text, *map(str, common_fields(record)["tags"])]).lower()
    at = fields.get(kind.timeline) or record.updated_at
    return Entry(at, record.seq, record.id, record.status, _shared(frozenset(facets)), tuple(marks(record)), words)


@lru_cache(maxsize=4096)
def _shared(facets: frozenset[tuple[str, str]]) -> frozenset[tuple[str, str]]:
    """Most records have the same few, and one copy of them is enough."""
    return facets
