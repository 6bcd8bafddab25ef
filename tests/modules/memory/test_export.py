import json

import pytest

from tests.support.records import fill
from toolcrib.modules.memory.imports import own_export
from toolcrib.store.export import exported
from toolcrib.store.pacing import Pace

READERS = ("read_xtrace_status", "read_dtrace_search", "read_commitment_checker_list", "read_goal_registry_status")


@pytest.fixture
def source(crib, add, make_crib):
    """A store with every kind, links, history, an undo, a forgotten record and a second project."""
    fill(crib)
    old, new = add("CI uses Node 18"), add("CI uses Node 22\u2028🧪")
    crib.call("write_memory_update", id=old, superseded_by=new)
    edit = crib.call("write_memory_update", id="mem_001", text="Prices are floats")
    crib.call("mutate_memory_undo", change_id=edit["change_id"])
    crib.call("mutate_memory_forget", ids=[add("A slip <script>")])
    add("Answer <b>briefly</b>", scope="global", tags=["profile"])
    crib.call("write_memory_profile")
    crib.call("read_memory_search", query="prices cents")
    make_crib(project="elsewhere").call("write_memory_add", text="Another project's note")
    return crib


@pytest.fixture
def target(make_crib, tmp_path, second_store):
    return make_crib(home=tmp_path / "second", store=second_store)


def _entries(crib):
    return list(exported(crib.runtime.database))


def _restore(target, project, entries, person=True, **options):
    (project / "export.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in entries), "utf-8")
    return target.reply("write_memory_import", {"file_path": "export.jsonl", **options}, person=person).body


def test_the_commands_round_trip_everything(source, cli, project, tmp_path, second_store):
    first = cli("export").stdout
    (project / "backup").write_text(first, "utf-8")
    second_home = {"TOOLCRIB_HOME": str(tmp_path / "second"), "TOOLCRIB_STORE": second_store}
    assert cli("import", "backup", env=second_home).returncode == 0
    assert cli("export", env=second_home).stdout == first
    assert json.loads(cli("import", "backup", "--json", env=second_home).stdout)["imported"] == 0
    assert "Another project's note" in first
    assert "Another project's note" not in cli("export", "--project", "./").stdout


def test_ids_are_new_while_links_and_history_hold(source, target, project):
    target.call("write_memory_add", text="Here first")
    target.call("write_goal_registry_init", goal="Mine")
    _restore(target, project, _entries(source))
    assert target.call("read_memory_get", id="mem_003")["superseded_by"] == "mem_004"
    history = target.call("read_memory_get", id="mem_002")["history"]
    assert [each["tool"] for each in history] == ["write_memory_add", "write_memory_update", "mutate_memory_undo"]
    assert target.call("read_memory_profile")["statements"][0]["sources"] == ["mem_006"]
    assert target.call("read_goal_registry_status")["goal"] == "Mine"
    target.call("mutate_memory_undo", change_id=history[-1]["change_id"])
    assert target.call("read_memory_get", id="mem_002")["text"] == "Prices are floats"
    target.call("mutate_memory_undo", change_id=target.call("read_memory_get", id="b1")["history"][0]["change_id"])
    assert target.call("read_commitment_checker_list")["commitments"] == []


def test_a_restore_is_undone_in_every_project_and_can_be_made_again(source, target, project):
    entries = _entries(source)
    restore = {"change_id": _restore(target, project, entries)["change_id"]}
    assert target.refusal("mutate_memory_undo", **restore)["error"] == "not_found"
    assert not target.reply("mutate_memory_undo", restore, person=True).is_error
    assert {entry["status"] for entry in _entries(target)[1:]} == {"forgotten"}
    _restore(target, project, entries)
    assert [entry.get("status") for entry in _entries(target)] == [entry.get("status") for entry in entries]


def test_an_agent_cannot_write_into_another_project(source, target, project):
    result = _restore(target, project, _entries(source), person=False)
    assert ["another project" in each["reason"] for each in result["skipped"]] == [True]
    assert _restore(target, project, _entries(source), person=False, adopt=True)["imported"] == 1
    assert target.call("read_memory_search", query="another project")["results"][0]["text"] == "Another project's note"


def test_a_cut_or_newer_export_is_noticed(source, target, project):
    header, *records = _entries(source)
    assert _restore(target, project, [header | {"version": 2}, *records])["error"] == "unsupported"
    assert "cut short" in _restore(target, project, [header, *records[:3]])["skipped"][0]["reason"]


def test_secrets_are_redacted_in_old_versions_too(source, target, project):
    header, first, *_ = _entries(source)
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    first["history"][1]["text"] = f"token {token}"
    assert _restore(target, project, [header, first])["imported"] == 1
    assert token not in json.dumps(_entries(target))


@pytest.mark.parametrize("odd", [None, 5, "x", [], [None], {"a": 1}])
def test_an_edited_export_cannot_break_the_tools(source, target, project, odd):
    header, *records = _entries(source)
    damaged = [record | {name: odd} for record in records for name in record]
    damaged += [record | {"fields": record["fields"] | {name: odd}} for record in records for name in record["fields"]]
    damaged = [each | {"uuid": f"{n:08x}{records[0]['uuid'][8:]}"} for n, each in enumerate(damaged)]
    assert _restore(target, project, [header, *damaged])["skipped"]
    for tool in (*READERS, "read_memory_status", "read_memory_profile", "mutate_memory_consolidate"):
        target.call(tool)
    for entry in _entries(target)[1:]:
        assert target.reply("read_memory_get", {"id": entry["id"]}).body.get("error") in (None, "not_found")


def test_markdown_is_for_people(source, cli):
    page = cli("export", "--format", "markdown").stdout
    for part in ("# elsewhere", "superseded by mem_003", "Resolution: Convert it to cents", "- [ ] Add the balance"):
        assert part in page
    assert "Answer \\<b>briefly" in page
    assert "A slip" not in page


def test_a_long_export_with_a_late_fault_leaves_nothing(crib, add, target, project, monkeypatch):
    monkeypatch.setattr(own_export, "SMALL", 2)
    monkeypatch.setattr(Pace, "is_step_over", lambda self: True)
    for number in range(4):
        add(f"Note {number} " + "long " * 2000)
    entries = _entries(crib)
    (project / "torn.jsonl").write_bytes("".join(json.dumps(entry) + "\r\n" for entry in entries).encode() + b"\xff")
    assert "not UTF-8" in target.refusal("write_memory_import", file_path="torn.jsonl")["message"]
    assert target.runtime.database.rows("SELECT seq FROM records") == []
    assert _restore(target, project, entries)["imported"] == 4


def test_skipped_entries_are_all_counted_and_a_cut_is_always_listed(crib, add, target, project):
    add("Kept")
    header, record = _entries(crib)
    result = _restore(target, project, [header | {"records": 5000}, record, *[{}] * 1200])
    assert (result["imported"], result["skipped_count"]) == (1, 1201)
    assert "cut short" in result["skipped"][0]["reason"]
