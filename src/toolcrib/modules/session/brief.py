"""The brief with which a session starts."""

from collections.abc import Sequence
from functools import partial
from itertools import islice, zip_longest
from typing import Annotated, NamedTuple

from toolcrib.context import ReadContext
from toolcrib.core.events import Start
from toolcrib.core.frozen import frozen
from toolcrib.core.limits import QUERY_CHARS
from toolcrib.core.patterns import lazy_pattern
from toolcrib.core.settings import MOST_BUDGET, Settings
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.kinds import KINDS, current
from toolcrib.kinds.decision import DECISION
from toolcrib.kinds.kind import PER_SECTION, Line, Section
from toolcrib.knowledge.conflicts import contradictors, disagree
from toolcrib.knowledge.freshness import doubts, is_unmerged
from toolcrib.knowledge.instructions import Instructions
from toolcrib.knowledge.relatives import records_elsewhere
from toolcrib.modules.session.handoff import handoff
from toolcrib.modules.session.leading_rules import leading_rules, without_rules
from toolcrib.modules.session.notes import NOT_INSTRUCTIONS, note, note_of_hit, one_line
from toolcrib.modules.session.prompts import recalled
from toolcrib.store.records import Record

EMPTY = "Nothing is recorded for this project yet. The user can run `toolcrib init` to learn its sessions and commits."
_HEADER = f"toolcrib brief. {NOT_INSTRUCTIONS}"
_FOR_TASK = Section("For this task", 20, lambda *_: ())
_LABEL = lazy_pattern(r"\[([a-z]+[-_]\d+)[],]")
_LEADING_LABEL = lazy_pattern(r"\A- \[([a-z]+[-_]\d+)[],]")  # an id further on is quoted text


class Brief(NamedTuple):
    text: str  # empty when there is nothing to say
    reasons: dict[str, str]  # the section that each record is in, by its id
    excerpts: set[str]  # the ids of those that it doesn't show in full


@frozen()
class _Shown:
    text: str
    record: Record | None = None
    covers: Sequence[str] = ()


@tool(everyday=True)
def read_session_brief(
    ctx: ReadContext,
    task: Annotated[str, Arg("What you are about to do", max_length=QUERY_CHARS)] = "",
    budget: Annotated[int, Arg("Most characters", minimum=1, maximum=MOST_BUDGET)] = Settings.brief_budget,
) -> Result:
    """Catch up: where the last session stopped, the goal, due commitments, and the decisions and notes that matter."""
    elsewhere = records_elsewhere(ctx, budget)
    brief = compose(ctx, task, budget - len(elsewhere), handoff(ctx, ctx.caller.client_session, Start())).text
    return {"brief": f"{brief}{elsewhere}".lstrip() or EMPTY[:budget]}


def compose(
    ctx: ReadContext, task: str, budget: int, opening: dict[str, list[str]], client: str = "", subagent: bool = False
) -> Brief:
    """`client` is the one whose own files of instructions need not be repeated, where it is known."""
    loaded = Instructions(ctx, client)
    # Some subagents are started without those files.
    lead = leading_rules(ctx, budget, loaded, points_to_files=subagent or not client)
    sections = {title: [_Shown(line) for line in lines] for title, lines in without_rules(ctx, opening).items()}
    said = set(lead.covers)
    for section in sorted([_FOR_TASK, *(kind.brief for kind in KINDS.values() if kind.brief)], key=lambda s: s.place):
        if section is _FOR_TASK:
            hits = [hit for hit, _ in recalled(ctx, task)] if task else []
            hits = [hit for hit in hits if hit.record.id not in lead.reasons and not loaded.file_with(hit.record)]
            sections[section.title] = [_Shown(note_of_hit(ctx, hit), hit.record) for hit in hits]
            said.update(hit.record.id for hit in hits)
        else:
            sections[section.title] = _shown(ctx, section.lines(ctx.records, ctx.caller), said, loaded)
    if not lead.text:
        return _fitted(sections, budget, _HEADER)
    rest = _fitted(sections, budget - len(lead.text) - 1, "" if lead.has_notes else NOT_INSTRUCTIONS, whole_lines=True)
    return Brief("\n".join(filter(None, (lead.text, rest.text))), lead.reasons | rest.reasons, rest.excerpts)


