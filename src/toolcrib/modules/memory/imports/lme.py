"""lme's brain.json. Its vectors and strengths are left behind: both are worked out anew."""

from collections.abc import Callable
from typing import Any

from toolcrib.kinds.memory import DEFAULT_IMPORTANCE, memory_fields
from toolcrib.modules.memory.imports.batch import Batch, NoRecord, Unusable
from toolcrib.modules.memory.imports.entries import Entry, listed, plain_name

FORMAT = "lme"

About = dict[str, str]


def recognises(document: Any) -> bool:
    return isinstance(document, dict) and not {*_LISTS, "persons"}.isdisjoint(map(plain_name, document))


def read(document: dict[str, Any], name: str, batch: Batch) -> None:
    batch.is_global = True
    sections = _read_lists(document, name, batch, {})
    if messages := listed(sections.get("messages")):
        batch.skip(f"{name} messages", f"{len(messages)} chat messages are a transcript, not memories")
    persons = sections.get("persons") or {}
    if not isinstance(persons, dict):
        batch.skip(f"{name} persons", "it is not a JSON object")
        return
    for person, own in persons.items():
        with batch.entry(f"{name} persons"):
            about = {"person": Entry({"person": person}).text("person")}
            if not isinstance(own, dict):
                raise Unusable(f"'{about['person']}' is not a JSON object")
            _read_lists(own, f"{name} persons {about['person']}", batch, about)


def _read_lists(document: dict[str, Any], name: str, batch: Batch, about: About) -> dict[str, Any]:
    sections = {plain_name(key): value for key, value in document.items()}
    for section, read_entry in _LISTS.items():
        for number, value in enumerate(listed(sections.get(section)), 1):
            with batch.entry(f"{name} {section} #{number}"):
                read_entry(Entry(value), batch, about)
    return sections


def _episode(entry: Entry, batch: Batch, about: About) -> None:
    given = entry.number("importance")
    importance = DEFAULT_IMPORTANCE if given is None else min(max(given, 0), 10)
    fields = memory_fields(FORMAT, entry.texts("tags"), importance, about)
    batch.add("memory", entry.text("content", required=True), fields, entry.moment("createdAt"))


def _facet(entry: Entry, batch: Batch, about: About) -> None:
    tags = [entry.text("kind"), *([] if about else ["profile"])]
    fields = memory_fields(FORMAT, tags, metadata=about)
    batch.add("memory", entry.text("statement", required=True), fields, entry.moment("updatedAt"))


def _intention(entry: Entry, batch: Batch, about: About) -> None:
    intent = entry.text("intent", required=True)
    if (status := entry.text("status").lower()) not in ("", "pending"):
        raise NoRecord(f"the intention '{intent[:100]}' is already {status}")
    metadata = about | {"priority": entry.get("priority"), "context_clue": entry.text("contextClue")}
    batch.add("memory", intent, memory_fields(FORMAT, ["intention"], metadata=metadata), entry.moment("createdAt"))


_LISTS: dict[str, Callable[[Entry, Batch, About], None]] = {
    "episodic": _episode,
    "selffacets": _facet,
    "prospective": _intention,
}
