"""The tools that measure and review code."""

from dataclasses import asdict
from typing import Annotated

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.coder.review.finding import SCORE_FORMULA, Finding, score
from toolcrib.modules.coder.review.reviewer import Review, review
from toolcrib.modules.coder.review.ruff import SYNTAX
from toolcrib.modules.coder.source import Code, FilePath, Language, Source, read_source
from toolcrib.modules.coder.syntax import kinds
from toolcrib.modules.coder.syntax.definitions import measure

_CATEGORIES = ("security", "bugs", "style")
_FOCUS_NAMES = {
    **dict.fromkeys(("bug", "correctness", "errors", "logic"), "bugs"),
    **dict.fromkeys(("readability", "maintainability"), "style"),
    **dict.fromkeys(("general", "quality", "everything", "full", "performance"), "all"),
    "vulnerabilities": "security",
}
_GRADES = [(5, "A"), (10, "B"), (20, "C"), (30, "D"), (40, "E")]
_GRADE_FORMULA = (
    "Cyclomatic complexity averaged over the functions, weighted by their lines: "
    + ", ".join(f"{grade} up to {limit}" for limit, grade in _GRADES)
    + ", else F; one grade lower if a function is too long, too deep or takes too many parameters"
)


@tool(outside=True)
def read_coder_review(
    ctx: ReadContext,
    code: Code = None,
    language: Language = None,
    focus: Annotated[str, Arg("all, security, bugs or style; several with commas", max_length=100)] = "all",
    file_path: FilePath = None,
) -> Result:
    """Review one source file on its syntax tree, in any of 12 languages: injection, XSS, eval, unsafe
    deserialization, disabled TLS checks, weak hashes, embedded secrets, common bugs and style. Follows values
    through variables. Each finding has a line and a fix."""
    wanted = _categories(focus)
    if "performance" in focus.lower():
        ctx.notice("No rule judges performance, so this is the review of security, bugs and style.")
    source = read_source(ctx, code, file_path, language)
    found = _review(ctx, source)
    findings = [one for one in found.findings if one.category in wanted]
    # In C and C++ it is usually a macro that the grammar trips on, so it is not called a bug.
    if found.syntax_errors and "bugs" in wanted and not source.tree.of_kind(kinds.PREPROCESSOR):
        first = found.syntax_errors[0]
        text = f"Syntax error: {first['message']}"
        findings.insert(0, Finding("bugs", SYNTAX, "high", first["line"], text, "Mend the syntax, then review again."))
    if not findings:
        ctx.notice("No rule matched. That rules out the known patterns, not every fault.")
    return {
        "language": source.tree.language,
        "focus": wanted,
        "score": score(findings),
        "score_formula": SCORE_FORMULA,
        "syntax_errors": found.syntax_errors,
        **{name: [one.shown() for one in findings if one.category == name] for name in _CATEGORIES},
    }


@tool(outside=True)
def read_coder_analyze_code(
    ctx: ReadContext, code: Code = None, language: Language = None, file_path: FilePath = None
) -> Result:
    """Measure one source file: cyclomatic complexity, each function's size and nesting, a maintainability
    grade from A to F, smells, security issues and syntax errors."""
    source = read_source(ctx, code, file_path, language)
    found = _review(ctx, source)
    outside_functions, _ = measure(source.tree.root, {one.node for one in found.definitions if one.is_function})
    each = [function.complexity for function in found.functions]
    security = found.under("security")
    unreadable = found.syntax_errors and not found.functions
    return {
        "language": source.tree.language,
        "complexity": outside_functions + sum(complexity - 1 for complexity in each),
        "max_function_complexity": max(each, default=None),
        "maintainability": None if unreadable else _grade(found, outside_functions),
        "maintainability_formula": _GRADE_FORMULA,
        "lines": _count_lines(source),
        "syntax_errors": found.syntax_errors,
        "security": {
            "issues": [one.shown() for one in security],
            "score": score(security),
            "score_formula": SCORE_FORMULA,
        },
        "smells": [one.shown() for one in found.findings if one.category != "security"],
        "functions": [asdict(function) for function in found.functions],
    }


def _review(ctx: ReadContext, source: Source) -> Review:
    found = review(source, ctx.check_cancelled)
    if found.syntax_errors:
        line = found.syntax_errors[0]["line"]
        macros = " Macros are not expanded, and may be the cause." * (source.tree.language in ("c", "cpp"))
        ctx.notice(f"Line {line} does not parse as {source.tree.language}, so results may be incomplete.{macros}")
    return found


def _categories(focus: str) -> list[str]:
    words = {_FOCUS_NAMES.get(word, word) for word in focus.lower().replace(",", " ").split()}
    if unknown := words - {"all", "and", *_CATEGORIES}:
        raise ToolError("invalid_arguments", f"There is no focus {min(unknown)!r}. Use all, security, bugs or style.")
    return [name for name in _CATEGORIES if name in words or "all" in words or not words]


def _grade(found: Review, outside_functions: int) -> str:
    lines = sum(function.lines for function in found.functions)
    average = sum(f.complexity * f.lines for f in found.functions) / lines if lines else outside_functions
    step = sum(average > limit for limit, _ in _GRADES)
    step += any(one.rule in ("long-function", "deep-nesting", "many-parameters") for one in found.findings)
    return "ABCDEFF"[step]


def _count_lines(source: Source) -> dict[str, int]:
    lines = source.text.removesuffix("\n").split("\n")
    code = {
        line
        for node in source.tree.root.walk(skip=lambda node: node.kind in kinds.COMMENTS)
        if not node.children and node.end > node.start and node.kind != "\n"
        for line in range(node.line, node.end_line + 1)
    }
    filled = {number for number, line in enumerate(lines, 1) if line.strip()}
    return {
        "total": len(lines),
        "code": len(filled & code),
        "comment": len(filled - code),
        "blank": len(lines) - len(filled),
    }
