import json
import shlex
import sys
import time
from datetime import UTC, datetime

import pytest

from tests.interfaces.dashboard.running import dashboard
from tests.interfaces.dashboard.sample import OTHER_PROJECT, PROJECT
from tests.support.programs import REPOSITORY
from toolcrib.core.inventory import inventory
from toolcrib.interfaces.dashboard.page import joined_page, sealed_page
from toolcrib.store import audit

TODAY = datetime.now(UTC).date().isoformat()
LOOKS = {
    "pulse": {},
    "state": {},
    "overview": {"since": TODAY},
    "records": {"kind": "memory", "statuses": ["active"], "offset": 0, "query": "a", "filters": {}, "mark": "rule"},
    "worktrees": {},
    "lookup": {"ids": ["mem_001"]},
    "record": {"id": "mem_001", "versions": 1},
    "conflicts": {},
    "profiles": {},
    "proposals": {},
    "audit": {"tool": "memory", "verdict": "warned", "since": TODAY, "before": 99, "order": "slowest", "offset": 0},
    "tools": {},
}


CALLS = {
    "call": {"tool": "", "arguments": {}, "worktree": ""},
    "decide": {"action": "", "ids": []},
    "search": {"kind": "memory", "query": ""},
    "curate": {"action": "tag", "ids": ["none"], "add": ["a"], "remove": []},
    "lesson": {"action": "correct", "id": "none", "words": "", "expected_version": 1},
}


def propose(agent, text):
    return agent.reply("write_memory_add", {"text": text}, mode="auto", author="ci-bot").body["proposal_id"]


def test_the_file_is_joined_from_all_its_sources_and_carries_their_hashes():
    on_disk = (REPOSITORY / "dashboard.html").read_text(encoding="utf-8")
    is_current = on_disk == joined_page() == sealed_page()
    assert is_current, "Run: python scripts/generate.py"
    sources = [path for path in (REPOSITORY / "dashboard").rglob("*") if path.suffix in (".js", ".css")]
    assert [path.name for path in sources if path.read_text(encoding="utf-8") not in on_disk] == []


def test_the_page_holds_no_data_and_comes_with_a_strict_policy(served):
    status, headers, text = served.request("/")
    assert (status, text) == (200, sealed_page())
    policy = headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    assert headers["Referrer-Policy"] == "no-referrer"


