"""Boils a session's events down to what is kept of them. It touches neither the store nor any file."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypedDict

from toolcrib.capture.checks import Run, is_check, settles, work_in
from toolcrib.capture.learners import RECENT_ONLY, Learner
from toolcrib.capture.quoting import project_path, public, quote
from toolcrib.core.events import Command, Event, FileEdit, FileRead, Prompt, Reply, Source
from toolcrib.kinds.error.outcome import outcome
from toolcrib.kinds.session import Failure, Turn
from toolcrib.store.clock import stamp
from toolcrib.store.secrets import redact

PROMPT_CHARS = 4000
CONCLUSION_CHARS = 2400
MOST_FAILURES = 8
MOST_FILES = 300
NAME_CHARS = 400
_COMMAND_CHARS = 300
_OUTPUT_CHARS = 20_000
_SHORTEST_UNIQUE_ID = 16


class Digest(TypedDict):
    """A stretch of one session, as redacted JSON."""

    client: str
    session_id: str
    cwd: str
    branch: str
    commit: str
    forked_from: str
    live: bool  # from a hook; else from a transcript
    started_at: str
    ended_at: str
    edited_at: str
    turns: list[Turn]  # a first one without a prompt carries on the turn before this stretch
    runs: list[Run]  # they may settle failures from before it
    failing: list[Failure]
    findings: dict[str, list[Any]]  # by learner


def turn_mark(prompt: Prompt) -> str:
    """The same for a prompt and for its copy in a fork."""
    moment = "" if len(prompt.id) >= _SHORTEST_UNIQUE_ID else prompt.at
    return hashlib.sha256(f"{prompt.id}\n{moment}\n{prompt.text}".encode(errors="replace")).hexdigest()[:20]


@dataclass
class _Failed:
    failure: Failure
    command: Command  # its output is read only if the failure lasts


class Digester:
    def __init__(self, root: str, at: str, live: bool, learners: Mapping[str, Learner] | None = None) -> None:
        """Paths are kept relative to `root`. `at` is the time of an event that has none."""
        self._root, self._at, self._live, self._learners = root, at, live, learners or {}
        self._clear()

    def _clear(self) -> None:
        self._turns: list[Turn] = []
        self._runs: dict[tuple[str, tuple[str, ...], bool], Run] = {}
        self._failed: list[_Failed] = []
        self._started_at = self._ended_at = self._edited_at = ""

    def feed(self, event: Event, cwd: str, watched: bool = False, is_old: bool = False) -> None:
        mark = turn_mark(event) if isinstance(event, Prompt) and not self._live else ""
        event = public(event)
        judged = outcome(event) if isinstance(event, Command) else ""
        for name, learner in self._learners.items():
            if not (is_old and name in RECENT_ONLY):
                learner.feed(event, judged, watched)
        if not isinstance(event, Prompt | Reply | Command | FileEdit | FileRead):
            return
        at = self._at = _stamp(event.at) or self._at
        self._started_at, self._ended_at = min(self._started_at or at, at), max(self._ended_at, at)
        if isinstance(event, Prompt):
            if not event.subagent:
                prompt = quote(event.text, PROMPT_CHARS) or "(private)"
                self._turns.append({"at": at, "prompt": prompt, "mark": mark, "unfinished": True})
            return
        if not self._turns:
            self._turns.append({"at": at, "prompt": ""})
        turn = self._turns[-1]
        if isinstance(event, FileEdit) and (path := project_path(event.path, cwd, self._root)):
            turn["files"] = [*(each for each in turn.get("files", ()) if each != path), path][-MOST_FILES:]
            self._edited_at = at
        elif isinstance(event, Command) and judged != "unknown":
            self._ran(event, judged == "passed", at)
        if event.subagent:
            return
        if not isinstance(event, Reply):
            turn["unfinished"] = True
        elif event.text.strip():
            leads_on = event.text.rstrip().endswith(":")  # to a call of some tool that has no event
            turn.update({"conclusion": event.text, "concluded_at": at, "unfinished": leads_on})

    def _ran(self, command: Command, passed: bool, at: str) -> None:
        work = work_in(command.command)
        # Of a line that failed, the last check is blamed. The others may not have run.
        blamed = [each for each in work if is_check(each.check)][-1:] or work[-1:]
        for check, targets in work if passed else blamed:
            run: Run = {"check": check, "targets": list(targets), "passed": passed, "at": at}
            self._runs[check, targets, passed] = run
            self._failed = [each for each in self._failed if not settles(run, each.failure)]
            if not passed:
                failure: Failure = {"command": "", "error": "", "at": at, "check": check, "targets": list(targets)}
                self._failed = [*self._failed, _Failed(failure, command)][-MOST_FAILURES:]

    def drain(self, source: Source, forked_from: str = "") -> Digest:
        """What has been fed since the last time."""
        for turn in self._turns:
            if "conclusion" in turn:
                turn["conclusion"] = quote(turn["conclusion"], CONCLUSION_CHARS)
        digest: Digest = {
            "client": source.client,
            "session_id": source.session_id,
            "cwd": quote(source.cwd, NAME_CHARS),
            "branch": quote(source.branch, NAME_CHARS),
            "commit": quote(source.commit, NAME_CHARS),
            "forked_from": forked_from,
            "live": self._live,
            "started_at": self._started_at,
            "ended_at": self._ended_at,
            "edited_at": self._edited_at,
            "turns": self._turns,
            "runs": redact(list(self._runs.values())),
            "failing": [_described(each) for each in self._failed],
            "findings": {name: redact(learner.findings()) for name, learner in self._learners.items()},
        }
        self._clear()
        return digest


def _described(failed: _Failed) -> Failure:
    from toolcrib.kinds.error.signature import read_failure  # most hooks never need its rules

    output = quote(failed.command.output, _OUTPUT_CHARS)
    error = read_failure(output).signature if output else f"exit code {failed.command.exit_code}, and no output"
    failure: Failure = redact(failed.failure)
    return {**failure, "command": quote(failed.command.command, _COMMAND_CHARS), "error": error}


def _stamp(at: str) -> str:
    try:
        moment = datetime.fromisoformat(at)
    except ValueError:
        return ""
    return stamp(moment) if 1970 < moment.year < 3000 else ""
