"""What the page shows of the records. It is read straight from the store, so looking leaves no trace.

A record is sent as an export spells it, which lets the page draw a live store and a dropped file alike.
"""

from collections.abc import Iterable
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any

from toolcrib.interfaces.dashboard.visit import Visit
from toolcrib.kinds import KINDS, descriptions, kind_of
from toolcrib.kinds.commitment import COMMITMENT, is_due
from toolcrib.kinds.error import ERROR, RECURRING, UNRESOLVED, is_in_progress, times_seen
from toolcrib.kinds.goal import GOAL, current_goal
from toolcrib.kinds.kind import ACTIVE
from toolcrib.kinds.memory import MEMORY
from toolcrib.kinds.profile import PROFILE, standing_statements
from toolcrib.knowledge.conflicts import still_contradicts
from toolcrib.modules.memory.views import preview
from toolcrib.server import approvals
from toolcrib.store import activity, links, listing, signals, uses
from toolcrib.store.clock import now, parse_moment
from toolcrib.store.records import FORGOTTEN, Record, Records

Json = dict[str, Any]

_PAGE = 50
_DAYS = 30
_ON_OVERVIEW = 5
_OPEN_ERRORS_RANKED = 100
_VERSIONS = 50
_HOPS = 10
_PREVIEW_CHARS = 400


def pulse(visit: Visit) -> Json:
    return {"pulse": activity.pulse(visit.runtime.database)}


def state(visit: Visit) -> Json:
    """What frames every view. Without a project, it picks the one to start with."""
    runtime, database = visit.runtime, visit.runtime.database
    mark = pulse(visit)  # first, so that a write during this reading is noticed by the next look
    waiting = activity.waiting_by_project(database)
    names = {*listing.project_names(database), *waiting}
    project = visit.caller.project
    # A folder that is no repository, as in a container, is seldom the project that was meant.
    meant = visit.text("project") or runtime.settings.project or runtime.place.stamp
    if names and project not in names and not meant:
        last = activity.last_changed_project(database)
        project = last if last in names else min(names)
    records = Records(database, replace(visit.records.scope, project=project))
    return mark | {
        "project": project,
        "projects": [{"name": name, "waiting": waiting.get(name, 0)} for name in sorted(names | {project})],
        "kinds": descriptions(),
        "counts": {kind: listing.counts(records, kind) for kind in KINDS},
        "signals": [asdict(signal) for signal in signals.in_force(database, "")],
    }


def overview(visit: Visit) -> Json:
    records, caller = visit.records, visit.caller
    goal = current_goal(records, caller)
    goals = [goal] if goal else listing.latest(records, GOAL.name, [ACTIVE], 1)
    commitments = listing.latest(records, COMMITMENT.name, [ACTIVE], 10 * _PAGE)
    due = [each for each in reversed(commitments) if is_due(each, caller.session)]
    errors = listing.latest(records, ERROR.name, [UNRESOLVED, RECURRING], _OPEN_ERRORS_RANKED)
    repeated = sorted(
        (each for each in errors if times_seen(each) > 1 and not is_in_progress(each)), key=times_seen, reverse=True
    )
    first_day = datetime.fromisoformat(min(parse_moment(visit.text("since"), "since"), now()))
    changes = activity.latest_changes(records, _ON_OVERVIEW)
    return {
        "goal": _whole(goals[0]) if goals else None,
        "due": _previews(due[:_ON_OVERVIEW]),
        "due_count": len(due),
        "proposals": approvals.waiting(visit.runtime, caller, caller.project, _ON_OVERVIEW),
        "recurring": _previews(repeated[:_ON_OVERVIEW]),
        "days": activity.by_day(records.reader, caller.project, first_day, _DAYS),
        "changes": [change | {"record": _preview(change["record"])} for change in changes],
    }


def page_of_records(visit: Visit) -> Json:
    found = listing.latest(visit.records, visit.text("kind"), visit.texts("statuses"), _PAGE, visit.number("offset"))
    session = visit.caller.session
    return {
        "records": [_preview(each) | {"due": each.kind == COMMITMENT.name and is_due(each, session)} for each in found]
    }


