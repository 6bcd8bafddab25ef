"""JavaScript's problems that no single pattern can state. Each has the name of ESLint's rule for it."""

from collections.abc import Iterator
from itertools import chain

from toolcrib.core.shipped import load_data
from toolcrib.modules.coder.review.finding import Finding
from toolcrib.modules.coder.review.javascript import bindings, control, duplicates, expressions
from toolcrib.modules.coder.syntax.tree import Tree


def find_problems(tree: Tree) -> Iterator[Finding]:
    checks = load_data("coder", "javascript-checks.toml")
    for rule, node in chain(*(part.problems(tree) for part in (bindings, control, duplicates, expressions))):
        check = checks[rule]
        text = check["finding"].replace("{name}", node.brief(40))
        yield Finding(check.get("category", "bugs"), rule, check["severity"], node.line, text, check["fix"])
