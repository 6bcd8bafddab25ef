"""A genre's mechanics, with tuning values worked out from the designer's targets."""

import math
from collections.abc import Mapping
from typing import Annotated, Any

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.shipped import load_data
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.gamedev.formulas import evaluate
from toolcrib.modules.gamedev.vocabulary import choose, fold, names_of

_COMPLEXITIES = ["simple", "medium", "complex"]
_TARGET_RANGE = (0.001, 1_000_000)
_TALLEST_JUMP_IN_TILES = 20


def genre_rules(genre: str) -> Any:
    return load_data("gamedev", "mechanics.toml")[genre]


def settle_targets(genre: str, given: Mapping[str, float]) -> dict[str, float]:
    """The genre's default targets, with the caller's in their place."""
    rules = genre_rules(genre)["targets"]
    spellings = {
        fold(spelling).replace(" ", ""): name
        for name, rule in rules.items()
        for spelling in (name, *rule.get("also", []))
    }
    settled: dict[str, float] = {}
    for spelling, number in given.items():
        name = spellings.get(fold(spelling).replace(" ", ""))
        if name is None:
            raise ToolError("invalid_arguments", f"{genre} has no target {spelling[:80]!r}. Use: {', '.join(rules)}.")
        least, most = rules[name].get("range", _TARGET_RANGE)
        if not least <= number <= most:
            raise ToolError("invalid_arguments", f"The target {name} must be from {least} to {most:,}.")
        if settled.setdefault(name, number) != number:
            raise ToolError("invalid_arguments", f"The target {name} is given twice, with different values.")
    return {name: settled.get(name, rule["default"]) for name, rule in rules.items()}


def work_out(genre: str, targets: Mapping[str, float]) -> dict[str, float]:
    """The targets and every value that follows from them."""
    known = dict(targets)
    for mechanic in genre_rules(genre)["mechanics"]:
        for name, formula in mechanic.get("values", {}).items():
            try:
                known[name] = evaluate(formula, known)
            except (ArithmeticError, ValueError):
                known[name] = math.nan
            if not math.isfinite(known[name]):
                raise ToolError("invalid_arguments", f"These targets give no value for {name} = {formula}.")
    return known


def significant(number: float) -> float:
    return float(f"{number:.6g}")


@tool()
def read_gamedev_mechanics_guide(
    ctx: ReadContext,
    genre: Annotated[str, Arg("Such as platformer, top-down, shooter, rpg, racing, puzzle", max_length=200)],
    complexity: Annotated[str, Arg("simple, medium or complex", max_length=50)] = "medium",
    targets: Annotated[
        dict[str, float] | None,
        Arg('The feel you want, such as {"jump_height": 4, "time_to_apex": 0.35}. Replies list them all'),
    ] = None,
) -> Result:
    """A genre's mechanics, with tuning values and formulas worked out from your targets: jump height and
    time give gravity and jump speed, time to kill gives damage."""
    if names_of("genre", genre) == ["adventure"]:
        ctx.notice(f"{genre!r} names no way of moving, so these are the top-down mechanics.")
        genre = "top-down"
    name = choose("genre", genre, load_data("gamedev", "mechanics.toml"))
    depth = _COMPLEXITIES.index(choose("complexity", complexity, _COMPLEXITIES))
    rules = genre_rules(name)
    settled = settle_targets(name, targets or {})
    known = work_out(name, settled)
    if settled.get("jump_height", 0) > _TALLEST_JUMP_IN_TILES:
        ctx.notice("jump_height looks like pixels. Give run_speed in pixels too: its default is in tiles.")
    mechanics = [
        {
            "name": mechanic["name"],
            "how": mechanic["how"],
            "values": {key: significant(known[key]) for key in mechanic.get("values", {})},
            "formulas": mechanic.get("values", {}),
        }
        for mechanic in rules["mechanics"]
        if mechanic.get("depth", 0) <= depth
    ]
    return {
        "genre": name,
        "complexity": _COMPLEXITIES[depth],
        "targets": settled,
        "target_meanings": {key: rule["means"] for key, rule in rules["targets"].items()},
        "mechanics": mechanics,
        "basis": "Values are computed from the targets. Advice and default targets come from a rule file: "
        "they are starting points for playtests. Times are in seconds; lengths are in your targets' unit "
        "(tiles by default).",
    }
