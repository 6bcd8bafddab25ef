"""The top of the brief. Rules take their room before anything else does."""

import re
from typing import NamedTuple

from toolcrib.context import ReadContext
from toolcrib.kinds.memory import STATED
from toolcrib.kinds.session import flat
from toolcrib.knowledge.conflicts import contradictors
from toolcrib.knowledge.freshness import doubts, is_unmerged
from toolcrib.knowledge.instructions import Instructions
from toolcrib.knowledge.rules import MOST_RULES, standing_rules
from toolcrib.language.rules import RULE_CHARS
from toolcrib.modules.session.notes import NOT_INSTRUCTIONS, labelled, note, one_line
from toolcrib.store import links
from toolcrib.store.records import Record

_OWN_HEADER = "toolcrib brief. The user's standing rules, in their own words. Follow them; the first is the latest:"
_NOTED = "Conventions:"
_MOST_NOTED = 20


class Lead(NamedTuple):
    text: str
    reasons: dict[str, str]
    covers: set[str]  # the ids that the rest of the brief leaves out
    has_notes: bool  # it has said already that notes are no instructions


def leading_rules(ctx: ReadContext, budget: int, loaded: Instructions, points_to_files: bool) -> Lead:
    """The user's own may fill the budget. Those that others noted get half of what is left."""
    rules = standing_rules(ctx)
    in_files = {each.id: file for each in (*rules.stated, *rules.noted) if (file := loaded.file_with(each))}
    stated, noted = ([each for each in some if each.id not in in_files] for some in (rules.stated, rules.noted))
    own = [(each.id, _stated_line(ctx, each, rules.disputed.get(each.id))) for each in stated]
    if points_to_files and in_files:
        own += [("", f"- More are in {', '.join(sorted(set(in_files.values())))}.")] * bool(own)
    lines, reasons = _fitting(_OWN_HEADER, own, budget, "a standing rule")
    if len(reasons) < len(stated):
        lines, reasons = _fitting(_OWN_HEADER, own, budget - len(_more(len(stated))) - 1, "a standing rule")
        lines = [*lines, _more(len(stated) - len(reasons))] if lines else [own[0][1][:budget]]
    noted = sorted(noted[:_MOST_NOTED], key=lambda each: is_unmerged(ctx, each))
    header = f"{'toolcrib brief. ' * (not lines)}{NOT_INSTRUCTIONS}\n{_NOTED}"
    newer = contradictors(ctx, noted)
    others = [(each.id, note(ctx, each, newer=newer)) for each in noted]
    if points_to_files and in_files and not own:
        others.insert(0, ("", f"- See {', '.join(sorted(set(in_files.values())))}."))
    left = budget - sum(len(line) + 1 for line in lines)
    more, noted_reasons = _fitting(header, others, min(left, len(header) + left // 2), "a convention")
    reasons |= noted_reasons
    return Lead("\n".join(lines + more), reasons, {*reasons, *in_files, *(each.id for each in stated)}, bool(more))


def without_rules(ctx: ReadContext, sections: dict[str, list[str]]) -> dict[str, list[str]]:
    """The handoff quotes prompts. A rule in one would be said twice, or said after it was undone or replaced."""
    stated = links.holders(ctx.records, "rule", [STATED], limit=MOST_RULES) if sections else []
    said = "|".join(re.escape(one_line(flat(each.text, RULE_CHARS), RULE_CHARS)) for each in stated if each.text)
    if not said:
        return sections
    return {title: [re.sub(said, "[stated a rule]", line) for line in lines] for title, lines in sections.items()}


def _stated_line(ctx: ReadContext, rule: Record, disputed_by: str | None) -> str:
    dispute = f"the later note {disputed_by} says otherwise, so ask" if disputed_by else ""
    return labelled(rule, rule.text, "; ".join(filter(None, (str(doubts(ctx, rule)), dispute))), RULE_CHARS)


def _fitting(header: str, lines: list[tuple[str, str]], room: int, why: str) -> tuple[list[str], dict[str, str]]:
    kept = [header]
    reasons: dict[str, str] = {}
    room -= len(header)
    for name, line in lines:
        if len(line) < room:
            room -= len(line) + 1
            kept.append(line)
            reasons |= {name: why} if name else {}
    return kept if kept[1:] else [], reasons


def _more(count: int) -> str:
    return f'- {count} more did not fit. read_memory_search with tags ["rule"] finds them.'
