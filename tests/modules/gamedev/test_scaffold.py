import ast
import json
import re
import sys
from pathlib import Path

import pytest
from ast_grep_py import SgRoot
from gdtoolkit.parser import parser as gdscript
from PIL import Image

from tests.support.programs import need, run

HERE = Path(__file__).parent
GENRES = ["platformer", "top-down", "puzzle"]
AWKWARD_NAME = 'Bob\'s "Q\\n" ]] {0} %s $x @@level@@ <b> Đà 東京'
KEYS = {"L": "left", "R": "right", "U": "up", "D": "down", "J": "space", "Z": "z", "P": "p", "N": "r"}


def hold(script):
    """`R12 RJ1 -5`: hold right for 12 frames, right and jump for one, nothing for five."""
    moves = re.findall(r"([A-Z-]+)(\d+)", script)
    return [[KEYS[key] for key in keys.strip("-")] for keys, frames in moves for _ in range(int(frames))]


def tap(keys):
    return hold(" ".join(f"{key}1 -1" for key in keys))


WINNING = {
    "platformer": hold("RJ48 R8 RJ48 R8 RJ48 R8 RJ24 R16 RJ24 R16 RJ48 R8 RJ48 L8"),
    "top-down": hold("R40 D20 R80 U20 D70 R10 D10 L10 D20 L40 U10 L80 D10 R60 U10 R70 U50 R40 U20 R70 U20 D60 R10 D40"),
    "puzzle": tap("RDDUURRRDRULDDLDRLLLL"),
}


def scaffold(crib, engine, genre, **more):
    result = crib.call("read_gamedev_scaffold_project", engine=engine, genre=genre, **more)
    return {file["path"]: file["content"] for file in result["files"]}


def play(engine, files, keys, folder):
    """Run the game in its real engine, and return the text on its last frame."""
    for path, content in files.items():
        (folder / path).write_text(content, encoding="utf-8")
    if engine == "pygame":
        (folder / "keys.json").write_text(json.dumps(keys), encoding="utf-8")
        command, env = [sys.executable, "-P", HERE / "play_pygame.py"], {"SDL_VIDEODRIVER": "dummy"}
    else:
        (folder / "main.lua").replace(folder / "real_main.lua")
        (folder / "main.lua").write_bytes((HERE / "play_love.lua").read_bytes())
        table = json.dumps(keys).replace("[", "{").replace("]", "}")
        (folder / "keys.lua").write_text(f"return {table}", encoding="utf-8")
        command, env = [need("xvfb-run"), "-a", need("love"), "."], {"ALSOFT_DRIVERS": "null"}
    done = run(*command, cwd=folder, env=env | {"SDL_AUDIODRIVER": "dummy", "PYTHONUTF8": "1"})
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


runnable = pytest.mark.parametrize("engine", ["pygame", "love"])


@runnable
@pytest.mark.parametrize("genre", GENRES)
def test_scripted_keys_win_the_game(crib, tmp_path, engine, genre):
    files = scaffold(crib, engine, genre, name=AWKWARD_NAME, features=["timer", "lives"])
    screen = play(engine, files, WINNING[genre], tmp_path)
    assert "You win!" in screen
    assert AWKWARD_NAME in screen
    assert re.search(r"[1-9]\.\d s|0\.[1-9] s", screen)
    with Image.open(tmp_path / "last-frame.png") as frame:
        assert (92, 200, 255) in {colour for _, colour in frame.convert("RGB").getcolors(100_000)}


@runnable
def test_running_into_the_pit_uses_up_the_lives(crib, tmp_path, engine):
    files = scaffold(crib, engine, "platformer", features=["health"])
    assert "Game over." in play(engine, files, hold("R300"), tmp_path)


@runnable
def test_undo_pause_and_restart(crib, tmp_path, engine):
    keys = tap("DD" + "N" + "RRZ" + "PLLP")
    assert "Crates 0/3   Moves 1" in play(engine, scaffold(crib, engine, "puzzle"), keys, tmp_path)


