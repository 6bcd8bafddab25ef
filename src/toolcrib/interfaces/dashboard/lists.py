"""Lists of records: searched, filtered, counted and paged."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

from toolcrib.core.errors import ToolError
from toolcrib.interfaces.dashboard.derived import Json, marked
from toolcrib.interfaces.dashboard.shapes import PAGE, preview, previews
from toolcrib.interfaces.dashboard.visit import Visit
from toolcrib.kinds import KINDS
from toolcrib.kinds.session import SESSION
from toolcrib.knowledge.freshness import with_lost_files
from toolcrib.recall.service import RELEVANT
from toolcrib.server.curation import MOST_RECORDS
from toolcrib.server.dispatch import dispatch
from toolcrib.store import listing
from toolcrib.store.filtering import Group, Scan
from toolcrib.store.records import FORGOTTEN, Record

_GONE = "gone"  # the mark of a record whose files are gone
_SCANNED_AT_ONCE = 3000
_RANKED = 200
_NEAREST = 5
_FACET_VALUES = 200
_IN_SIGHT_CHARS = 80
_LEAD_CHARS = 20
_NO_FOLDER = "This project has no folder on this machine, so its files could not be looked for."

_Key = TypeVar("_Key")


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
    """Besides a page, what the tabs and menus need: the counts by status and mark, and the values to filter by."""
    offset = visit.number("offset")
    if visit.text("kind") not in KINDS:
        return {"records": [], "total": 0, "counts": {}, "facets": {}}
    if quick := _quick_page(visit):
        return quick
    listed = _List(visit)
    if visit.asked.get("ids_only"):
        selected = visit.texts("among", MOST_RECORDS)
        among = {each.seq for each in visit.records.by_id(selected).values()} if selected else None
        return {"ids": [name for _, name in listed.rows(MOST_RECORDS, among=among)]}
    seqs = [seq for seq, _ in listed.rows(PAGE, offset)]
    page = visit.records.by_seq(seqs)
    rows = [_row(visit, page[seq]) | {"caveat": listed.caveats.get(seq)} for seq in seqs if seq in page]
    return {"records": rows} | listed.summary()


class _List:
    """A kind's records, narrowed by a search, then by a tab, then by filters. For a set of seqs, None means all."""

    def __init__(self, visit: Visit) -> None:
        kind = self._kind = KINDS[visit.text("kind")]
        mark, statuses = visit.text("mark"), visit.texts("statuses")
        self._filters = set(visit.named_texts("filters").items())
        self._scan = Scan(visit.runtime.database, visit.records.scope, kind.name, kind.facets)
        found, self._ranked, self._is_nearest = _matching(visit, self._scan)
        self.caveats, self._notices = _lost_files(visit) if mark == _GONE else ({}, [])
        self._marked = {name: _within(seqs, found) for name, seqs in marked(visit.records, kind.name).items()}
        self._seqs = self._marked.get(mark, _within(set(self.caveats), found)) if mark else found
        self._found = self._scan.groups(found)
        groups = self._scan.groups(self._seqs) if mark else self._found
        self._in_tab = [each for each in groups if _is_among(each.status, statuses)]
        self._listed = self._passing(self._in_tab)

    def rows(self, limit: int, offset: int = 0, among: set[int] | None = None) -> list[tuple[int, str]]:
        """Seqs and ids: first those that the search ranked, in its order, and then the latest first."""
        seqs = self._seqs if among is None else _within(among, self._seqs)
        ranked = []
        if seqs and self._ranked:
            ranked = self._scan.latest(seqs.intersection(self._ranked), self._listed, "", len(self._ranked))
            ranked.sort(key=lambda row: self._ranked.index(row[0]))
            seqs = seqs.difference(self._ranked)
        rest = self._scan.latest(seqs, self._listed, self._kind.timeline, limit, max(0, offset - len(ranked)))
        return [*ranked[offset:], *rest][:limit]

    def summary(self) -> Json:
        marks = {name: self._passing(self._scan.groups(seqs)) for name, seqs in self._marked.items()}
        return {
            "total": sum(each.size for each in self._listed),
            "counts": _totals((each.status, each.size) for each in self._passing(self._found)),
            "marks": _totals((name, each.size) for name, groups in marks.items() for each in groups),
            "facets": _commonest(_totals((facet, each.size) for each in self._in_tab for facet in self._facets(each))),
            "is_nearest": self._is_nearest,
            "notices": self._notices,
        }

    def _passing(self, groups: list[Group]) -> list[Group]:
        return [each for each in groups if self._filters <= self._facets(each)] if self._filters else groups

    def _facets(self, group: Group) -> set[tuple[str, str]]:
        """Such as ("tags", "deploy")."""
        fields, facets = self._kind.filled(group.fields), {("author", group.author)}
        for name in self._kind.facets:
            values = held if isinstance(held := fields.get(name), list) else [held]
            facets |= {(name, str(value)) for value in values if value}
        return facets


