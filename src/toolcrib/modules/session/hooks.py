"""The two unlisted tools by which hooks enter. Each hands a client's events to their handlers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pkgutil import resolve_name
from typing import Annotated, Any

from toolcrib.capture.quoting import public
from toolcrib.clients import DEFAULT_CLIENT, client_named
from toolcrib.clients.claude_code.hooks import from_arguments, from_named_arguments
from toolcrib.clients.client import Answer
from toolcrib.context import ReadContext, WriteContext
from toolcrib.core import events, waits
from toolcrib.core.caller import Caller
from toolcrib.core.delivery import Delivery
from toolcrib.core.errors import ToolError
from toolcrib.core.private import without_private
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.session.receipts import owe
from toolcrib.store.secrets import redact_text

# A handler takes (ctx, source, event). It is named rather than imported, since a hook's time is mostly start-up.
Handlers = Sequence[tuple[type[events.Event], str]]

# What to say. Each returns text for the model, an `Answer`, or None.
READ_HANDLERS: Handlers = [
    *((kind, "compaction:rebrief") for kind in (events.Compaction, events.Start, events.Prompt, events.Command)),
    (events.Start, "recalling:on_start"),
    (events.Prompt, "receipts:give_owed"),
    (events.Prompt, "rules:recall"),
    (events.Prompt, "recalling:on_prompt"),
    (events.Prompt, "rules:nudge"),
    (events.FileRead, "at_file:on_file"),
    (events.FileEdit, "at_file:on_file"),
    (events.Compaction, "recalling:on_compaction"),
    (events.Command, "watching:note_duration"),
    (events.Command, "watching:recall_failure"),
    (events.Command, "lessons:offer_cures"),
    (events.CommandPlanned, "lessons:warn"),
    (events.Command, "upkeep:note_edit"),
    (events.FileEdit, "upkeep:note_edit"),
]
_CAPTURED = (events.Start, events.Prompt, events.Reply, events.Command, events.FileEdit, events.TurnEnd, events.End)
_CAPTURING: Handlers = [(kind, "capturing:capture") for kind in _CAPTURED]
# What to learn, where the gate allows it. A client may run this side at the same time as the other.
# One that returns an `Answer` gives a receipt.
WRITE_HANDLERS: Handlers = [
    (events.Prompt, "rules:keep"),
    (events.Command, "watching:log_failure"),
    (events.Command, "learning:learn"),
    (events.FileEdit, "learning:learn"),
    *_CAPTURING,
    (events.Start, "upkeep:archive_errors"),
]
# With a team's server, capture stays on the laptop, where the transcript is. The other handlers run on the server.
SERVER_HANDLERS: Handlers = [each for each in WRITE_HANDLERS if each not in _CAPTURING]
_LAPTOP_HANDLERS: Handlers = [*{(kind, "forwarding:post") for kind, _ in SERVER_HANDLERS}, *_CAPTURING]

# A client fills these from templates, so every value arrives as text, and may be empty.
SessionId = Annotated[str, Arg("The client's session", max_length=200)]
Command = Annotated[str, Arg("The shell command")]
Error = Annotated[str, Arg("The command's exit code and output, as the client words them")]
IsInterrupt = Annotated[str, Arg("`true` when a person stopped the command")]
ClientName = Annotated[str, Arg("The client whose hook this is")]
Payload = Annotated[dict[str, Any] | None, Arg("The hook's own payload, in place of the single fields")]
DeliveryJson = Annotated[dict[str, Any] | None, Arg("An id that makes a repeat harmless, and perhaps the events")]


@tool(hook=True)
def read_session_hook(
    ctx: ReadContext,
    hook_event_name: Annotated[str, Arg("The client's name for the event")] = "",
    session_id: SessionId = "",
    prompt: Annotated[str, Arg("The user's prompt")] = "",
    command: Command = "",
    error: Error = "",
    is_interrupt: IsInterrupt = "",
    duration_ms: Annotated[str, Arg("How long the command took")] = "",
    client: ClientName = "claude-code",
    payload: Payload = None,
) -> Result:
    """For a client's hooks, and not listed: looks up what an event should bring to the agent's notice."""
    given = payload or from_arguments(command, error, is_interrupt, hook_event_name, prompt, duration_ms)
    source, reported = _reported(ctx.caller, client, session_id, given)
    if not ctx.on_laptop:
        return _output(client, given, look_up(ctx, source, reported))
    from toolcrib.modules.session import forwarding

    return _output(
        client, given, forwarding.look_up(ctx, source, reported) if has_handler(READ_HANDLERS, reported) else []
    )


def look_up(ctx: ReadContext, source: events.Source, reported: Sequence[events.Event]) -> list[Answer]:
    said = []
    try:
        for event in reported:
            for handler in _handlers(READ_HANDLERS, event):
                said.append(handler(ctx, source, event))
    except ToolError:
        if not (any(said) and waits.has_given_up("store")):  # what was found before it fell silent still helps
            raise
    return [Answer(each) if isinstance(each, str) else each for each in said if each]


@tool(hook=True, stands_for="write_xtrace_log_error")
def write_session_hook(
    ctx: WriteContext,
    session_id: SessionId = "",
    command: Command = "",
    error: Error = "",
    is_interrupt: IsInterrupt = "",
    client: ClientName = "claude-code",
    payload: Payload = None,
    delivery: DeliveryJson = None,
) -> Result:
    """For a client's hooks, and not listed: learns from an event. A refusal is silent and makes no proposal."""
    given = Delivery.from_json(delivery or {})
    if given.source:
        transcript = "" if ctx.caller.remote else given.source.transcript
        source, reported = replace(given.source, transcript=transcript), list(given.events)
    else:
        fields = payload or from_arguments(command, error, is_interrupt)
        source, reported = _reported(ctx.caller, client, session_id, fields)
    handlers = _LAPTOP_HANDLERS if ctx.on_laptop else WRITE_HANDLERS
    receipts = learn(ctx, handlers, replace(given, source=source, events=tuple(reported)), is_late=bool(given.source))
    return _output(client, payload, receipts) if payload and receipts else {}