def with_level(files, grid):
    path = next(path for path in files if path.startswith("settings."))
    rows = "".join(f'"{row}",\n' for row in grid)
    return files | {path: re.sub(r'(?m)(^ +"[^\n]+",\n)+', rows, files[path])}


@runnable
def test_a_generated_level_is_won_by_its_own_solution(crib, tmp_path, engine):
    level = crib.call(
        "read_gamedev_level_design", genre="platformer", level_type="platformer", seed=5, difficulty="hard"
    )
    keys = [move.replace("jump", "space").split("+") for move, count in level["solution"] for _ in range(count)]
    keys = [[key for key in frame if key != "wait"] for frame in keys]
    files = with_level(scaffold(crib, engine, "platformer"), level["grid"])
    assert "You win!" in play(engine, files, keys, tmp_path)


@pytest.mark.parametrize("features", [[], ["Double-Jump"]])
def test_only_a_double_jump_clears_a_high_wall(crib, tmp_path, features):
    grid = ["....."] * 4 + ["..#.."] * 4 + [".S#E.", "#####"]
    files = with_level(scaffold(crib, "pygame", "platformer", features=features), grid)
    screen = play("pygame", files, hold("-1 J1 -22 J1 -14 R16 -60"), tmp_path)
    assert ("You win!" in screen) == bool(features)


@pytest.mark.parametrize("genre", GENRES)
@pytest.mark.slow
def test_godot_scripts_parse_and_refer_to_what_exists(crib, genre):
    files = scaffold(crib, "Godot 4", genre, name=AWKWARD_NAME)
    everything = "\n".join(files.values())
    for path, content in files.items():
        if path.endswith(".gd"):
            gdscript.parse(content)
    assert set(re.findall(r'res://([\w.]+)"', everything)) <= files.keys()
    constants = dict(re.findall(r"const (\w+) = (.+)", files["settings.gd"]))
    assert set(re.findall(r"Settings\.(\w+)", everything)) <= constants.keys()
    assert ast.literal_eval(constants["TITLE"]) == AWKWARD_NAME


@pytest.mark.parametrize("genre", GENRES)
def test_unity_scripts_parse_and_refer_to_what_exists(crib, genre):
    files = scaffold(crib, "Unity", genre, name=AWKWARD_NAME)
    scripts = {path: content for path, content in files.items() if path.endswith(".cs")}
    for path, content in scripts.items():
        assert SgRoot(content, "csharp").root().find(kind="ERROR") is None, path
        assert re.search(rf"(class|struct) {Path(path).stem}\b", content)
    constants = dict(re.findall(r"(\w+) =\s(.*)", scripts["Assets/Scripts/Settings.cs"]))
    assert set(re.findall(r"Settings\.(\w+)", "\n".join(scripts.values()))) <= constants.keys()
    assert json.loads(constants["Title"].rstrip(";")) == AWKWARD_NAME
    assert json.loads(files["Packages/manifest.json"])["dependencies"]


def test_features_that_are_not_built_are_named(crib):
    result = crib.call("read_gamedev_scaffold_project", engine="LÖVE", genre="Top Down", features="timer, inventory")
    assert "timer" in result["features"]
    assert result["features_not_built"] == ["inventory"]
    assert "inventory" in result["notices"][0]


@pytest.mark.parametrize(
    ("change", "named"),
    [({"engine": "unreal"}, "pygame"), ({"genre": "mmo"}, "puzzle"), ({"name": "a\u202eb"}, "202E")],
)
def test_refusals_name_the_cause(crib, change, named):
    refusal = crib.refusal("read_gamedev_scaffold_project", **{"engine": "love", "genre": "puzzle"} | change)
    assert refusal["error"] == "invalid_arguments"
    assert named in refusal["message"]


def test_no_feature_of_a_long_list_is_dropped(crib):
    features = [", ".join([*(f"wish {number}" for number in range(30)), "timer"])]
    result = crib.call("read_gamedev_scaffold_project", engine="love", genre="puzzle", features=features)
    assert "timer" in result["features"] and len(result["features_not_built"]) == 30