def _quick_page(visit: Visit) -> Json | None:
    """A long, plain list is read from the store's index. Its filters take a scan, so the page asks for them apart."""
    records, kind, statuses = visit.records, visit.text("kind"), visit.texts("statuses")
    needs_scan = any(visit.asked.get(name) for name in ("mark", "query", "ids_only", "with_filters"))
    if needs_scan or visit.named_texts("filters") or KINDS[kind].timeline:
        return None
    counts = listing.counts(records, kind)
    if sum(counts.values()) <= _SCANNED_AT_ONCE:
        return None
    page = listing.latest(records, kind, statuses, PAGE, visit.number("offset"))
    total = sum(count for status, count in counts.items() if _is_among(status, statuses))
    rows = [_row(visit, each) for each in page]
    return {"records": rows, "total": total, "counts": counts, "facets": {}, "lacks_filters": True}


def _within(seqs: set[int], among: set[int] | None) -> set[int]:
    return seqs if among is None else seqs & among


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


def _matching(visit: Visit, scan: Scan) -> tuple[set[int] | None, list[int], bool]:
    """The record that the query names, the ranked ones, and all that hold its words. Failing those, the nearest.

    It gives them all, then those that have a rank, in order, and then whether they are only the nearest.
    """
    query = visit.text("query").strip().lower()
    if not query:
        return None, [], False

    def seqs_of(ids: list[str]) -> list[int]:
        found = {name: each.seq for name, each in visit.records.by_id(ids).items() if each.kind == visit.text("kind")}
        return [found[name] for name in ids if name in found]

    ranked = seqs_of([query, *visit.texts("ranked")])
    if matches := {*ranked, *scan.holding(query.split())}:
        return matches, ranked, False
    nearest = seqs_of(visit.texts("nearest"))
    return set(nearest), nearest, bool(nearest)


def _excerpt(record: Record, query: str) -> str:
    """Where the query's longest word stands, if that is further into the text than a row shows."""
    word = max(query.split(), key=len, default="")
    found = re.search(re.escape(word), record.text, re.IGNORECASE)
    if not found or found.start() < _IN_SIGHT_CHARS:
        return ""
    _, space, lead = record.text[found.start() - _LEAD_CHARS : found.start()].partition(" ")
    return "…" + " ".join(f"{lead if space else ''}{record.text[found.start() :][:_IN_SIGHT_CHARS]}".split())


def _totals(amounts: Iterable[tuple[_Key, int]]) -> Counter[_Key]:
    totals: Counter[_Key] = Counter()
    for key, amount in amounts:
        totals[key] += amount
    return totals


def _commonest(counted: Counter[tuple[str, str]]) -> dict[str, list[tuple[str, int]]]:
    """The commonest values of each facet, with their counts."""
    facets: dict[str, list[tuple[str, int]]] = {}
    for (name, value), count in sorted(counted.items(), key=lambda each: (-each[1], each[0])):
        if len(values := facets.setdefault(name, [])) < _FACET_VALUES:
            values.append((value, count))
    return facets
