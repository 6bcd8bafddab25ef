"""How complex a task is, and whether parallel streams would pay."""

from typing import Annotated, Any

from toolcrib.context import ReadContext
from toolcrib.core.limits import QUERY_CHARS
from toolcrib.core.shipped import load_data
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.planning.ordering import Ordering
from toolcrib.modules.planning.steps import Step, steps_of
from toolcrib.modules.planning.vocabulary import among, areas_of, files_of

_SPLIT_FROM = 30
_COMPLEX_FROM = 55
_MOST_WORKSTREAMS = 40


@tool()
def read_task_analyze(
    ctx: ReadContext, task: Annotated[str, Arg("The task, in English; a list works best", max_length=QUERY_CHARS)]
) -> Result:
    """Score a task's complexity from 0 to 100, with the factors, and split it into workstreams with their
    dependencies. It reads the task's wording only, not the code."""
    steps = steps_of(task)
    if len(steps) > _MOST_WORKSTREAMS:
        ctx.notice(f"The task has {len(steps)} steps. Those from the {_MOST_WORKSTREAMS}th on are one workstream.")
        steps[_MOST_WORKSTREAMS - 1 :] = [Step("; ".join(step.text for step in steps[_MOST_WORKSTREAMS - 1 :]), "")]
    ordering = Ordering(steps)
    stages = ordering.stages()
    factors = _factors(task, len(steps))
    score = sum(factor["points"] for factor in factors)
    width = max(map(len, stages))
    if score < _SPLIT_FROM:
        reason = f"A score under {_SPLIT_FROM} doesn't repay the coordination. Do it in one stream."
    elif width == 1:
        reason = "No two steps can run at once. Do it in one stream, or list its independent parts and ask again."
    else:
        reason = f"Up to {width} workstreams can run at once."
    return {
        "score": score,
        "level": "simple" if score < _SPLIT_FROM else "moderate" if score < _COMPLEX_FROM else "complex",
        "factors": factors,
        "should_split": score >= _SPLIT_FROM and width > 1,
        "reason": reason,
        "workstreams": [
            {
                "id": _name(index),
                "description": step.text,
                "areas": areas_of(step.subject),
                "depends_on": [_name(other) for other in sorted(needs)],
                "why": {_name(other): why for other, why in sorted(needs.items())},
            }
            for index, (step, needs) in enumerate(zip(steps, ordering.needs, strict=True))
        ],
        "stages": [[_name(index) for index in stage] for stage in stages],
    }


def _factors(task: str, step_count: int) -> list[dict[str, Any]]:
    counted = {"steps": [_name(index) for index in range(step_count)], "areas": areas_of(task), "files": files_of(task)}
    factors = []
    for name, rule in load_data("planning.toml")["factors"].items():
        found = counted[name] if name in counted else among(task, rule["words"])
        points = min(rule["most"], rule["points"] * max(0, len(found) - rule["free"]))
        factors.append({"name": name, "points": points, "most": rule["most"], "found": found[:_MOST_WORKSTREAMS]})
    return factors


def _name(index: int) -> str:
    return f"w{index + 1}"
