import pytest
from hypothesis import given
from hypothesis import strategies as st


def streams(analysis):
    return [(each["description"], each["depends_on"]) for each in analysis["workstreams"]]


@pytest.mark.parametrize(
    ("task", "split", "expected"),
    [
        ("Fix the typo in the README", False, [("Fix the typo in the README", [])]),
        ("Design and build the billing service", False, [("Design and build the billing service", [])]),
        (
            "Build a REST API with JWT, a React frontend and a Postgres schema, then deploy to staging.",
            True,
            [
                ("Build a REST API with JWT", []),
                ("Build a React frontend", []),
                ("Build a Postgres schema", []),
                ("deploy to staging", ["w1", "w2", "w3"]),
            ],
        ),
        (
            "1. Add a card table\r\n2. Build the endpoint after step 1\r\n3. Create the UI\r\n4. Test the endpoint",
            True,
            [
                ("Add a card table", []),
                ("Build the endpoint after step 1", ["w1"]),
                ("Create the UI", []),
                ("Test the endpoint", ["w2"]),
            ],
        ),
        (
            "Our shop is slow. Find the slow queries and fix them. We also need to throttle the API.",
            False,
            [("Find the slow queries", []), ("fix them", ["w1"]), ("throttle the API", [])],
        ),
        (
            "Tidy auth.py and add a comment to auth.py",
            False,
            [("Tidy auth.py", []), ("add a comment to auth.py", ["w1"])],
        ),
    ],
)
def test_workstreams_are_the_tasks_own_steps(crib, task, split, expected):
    analysis = crib.call("read_task_analyze", task=task)
    assert (streams(analysis), analysis["should_split"]) == (expected, split)


WORDS = [
    "add",
    "test",
    "deploy",
    "then",
    "after",
    "before",
    "the API",
    "it",
    "a.py",
    "docs",
    "and",
    ",",
    ". ",
    "\n- ",
    "step 2",
]


@given(st.lists(st.sampled_from(WORDS), max_size=60))
def test_the_score_is_its_factors_and_the_workstreams_are_a_dag(crib, words):
    analysis = crib.call("read_task_analyze", task="Do " + " ".join(words))
    assert analysis["score"] == sum(factor["points"] for factor in analysis["factors"])
    assert sum(factor["most"] for factor in analysis["factors"]) == 100
    stage = {name: number for number, names in enumerate(analysis["stages"]) for name in names}
    assert len(stage) == len(analysis["workstreams"])
    assert all(stage[need] < stage[each["id"]] for each in analysis["workstreams"] for need in each["depends_on"])


@pytest.mark.parametrize(
    ("task", "stages"),
    [
        ("Add the endpoint. Add the button. After both are merged, deploy to staging.", [["w1", "w2"], ["w3"]]),
        ("Add the endpoint and add the button. When the reviewers agree, deploy it all.", [["w1", "w2"], ["w3"]]),
        ("1. Create the schema\n   - users\n   - orders\n2. Build the page\n3. Deploy", [["w1", "w2"], ["w3"]]),
        ("Upgrade React. Don't touch the backend. Run the tests.", [["w1"], ["w2"]]),
    ],
)
def test_details_and_constraints_are_no_workstreams_and_a_condition_orders_one(crib, task, stages):
    assert crib.call("read_task_analyze", task=task)["stages"] == stages


@pytest.mark.parametrize(
    "task",
    [
        "- Upgrade to Vue 3\r\n- Move to Tailwind 4\r\n \r\nThanks for the help.",
        "\ufeff+ [X] Upgrade to Vue 3\n+ [ ] Move to Tailwind 4\n+ [ ] \n+ ",
        "Upgrade to Vue 3. Move to Tailwind 4. Thanks for the help.",
        "Please: 1) Upgrade to Vue 3 2) Move to Tailwind 4",
    ],
)
def test_the_same_steps_however_the_list_is_saved(crib, task):
    found = streams(crib.call("read_task_analyze", task=task))
    assert found == [("Upgrade to Vue 3", []), ("Move to Tailwind 4", [])]


def test_a_list_of_empty_items_is_one_simple_task(crib):
    assert crib.call("read_task_analyze", task="- [ ] \n- [ ] ")["should_split"] is False
