"""The overview. All its figures are counts of what was recorded."""

from datetime import datetime

from toolcrib.interfaces.dashboard.derived import Json
from toolcrib.interfaces.dashboard.shapes import preview, previews, whole
from toolcrib.interfaces.dashboard.visit import Visit
from toolcrib.kinds.commitment import COMMITMENT
from toolcrib.kinds.error import ERROR, RECURRING, UNRESOLVED
from toolcrib.kinds.goal import GOAL, current_goal
from toolcrib.kinds.kind import ACTIVE
from toolcrib.kinds.lesson import LESSON
from toolcrib.server import approvals
from toolcrib.store import activity, listing, showings
from toolcrib.store.clock import now, parse_moment, stamp

_DAYS = 30
_SHOWN = 5
_COMMITMENTS = 500
_OPEN_ERRORS = 100


def overview(visit: Visit) -> Json:
    records, caller = visit.records, visit.caller
    goal = current_goal(records, caller)
    goals = [goal] if goal else listing.latest(records, GOAL.name, [ACTIVE], 1)
    commitments = previews(records, reversed(listing.latest(records, COMMITMENT.name, [ACTIVE], _COMMITMENTS)))
    due = [each for each in commitments if "due" in each["derived"]]
    errors = previews(records, listing.latest(records, ERROR.name, [UNRESOLVED, RECURRING], _OPEN_ERRORS))
    repeated = [each for each in errors if "repeats" in each["derived"]]
    lessons = previews(records, records.each(LESSON.name))
    first_day = datetime.fromisoformat(min(parse_moment(visit.text("since"), "since"), now()))
    changes = activity.latest_changes(records, _SHOWN)
    return {
        "goal": whole(records, goals[0]) if goals else None,
        "due": due[:_SHOWN],
        "due_count": len(due),
        "proposals": approvals.waiting(visit.runtime, caller, caller.project, _SHOWN),
        "recurring": sorted(repeated, key=lambda each: -each["derived"]["repeats"])[:_SHOWN],
        "walls": [each for each in lessons if "wall" in each["derived"]],
        "helped": sum(each["fields"].get("helped", 0) for each in lessons),
        "told": showings.totals(records, stamp(first_day)),
        "days": activity.by_day(records.reader, caller.project, first_day, _DAYS),
        "changes": [change | {"record": preview(records, change["record"])} for change in changes],
    }
