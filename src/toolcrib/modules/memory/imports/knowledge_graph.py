"""The MCP reference server's graph. Each observation and each relation becomes a memory that names its entity."""

from collections.abc import Iterable
from typing import Any

from toolcrib.kinds.memory import TAG_CHARS, memory_fields
from toolcrib.modules.memory.imports.batch import Batch
from toolcrib.modules.memory.imports.entries import Entry, listed, plain_name

FORMAT = "server-memory"
_PARTS = ("entities", "relations")


def is_node(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    return not {"entitytype", "relationtype", "observations"}.isdisjoint(map(plain_name, value))


def recognises(document: Any) -> bool:
    """As one JSON value: a lone line, a list of the lines, or what `read_graph` returns."""
    return any(map(is_node, _nodes(document)))


def read(document: Any, name: str, batch: Batch) -> None:
    read_nodes(((f"{name} #{number}", node) for number, node in enumerate(_nodes(document), 1)), batch)


def read_nodes(nodes: Iterable[tuple[str, Any]], batch: Batch) -> None:
    for where, node in nodes:
        with batch.entry(where):
            entry = Entry(node)
            (_relation if entry.get("relationType") or entry.get("from") else _entity)(entry, batch)


def _nodes(document: Any) -> list[Any]:
    if isinstance(document, dict) and any(part in document for part in _PARTS):
        return [node for part in _PARTS for node in listed(document.get(part))]
    return listed(document)


def _entity(entry: Entry, batch: Batch) -> None:
    name, kind = entry.text("name", required=True), entry.text("entityType")
    label = f"{name} ({kind})" if kind else name
    fields = memory_fields(FORMAT, [name[:TAG_CHARS]], metadata={"entity": name, "entity_type": kind})
    where = batch.where
    observations = listed(entry.get("observations"))
    for number, value in enumerate(observations, 1):
        with batch.entry(f"{where} observation #{number}"):
            # Forks of the server keep an object with a date in place of the plain text.
            seen = Entry(value if isinstance(value, dict) else {"text": value})
            text = seen.text("content") or seen.text("observation") or seen.text("text", required=True)
            at = seen.moment("timestamp") or seen.moment("createdAt") or entry.moment("createdAt")
            batch.add("memory", f"{label}: {text}", fields, at)
    if not observations:
        batch.add("memory", label, fields, entry.moment("createdAt"))


def _relation(entry: Entry, batch: Batch) -> None:
    start, relation, end = (entry.text(name, required=True) for name in ("from", "relationType", "to"))
    metadata = {"from": start, "relation": relation, "to": end}
    fields = memory_fields(FORMAT, [start[:TAG_CHARS], end[:TAG_CHARS]], metadata=metadata)
    batch.add("memory", f"{start} {relation.replace('_', ' ')} {end}", fields, entry.moment("createdAt"))
