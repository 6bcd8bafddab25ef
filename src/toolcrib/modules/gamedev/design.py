"""Which design questions a concept answers, shown by its own words."""

import re
from typing import Annotated, Any

from toolcrib.context import ReadContext
from toolcrib.core.shipped import load_data
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.gamedev.vocabulary import names_of

_LINE_BREAK = re.compile(r"\n\s*\n|\n(?=[ \t]*(?:[-*•#]|\d+[.)]|[A-Z][\w ]{1,25}:))")
_CLAUSE_BREAK = re.compile(r"(?<=[.!?;])\s+|,\s(?=but\b)")
_NEGATION = re.compile(r"\b(?:no|not|never|without|nor|\w+n['’]t)\b(?:,? [\w-]+){0,3},? $", re.IGNORECASE)
_QUOTE_CHARS = 300


def _clauses(concept: str, undecided: str) -> list[str]:
    """The statements of the concept: neither its headings, nor its questions, nor what it puts off."""
    blocks = _LINE_BREAK.split(re.sub(r"(?m)^#+ .*", "", concept.replace("\r\n", "\n")))
    clauses = (clause for block in blocks for clause in _CLAUSE_BREAK.split(" ".join(block.split())))
    return [
        clause.lstrip("-*• \ufeff")
        for clause in clauses
        if not clause.endswith(("?", ":")) and not re.search(undecided, clause, re.IGNORECASE)
    ]


def _evidence(clauses: list[str], cues: str, *, denial_counts: bool = False) -> Result | None:
    """The clause that holds the most cues."""
    pattern = re.compile(rf"\b(?:{cues})(?:s|es|d|ed|ing)?\b", re.IGNORECASE)
    best: list[re.Match[str]] = []
    for clause in clauses:
        hits = {
            hit[0].lower(): hit
            for hit in pattern.finditer(clause)
            if denial_counts or not _NEGATION.search(clause[max(0, hit.start() - 60) : hit.start()])
        }
        best = max(best, list(hits.values()), key=len)
    if not best:
        return None
    start = max(0, best[0].end() - _QUOTE_CHARS // 2) if len(best[0].string) > _QUOTE_CHARS else 0
    quote = best[0].string[start : start + _QUOTE_CHARS]
    return {"quote": quote, "words": [hit[0] for hit in best if hit[0] in quote][:8]}


def _market_fit(ctx: ReadContext, rules: Any, clauses: list[str], genre: str, platform: str) -> Result:
    genres = [name for name in names_of("genre", genre) if name in rules["genres"]]
    platforms = [rules["platform_family"].get(name, name) for name in names_of("platform", platform)]
    if not genres:
        ctx.notice(f"No rule covers the genre {genre!r}. There are rules for: {', '.join(rules['genres'])}.")
    if platform and not platforms:
        ctx.notice(f"No rule covers the platform {platform!r}.")
    expected = [(name, rules["genres"][name]) for name in genres]
    expected += [(name, rules["platforms"][name]) for name in dict.fromkeys(platforms)]
    addressed, not_mentioned = [], []
    for source, expectations in expected:
        for expectation, cues in expectations.items():
            entry = {"expected_of": source, "expectation": expectation}
            if found := _evidence(clauses, cues):
                addressed.append(entry | found)
            else:
                not_mentioned.append(entry)
    return {
        "addressed": addressed,
        "not_mentioned": not_mentioned,
        "basis": "Conventions of the genre and platform, from a rule file. No sales data is used.",
    }


@tool()
def read_gamedev_design_analyze(
    ctx: ReadContext,
    concept: Annotated[str, Arg("The pitch or design notes, in English", max_length=100_000)],
    genre: Annotated[str, Arg("Such as platformer, roguelike or puzzle", max_length=200)],
    platform: Annotated[str, Arg("Such as pc, mobile, console, web or vr", max_length=200)] = "",
) -> Result:
    """Check a game concept against ten design questions. Returns those it answers, each with the concept's
    own words, the loops it describes, the genre's conventions that it meets, and what it leaves open."""
    rules = load_data("gamedev", "design.toml")
    clauses = _clauses(concept, rules["undecided"])
    answered, still_open = [], []
    for topic, rule in rules["questions"].items():
        entry = {"topic": topic, "question": rule["ask"]}
        if found := _evidence(clauses, rule["cues"], denial_counts=rule.get("denial_counts", False)):
            answered.append(entry | found)
        else:
            still_open.append(entry)
    if not answered:
        ctx.notice("No cue matched. The cues are English words about play, goals and obstacles.")
    loops = []
    for name, rule in rules["loops"].items():
        steps = {step: _evidence(clauses, rules["questions"][step]["cues"]) for step in rule["steps"]}
        if steps[rule["needs"]]:
            loops.append(
                {
                    "loop": name,
                    "steps": [{"step": step, **found} for step, found in steps.items() if found],
                    "missing": [step for step, found in steps.items() if not found],
                }
            )
    return {
        "fun_factor": {
            "score": len(answered),
            "out_of": len(rules["questions"]),
            "meaning": "Questions that the concept speaks to, found by cue words. It does not rate the answers.",
            "answered": answered,
        },
        "engagement_loops": loops,
        "market_fit": _market_fit(ctx, rules, clauses, genre, platform),
        "open_questions": still_open,
    }
