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
from toolcrib.store import listing
from toolcrib.store.records import FORGOTTEN, Record

_GONE = "gone"  # the mark of a record whose files are gone
_READ_AT_ONCE = 3000
_RANKED = 200
_NEAREST = 5
_FACET_VALUES = 200
_IN_SIGHT_CHARS = 80
_LEAD_CHARS = 20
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
    records, kind, statuses = visit.records, visit.text("kind"), visit.texts("statuses")
    catalogue, wanted = visit.runtime.shared(Catalogue), set(visit.named_texts("filters").items())
    mark, offset = visit.text("mark"), visit.number("offset")
    is_plain = not (wanted or mark or visit.text("query") or visit.asked.get("ids_only"))
    if is_plain and not catalogue.knows(records, kind) and (quick := _quick_page(visit)):
        return quick
    found, is_nearest = _matching(visit, catalogue.entries(records, kind))
    caveats, notices = _lost_files(visit) if mark == _GONE else ({}, [])
    in_tab = [
        each
        for each in found
        if _is_among(each.status, statuses) and (not mark or mark in each.marks or each.seq in caveats)
    ]
    listed, passing = ([each for each in some if wanted <= each.facets] for some in (in_tab, found))
    if visit.asked.get("ids_only"):
        among = set(visit.texts("among", MOST_RECORDS))
        return {"ids": [each.id for each in listed if not among or each.id in among][:MOST_RECORDS]}
    seqs = [each.seq for each in listed[offset : offset + PAGE]]
    page = records.by_seq(seqs)
    return {
        "records": [_row(visit, page[seq]) | {"caveat": caveats.get(seq)} for seq in seqs if seq in page],
        "total": len(listed),
        "counts": Counter(each.status for each in passing),
        "marks": Counter(mark for each in passing for mark in each.marks),
        "facets": _facets(in_tab),
        "is_nearest": is_nearest,
        "notices": notices,
    }


def _quick_page(visit: Visit) -> Json | None:
    """A long list is shown from the store's index, without its filters, until the catalogue has read it."""
    records, kind, statuses = visit.records, visit.text("kind"), visit.texts("statuses")
    counts = listing.counts(records, kind)
    if sum(counts.values()) <= _READ_AT_ONCE:
        return None
    page = listing.latest(records, kind, statuses, PAGE, visit.number("offset"))
    total = sum(count for status, count in counts.items() if _is_among(status, statuses))
    rows = [_row(visit, each) for each in page]
    return {"records": rows, "total": total, "counts": counts, "facets": {}, "lacks_filters": True}


def _is_among(status: str, statuses: list[str]) -> bool:
    return status in statuses if statuses else status != FORGOTTEN


def _lost_files(visit: Visit) -> tuple[dict[int, str], list[str]]:
    """What each record has lost, and the notices on that check."""
    context = visit.context()
    caveats = {record.seq: str(doubts) for record, doubts in with_lost_files(context)}
    return caveats, [*context.notices] if visit.caller.root else [_NO_FOLDER]


def _row(visit: Visit, record: Record) -> Json:
    row = preview(visit.records, record)
    return row | {"due": row["derived"].get("due", False), "excerpt": _excerpt(record, visit.text("query"))}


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
    _, space, lead = record.text[found.start() - _LEAD_CHARS : found.start()].partition(" ")
    return "…" + " ".join(f"{lead if space else ''}{record.text[found.start() :][:_IN_SIGHT_CHARS]}".split())


def _facets(entries: list[Entry]) -> dict[str, list[tuple[str, int]]]:
    """The commonest values of each, with their counts."""
    counted = Counter(facet for each in entries for facet in each.facets)
    facets: dict[str, list[tuple[str, int]]] = {}
    for (name, value), count in sorted(counted.items(), key=lambda each: (-each[1], each[0])):
        if len(values := facets.setdefault(name, [])) < _FACET_VALUES:
            values.append((value, count))
    return facets
