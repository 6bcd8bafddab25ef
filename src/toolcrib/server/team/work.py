"""What the server does for a laptop's hooks and imports. Each function's type hints say what the laptop may send."""

from collections.abc import Callable
from typing import Annotated, Any

from toolcrib.capture.commits import MOST_COMMITS, Authored, store_commits, unknown_among
from toolcrib.capture.receiving import Name, SentCommit, checked, received_digest
from toolcrib.capture.storing import standing, store
from toolcrib.clients import client_named
from toolcrib.context import ReadContext, WriteContext
from toolcrib.core.delivery import Delivery
from toolcrib.core.errors import ToolError
from toolcrib.core.events import Source
from toolcrib.kinds.fields import Stamp
from toolcrib.modules.memory.imports import from_laptop
from toolcrib.modules.session.hooks import look_up
from toolcrib.store import marks

_MOST_EVENTS = 2000  # of one hook, which reports each file of a patch


def received_delivery(sent: dict[str, Any]) -> tuple[Source, Delivery]:
    delivery = Delivery.from_json(sent)
    if not delivery.source or len(delivery.events) > _MOST_EVENTS:
        raise ToolError("invalid_arguments", "The laptop's events can't be read: they have no source, or are too many.")
    client_named(delivery.source.client)
    checked(delivery.source.session_id, Name, "session")
    checked([event.at for event in delivery.events if event.at], list[Stamp], "time")
    checked([event.subagent for event in delivery.events], list[Name], "subagent")
    source = Source(client=delivery.source.client, session_id=delivery.source.session_id, cwd=delivery.source.cwd)
    return source, Delivery(source=source, events=delivery.events)


def answer_hook(ctx: ReadContext, delivery: dict[str, Any]) -> list[list[str]]:
    source, received = received_delivery(delivery)
    return [[said.model, said.person] for said in look_up(ctx, source, received.events) if said.model or said.person]


def keep_digests(ctx: WriteContext, digests: list[Any], by_import: bool) -> list[str]:
    received = [received_digest(each) for each in digests]
    with ctx.change(continued=by_import) as change:
        return [store(change, digest, by_import) for digest in received]


def keep_commits(ctx: WriteContext, commits: list[SentCommit], by_import: bool) -> list[bool]:
    with ctx.change(continued=by_import) as change:
        # A purged commit is known only by its mark.
        unknown = set(unknown_among(change, [each["fields"]["sha"] for each in commits], by_import))
        new = [each for each in commits if each["fields"]["sha"] in unknown]
        return store_commits(
            change, [Authored(each["identity"], each["at"], each["fields"]) for each in new], by_import
        )


def _import_digests(ctx: WriteContext, digests: list[Any]) -> list[str]:
    if not ctx.settings.capture:
        raise ToolError("permission_denied", "The team's server keeps no sessions, because its `capture` is false.")
    return keep_digests(ctx, digests, by_import=True)


def _import_commits(ctx: WriteContext, commits: list[SentCommit]) -> list[bool]:
    return keep_commits(ctx, commits, by_import=True)


def _unknown_commits(ctx: ReadContext, hashes: Annotated[list[Name], lambda all_: len(all_) <= MOST_COMMITS]) -> Any:
    return unknown_among(ctx.records, hashes, by_import=True)


def _session_standings(ctx: ReadContext) -> dict[str, str]:
    keys = (name.removeprefix("session:") for name in marks.in_group(ctx.records, "session"))
    return {key: standing(ctx.records, key).state for key in keys}


LOOK_UPS: dict[str, Callable[..., Any]] = {
    "unknown_commits": _unknown_commits,
    "session_standings": _session_standings,
    "imported_files": from_laptop.imported_files,
}
IMPORTS: dict[str, Callable[..., Any]] = {
    "digests": _import_digests,
    "commits": _import_commits,
    "notes": from_laptop.land,
}
