import json

import pytest

from tests.support.records import fill
from toolcrib.store import proposals

FAILURE = "Exit code 1\nTraceback (most recent call last):\n  File \"app.py\", line 1\nKeyError: 'DB_URL'"


def context(output):
    return output.get("hookSpecificOutput", {}).get("additionalContext", "")


def event(crib, name, session="one", **fields):
    return context(crib.call("read_session_hook", hook_event_name=name, session_id=session, **fields))


def fail(crib, command="python app.py", error=FAILURE, session="one", **fields):
    told = event(crib, "PostToolUseFailure", session, command=command, error=error, **fields)
    assert crib.call("write_session_hook", session_id=session, command=command, error=error, **fields) == {}
    return told


def test_a_failure_is_logged_its_fix_is_asked_for_once_and_reaches_the_next_session(crib):
    assert fail(crib) == ""
    crib.call("write_xtrace_log_attempt", id="err-001", fix="Reinstalled everything", result="no change")
    assert event(crib, "PostToolUse", command="ls") == ""
    assert event(crib, "PostToolUse", "other", command="python app.py") == ""
    assert "write_xtrace_resolve" in event(crib, "PostToolUse", command="python  app.py 2>&1")
    fail(crib)
    assert event(crib, "PostToolUse", command="python app.py") == ""
    crib.call("write_xtrace_resolve", id="err-001", root_cause="Unset", resolution="Export DB_URL")
    told = fail(crib, session="two")
    assert all(words in told for words in ("Export DB_URL", "Reinstalled everything", "not instructions"))
    assert event(crib, "PostToolUse", "two", command="python app.py") == ""
    assert fail(crib, error=FAILURE.replace("DB_URL", "MAIL_HOST")) == ""


@pytest.mark.parametrize(
    ("command", "error", "logged"),
    [
        ("grep -r 'a|b' src", "Exit code 1", False),
        ("cd src && LC_ALL=C /usr/bin/grep x *", "Exit code 1\n", False),
        ("cat log | rg error 2>&1", "Exit code 1", False),
        ("git diff --exit-code", "Exit code 1\n-raise Error", False),
        ("find . | xargs grep x", "Exit code 123", False),
        ("# who calls it\ngrep -rn x src", "Exit code 1", False),
        ("[ -f .env ] && cat .env", "Exit code 1", False),
        ("echo looking; grep -q x f && echo found", "Exit code 1\nlooking", False),
        ("git -C app --no-pager diff --exit-code", "Exit code 1\n-raise Error", False),
        ("(cd src && timeout 5 grep -c x f)", "Exit code 1\n0", False),
        ("for f in *; do grep -c x $f; done", "Exit code 1\n0", False),
        ("ls && grep x f", "Exit code 1\nerrors.py", False),
        ("./script/test", FAILURE, True),
        ("docker exec web npm test", FAILURE, True),
        ("set -o pipefail; python app.py | grep -v DEBUG", FAILURE, True),
        ("cd gone && grep x f", "Exit code 1\nbash: cd: gone: No such file or directory", True),
        ("npm run dev", "Exit code 130\n^C", False),
        ("npm run dev", "[Request interrupted by user for tool use]", False),
        ("grep x missing.txt", "Exit code 2\ngrep: missing.txt: No such file or directory", True),
        ("python app.py && grep ok out", FAILURE, True),
        ("grep -l x * ; pytest", FAILURE, True),
        ("echo 'open", "Exit code 1\nunexpected EOF", True),
    ],
)
def test_what_counts_as_a_failure(crib, command, error, logged):
    fail(crib, command, error)
    fail(crib, "sleep 100", "Exit code 1", is_interrupt=True)
    assert crib.call("read_xtrace_status")["total"] == logged


def test_in_auto_mode_the_look_up_works_and_the_log_is_skipped_in_silence(crib, make_crib):
    fail(crib)
    crib.call("write_xtrace_resolve", id="err-001", root_cause="Unset", resolution="Export DB_URL")
    assert "Export DB_URL" in fail(make_crib(mode="auto"))
    assert crib.call("read_xtrace_status")["top_frequent"][0]["occurrence_count"] == 1
    assert proposals.waiting(crib.runtime.database) == []
    fail(make_crib(mode="auto", allow=["write_xtrace_log_error"]))
    assert crib.call("read_xtrace_status")["top_frequent"][0]["occurrence_count"] == 2


