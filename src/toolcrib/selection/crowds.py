"""How many records a hit had to beat, and so how likely it is to be a chance resemblance."""

from toolcrib.store import listing
from toolcrib.store.records import Record, Records

_BULK = 200  # records in one change


class Crowds:
    """Counts for one question. Each reads a bounded number of records, however large the store is."""

    def __init__(self, records: Records, most: int) -> None:
        """A crowd of more than `most` is as bad as any."""
        self._records, self._most = records, most
        self._sizes: dict[str, int] = {}
        self._apart: dict[str, int] = {}
        self._bulk: dict[int, bool] = {}

    def of_kind(self, kind: str) -> int:
        if kind not in self._sizes:
            self._sizes[kind] = listing.count_up_to(self._records, kind, self._most)
        return self._sizes[kind]

    def around(self, record: Record) -> int:
        """A large import is no part of the crowd of a note that was written apart from it, and so can't silence it."""
        kind = record.kind
        if self.of_kind(kind) < _BULK or self._is_from_bulk(record):
            return self.of_kind(kind)
        if kind not in self._apart:  # the best such hit's neighbours stand for the others'
            self._apart[kind] = listing.count_written_apart(self._records, record, _BULK, self._most)
        return self._apart[kind]

    def _is_from_bulk(self, record: Record) -> bool:
        if record.revision not in self._bulk:
            self._bulk[record.revision] = listing.is_from_bulk(self._records.reader, record, _BULK)
        return self._bulk[record.revision]
