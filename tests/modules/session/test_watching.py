import json
from datetime import UTC, datetime, timedelta

import pytest

from toolcrib.core.events import Command, FileEdit, Source
from toolcrib.kinds.error import archive, learning, registry
from toolcrib.kinds.error.outcome import outcome
from toolcrib.store.changes import open_change
from toolcrib.store.records import Scope

FIX = "Give the fixture an id"
REFUSED = "psycopg.OperationalError: connection to localhost, port 5432 failed: Connection refused"


def red(test="test_total", error="KeyError: 'id'", file="tests/test_cart.py"):
    return (
        f"F{' ' * 60}[100%]\n======= FAILURES =======\n_______ {test} _______\n\n    def {test}():\n"
        f">       total(cart)\nE       {error}\n\n{file}:5: {error.partition(':')[0]}\n"
        f"======= short test summary info =======\n{f'FAILED {file}::{test} - {error}'[:77]}...\n1 failed in 0.03s"
    )


def tail(output, count=5):
    return "\n".join(output.splitlines()[-count:])


def ran(command, output, exit_code=1, **response):
    shell = {"tool_name": "Bash", "tool_input": {"command": command}}
    if exit_code:
        return shell | {"hook_event_name": "PostToolUseFailure", "error": f"Exit code {exit_code}\n{output}"}
    return shell | {"hook_event_name": "PostToolUse", "tool_response": {"stdout": output, **response}}


def edit(path):
    return {"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": {"file_path": path}}


GREEN = ran("pytest", "3 passed in 0.02s", 0)
START = {"hook_event_name": "SessionStart"}


def context(output):
    return output.get("hookSpecificOutput", {}).get("additionalContext", "")


@pytest.fixture
def hook(crib):
    def send(*payloads, session="one"):
        for payload in payloads:
            told = crib.call("read_session_hook", session_id=session, payload=payload)
            crib.call("write_session_hook", session_id=session, payload=payload)
        return context(told)

    return send


def resolve(crib, name="err-001"):
    return crib.call("write_xtrace_resolve", id=name, root_cause="No id", resolution=FIX)


def found(crib, keyword):
    return crib.call("read_xtrace_search", keyword=keyword)["results"]


@pytest.mark.sqlite_only
def test_a_feature_built_test_first_leaves_no_trace_in_the_next_brief(cli, crib, project):
    def hook(payload, session="one"):
        finished = cli("hook", "claude-code", stdin=json.dumps(payload | {"session_id": session, "cwd": str(project)}))
        assert (finished.returncode, finished.stderr) == (0, "")
        return context(json.loads(finished.stdout or "{}"))

    crib.call("write_memory_add", text="Prices are whole cents")
    said = [hook(edit(str(project / "cart.py")))]
    for step in ("coupon", "refund", "rounding", "voucher"):
        for error in (f"NameError: name '{step}' is not defined", "assert 1 == 2", *[f"KeyError: '{step}'"] * 3):
            said.append(hook(ran("pytest", red(f"test_{step}", error))))
        said.append(hook(GREEN))
    assert set(said) == {""}
    [error, *_] = found(crib, "KeyError: 'voucher'")
    assert (error["occurrence_count"], error["in_progress"]) == (3, True)
    resolve(crib, error["id"])
    brief = hook(START, "two")
    assert "whole cents" in brief
    assert not any(trace in brief for trace in ("err-", "voucher", "Error", "assert", FIX))
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "test_voucher fails with KeyError: 'voucher'"}
    assert "err-" not in hook(prompt, "two")


def test_work_in_progress_that_another_session_meets_is_knowledge(crib, hook):
    hook(edit("cart.py"), ran("pytest", red()))
    assert "only if the failure recurs" in json.dumps(resolve(crib))
    assert FIX not in hook(START, session="two")
    assert FIX in hook(ran("pytest", red()), session="two")
    assert FIX in hook(START, session="three")


