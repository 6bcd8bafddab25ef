"""Watches one session's events, and reports each time that a cure was put to the test."""

from dataclasses import replace
from typing import Literal, NamedTuple, TypedDict

from toolcrib.core.events import Command, Event, FileEdit
from toolcrib.kinds.error.shell import base_name, unquoted
from toolcrib.kinds.lesson import StoredCure
from toolcrib.kinds.lesson.compare import Retry, compare, is_inspection, step_cure
from toolcrib.kinds.lesson.cures import ANY_PROGRAM, Cure
from toolcrib.kinds.lesson.outline import Call, Outline, edits_files, hides_failure, is_quotable, may_work, outline
from toolcrib.kinds.lesson.symptoms import Symptom, read_symptom, without
from toolcrib.kinds.lesson.vocabulary import is_a

# `mistaken` takes back a guess: the first command got past after all, so what seemed its replacement was a step.
Verdict = Literal["passed", "moved", "failed", "mistaken"]

_PATIENCE = 8  # commands, after which a later one is no longer taken as an answer to a failure
_MOST_OPEN = 6


class Observation(NamedTuple):
    cure: Cure
    symptom: Symptom
    task: str
    verdict: Verdict
    is_sole_change: bool = True
    is_explained: bool = False


class OpenFailure(TypedDict):
    thread: str
    command: Outline
    symptom: str
    named: list[str]
    paths: str
    age: int
    edited: bool
    looks: bool  # the command only looked around, so another that does may be its retry
    steps: list[Outline]  # what has been run since, other than to look around
    guesses: list[StoredCure]


class Watcher:
    """`failures` is all its state. It is small, redacted JSON, because each live event comes to a new process."""

    def __init__(self, failures: list[OpenFailure] | None = None, root: str = "") -> None:
        self.failures = failures or []
        self._root = root

    def feed(self, event: Event, result: str) -> list[Observation]:
        """`result` is a command's outcome."""
        if isinstance(event, FileEdit):
            self._note_edit()
        if not isinstance(event, Command):
            return []
        if result != "failed" and not self.failures:
            return []
        if result != "failed" and not may_work(event.command) and not any(each["looks"] for each in self.failures):
            return []
        ran = outline(event.command)
        symptom = read_symptom(event.command, event.output) if result == "failed" else None
        is_edit = edits_files(event.command)
        seen: list[Observation] = []
        for failure in reversed(self.failures):
            if failure["thread"] == event.subagent:
                failure["age"] += 1
                seen += self._follow_up(failure, event, result, symptom, is_edit)
        self.failures = [failure for failure in self.failures if failure["age"] < _PATIENCE]
        if is_edit:
            self._note_edit()
        if symptom and ran["calls"]:
            self.failures = [*self.failures, _opened(event, ran, symptom)][-_MOST_OPEN:]
        return seen

    def _follow_up(
        self, failure: OpenFailure, event: Command, result: str, now: Symptom | None, is_edit: bool
    ) -> list[Observation]:
        """What a later command shows about one open failure: it is a retry, a possible retry, or a step between."""
        ran, before = outline(event.command), _symptom_of(failure)
        retry = compare(failure["command"], before, ran)
        if retry is None:
            if is_edit:
                return []
            _note_step(failure, ran, event, result)
            step = _set_up_by(ran) if now else None
            return [Observation(step.portable(self._root), before, "", "failed")] if step else []
        is_judged = result != "unknown" and not hides_failure(event.command)
        if retry.is_guess:
            found = self._judge(failure, retry, now, is_edit) if is_judged and not failure["guesses"] else []
            failure["guesses"] += [each.cure.to_fields() for each in found if each.verdict == "passed"]
            _note_step(failure, ran, event, result)
            return found
        if not is_judged:
            return []
        found = self._judge(failure, retry, now, is_edit)
        # After a cure that failed, the next try is compared with the first command as well.
        if not (found and found[0].verdict == "failed" and retry.cure):
            failure["age"] = _PATIENCE
        if retry.cure or (now and now.text == before.text):
            return found
        return [*(Observation(Cure.from_fields(each), before, "", "mistaken") for each in failure["guesses"]), *found]

    def _note_edit(self) -> None:
        for failure in self.failures:
            failure["edited"] = True

    def _judge(self, failure: OpenFailure, retry: Retry, now: Symptom | None, is_edit: bool) -> list[Observation]:
        before = _symptom_of(failure)
        steps = _steps_of(failure)
        cure = retry.cure or (step_cure(steps) if steps else None)
        if cure is None or not is_quotable((*cure.old, *cure.new, retry.task)):
            return []
        verdict = _verdict(cure, before, now)
        if now and verdict == "moved" and cure.type == "step":
            # In `step && command`, either half may have failed. And one red test after another shows nothing.
            if retry.cure and any(program in now.text.lower() for program in cure.programs() - {ANY_PROGRAM}):
                verdict = "failed"
            elif (retry.cure and now.says("surroundings")) or not before.says("surroundings"):
                return []
        # No edit to a file puts a program on the path or makes the shell accept a word.
        is_edited = (failure["edited"] or (is_edit and cure.type != "step")) and not before.says("from_shell")
        is_sole_change = retry.is_sole_change and not is_edited and not (retry.cure and steps)
        if ((cure.type == "step" or retry.is_guess) and not is_sole_change) or (retry.is_guess and verdict == "moved"):
            return []
        is_explained = verdict == "passed" and not retry.is_guess and _explains(cure, before)
        if cure.type == "quoting":
            before = replace(before, text=without(before.text, before.named))
        return [Observation(cure.portable(self._root), before, retry.task, verdict, is_sole_change, is_explained)]