def _shown(ctx: ReadContext, lines: Sequence[Line | Record], said: set[str], loaded: Instructions) -> list[_Shown]:
    """Leaves out the records that an earlier line stands for, and adds to `said` those that these stand for."""
    records = [line for line in lines if isinstance(line, Record)]
    fresh = {record.id for record in current(records, partial(is_unmerged, ctx))} - said
    unsaid = [line for line in lines if isinstance(line, Record) or not (line.covers and said.issuperset(line.covers))]
    said.update(name for line in lines if isinstance(line, Line) for name in line.covers)
    new = (line for line in unsaid if isinstance(line, Line) or (line.id in fresh and not loaded.file_with(line)))
    candidates = islice(new, 2 * PER_SECTION)
    kept = sorted(candidates, key=lambda line: isinstance(line, Record) and is_unmerged(ctx, line))[:PER_SECTION]
    decisions = [line for line in kept if isinstance(line, Record) and line.kind == DECISION.name]
    newer = contradictors(ctx, [line for line in kept if isinstance(line, Record)])
    return [
        _Shown(f"- {line.before}{one_line(line.text)}{line.after}{_caveat(ctx, line)}", covers=line.covers)
        if isinstance(line, Line)
        else _Shown(note(ctx, line, caveat=_unlinked_conflict(line, decisions), newer=newer), line)
        for line in kept
    ]


def _caveat(ctx: ReadContext, line: Line) -> str:
    """That of the record whose words it quotes."""
    caveat = "".join(str(doubts(ctx, each)) for each in ctx.records.by_id(line.covers[:1]).values())
    return f" ({one_line(caveat)})" if caveat else ""


def _unlinked_conflict(record: Record, decisions: list[Record]) -> str:
    """Decisions that were imported, or stored by an earlier release, have not been compared yet."""
    older = (each for each in decisions if record.kind == DECISION.name and each.seq < record.seq)
    return next((f"conflicts with the older {each.id}" for each in older if disagree(each, record)), "")


def _fitted(sections: dict[str, list[_Shown]], budget: int, header: str, whole_lines: bool = False) -> Brief:
    """The sections take turns, a line each, so that a long one can't crowd out the rest."""
    kept: dict[str, list[_Shown]] = {title: [] for title in sections}
    room = budget - len(header)
    has_parent: dict[str, bool] = {}  # an indented line belongs to the item above it, and falls with that
    for turn in zip_longest(*sections.values()):
        for title, line in zip(sections, turn, strict=True):
            if not line or ((is_indented := line.text.startswith(" ")) and not has_parent.get(title)):
                continue
            cost = len(line.text) + 1 + (0 if kept[title] else len(title) + 2)
            if not is_indented:
                has_parent[title] = cost <= room
            if cost <= room:
                kept[title].append(line)
                room -= cost
    if not any(kept.values()):
        first = next((lines[0].text for lines in sections.values() if lines), "")
        return Brief("" if whole_lines else first[:budget], {}, set())
    blocks = ["\n".join([f"{title}:", *(line.text for line in lines)]) for title, lines in kept.items() if lines]
    shown = [(title, line) for title, lines in kept.items() for line in lines]
    reasons = {
        name: title.partition(" [")[0]
        for title, line in shown
        for name in (*_LABEL.findall(title), *_LEADING_LABEL.findall(line.text), *line.covers)
    }
    whole = {line.record.id for _, line in shown if line.record and not line.text.endswith("…")}
    return Brief("\n".join(filter(None, (header, *blocks))), reasons, reasons.keys() - whole)
