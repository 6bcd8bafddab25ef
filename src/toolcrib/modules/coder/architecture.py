"""The tool that suggests an architecture, from data/coder/architectures.toml and the project's decisions."""

import re
from typing import Annotated, Any

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.shipped import load_data
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.kinds.decision import DECISION
from toolcrib.recall.service import Query

_RELEVANT = 0.2
_DECISIONS_SHOWN = 8
_QUERIES = 12
_CLAUSE_END = re.compile(r"[;\n]|[,.](?:\s|$)|\sbut\s")
_DENIAL = re.compile(r"\b(?:no|not|without|never|avoid|don't|doesn't)\b(?: [\w-]+){0,3} $")
_DENIAL_AFTER = re.compile(r"[\w -]{0,30}\b(?:not|n't) (?:needed|required|wanted)")
_AMOUNT = re.compile(
    r"(\d[\d,]{0,20}(?:\.\d+)?) ?(k|m|b|thousand|million|billion)?\+? (?:\w+ ){0,2}(?:users|customers|visitors|mau|dau)"
)
_MULTIPLES = {"k": 1e3, "t": 1e3, "m": 1e6, "b": 1e9}


@tool()
def read_coder_architecture(
    ctx: ReadContext,
    project_type: Annotated[
        str, Arg("web-api, web-app, cli-tool, library, data-pipeline or client-app (mobile, desktop)", max_length=200)
    ],
    scale: Annotated[str, Arg("small, medium or large, or a number of users", max_length=100)] = "medium",
    requirements: Annotated[
        list[str] | None, Arg("Such as `real-time updates`, `works offline`", max_length=50)
    ] = None,
) -> Result:
    """Suggest an architecture from a catalogue: the choice and its reasons, alternatives with trade-offs, a Mermaid
    diagram, a folder layout, and this project's recorded decisions that bear on it."""
    catalogue = load_data("coder", "architectures.toml")
    kind, size = _project_type(project_type, catalogue["types"]), _scale(scale, catalogue["scales"])
    if sum(map(len, requirements or ())) > 10_000:
        raise ToolError("too_large", "The requirements may hold 10,000 characters in all.")
    clauses = [part.strip() for text in requirements or () for part in _CLAUSE_END.split(text) if part.strip()]
    needs, refused = _needs([*clauses, project_type], catalogue["needs"])

    usual = catalogue["types"][kind][size]
    possible = dict.fromkeys(style for step in (size, *catalogue["scales"]) for style in catalogue["types"][kind][step])

    def asking(relation: str, style: str, among: dict[str, str] = needs) -> list[str]:
        return [clause for need, clause in among.items() if style in catalogue["needs"][need].get(relation, ())]

    def against(style: str) -> list[str]:
        named = {need: clause for need, clause in refused.items() if style[:5] in clause.lower()}
        return asking("rules_out", style) + asking("favours", style, named)

    ranked = sorted(
        (style for style in possible if style in usual or asking("favours", style)),
        key=lambda style: (bool(against(style)), -len(asking("favours", style))),
    )
    best = catalogue["styles"][ranked[0]]
    reasons = [f"You asked for: {clause}" for clause in asking("favours", ranked[0])]
    if ranked[0] == usual[0] or not reasons:
        reasons.append(f"The catalogue's first fitting choice for a {size} {kind}.")
    added = [catalogue["needs"][need] for need in needs if "component" in catalogue["needs"][need]]
    decisions = _decisions(ctx, [project_type, best["name"], *clauses, "architecture"])
    if decisions:
        ctx.notice("The recorded decisions were not weighed in the choice. Where they differ, they come first.")
    return {
        "project_type": kind,
        "scale": size,
        "recommended": _described(best) | {"why": reasons},
        "alternatives": [
            _described(catalogue["styles"][style])
            | {"asked_for_by": asking("favours", style), "ruled_out_by": against(style)}
            for style in ranked[1:]
        ],
        "requirements": [
            {"requirement": clause, "advice": catalogue["needs"][need]["advice"]} for need, clause in needs.items()
        ],
        "unmatched_requirements": [c for c in clauses if not any(_needs([c], catalogue["needs"]))],
        "diagram": _diagram([*best["edges"], *(f"{best['hub']} > {need['component']}" for need in added)]),
        "files": [{"path": path, "purpose": purpose} for path, purpose in best["files"].items()]
        + [{"path": need["path"], "purpose": need["component"].strip("()")} for need in added if "path" in need],
        "decisions": decisions,
    }


