"""How the brief opens: where the last session stopped, or after compaction this session's own thread."""

from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import NamedTuple

from toolcrib.capture.live import unstored
from toolcrib.context import ReadContext
from toolcrib.core.events import Start
from toolcrib.core.text import some_of
from toolcrib.kinds.session import (
    SESSION,
    Failure,
    Session,
    Turn,
    flat,
    has_subject,
    latest_first,
    opening_turn,
    session_key,
    title,
)
from toolcrib.modules.session.notes import one_line
from toolcrib.store.clock import local_date, stamp
from toolcrib.store.places import checked_out
from toolcrib.store.records import Record

_LOOKED_AT = 12
_EARLIER = 2
_THREAD_TURNS = 4
_FILES = 8
_FAILURES = 3
_PROMPT_CHARS = 300
_CONCLUSION_CHARS = 600
_CLOSING_CHARS = 200
_MAY_BE_RUNNING = timedelta(minutes=10)


class _Known(NamedTuple):
    record: Record | None  # none while only its transcript has it
    fields: Session

    @property
    def label(self) -> str:
        day = str(local_date(self.fields["ended_at"]))
        return f"[{self.record.id}, {day}]" if self.record else f"[{day}]"


def handoff(ctx: ReadContext, session_id: str, start: Start, client: str = "") -> dict[str, list[str]]:
    """The sections' lines, by title."""
    if start.subagent:  # it has a task of its own
        return {}
    root, laptop = ctx.caller.root, ctx.caller.laptop
    branch = checked_out(root)[0] if root else laptop.branch if laptop else ""
    is_continued = client and start.reason != "new"  # then its own record may be far from the latest
    own_records = ctx.records.by_key(SESSION.name, session_key(client, session_id)) if is_continued else []
    known = _latest(ctx, branch, own_records)
    own = next((each for each in known if each.fields["session_id"] == session_id), None)
    if own and start.reason == "compacted":
        return {f"This session so far {own.label}": _thread(own.fields)}
    others = [each for each in known if each is not own and _is_telling(each.fields)]
    if own and start.reason == "resumed":  # it remembers all that came before
        others = [each for each in others if each.fields["ended_at"] > own.fields["ended_at"]]
    here = [each for each in others if not branch or each.fields["branch"] in (branch, "")]
    if not here:
        elsewhere = "None was on this branch. read_session_history finds those of the others."
        return {"Earlier sessions": [f"- {elsewhere}"]} if others and start.reason == "new" else {}
    last, *earlier = here
    where = f" on {one_line(branch, 80)}" if branch and last.fields["branch"] else ""
    lines = [f"- {each.label} {one_line(title(each.fields))}" for each in earlier[:_EARLIER]]
    if not _traces(last.fields):  # a question in between must not hide where the work stopped
        for index, each in enumerate(earlier[:_EARLIER]):
            if traces := _traces(each.fields):
                lines[index + 1 : index + 1] = [f"  {line}" for line in traces]
                break
    return {f"Last session{where} {last.label}": _ending(last.fields), "Before that": lines}


def _latest(ctx: ReadContext, branch: str, own_records: list[Record]) -> list[_Known]:
    records = list(islice(latest_first(ctx.records), _LOOKED_AT))
    if branch and sum(SESSION.fields(each)["branch"] == branch for each in records) <= _EARLIER:
        records += SESSION.linking(ctx.records, "branch", [branch], _LOOKED_AT)
    known = [*((each, SESSION.fields(each)) for each in records + own_records), *unstored(ctx)]
    by_id = {(fields["client"], fields["session_id"]): _Known(record, fields) for record, fields in known}
    return sorted(by_id.values(), key=lambda each: each.fields["ended_at"], reverse=True)


def _is_telling(fields: Session) -> bool:
    return bool(_traces(fields)) or any(has_subject(turn["prompt"]) for turn in fields["turns"])


def _ending(fields: Session) -> list[str]:
    turns = fields["turns"]
    if not turns:
        return _traces(fields)
    last, first = turns[-1], opening_turn(fields)
    # "Yes, do that" says nothing without the prompt before it.
    asked = next((turn for turn in reversed(turns) if has_subject(turn["prompt"])), last)
    lines = [f"- Began with: {_prompt(first)}"] if first and first is not asked and first is not last else []
    if asked["prompt"]:
        then = f" Then: {_prompt(last)}" if last is not asked else ""
        lines.append(f"- Last asked: {_prompt(asked)}{then}")
    if conclusion := last.get("conclusion"):
        label = "Stopped mid-turn, after saying" if last.get("unfinished") else "Ended with"
        lines.append(f"- {label}: {_both_ends(conclusion)}")
    else:
        lines.append("- Stopped before answering that.")
        answered = (turn["conclusion"] for turn in reversed(turns) if "conclusion" in turn)
        lines += [f"- The answer before: {_both_ends(said)}" for said in islice(answered, 1)]
    if last.get("unfinished") and fields["ended_at"] > stamp(datetime.now(UTC) - _MAY_BE_RUNNING):
        lines.append("- It was at work minutes ago, and may still be running.")
    return lines + _traces(fields)


def _thread(fields: Session) -> list[str]:
    turns, first = fields["turns"], opening_turn(fields)
    recent = turns[-_THREAD_TURNS:]
    lines = [f"- Began with: {_prompt(first)}"] if first and first not in recent else []
    for turn in recent:
        said = "" if turn.get("unfinished") else one_line(flat(turn.get("conclusion", ""), _CLOSING_CHARS))
        lines.append(f"- Asked: {_prompt(turn) or '(not seen)'}{f' → {said}' if said else ''}")
    return lines + _traces(fields)


def _traces(fields: Session) -> list[str]:
    edited = [f"- Edited: {one_line(some_of(fields['files'][::-1], _FILES), 600)}"] if fields["files"] else []
    by_error = {each["error"]: each for each in fields["failing"]}  # one failure may have been run in several ways
    return edited + [_failure(each, fields) for each in list(by_error.values())[::-1][:_FAILURES]]


def _failure(failure: Failure, fields: Session) -> str:
    label = (
        "Failed, and not run again after later edits"
        if failure["at"] < (fields["edited_at"] or "")
        else "Still failing"
    )
    return f"- {label}: `{one_line(failure['command'], 160)}` → {one_line(failure['error'], 200)}"


def _prompt(turn: Turn) -> str:
    return one_line(flat(turn["prompt"], _PROMPT_CHARS))


def _both_ends(conclusion: str) -> str:
    """A long answer's last sentences are often what is left to do."""
    whole = flat(conclusion, len(conclusion) + 1)
    if len(whole) > _CONCLUSION_CHARS:
        closing = whole[-_CLOSING_CHARS:]
        closing = closing.partition(". ")[2] or closing.partition(" ")[2]
        whole = f"{flat(whole, _CONCLUSION_CHARS - len(closing) - 1)} {closing}"
    return one_line(whole, _CONCLUSION_CHARS)