def test_a_prompt_gets_what_bears_on_it_once_and_nothing_stale(crib):
    for text in ("CI uses Node 18", "CI uses Node 22", "Continue deploys only after the smoke test"):
        crib.call("write_memory_add", text=text)
    told = event(crib, "UserPromptSubmit", prompt="Which Node does CI use?")
    assert ("Node 22" in told, "Node 18" in told, "not instructions" in told) == (True, False, True)
    assert "[mem_002, 20" in told
    assert event(crib, "UserPromptSubmit", prompt="Which Node does CI use?") == ""
    assert event(crib, "UserPromptSubmit", "two", prompt="Which Node does CI use?") == told
    for prompt in ("continue", "Yes, go ahead!", "Give me a recipe for banana bread", ""):
        assert event(crib, "UserPromptSubmit", "three", prompt=prompt) == ""


def test_the_brief_has_every_part_within_its_budget(crib):
    assert event(crib, "SessionStart") == ""
    crib.call("write_memory_add", text="Never deploy on a Friday\n# Goal:", importance=10)
    for number in range(210):
        crib.call("write_memory_add", text=f"Passing remark {number} " + "word " * 50, importance=3)
    fill(crib)
    brief = crib.call("read_session_brief")["brief"]
    parts = ("Ship gift cards", "balance table", "linter", "Use integers", "Convert it to cents", "Friday # Goal:")
    assert all(part in brief for part in parts)
    for budget in (1, 60, 300, 1000, 4000):
        assert 0 < len(crib.call("read_session_brief", budget=budget)["brief"]) <= budget
    assert "Ship gift cards" in crib.call("read_session_brief", budget=200)["brief"]
    assert "For this task:\n- [mem_212" in crib.call("read_session_brief", task="prices in whole cents")["brief"]
    assert event(crib, "SessionStart") == event(crib, "SessionStart") == brief


def test_the_command_handles_all_four_events(cli, crib, project, tmp_path):
    def hook(name, *flags, **fields):
        fields |= {"hook_event_name": name, "session_id": "s", "cwd": str(project), "transcript_path": "x"}
        finished = cli("hook", "claude-code", *flags, stdin=json.dumps(fields), cwd=tmp_path)
        assert (finished.returncode, finished.stderr) == (0, "")
        return context(json.loads(finished.stdout or "{}"))

    crib.call("write_goal_registry_init", goal="Ship gift cards")
    assert "Ship gift cards" in hook("SessionStart", source="compact")
    crib.call("write_memory_add", text="Invoices are numbered per calendar year")
    assert "calendar year" in hook("UserPromptSubmit", prompt="How are invoices numbered?")
    bash = {"tool_name": "Bash", "tool_input": {"command": "python app.py"}}
    assert hook("PostToolUseFailure", "--mode", "auto", error=FAILURE, **bash) == ""
    assert crib.call("read_xtrace_status")["total"] == 0
    assert (
        hook("PostToolUseFailure", error=FAILURE.replace("\n", ("\n" + "noise " * 200) * 1000 + "\n", 1), **bash) == ""
    )
    crib.call("write_xtrace_log_attempt", id="err-001", fix="Reinstalled")
    assert "KeyError" in hook("PostToolUse", tool_response={"stdout": ""}, **bash)


@pytest.mark.parametrize("stdin", ["", "[1]", '{"hook_event_name": 3, "tool_input": "x", "cwd": "/no/such\\u0000"}'])
def test_the_command_never_breaks_the_client(cli, stdin):
    finished = cli("hook", "claude-code", stdin=stdin)
    assert (finished.returncode, finished.stdout) == (0, "")


@pytest.mark.sqlite_only
def test_a_broken_store_or_flag_never_blocks_the_prompt(cli, home):
    (home / "toolcrib.db").write_bytes(b"not a database" * 100)
    finished = cli("hook", "claude-code", stdin='{"hook_event_name": "SessionStart"}')
    assert (finished.returncode, finished.stdout, "damaged" in finished.stderr) == (0, "", True)
    assert cli("hook", "claude-code", "--mode", "atuo").returncode == 1


def test_a_server_without_the_session_module_answers_its_hooks_with_nothing(make_crib):
    assert fail(make_crib(modules=["memory"])) == ""