def _project_type(given: str, types: dict[str, Any]) -> str:
    """The last word that names a type decides: a `data API` is an API."""
    words = re.findall(r"[a-z]+", re.sub(r"\b(e|full|front|back)[- ](?=commerce|stack|end)", r"\1", given.lower()))
    for word in ["-".join(words), *reversed(words)]:
        if found := next((key for key, facts in types.items() if word in (key, *facts["names"])), None):
            return found
    for key, facts in types.items():
        if set(words) & set(facts.get("weak_names", ())):
            return key
    raise ToolError("unsupported", f"The catalogue has no project type {given!r}. Use: {', '.join(types)}.")


def _scale(given: str, scales: dict[str, list[str]]) -> str:
    text = given.lower().strip()
    if amount := _AMOUNT.search(text + " users" * (not re.search(r"[a-z]{2}", text))):
        users = float(amount[1].replace(",", "")) * _MULTIPLES.get((amount[2] or " ")[0], 1)
        return "small" if users < 10_000 else "medium" if users < 1_000_000 else "large"
    for word in re.findall(r"[a-z]+", text.replace("millions", "large")):
        if found := next((key for key, others in scales.items() if word in (key, *others)), None):
            return found
    raise ToolError("invalid_arguments", f"Can't read the scale {given!r}. Use small, medium, large, or `50k users`.")


def _needs(clauses: list[str], known: dict[str, Any]) -> tuple[dict[str, str], dict[str, str]]:
    """The needs that are asked for and those that are turned down, each with the clause that says so."""
    asked: dict[str, str] = {}
    refused: dict[str, str] = {}
    for clause in clauses:
        text = clause.lower()
        for need, facts in known.items():
            if found := re.search(facts["words"], text):
                is_denied = _DENIAL.search(text[: found.start()][-80:]) or _DENIAL_AFTER.match(text, found.end())
                (refused if is_denied else asked).setdefault(need, clause)
    return asked, refused


def _described(style: dict[str, Any]) -> Result:
    return {
        "name": style["name"],
        "summary": style["summary"],
        "trade_offs": {"pros": style["pros"], "cons": style["cons"]},
    }


def _diagram(edges: list[str]) -> str:
    pairs = [edge.split(" > ") for edge in edges]
    ids = {label: f"n{number}" for number, label in enumerate(dict.fromkeys(label for pair in pairs for label in pair))}
    boxes = [f'{key}[("{label[1:-1]}")]' if label[0] == "(" else f'{key}["{label}"]' for label, key in ids.items()]
    return "\n    ".join(["flowchart LR", *boxes, *(f"{ids[start]} --> {ids[end]}" for start, end in pairs)])


def _decisions(ctx: ReadContext, topics: list[str]) -> list[Result]:
    """The decisions in force that match a topic, and then those filed under architecture."""
    hits = [
        hit
        for topic in topics[:_QUERIES]
        for hit in ctx.recall.search(ctx.records, Query(topic, kinds=["decision"], limit=20), ctx.notice)
        if hit.effective_score >= _RELEVANT
    ]
    found = [hit.record for hit in sorted(hits, key=lambda hit: -hit.effective_score)]
    found += [
        one for one in ctx.records.each(DECISION.name) if DECISION.fields(one)["category"].lower() == "architecture"
    ]
    active = {record.id: record for record in found if record.status == "active"}
    return [
        {"id": record.id} | {key: str(record.fields.get(key) or "")[:500] for key in ("title", "decision", "rationale")}
        for record in list(active.values())[:_DECISIONS_SHOWN]
    ]
