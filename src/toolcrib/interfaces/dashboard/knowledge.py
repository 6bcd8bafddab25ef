"""One record with all that surrounds it. It is read straight from the store, so looking leaves no trace."""

from dataclasses import asdict

from toolcrib.clients import NAMES
from toolcrib.interfaces.dashboard.derived import Json, derived
from toolcrib.interfaces.dashboard.shapes import PAGE, previews, whole
from toolcrib.interfaces.dashboard.visit import Visit
from toolcrib.kinds import KINDS, kind_of
from toolcrib.kinds.memory import MEMORY
from toolcrib.kinds.profile import PROFILE
from toolcrib.kinds.session import SESSION, session_key
from toolcrib.knowledge.freshness import doubts
from toolcrib.store import activity, links, listing, showings, uses
from toolcrib.store.records import FORGOTTEN, Record, Records

_HOPS = 10
_MOST_VERSIONS = 100_000


def record(visit: Visit) -> Json:
    """A record with its latest versions, and the records that it links to or that link to it."""
    records = visit.records
    shown = records.get(visit.text("id"), forgotten=True)
    # One version more than is shown, as the base of the oldest diff.
    most = min(visit.number("versions") or PAGE, _MOST_VERSIONS)
    history = records.history(shown, most=most + 1)
    change_ids = [version.change_id for version in history]
    undone, sizes = activity.undone_among(records.reader, change_ids), activity.sizes_of(records.reader, change_ids)
    kind, related = kind_of(shown), _related(records, shown)
    use = uses.of(records.reader, [shown.seq]).get(shown.seq)
    pairs = [pair for newer in (shown, *related) for pair in _conflicts(records, newer)]
    return {
        "record": whole(records, shown),
        "history": [
            asdict(version) | {"undone": version.change_id in undone, "record_count": sizes[version.change_id]}
            for version in history
        ],
        "has_earlier": len(history) > most,
        "related": previews(records, related),
        "conflicts": [pair for pair in pairs if shown.uuid in (pair["newer"]["uuid"], pair["older"]["uuid"])],
        "caveat": str(doubts(visit.context(), shown)) if kind.on_branch and kind.is_current(shown) else "",
        "recalled": use.times if use else 0,
    } | (_told(records, shown) if shown.kind == SESSION.name else {})


def conflicts(visit: Visit) -> Json:
    """The latest pairs of live memories that still disagree."""
    records = visit.records
    pairs: list[Json] = []
    for newer in sorted(MEMORY.linking(records, "contradicts", None), key=lambda each: each.updated_at, reverse=True):
        pairs += _conflicts(records, newer)
        if len(pairs) >= PAGE:
            break
    return {"conflicts": pairs}


def profiles(visit: Visit) -> Json:
    """Each author's standing statements, the viewer's own first."""
    records = visit.records
    found = sorted(listing.latest(records, PROFILE.name, (), PAGE), key=lambda each: each.key != visit.caller.author)
    return {
        "profiles": [
            {"id": each.id, "author": each.key, "statements": derived(records, each).get("statements", [])}
            for each in found
        ]
    }


def _told(records: Records, session: Record) -> Json:
    """What the hooks showed a session, and those records as they are now."""
    told = showings.of_session(records, SESSION.fields(session)["session_id"])
    shown = records.by_id({name for each in told for name in each.reasons}).values()
    return {"told": [each._asdict() for each in told], "told_records": previews(records, shown)}


def _conflicts(records: Records, newer: Record) -> list[Json]:
    """Whole, since two long texts may differ only near the end."""
    older = records.by_uuid(derived(records, newer).get("contradicts", ()))
    return [{"newer": whole(records, newer), "older": whole(records, each)} for each in older.values()]


def _related(records: Records, shown: Record) -> list[Record]:
    """Its neighbours by any link, the sessions that it cites, and the whole chain of what replaced what."""
    relations = {link.relation for link in kind_of(shown).links if link.to == "record"}
    inbound = {link.relation for kind in KINDS.values() for link in kind.links if link.to == "record"}
    related = _targets(records, shown, relations)
    for relation in sorted(inbound):
        related += links.holders(records, relation, [shown.uuid], limit=PAGE)
    earlier, later = [shown], [shown]
    for _ in range(_HOPS):
        earlier = links.holders(records, "superseded_by", [each.uuid for each in earlier])
        later = [each for one in later for each in _targets(records, one, {"superseded_by", "merged_into"})]
        related += earlier + later
    keys = [session_key(client, name) for name in derived(records, shown).get("sessions", ()) for client in NAMES]
    related += [each for each in listing.with_keys(records, SESSION.name, keys) if each.status != FORGOTTEN]
    return list({each.uuid: each for each in related if each.uuid != shown.uuid}.values())


def _targets(records: Records, holder: Record, relations: set[str]) -> list[Record]:
    held = [link.targets(holder.fields) for link in kind_of(holder).links if link.relation in relations]
    return list(records.by_uuid(sorted(set().union(*held))).values())
