"""Finds the skills that the clients can load."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import yaml

from toolcrib.clients import all_clients
from toolcrib.context import ReadContext
from toolcrib.core.arguments import well_formed
from toolcrib.core.shipped import shipped_path

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---", re.DOTALL)
_HEAD_CHARS = 8000
_DESCRIPTION_CHARS = 1024
_MOST_SKILLS = 500


@dataclass(frozen=True)
class Skill:
    name: str
    description: str


def installed_skills(ctx: ReadContext) -> tuple[list[Skill], list[str]]:
    """The skills, a project's before the user's before ours, and what is wrong with those that can't be read."""
    if (laptop := ctx.caller.laptop) and laptop.skills:
        return [Skill(name[:100], text[:_DESCRIPTION_CHARS]) for name, text in laptop.skills[-_MOST_SKILLS:]], []
    skills: dict[str, Skill] = {}
    paths = [path for folder in _folders(ctx) for path in sorted(folder.glob("*/SKILL.md"))]
    problems = [f"Only {_MOST_SKILLS} of {len(paths):,} skills were compared."] if len(paths) > _MOST_SKILLS else []
    for path in paths[-_MOST_SKILLS:]:
        try:
            if path.is_file():
                skill = _read(path, path.stat().st_mtime_ns)
                skills.setdefault(skill.name, skill)
        except (OSError, ValueError, RecursionError, yaml.YAMLError) as problem:
            problems.append(f"Skipped the skill {path}: {str(problem).splitlines()[0]}.")
    return list(skills.values()), problems


def _folders(ctx: ReadContext) -> Iterator[Path]:
    if not ctx.caller.remote:  # the server's own skills are not a remote caller's
        for base in dict.fromkeys(filter(None, (ctx.caller.start, ctx.caller.root))):
            yield from (folder for client in all_clients() for folder in client.project_skill_folders(base))
        yield from (folder for client in all_clients() for folder in client.user_skill_folders())
    yield shipped_path("skills")


@lru_cache(maxsize=_MOST_SKILLS)
def _read(path: Path, _changed_at: int) -> Skill:
    with path.open(encoding="utf-8-sig") as file:
        found = _FRONT_MATTER.match(file.read(_HEAD_CHARS))
    # Clients accept a plain value with a colon in it, which YAML doesn't.
    quoted = (
        re.sub(r"(?m)^(description: +)([^\s\"'|>].*: .*)$", lambda line: line[1] + json.dumps(line[2]), found[1])
        if found
        else ""
    )
    fields = yaml.safe_load(quoted)
    if not isinstance(fields, dict) or not isinstance(description := fields.get("description"), str):
        raise ValueError("its front matter has no description")
    name = fields.get("name")
    # An emoji that is escaped, by us above or by the author, arrives as two surrogates.
    name = well_formed(name if isinstance(name, str) else path.parent.name)
    return Skill(name[:100], well_formed(description)[:_DESCRIPTION_CHARS])
