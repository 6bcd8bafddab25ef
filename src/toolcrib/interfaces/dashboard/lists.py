"""Lists of records: searched, filtered, counted and paged."""

import re
from collections import Counter

from toolcrib.core.errors import ToolError
from toolcrib.interfaces.dashboard.catalogue import Catalogue, Entry
from toolcrib.interfaces.dashboard.derived import Json
from toolcrib.interfaces.dashboard.shapes import PAGE, preview, previews
from toolcrib.interfaces.dashboard.visit import Visit
from toolcrib.kinds.session import SESSION
from toolcrib.knowledge.freshness import with_lost_files
from toolcrib.recall.service import RELEVANT
from toolcrib.server.curation import MOST_RECORDS
from toolcrib.server.dispatch import dispatch
from toolcrib.store.records import FORGOTTEN, Record

_RANKED = 200
_NEAREST = 5
_FACET_VALUES = 200
_IN_SIGHT_CHARS = 80
_NO_FOLDER = "This project has no folder on this machine, so its files could not be looked for."


def search(visit: Visit) -> Json:
    """The ids that an agent's search would rank, for `page_of_records`. It is one logged call."""
    kind, arguments = visit.text("kind"), {"query": visit.text("query"), "limit": _RANKED}
    if kind == SESSION.name:
        reply = dispatch(visit.runtime, "read_session_history", arguments, visit.caller, whole=True)
    else:
        reply = dispatch(visit.runtime, "read_memory_search", arguments | {"kinds": [kind]}, visit.caller, whole=True)
    if reply.is_error:
        raise ToolError(reply.body["error"], reply.body["message"])
    hits = reply.body["results"]
    return {
        "ranked": [hit["id"] for hit in hits if hit["score"] >= RELEVANT],
        "nearest": [hit["id"] for hit in hits[:_NEAREST]],
        "notices": reply.body.get("notices", []),
    }


def page_of_records(visit: Visit) -> Json:
    """Besides a page, what the tabs and menus need: the counts by status, and the values to filter by."""
    records, statuses, offset = visit.records, visit.texts("statuses"), visit.number("offset")
    found, is_nearest = _matching(visit, visit.runtime.shared(Catalogue).entries(records, visit.text("kind")))
    wanted = set(visit.named_texts("filters").items())
    in_tab = [each for each in found if (each.status in statuses if statuses else each.status != FORGOTTEN)]
    caveats = {}
    if (mark := visit.text("mark")) == "gone":
        context = visit.context()
        caveats = {record.seq: str(doubts) for record, doubts in with_lost_files(context)}
        in_tab = [each for each in in_tab if each.seq in caveats]
        notices = [*context.notices] if visit.caller.root else [_NO_FOLDER]
    else:
        in_tab, notices = [each for each in in_tab if not mark or mark in each.marks], []
    listed, passing = ([each for each in some if wanted <= each.facets] for some in (in_tab, found))
    if visit.asked.get("ids_only"):
        among = set(visit.texts("among", MOST_RECORDS))
        return {"ids": [each.id for each in listed if not among or each.id in among][:MOST_RECORDS]}
    page = records.by_seq(each.seq for each in listed[offset : offset + PAGE])
    rows: list[Json] = [
        preview(records, record) | {"caveat": caveats.get(record.seq), "excerpt": _excerpt(record, visit.text("query"))}
        for each in listed[offset : offset + PAGE]
        if (record := page.get(each.seq))
    ]
    return {
        "records": [row | {"due": row["derived"].get("due", False)} for row in rows],
        "total": len(listed),
        "counts": Counter(each.status for each in passing),
        "marks": Counter(mark for each in passing for mark in each.marks),
        "facets": _facets(in_tab),
        "is_nearest": is_nearest,
        "notices": notices,
    }


def lookup(visit: Visit) -> Json:
    """The live records with these ids, in their order."""
    ids = visit.texts("ids")
    found = {name: each for name, each in visit.records.by_id(ids).items() if each.status != FORGOTTEN}
    return {"records": previews(visit.records, (found[name] for name in ids if name in found))}


def _matching(visit: Visit, entries: list[Entry]) -> tuple[list[Entry], bool]:
    """The record that the query names, the ranked ones, and all that hold its words. Failing those, the nearest."""
    query = visit.text("query").strip().lower()
    if not query:
        return entries, False
    by_id, words = {each.id: each for each in entries}, query.split()
    literal = [each.id for each in entries if all(word in each.words for word in words)]
    matches = [name for name in dict.fromkeys([query, *visit.texts("ranked"), *literal]) if name in by_id]
    nearest = [] if matches else [name for name in visit.texts("nearest") if name in by_id]
    return [by_id[name] for name in matches or nearest], bool(nearest)


def _excerpt(record: Record, query: str) -> str:
    """Where the query's longest word stands, if that is further into the text than a row shows."""
    word = max(query.split(), key=len, default="")
    found = re.search(re.escape(word), record.text, re.IGNORECASE)
    if not found or found.start() < _IN_SIGHT_CHARS:
        return ""
    return "…" + " ".join(record.text[found.start() - 20 : found.end() + _IN_SIGHT_CHARS].split())


def _facets(entries: list[Entry]) -> dict[str, list[tuple[str, int]]]:
    """The commonest values of each, with their counts."""
    counted = Counter(facet for each in entries for facet in each.facets)
    facets: dict[str, list[tuple[str, int]]] = {}
    for (name, value), count in sorted(counted.items(), key=lambda each: (-each[1], each[0])):
        if len(values := facets.setdefault(name, [])) < _FACET_VALUES:
            values.append((value, count))
    return facets
