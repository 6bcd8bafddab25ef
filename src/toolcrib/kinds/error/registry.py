"""Finds the stored error that a failure is another run of, and counts occurrences."""

import re
from typing import Any

from toolcrib.kinds.error import BRIEF_COMMAND_CHARS, ERROR, RECURRING, RESOLVED, SHOWN_ATTEMPTS, Error, Occurrence
from toolcrib.kinds.error.identity import KEY_PREFIX, Sighting, identity_key, is_same_command, sight, tail_keys
from toolcrib.kinds.error.lines import is_about_surroundings, wording
from toolcrib.kinds.error.signature import read_failure
from toolcrib.store.changes import Change
from toolcrib.store.records import Record, Records

KIND = ERROR.name
_RECENT_OCCURRENCES = 10
_KEPT_LINES = 8
_WORDS_CHECKED = 4


def find_same(records: Records, command: str, output: str, exit_code: int | None = None) -> Record | None:
    """The stored error that this output is another run of. Pass an empty command when it is unknown."""
    return find_sighting(records, sight(command, output, exit_code))


def find_sighting(records: Records, seen: Sighting) -> Record | None:
    if seen.failure.generic and not seen.command:
        return None
    candidates = (
        records.by_key(KIND, seen.key) or _same_under_older_rules(records, seen) or _same_but_for_noise(records, seen)
    )
    if seen.failure.generic and seen.exit_code is not None:
        candidates = [each for each in candidates if ERROR.fields(each)["exit_code"] in (None, seen.exit_code)]
    # An import can bring a second record of one failure; the one with a fix is the one worth finding.
    return next((each for each in candidates if ERROR.fields(each)["resolution"]), next(iter(candidates), None))


def log_sighting(change: Change, seen: Sighting, undoable: bool = False) -> Record:
    """A repeat is an amendment, which leaves no version, unless it must be `undoable` as a tool's call is."""
    change.redacted |= seen.redacted
    occurrence: Occurrence = {
        "at": change.at,
        "command": seen.command[:BRIEF_COMMAND_CHARS],
        "exit_code": seen.exit_code,
        "session": change.scope.session,
    }
    if known := find_sighting(change, seen):
        before = ERROR.fields(known)
        counted: Error = {
            "occurrence_count": before["occurrence_count"] + 1,
            "last_seen": change.at,
            "recent_occurrences": [*before["recent_occurrences"], occurrence][-_RECENT_OCCURRENCES:],
        }
        status = RECURRING if known.status == RESOLVED else known.status
        write = ERROR.revise if undoable else ERROR.amend
        if not known.key.startswith(KEY_PREFIX):
            return write(change, known, counted | _bounds(seen), status=status, key=seen.key)
        return write(change, known, counted, status=status)
    fields: Error = {
        "command": seen.command,
        "exit_code": seen.exit_code,
        "signature": seen.failure.signature,
        "lines": list(seen.failure.lines[:_KEPT_LINES]),
        "sample": seen.failure.sample,
        "root_cause": None,
        "resolution": None,
        "resolved_at": None,
        "attempts": [],
        "occurrence_count": 1,
        "first_seen": change.at,
        "last_seen": change.at,
        "recent_occurrences": [occurrence],
    }
    return ERROR.create(change, fields | _bounds(seen), key=seen.key)


def describe_error(record: Record) -> dict[str, Any]:
    """An error as replies show it. `read_memory_get` has the rest."""
    fields = ERROR.fields(record)
    attempts = fields["attempts"]
    described: dict[str, Any] = {
        "id": record.id,
        "signature": fields["signature"],
        "command": (fields["command"] or "")[:BRIEF_COMMAND_CHARS],
        "status": record.status,
        "root_cause": fields["root_cause"],
        "resolution": fields["resolution"],
        "attempts": attempts[-SHOWN_ATTEMPTS:],
        "occurrence_count": fields["occurrence_count"],
        "last_seen": fields["last_seen"] or record.created_at,
    }
    if len(attempts) > SHOWN_ATTEMPTS:
        described["earlier_attempts"] = len(attempts) - SHOWN_ATTEMPTS
    return described


def _bounds(seen: Sighting) -> Error:
    return {"is_whole": seen.failure.is_whole, "tails": tail_keys(seen)}


def _ran_the_same(record: Record, seen: Sighting) -> bool:
    return is_same_command(ERROR.fields(record)["command"] or "", seen.command)


def _same_but_for_noise(records: Records, seen: Sighting) -> list[Record]:
    """Once a command has printed a message on its own, plain text above that message is known to be noise."""
    found = [each for key in tail_keys(seen) for each in records.by_key(KIND, key) if ERROR.fields(each)["is_whole"]]
    if not found and seen.failure.is_whole:
        found = ERROR.linking(records, "tails", [seen.key])
    found = [each for each in found if _ran_the_same(each, seen)]
    return found if len(found) == 1 else []


def _same_under_older_rules(records: Records, seen: Sighting) -> list[Record]:
    older = records.by_key_prefix(KIND, KEY_PREFIX, matching=False)
    # Reading a sample costs a millisecond, so those that lack the failure's words are passed over.
    words = re.findall(r"(?<![<\w])[A-Za-z]{4,}", seen.failure.crux)[:_WORDS_CHECKED]
    likely = [record for record in older if all(word in _sample_of(record) for word in words)]
    return [record for record in likely if _reads_the_same(record, seen)]


def _sample_of(record: Record) -> str:
    return ERROR.fields(record)["sample" if "sample" in record.fields else "signature"]


def _reads_the_same(record: Record, seen: Sighting) -> bool:
    sample = _sample_of(record)
    if identity_key(read_failure(sample), ERROR.fields(record)["command"] or "") == seen.key:
        return True
    if sample.split() != ERROR.fields(record)["signature"].split():
        return False
    # A bare signature has lost its trace and details, so it need only be the crux of this failure.
    stored = read_failure(sample.replace(" | ", "\n"))
    if not (seen.failure.crux in stored.message and stored.message <= seen.failure.message):
        return False
    is_specific = is_about_surroundings(sample) or wording("quotation").search(sample)
    return bool(is_specific and not stored.generic) or _ran_the_same(record, seen)
