"""The endpoints' SQL, on both back ends."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.crib import Crib
from tests.support.programs import make_repository
from tests.support.records import fill
from tests.support.shell_session import ShellSession
from toolcrib.core.errors import ToolError
from toolcrib.interfaces.dashboard import changes, frame, knowledge, lists, oversight
from toolcrib.interfaces.dashboard.overview import overview as overview_of
from toolcrib.interfaces.dashboard.visit import Visit
from toolcrib.store import audit
from toolcrib.store.changes import open_change
from toolcrib.store.records import Scope


def ask(crib, endpoint, **question):
    person = replace(crib.caller, via="dashboard", person=True, approved=True)
    return json.loads(json.dumps(endpoint(Visit(crib.runtime, person, question).in_project())))


def ids(records):
    return [each["id"] for each in records]


def test_the_overview_counts_what_happened(crib):
    fill(crib)
    crib.call("write_xtrace_log_error", command="python app.py", error_output="KeyError: 'cents'", exit_code=1)
    crib.reply("write_memory_add", {"text": "Held back"}, mode="auto")
    state = ask(crib, frame.state)
    assert state["counts"]["error"] == {"recurring": 1}
    assert state["projects"] == [{"name": crib.caller.project, "waiting": 1}]
    overview = ask(crib, overview_of, since=(datetime.now(UTC) - timedelta(days=29.5)).isoformat())
    assert overview["days"] == [{"changes": 0, "calls": 0}] * 29 + [{"changes": 8, "calls": 9}]
    assert ids([overview["goal"], *overview["due"], *overview["recurring"], *overview["proposals"]]) == [
        "goal-001",
        "b1",
        "err-001",
        "prop-001",
    ]
    assert (overview["changes"][0]["change_id"], overview["changes"][0]["record"]["id"]) == ("chg-008", "err-001")


def test_a_record_comes_with_its_conflicts_its_lineage_and_what_was_undone(crib):
    for port in (80, 8080):
        crib.call("write_memory_add", text=f"The API listens on port {port}")
    [pair] = ask(crib, knowledge.conflicts)["conflicts"]
    assert ids([pair["older"], pair["newer"]]) == ["mem_001", "mem_002"]
    assert ask(crib, knowledge.record, id="mem_001")["conflicts"] == [pair]
    change = crib.call("write_memory_update", id="mem_001", text="The API is documented in the wiki")["change_id"]
    assert ask(crib, knowledge.conflicts)["conflicts"] == []
    crib.call("mutate_memory_undo", change_id=change)
    assert [each["undone"] for each in ask(crib, knowledge.record, id="mem_001")["history"]] == [False, True, False]
    assert ids(ask(crib, lists.lookup, ids=["mem_002", "nothing", "mem_001"])["records"]) == ["mem_002", "mem_001"]

    for number in range(1, 6):
        crib.call("write_dtrace_add", title=f"Take {number}", decision="d", rationale="r")
        if number > 1:
            crib.call("write_dtrace_update", id=str(number - 1), superseded_by=str(number))
    assert sorted(ids(ask(crib, knowledge.record, id="dt-003")["related"])) == ["dt-001", "dt-002", "dt-004", "dt-005"]


def test_the_audit_log_is_filtered_and_paged(crib):
    crib.call("write_goal_registry_init", goal="Ship it")
    for _ in range(51):
        crib.call("read_goal_registry_status")
    first = ask(crib, oversight.audit_log)
    rest = ask(crib, oversight.audit_log, before=first["entries"][-1]["id"])
    assert (len(first["entries"]), first["more"], len(rest["entries"]), rest["more"]) == (50, True, 2, False)
    assert [each["change_id"] for each in ask(crib, oversight.audit_log, tool=" INIT")["entries"]] == ["chg-001"]
    assert sorted(each["calls"] for each in first["slowest"]) == [1, 51]
    assert ask(crib, oversight.audit_log, before=2**53 - 1, verdict="denied")["entries"] == []


def test_the_audit_log_names_records_sorts_by_time_and_keeps_to_its_period(crib):
    crib.call("write_memory_add", text="Logs rotate daily")
    for seconds in (9, 3):
        audit.append(crib.runtime.database, crib.caller, f"read_{seconds}", "allowed", 1000 * seconds)
    entries = ask(crib, oversight.audit_log, order="slowest")["entries"]
    assert [each["tool"] for each in entries] == ["read_9", "read_3", "write_memory_add"]
    assert (entries[2]["record"]["text"], entries[2]["record_count"]) == ("Logs rotate daily", 1)
    assert ask(crib, oversight.audit_log, order="slowest", offset=1)["entries"] == entries[1:]
    assert ask(crib, oversight.audit_log, since="2999-01-01")["slowest"] == []


def test_a_list_follows_writes_and_purges_and_is_filtered_within_its_tab(crib):
    def listed(**question):
        return ask(crib, lists.page_of_records, kind="memory", **question)

    crib.call("write_memory_add", text="Invoices are rounded half up", tags=["Money"], source="wiki")
    crib.reply("write_memory_add", {"text": "Invoices are mailed on Fridays"}, author="bob")
    assert listed()["facets"]["source"] == [["manual", 1], ["wiki", 1]]
    assert ids(listed(filters={"author": "bob"})["records"]) == ids(listed(query="MEM_002")["records"]) == ["mem_002"]
    assert ids(listed(query="money")["records"]) == ids(listed(filters={"tags": "Money"})["records"]) == ["mem_001"]
    found = ask(crib, lists.search, kind="memory", query="invoice rounding")
    assert ids(listed(query="invoice rounding", **found)["records"])[0] == "mem_001"
    crib.call("mutate_memory_forget", ids=["mem_001"])
    gone = listed(query="invoices", statuses=["forgotten"])
    assert (ids(gone["records"]), gone["counts"]) == (["mem_001"], {"active": 1, "forgotten": 1})
    with crib.runtime.database.writing() as connection:
        connection.run("DELETE FROM records WHERE id = 'mem_002'")
    assert listed()["total"] == 0


def test_a_long_list_is_shown_before_its_filters_are_known(crib, monkeypatch):
    monkeypatch.setattr(lists, "_SCANNED_AT_ONCE", 1)
    for text in ("Logs rotate daily", "Backups run at night"):
        crib.call("write_memory_add", text=text)
    quick = ask(crib, lists.page_of_records, kind="memory")
    whole = ask(crib, lists.page_of_records, kind="memory", with_filters=True)
    assert (quick["lacks_filters"], whole["facets"]["source"]) == (True, [["manual", 2]])
    assert (ids(quick["records"]), quick["total"], quick["counts"]) == (ids(whole["records"]), 2, whole["counts"])


def test_words_and_filters_stay_text_in_any_case_and_alphabet(crib):
    texts = ["ÉCOLE Привет 100%_x", "Globs such as a*b? and [c] or (d|e)+ ^f$ g\\h it's", 'A plain "note"']
    tags = ['Größe "x"', "a'b\\c", "plain"]
    for text, tag in zip(texts, tags, strict=True):
        crib.call("write_memory_add", text=text, tags=[tag])
    with crib.runtime.database.writing() as connection:
        connection.run("UPDATE records SET fields = ? WHERE id = 'mem_003'", (r'{"tags":["plain"],"key":"\u0000"}',))
    held = {f"mem_00{at}": f"mem_00{at} {texts[at - 1]} {tags[at - 1]}".lower() for at in (3, 2, 1)}
    for query in {*" ".join(held.values()).split(), *"*?[]^$\\%_.,\"'", "[c", "a.b", "école привет", "école plain"}:
        expected = [name for name, text in held.items() if all(word in text for word in query.split())]
        assert ask(crib, lists.page_of_records, kind="memory", query=query, ids_only=True)["ids"] == expected, query
    for at, tag in enumerate(tags, 1):
        found = ask(crib, lists.page_of_records, kind="memory", filters={"tags": tag, "source": "manual"})
        assert (ids(found["records"]), found["total"]) == ([f"mem_00{at}"], 1)


def test_a_search_pages_from_its_ranked_records_into_the_rest(crib, monkeypatch):
    monkeypatch.setattr(lists, "PAGE", 2)
    for text in ("Logs rotate", "Backups run", "Logs are JSON", "Logs go to disk", "Never delete logs", "Keep logs"):
        crib.call("write_memory_add", text=text)
    question = {"kind": "memory", "query": "logs", "ranked": ["mem_003", "mem_002", "mem_004"]}
    pages = [ids(ask(crib, lists.page_of_records, **question, offset=at)["records"]) for at in (0, 2, 4)]
    assert pages == [["mem_003", "mem_002"], ["mem_004", "mem_006"], ["mem_005", "mem_001"]]
    still = ask(crib, lists.page_of_records, kind="memory", query="logs", ids_only=True, among=["mem_001", "mem_002"])
    assert still["ids"] == ["mem_001"]


def test_the_pulse_moves_when_a_write_commits(crib):
    with ThreadPoolExecutor(1) as page:
        with open_change(crib.runtime.database, Scope(crib.caller.project, "dev", ""), "test") as change:
            change.create("memory", "Logs rotate daily", {})
            during = page.submit(ask, crib, frame.pulse).result()
        assert ask(crib, frame.pulse)["pulse"] != during["pulse"]


def test_the_page_is_told_of_a_running_job_and_of_its_rollback(crib):
    database, project = crib.runtime.database, crib.caller.project
    with database.writing() as connection:
        connection.run(
            "INSERT INTO jobs (id, project, change, tool, revision, steps) VALUES (1, ?, 7, 'import', 0, 1)", (project,)
        )
    with ThreadPoolExecutor(1) as page, database.job_lock(project):
        running = page.submit(ask, crib, frame.state).result()
    assert running["unfinished"] == ["import (chg-007) is still running, so the store holds only a part of it."]
    ended = ask(crib, frame.pulse)
    assert ended["rolled_back"] == ["import (chg-007) was interrupted, and has been rolled back. Run it again."]
    assert ended["pulse"] != running["pulse"]


def test_notes_whose_files_are_gone_are_listed(project, home):
    make_repository(project)
    (project / "cart.py").write_text("TOTAL = 1\n", encoding="utf-8")
    with Crib(project, {}) as crib:
        for text in ("Totals are summed in cart.py", "Logs rotate daily"):
            crib.call("write_memory_add", text=text)
        (project / "cart.py").unlink()
        [row] = ask(crib, lists.page_of_records, kind="memory", mark="gone")["records"]
        assert row["caveat"] == ask(crib, knowledge.record, id="mem_001")["caveat"] == "cart.py was deleted"
        # Another project's record is not credited with this folder's branch, nor checked against its files.
        ask(crib, changes.call, project="other", tool="write_memory_add", arguments={"text": "See cart.py"})
        assert "branch" not in ask(crib, knowledge.record, project="other", id="mem_003")["record"]["fields"]
        assert (
            "no folder" in ask(crib, lists.page_of_records, project="other", kind="memory", mark="gone")["notices"][0]
        )


def test_tagging_and_restoring_are_whole_undoable_and_gated(crib):
    crib.call("write_memory_add", text="Logs rotate daily", tags=["ops", "Old"])
    crib.call("write_memory_add", text="Backups run at night")
    both = ["mem_001", "mem_002"]
    with pytest.raises(ToolError, match="no memory 'mem_009'"):
        ask(crib, changes.curate, action="tag", ids=[*both, "mem_009"], add=["lost"])
    change = ask(crib, changes.curate, action="tag", ids=both, add=["nightly, ops"], remove=["old"])["change_id"]
    assert [crib.call("read_memory_get", id=each)["tags"] for each in both] == [["ops", "nightly"], ["nightly", "ops"]]
    crib.call("mutate_memory_undo", change_id=change)
    assert crib.call("read_memory_get", id="mem_001")["tags"] == ["ops", "Old"]

    crib.call("write_memory_update", id="mem_001", superseded_by="mem_002")
    crib.call("write_goal_registry_init", goal="Ship it")
    for name in (*both, "goal-001"):
        crib.call("mutate_memory_forget", ids=[name])
    crib.call("write_goal_registry_init", goal="Fix the build")
    restored = ask(crib, changes.curate, action="restore", ids=[*both, "goal-001", "goal-002"])["changed"]
    assert [crib.call("read_memory_get", id=each)["status"] for each in restored] == [
        "superseded",
        "active",
        "set_aside",
    ]
    ask(crib, changes.call, tool="write_verifier_renudge", arguments={"target": "write_memory_*", "strategy": "halt"})
    with pytest.raises(ToolError, match="halted"):
        ask(crib, changes.curate, action="tag", ids=both, add=["late"])


def test_a_commitment_without_an_interval_is_due_here_as_it_is_for_agents(crib):
    crib.call("write_commitment_checker_add", text="Run the linter")
    ask(crib, changes.call, tool="mutate_commitment_checker_verify", arguments={"id": "b1"})
    assert crib.reply("read_commitment_checker_list", {}, session="another").body["due_count"] == 1
    assert ask(crib, overview_of, since="2026-01-01")["due_count"] == 1
    assert ask(crib, lists.page_of_records, kind="commitment")["records"][0]["due"]


def test_a_decision_on_a_lesson_clashes_with_another_but_not_with_new_evidence(crib):
    def teach(name, output):
        ShellSession(crib, name).play(("pytest", output), "uv run pytest")

    teach("one", "bash: pytest: command not found")
    [lesson] = [
        each for each in ask(crib, lists.page_of_records, kind="lesson")["records"] if "before" in each["derived"]
    ]
    assert (lesson["derived"]["before"], lesson["derived"]["after"]) == ("pytest …", "uv run pytest …")
    teach("two", "ModuleNotFoundError: No module named 'yaml'")
    seen = {"id": lesson["id"], "expected_version": lesson["version"]}
    assert ask(crib, changes.review_lesson, action="retire", **seen)["status"] == "retired"
    with pytest.raises(ToolError, match="changed meanwhile"):
        ask(crib, changes.review_lesson, action="approve", **seen)
