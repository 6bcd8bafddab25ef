import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.sessions import RED
from toolcrib.capture.digest import Digester
from toolcrib.capture.merging import MOST_TURNS, SESSION_CHARS, merged
from toolcrib.capture.quoting import project_path
from toolcrib.core.events import Command, FileEdit, Prompt, Reply, Source
from toolcrib.core.private import without_private
from toolcrib.kinds.fields import mismatch
from toolcrib.kinds.session import Session, flat

SOURCE = Source(client="claude-code", session_id="one", cwd="/shop")
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


def timed(events):
    return [
        replace(event, id=str(number), at=f"2026-03-01T{number // 3600:02}:{number // 60 % 60:02}:{number % 60:02}Z")
        for number, event in enumerate(events)
    ]


def digest(events, live=False):
    digester = Digester("/shop", "2026-03-01T00:00:00.000+00:00", live)
    for event in events:
        digester.feed(event, "/shop")
    return json.loads(json.dumps(digester.drain(SOURCE)))


def record(*events):
    return merged({}, digest(timed(events)))


def red(command):
    return Command(command=command, output=RED, exit_code=1)


def green(command):
    return Command(command=command, exit_code=0)


def test_a_turn_keeps_its_prompt_its_last_reply_and_its_subagents_work():
    fields = record(
        Prompt(text="Fix the total"),
        Reply(text="Looking."),
        FileEdit(path="/shop/cart.py", subagent="helper"),
        FileEdit(path="/tmp/scratch.py"),
        Reply(text="Rounded once."),
        Reply(text="My part is done.", subagent="helper"),
    )
    [turn] = fields["turns"]
    assert (turn["prompt"], turn["conclusion"], turn["unfinished"]) == ("Fix the total", "Rounded once.", False)
    assert fields["files"] == ["cart.py"]


@pytest.mark.parametrize(
    ("failed", "passed", "still_fails"),
    [
        ("pytest tests/test_cart.py", "cd /shop && uv run python -m pytest -q tests/test_cart.py 2>&1", False),
        ("pytest tests/test_cart.py::test_total", "pytest tests", False),
        ("pytest tests/test_cart.py -k total", ".venv/bin/pytest tests/test_cart.py", False),
        ("pytest tests/test_cart.py", "pytest tests/test_tax.py", True),
        ("pytest tests/test_cart.py", "pytest tests/test_cart.py::test_empty", True),
        ("pytest tests/test_cart.py tests/test_tax.py", "pytest tests/test_tax.py", True),
        ("pytest", "pytest tests/test_cart.py", True),
        ("pytest", "pytest --version", True),
        ("pytest", "ruff check .", True),
        ("pytest", "npm test", True),
        ("pytest", "make test", False),
        ("npx vitest run cart", "npm test", False),
        ("npm run test:e2e", "npm run test:unit", True),
        ("npm run test:e2e", "npm run test:all", False),
        ("go test ./cart -run TestTotal_Rounds", "go test ./cart/... -run TestTotal", False),
        ("go build ./cart", "go test ./...", False),
        ("sh run_tests.sh", "python demo.py", True),
        ("python repro.py", "python repro_again.py", False),
        ("python app.py", "git status", True),
        ("git push", "git pull --rebase", False),
        ("cat gone.txt", "ls", False),
    ],
)
def test_what_settles_a_failure(failed, passed, still_fails):
    fields = record(Prompt(text="Fix it"), red(failed), green(passed))
    assert [each["command"] for each in fields["failing"]] == [failed] * still_fails


def test_a_failure_is_dropped_once_the_session_has_moved_on():
    later = [Prompt(text=f"Something else, {number}") for number in range(3)]
    assert "test_total" in record(Prompt(text="Test"), red("pytest"), *later)["failing"][0]["error"]
    assert record(Prompt(text="Test"), red("pytest"), FileEdit(path="cart.py"), *later)["failing"] == []


def test_secrets_and_private_text_are_in_no_digest():
    events = [
        Prompt(text=f"{'word ' * 597}{TOKEN} {'word ' * 900} for <PRIVATE>Dana</private> please"),
        red(f"pytest --token {TOKEN} <private>Dana</private>"),
        Reply(text=f"Used {TOKEN}. <private>Dana"),
    ]
    kept = json.dumps(digest(events))
    assert "please" in kept
    assert "Dana" not in kept
    assert TOKEN[:8] not in kept


@pytest.mark.parametrize(
    ("text", "kept"),
    [("a<private>b<private>c</private>d</private>e", "ae"), ("a<private>b", "a"), ("b</private>a", "a"), ("a", "a")],
)
def test_private_tags(text, kept):
    assert without_private(text) == kept


@pytest.mark.parametrize(
    ("path", "cwd", "root", "kept"),
    [
        ("../cart.py", "/shop/web", "/shop", "cart.py"),
        ("/shopping/cart.py", "/shop", "/shop", ""),
        ("/shop/.claude/worktrees/tax/cart.py", "/shop", "/shop", "cart.py"),
        ("c:\\Shop\\web\\cart.py", "C:\\Shop", "C:\\Shop", "web/cart.py"),
        ("./shop/cart.py", "./shop", "./shop", "cart.py"),
        ("/etc/hosts", "", "", ""),
    ],
)
def test_paths_are_kept_from_the_projects_root(path, cwd, root, kept):
    assert project_path(path, cwd, root) == kept


def test_markdown_is_flattened_and_code_is_not_changed():
    assert flat("## Summary\n**Fixed** `x**2 + y**2` in [cart.py](/shop/cart.py)", 99) == (
        "Summary: Fixed `x**2 + y**2` in cart.py"
    )


def test_a_very_long_session_keeps_both_ends_within_its_bounds():
    events = timed(each(text=f"Turn {number} " + "word " * 900) for number in range(230) for each in (Prompt, Reply))
    fields = merged({}, digest(events))
    assert (len(fields["turns"]), fields["omitted_turns"]) == (MOST_TURNS, 30)
    assert sum(len(turn["prompt"] + turn["conclusion"]) for turn in fields["turns"]) < 1.6 * SESSION_CHARS
    assert [fields["turns"][end]["prompt"].split()[1] for end in (0, -1)] == ["0", "229"]
    assert merged(fields, digest(events)) == fields


STEPS = st.sampled_from(
    [
        Reply(text="Done."),
        Reply(text="Stuck."),
        FileEdit(path="a.py"),
        FileEdit(path="b.py"),
        red("pytest"),
        green("pytest"),
    ]
)
TURNS = st.lists(st.tuples(st.sampled_from(["Fix the total", "continue"]), st.lists(STEPS, max_size=4)), min_size=1)


@given(TURNS, st.data())
def test_hooks_and_any_passes_over_the_transcript_give_one_record(turns, data):
    events = timed(event for prompt, steps in turns for event in (Prompt(text=prompt), *steps))
    whole, fields, read = merged({}, digest(events)), {}, 0
    crash = data.draw(st.integers(0, len(events)))
    for number, event in enumerate(events[:crash]):
        fields = merged(fields, digest([event], live=True))
        lagging = data.draw(st.integers(read, number + 1))
        fields, read = merged(fields, digest(events[read:lagging])), lagging
    fields = merged(fields, digest(events[read:]))
    assert fields == whole
    assert merged(fields, digest(events)) == whole
    assert mismatch(fields, Session) is None
