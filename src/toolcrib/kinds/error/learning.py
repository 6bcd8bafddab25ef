"""Logs the failures in a session's transcript, as the hooks would have."""

from dataclasses import replace
from typing import TypedDict

from toolcrib.core.events import Command, Event, Source
from toolcrib.kinds.error import ERROR
from toolcrib.kinds.error.edits import edited_by, with_edits
from toolcrib.kinds.error.identity import Sighting, sight, sight_command
from toolcrib.kinds.error.progress import is_in_edited_code
from toolcrib.kinds.error.registry import Watch, log_sighting
from toolcrib.store.changes import Change
from toolcrib.store.clock import parse_moment
from toolcrib.store.records import FORGOTTEN

# Findings are usually stored by the process that made them, which then need not read each failure again.
_UNSTORED: dict[tuple[str, str, str], Sighting] = {}
_MOST_UNSTORED = 200


class Finding(TypedDict):
    identity: str
    command: str
    sample: str
    exit_code: int | None
    is_excerpt: bool
    is_blind: bool
    is_whole: bool
    in_progress: bool
    times: list[str]


class Learner:
    """Takes a session's events in order. Its findings are plain JSON, one for each distinct failure."""

    def __init__(self, source: Source, state: list[str] | None = None) -> None:
        self.state = state or []  # marks of the files edited so far
        self._found: dict[str, Finding] = {}

    def feed(self, event: Event, outcome: str, watched: bool = False) -> None:
        if marks := edited_by(event):
            self.state = with_edits(self.state, marks)
        if watched or outcome != "failed" or not isinstance(event, Command) or not (seen := sight_command(event)):
            return
        if seen.key not in self._found and len(_UNSTORED) < _MOST_UNSTORED:
            _UNSTORED[seen.key, seen.command, seen.failure.sample] = seen
        finding = self._found.setdefault(
            seen.key,
            {
                "identity": seen.key,
                "command": seen.command,
                "sample": seen.failure.sample,
                "exit_code": seen.exit_code,
                "is_excerpt": seen.is_excerpt,
                "is_blind": seen.is_blind,
                "is_whole": seen.failure.is_whole,
                "in_progress": False,
                "times": [],
            },
        )
        finding["in_progress"] |= is_in_edited_code(seen, self.state)
        finding["times"].append(event.at)

    def findings(self) -> list[Finding]:
        found, self._found = self._found, {}
        return list(found.values())


def store(change: Change, source: Source, findings: list[Finding]) -> None:
    """Storing the same findings again changes nothing, and brings back no error that was forgotten."""
    for finding in findings:
        seen = _sighting(finding)
        if {error.status for error in change.by_key(ERROR.name, seen.key, forgotten=True)} == {FORGOTTEN}:
            continue
        times = [parse_moment(at, "at") if at else "" for at in finding["times"]]
        log_sighting(change, seen, Watch(source.session_id, finding["in_progress"], times))


def _sighting(finding: Finding) -> Sighting:
    key, command, sample = finding["identity"], finding["command"], finding["sample"]
    seen = _UNSTORED.pop((key, command, sample), None) or sight(command, sample)
    # The sample may be cut, so what was worked out from the whole output stands.
    seen = replace(seen, failure=replace(seen.failure, sample=sample, is_whole=finding["is_whole"]))
    return replace(
        seen, key=key, exit_code=finding["exit_code"], is_excerpt=finding["is_excerpt"], is_blind=finding["is_blind"]
    )