@pytest.mark.parametrize("name", [*LOOKS, *CALLS, "init"])
def test_every_endpoint_needs_the_token(served, name):
    assert served.request(f"/api/{name}", b"{}")[0] == 401
    assert served.request(f"/api/{name}", b"{}", Authorization="Bearer é")[0] == 401
    assert served.request(f"/api/{name}?token={served.token}", b"{}")[0] == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "[::1]:9000"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "localhost.rebound.example:80"}, 403),
        ({"Host": "localhost:80@rebound.example"}, 403),
        ({"Host": "localhost:9000", "Origin": "http://localhost:3000"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked_even_with_the_token(served, headers, status):
    assert served.request("/", **headers)[0] == status
    assert served.request("/api/state", b"{}", Authorization=f"Bearer {served.token}", **headers)[0] == status


def test_looking_leaves_no_trace(served, agent):
    def traces():
        return [agent.runtime.database.rows(f"SELECT * FROM {table}") for table in ("audit", "uses", "counters")]

    before = traces()
    for name, question in LOOKS.items():
        assert "error" not in served.ask(name, **question)
    assert traces() == before


def test_wrong_questions_get_clear_errors(served):
    for name, question in (LOOKS | CALLS).items():
        for key in ("project", *question):
            for wrong in (-1, 2**70, "\0", "\ud800", "9999-12-31", [{}], {"a": 1}):
                assert served.ask(name, **question | {key: wrong}).get("error") != "internal_error"
    assert "'offset' must be" in served.ask("records", offset="x")["message"]
    for body in (b"[]", b"{", b"\xff", b"[" * 100_000):
        assert served.request("/api/state", body, Authorization=f"Bearer {served.token}")[0] == 400


def test_a_project_shows_nothing_of_another(served):
    texts = [each["text"] for each in served.ask("records", project=OTHER_PROJECT, kind="memory")["records"]]
    assert texts == [
        "Invoices are numbered without gaps, per country.",
        "I prefer small commits with an imperative subject.",  # global
    ]
    assert served.ask("record", project=OTHER_PROJECT, id="mem_001")["error"] == "not_found"
    [outcome] = served.ask("decide", project=OTHER_PROJECT, action="approve", ids=["prop-001"])["outcomes"]
    assert "problem" in outcome and len(served.ask("proposals")["proposals"]) == 3


def test_a_click_answers_auto_mode_and_ask_but_not_a_deny_rule_or_a_halt(served, agent):
    def click(tool, **arguments):
        return served.ask("call", project=agent.caller.project, tool=tool, arguments=arguments)

    memory = click("write_memory_add", text="Logs are kept for a week")["memory_id"]
    assert click("write_memory_update", id=memory, importance=2)["status"] == "updated"
    logged = audit.entries(agent.runtime.database, agent.caller.project, 2)
    assert [(each["via"], each["verdict"], each["mode"]) for each in logged] == [("dashboard", "approved", "auto")] * 2
    assert click("write_commitment_checker_retire", id="b1")["error"] == "permission_denied"
    assert click("read_sensory_read_file", file_path="config.toml")["error"] == "permission_denied"
    click("write_verifier_renudge", target="mutate_memory_forget", strategy="halt")
    assert click("mutate_memory_forget", ids=[memory])["error"] == "halted"
    click("write_verifier_clear_renudge", target="mutate_memory_forget")
    assert click("mutate_memory_forget", ids=[memory])["forgotten"] == [memory]


def test_a_proposal_that_fails_keeps_waiting_and_the_rest_go_through(served, agent):
    failing = agent.reply("write_memory_update", {"id": "mem_999999", "text": "x"}, mode="auto").body["proposal_id"]
    good = propose(agent, "Builds run at night")
    outcomes = served.ask("decide", project=agent.caller.project, action="approve", ids=[good, failing])["outcomes"]
    assert [(each["id"], "problem" in each) for each in outcomes] == [(failing, True), (good, False)]
    assert [each["id"] for each in served.ask("proposals", project=agent.caller.project)["proposals"]] == [failing]


def test_the_pulse_moves_with_a_rejection_which_is_no_call(served, agent):
    proposal = propose(agent, "Nothing much")
    before = served.ask("pulse")
    assert served.ask("pulse") == before
    served.ask("decide", project=agent.caller.project, action="reject", ids=[proposal])
    assert served.ask("pulse") != before


def test_every_tool_is_listed_with_its_verdicts(served):
    verdicts = {
        tool["name"]: [verdict["action"] for verdict in tool["verdicts"].values()]
        for tool in served.ask("tools")["tools"]
    }
    assert verdicts.keys() == inventory().keys()
    assert verdicts["write_memory_add"] == ["propose", "warn", "run"]
    assert verdicts["write_tools_call"] == ["forward"] * 3
    assert verdicts["write_session_hook"] == ["deny", "warn", "run"]
    assert verdicts["write_memory_import"] == ["forbid", "forbid", "run"]


def test_the_overview_of_the_sample(served):
    overview = served.ask("overview", project=PROJECT, since=TODAY)
    assert overview["goal"]["id"] == "goal-001"
    repeats = [each["fields"]["occurrence_count"] for each in overview["recurring"]]
    assert repeats == sorted(repeats, reverse=True) and repeats[-1] > 1
    walls = {each["derived"]["after"]: each["derived"]["wall"]["sessions"] for each in overview["walls"]}
    assert walls["uv run pytest …"] == 5
    assert [each["id"] for each in overview["due"]] == ["b1", "b2", "b3"]


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in browser is a POSIX command line")
def test_the_browser_gets_a_ticket_that_works_once_and_no_log_gets_the_token(crib, home, project, tmp_path):
    crib.reply("write_memory_add", {"text": "Elsewhere"}, project=OTHER_PROJECT)
    opened = tmp_path / "opened"
    script = f"import sys, pathlib; pathlib.Path({str(opened)!r}).write_bytes(sys.argv[1].encode())"
    with dashboard(home, project, BROWSER=f"{shlex.join([sys.executable, '-c', script])} %s") as running:
        deadline = time.monotonic() + 60
        while not (opened.exists() and opened.read_bytes()) and time.monotonic() < deadline:
            time.sleep(0.05)
        ticket = opened.read_text(encoding="utf-8").partition("#ticket=")[2]
        assert running.request("/api/state", b"{}", Authorization=f"Bearer {ticket}")[0] == 401
        assert json.loads(running.request("/token", b"", Authorization=f"Bearer {ticket}")[2])["token"] == running.token
        assert running.request("/token", b"", Authorization=f"Bearer {ticket}")[0] == 401
        assert running.request("/token", b"", Authorization="Bearer ")[0] == 401
        # Started outside any repository, it opens on the project that changed last.
        assert running.ask("state")["project"] == OTHER_PROJECT
        running.process.terminate()
        out, log = running.process.communicate()
        assert (running.process.returncode, out) == (0, "") and running.token not in log


def test_a_taken_port_is_explained(served, cli):
    finished = cli("dashboard", "--no-open", "--port", served.origin.rpartition(":")[2])
    assert (finished.returncode, finished.stdout) == (1, "")
    assert "0 picks a free one" in finished.stderr
