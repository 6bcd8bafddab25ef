"""What frames every view: the projects, the kinds and their counts, and the halts."""

from dataclasses import asdict, replace

from toolcrib.interfaces.dashboard.derived import Json
from toolcrib.interfaces.dashboard.visit import Visit
from toolcrib.kinds import KINDS, descriptions
from toolcrib.store import activity, jobs, listing, signals
from toolcrib.store.projects import checkouts, current_name
from toolcrib.store.records import Records


def pulse(visit: Visit) -> Json:
    """The page asks this before it draws and every two seconds, so this is where a dead job is rolled back."""
    database, project = visit.runtime.database, visit.caller.project
    notices = jobs.recover(database, project)
    jobs.recover(database)  # other projects' too, of which this one need not be told
    is_partial = any(current_name(database, owner) == project for _, owner in jobs.unfinished(database))
    return {"pulse": activity.pulse(database), "unfinished" if is_partial else "rolled_back": notices}


def state(visit: Visit) -> Json:
    """Without a project, or with one that nothing knows, it picks the one to start with."""
    runtime, database = visit.runtime, visit.runtime.database
    mark = pulse(visit)  # first, so that a write during this reading is noticed by the next look
    waiting, called = activity.waiting_by_project(database), activity.last_calls(database)
    names = {*listing.project_names(database), *waiting, *called}
    project, asked = visit.caller.project, visit.text("project")
    is_unknown = project not in (*names, visit.own_project) and not checkouts(visit.records)
    if is_unknown:
        project = visit.own_project
    # A folder that is no repository, as in a container, is seldom the project that was meant.
    meant = (asked and not is_unknown) or runtime.settings.project or runtime.place.stamp
    if names and project not in names and not meant:
        last = activity.last_changed_project(database)
        project = last if last in names else min(names)
    records = Records(database, replace(visit.records.scope, project=project))
    return mark | {
        "project": project,
        "unknown_project": asked if is_unknown else "",
        "author": visit.caller.author,
        "projects": [{"name": name, "waiting": waiting.get(name, 0)} for name in sorted(names | {project})],
        "last_calls": called,
        "kinds": descriptions(),
        "counts": {kind: listing.counts(records, kind) for kind in KINDS},
        "signals": [asdict(signal) for signal in signals.in_force(database, "")],
    }
