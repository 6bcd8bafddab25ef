"""What the page shows of a record that none of its fields holds.

It is worked out here by each kind's own code, for the live page and for an export alike, so the page knows no rule.
"""

from collections.abc import Callable
from typing import Any

from toolcrib.clients import resume_command
from toolcrib.kinds import kind_of, session
from toolcrib.kinds.commitment import COMMITMENT, is_due
from toolcrib.kinds.decision import DECISION
from toolcrib.kinds.error import ERROR, RECURRING, UNRESOLVED, is_in_progress, times_seen
from toolcrib.kinds.goal import GOAL, pct_complete
from toolcrib.kinds.kind import ACTIVE, common_fields
from toolcrib.kinds.lesson import LESSON, RETIRED
from toolcrib.kinds.lesson.cures import ANY_PROGRAM, Cure
from toolcrib.kinds.lesson.reports import commonest_symptom, report
from toolcrib.kinds.memory import MEMORY, is_stated
from toolcrib.kinds.profile import PROFILE, standing_statements
from toolcrib.knowledge.conflicts import still_contradicts
from toolcrib.store import links
from toolcrib.store.database import Reader
from toolcrib.store.records import FORGOTTEN, Record, Records, Scope

Json = dict[str, Any]

_RULE = next(link for link in MEMORY.links if link.relation == "rule")


def derived(records: Records, record: Record) -> Json:
    """Empty values are left out."""
    found = _BY_KIND[record.kind](records, record) if record.kind in _BY_KIND else {}
    # The page finds any other link in the field that its kind declares.
    computed = [link for link in kind_of(record).links if link.to == "record" and link.read]
    found["links"] = sorted({target for link in computed for target in link.targets(record.fields)})
    return {name: value for name, value in found.items() if value}


def with_derived(reader: Reader, entry: Json) -> Json:
    """A line of an export. An import ignores the key that this adds."""
    if "history" not in entry:
        return entry | {"derived": True}  # the header
    stored = {name: value for name, value in entry.items() if name in Record.__annotations__}
    record = Record(seq=0, version=0, revision=0, **stored)
    made_in = next((version["change"]["project"] for version in entry["history"]), "")
    found = derived(Records(reader, Scope(record.project or made_in, record.author, "")), record)
    return entry | {"derived": found} if found else entry


def marks(record: Record) -> list[str]:
    """The tabs, besides that of its status, on which a record is listed."""
    is_rule = record.kind == MEMORY.name and record.status == ACTIVE and _RULE.targets(record.fields, record.text)
    return ["rule"] if is_rule else []


def marked(records: Records, kind: str) -> dict[str, set[int]]:
    """The seqs of a kind's records that have each of those marks."""
    return {"rule": {each.seq for each in links.holders(records, _RULE.relation, None, [kind]) if marks(each)}}


def _contradicted(records: Records, newer: Record) -> Json:
    linked = records.by_uuid(common_fields(newer)["contradicts"]).values()
    return {"contradicts": [each.uuid for each in linked if each.status == ACTIVE and still_contradicts(newer, each)]}


def _memory(records: Records, memory: Record) -> Json:
    return _contradicted(records, memory) | {"marks": marks(memory), "stated": is_stated(memory)}


def _error(_: Records, error: Record) -> Json:
    is_open = error.status in (UNRESOLVED, RECURRING) and not is_in_progress(error)
    return {"in_progress": is_in_progress(error), "repeats": is_open and times_seen(error) > 1 and times_seen(error)}


def _commitment(_: Records, commitment: Record) -> Json:
    """As a new session sees it. The dashboard's own is no agent's."""
    return {"due": is_due(commitment, session="")}


def _profile(records: Records, profile: Record) -> Json:
    return {"statements": [vars(each) for each in standing_statements(records, profile)]}


def _session(_: Records, record: Record) -> Json:
    fields = session.SESSION.fields(record)
    return {
        "title": session.title(fields, 200),
        "outcome": session.outcome(fields, 200),
        "turns": len(fields["turns"]) + fields["omitted_turns"],
        "resume": resume_command(fields["client"], fields["session_id"]),
    }


def _lesson(_: Records, record: Record) -> Json:
    lesson, told = LESSON.fields(record), report(record)
    cure, symptom = Cure.from_fields(lesson["cure"]), commonest_symptom(lesson["trials"])
    before, after = _commands(cure)
    is_wall = symptom and cure.type != "routine" and record.status not in (RETIRED, FORGOTTEN)
    sessions = sorted({trial["session"] for trial in lesson["trials"]})
    return {name: told[name] for name in ("type", "symptoms", "worked", "failed", "risks")} | {
        "title": told["lesson"],
        "before": before,
        "after": after,
        "words": " ".join(cure.new).removesuffix(" &&"),
        "wall": is_wall and {"symptom": symptom, "sessions": len(sessions)},
        "sessions": sessions,
    }


def _commands(cure: Cure) -> tuple[str, str]:
    """A command without the cure and with it. A lesson keeps only the words that matter, so `…` stands for the rest."""
    old, new = " ".join(cure.old), " ".join(cure.new)
    task = "" if cure.task in (ANY_PROGRAM, "cd") else cure.task
    before, after = {
        "program": (f"{old} …", f"{new} …"),
        "arguments": (f"{task} … {old}", f"{task} … {new}"),
        "quoting": (f"{task} …", f"{task} {new}…{new}"),
        "folder": (f"{old and f'cd {old} &&'} {task} …", f"{new and f'cd {new} &&'} {task} …"),
        "routine": ("", new),
    }.get(cure.type, (f"{task} …", f"{new} {task} …"))
    return " ".join(before.split()), " ".join(after.split())


_BY_KIND: dict[str, Callable[[Records, Record], Json]] = {
    MEMORY.name: _memory,
    DECISION.name: _contradicted,
    ERROR.name: _error,
    GOAL.name: lambda _, goal: {"percent": pct_complete(goal)},
    COMMITMENT.name: _commitment,
    PROFILE.name: _profile,
    session.SESSION.name: _session,
    LESSON.name: _lesson,
}
