"""What the hooks say when a session starts, and at a prompt."""

from toolcrib.capture.live import has_history_to_learn
from toolcrib.clients.client import Answer
from toolcrib.context import ReadContext
from toolcrib.core.events import Compaction, Prompt, Source, Start
from toolcrib.core.text import some_of
from toolcrib.kinds.session import flat, has_subject
from toolcrib.knowledge.instructions import Instructions
from toolcrib.knowledge.relatives import records_elsewhere
from toolcrib.modules.session.brief import EMPTY, compose
from toolcrib.modules.session.handoff import handoff
from toolcrib.modules.session.notes import NOT_INSTRUCTIONS, note_of_hit, one_line
from toolcrib.modules.session.prompts import recalled
from toolcrib.modules.session.shown import already_shown, forget_shown, show

_ELSEWHERE = "toolcrib: this project may have records under another name. See `toolcrib project list`."
_HEADER = f"toolcrib recalls the following. {NOT_INSTRUCTIONS}"
_NAMED = 3
_GIST_CHARS = 44


def on_start(ctx: ReadContext, source: Source, start: Start) -> Answer:
    if start.reason != "resumed" and not start.subagent:
        forget_shown(ctx)
    if not ctx.settings.brief_budget:
        return Answer()
    opening = handoff(ctx, source.session_id, start, source.client)
    elsewhere = "" if start.subagent else records_elsewhere(ctx, ctx.settings.brief_budget)
    budget = ctx.settings.brief_budget - len(elsewhere)
    text, reasons, excerpts = compose(ctx, "", budget, opening, source.client, bool(start.subagent))
    text = f"{text}{elsewhere}".lstrip()
    if not text and start == Start() and has_history_to_learn(ctx):
        return Answer(f"toolcrib: {EMPTY}", "toolcrib: run `toolcrib init` to learn this project's history.")
    briefed = f"toolcrib briefed the agent on {some_of(list(reasons), _NAMED)}." if reasons else ""
    person = "" if start.subagent else _ELSEWHERE if elsewhere else briefed
    return show(ctx, "brief", text, reasons, subagent=start.subagent, excerpts=excerpts, person=person)


def on_compaction(ctx: ReadContext, source: Source, compaction: Compaction) -> None:
    if not compaction.subagent:
        forget_shown(ctx)


def on_prompt(ctx: ReadContext, source: Source, prompt: Prompt) -> Answer:
    if not (budget := ctx.settings.prompt_budget):
        return Answer()
    shown, loaded = already_shown(ctx), Instructions(ctx, source.client)
    lines, reasons, named, used = [_HEADER], {}, [], []
    for hit, why in recalled(ctx, prompt.text):
        record = hit.record
        if record.id in shown or loaded.file_with(record):
            continue
        if _fits([*lines, line := note_of_hit(ctx, hit)], budget):
            lines.append(line)
            reasons[record.id] = why
            named.append(f"{record.id} ({_gist(line)})")
            used.append(record)
    if used:
        ctx.recall.note_used(used)
        for notice in ctx.notices:
            lines += [f"({notice})"] * _fits([*lines, f"({notice})"], budget)
    else:
        lines = []
    for name, line in _skill_mention(ctx, prompt.text, shown):
        if _fits([*lines, line], budget):
            lines.append(line)
            reasons[name] = "fits the prompt"
    person = f"toolcrib recalled {some_of(named, _NAMED)}." if named else ""
    return show(ctx, "prompt", "\n".join(lines), reasons, person=person)


def _fits(lines: list[str], budget: int) -> bool:
    return len("\n".join(lines)) <= budget


def _gist(line: str) -> str:
    """The start of a note's text, fit for a terminal."""
    return flat("".join(filter(str.isprintable, line.partition("] ")[2])), _GIST_CHARS)


def _skill_mention(ctx: ReadContext, prompt: str, shown: set[str]) -> list[tuple[str, str]]:
    if not has_subject(prompt):
        return []
    from toolcrib.modules.session.installed_skills import installed_skills
    from toolcrib.modules.session.skills import matching

    return [
        (f"skill:{best.name}", f"toolcrib: the {one_line(best.name)} skill may fit. {best.why}")
        for best in matching(ctx, prompt, installed_skills(ctx)[0])[:1]
        if best.is_about(prompt) and f"skill:{best.name}" not in shown
    ]
