import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from toolcrib.modules.gamedev.jumping import Course, Keys, Physics
from toolcrib.modules.gamedev.mechanics import settle_targets

TOOL = "read_gamedev_level_design"
DEFAULT = Physics.from_targets(settle_targets("platformer", {}))
STEPS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
sizes = {"seed": st.integers(0, 10**6), "width": st.integers(7, 45), "height": st.integers(7, 25)}


def check_shape(level, width, height):
    assert [len(row) for row in level["grid"]] == [width] * height
    marks = "".join(level["grid"])
    assert (set(marks), marks.count("S"), marks.count("E")) == (set("#.SE"), 1, 1)


@given(kind=st.sampled_from(["dungeon", "cave", "maze"]), **sizes)
def test_the_solution_walks_from_start_to_exit(crib, kind, seed, width, height):
    level = crib.call(TOOL, genre="roguelike", level_type=kind, seed=seed, width=width, height=height)
    check_shape(level, width, height)
    grid, x, y = level["grid"], level["start"]["x"], level["start"]["y"]
    assert set(grid[0] + grid[-1] + "".join(row[0] + row[-1] for row in grid)) == {"#"}
    assert grid[y][x] == "S"
    for direction, tiles in level["solution"]:
        for _ in range(tiles):
            x, y = x + STEPS[direction][0], y + STEPS[direction][1]
            assert grid[y][x] != "#"
    assert grid[y][x] == "E"


@given(
    difficulty=st.sampled_from(["easy", "normal", "hard"]),
    targets=st.fixed_dictionaries(
        {"jump_height": st.floats(1, 5), "time_to_apex": st.floats(0.3, 0.7), "run_speed": st.floats(2, 20)}
    ),
    **sizes,
)
@pytest.mark.slow
def test_a_platformer_solution_replays_under_the_guides_physics(crib, difficulty, targets, seed, width, height):
    level = crib.call(
        TOOL,
        genre="platformer",
        level_type="platformer",
        seed=seed,
        width=width,
        height=height,
        difficulty=difficulty,
        targets=targets,
    )
    check_shape(level, width, height)
    jump = crib.call("read_gamedev_mechanics_guide", genre="platformer", targets=targets)["mechanics"][0]
    assert jump["values"]["gravity"] == level["physics"]["gravity"]
    course = Course(level["grid"], Physics.from_targets(targets))
    body = course.start
    for move, frames in level["solution"]:
        for _ in range(frames):
            body = course.step(body, Keys(("right" in move) - ("left" in move), "jump" in move))
    assert course.at_exit(body)


@pytest.mark.parametrize(("gap", "solvable"), [(5, True), (8, False)])
def test_the_search_crosses_only_gaps_within_reach(gap, solvable):
    grid = ["." * (gap + 4)] * 4 + [".S" + "." * gap + ".E", "##" + "." * gap + "##"]
    assert (Course(grid, DEFAULT).solve() is not None) == solvable


@pytest.mark.parametrize(("wall", "solvable"), [(3, True), (4, False)])
def test_the_search_climbs_only_walls_within_reach(wall, solvable):
    grid = ["....."] * 2 + ["..#.."] * (wall - 1) + ["S.#.E", "#####"]
    assert (Course(grid, DEFAULT).solve() is not None) == solvable


@pytest.mark.parametrize("kind", ["dungeon", "cave", "maze", "platformer"])
def test_the_seed_decides_the_level(crib, kind):
    first = crib.call(TOOL, genre="action", level_type=kind)
    assert crib.call(TOOL, genre="action", level_type=kind, seed=first["seed"])["grid"] == first["grid"]
    assert len({tuple(crib.call(TOOL, genre="action", level_type=kind, seed=n)["grid"]) for n in (-1, 0, 1)}) == 3


@pytest.mark.parametrize("kind", ["dungeon", "cave", "maze", "platformer"])
def test_the_largest_level_fits_one_reply_with_its_picture(crib, kind):
    answer = crib.reply(TOOL, {"genre": "rpg", "level_type": kind, "seed": 1, "width": 200, "height": 120})
    check_shape(answer.body, 200, 120)
    assert Image.open(io.BytesIO(answer.images[0])).size == (1400, 840)


def test_an_unknown_level_type_is_named(crib):
    assert "volcano" in crib.call(TOOL, genre="rpg", level_type="volcano")["notices"][0]
