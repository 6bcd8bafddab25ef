from datetime import date

import pytest

from toolcrib.core.shipped import load_data
from toolcrib.modules.gamedev.amounts import dollars, people
from toolcrib.modules.gamedev.money import sales_to_cover

GUIDE, DESIGN = "read_gamedev_mechanics_guide", "read_gamedev_design_analyze"
MONEY, ENGINES = "read_gamedev_monetization", "read_gamedev_compare_engines"


def values(guide):
    return {key: value for mechanic in guide["mechanics"] for key, value in mechanic["values"].items()}


def test_jump_targets_give_gravity_and_speed(crib):
    found = values(crib.call(GUIDE, genre="2D Platformer", targets={"jumpHeight": 4, "jump_time": 0.5}))
    assert (found["gravity"], found["jump_speed"], found["jump_distance"]) == (32, 16, 7.5)


def test_other_genres_are_worked_out_too(crib):
    shooter = values(crib.call(GUIDE, genre="FPS", targets={"ttk": 1, "fire_rate": 4}))
    assert (shooter["shots_to_kill"], shooter["damage"]) == (5, 20)
    card = values(crib.call(GUIDE, genre="card", targets={"deck_size": 60, "hand_size": 7, "copies": 4}))
    assert card["opening_chance"] == pytest.approx(0.3995, abs=1e-4)


@pytest.mark.parametrize("genre", load_data("gamedev", "mechanics.toml"))
def test_each_complexity_adds_mechanics(crib, genre):
    guides = [crib.call(GUIDE, genre=genre, complexity=word) for word in ("beginner", "medium", "Advanced")]
    assert guides[0]["genre"] == genre
    assert 0 < len(values(guides[0])) < len(values(guides[1])) < len(values(guides[2]))


@pytest.mark.parametrize(
    ("genre", "targets", "named"),
    [
        ("platformer", {"time_to_apex": 0}, "time_to_apex"),
        ("platformer", {"floatiness": 2}, "jump_height"),
        ("card", {"deck_size": 3}, "opening_chance"),
        ("cooking", {}, "platformer"),
    ],
)
def test_impossible_targets_are_refused(crib, genre, targets, named):
    assert named in crib.refusal(GUIDE, genre=genre, targets=targets)["message"]


def test_design_analysis_quotes_the_concept_and_lists_the_rest(crib):
    concept = (
        "You are a moth in a lighthouse. You glide between lamps and\r\navoid spiders. There are no upgrades. "
        "The goal is not decided yet. When you die, you restart at the last lamp. Should it have co-op?"
    )
    result = crib.call(DESIGN, concept=concept, genre="platformer", platform="iPhone")
    answered = {entry["topic"]: entry for entry in result["fun_factor"]["answered"]}
    assert answered.keys() == {"fantasy", "action", "challenge", "failure"}
    assert (result["fun_factor"]["score"], len(result["open_questions"])) == (4, 6)
    for entry in answered.values():
        assert entry["quote"] in " ".join(concept.split())
        assert all(word in entry["quote"] for word in entry["words"])
    assert result["engagement_loops"][0]["missing"] == ["reward"]
    assert "touch controls" in [entry["expectation"] for entry in result["market_fit"]["not_mentioned"]]


def test_praise_answers_nothing(crib):
    result = crib.call(DESIGN, concept="An amazing, addictive, really fun game.", genre="cooking")
    assert (result["fun_factor"]["score"], result["engagement_loops"], len(result["notices"])) == (0, [], 2)


def test_break_even_counts_the_stores_share_and_fee(crib):
    result = crib.call(MONEY, platform="Steam (PC)", genre="roguelike", price=10, budget="$70k")
    [steam] = result["break_even"]["stores"]
    assert (steam["net_per_sale"], steam["units"]) == (7, 10_015)
    assert result["models"][0]["model"] in ("premium", "early access")


def test_break_even_crosses_tiers():
    assert sales_to_cover(1_880_000, 10, [[0, 0], [1_000_000, 0.12]], 0) == 200_000
    assert sales_to_cover(100, 0.25, [[0, 0.1]], 0.3) is None


def test_a_free_game_for_children(crib):
    result = crib.call(
        MONEY, platform="mobile", genre="puzzle", audience="kids", price="free", budget=5000, revenue_per_install=0.1
    )
    assert result["break_even"]["installs"] == 50_000
    assert result["models"][0]["model"] == "free with one unlock"
    assert "COPPA" in result["cautions"][0]


@pytest.mark.parametrize(
    ("text", "amount"), [("1,500.50", 1500.5), ("$1.5M", 1.5e6), ("0", 0), ("under $5k", 5000), ("low", None)]
)
def test_amounts(text, amount):
    assert dollars(text) == amount


@pytest.mark.parametrize(("text", "count"), [("1,000", 1000), ("3-5 people", 5), ("solo", 1)])
def test_team_sizes(text, count):
    assert people(text) == count


@pytest.mark.parametrize("price", ["-5", "9,99", "€10", "5-10"])
def test_an_unclear_price_is_refused(crib, price):
    assert price in crib.refusal(MONEY, platform="pc", genre="rpg", price=price)["message"]


@pytest.mark.parametrize(
    ("kind", "team", "budget", "first"),
    [
        ("2D pixel platformer", "solo", 0, "Godot 4"),
        ("AAA open-world console shooter", 80, "20 million", "Unreal Engine 5"),
        ("2D browser game in TypeScript", 2, "low", "Phaser 3"),
        ("3D console game in C#", "5-10", "", "Unity 6"),
    ],
)
def test_the_ranking_follows_from_its_criteria(crib, kind, team, budget, first):
    result = crib.call(ENGINES, project_type=kind, team_size=team, budget=budget)
    weights = {entry["criterion"]: entry["weight"] for entry in result["criteria"]}
    assert result["ranking"][0]["engine"] == first
    for entry in result["ranking"]:
        assert entry["points"] == sum(weights[name] for name in entry["meets"])
        assert date.fromisoformat(entry["as_of"]).year >= 2023


def test_causes_follow_the_symptom_and_the_engine(crib):
    tool = "read_gamedev_optimization"
    unity = crib.call(tool, engine="Unity", issue="Stutters when bullets spawn, down to 25 FPS")
    assert "Creating and destroying" in unity["causes"][0]["cause"]
    assert "ObjectPool" in unity["causes"][0]["fixes"][0]
    assert unity["frame_ms"] == {"25 fps": 40}
    assert "queue_free" in crib.call(tool, engine="godot", issue="memory leak")["causes"][0]["fixes"][0]
    unmatched = crib.call(tool, engine="love2d", issue="the plot is dull")
    assert (unmatched["causes"], len(unmatched["notices"])) == ([], 1)