def learn(ctx: WriteContext, handlers: Handlers, given: Delivery, is_late: bool) -> list[Answer]:
    """Returns the receipts. If the write `is_late`, its hook has long ended, so the next prompt brings them."""
    steps = [(handler, event) for event in map(_safe, given.events) for handler in _handlers(handlers, event)]
    receipts: list[Answer] = []
    for step, (handler, event) in enumerate(steps):
        try:
            if step >= given.steps_done:
                with ctx.once(given.id and f"{given.id}/{step}"):
                    if isinstance(said := handler(ctx, given.source, event), Answer):
                        receipts.append(said)
                        if is_late:
                            owe(ctx, said)
        except ToolError as problem:
            problem.details |= {"steps_done": step} if given.id else {}
            raise
    return receipts


def output_for(arguments: dict[str, Any], answers: list[Answer]) -> Result:
    """In the shape of the client that called a hook tool with these arguments."""
    return _output(str(arguments.get("client") or DEFAULT_CLIENT), _payload(arguments), answers)


def _output(client: str, payload: Any, answers: list[Answer]) -> Result:
    model = "\n".join(answer.model for answer in answers if answer.model)
    person = " ".join(answer.person for answer in answers if answer.person)
    return client_named(client).hook_output(payload, Answer(model, person))


def may_give_receipt(reported: Sequence[events.Event]) -> bool:
    """Whether a client that takes one answer for both sides must wait for the write."""
    if not (prompts := [event.text for event in reported if isinstance(event, events.Prompt)]):
        return False
    from toolcrib.language.rules import read_prompt

    return any(read_prompt(without_private(prompt)).rules for prompt in prompts)


def _safe(event: events.Event) -> events.Event:
    if isinstance(event, events.Command):  # its output may come from a file, which dispatch has not redacted
        event = replace(event, output=redact_text(event.output))
    return public(event)


def reported_by(caller: Caller, arguments: dict[str, Any]) -> tuple[events.Source, list[events.Event]]:
    """What a call of one of the hook tools reports."""
    client, session_id = (str(arguments.get(name) or "") for name in ("client", "session_id"))
    return _reported(caller, client or DEFAULT_CLIENT, session_id, _payload(arguments))


def degraded_output(caller: Caller, arguments: dict[str, Any], notice: str, is_new: bool, lacks_recall: bool) -> Result:
    """The person hears of a new outage. The agent hears of it wherever it would take silence for "nothing is known"."""
    from toolcrib.kinds.error.outcome import outcome

    is_due = lacks_recall and any(
        isinstance(event, events.Start | events.Prompt)
        or (isinstance(event, events.Command) and outcome(event) == "failed")
        for event in reported_by(caller, arguments)[1]
    )
    return output_for(arguments, [Answer(notice * is_due, notice * (is_due or is_new))])


def starts_session(reported: Sequence[events.Event]) -> bool:
    return any(isinstance(event, events.Start) and not event.subagent for event in reported)


def _payload(arguments: dict[str, Any]) -> Any:
    if isinstance(payload := arguments.get("payload"), dict) and payload:
        return payload
    return from_named_arguments(arguments)


def has_handler(handlers: Handlers, reported: Sequence[events.Event]) -> bool:
    return any(isinstance(event, kind) for kind, _ in handlers for event in reported)


def _handlers(handlers: Handlers, event: events.Event) -> Iterator[Any]:
    return (resolve_name(f"{__package__}.{name}") for kind, name in handlers if isinstance(event, kind))


def _reported(caller: Caller, client: str, session_id: str, payload: Any) -> tuple[events.Source, list[events.Event]]:
    source, reported = client_named(client).hook_events(payload, local=not caller.remote)
    return replace(source, session_id=session_id or source.session_id or caller.session), reported