def _opened(event: Command, ran: Outline, symptom: Symptom) -> OpenFailure:
    return {
        "thread": event.subagent,
        "command": ran,
        "symptom": symptom.text,
        "named": list(symptom.named),
        "paths": symptom.paths,
        "age": 0,
        "edited": False,
        "looks": all(map(is_inspection, ran["calls"])),
        "steps": [],
        "guesses": [],
    }


def _symptom_of(failure: OpenFailure) -> Symptom:
    return Symptom(failure["symptom"], tuple(failure["named"]), failure["paths"])


def _note_step(failure: OpenFailure, ran: Outline, event: Command, result: str) -> None:
    calls = [call for call in ran["calls"] if not is_inspection(call)]
    if not calls or result == "failed":
        return
    if event.unfinished:
        if len(calls) > 1 or not is_a("serves", calls[0]["words"]):
            failure["edited"] = True  # it may have changed anything, or nothing
            return
        calls = [{**calls[0], "joint": "&", "is_redirected": False}]
    failure["steps"].append({"folder": ran["folder"], "calls": calls})


def _set_up_by(ran: Outline) -> Cure | None:
    calls = [call for call in ran["calls"] if not is_inspection(call)]
    step = step_cure(calls) if len(calls) == 1 and is_a("sets_up", calls[0]["words"]) else None
    return step if step and is_quotable(step.new) else None


def _steps_of(failure: OpenFailure) -> list[Call]:
    """The steps that can take the credit: those known to set something up, or else the only one."""
    steps = failure["steps"]
    known = [step for step in steps if any(is_a("sets_up", call["words"]) for call in step["calls"])]
    chosen = known or (steps if len(steps) == 1 else [])
    if any(step["folder"] and step["folder"] != failure["command"]["folder"] for step in chosen):
        return []
    return [call for step in chosen for call in step["calls"]]


def _verdict(cure: Cure, before: Symptom, now: Symptom | None) -> Verdict:
    if now is None:
        return "passed"
    brought = {unquoted(word) for word in cure.new} - {unquoted(word) for word in cure.old}
    is_rejected = now.says("rejection") and not brought.isdisjoint(now.named)
    # `can't open a/x.py` and then `can't open x.py` is no progress.
    same = [base_name(word) for word in before.text.split()] == [base_name(word) for word in now.text.split()]
    return "failed" if same or is_rejected or now.says("silent") else "moved"


def _explains(cure: Cure, symptom: Symptom) -> bool:
    """Whether the cure changes what the failure complains of. Nothing explains a flaky test."""
    if cure.type == "step":
        return symptom.says("surroundings") and is_a("sets_up", cure.new)
    if cure.type == "arguments" and cure.old:
        return symptom.says("unknown_flag") and cure.old[0] in symptom.named and cure.old[0].startswith("-")
    return symptom.says("surroundings") and cure.type != "folder"
