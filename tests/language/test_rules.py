from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolcrib.language.contradiction import contradict
from toolcrib.language.file_names import paths_in
from toolcrib.language.rules import read_prompt, reads_as_rule

LINES = (Path(__file__).parent / "data" / "rules-tuning.txt").read_text(encoding="utf-8").splitlines()[1:]
LABELLED = [(label, prompt.replace("\\n", "\n")) for label, prompt in (line.split(" | ", 1) for line in LINES)]
RULES = [prompt for label, prompt in LABELLED if label == "rule"]


def verdict(prompt):
    reading = read_prompt(prompt)
    return "rule" if reading.rules else "maybe" if reading.may_hold_one else "none"


@pytest.mark.parametrize("saved", [str, lambda prompt: "\ufeff\r\n" + prompt.replace("\n", "\r\n") + "\r\n"])
def test_each_prompt_is_read_as_labelled(saved):
    assert [(label, prompt) for label, prompt in LABELLED if verdict(saved(prompt)) != label] == []


def test_only_the_rule_is_kept_and_in_the_persons_words():
    assert read_prompt("Fix the bug. From now on, use `uv run`, e.g. for v1.2 tests. Then commit.").rules == [
        "From now on, use `uv run`, e.g. for v1.2 tests."
    ]


@pytest.mark.parametrize(
    ("prompt", "rules"),
    [
        ("Remember:\nuse uv - it is faster", ["Remember: use uv - it is faster"]),
        ("Never push to main\r\nunless I ask.", ["Never push to main unless I ask."]),
        (
            "Rules:\n- never rebase\n  except on a fork\n- use tabs",
            ["Rules: never rebase except on a fork", "Rules: use tabs"],
        ),
        ("Rules:" + "".join(f"\n- use tool{n}" for n in range(7)), [f"Rules: use tool{n}" for n in range(7)]),
    ],
)
def test_a_rule_over_several_lines_loses_nothing(prompt, rules):
    assert read_prompt(prompt).rules == rules


@pytest.mark.parametrize(
    "frame",
    ["```\n{}\n```", "He said:\n{}", "Here is the issue.\n\n{}", "<page>\n{}\n</page>", "Fix this:\n\n{}", '"{}"'],
)
def test_no_rule_survives_being_quoted(frame):
    assert [rule for rule in RULES if '"' not in rule and read_prompt(frame.format(rule)).rules] == []


@given(st.lists(st.sampled_from([*RULES, "\n", ":", '"', "`", ". "]) | st.text(max_size=8), max_size=6).map("".join))
def test_any_text_can_be_read_and_no_word_of_a_rule_is_ours(prompt):
    assert all(word in prompt for rule in read_prompt(prompt).rules for word in rule.split())
    assert all(path.replace("/", "") in prompt.replace("\\", "").replace("/", "") for path in paths_in(prompt))


WORDS = sorted(
    {word for rule in RULES for word in rule.split()} | {"moved", "from", "to", "replaced", "with", ",", "="}
)
NOTES = st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=12).map(" ".join)


@given(NOTES, NOTES)
def test_any_notes_can_be_compared_and_none_contradicts_itself(older, newer):
    assert {contradict(older, newer), reads_as_rule(newer)} <= {True, False}
    assert not contradict(newer, newer)


def test_notes_that_are_worded_as_rules():
    rules = ["We use uv here, never pip", "Never edit generated files", "The user prefers tabs", "Use ruff, not black"]
    facts = ["The cache never expires", "Never mind the warning", "Always failed on ARM", "Don't deploy today"]
    assert [note for note in rules + facts if reads_as_rule(note)] == rules


def test_paths_in_a_text():
    text = (
        r"See `src\pay.py:12`, (tests/test_a.py::test_b), ./Makefile and app/[id]/page.tsx. E.g. https://x.io/a.py 3.11"
    )
    assert paths_in(text) == ["src/pay.py", "tests/test_a.py", "Makefile", "app/[id]/page.tsx"]


@pytest.mark.parametrize(
    ("older", "newer", "conflict"),
    [
        ("We deploy to Heroku", "We moved from Heroku to Fly", True),
        ("We deploy to Heroku", "We moved to Fly", True),
        ("The app is hosted on Heroku.", "We migrated off Heroku last week.", True),
        ("CI runs on Travis", "We switched from Travis to GitHub Actions because it is faster", True),
        ("We send mail with Mailgun", "Postmark replaced Mailgun", True),
        ("Errors are reported to Rollbar", "Rollbar was replaced by Sentry", True),
        ("We track issues in Jira", "We no longer use Jira", True),
        ("We use Redis for sessions", "We dropped Redis in favour of Postgres", True),
        ("We moved from Heroku to Fly", "We moved from Fly to Render", True),
        ("We moved from Heroku to Fly", "We moved from Fly to Heroku", True),
        ("The docs deploy to Heroku", "We moved the API from Heroku to Fly", False),
        ("We deploy to Heroku", "We might move from Heroku to Fly", False),
        ("We deploy to Heroku", "We have not moved from Heroku to Fly", False),
        ("We deploy to Fly", "We moved from Heroku to Fly", False),
        ("Never deploy to Heroku", "We moved from Heroku to Fly", False),
        ("We used to deploy to Heroku", "We moved from Heroku to Fly", False),
        ("Duration has no days or weeks", "Duration supports days", True),
        ("Duration supports days", "Duration has no days or weeks", True),
        ("The parser does not accept tabs, commas or pipes", "The parser now handles commas", True),
        ("The API lacks pagination", "Pagination is supported by the API", True),
        ("Duration has no days or weeks", "Duration supports hours", False),
        ("Duration has no days or weeks", "Period supports days", False),
        ("Duration supports days", "Duration supports weeks", False),
        ("From now on, use tabs.", "From now on, use spaces.", True),
        ("Remember: always squash commits", "From now on, never squash commits", True),
        ("We use uv here, never pip", "From now on, use pip instead of uv.", True),
        ("From now on, use pnpm.", "From now on, use ruff.", False),
        ("Always run the tests before committing", "Always run the linter before committing", False),
    ],
)
def test_moves_lists_and_rules_that_reverse(older, newer, conflict):
    assert contradict(older, newer) == conflict