@pytest.mark.parametrize(
    ("edited", "output", "runs", "is_asked"),
    [
        (None, red(), 2, False),
        (None, red(), 3, True),
        (edit("cart.py"), red(), 3, False),
        (ran("cat > cart.py <<E\nx = 1\nE", "", 0), red(), 3, False),
        (ran("sed -i s/a/b/ cart.py", "", 0), red(), 3, False),
        (ran("pytest > out.txt", "", 0), red(), 3, True),
        (edit("README.md"), red(), 3, True),
        (edit("tests/test_cart.py"), red(error=REFUSED), 3, True),
        (edit("tests/test_cart.py"), red(error="ModuleNotFoundError: No module named 'yaml'"), 3, True),
        (edit("shop/cart.py"), red(error="ModuleNotFoundError: No module named 'shop.cart'"), 3, False),
        (edit("app.yml"), "error: app.yml has a key twice", 3, False),
    ],
)
def test_a_cause_is_asked_for_after_several_runs_outside_edited_code(hook, edited, output, runs, is_asked):
    hook(*[edited] * bool(edited), *[ran("pytest", output)] * runs)
    assert ("passes now: err-001" in hook(ran("pytest 2>&1 | tail -5", "3 passed in 0.02s", 0))) == is_asked


def test_a_cause_is_asked_for_in_a_second_session_once_the_command_has_finished(hook):
    assert hook(ran("pytest", red()), GREEN) == ""
    assert hook(ran("pytest", red()), ran("pytest", "", 0, backgroundTaskId="b1"), session="two") == ""
    assert "passes now" in hook(GREEN, session="two")


def test_an_error_that_came_to_nothing_is_archived_until_it_recurs(crib, hook, monkeypatch):
    hook(edit("cart.py"), *(ran("pytest", red(name)) for name in ("test_once", "test_twice", "test_tried")))
    hook(ran("pytest", red("test_twice")), START, session="two")
    crib.call("write_xtrace_log_attempt", id="err-003", fix="Cleared the cache")
    crib.call("write_xtrace_log_error", command="make", error_output="error: the disk is full")
    assert crib.call("read_xtrace_status")["archived"] == 0
    monkeypatch.setattr(archive, "_ARCHIVED_AFTER", timedelta(seconds=-1))
    hook(START, session="the same day")
    assert crib.call("read_xtrace_status")["archived"] == 0
    monkeypatch.setattr("toolcrib.modules.session.upkeep.now", lambda: "2999-01-01T00:00:00+00:00")
    hook(START, session="three")
    status = crib.call("read_xtrace_status")
    assert (status["archived"], status["unresolved"]) == (1, 3)
    assert found(crib, "test_once")[0]["status"] == "archived"
    hook(ran("pytest", red("test_once")), session="three")
    assert found(crib, "err-001")[0]["status"] == "unresolved"


@pytest.mark.parametrize("count", [2, 5, 7])
@pytest.mark.parametrize("error", ["KeyError: 'id'", "ValueError: the cart has no currency, so no total can be given"])
def test_the_tail_of_a_solved_error_brings_its_fix(crib, hook, error, count):
    hook(ran("pytest", red(error=error)))
    resolve(crib)
    piped = f"pytest -q 2>&1 | tail -{count}"
    told = hook(ran(piped, tail(red(error=error), count), 0), session="two")
    assert FIX in told
    assert "Only a part of the output" in told
    for other in (red(error="TypeError: no cart"), red("test_tax", error), red(error=error, file="tests/test_b.py")):
        assert hook(ran(piped, tail(other, count), 0), session="two") == ""
    assert hook(ran("tail -5 old.log", tail(red(error=error)), 0), session="two") == ""


def test_the_tail_of_a_failed_collection_is_told_from_a_failed_test(crib, hook):
    error = "ModuleNotFoundError: No module named 'yamlx'"
    collecting = f"___ ERROR collecting tests/test_cart.py ___\nE   {error}\nERROR tests/test_cart.py\n1 error in 0.1s"
    hook(ran("pytest", collecting), ran("pytest", red(error=error)))
    resolve(crib)
    assert FIX in hook(ran("pytest | tail -3", tail(collecting, 3), 0))


def test_the_whole_output_takes_the_place_of_an_excerpt(crib, hook):
    hook(ran("pytest | tail -2", tail(red(), 2), 0))
    resolve(crib)
    assert FIX in hook(ran("pytest", red()))
    assert found(crib, "err-001")[0]["locations"] == ["tests/test_cart.py:5"]


def test_an_excerpt_that_fits_two_errors_matches_neither(crib, hook):
    outputs = [red(error=f"ModuleNotFoundError: No module named '{name}'") for name in ("yaml", "toml")]
    hook(*(ran("pytest", output) for output in outputs))
    resolve(crib)
    assert hook(ran("pytest | tail -5", tail(outputs[1]), 0)) == ""


