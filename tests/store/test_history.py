import json
from uuid import uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolcrib.core import limits
from toolcrib.store import audit
from toolcrib.store.changes import open_change
from toolcrib.store.jobs import Job
from toolcrib.store.records import FORGOTTEN, Records, Scope
from toolcrib.store.undo import undo


@given(st.lists(st.tuples(st.integers(0, 2), st.sampled_from(["a", "b", FORGOTTEN])), min_size=1, max_size=8))
def test_undoing_in_reverse_passes_through_every_earlier_state(crib, edits):
    database, scope = crib.runtime.database, Scope(str(uuid4()), "author", "session")

    def state():
        return [(record.id, record.text) for record in Records(database, scope).each("memory")]

    made, trail = {}, []
    for slot, value in edits:
        before = state()
        with open_change(database, scope, "test") as change:
            if slot in made:
                record = change.get(made[slot], forgotten=True)
                change.revise(record, text=value, status=value if value == FORGOTTEN else "active")
            else:
                made[slot] = change.create("memory", value, {}).id
        trail += [(change.id, before)] if change.id else []
    for change_id, before in reversed(trail):
        job = Job(database, scope.project, lambda synced: open_change(database, scope, "test"), None, None)
        with job.running():
            undo(Records(database, scope), job, change_id)
        assert state() == before


def test_an_undo_is_refused_while_a_later_change_depends_on_it(crib):
    added = crib.call("write_memory_add", text="The port is 8123")["change_id"]
    edited = crib.call("write_memory_update", id="MEM-1", text="The port is 9456")["change_id"]
    assert edited in crib.refusal("mutate_memory_undo", change_id=added)["message"]
    undone = crib.call("mutate_memory_undo", change_id=edited)["change_id"]
    assert "already undone" in crib.refusal("mutate_memory_undo", change_id=edited)["message"]
    crib.call("mutate_memory_undo", change_id=undone)
    assert crib.call("read_memory_get", id="mem_001")["text"] == "The port is 9456"

    successor = crib.call("write_memory_add", text="There is no port any more")["change_id"]
    crib.call("write_memory_update", id="mem_001", superseded_by="mem_002")
    assert "superseded by mem_002" in crib.refusal("mutate_memory_undo", change_id=successor)["message"]


def test_a_failed_change_leaves_no_trace(crib):
    with pytest.raises(KeyError), open_change(crib.runtime.database, Scope("p", "a", "s"), "test") as change:
        change.create("memory", "half done", {})
        raise KeyError
    assert crib.call("write_memory_add", text="whole")["change_id"] == "chg-001"


def test_purge_erases_from_history_index_and_log_while_a_server_runs(serve, cli, home):
    server = serve()
    server.call("write_memory_add", text="The zanzibar account is overdrawn")
    server.call("write_memory_update", id="mem_001", text="The zanzibar account is closed")
    server.call("write_memory_add", text="Another account")
    assert server.call("read_memory_search", query="zanzibar")["count"] == 1
    assert cli("purge", "mem_001", "--mode", "auto").returncode == 1
    assert cli("purge", "mem_001").returncode == 0
    assert server.call("read_memory_search", query="zanzibar")["count"] == 0
    assert server.refusal("read_memory_get", id="mem_001")["error"] == "not_found"
    assert {entry["change_id"] for entry in json.loads(cli("log", "--json").stdout)} == {None, "chg-003"}
    assert server.call("write_memory_add", text="A new note")["memory_id"] == "mem_003"
    assert not [path for path in home.rglob("*") if path.is_file() and b"zanzibar" in path.read_bytes()]


def test_the_audit_log_is_bounded_and_holds_no_arguments(crib, monkeypatch):
    monkeypatch.setattr(limits, "AUDIT_ENTRIES", 3)
    for query in ("zero", "one", "private words", "private words"):
        crib.call("read_memory_search", query=query)
    entries = audit.entries(crib.runtime.database, None, 10, tool="read_memory_*")
    assert [entry["verdict"] for entry in entries] == ["allowed"] * 3
    assert entries[0]["arguments_hash"] == entries[1]["arguments_hash"] != entries[2]["arguments_hash"]
    assert "private" not in json.dumps(entries)


def test_purging_a_global_memory_erases_other_projects_profiles_that_quote_it(crib, cli):
    database = crib.runtime.database
    crib.call("write_memory_add", text="I prefer zanzibar", scope="global")
    [(uuid,)] = database.rows("SELECT uuid FROM records")
    with open_change(database, Scope("elsewhere", crib.caller.author, "s"), "test") as change:
        change.create(
            "profile", "I prefer zanzibar", {"statements": [{"text": "I prefer zanzibar", "sources": [uuid]}]}
        )
    assert cli("purge", "mem_001").returncode == 0
    assert database.rows("SELECT text FROM versions") == []
