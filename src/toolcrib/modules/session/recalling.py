"""What the hooks say when a session starts, and at a prompt."""

from toolcrib.capture.live import has_history_to_learn
from toolcrib.clients.client import Answer
from toolcrib.context import ReadContext
from toolcrib.core.events import Prompt, Source, Start
from toolcrib.kinds.session import has_subject
from toolcrib.modules.session.brief import DEFAULT_BUDGET, EMPTY, compose
from toolcrib.modules.session.handoff import handoff
from toolcrib.modules.session.notes import NOT_INSTRUCTIONS, already_shown, mark_shown, note, one_line
from toolcrib.modules.session.prompts import bearing_on


def on_start(ctx: ReadContext, source: Source, start: Start) -> str | Answer:
    text, shown = compose(ctx, "", DEFAULT_BUDGET, handoff(ctx, source.session_id, start))
    if not start.subagent:  # the main thread has not seen what a subagent is told
        mark_shown(ctx, (record.id for record in shown))
    if not text and start == Start() and has_history_to_learn(ctx):
        return Answer(f"toolcrib: {EMPTY}", "toolcrib: run `toolcrib init` to learn this project's history.")
    return text


def on_prompt(ctx: ReadContext, source: Source, prompt: Prompt) -> str:
    if not has_subject(prompt.text):
        return ""
    shown = already_shown(ctx)
    hits = [hit for hit in bearing_on(ctx, prompt.text) if hit.record.id not in shown]
    lines = [note(hit.record, hit.passage) for hit in hits]
    if hits:
        lines.insert(0, f"toolcrib recalls the following. {NOT_INSTRUCTIONS}")
        lines += [f"({notice})" for notice in ctx.notices]
        ctx.recall.note_used([hit.record for hit in hits])
        mark_shown(ctx, (hit.record.id for hit in hits))
    return "\n".join([*lines, *_skill_mention(ctx, prompt.text, shown)])


def _skill_mention(ctx: ReadContext, prompt: str, shown: set[str]) -> list[str]:
    from toolcrib.modules.session.installed_skills import installed_skills
    from toolcrib.modules.session.skills import matching

    for best in matching(ctx, prompt, installed_skills(ctx)[0])[:1]:
        if best.is_strong and f"skill:{best.name}" not in shown:
            mark_shown(ctx, [f"skill:{best.name}"])
            return [f"toolcrib: the {one_line(best.name)} skill may fit. {best.why}"]
    return []
