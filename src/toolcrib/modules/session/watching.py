"""What the hooks do after a shell command."""

from toolcrib.clients.client import Answer
from toolcrib.context import ReadContext, WriteContext
from toolcrib.core.events import Command, Source
from toolcrib.kinds.error.registry import log_sighting
from toolcrib.modules.session.commands import failure_of, on_failure, on_success

_TIMED_FROM_MS = 500
_LONGEST_MS = 7 * 24 * 3600 * 1000


def note_duration(ctx: ReadContext, source: Source, command: Command) -> None:
    if command.duration_ms and _TIMED_FROM_MS <= command.duration_ms <= _LONGEST_MS:
        ctx.note_command(command.command, command.duration_ms)


def recall_failure(ctx: ReadContext, source: Source, command: Command) -> Answer | str:
    seen = failure_of(command)
    return on_failure(ctx, command, seen) if seen else on_success(ctx, command)


def log_failure(ctx: WriteContext, source: Source, command: Command) -> None:
    if seen := failure_of(command):
        with ctx.change() as change:
            log_sighting(change, seen)
