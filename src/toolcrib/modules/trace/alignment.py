"""Judges whether an action is on the subject of a goal. It can't tell whether the action helps."""

from dataclasses import dataclass
from functools import cache

from toolcrib.context import ReadContext
from toolcrib.core.shipped import load_data
from toolcrib.core.tool import Result
from toolcrib.kinds.goal import GOAL
from toolcrib.recall.words import terms
from toolcrib.store.records import Record

# Lower than a search would ask: an action seldom restates its goal, and unrelated work scores near 0.
_ALIGNED = 0.1


@dataclass(frozen=True)
class _Gist:
    text: str  # without filler, and with the names of its subjects
    subjects: frozenset[str]


def judge_alignment(ctx: ReadContext, goal: Record, action: str) -> Result:
    targets = [("the goal", GOAL.fields(goal)["goal"])]
    targets += [(f"subgoal {each['id']}", each["description"]) for each in GOAL.fields(goal)["subgoals"]]
    doing, gists = _gist(action), [_gist(text) for _, text in targets]
    scores = ctx.recall.relevance(doing.text, [gist.text for gist in gists], ctx.notice)
    shared = [sorted(doing.subjects & gist.subjects) for gist in gists]
    best = max(range(len(targets)), key=lambda at: (scores[at] >= _ALIGNED or bool(shared[at]), scores[at]))
    name, text = targets[best]
    aligned = scores[best] >= _ALIGNED or bool(shared[best])
    if shared[best]:
        reason = f"It is about {' and '.join(shared[best])}, as is {name}: {text[:200]}"
    elif aligned:
        reason = f"It is close to {name}: {text[:200]}"
    else:
        reason = f"Nothing links it to the goal or a subgoal. The nearest is {name}: {text[:200]}"
    return {"aligned": aligned, "score": round(scores[best], 3), "reason": reason}


def _gist(text: str) -> _Gist:
    filler, by_subject = _vocabulary()
    kept = " ".join(word for word in text.split() if not set(terms(word)) & filler or len(terms(word)) > 1)
    own = set(terms(text))
    subjects = frozenset(subject for subject, known in by_subject.items() if own & known)
    return _Gist(" ".join([kept if terms(kept) else text, *sorted(subjects)]), subjects)


@cache
def _vocabulary() -> tuple[set[str], dict[str, set[str]]]:
    listed = load_data("trace", "subjects.toml")
    return _stems(listed["filler"]), {name: _stems(words) for name, words in listed["subjects"].items()}


def _stems(words: str) -> set[str]:
    return {term for word in words.split() for term in terms(word)[:1]}
