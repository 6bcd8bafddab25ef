"""Finds the cure in the difference between a failed command and a later one.

Most later commands are only the next thing that the agent tried, so each kind of change has to earn its place.
"""

from collections.abc import Sequence
from typing import NamedTuple

from toolcrib.kinds.error.shell import base_name, program_name, unquoted
from toolcrib.kinds.lesson.cures import ANY_PROGRAM, Cure
from toolcrib.kinds.lesson.outline import Call, Outline
from toolcrib.kinds.lesson.symptoms import Symptom
from toolcrib.kinds.lesson.vocabulary import do_one_job, is_a, job_of, listed, pattern, task_of

_MOST_WORDS = 4
_MOST_STEP_WORDS = 16


class Retry(NamedTuple):
    """A second go at the same job."""

    cure: Cure | None  # None where the command is unchanged
    task: str
    is_sole_change: bool = True
    is_guess: bool = False  # nothing ties the edit to the failure, so the later command may do another job


def compare(failed: Outline, symptom: Symptom, later: Outline) -> Retry | None:
    """None where the later command does another job."""
    before, after = failed["calls"], later["calls"]
    if not before or not after or any(_is_probe(call) for call in after if not _among(call, before)):
        return None
    gone = [call for call in before if not _among(call, after)]
    come = [call for call in after if not _among(call, before)]
    pairs = [(old, cure) for old in gone for new in come if (cure := _edit_of(old, new, symptom))]
    if gone and len({cure for _, cure in pairs}) != 1:
        is_one_edit = len(gone) == len(come) == 1 and later["folder"] in ([], failed["folder"])
        guess = _guess(gone[0], come[0]) if is_one_edit and not symptom.says("no_folder") else None
        return Retry(guess, job_of(gone[0]["words"]), is_guess=True) if guess else None
    task = job_of((pairs[0][0] if pairs else _main_call(before))["words"])
    program = task.partition(" ")[0]
    old, new = tuple(failed["folder"]), tuple(later["folder"])
    if old != new and symptom.says("no_folder"):
        return Retry(Cure("folder", "cd", old, new), "cd", not gone and not come) if old else None
    # Some clients' shells stay in the folder, so a `cd` that worked need not be repeated.
    has_moved = bool(new) and new != old
    if pairs:
        return Retry(pairs[0][1], task, len(pairs) == len(gone) == len(come) and not has_moved)
    first_kept = next(at for at, call in enumerate(after) if _among(call, before))
    if steps := [call for call in after[:first_kept] if not is_inspection(call)]:
        cure = step_cure(steps)
        return Retry(cure, task, not has_moved) if cure else None
    if has_moved:
        return Retry(Cure("folder", program, old, new), task) if program not in listed("inspects") else None
    return Retry(None, task)


def step_cure(steps: Sequence[Call]) -> Cure | None:
    words: list[str] = []
    for call in steps:
        keeps_joint = call["joint"] == "&" or call["words"][0].lower().startswith("$env:")
        joint = (call["joint"] or ";") if keeps_joint or call["joint"] == "|" else "&&"
        words += [*call["variables"], *call["words"], joint.replace("\n", ";")]
    is_work = any(is_a("is_work", call["words"]) or is_a("edits_files", call["words"]) for call in steps)
    # A pipe is kept only if the command that fed it is among the steps.
    fed = (False, *(call["joint"] == "|" for call in steps))
    is_partial = any(call["is_redirected"] and not is_fed for call, is_fed in zip(steps, fed, strict=False))
    if is_work or is_partial or len(words) > _MOST_STEP_WORDS or words[-1] == "|":
        return None
    return Cure("step", ANY_PROGRAM, new=tuple(words))


def purpose_of(words: Sequence[str]) -> tuple[str, int, int]:
    """`test`, `build`, `lint` or nothing, and where the words that say so start and end, after any launcher."""
    for start in range(min(len(words), _MOST_WORDS + 1) if is_a("launches", words) else 1):
        text = " ".join([program_name(words[start]), *words[start + 1 : start + 6]]) + " "
        for purpose in ("test", "build", "lint"):
            if found := pattern(purpose).match(text):
                return purpose, start, start + found[0].count(" ")
    return "", 0, 0


def is_inspection(call: Call) -> bool:
    words = call["words"]
    return program_name(words[0]) in listed("inspects") or is_a("inspects", words) or _is_probe(call)


def _is_probe(call: Call) -> bool:
    return not listed("probes").isdisjoint(call["words"][1:])


def _among(call: Call, calls: Sequence[Call]) -> bool:
    return any((call["words"], call["variables"]) == (each["words"], each["variables"]) for each in calls)


def _main_call(calls: Sequence[Call]) -> Call:
    working = (call for call in calls if not is_inspection(call) and not is_a("sets_up_shell", call["words"]))
    return next(working, calls[0])


def _edit_of(failed: Call, later: Call, symptom: Symptom) -> Cure | None:
    before, after = failed["words"], later["words"]
    if failed["variables"] != later["variables"]:
        added = tuple(each for each in later["variables"] if each not in failed["variables"])
        added = tuple(each for each in added if not pattern("incidental_variable").match(each))
        if before == after or added:
            return Cure("variable", program_name(before[0]), new=added) if added and before == after else None
    start, old, new = _difference(before, after)
    if not (old or new) or max(len(old), len(new)) > _MOST_WORDS:
        return None
    if start == 0:
        return _program_cure(before, old, new, symptom)
    if not old:
        adds_flags = new[0].startswith(("-", "+")) and not _is_incidental(new, before)
        position = start if start < len(before) and start <= len(task_of(before).split()) else 0
        return Cure("arguments", task_of(before), new=new, position=position) if adds_flags else None
    if len(old) == len(new) == 1 and old[0] == unquoted(new[0]) and old[0] in symptom.named:
        return Cure("quoting", ANY_PROGRAM, new=(new[0][0],))
    if _mends_arguments(before, start, old, new, symptom):
        return Cure("arguments", program_name(before[0]), old, new)
    return None


