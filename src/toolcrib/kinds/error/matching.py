"""Finds the stored error that a failure is another run of."""

import re
from functools import lru_cache

from toolcrib.kinds.error import ERROR
from toolcrib.kinds.error.excerpts import end_marks, is_part_of
from toolcrib.kinds.error.identity import KEY_PREFIX, Sighting, identity_key, is_same_command, sight, tail_keys
from toolcrib.kinds.error.lines import is_about_surroundings, wording
from toolcrib.kinds.error.outcome import work_of
from toolcrib.kinds.error.signature import read_failure
from toolcrib.kinds.error.terminal import GAP
from toolcrib.store.records import Record, Records

_WORDS_CHECKED = 4
_MOST_CANDIDATES = 40
_LONG_SAMPLE_CHARS = 3400

_read_sample = lru_cache(maxsize=1024)(read_failure)


def find_same(records: Records, command: str, output: str, exit_code: int | None = None) -> Record | None:
    """The stored error that this output is another run of. Pass an empty command when it is unknown."""
    return find_sighting(records, sight(command, output, exit_code))


def find_sighting(records: Records, seen: Sighting) -> Record | None:
    if seen.is_blind or (seen.failure.generic and not seen.command):
        return None
    candidates = records.by_key(ERROR.name, seen.key)
    if not candidates:
        older = _likely_under_older_rules(records, seen)
        candidates = (
            [each for each in older if _reads_the_same(each, seen)]
            or _same_but_for_noise(records, seen)
            or _same_but_for_a_cut(records, seen, older)
        )
    if seen.failure.generic and seen.exit_code:
        candidates = [each for each in candidates if ERROR.fields(each)["exit_code"] in (None, 0, seen.exit_code)]
    # An import can bring a second record of one failure; the one with a fix is the one worth finding.
    return next((each for each in candidates if ERROR.fields(each)["resolution"]), next(iter(candidates), None))


def _command_of(record: Record) -> str:
    return record.fields.get("command") or ""


def _sample_of(record: Record) -> str:
    return str(record.fields.get("sample", record.fields.get("signature", "")))


def _same_but_for_noise(records: Records, seen: Sighting) -> list[Record]:
    """Once a command has printed a message on its own, plain text above that message is known to be noise."""
    tails = [each for key in tail_keys(seen) for each in records.by_key(ERROR.name, key)]
    found = [each for each in tails if ERROR.fields(each)["is_whole"]]
    if not found and seen.failure.is_whole:
        found = ERROR.linking(records, "tails", [seen.key])
    found = [each for each in found if is_same_command(_command_of(each), seen.command)]
    return found if len(found) == 1 else []


def _same_but_for_a_cut(records: Records, seen: Sighting, older: list[Record]) -> list[Record]:
    """One of the two is an excerpt of the other. If it could be of several errors, it is of none."""
    if seen.failure.generic:
        return []
    filed = ERROR.linking(records, "ends", end_marks(seen.failure), _MOST_CANDIDATES)
    found = [each for each in filed + older if _one_holds_the_other(each, seen)]
    return found if len(found) == 1 else []


def _one_holds_the_other(record: Record, seen: Sighting) -> bool:
    stored_is_excerpt = ERROR.fields(record)["is_excerpt"]
    if not (seen.is_excerpt or stored_is_excerpt):
        return False
    stored = _read_sample(_sample_of(record))
    pairs = [(seen.failure, stored)] * seen.is_excerpt + [(stored, seen.failure)] * stored_is_excerpt
    # Without a test's name, a line or two could be a part of any program's failure.
    programs = [[argv[0] for argv in work_of(command)][-1:] for command in (_command_of(record), seen.command)]
    return any(is_part_of(part, whole) and (part.tests or programs[0] == programs[1]) for part, whole in pairs)


def _likely_under_older_rules(records: Records, seen: Sighting) -> list[Record]:
    older = records.by_key_prefix(ERROR.name, KEY_PREFIX, matching=False)
    # Reading a sample costs a millisecond, so those that lack the failure's words are passed over.
    telling = seen.failure.crux or min(seen.failure.tests, default="").removeprefix("failed: ")
    words = re.findall(r"(?<![<\w])[A-Za-z]{4,}", telling)[:_WORDS_CHECKED]
    return [
        record
        for record in older
        if all(word in _sample_of(record) for word in words) or _is_cut_from_the_same_command(record, seen)
    ]


def _is_cut_from_the_same_command(record: Record, seen: Sighting) -> bool:
    """Older rules cut a long sample off at its end, so it may lack what the key is made of."""
    is_long = GAP in seen.failure.sample and len(_sample_of(record)) > _LONG_SAMPLE_CHARS
    return is_long and is_same_command(_command_of(record), seen.command)


def _reads_the_same(record: Record, seen: Sighting) -> bool:
    sample = _sample_of(record)
    stored = _read_sample(sample)
    if identity_key(stored, _command_of(record)) == seen.key:
        return True
    if GAP in seen.failure.sample and not stored.generic and stored.message == seen.failure.message:
        return set(stored.clues) <= set(seen.failure.clues)  # the sample has lost some of the locations
    if _is_cut_from_the_same_command(record, seen):
        untorn = _read_sample(sample.rpartition("\n")[0])
        return not untorn.generic and set(untorn.clues) <= set(seen.failure.clues)
    if sample.split() != ERROR.fields(record)["signature"].split():
        return False
    # A bare signature has lost its trace and details, so it need only be the crux of this failure.
    stored = _read_sample(sample.replace(" | ", "\n"))
    if not (seen.failure.crux in stored.message and stored.message <= seen.failure.message):
        return False
    is_specific = is_about_surroundings(sample) or wording("quotation").search(sample)
    return bool(is_specific and not stored.generic) or is_same_command(_command_of(record), seen.command)
