"""The endpoints' SQL, on both back ends."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from tests.support.records import fill
from toolcrib.interfaces.dashboard import frame, knowledge, lists, oversight
from toolcrib.interfaces.dashboard.overview import overview as overview_of
from toolcrib.interfaces.dashboard.visit import Visit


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
