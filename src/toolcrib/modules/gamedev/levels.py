"""Seeded levels, each returned with the solution that proves it."""

import io
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import groupby, pairwise
from random import Random
from typing import Annotated, Literal

from PIL import Image, ImageDraw

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.gamedev import layouts
from toolcrib.modules.gamedev.grids import STEPS, find, shortest_walk
from toolcrib.modules.gamedev.jumping import BODY, Course, Physics
from toolcrib.modules.gamedev.mechanics import settle_targets, significant
from toolcrib.modules.gamedev.vocabulary import names_of

_LAYOUTS = {"dungeon": layouts.dungeon, "cave": layouts.cave, "maze": layouts.maze}
_EFFORT = {"easy": 0.45, "normal": 0.65, "hard": 0.85}
# Within these, a body moves less than a tile a frame, so it can't pass through one.
_PROVABLE = {"jump_height": (1, 8), "time_to_apex": (0.2, 1), "run_speed": (2, 30)}
_FASTEST = 59
_ATTEMPTS = 20
_COLOURS = {"#": "#2f3650", ".": "#e9edf5", "S": "#1f9d55", "E": "#d6336c"}
_PICTURE_SIDE = 1500
_LISTED_MOVES = 1000

Trail = Sequence[tuple[float, float]]


@tool()
def read_gamedev_level_design(
    ctx: ReadContext,
    genre: Annotated[str, Arg("A platformer is seen from the side, others from above", max_length=200)],
    level_type: Annotated[str, Arg("dungeon, cave, maze or platformer", max_length=200)],
    seed: Annotated[int | None, Arg("The same seed gives the same level", minimum=-(2**63), maximum=2**63)] = None,
    width: Annotated[int, Arg("In tiles", minimum=7, maximum=200)] = 41,
    height: Annotated[int, Arg("In tiles", minimum=7, maximum=120)] = 21,
    difficulty: Annotated[Literal["easy", "normal", "hard"], Arg("Of a platformer's jumps")] = "normal",
    targets: Annotated[
        dict[str, float] | None, Arg("A platformer's jump_height, time_to_apex and run_speed, in tiles")
    ] = None,
) -> Result:
    """Generate a level as rows of # wall, . floor, S start and E exit, with a picture and the solution
    that a search found. Platformer levels are proved under the jump physics of the mechanics guide."""
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    random = Random(str(seed))  # as a number, -1 and 1 would be the same seed
    kind = _kind(ctx, genre, level_type)
    if kind == "platformer":
        grid, trail, proof = _side_view(ctx, random, width, height, _EFFORT[difficulty], targets or {})
    else:
        if targets or difficulty != "normal":
            ctx.notice(f"difficulty and targets shape jumps, so they change nothing in a {kind}.")
        grid, trail, proof = _top_view(ctx, random, width, height, kind)
    ctx.attach_image(_picture(grid, trail))
    return {
        "level_type": kind,
        "seed": seed,
        "width": width,
        "height": height,
        "grid": grid,
        "start": dict(zip("xy", find(grid, "S"), strict=True)),
        "exit": dict(zip("xy", find(grid, "E"), strict=True)),
        "solvable": True,
        **proof,
    }


def _kind(ctx: ReadContext, genre: str, level_type: str) -> str:
    asked, genres = names_of("level_type", level_type), names_of("genre", genre)
    if "platformer" in genres:
        if asked[:1] != ["platformer"]:
            ctx.notice(
                f"A platformer gets a side view that is proved by jumping; {level_type!r} did not shape it. "
                "For a dungeon, cave or maze seen from above, use the genre top-down."
            )
        return "platformer"
    if asked:
        return asked[0]
    kind = "maze" if "puzzle" in genres else "dungeon"
    ctx.notice(f"No generator is for {level_type!r}, so this is a {kind}. There are dungeon, cave, maze, platformer.")
    return kind


def _top_view(ctx: ReadContext, random: Random, width: int, height: int, kind: str) -> tuple[list[str], Trail, Result]:
    grid = layouts.with_far_ends(width, height, _LAYOUTS[kind](random, width, height))
    walk = shortest_walk(grid)
    if walk is None:
        raise ToolError("unsupported", "This seed gave no way to the exit. Try another.")
    moves = _runs(STEPS[b[0] - a[0], b[1] - a[1]] for a, b in pairwise(walk))
    if len(moves) > _LISTED_MOVES:
        ctx.notice(f"The solution has {len(moves):,} turns, too many to list. The picture shows it.")
    proof = {
        "proof": "Breadth-first search. The solution lists [direction, tiles] of a shortest walk.",
        "path_length": len(walk) - 1,
        "solution": moves if len(moves) <= _LISTED_MOVES else None,
    }
    return grid, [(x + 0.5, y + 0.5) for x, y in walk], proof


def _side_view(
    ctx: ReadContext, random: Random, width: int, height: int, effort: float, given: dict[str, float]
) -> tuple[list[str], Trail, Result]:
    targets = settle_targets("platformer", given)
    for name, (least, most) in _PROVABLE.items():
        if not least <= targets[name] <= most:
            raise ToolError("invalid_arguments", f"A level needs {name} from {least} to {most} (tiles, s).")
    physics = Physics.from_targets(targets)
    if physics.max_fall_speed > _FASTEST:
        raise ToolError("invalid_arguments", "That jump falls over a tile a frame. Raise time_to_apex.")
    for _ in range(_ATTEMPTS):
        grid = layouts.platforms(random, width, height, physics, effort)
        if route := Course(grid, physics).solve(ctx.check_cancelled):
            names = {-1: "left", 0: "wait", 1: "right"}
            proof = {
                "proof": "A search over simulated moves. The solution lists [keys, frames] at 60 frames a "
                "second. Here . is air, and a fall out of the bottom is fatal.",
                "physics": {key: significant(n) for key, n in asdict(physics).items()} | {"body": BODY},
                "jumps": sum(keys.jump for keys in route.keys),
                "solution": _runs(names[keys.direction] + "+jump" * keys.jump for keys in route.keys),
            }
            return grid, route.trail, proof
    raise ToolError("unsupported", "No level could be proved with these targets. Try an easier difficulty.")


def _runs(moves: Iterable[str]) -> list[tuple[str, int]]:
    return [(move, len(list(repeats))) for move, repeats in groupby(moves)]


def _picture(grid: Sequence[str], trail: Trail) -> bytes:
    tile = min(24, _PICTURE_SIDE // max(len(grid), len(grid[0])))
    image = Image.new("RGB", (len(grid[0]) * tile, len(grid) * tile), _COLOURS["."])
    pen = ImageDraw.Draw(image)

    def paint(x: int, y: int, mark: str) -> None:
        pen.rectangle((x * tile, y * tile, (x + 1) * tile - 1, (y + 1) * tile - 1), _COLOURS[mark])

    for y, row in enumerate(grid):
        for x, mark in enumerate(row):
            paint(x, y, mark)
    pen.line([(x * tile, y * tile) for x, y in trail], "#f08c00", max(2, tile // 8))
    for mark in "SE":
        x, y = find(grid, mark)
        paint(x, y, mark)
        pen.text(((x + 0.5) * tile, (y + 0.5) * tile), mark, "white", anchor="mm", font_size=tile * 0.8)
    png = io.BytesIO()
    image.save(png, "PNG")
    return png.getvalue()
