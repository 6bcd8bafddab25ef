"""The decision registry's tools. kinds/decision.py declares what is stored."""

from typing import Annotated

from toolcrib.context import ReadContext, WriteContext
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import QUERY_CHARS
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.kinds.decision import DECISION, SEARCHED, Decision, Status
from toolcrib.kinds.kind import ACTIVE
from toolcrib.knowledge.checkout import former_paths
from toolcrib.knowledge.conflicts import contradicted_decisions, contradictors
from toolcrib.knowledge.freshness import doubt_keys, is_unmerged, seen_files
from toolcrib.knowledge.paths import concerns, project_path
from toolcrib.modules.trace.lookup import NOTE_CHARS, look_up
from toolcrib.store.records import Record, Records

_PATH_CHARS = 1000


@tool(everyday=True, says="Record the decision {title}")
def write_dtrace_add(
    ctx: WriteContext,
    title: Annotated[str, Arg("One line", max_length=1000)],
    decision: Annotated[str, Arg("What was decided", max_length=NOTE_CHARS)],
    rationale: Annotated[str, Arg("Why", max_length=NOTE_CHARS)],
    context: Annotated[str, Arg("What prompted it", max_length=NOTE_CHARS)] = "",
    alternatives: Annotated[list[str] | None, Arg("Options turned down", max_length=100)] = None,
    consequences: Annotated[list[str] | None, Arg("What follows", max_length=100)] = None,
    category: Annotated[str, Arg("Such as architecture", max_length=100)] = "",
    files: Annotated[list[str] | None, Arg("Files or folders it governs", max_length=500)] = None,
) -> Result:
    """Record a design decision and its reason, so that later sessions don't reopen it."""
    if any(len(file) > _PATH_CHARS for file in files or []):
        raise ToolError("too_large", f"A path in 'files' is longer than {_PATH_CHARS:,} characters.")
    fields: Decision = {
        "title": title,
        "decision": decision,
        "rationale": rationale,
        "context": context,
        "alternatives": alternatives or [],
        "consequences": consequences or [],
        "category": category,
        "files": list(dict.fromkeys(project_path(file, ctx.caller) for file in files or [] if file.strip())),
        "notes": "",
        "superseded_by": None,
    }
    if seen := seen_files(ctx.caller, decision, fields["files"]):
        fields["seen_files"] = seen
    if conflicts := contradicted_decisions(ctx, title, decision):
        fields["contradicts"] = [other.uuid for other in conflicts]
    with ctx.change() as change:
        record = DECISION.create(change, fields)
    result: Result = {"id": record.id, "status": record.status, "title": DECISION.fields(record)["title"]}
    if conflicts:
        result["conflicts"] = [{"id": other.id, "title": DECISION.fields(other)["title"]} for other in conflicts]
        ctx.notice(
            f"This seems to conflict with {', '.join(other.id for other in conflicts)}. "
            f"If that is out of date, retire it: write_dtrace_update with superseded_by={record.id}."
        )
    return result


@tool(says="Update {id}", edits="decision")
def write_dtrace_update(
    ctx: WriteContext,
    id: Annotated[str, Arg("As in dt-001", max_length=100)],
    status: Annotated[Status | None, Arg("The new status")] = None,
    notes: Annotated[str, Arg("Added to its notes", max_length=NOTE_CHARS)] = "",
    superseded_by: Annotated[str, Arg("The id of the decision that replaces it", max_length=100)] = "",
) -> Result:
    """Change a decision's status, add a note, or name its successor (which marks it superseded)."""
    if not (status or notes.strip() or superseded_by.strip()):
        raise ToolError("invalid_arguments", "Nothing to change. Give status, notes or superseded_by.")
    if status == ACTIVE and superseded_by.strip():
        raise ToolError("invalid_arguments", "A superseded decision can't be active. Leave out one of the two.")
    with ctx.change() as change:
        record = change.get(id, DECISION.name)
        fields: Decision = {"superseded_by": None} if status == ACTIVE else {}
        if superseded_by.strip():
            successor = change.get(superseded_by, DECISION.name)
            _refuse_circle(change, record, successor)
            fields["superseded_by"] = successor.uuid
            status = status or "superseded"
        if notes.strip():
            fields["notes"] = f"{DECISION.fields(record)['notes']}\n{notes}".strip()
        record = DECISION.revise(change, record, fields, status=status)
    return _describe(ctx.records, record)


@tool(everyday=True)
def read_dtrace_search(
    ctx: ReadContext,
    keyword: Annotated[str, Arg("Words or a question", max_length=QUERY_CHARS)] = "",
    file: Annotated[str, Arg("A file or folder", max_length=_PATH_CHARS)] = "",
    limit: Annotated[int, Arg("Most results", minimum=1, maximum=100)] = 10,
) -> Result:
    """Find decisions by topic or file before changing a design. With neither, the newest."""
    if keyword.strip():
        # With a file, every match is ranked, so that the filter comes before the cut.
        wanted = max(1, ctx.records.count(DECISION.name)) if file.strip() else limit
        found = [record for record, _ in look_up(ctx, DECISION.name, keyword, wanted)]
    else:
        found = (
            list(ctx.records.each(DECISION.name))[::-1] if file.strip() else ctx.records.newest(DECISION.name, limit)
        )
    if file.strip():
        asked = project_path(file, ctx.caller)
        paths = [asked, *former_paths(ctx, asked)]
        found = [record for record in found if any(_governs(ctx, record, path) for path in paths)]
        found.sort(key=lambda record: record.status != ACTIVE)
    found = _successors_first(sorted(found[:limit], key=lambda record: is_unmerged(ctx, record)))
    newer = contradictors(ctx, found)
    results = [_describe(ctx.records, record) | doubt_keys(ctx, record) for record in found]
    for result, record in zip(results, found, strict=True):
        if record.status == ACTIVE and record.uuid in newer:
            result["contradicted_by"] = [other.id for other in newer[record.uuid]]
    return {"results": results, "count": len(results), "total": ctx.records.count(DECISION.name)}


def _governs(ctx: ReadContext, record: Record, asked: str) -> bool:
    # An imported decision's paths may be in any spelling.
    named = (project_path(file, ctx.caller) for file in DECISION.fields(record)["files"])
    return any(concerns(file, asked, ctx.caller) for file in named)


def _successors_first(records: list[Record]) -> list[Record]:
    """An outdated decision never stands above the one that replaced or contradicts it."""
    ordered: list[Record] = []
    for record in records:
        replaced = (
            at
            for at, each in enumerate(ordered)
            if DECISION.fields(each)["superseded_by"] == record.uuid
            or (record.status == ACTIVE and each.uuid in DECISION.fields(record)["contradicts"])
        )
        ordered.insert(next(replaced, len(ordered)), record)
    return ordered


def _refuse_circle(records: Records, record: Record, successor: Record) -> None:
    seen: set[str] = set()
    later: Record | None = successor
    while later and later.uuid not in seen:
        if later.uuid == record.uuid:
            raise ToolError("invalid_arguments", f"{record.id} would supersede itself through {successor.id}.")
        seen.add(later.uuid)
        later = _successor(records, later)


def _successor(records: Records, record: Record) -> Record | None:
    link = DECISION.fields(record)["superseded_by"]
    return records.find(link, DECISION.name) if link else None


def _describe(records: Records, record: Record) -> Result:
    described = {"id": record.id, "title": DECISION.fields(record)["title"], "status": record.status}
    described |= {name: record.fields[name] for name in SEARCHED if record.fields.get(name)}
    if successor := _successor(records, record):
        described["superseded_by"] = successor.id
    return described | {"created_at": record.created_at}
