"""The hooks on a laptop. They work out what needs its files, and send the team's server no more than it needs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from toolcrib.capture.folders import Roots
from toolcrib.capture.live import has_history_to_learn, is_capturing
from toolcrib.capture.quoting import without_middle
from toolcrib.clients.client import Answer
from toolcrib.context import ReadContext, WriteContext
from toolcrib.core.delivery import Delivery
from toolcrib.core.events import Command, Event, FileEdit, FileRead, Prompt, Source, Start
from toolcrib.core.limits import QUERY_CHARS
from toolcrib.core.private import without_private
from toolcrib.core.text import both_ends
from toolcrib.kinds.error.outcome import outcome
from toolcrib.store.clock import now
from toolcrib.store.secrets import redact_text

_OUTPUT_CHARS = 30_000


def look_up(ctx: ReadContext, source: Source, reported: Sequence[Event]) -> list[Answer]:
    """What the server's handlers have to say of these events."""
    facts, sent = _facts(ctx, source), []
    for event in reported:
        if isinstance(event, Start | Prompt | FileRead | FileEdit):
            facts |= _facts_for_recall(ctx, source, event)
        if isinstance(event, FileRead | FileEdit):
            event = _from_root(ctx, source, event, facts["root"])
        sent += [_reduced(event)] if event else []
    delivery = _delivery(source, sent)
    return [Answer(*said) for said in ctx.ask_team("hook", delivery=delivery, facts=facts)] if sent else []


def post(ctx: WriteContext, source: Source, event: Event) -> None:
    """Leave an event for the server's handlers, if they will learn anything from it."""
    facts = _facts(ctx, source)
    if isinstance(event, Prompt):
        from toolcrib.language.rules import read_prompt
        from toolcrib.modules.session.rules import may_keep

        is_wanted = facts["keeps_rules"] = bool(read_prompt(event.text).rules) and may_keep(ctx)
    elif isinstance(event, Start):
        is_wanted = event.reason == "new" and not event.subagent and ctx.settings.capture
    else:
        has_failed = isinstance(event, Command) and outcome(event) == "failed"
        is_wanted = facts["capturing"] or (has_failed and ctx.settings.capture)
    if is_wanted:
        ctx.post_to_team(delivery=_delivery(source, [replace(_reduced(event), at=event.at or now())]), facts=facts)


def _facts(ctx: ReadContext, source: Source) -> dict[str, Any]:
    return {"root": Roots(ctx.caller.root, is_live=True).of(source.cwd), "capturing": is_capturing(ctx)}


def _facts_for_recall(ctx: ReadContext, source: Source, event: Event) -> dict[str, Any]:
    from toolcrib.knowledge.instructions import Instructions

    facts: dict[str, Any] = {"has_instructions": Instructions(ctx, source.client).exist}
    if isinstance(event, Start):
        facts["has_history_to_learn"] = has_history_to_learn(ctx)
    elif isinstance(event, Prompt) and ctx.settings.prompt_budget:
        from toolcrib.kinds.session import has_subject
        from toolcrib.modules.session.rules import may_add_notes, may_keep

        facts |= {"keeps_rules": may_keep(ctx), "may_add_notes": may_add_notes(ctx)}
        facts["skills"] = own_skills(ctx) if has_subject(event.text) else []
    return facts


def own_skills(ctx: ReadContext) -> list[list[str]]:
    from toolcrib.modules.session.installed_skills import installed_skills

    return [[skill.name, skill.description] for skill in installed_skills(ctx)[0]]


def _from_root(ctx: ReadContext, source: Source, event: FileRead | FileEdit, root: str) -> Any:
    """The server can't follow a link to the project's folder. It is not told what is read outside that folder."""
    from toolcrib.capture.quoting import project_path
    from toolcrib.modules.session.at_file import path_in_project

    if project_path(event.path, source.cwd or root, root):
        return event
    if path := path_in_project(ctx, source, event.path):
        return replace(event, path=f"{root}/{path}")
    return event if isinstance(event, FileEdit) else None


def _reduced(event: Event) -> Event:
    """The output of a command that didn't fail is sent only where nothing else tells that."""
    if isinstance(event, Prompt) and len(event.text) > 4 * QUERY_CHARS:
        return replace(event, text=without_middle(redact_text(without_private(event.text)), 4 * QUERY_CHARS))
    if isinstance(event, Command) and outcome(bare := replace(event, output="")) == outcome(event) != "failed":
        return bare
    return _excerpt(event) if isinstance(event, Command) and len(event.output) > _OUTPUT_CHARS else event


@lru_cache(maxsize=1)  # the look-up and the parcel carry the same output
def _excerpt(command: Command) -> Command:
    """The cut from which the server will read what the whole output says. Failing that, it is marked as a cut."""
    from toolcrib.kinds.error.abridge import abridged

    output = redact_text(without_private(command.output))  # first, since a cut could leave half a secret
    whole = _reading(replace(command, output=output))
    cuts = [
        replace(command, output=both_ends(each, _OUTPUT_CHARS, gap="\n…"))
        for each in (abridged(output, _OUTPUT_CHARS * 4 // 5), output)  # whole lines are kept, so it may run over
    ]
    agreement, best = max(
        (([ours == theirs for ours, theirs in zip(_reading(cut), whole, strict=True)], cut) for cut in cuts),
        key=lambda scored: scored[0],
    )
    return best if all(agreement[:2]) else replace(best, truncated=True)


def _reading(command: Command) -> tuple[object, object, object]:
    """How it ended, which error it is, and which lesson it calls for."""
    from toolcrib.kinds.error.identity import sight_command
    from toolcrib.kinds.lesson.symptoms import read_symptom

    if (ending := outcome(command)) != "failed":
        return ending, None, None
    return ending, (seen := sight_command(command)) and seen.key, read_symptom(command.command, command.output)


def _delivery(source: Source, events: list[Event]) -> dict[str, Any]:
    return Delivery(source=replace(source, transcript=""), events=tuple(events)).as_json()
