"""Recognises a failure from a part of its output, as a pipe or a client leaves it."""

from toolcrib.kinds.error.lines import LineKind
from toolcrib.kinds.error.signature import Failure, digest

_CLUES_AT_EACH_END = 3
_TESTS_IN_A_FULL_TAIL = 4


def lacks_the_failure(excerpt: Failure, was_cut_blindly: bool) -> bool:
    """Whether it leaves open why the command failed. A blind cut, unlike `| tail`, may keep only chatter."""
    kinds = excerpt.kinds - {LineKind.PLAIN, LineKind.SUMMARY, *[LineKind.COMPLAINT] * was_cut_blindly}
    return not (kinds or excerpt.reasons) or (excerpt.generic and not excerpt.reasons)


def is_part_of(part: Failure, whole: Failure) -> bool:
    # A short list of failed tests is complete, so a run with more of them is another failure.
    if 0 < len(part.tests) < _TESTS_IN_A_FULL_TAIL and part.tests != whole.tests:
        return False
    # A closing line such as `fatal: Could not read from remote repository` ends many different failures.
    if not (part.tests or part.kinds & {LineKind.EXCEPTION, LineKind.DIAGNOSTIC} or part.clues[:1] == whole.clues[:1]):
        return False
    said = whole.message | whole.reasons
    return set(part.clues) <= set(whole.clues) and all(any(each in text for text in said) for each in part.reasons)


def end_marks(failure: Failure) -> list[str]:
    """What a failure is filed under, so that its head or its tail finds it."""
    clues = [clue for clue in failure.clues if clue in failure.message or clue in failure.tests]
    ends = clues[:_CLUES_AT_EACH_END] + clues[-_CLUES_AT_EACH_END:]
    return sorted({digest(clue)[:8] for clue in ends})
