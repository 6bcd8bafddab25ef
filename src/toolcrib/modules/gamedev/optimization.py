"""Likely causes of a performance symptom, how to measure each, and what fixes it."""

import re
from typing import Annotated

from toolcrib.context import ReadContext
from toolcrib.core.shipped import load_data
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.gamedev.vocabulary import choose, find_words

_MOST_CAUSES = 5
_SPECIFIC_CUE_WEIGHT = 3


@tool()
def read_gamedev_optimization(
    ctx: ReadContext,
    engine: Annotated[str, Arg("unity, godot, unreal, gamemaker, pygame, love or phaser", max_length=100)],
    issue: Annotated[str, Arg('The symptom, such as "stutters when enemies spawn"', max_length=5000)],
) -> Result:
    """Likely causes of a game's performance problem in one engine, with how to measure each and its fixes.
    It matches the symptom against a rule file, and says so when nothing matches."""
    rules = load_data("gamedev", "optimization.toml")
    name = choose("engine", engine, rules["engines"])
    matches = []
    for rule in rules["causes"]:
        specific, general = find_words(issue, rule["cues"]), find_words(issue, rules["symptoms"][rule["shows"]])
        if specific or general:
            how, *fixes = rule.get(name, [rule["measure"]])
            cause = {"cause": rule["cause"], "matched": specific + general, "measure": how}
            weight = _SPECIFIC_CUE_WEIGHT * len(specific) + bool(general)
            matches.append((weight, cause | {"fixes": [*fixes, *rule["fixes"]]}))
    matches.sort(key=lambda match: -match[0])
    if not matches:
        ctx.notice("No rule matches this symptom. Profile first, then say what is slow and when.")
    rates = {int(rate) for rate in re.findall(r"(?<![\d.])(\d{1,3}) ?(?:fps|hz)\b", issue.lower())} - {0}
    return {
        "engine": name,
        **rules["engines"][name],
        "frame_ms": {f"{rate} fps": round(1000 / rate, 1) for rate in sorted(rates or {60})[:10]},
        "causes": [cause for _, cause in matches[:_MOST_CAUSES]],
        "basis": "From a rule file, ordered by the words matched. Nothing was profiled: measure before you fix.",
    }
