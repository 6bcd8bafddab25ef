"""Links between memories that disagree. Only the newer one holds the link, so either add can be undone."""

import threading
from collections import defaultdict
from collections.abc import Sequence

from toolcrib.context import ReadContext
from toolcrib.modules.memory.contradiction import claiming_sentences, contradict
from toolcrib.modules.memory.shape import ACTIVE
from toolcrib.store.database import Reader
from toolcrib.store.records import Record, decode_fields

_CANDIDATES = 10
_QUERY_CHARS = 1000


def contradicted_by_text(ctx: ReadContext, text: str) -> list[Record]:
    """The stored memories that this text seems to contradict, among its nearest by keywords."""
    claimed = " ".join(claiming_sentences(text))
    nearest = ctx.recall.nearest(ctx.records, claimed[:_QUERY_CHARS], _CANDIDATES) if claimed else []
    return [memory for memory in nearest if memory.status == ACTIVE and contradict(memory.text, text)]


def contradictors(ctx: ReadContext, memories: Sequence[Record]) -> dict[str, list[Record]]:
    """By UUID, the live memories that came later and still contradict each of these."""
    linked = ctx.shared(_Backlinks).to(ctx.records.reader, [memory.uuid for memory in memories])
    newer = ctx.records.by_seq({seq for seqs in linked.values() for seq in seqs})
    found = {
        memory.uuid: [
            other
            for seq in linked.get(memory.uuid, ())
            if (other := newer.get(seq))
            and other.status == ACTIVE
            and memory.uuid in other.fields.get("contradicts", ())
            and contradict(memory.text, other.text)
        ]
        for memory in memories
    }
    return {uuid: others for uuid, others in found.items() if others}


class _Backlinks:
    """Which records have ever linked to a memory. It only grows: a reader checks that a link still holds."""

    def __init__(self, _host: object) -> None:
        self._lock = threading.Lock()
        self._revision = 0
        self._sources: defaultdict[str, set[int]] = defaultdict(set)

    def to(self, database: Reader, uuids: Sequence[str]) -> dict[str, list[int]]:
        with self._lock:
            self._catch_up(database)
            return {uuid: sorted(self._sources[uuid]) for uuid in uuids if uuid in self._sources}

    def _catch_up(self, database: Reader) -> None:
        [(latest,)] = database.rows("SELECT COALESCE(MAX(revision), 0) FROM records")
        if latest <= self._revision:
            return
        for seq, fields in database.rows(
            "SELECT seq, fields FROM records WHERE revision > ? AND fields LIKE ?",
            (self._revision, '%"contradicts":["%'),
        ):
            for uuid in decode_fields(fields).get("contradicts", ()):
                self._sources[uuid].add(seq)
        self._revision = latest