def _guess(failed: Call, later: Call) -> Cure | None:
    """Any other small edit, unless it plainly turns to other files, fewer tests or another purpose."""
    before, after = failed["words"], later["words"]
    start, old, new = _difference(before, after)
    if failed["variables"] != later["variables"] or not 0 < max(len(old), len(new)) <= _MOST_WORDS:
        return None
    if is_inspection(failed) or is_inspection(later) or is_a("edits_files", after):
        return None
    if any(is_a(name, after) != is_a(name, before) for name in ("sets_up", "serves", "formats")):
        return None
    purpose, later_purpose = purpose_of(before)[0], purpose_of(after)[0]
    if purpose and later_purpose != purpose and (later_purpose or start):
        return None
    if start == 0:
        is_same_job = len(old) < len(before) or (purpose and later_purpose)
        changes_files = any(pattern("file").search(word) for word in (*old[1:], *new[1:]))
        is_cure = old and new and is_same_job and not changes_files
        return Cure("program", program_name(before[0]), old, new) if is_cure else None
    is_value = bool(old) and before[start - 1].startswith("--") and "=" not in before[start - 1]
    lead = (before[start - 1],) if old and before[start - 1].startswith("-") and not old[0].startswith("-") else ()
    changed = (*lead, *old, *new)
    if any(_selects_or_formats(word, before) for word in changed):
        return None
    if not is_value and any(pattern("file").search(word) for word in changed if not word.startswith("-")):
        return None
    if purpose and start >= purpose_of(before)[2] and not changed[0].startswith("-"):
        return None  # the name of a test or a package
    if not old:
        return Cure("arguments", task_of(before), new=new, position=start if start < len(before) else 0)
    return Cure("arguments", program_name(before[0]), (*lead, *old), (*lead, *new))


def _difference(before: Sequence[str], after: Sequence[str]) -> tuple[int, tuple[str, ...], tuple[str, ...]]:
    """Where the one changed run of words starts, and that run in each."""
    shorter = min(len(before), len(after))
    start = next((at for at in range(shorter) if before[at] != after[at]), shorter)
    tail = next((at for at in range(shorter - start) if before[-1 - at] != after[-1 - at]), shorter - start)
    return start, tuple(before[start : len(before) - tail]), tuple(after[start : len(after) - tail])


def _program_cure(before: Sequence[str], old: tuple[str, ...], new: tuple[str, ...], symptom: Symptom) -> Cure | None:
    if not old or not new:  # a launcher came or went
        if not is_a("launches", old or new):
            return None
        launched = before[len(old)]
        return Cure("program", program_name(before[0]), (*old, launched), (*new, launched))
    keeps_arguments = len(old) < len(before)
    is_missing = symptom.says("no_program") and old[0] in symptom.named and keeps_arguments
    is_replaced = is_missing and (old[0] in listed("inspects") or program_name(new[0]) not in listed("inspects"))
    is_launched = is_a("launches", new) and do_one_job(old[0], new[-1])
    is_akin = do_one_job(old[0], new[0]) and (keeps_arguments or old[1:] == new[1:])
    swaps_launcher = keeps_arguments and is_a("launches", old) and is_a("launches", new)
    if len(old) > 1 and not swaps_launcher and not (is_akin and set(old[1:]) <= listed("leads_to_a_name")):
        return None
    if is_akin and not swaps_launcher and not set(new[1:]) <= listed("leads_to_a_name") and not is_launched:
        return None
    is_cure = is_replaced or is_launched or is_akin or swaps_launcher
    return Cure("program", program_name(before[0]), old, new) if is_cure else None


def _is_incidental(added: tuple[str, ...], before: Sequence[str]) -> bool:
    """Flags that pick tests or shape the output belong to the task at hand."""
    return program_name(before[0]) in listed("inspects") or _selects_or_formats(added[0], before)


def _selects_or_formats(word: str, command: Sequence[str]) -> bool:
    """A short flag such as `-k` or `-r` is known to do so only for a test runner."""
    return bool(pattern("selects_or_formats").match(word)) and (len(word) > 3 or _runs_tests(command))


def _runs_tests(words: Sequence[str]) -> bool:
    return purpose_of(words)[0] == "test" or any("test" in word for word in words[:3])


def _mends_arguments(
    before: Sequence[str], start: int, old: tuple[str, ...], new: tuple[str, ...], symptom: Symptom
) -> bool:
    """Only what the failure complained of can be mended. Another file or test is another job."""
    if all(unquoted(word) not in symptom.named for word in old) or not symptom.says("rejection"):
        return False
    if old[0].startswith("-"):
        if old[0] not in symptom.named and program_name(before[0]) in listed("inspects"):
            return False
        return len(old) <= 2 and (not new or new[0].startswith("-"))
    if len(old) != 1 or not new or program_name(before[0]) in listed("inspects"):
        return False
    if len(new) == 1 and base_name(old[0]) == base_name(new[0]):
        return True
    is_name = not any(pattern("file").search(word) for word in (*old, *new))
    if start < len(task_of(before).split()):  # a subcommand or a script's name: `test:unit` for `test`
        return is_name and any(old[0][:4] == word[:4] for word in new)
    return is_name and len(new) == 1
