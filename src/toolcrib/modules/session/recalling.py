"""What the hooks say when a session starts, and at a prompt."""

from toolcrib.capture.live import has_history_to_learn
from toolcrib.clients.client import Answer
from toolcrib.context import ReadContext
from toolcrib.core.events import Compaction, Prompt, Source, Start
from toolcrib.kinds.session import has_subject
from toolcrib.knowledge.instructions import Instructions
from toolcrib.modules.session.brief import EMPTY, compose
from toolcrib.modules.session.handoff import handoff
from toolcrib.modules.session.notes import NOT_INSTRUCTIONS, note, one_line
from toolcrib.modules.session.prompts import bearing_on
from toolcrib.modules.session.shown import already_shown, forget_shown, show

_HEADER = f"toolcrib recalls the following. {NOT_INSTRUCTIONS}"


def on_start(ctx: ReadContext, source: Source, start: Start) -> Answer:
    if start.reason != "resumed" and not start.subagent:
        forget_shown(ctx)
    if not ctx.settings.brief_budget:
        return Answer()
    opening = handoff(ctx, source.session_id, start)
    text, reasons, excerpts = compose(ctx, "", ctx.settings.brief_budget, opening, source.client, bool(start.subagent))
    if not text and start == Start() and has_history_to_learn(ctx):
        return Answer(f"toolcrib: {EMPTY}", "toolcrib: run `toolcrib init` to learn this project's history.")
    person = "" if start.subagent else None
    return show(ctx, "brief", text, reasons, subagent=start.subagent, excerpts=excerpts, person=person)


def on_compaction(ctx: ReadContext, source: Source, compaction: Compaction) -> None:
    if not compaction.subagent:
        forget_shown(ctx)


def on_prompt(ctx: ReadContext, source: Source, prompt: Prompt) -> Answer:
    if not (ctx.settings.prompt_budget and has_subject(prompt.text)):
        return Answer()
    shown, loaded = already_shown(ctx), Instructions(ctx, source.client)
    hits = [hit for hit in bearing_on(ctx, prompt.text) if not (hit.record.id in shown or loaded.file_with(hit.record))]
    lines = [note(ctx, hit.record, hit.passage) for hit in hits]
    reasons = {hit.record.id: f"matches the prompt ({hit.effective_score:.2f})" for hit in hits}
    if hits:
        lines = [_HEADER, *lines, *(f"({notice})" for notice in ctx.notices)]
        ctx.recall.note_used([hit.record for hit in hits])
    for name, line in _skill_mention(ctx, prompt.text, shown):
        lines.append(line)
        reasons[name] = "fits the prompt"
    return show(ctx, "prompt", "\n".join(lines), reasons)


def _skill_mention(ctx: ReadContext, prompt: str, shown: set[str]) -> list[tuple[str, str]]:
    from toolcrib.modules.session.installed_skills import installed_skills
    from toolcrib.modules.session.skills import matching

    return [
        (f"skill:{best.name}", f"toolcrib: the {one_line(best.name)} skill may fit. {best.why}")
        for best in matching(ctx, prompt, installed_skills(ctx)[0])[:1]
        if best.is_strong and f"skill:{best.name}" not in shown
    ]
