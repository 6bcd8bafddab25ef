"""The decision registry: records of kind `decision`.

status: `active`, `superseded`, `deprecated`, `reverted`, `proposed` or `rejected`
text: `decision_text(fields)`
fields: title, decision, rationale, context, category (texts); alternatives, consequences (lists of
    texts); files (paths from the project's root, with forward slashes); notes (a text, one note a
    line); superseded_by (a decision's UUID, or null)
"""

from typing import Annotated, Any, Literal

from toolcrib.context import ReadContext, WriteContext
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import QUERY_CHARS
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.trace.lookup import NOTE_CHARS, look_up
from toolcrib.modules.trace.paths import concerns, project_path
from toolcrib.store.decisions import SEARCHED, decision_text
from toolcrib.store.records import Record, Records

_KIND = "decision"
_ACTIVE = "active"
_PATH_CHARS = 1000

Status = Literal["active", "superseded", "deprecated", "reverted", "proposed", "rejected"]


@tool(everyday=True)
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
    fields = {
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
    text = decision_text(fields)
    with ctx.change() as change:
        record = change.create(_KIND, text, fields)
    return {"id": record.id, "status": record.status, "title": record.fields["title"]}


@tool()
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
    if status == _ACTIVE and superseded_by.strip():
        raise ToolError("invalid_arguments", "A superseded decision can't be active. Leave out one of the two.")
    with ctx.change() as change:
        record = change.get(id, _KIND)
        fields: dict[str, Any] = {"superseded_by": None} if status == _ACTIVE else {}
        if superseded_by.strip():
            successor = change.get(superseded_by, _KIND)
            _refuse_circle(change, record, successor)
            fields["superseded_by"] = successor.uuid
            status = status or "superseded"
        if notes.strip():
            fields["notes"] = f"{record.fields.get('notes') or ''}\n{notes}".strip()
        record = change.revise(record, text=decision_text(record.fields | fields), fields=fields, status=status)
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
        wanted = max(1, ctx.records.count(_KIND)) if file.strip() else limit
        found = [record for record, _ in look_up(ctx, _KIND, keyword, wanted)]
    else:
        found = list(ctx.records.each(_KIND))[::-1] if file.strip() else ctx.records.newest(_KIND, limit)
    if file.strip():
        asked = project_path(file, ctx.caller)
        found = [record for record in found if _governs(ctx, record, asked)]
        found.sort(key=lambda record: record.status != _ACTIVE)
    results = [_describe(ctx.records, record) for record in _successors_first(found[:limit])]
    return {"results": results, "count": len(results), "total": ctx.records.count(_KIND)}


def _governs(ctx: ReadContext, record: Record, asked: str) -> bool:
    # An imported decision's paths may be in any spelling.
    named = (project_path(file, ctx.caller) for file in record.fields.get("files") or [])
    return any(concerns(file, asked, ctx.caller) for file in named)


def _successors_first(records: list[Record]) -> list[Record]:
    """An outdated decision never stands above the one that replaced it."""
    ordered: list[Record] = []
    for record in records:
        replaced = (at for at, each in enumerate(ordered) if each.fields.get("superseded_by") == record.uuid)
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
    link = record.fields.get("superseded_by")
    return records.find(link, _KIND) if link else None


def _describe(records: Records, record: Record) -> Result:
    described = {"id": record.id, "title": record.fields.get("title", ""), "status": record.status}
    described |= {name: record.fields[name] for name in SEARCHED if record.fields.get(name)}
    if successor := _successor(records, record):
        described["superseded_by"] = successor.id
    return described | {"created_at": record.created_at}
