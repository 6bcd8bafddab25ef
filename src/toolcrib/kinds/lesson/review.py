"""What a person may decide about a lesson. No tool offers these."""

from toolcrib.core.errors import ToolError
from toolcrib.kinds.lesson import LESSON, RETIRED, Lesson, Trial
from toolcrib.kinds.lesson.cures import Cure
from toolcrib.kinds.lesson.evidence import merged, status_of, worked
from toolcrib.kinds.lesson.safeguards import summary_of
from toolcrib.kinds.lesson.storing import amend, create
from toolcrib.store.changes import Change
from toolcrib.store.records import Record
from toolcrib.store.secrets import secret_kinds


def approve(change: Change, name: str) -> Record:
    """It is offered from now on, although it is risky, unproven or retired. It can still fade."""
    return _decide(change, name, change.scope.author)


def retire(change: Change, name: str) -> Record:
    """It is never offered, and never learned again."""
    return _decide(change, name, None)


def _decide(change: Change, name: str, approved_by: str | None) -> Record:
    record = change.get(name, LESSON.name)
    cure = Cure.from_fields(LESSON.fields(record)["cure"])
    fields: Lesson = {"approved_by": approved_by, "summary": summary_of(cure, approved_by)}
    status = status_of(cure, LESSON.filled({**record.fields, **fields})) if approved_by else RETIRED
    return LESSON.revise(change, record, fields, status=status)


def correct(change: Change, name: str, text: str) -> Record:
    """Retire a lesson in favour of one with other words, for the same failures."""
    record = change.get(name, LESSON.name)
    lesson = LESSON.fields(record)
    if secret_kinds(text):
        raise ToolError("invalid_arguments", "That holds a secret, which can't be stored. Name a variable instead.")
    wrong = Cure.from_fields(lesson["cure"])
    if (right := wrong.saying(text)) == wrong:
        raise ToolError("invalid_arguments", f"{record.id} says that already. To vouch for it, approve it.")
    retire(change, record.id)
    taught: dict[tuple[str, str], Trial] = {
        (trial["symptom"], trial["task"]): {**trial, "verdict": "taught", "at": change.at, "offered": False}
        for trial in lesson["trials"]
        if worked(trial)
    }
    known = next(iter(change.by_key(LESSON.name, right.key)), None) or create(change, right, change.scope.author)
    amend(change, known, {"trials": merged(LESSON.fields(known)["trials"], taught.values())})
    return approve(change, known.id)
