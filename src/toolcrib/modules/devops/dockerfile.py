"""Reviews a Dockerfile against the rules in data/devops/dockerfile.toml."""

import re
from collections import Counter
from typing import Annotated, Any

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.shipped import load_data
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.devops.dockerfile_checks import Hit, Hits, structural_hits
from toolcrib.modules.devops.dockerfile_parser import KEYWORDS, Dockerfile, Instruction, parse

_MOST_CHARS = 200_000
_MOST_STAGES = 200
_SUBJECT_CHARS = 120
_SEVERITIES = ("critical", "high", "medium", "low")


@tool(outside=True)
def read_devops_dockerfile_analyze(
    ctx: ReadContext,
    dockerfile: Annotated[str, Arg("The Dockerfile's text, or its path", max_length=_MOST_CHARS)],
) -> Result:
    """Review a Dockerfile for what breaks the build, leaks secrets, runs as root, or wastes cache and space.
    Each finding has its line, severity and fix; one that repeats has all its `lines`."""
    parsed = parse(ctx.files.read_text(dockerfile.strip(), _MOST_CHARS) if _is_path(dockerfile) else dockerfile)
    if not any(instruction.keyword in KEYWORDS for instruction in parsed.instructions):
        raise ToolError("invalid_arguments", "This holds no Dockerfile instruction. Pass the file's text or path.")
    if len(parsed.stages) > _MOST_STAGES:
        raise ToolError("too_large", f"The Dockerfile has {len(parsed.stages):,} stages; the limit is {_MOST_STAGES}.")
    rules = {rule["id"]: rule for rule in load_data("devops", "dockerfile.toml")["rule"]}
    hits = {(hit.rule, hit.line, hit.subject): hit for hit in structural_hits(parsed)}
    hits |= {(hit.rule, hit.line, ""): hit for hit in _pattern_hits(parsed, list(rules.values()))}
    alike: dict[tuple[str, str], Result] = {}
    for hit in sorted(hits.values(), key=lambda hit: hit.line):
        finding = _finding(rules[hit.rule], hit)
        first = alike.setdefault((hit.rule, finding["finding"] + finding["fix"]), finding)
        if first["line"] != hit.line:
            first.setdefault("lines", [first["line"]]).append(hit.line)
    findings = list(alike.values())
    findings.sort(key=lambda finding: (finding["line"], _SEVERITIES.index(finding["severity"])))
    counts = Counter(finding["severity"] for finding in findings)
    return {
        "findings": findings,
        "counts": {severity: counts[severity] for severity in _SEVERITIES},
        "stages": [{"line": stage.opening.line, "name": stage.name, "base": stage.base} for stage in parsed.stages],
    }


def _is_path(argument: str) -> bool:
    text = argument.strip().removeprefix("\ufeff")
    named_like_one = re.search(r"(?:docker|container)file[\w.-]{0,50}\Z", text, re.IGNORECASE)
    return bool(named_like_one) and "\n" not in text and text.split()[0].upper() not in (*KEYWORDS, "#")


def _finding(rule: dict[str, Any], hit: Hit) -> Result:
    subject = hit.subject[:_SUBJECT_CHARS]
    wording = {key: rule[key].replace("{subject}", subject) for key in ("finding", "fix")}
    return {"line": hit.line, "severity": rule["severity"], **wording, "rule": hit.rule}


def _pattern_hits(dockerfile: Dockerfile, rules: list[dict[str, Any]]) -> Hits:
    shipped = dockerfile.stages[-1].lineage() if dockerfile.stages else []
    for rule in (rule for rule in rules if "command" in rule or "text" in rule):
        excused = set()
        for stage in dockerfile.stages:
            settings = "\n".join(each.text for each in stage.instructions if each.keyword in ("ENV", "ARG", "RUN"))
            if stage.parent in excused or _excuses(rule, "unless_stage", f"{stage.base}\n{settings}"):
                excused.add(stage)
            elif stage in shipped or not rule.get("final_image_only"):
                for instruction in stage.instructions:
                    if subject := _subject(rule, instruction):
                        yield Hit(rule["id"], instruction.line, subject)


def _subject(rule: dict[str, Any], instruction: Instruction) -> str | None:
    if "text" in rule:
        found = re.match(rule["text"], f"{instruction.keyword} {instruction.text}")
        return found[0] if found else None
    for command in instruction.commands:
        if (found := re.match(rule["command"], command.text)) and not _excuses(rule, "unless", command.text):
            whole = "\n".join([*instruction.flags, *(each.text for each in instruction.commands)])
            return None if _excuses(rule, "unless_run", whole) else found.groupdict().get("subject") or found[0]
    return None


def _excuses(rule: dict[str, Any], key: str, text: str) -> bool:
    return key in rule and re.search(rule[key], text, re.MULTILINE) is not None
