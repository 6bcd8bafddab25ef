"""Picks out the commands that test, build or lint the whole project."""

from collections.abc import Iterator

from toolcrib.core.events import Command
from toolcrib.core.patterns import lazy_pattern
from toolcrib.kinds.error.shell import unquoted
from toolcrib.kinds.lesson.compare import is_inspection, purpose_of
from toolcrib.kinds.lesson.cures import Cure
from toolcrib.kinds.lesson.outline import Call, hides_failure, is_quotable, outline
from toolcrib.kinds.lesson.safeguards import risks_in
from toolcrib.kinds.lesson.symptoms import Symptom, read_symptom
from toolcrib.kinds.lesson.vocabulary import is_a, pattern
from toolcrib.kinds.lesson.watcher import Observation

_MOST_WORDS = 10
_OPENING_CHARS = 400
_RELATIVE_FOLDER = lazy_pattern(r"\w[\w./-]*")


def routines_in(event: Command, has_passed: bool, root: str) -> Iterator[Observation]:
    if not pattern("routine_cue").search(event.command, 0, _OPENING_CHARS):
        return
    # A red run is the command doing its job. It counts against the command only if that could not start.
    if not has_passed and not read_symptom(event.command, event.output).says("cannot_start"):
        return
    ran = outline(event.command)
    calls = [call for call in ran["calls"] if not is_inspection(call)]
    folder = _in_project(" ".join(ran["folder"]), root)
    if folder is None or hides_failure(event.command) or (len(calls) > 1 and not has_passed):
        return
    lead = ["cd", folder, "&&"] if folder else []
    for call in calls:
        if is_a("sets_up_shell", call["words"]):
            lead += [*call["words"], "&&"]
        elif found := _whole_run(call):
            purpose, words = found[0], (*lead, *call["variables"], *found[1])
            if len(words) <= _MOST_WORDS and is_quotable(words) and not risks_in(" ".join(words)):
                cure = Cure("routine", purpose, new=words)
                yield Observation(cure, Symptom(""), "", "passed" if has_passed else "failed")


def _in_project(typed: str, root: str) -> str | None:
    """Where a `cd` goes, from the project's root. None if that is outside it, or can't be told."""
    folder, root = (path.replace("\\", "/") for path in (unquoted(typed), root))
    if root and f"{folder}/".startswith(f"{root}/"):
        folder = folder[len(root) + 1 :]
    return folder if not folder or _RELATIVE_FOLDER.fullmatch(folder) else None


def _whole_run(call: Call) -> tuple[str, list[str]] | None:
    """The call's purpose, and its words without those that pick files or tests, if it is still a command then."""
    words = call["words"]
    purpose, start, end = purpose_of(words)
    if not purpose:
        return None
    if not any(_narrows(word, before) for before, word in zip(words[end - 1 :], words[end:], strict=False)):
        return purpose, words
    return (purpose, words[:end]) if is_a("runs_all_by_default", words[start:]) else None


def _narrows(word: str, before: str) -> bool:
    if word.startswith("-"):
        return bool(pattern("selects_or_formats").match(word))
    is_value = before.startswith("-") and before != "--" and "=" not in before
    return not pattern("everything").fullmatch(word) and (not is_value or bool(pattern("file").search(word)))
