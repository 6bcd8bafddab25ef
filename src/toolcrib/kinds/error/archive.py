"""Archives the errors that came to nothing. They are still found, and return when they recur."""

from datetime import UTC, datetime, timedelta

from toolcrib.kinds.error import ARCHIVED, ERROR, UNRESOLVED, Error
from toolcrib.store.changes import Change
from toolcrib.store.clock import stamp
from toolcrib.store.records import Record, Records

_ARCHIVED_AFTER = timedelta(days=14)


def stale_errors(records: Records) -> list[Record]:
    """Those that only a hook saw, in one session, a while ago, and that nobody has worked on."""
    old = records.each(ERROR.name, [UNRESOLVED], made_before=_cutoff())
    return [error for error in old if is_stale(ERROR.fields(error))]


def archive_stale(change: Change) -> None:
    for error in stale_errors(change):
        ERROR.amend(change, error, {}, status=ARCHIVED)


def is_stale(fields: Error) -> bool:
    is_untouched = fields["is_watched"] and fields["session_count"] <= 1 and not fields["attempts"]
    return is_untouched and fields["last_seen"] < _cutoff()


def _cutoff() -> str:
    return stamp(datetime.now(UTC) - _ARCHIVED_AFTER)
