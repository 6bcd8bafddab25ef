"""Everything that is found in one source."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from toolcrib.modules.coder.review.finding import Finding, in_order
from toolcrib.modules.coder.review.flow import Flow
from toolcrib.modules.coder.review.javascript import find_problems
from toolcrib.modules.coder.review.ruff import SYNTAX, run_ruff
from toolcrib.modules.coder.review.rules import RuleRunner, load_rules
from toolcrib.modules.coder.review.secrets import find_secrets
from toolcrib.modules.coder.review.structure import Measured, find_smells, find_unreachable, measure_functions
from toolcrib.modules.coder.source import Source
from toolcrib.modules.coder.syntax.definitions import Definition, read_definitions
from toolcrib.modules.coder.syntax.tree import collector_paused

_ERRORS_SHOWN = 10


@dataclass
class Review:
    findings: list[Finding]
    syntax_errors: list[dict[str, Any]]
    definitions: list[Definition]
    functions: list[Measured]

    def under(self, category: str) -> list[Finding]:
        return [found for found in self.findings if found.category == category]


@collector_paused()
def review(source: Source, check_cancelled: Callable[[], None] = lambda: None) -> Review:
    tree = source.tree
    flow, definitions = Flow(tree), read_definitions(tree)
    functions = measure_functions(definitions)
    findings = [*find_secrets(flow), *find_smells(functions)]
    runner = RuleRunner(flow, definitions)
    for rule in sorted(load_rules(), key=lambda rule: "last_resort" in rule):
        if tree.language in rule["languages"]:
            check_cancelled()
            found_now = runner.findings(rule)
            findings += _not_yet_reported(found_now, findings) if "last_resort" in rule else found_now
    errors = tree.errors()
    if tree.language == "python":
        # Ruff also knows indentation, which the grammar lets pass.
        from_ruff = in_order(run_ruff(source))
        errors = [{"line": found.line, "message": found.finding} for found in from_ruff if found.rule == SYNTAX]
        findings += [found for found in from_ruff if found.rule != SYNTAX]
    if not errors:
        findings += find_unreachable(tree)
        findings += find_problems(tree) if tree.language in ("javascript", "typescript") else ()
    return Review(in_order(findings), errors[:_ERRORS_SHOWN], definitions, functions)


def _not_yet_reported(candidates: Iterable[Finding], known: list[Finding]) -> list[Finding]:
    """One finding for each built text, unless it was already seen where it is used."""
    seen = {(found.rule, found.built_at) for found in known}
    first: dict[tuple[str, int], Finding] = {}
    for found in candidates:
        first.setdefault((found.rule, found.built_at), found)
    return [found for key, found in first.items() if key not in seen]
