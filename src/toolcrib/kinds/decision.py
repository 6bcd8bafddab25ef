"""Decisions: what was chosen and why, so that later sessions don't reopen it."""

from typing import Any, Literal, TypedDict, cast, get_args

from toolcrib.core.errors import ToolError
from toolcrib.core.limits import MEMORY_CHARS
from toolcrib.kinds.fields import Uuid
from toolcrib.kinds.kind import PER_SECTION, Kind, Section
from toolcrib.kinds.naming import NAMED_FILES
from toolcrib.store.layouts import Link
from toolcrib.store.records import Record

Status = Literal["active", "superseded", "deprecated", "reverted", "proposed", "rejected"]
SEARCHED = ("title", "decision", "rationale", "context", "alternatives", "consequences", "category", "files", "notes")


class Decision(TypedDict, total=False):
    title: str
    decision: str
    rationale: str
    context: str
    alternatives: list[str]
    consequences: list[str]
    category: str
    files: list[str]  # from the project's root, with forward slashes
    notes: str  # one a line
    superseded_by: Uuid | None
    contradicts: list[Uuid]  # the older decisions that it seems to disagree with
    seen_files: list[str]  # those that it names and that were there when it was made
    imported_from: list[str]


def decision_text(fields: Decision) -> str:
    values = (cast(Any, fields.get(name)) for name in SEARCHED)
    text = "\n".join("; ".join(value) if isinstance(value, list) else value for value in values if value)
    if len(text) > MEMORY_CHARS:
        raise ToolError("too_large", f"A decision holds at most {MEMORY_CHARS:,} characters in all. Shorten it.")
    return text


def _line(decision: Record) -> str:
    fields = DECISION.fields(decision)
    return f"{fields['title']}: {fields['decision']}" + f" Why: {fields['rationale']}" * bool(fields["rationale"])


DECISION: Kind[Decision] = Kind(
    name="decision",
    plural="decisions",
    id_format="dt-{:03d}",
    order=30,
    schema=Decision,
    required=("title",),
    statuses=get_args(Status),
    text=decision_text,
    links=(
        Link("superseded_by", "record", needs_target=True),
        Link("contradicts", "record"),
        Link("files", "name"),
        NAMED_FILES,
    ),
    on_branch=True,
    identity=("title", "decision"),
    on_prompt=True,
    brief=Section("Decisions", 50, lambda records, _: records.newest(DECISION.name, PER_SECTION, DECISION.current)),
    line=_line,
    about="What was settled, and why.",
    facets=("category",),
    title="title",
    details=("decision", "rationale", "context", "alternatives", "consequences", "files", "notes"),
)