@pytest.mark.parametrize("line", ["test_shop.py::test_{} PASSED [ 10%]", "test_shop.py::test_{} FAILED [ 10%]"])
def test_an_excerpt_that_lacks_the_failure_matches_nothing(crib, hook, line):
    chatter = "\n".join(line.format(number) for number in range(100))
    excerpt = f"{chatter}\ntest_sh\n\n... [20012 characters truncated] ...\n\nED\n{chatter}\ntest_shop.py::test_"
    hook(ran("pytest -v", excerpt))
    assert crib.call("read_xtrace_status")["total"] == 0
    assert "is cut" in json.dumps(crib.call("write_xtrace_log_error", command="pytest -v", error_output=excerpt))
    resolve(crib)
    assert hook(ran("pytest -v", excerpt)) == ""
    assert crib.call("write_xtrace_log_error", command="pytest -v", error_output=excerpt)["id"] == "err-002"


@pytest.mark.sqlite_only
def test_compile_errors_above_megabytes_of_chatter_are_told_apart(crib, hook, cli):
    chatter = "".join(f"[{step}/9] cc -Werror -c {'src/long/' * 30}part_{step:x}.c\n" for step in range(7000))
    through_the_server, through_the_command = (
        ran("ninja", f"{chatter[:400_000]}\na.c:3:9: error: '{name}' undeclared\n{chatter}ninja: build stopped.")
        for name in ("total", "price")
    )
    hook(through_the_server)
    cli("hook", "claude-code", stdin=json.dumps(through_the_command))
    signatures = {error["signature"] for error in crib.call("read_xtrace_status")["top_frequent"]}
    assert signatures == {"error: 'total' undeclared", "error: 'price' undeclared"}


@pytest.mark.parametrize(
    ("command", "label"),
    [
        ("cd acme && TOKEN=acme npm run build -- --customer acme | tee acme.log", "npm run build"),
        ("/opt/acme/bin/python -m acme", "python"),
        ("curl https://acme.example/x", "curl"),
        ("$acme now", "(other)"),
    ],
)
def test_a_slow_command_is_noted_without_its_arguments(make_crib, command, label):
    crib = make_crib(mode="auto")
    crib.call("read_session_hook", payload=ran(command, "", 0) | {"duration_ms": 900})
    assert [each["command"] for each in crib.call("read_verifier_status")["slowest_commands"]] == [label]


def learn(crib, session, events, watched=False):
    source = Source(client="claude-code", session_id=session)
    learner = learning.Learner(source, None)
    for event in events:
        learner.feed(event, outcome(event) if isinstance(event, Command) else "", watched)
    with open_change(crib.runtime.database, Scope(crib.caller.project, crib.caller.author, "import"), "test") as change:
        learning.store(change, source, json.loads(json.dumps(learner.findings())))


@pytest.mark.parametrize("is_dated", [True, False])
def test_a_transcript_takes_the_same_road_and_counts_once(crib, hook, is_dated):
    def failed(output, days_ago):
        at = (datetime.now(UTC) - timedelta(days=days_ago)).isoformat() if is_dated else ""
        return Command(command="pytest", output=output, exit_code=1, at=at)

    events = [failed(red("test_old"), 30), FileEdit(path="cart.py"), failed(red(), 2), failed(red(), 1)]
    learn(crib, "watched", events, watched=True)
    for _ in range(2):
        learn(crib, "one", events)
    [old], [recent] = found(crib, "err-001"), found(crib, "err-002")
    assert (old["status"], old["occurrence_count"]) == ("archived" if is_dated else "unresolved", 1)
    assert (recent["occurrence_count"], recent["in_progress"]) == (2, True)
    assert "passes now: err-002" in hook(ran("pytest", red()), GREEN, session="two")
    crib.call("mutate_memory_forget", ids=["err-001"])
    learn(crib, "one", events)
    assert crib.call("read_xtrace_status")["total"] == 1


def test_a_session_that_dropped_off_the_list_is_not_counted_again(crib, monkeypatch):
    monkeypatch.setattr(registry, "_RECENT_SESSIONS", 2)
    for day in (1, 2, 3, 1, 2, 3):
        learn(crib, f"s{day}", [Command(command="pytest", output=red(), exit_code=1, at=f"2026-03-0{day}T10:00:00Z")])
    assert found(crib, "err-001")[0]["occurrence_count"] == 3
