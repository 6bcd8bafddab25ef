"""Small playable games, filled in from the templates under data/gamedev/scaffolds."""

import json
import re
import unicodedata
from typing import Annotated

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.shipped import load_data, shipped_path
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.gamedev.mechanics import settle_targets, work_out
from toolcrib.modules.gamedev.vocabulary import choose, names_of

_SLOT = re.compile(r"@@(\w+)@@")
_FEATURE_CHARS = 6_000
_JOINERS = "\u200c\u200d"  # invisible, but part of Persian words and of emoji


@tool()
def read_gamedev_scaffold_project(
    ctx: ReadContext,
    engine: Annotated[str, Arg("unity, godot, pygame or love", max_length=100)],
    genre: Annotated[str, Arg("platformer, top-down or puzzle", max_length=100)],
    name: Annotated[str, Arg("The game's title", max_length=100)] = "My Game",
    features: Annotated[list[str] | None, Arg("Extras: double jump, sprint, lives, timer", max_length=30)] = None,
) -> Result:
    """The files of a small game that can be played and won, with no assets needed. Nothing is written:
    save the files into one folder and follow `run`."""
    catalogue = load_data("gamedev", "scaffolds.toml")
    engine = choose("engine", engine, catalogue["engines"])
    genre = choose("genre", genre, catalogue["genres"])
    project, game = catalogue["engines"][engine], catalogue["genres"][genre]
    built, not_built = _sort_features(features or [], game["built_in"], game["optional"])
    if not_built:
        ctx.notice(f"Not built: {', '.join(not_built)}. This genre can add: {', '.join(game['optional'])}.")

    title = _title(name)
    numbers = work_out("platformer", settle_targets("platformer", {}))
    numbers |= work_out("top-down", settle_targets("top-down", {}))
    settings = {key: float(numbers[key]) for key in game["tuning"]}
    for feature in game["optional"]:
        switch = catalogue["features"][feature]
        settings[switch["setting"]] = switch["on" if feature in built else "off"]
    controls = game["controls"] + ("  Shift: sprint" if "sprint" in built else "") + "  P: pause  R: restart"
    slots = {
        "title": _literal(title),
        "heading": re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", title),
        "help": _literal(controls),
        "controls": controls.replace("  ", "; "),
        "goal": game["goal"],
        "run": project["run"],
        "settings_file": project["settings_file"],
        "legend": game["legend"],
        "level": "\n".join(f"{project['indent']}{_literal(row)}," for row in game["level"]),
        "tuning": "\n".join(_constant(project, key, value) for key, value in settings.items()),
    }
    templates = {**project["files"], project["rules_file"]: f"{engine}/{genre}", "README.md": "readme"}
    if genre != "puzzle":
        templates[project["world_file"]] = f"{engine}/world"
    return {
        "engine": engine,
        "genre": genre,
        "name": title,
        "files": [{"path": path, "content": _fill(source, slots)} for path, source in templates.items()],
        "run": project["run"],
        "goal": game["goal"],
        "features": built,
        "features_not_built": not_built,
        "checked": project["checked"],
    }


def _sort_features(asked: list[str], built_in: list[str], optional: list[str]) -> tuple[list[str], list[str]]:
    if sum(map(len, asked)) > _FEATURE_CHARS:
        raise ToolError("too_large", f"features can have {_FEATURE_CHARS:,} characters in all. Name each briefly.")
    built, not_built = list(built_in), []
    for feature in filter(None, (part.strip() for entry in asked for part in entry.split(","))):
        known = [name for name in names_of("feature", feature) if name in built_in + optional]
        built += [name for name in known if name not in built]
        if not known:
            not_built.append(feature)
    return built, not_built


def _title(name: str) -> str:
    title = " ".join(name.split()) or "My Game"
    for character in title:
        if unicodedata.category(character) in ("Cc", "Cf", "Cs") and character not in _JOINERS:
            raise ToolError("invalid_arguments", f"The name holds the control code U+{ord(character):04X}.")
    return title


def _literal(text: str) -> str:
    """With no control characters, JSON's quoting is also Python's, Lua's, GDScript's and C#'s."""
    return json.dumps(text, ensure_ascii=False)


def _constant(project: dict[str, str], key: str, value: float) -> str:
    return project["constant"].format(
        upper=key.upper(),
        pascal=key.title().replace("_", ""),
        type={bool: "bool", int: "int", float: "double"}[type(value)],
        python=repr(value),
        value=json.dumps(value),
    )


def _fill(template: str, slots: dict[str, str]) -> str:
    text = shipped_path("data", "gamedev", "scaffolds", f"{template}.tmpl").read_text(encoding="utf-8")
    return _SLOT.sub(lambda slot: slots[slot[1]], text)
