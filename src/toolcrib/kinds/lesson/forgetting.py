"""Takes a forgotten or purged session's evidence out of the lessons, and puts it back after an undo."""

from collections.abc import Sequence

from toolcrib.kinds.lesson import LESSON, RETIRED, Lesson
from toolcrib.kinds.lesson.cures import Cure
from toolcrib.kinds.lesson.evidence import merged, worked
from toolcrib.kinds.lesson.storing import amend, create
from toolcrib.kinds.session import session_ids
from toolcrib.store.changes import Change
from toolcrib.store.records import FORGOTTEN, Record


def follow_sessions(change: Change, records: Sequence[Record], erasing: bool) -> list[Record]:
    """Returns the lessons that must be erased along with the records."""
    gone = session_ids(record for record in records if erasing or record.status == FORGOTTEN)
    back = session_ids(records) - gone
    if not (gone or back):
        return []
    if erasing:
        doomed = {record.seq for record in records}
        lessons = list(change.each(LESSON.name, (*LESSON.statuses, FORGOTTEN)))
        return [lesson for lesson in lessons if lesson.seq not in doomed and _purge(change, lesson, gone)]
    for lesson in list(change.each(LESSON.name)):
        _withdraw(change, lesson, gone, back)
    return []


def _withdraw(change: Change, record: Record, gone: set[str], back: set[str]) -> None:
    lesson = LESSON.fields(record)
    leaving = [trial for trial in lesson["trials"] if trial["session"] in gone]
    returning = [trial for trial in lesson["withdrawn"] if trial["session"] in back]
    if leaving or returning:
        trials = merged([trial for trial in lesson["trials"] if trial not in leaving], returning)
        withdrawn = [trial for trial in lesson["withdrawn"] if trial not in returning] + leaving
        record = amend(change, record, {"trials": trials, "withdrawn": withdrawn})
        if not any(map(worked, trials)):  # the cure's own words came from those sessions
            LESSON.revise(change, record, {}, status=FORGOTTEN)


def _purge(change: Change, record: Record, gone: set[str]) -> bool:
    """Whether the record must go. What other sessions showed is kept, under a new id if its history quotes these."""
    lesson = LESSON.fields(record)
    kept: Lesson = {
        "trials": [trial for trial in lesson["trials"] if trial["session"] not in gone],
        "withdrawn": [trial for trial in lesson["withdrawn"] if trial["session"] not in gone],
        "passes": [each for each in lesson["passes"] if each["session"] not in gone],
    }
    is_in_history = any(_quotes(LESSON.filled(version.fields), gone) for version in change.history(record, first=0))
    if not is_in_history and not _quotes(lesson, gone):
        return False
    if record.status == FORGOTTEN or not any(map(worked, kept["trials"])):
        return True
    if is_in_history:
        was_retired = record.status == RETIRED
        record = create(change, Cure.from_fields(lesson["cure"]), lesson["approved_by"])
        record = LESSON.revise(change, record, {}, status=RETIRED) if was_retired else record
    amend(change, record, {**kept, "helped": lesson["helped"]})
    return is_in_history


def _quotes(lesson: Lesson, sessions: set[str]) -> bool:
    quoted = {trial["session"] for trial in (*lesson["trials"], *lesson["withdrawn"])}
    return not sessions.isdisjoint(quoted | {each["session"] for each in lesson["passes"]})
