import json
from concurrent.futures import ThreadPoolExecutor

from toolcrib.core import limits
from toolcrib.core.errors import ToolError
from toolcrib.server import approvals
from toolcrib.store import proposals


def test_a_denied_write_waits_and_runs_once_in_its_own_project(serve, cli, crib, home, tmp_path, back_end):
    auto = serve("--mode", "auto")
    refusals = [auto.refusal("write_memory_add", text="Deploy with DB_PASSWORD=hunter-two") for _ in range(2)]
    assert {refusal["proposal_id"] for refusal in refusals} == {"prop-001"}
    assert "proposal prop-001" in refusals[0]["message"]
    assert auto.call("read_memory_search", query="deploy")["count"] == 0

    (home / "config.toml").write_text('mode = "auto"', encoding="utf-8")
    listed = cli("approvals", "list", "--json", cwd=tmp_path).stdout
    if back_end == "postgres":  # a team's store lists only this project's
        assert json.loads(listed) == []
        listed = cli("approvals", "list", "--json").stdout
    assert [each["id"] for each in json.loads(listed)] == ["prop-001"]
    assert "hunter-two" not in listed
    assert cli("approvals", "approve", "prop-001", cwd=tmp_path).returncode == 0
    assert cli("approvals", "approve", "prop-001", cwd=tmp_path).returncode == 1
    assert auto.call("read_memory_search", query="deploy")["count"] == 1
    assert json.loads(cli("search", "deploy", "--json", cwd=tmp_path).stdout) == []
    assert json.loads(cli("log", "--verdict", "approved", "--json").stdout)[0]["tool"] == "write_memory_add"


def test_invalid_calls_mutations_and_denied_tools_make_no_proposal(make_crib):
    auto = make_crib(mode="auto", deny=["write_goal_*"])
    assert "not kept" in auto.refusal("write_memory_add", txet="a")["message"]
    auto.refusal("mutate_memory_consolidate")
    auto.refusal("write_goal_registry_init", goal="a")
    assert proposals.waiting(auto.runtime.database) == []


def test_a_full_queue_refuses_the_new_proposal_and_keeps_the_old(make_crib, monkeypatch):
    monkeypatch.setattr(limits, "PROPOSALS_PER_PROJECT", 2)
    auto = make_crib(mode="auto")
    refusals = [auto.refusal("write_memory_add", text=text) for text in "abc"]
    assert "No proposal was kept" in refusals[2]["message"]
    assert [each.arguments["text"] for each in proposals.waiting(auto.runtime.database)] == ["a", "b"]


def test_a_failed_approval_keeps_waiting_and_a_rejected_one_is_gone(make_crib):
    auto = make_crib(mode="auto")
    name = auto.refusal("write_memory_update", id="mem_404", text="a")["proposal_id"]
    assert approvals.approve(auto.runtime, name, auto.caller).error == "not_found"
    assert approvals.reject(auto.runtime, name, auto.caller) == [name]
    assert proposals.waiting(auto.runtime.database) == []


def test_racing_approvals_run_the_call_once(make_crib):
    auto = make_crib(mode="auto")
    name = auto.refusal("write_xtrace_log_error", command="make", error_output="KeyError: 'a'")["proposal_id"]

    def approve(_):
        try:
            return approvals.approve(auto.runtime, name, auto.caller).error
        except ToolError as problem:
            return problem.code

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(approve, range(4))).count(None) == 1
    assert auto.call("read_xtrace_status")["top_frequent"][0]["occurrence_count"] == 1


def test_an_approved_call_reads_its_proposers_files(make_crib, project, tmp_path):
    (project / "notes.md").write_text("- The shop keeps prices in cents", encoding="utf-8")
    (tmp_path / "notes.md").write_text("- Another project's note", encoding="utf-8")
    auto, person = make_crib(mode="auto"), make_crib(tmp_path)
    name = auto.refusal("write_memory_import", file_path="notes.md")["proposal_id"]
    assert approvals.approve(person.runtime, name, person.caller).error is None
    assert "cents" in auto.call("read_memory_get", id="mem_001")["text"]


def test_an_approval_gives_a_token_holder_no_files(crib, project):
    (project / "notes.md").write_text("- The shop keeps prices in cents", encoding="utf-8")
    holder = {"mode": "auto", "remote": True, "root": None, "session": "tok-001:"}
    name = crib.reply("write_memory_import", {"file_path": str(project / "notes.md")}, **holder).body["proposal_id"]
    assert approvals.approve(crib.runtime, name, crib.caller).error == "permission_denied"


def test_a_person_can_read_the_whole_of_a_proposal(make_crib, cli):
    text = "A long note. " * 50 + "Its end."
    name = make_crib(mode="auto").refusal("write_memory_add", text=text)["proposal_id"]
    [shown] = json.loads(cli("approvals", "show", name).stdout)
    assert shown["arguments"] == {"text": text}
