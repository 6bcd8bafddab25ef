"""The error registry: records of kind `error`.

status: `unresolved`, `resolved`, or `recurring` (seen again after it was resolved; the fix is kept).
key: the rules' version and the failure's hash. A record with any other key, such as an empty one, is
    matched by reading its `sample`, or failing that its `signature`, with today's rules.
text: `error_text(fields)`.
fields:
    command, exit_code       of the first occurrence; exit_code may be null
    signature                one readable line
    lines                    the first few lines that carry the failure, as printed
    sample                   a bounded part of the first output
    is_whole, tails          see `Failure`; each tail by its key
    root_cause, resolution   null until resolved
    resolved_at              null until resolved
    attempts                 [{fix, result, at}], oldest first
    occurrence_count, first_seen, last_seen
    recent_occurrences       [{at, command, exit_code, session}], the last ten, oldest first
"""

import re
from collections.abc import Mapping
from typing import Any

from toolcrib.kinds.error.identity import KEY_PREFIX, Sighting, identity_key, is_same_command, sight, tail_keys
from toolcrib.kinds.error.lines import is_about_surroundings, wording
from toolcrib.kinds.error.signature import read_failure
from toolcrib.store.changes import Change
from toolcrib.store.records import FORGOTTEN, Record, Records

KIND = "error"
UNRESOLVED, RESOLVED, RECURRING = "unresolved", "resolved", "recurring"
_RECENT_OCCURRENCES = 10
_KEPT_LINES = 8
_BRIEF_COMMAND_CHARS = 200
_SHOWN_ATTEMPTS = 20
_WORDS_CHECKED = 4


def find_same(records: Records, command: str, output: str, exit_code: int | None = None) -> Record | None:
    """The stored error that this output is another run of. Pass an empty command when it is unknown."""
    return find_sighting(records, sight(command, output, exit_code))


def log_failure(change: Change, command: str, output: str, exit_code: int | None = None) -> Record:
    """Count an occurrence. To keep a long output from holding the lock, `sight` it first instead."""
    return log_sighting(change, sight(command, output, exit_code))


def find_sighting(records: Records, seen: Sighting) -> Record | None:
    if seen.failure.generic and not seen.command:
        return None
    candidates = (
        records.by_key(KIND, seen.key) or _same_under_older_rules(records, seen) or _same_but_for_noise(records, seen)
    )
    if seen.failure.generic and seen.exit_code is not None:
        candidates = [each for each in candidates if each.fields.get("exit_code") in (None, seen.exit_code)]
    # An import can bring a second record of one failure; the one with a fix is the one worth finding.
    return next((each for each in candidates if each.fields.get("resolution")), next(iter(candidates), None))


def log_sighting(change: Change, seen: Sighting) -> Record:
    change.redacted |= seen.redacted
    occurrence = {
        "at": change.at,
        "command": seen.command[:_BRIEF_COMMAND_CHARS],
        "exit_code": seen.exit_code,
        "session": change.scope.session,
    }
    if known := find_sighting(change, seen):
        counted = {
            "occurrence_count": known.fields.get("occurrence_count", 1) + 1,
            "last_seen": change.at,
            "recent_occurrences": [*known.fields.get("recent_occurrences", []), occurrence][-_RECENT_OCCURRENCES:],
        }
        status = RECURRING if known.status == RESOLVED else known.status
        if not known.key.startswith(KEY_PREFIX):
            return change.revise(known, fields=counted | _bounds(seen), status=status, key=seen.key)
        return change.revise(known, fields=counted, status=status)
    fields = {
        "command": seen.command,
        "exit_code": seen.exit_code,
        "signature": seen.failure.signature,
        "lines": list(seen.failure.lines[:_KEPT_LINES]),
        "sample": seen.failure.sample,
        **_bounds(seen),
        "root_cause": None,
        "resolution": None,
        "resolved_at": None,
        "attempts": [],
        "occurrence_count": 1,
        "first_seen": change.at,
        "last_seen": change.at,
        "recent_occurrences": [occurrence],
    }
    return change.create(KIND, error_text(fields), fields, UNRESOLVED, seen.key)


def error_text(fields: Mapping[str, Any]) -> str:
    """What search sees of an error."""
    parts = [
        *(fields.get("lines") or [fields.get("signature")]),
        (fields.get("command") or "")[:_BRIEF_COMMAND_CHARS],
        fields.get("root_cause"),
        fields.get("resolution"),
        *(attempt.get("fix") for attempt in fields.get("attempts", [])[-_SHOWN_ATTEMPTS:]),
    ]
    return "\n".join(part for part in parts if part)


def describe_error(record: Record) -> dict[str, Any]:
    """An error as replies show it. `read_memory_get` has the rest."""
    fields = record.fields
    attempts = fields.get("attempts", [])
    described = {
        "id": record.id,
        "signature": fields.get("signature", ""),
        "command": (fields.get("command") or "")[:_BRIEF_COMMAND_CHARS],
        "status": record.status,
        "root_cause": fields.get("root_cause"),
        "resolution": fields.get("resolution"),
        "attempts": attempts[-_SHOWN_ATTEMPTS:],
        "occurrence_count": fields.get("occurrence_count", 1),
        "last_seen": fields.get("last_seen", record.created_at),
    }
    if len(attempts) > _SHOWN_ATTEMPTS:
        described["earlier_attempts"] = len(attempts) - _SHOWN_ATTEMPTS
    return described


def _bounds(seen: Sighting) -> dict[str, Any]:
    return {"is_whole": seen.failure.is_whole, "tails": tail_keys(seen)}


def _ran_the_same(record: Record, seen: Sighting) -> bool:
    return is_same_command(record.fields.get("command") or "", seen.command)


def _same_but_for_noise(records: Records, seen: Sighting) -> list[Record]:
    """Once a command has printed a message on its own, plain text above that message is known to be noise."""
    found = [each for key in tail_keys(seen) for each in records.by_key(KIND, key) if each.fields.get("is_whole")]
    if not found and seen.failure.is_whole:
        found = records.where("kind = ? AND status != ? AND fields LIKE ?", (KIND, FORGOTTEN, f'%"{seen.key}"%'))
    found = [each for each in found if _ran_the_same(each, seen)]
    return found if len(found) == 1 else []


def _same_under_older_rules(records: Records, seen: Sighting) -> list[Record]:
    older = records.where("kind = ? AND status != ? AND key NOT LIKE ?", (KIND, FORGOTTEN, f"{KEY_PREFIX}%"))
    # Reading a sample costs a millisecond, so those that lack the failure's words are passed over.
    words = re.findall(r"(?<![<\w])[A-Za-z]{4,}", seen.failure.crux)[:_WORDS_CHECKED]
    likely = [record for record in older if all(word in _sample_of(record) for word in words)]
    return [record for record in sorted(likely, key=lambda each: each.seq) if _reads_the_same(record, seen)]


def _sample_of(record: Record) -> str:
    return str(record.fields.get("sample", record.fields.get("signature", "")))


def _reads_the_same(record: Record, seen: Sighting) -> bool:
    sample = _sample_of(record)
    if identity_key(read_failure(sample), record.fields.get("command") or "") == seen.key:
        return True
    if sample.split() != record.fields.get("signature", "").split():
        return False
    # A bare signature has lost its trace and details, so it need only be the crux of this failure.
    stored = read_failure(sample.replace(" | ", "\n"))
    if not (seen.failure.crux in stored.message and stored.message <= seen.failure.message):
        return False
    is_specific = is_about_surroundings(sample) or wording("quotation").search(sample)
    return bool(is_specific and not stored.generic) or _ran_the_same(record, seen)