def lookup(visit: Visit) -> Json:
    """The records that a search found, as they are now, in its order."""
    ids = visit.texts("ids")
    found = {name: each for name, each in visit.records.by_id(ids).items() if each.status != FORGOTTEN}
    return {"records": _previews(found[name] for name in ids if name in found)}


def record(visit: Visit) -> Json:
    """A record with its latest versions, and the records that it links to or that link to it."""
    records = visit.records
    shown = records.get(visit.text("id"), forgotten=True)
    # One version more than is shown, as the base of the oldest diff.
    history = records.history(shown, most=_VERSIONS + 1)
    undone = activity.undone_among(records.reader, [version.change_id for version in history])
    related = _related(records, shown)
    use = uses.of(records.reader, [shown.seq]).get(shown.seq)
    return {
        "record": _whole(shown),
        "history": [asdict(version) | {"undone": version.change_id in undone} for version in history],
        "related": _previews(related),
        "conflicts": [
            _conflict(newer, older)
            for other in related
            for newer, older in ((shown, other), (other, shown))
            if _clash(newer, older)
        ],
        "recalled": use.times if use else 0,
    }


def conflicts(visit: Visit) -> Json:
    """The latest pairs of live memories that still disagree."""
    records = visit.records
    holders = MEMORY.linking(records, "contradicts", None)
    pairs: list[Json] = []
    for newer in sorted(holders, key=lambda each: each.updated_at, reverse=True):
        linked = records.by_uuid(MEMORY.fields(newer)["contradicts"]).values()
        pairs += [_conflict(newer, older) for older in linked if _clash(newer, older)]
        if len(pairs) >= _PAGE:
            break
    return {"conflicts": pairs}


def profiles(visit: Visit) -> Json:
    """Each author's standing statements, the viewer's own first."""
    records = visit.records
    found = sorted(listing.latest(records, PROFILE.name, (), _PAGE), key=lambda each: each.key != visit.caller.author)
    return {
        "profiles": [
            {"id": each.id, "author": each.key, "statements": list(map(asdict, standing_statements(records, each)))}
            for each in found
        ]
    }


def _related(records: Records, shown: Record) -> list[Record]:
    """Its neighbours by any link, and the whole chain of what it replaced and what replaced it."""
    relations = {link.relation for link in kind_of(shown).links if link.to == "record"}
    inbound = {link.relation for kind in KINDS.values() for link in kind.links if link.to == "record"}
    related = _targets(records, shown, relations)
    for relation in sorted(inbound):
        related += links.holders(records, relation, [shown.uuid], limit=_PAGE)
    earlier, later = [shown], [shown]
    for _ in range(_HOPS):
        earlier = links.holders(records, "superseded_by", [each.uuid for each in earlier])
        later = [each for one in later for each in _targets(records, one, {"superseded_by", "merged_into"})]
        related += earlier + later
    return list({each.uuid: each for each in related}.values())


def _targets(records: Records, holder: Record, relations: set[str]) -> list[Record]:
    held = [link.targets(holder.fields) for link in kind_of(holder).links if link.relation in relations]
    return list(records.by_uuid(sorted(set().union(*held))).values())


def _clash(newer: Record, older: Record) -> bool:
    return older.status == ACTIVE and still_contradicts(newer, older)


def _conflict(newer: Record, older: Record) -> Json:
    return {"newer": _preview(newer), "older": _preview(older)}


def _whole(shown: Record) -> Json:
    return dict(vars(shown))


def _preview(shown: Record) -> Json:
    """Enough for a row in a list."""
    fields = {
        name: preview(value, _PREVIEW_CHARS) if isinstance(value, str) else value
        for name, value in shown.fields.items()
        if name not in kind_of(shown).bulky
    }
    return _whole(shown) | {"text": preview(shown.text, _PREVIEW_CHARS), "fields": fields}


def _previews(records: Iterable[Record]) -> list[Json]:
    return [_preview(each) for each in records]
