"""What the hooks say of a lesson: after a command has failed, and before one that keeps failing."""

from toolcrib.clients.client import Answer
from toolcrib.context import ReadContext
from toolcrib.core.events import Command, CommandPlanned, Event, Source
from toolcrib.kinds.error.outcome import outcome
from toolcrib.kinds.lesson import LESSON
from toolcrib.kinds.lesson.advice import Offer, after_failure, before_running
from toolcrib.kinds.lesson.cures import Cure
from toolcrib.modules.session.notes import NOT_INSTRUCTIONS, one_line
from toolcrib.modules.session.shown import show
from toolcrib.store.secrets import redact_text

_COMMAND_CHARS = 200
OFFERED = "cures_offered"  # in the session's state: the keys of the cures that it has been shown


def offer_cures(ctx: ReadContext, source: Source, command: Command) -> Answer:
    offers = after_failure(ctx.records, ctx.caller, source, command) if outcome(command) == "failed" else []
    return _shown(ctx, command, f"toolcrib has seen what gets past this. {NOT_INSTRUCTIONS}", offers)


def warn(ctx: ReadContext, source: Source, planned: CommandPlanned) -> Answer:
    """Only text goes back, never a decision, so the command runs as it is."""
    offers = before_running(ctx.records, ctx.caller, source, planned.command)
    if not offers or offers[0].record.key in ctx.session_state.get(OFFERED, ()):
        return Answer()
    from toolcrib.kinds.lesson.reports import commonest_symptom

    symptom = commonest_symptom(offers[0].trials)
    failure = f", as with `{one_line(symptom)}`" if symptom else ""
    heading = f"toolcrib: commands like this have kept failing here{failure}. {NOT_INSTRUCTIONS}"
    return _shown(ctx, planned, heading, offers)


def _shown(ctx: ReadContext, event: Event, heading: str, offers: list[Offer]) -> Answer:
    if not offers:
        return Answer()
    from toolcrib.kinds.lesson.reports import evidence

    offered = ctx.session_state.get(OFFERED, [])
    if fresh := [offer.record.key for offer in offers if offer.record.key not in offered]:
        ctx.session_state.set(OFFERED, offered + fresh)
    lines = [heading]
    for offer in offers:
        whole = redact_text(offer.command).strip()
        flat = whole if whole.isprintable() else " ".join(whole.split())
        is_altered = flat != whole or len(flat) > _COMMAND_CHARS
        summary = Cure.from_fields(LESSON.fields(offer.record)["cure"]).describe()
        caveat = " The line above is shortened: make that change to your own command." * is_altered
        lines.append(f"Try: {flat[:_COMMAND_CHARS]}")
        lines.append(f"[{offer.record.id}] {one_line(f'{summary} {evidence(offer.trials, ctx.caller)}')}{caveat}")
    why = "It has got past this failure" if isinstance(event, Command) else "The command has kept failing without it"
    return show(ctx, "lesson", "\n".join(lines), {offer.record.id: why for offer in offers}, subagent=event.subagent)
