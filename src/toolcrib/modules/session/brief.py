"""The brief with which a session starts."""

from dataclasses import dataclass
from itertools import zip_longest
from typing import Annotated

from toolcrib.context import ReadContext
from toolcrib.core.limits import QUERY_CHARS
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.session.notes import NOT_INSTRUCTIONS, current, note, one_line
from toolcrib.modules.session.prompts import bearing_on
from toolcrib.store import agenda, uses
from toolcrib.store.profile import current_statements
from toolcrib.store.records import Record

DEFAULT_BUDGET = 4000
_HEADER = f"toolcrib brief. {NOT_INSTRUCTIONS}"
_CANDIDATES = 200
_PER_SECTION = 12
_USES_WORTH_A_POINT = 3


@dataclass(frozen=True)
class Line:
    text: str
    record: Record | None = None


@tool(everyday=True)
def read_session_brief(
    ctx: ReadContext,
    task: Annotated[str, Arg("What you are about to do", max_length=QUERY_CHARS)] = "",
    budget: Annotated[int, Arg("Most characters", minimum=1, maximum=100_000)] = DEFAULT_BUDGET,
) -> Result:
    """Catch up: the goal, due commitments, the user's profile, and the decisions, fixes and notes that matter most."""
    brief, _ = compose(ctx, task, budget)
    return {"brief": brief or "Nothing is recorded for this project yet."[:budget]}


def compose(ctx: ReadContext, task: str, budget: int) -> tuple[str, list[Record]]:
    """The brief, empty when there is nothing to say, and the records that it shows in full."""
    statements = current_statements(ctx.records)
    for_task = [Line(note(hit.record, hit.passage), hit.record) for hit in bearing_on(ctx, task)] if task else []
    said = {line.record.id for line in for_task if line.record}
    said.update(source for statement in statements for source in statement.sources)

    def lines(records: list[Record]) -> list[Line]:
        return [Line(note(record), record) for record in current(records) if record.id not in said]

    sections = {
        "Goal": _goal(ctx),
        "For this task": for_task,
        "Commitments due": [Line(f"- [{due.id}] {one_line(due.text)}") for due in agenda.due_commitments(ctx.records)],
        "Profile": [Line(f"- {one_line(each.text)} ({', '.join(each.sources[:3])})") for each in statements],
        "Decisions": lines(ctx.records.newest("decision", _PER_SECTION, ["active"])),
        "Known fixes": lines(_fixes(ctx)),
        "Notes": lines(_memories(ctx)),
    }
    return _fitted(sections, budget)


def _goal(ctx: ReadContext) -> list[Line]:
    goal = agenda.current_goal(ctx.records, ctx.caller.author, ctx.caller.worktree)
    if goal is None:
        return []
    subgoals = [Line(f"- open {each['id']}: {one_line(each['description'])}") for each in agenda.open_subgoals(goal)]
    return [Line(f"- [{goal.id}, {agenda.pct_complete(goal):g}% done] {one_line(goal.fields['goal'])}"), *subgoals]


def _fixes(ctx: ReadContext) -> list[Record]:
    fixed = ctx.records.newest("error", _CANDIDATES, ["resolved", "recurring"])
    return sorted(fixed, key=lambda error: -error.fields["occurrence_count"])


def _memories(ctx: ReadContext) -> list[Record]:
    """The newest and the most important, by importance plus up to two points for use; the newer wins a tie."""
    marked = ctx.records.where(
        "kind = 'memory' AND status = 'active' AND (fields LIKE ? OR fields LIKE ? OR fields LIKE ?)",
        [f'%"importance":{level}%' for level in (10, 9, 8)],
        f"ORDER BY seq DESC LIMIT {10 * _CANDIDATES}",
    )
    memories = {each.seq: each for each in (*marked, *ctx.records.newest("memory", _CANDIDATES, ["active"]))}
    used = uses.of(ctx.records.reader, list(memories))

    def weight(memory: Record) -> tuple[float, int]:
        times = used[memory.seq].times if memory.seq in used else 0
        return memory.fields.get("importance", 7) + min(2, times / _USES_WORTH_A_POINT), memory.seq

    return sorted(memories.values(), key=weight, reverse=True)


def _fitted(sections: dict[str, list[Line]], budget: int) -> tuple[str, list[Record]]:
    """The sections take turns, a line each, so that a long one can't crowd out the rest."""
    kept: dict[str, list[Line]] = {title: [] for title in sections}
    room = budget - len(_HEADER)
    for turn in zip_longest(*(lines[:_PER_SECTION] for lines in sections.values())):
        for title, line in zip(sections, turn, strict=True):
            if line and (cost := len(line.text) + 1 + (0 if kept[title] else len(title) + 2)) <= room:
                kept[title].append(line)
                room -= cost
    if not any(kept.values()):
        first = next((lines[0].text for lines in sections.values() if lines), "")
        return first[:budget], []
    blocks = ["\n".join([f"{title}:", *(line.text for line in lines)]) for title, lines in kept.items() if lines]
    whole = [line.record for lines in kept.values() for line in lines if line.record and not line.text.endswith("…")]
    return "\n".join([_HEADER, *blocks]), whole
