"""Matches a failure against the rules of data/coder/debug."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from toolcrib.core.shipped import load_data, shipped_path
from toolcrib.kinds.error.signature import Failure
from toolcrib.kinds.error.terminal import plain_lines

_LINE_CHARS = 500
_QUOTE = "['\"`‘’]"
_SHORTHAND = re.compile(r"\[(?:\\.|[^\]\\])+\]|\\.|'\{(?P<quoted>[a-z]+)\}'|\{(?P<slot>[a-z]+)(?P<rest>\.\.\.)?\}|'")
# In these traces the exception that matters is printed last.
_LAST_MATTERS = re.compile(r"^(?:Traceback \(most recent|Caused by:)", re.MULTILINE)


@dataclass(frozen=True)
class Diagnosis:
    rule: str
    root_cause: str
    fix: str
    matched: str
    names: dict[str, str]


@cache
def load_rules() -> list[dict[str, Any]]:
    """Rules for a language come before those for any, and within a file the first that matches a line wins."""
    files = [
        load_data("coder", "debug", path.name) for path in sorted(shipped_path("data", "coder", "debug").glob("*.toml"))
    ]
    return [
        rule | {"languages": content.get("languages", []), "regexes": [_compile(one) for one in rule["patterns"]]}
        for content in sorted(files, key=lambda content: "languages" not in content)
        for rule in content["rule"]
    ]


def _compile(pattern: str) -> re.Pattern[str]:
    def expand(found: re.Match[str]) -> str:
        if found["quoted"]:
            return f"{_QUOTE}(?P<{found['quoted']}>[^'\"`‘’\\n]+){_QUOTE}"
        if found["slot"]:
            return f"(?P<{found['slot']}>.+?)" if found["rest"] else rf"(?P<{found['slot']}>\S+)"
        return _QUOTE if found[0] == "'" else found[0]

    return re.compile(_SHORTHAND.sub(expand, pattern), re.MULTILINE)


def diagnose(failure: Failure, language: str | None) -> list[Diagnosis]:
    """One explanation for each line of the failure that a rule knows, the likeliest cause first."""
    lines = [line[:_LINE_CHARS].rstrip() for line in plain_lines(failure.sample)]
    text = "\n".join(lines)
    carrying = {line.strip() for line in failure.lines}
    carrying_rows = {row for row, line in enumerate(lines) if line.strip() in carrying}
    direction = -1 if _LAST_MATTERS.search(text) else 1
    ranked = []
    for order, rule in enumerate(load_rules()):
        for found in _matches(rule, text):
            first, last = text.count("\n", 0, found.start()), text.count("\n", 0, found.end())
            # A warning further up is not the cause. A tool's own detail lines follow its error closely.
            rows = [row for row in range(first, last + 1) if row in carrying_rows]
            if rows or _is_detail(first, carrying_rows, lines):
                row = rows[-1] if rows else first
                is_foreign = bool(language and rule["languages"] and language not in rule["languages"])
                rank = (rule.get("generic", False), not rows, is_foreign, direction * row, order)
                ranked.append((rank, row, _explain(rule, found, lines[row].strip())))
    by_row: dict[int, Diagnosis] = {}
    for _, row, diagnosis in sorted(ranked, key=lambda entry: entry[0]):
        by_row.setdefault(row, diagnosis)
    return list({diagnosis.root_cause: diagnosis for diagnosis in by_row.values()}.values())


def _is_detail(row: int, carrying_rows: set[int], lines: list[str]) -> bool:
    is_near = any(abs(row - other) <= 3 for other in carrying_rows)
    return (
        is_near
        and not re.search(r"(?i)\b(?:warn(?:ing)?|info|debug|note|retry(?:ing)?)\b|^\s{2,}(?:at |File )", lines[row])
        and not lines[row].startswith("    ")
    )


def _matches(rule: dict[str, Any], text: str) -> Iterator[re.Match[str]]:
    for regex in rule["regexes"]:
        yield from regex.finditer(text)


def _explain(rule: dict[str, Any], found: re.Match[str], line: str) -> Diagnosis:
    names = {key: value for key, value in found.groupdict().items() if value}
    known = load_data("coder", "debug-names.toml")
    module, service = names.get("module", ""), known["ports"].get(names.get("port"))
    top = module.partition(".")[0]
    derived = {
        "package": known["packages"].get(top, top),
        "npm_package": "/".join(module.split("/")[: 2 if module.startswith("@") else 1]),
        "service": f", where {service} usually listens" if service else "",
    }
    cause, fix = (rule[key].format_map(derived | names) for key in ("cause", "fix"))
    return Diagnosis(rule["id"], cause, fix, line, names)
