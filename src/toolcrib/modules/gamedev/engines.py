"""Ranks engines by the needs of a project that each one meets."""

from typing import Annotated, Any

from toolcrib.context import ReadContext
from toolcrib.core.shipped import load_data
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.gamedev.amounts import dollars, people
from toolcrib.modules.gamedev.vocabulary import find_words

_LARGE_TEAM = 10


def _criteria(ctx: ReadContext, rules: Any, project_type: str, team: int | None) -> list[Result]:
    text = project_type.lower().replace("c#", "csharp").replace("c++", "cpp").replace("2.5d", "3d")
    reasons = {
        name: f"project_type says {', '.join(words)}"
        for name, rule in rules["criteria"].items()
        if (words := find_words(text, rule["cues"]))
    }
    if not {"2d", "3d"} & reasons.keys():
        for name in ("2d", "3d"):
            if words := find_words(text, rules["criteria"][name]["implied_by"]):
                reasons[name] = f"assumed from {', '.join(words)}"
    if not reasons:
        ctx.notice("No criterion matched project_type. Name 2D or 3D, the platforms, or a language.")
    if team is not None:
        reasons.setdefault("large team" if team >= _LARGE_TEAM else "light tooling", f"a team of {team}")
    reasons.setdefault("editor", "counted for every project")
    return [
        {"criterion": name, "means": rule["means"], "weight": rule["weight"], "because": reasons[name]}
        for name, rule in rules["criteria"].items()
        if name in reasons
    ]


def _licence_cost(engine: Any, seats: int, budget: float | None, console: bool) -> float:
    """The first year's fees, before any royalty."""
    if console and "console_seat" in engine:
        return float(seats * engine["console_seat"])
    return float(seats * engine.get("seat", 0)) if (budget or 0) > engine.get("free_up_to", -1) else 0.0


@tool()
def read_gamedev_compare_engines(
    ctx: ReadContext,
    project_type: Annotated[str, Arg('Such as "2D mobile puzzle" or "3D console shooter"', max_length=2000)],
    team_size: Annotated[str, Arg("A number, or solo, small, medium or large", max_length=40)] = "",
    budget: Annotated[str, Arg("US dollars, such as 50000 or $50k; or low or high", max_length=40)] = "",
) -> Result:
    """Rank Godot, Unity, Unreal, GameMaker, Phaser, LÖVE and pygame for a project. Shows each criterion,
    its weight and why it applies, with dated licence terms."""
    rules = load_data("gamedev", "engines.toml")
    team, funds = people(team_size) if team_size.strip() else None, dollars(budget)
    criteria = _criteria(ctx, rules, project_type, team)
    tight = funds <= rules["tight_budget"] if funds is not None else find_words(budget, rules["tight_words"])
    if tight:
        means = "No licence fee in the first year"
        criteria.append({"criterion": "no fee", "means": means, "weight": 2, "because": f"budget is {budget}"})
    elif budget.strip() and funds is None:
        ctx.notice(f"The budget {budget!r} names no figure, so fees assume each engine's lowest tier.")
    weights = {entry["criterion"]: entry["weight"] for entry in criteria}
    ranking = []
    for engine in rules["engines"]:
        cost = _licence_cost(engine, team or 1, funds, "console" in weights)
        offers = {*engine["meets"], *([] if cost else ["no fee"])}
        meets = [name for name in weights if name in offers]
        ranking.append(
            {
                "engine": engine["name"],
                "points": sum(weights[name] for name in meets),
                "meets": meets,
                "lacks": [name for name in weights if name not in offers],
                "first_year_fees": round(cost, 2),
                **{key: engine[key] for key in ("languages", "licence", "notes", "as_of")},
            }
        )
    ranking.sort(key=lambda entry: (-entry["points"], entry["first_year_fees"]))
    for entry in ranking:
        entry["rank"] = 1 + sum(other["points"] > entry["points"] for other in ranking)
    return {
        "ranking": ranking,
        "criteria": criteria,
        "basis": "Points are the summed weights of the criteria met; equal points share a rank. Criteria, "
        "weights and facts come from a rule file. Facts held at as_of: confirm prices before you commit.",
    }
