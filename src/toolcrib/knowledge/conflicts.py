"""Links between memories that disagree. Only the newer one holds the link, so either add can be undone."""

from collections.abc import Sequence

from toolcrib.context import ReadContext
from toolcrib.kinds.kind import ACTIVE, common_fields
from toolcrib.kinds.memory import MEMORY
from toolcrib.language.contradiction import claiming_sentences, contradict
from toolcrib.store.records import Record

_CANDIDATES = 10
_QUERY_CHARS = 1000


def contradicted_by_text(ctx: ReadContext, text: str) -> list[Record]:
    """The stored memories that this text seems to contradict, among its nearest by keywords."""
    claimed = " ".join(claiming_sentences(text))
    nearest = ctx.recall.nearest(ctx.records, claimed[:_QUERY_CHARS], _CANDIDATES) if claimed else []
    return [memory for memory in nearest if memory.status == ACTIVE and contradict(memory.text, text)]


def contradictors(ctx: ReadContext, memories: Sequence[Record]) -> dict[str, list[Record]]:
    """By UUID, the live memories that came later and still contradict each of these."""
    by_uuid = {memory.uuid: memory for memory in memories}
    found: dict[str, list[Record]] = {}
    for newer in reversed(MEMORY.linking(ctx.records, "contradicts", by_uuid)):
        for uuid in dict.fromkeys(MEMORY.fields(newer)["contradicts"]):
            if uuid in by_uuid and still_contradicts(newer, by_uuid[uuid]):
                found.setdefault(uuid, []).append(newer)
    return found


def still_contradicts(newer: Record, older: Record) -> bool:
    """A link is checked on reading, because either memory may have been reworded since."""
    is_linked = newer.status == ACTIVE and older.uuid in common_fields(newer)["contradicts"]
    return is_linked and contradict(older.text, newer.text)
