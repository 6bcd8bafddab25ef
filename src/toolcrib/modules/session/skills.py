"""Picks the skills that fit a task, by trigger rules and by meaning."""

import re
from dataclasses import dataclass
from typing import Annotated

from toolcrib.context import ReadContext
from toolcrib.core.limits import QUERY_CHARS
from toolcrib.core.shipped import load_data
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.kinds.session import has_subject
from toolcrib.modules.session.installed_skills import Skill, installed_skills
from toolcrib.modules.session.notes import one_line

_FITS_FROM = 0.3
_STRONG_FROM = 0.7
_ABOUT_FROM = 0.35
_BRIEF_TASK_CHARS = 100
_NAMED = "names it"
_MOST_MATCHES = 3
_TASK_CHARS = 4000


@dataclass(frozen=True)
class Match:
    name: str
    why: str
    triggers: int
    closeness: float

    @property
    def is_strong(self) -> bool:
        return self.triggers > 0 or self.closeness >= _STRONG_FROM

    def is_about(self, task: str) -> bool:
        """Whether to mention it unasked. In a longer task, a trigger word or a close phrase alone may be an aside."""
        has_both = self.triggers > 0 and self.closeness >= _ABOUT_FROM
        is_passing = len(task) > _BRIEF_TASK_CHARS and not has_both and _NAMED not in self.why
        return self.is_strong and not is_passing


@tool()
def read_skill_router_match(
    ctx: ReadContext, task: Annotated[str, Arg("The task, in the user's words", max_length=QUERY_CHARS)]
) -> Result:
    """Find the skills that fit a task, best first, among toolcrib's and the user's own. Empty when none fits."""
    skills, problems = installed_skills(ctx)
    for problem in problems:
        ctx.notice(problem)
    return {
        "skills": [
            {"name": each.name, "why": each.why, "strong": each.is_strong} for each in matching(ctx, task, skills)
        ]
    }


def matching(ctx: ReadContext, task: str, skills: list[Skill]) -> list[Match]:
    task = " ".join(task[:_TASK_CHARS].replace("’", "'").split())
    if not has_subject(task):
        return []
    texts = [(skill.name, text) for skill in skills for text in _meanings(skill)]
    texts += [("", text) for text in load_data("ordinary-tasks.toml")["tasks"]]
    scores = ctx.recall.relevance(task, [text for _, text in texts], ctx.notice)
    nearest = {name: (score, text) for score, (name, text) in sorted(zip(scores, texts, strict=True))}
    ordinary, _ = nearest.pop("")
    matches = []
    for name, (closeness, text) in nearest.items():
        triggers = _triggers(name, task.lower())
        # A user's own skill may well be for an everyday chore.
        if triggers or closeness >= max(_FITS_FROM, ordinary * (name in load_data("skill-rules.toml"))):
            why = (
                f"The task {' and '.join(triggers)}." if triggers else f'The task is close to "{one_line(text, 160)}".'
            )
            matches.append(Match(name, why, len(triggers), closeness))
    return sorted(matches, key=lambda match: (-match.is_strong, -match.triggers * _FITS_FROM - match.closeness))[
        :_MOST_MATCHES
    ]


def _meanings(skill: Skill) -> list[str]:
    """A description's sentences count on their own too, since a task is usually close to just one."""
    sentences = [part for part in re.split(r"(?<=[.!?])\s+", skill.description) if len(part.split()) > 3][:4]
    ours = load_data("skill-rules.toml").get(skill.name, {}).get("meanings", ())
    return [f"{skill.name.replace('-', ' ')}: {skill.description}", *sentences, *ours]


def _triggers(name: str, task: str) -> list[str]:
    rules = load_data("skill-rules.toml").get(name, {}).get("rules", ())
    named = re.search(rf"(?<![\w-]){re.escape(name.lower())}{'(?![a-z0-9-])' if '-' in name else ' skill'}", task)
    return [_NAMED] * bool(named) + [rule["why"] for rule in rules if re.search(rule["pattern"], task)]
