"""Captures a session while it runs. Each event is stored as a hook reports it, and the transcript fills in the rest."""

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from toolcrib.capture.commits import learn_commits, unlearned
from toolcrib.capture.digest import Digester
from toolcrib.capture.folders import Roots
from toolcrib.capture.merging import merged
from toolcrib.capture.storing import is_worth_keeping, standing, store
from toolcrib.clients import transcript_of
from toolcrib.clients.transcript import Transcript
from toolcrib.context import ReadContext, WriteContext
from toolcrib.core.caller import Caller
from toolcrib.core.errors import ToolError
from toolcrib.core.events import End, Event, Prompt, Reply, Source, Start, TurnEnd
from toolcrib.core.gate import matching_glob
from toolcrib.core.settings import Settings
from toolcrib.kinds.session import SESSION, Session, session_key
from toolcrib.store import marks
from toolcrib.store.clock import now, stamp
from toolcrib.store.places import checked_out
from toolcrib.store.records import Record

INITIALISED = "init"
_READING_S = 1.0  # of this thread's own time, for one transcript. A longer backlog is left to `toolcrib init`
_AT_START_S = 0.4  # no further transcript is begun after this
_PEEKING_S = 0.25
_MOST_PEEKED = 3
_MOST_NEW_COMMITS = 200
_GIVEN_UP_AFTER = timedelta(days=30)


class _OutOfTime(Exception):
    pass


def is_capturing(ctx: ReadContext) -> bool:
    return may_capture(ctx.settings, ctx.caller)


def may_capture(settings: Settings, caller: Caller) -> bool:
    """In auto mode, a rule that only lets the hooks log errors doesn't let them keep prompts."""
    allowed = caller.mode != "auto" or matching_glob(settings.rules.allow, ("write_session_hook",))
    return bool(settings.capture and allowed and (not caller.laptop or caller.laptop.capturing))


def has_history_to_learn(ctx: ReadContext) -> bool:
    """Whether `toolcrib init` has yet to be run in a repository that has commits."""
    if ctx.caller.laptop:
        return ctx.caller.laptop.has_history_to_learn
    root = ctx.caller.root
    return bool(root and is_capturing(ctx) and not marks.get(ctx.records, INITIALISED) and checked_out(root)[1])


def capture(ctx: WriteContext, source: Source, event: Event) -> None:
    if not (is_capturing(ctx) and source.session_id):
        return
    key = session_key(source.client, source.session_id)
    if isinstance(event, Prompt | TurnEnd | End) or (isinstance(event, Start) and event.reason != "new"):
        _note_open(ctx, source, key)
    if not isinstance(event, Start | TurnEnd | End):
        _store_event(ctx, source, event)
    elif not event.subagent:
        _catch_up(ctx, None if isinstance(event, Start) else key, closing=isinstance(event, End))
        if isinstance(event, Start):  # only now, since a new session's hooks have yet to report its first prompt
            _note_open(ctx, source, key)
        _take_new_commits(ctx)


def unstored(ctx: ReadContext) -> Iterator[tuple[Record | None, Session]]:
    """The latest sessions whose transcripts are ahead of the store, as catching up will leave them."""
    check = _limit(_PEEKING_S)
    for key, _, transcript in islice(_open_sessions(ctx), _MOST_PEEKED if is_capturing(ctx) else 0):
        from toolcrib.capture.transcripts import Pass, unread_from

        with suppress(OSError, _OutOfTime):
            position = unread_from(ctx.records, transcript) if transcript else None
            if transcript and position is not None and not (found := standing(ctx.records, key)).bars(False):
                fields = SESSION.fields(found.record) if found.record else {}
                unread = Pass(ctx.records, transcript, position, {})
                for digest in unread.digests(Roots(ctx.caller.root), check, learning=False):
                    fields = merged(fields, digest)
                if is_worth_keeping(fields):
                    yield found.record, fields


def _store_event(ctx: WriteContext, source: Source, event: Event) -> None:
    source = replace(source, cwd=source.cwd or str(ctx.caller.start or ""))
    root = Roots(ctx.caller.root, is_live=True).of(source.cwd)
    if ctx.caller.root and isinstance(event, Prompt | Reply):
        branch, commit = checked_out(Path(root))
        source = replace(source, branch=branch or source.branch, commit=commit or source.commit)
    digester = Digester(root, now(), live=True)
    digester.feed(event, source.cwd)
    digest = digester.drain(source)
    if not (digest["runs"] or any(turn["prompt"] or turn.keys() & {"conclusion", "files"} for turn in digest["turns"])):
        return
    if ctx.on_laptop:
        ctx.post_to_team(digests=[digest])
    else:
        with ctx.change() as change:
            store(change, digest)


def _note_open(ctx: WriteContext, source: Source, key: str) -> None:
    """From here on its transcript is followed, whatever becomes of the client."""
    known = marks.get(ctx.records, f"open:{key}") or {}
    path = source.transcript or known.get("path", "")
    if not known or known["path"] != path:
        mark = {"client": source.client, "session_id": source.session_id, "since": now()} | known | {"path": path}
        with ctx.change() as change:
            marks.put(change, {f"open:{key}": mark})


def _open_sessions(ctx: ReadContext, only: str | None = None) -> Iterator[tuple[str, Any, Transcript | None]]:
    """The newest first, each with its key and mark, and its transcript if a hook can read that."""
    found = marks.among(ctx.records, [f"open:{only}"]) if only else marks.in_group(ctx.records, "open")
    for name, mark in sorted(found.items(), key=lambda item: str(item[1]["since"]), reverse=True):
        transcript = None
        if not (ctx.caller.remote or mark.get("too_long")):
            with suppress(OSError, ToolError):
                transcript = transcript_of(mark["client"], mark["path"], mark["session_id"])
        yield name.removeprefix("open:"), mark, transcript


def _catch_up(ctx: WriteContext, only: str | None, closing: bool) -> None:
    from toolcrib.capture.transcripts import Intake

    intake, started = Intake(ctx, by_import=False), time.thread_time()
    long_ago, closed = stamp(datetime.now(UTC) - _GIVEN_UP_AFTER), []
    for key, mark, transcript in _open_sessions(ctx, only):
        if not only and time.thread_time() > started + _AT_START_S:
            break
        is_read = not mark.get("too_long")
        try:
            if transcript:
                intake.take(transcript, _limit(_READING_S))
        except _OutOfTime:
            intake.note(f"open:{key}", mark | {"too_long": True})
            continue
        except OSError:  # the hooks' own account stands, and the next start tries again
            is_read = False
        if (closing and is_read) or mark["since"] < long_ago:
            closed.append(key)
    intake.flush()
    if closed:
        with ctx.change() as change:
            for key in closed:
                marks.drop(change, f"open:{key}")


def _take_new_commits(ctx: WriteContext) -> None:
    """Those made since this folder was last seen. The history before the first time is for `toolcrib init`."""
    if (root := ctx.caller.root) is None:
        return
    name, head = head_mark(root), checked_out(root)[1]
    if (last := marks.get(ctx.records, name)) == head:
        return
    if last is not None:
        list(learn_commits(ctx, root, unlearned(ctx, root, _MOST_NEW_COMMITS, last), by_import=False))
    with ctx.change() as change:
        marks.put(change, {name: head})


def head_mark(root: Path) -> str:
    return f"head:{hashlib.sha256(bytes(root)).hexdigest()[:24]}"


def _limit(seconds: float) -> Callable[[], None]:
    deadline = time.thread_time() + seconds

    def check() -> None:
        if time.thread_time() > deadline:
            raise _OutOfTime

    return check
