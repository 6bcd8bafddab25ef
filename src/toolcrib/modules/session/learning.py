"""Learns lessons from a live session, one event at a time."""

from toolcrib.capture.live import is_capturing
from toolcrib.capture.storing import standing
from toolcrib.context import WriteContext
from toolcrib.core.events import Event, Source
from toolcrib.kinds.lesson.cures import Cure
from toolcrib.kinds.lesson.evidence import host_of
from toolcrib.kinds.lesson.learning import Learner
from toolcrib.kinds.lesson.storing import store, updates
from toolcrib.kinds.session import session_key
from toolcrib.modules.session.lessons import OFFERED

_OPEN = "open_failures"


def learn(ctx: WriteContext, source: Source, event: Event) -> None:
    if not is_capturing(ctx) or standing(ctx.records, session_key(source.client, source.session_id)).bars(False):
        return
    before = ctx.session_state.get(_OPEN, [])
    was_open = bool(before)
    learner = Learner(source, before, ctx.caller.folder, host_of(ctx.caller))
    learner.feed(event)
    findings = learner.findings()
    for finding in findings:
        if finding["type"] == "tried":
            finding["trial"]["offered"] = Cure.from_fields(finding["cure"]).key in ctx.session_state.get(OFFERED, ())
    if any(updates(ctx.records, source, findings)):
        with ctx.change() as change:
            store(change, source, findings)
    if was_open or learner.state:  # last, since a write that fails is tried again from the same state
        ctx.session_state.set(_OPEN, learner.state)
