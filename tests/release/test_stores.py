"""What a release stored or exported opens whole."""

import json

import pytest

from tests.release.scenario import FAILURE
from tests.release.surface import load, lost
from tests.support.http import HttpServer

pytestmark = pytest.mark.parametrize("back_end", ["sqlite", "postgres"], indirect=True)


def found(crib, query, **options):
    return {hit["id"]: hit for hit in crib.call("read_memory_search", query=query, **options)["results"]}


def assert_searchable(crib):
    assert next(iter(found(crib, "prices in cents"))) == "mem_001"
    assert "mem_009" not in found(crib, "office parrot Quibble")
    assert found(crib, "API port")["mem_002"]["contradicted_by"]
    assert found(crib, "Jenkins deploys")["mem_004"]["superseded_by"] == "mem_005"
    assert len(found(crib, "staging database reset").keys() & {"mem_006", "mem_007"}) == 1
    assert "dt-002" in found(crib, "orders SQLite", kinds=["decision"])
    assert "tabs to spaces" in json.dumps(crib.call("read_memory_profile"))
    again = crib.call("write_xtrace_log_error", command="python app.py", error_output=FAILURE, exit_code=1)
    assert again["id"] == "err-001"
    assert "Import yaml instead" in json.dumps(again)


def test_every_record_reads_as_it_did_with_its_history(old_store, crib):
    old = old_store["records"]
    assert lost(old, {name: crib.reply("read_memory_get", {"id": name}).body for name in old}) == []
    assert_searchable(crib)
    assert "Send the receipt" in json.dumps(crib.call("read_goal_registry_status"))
    assert crib.call("write_memory_add", text="A fact of today")["memory_id"] not in old


def test_old_changes_can_be_undone(old_store, crib):
    crib.call("mutate_memory_undo", change_id=old_store["last_change"])
    assert "mem_009" in found(crib, "office parrot Quibble")
    for name in ("mem_001", "mem_004", "mem_006", "dt-001"):  # reworded, superseded, merged, superseded
        history = old_store["records"][name]["history"]
        crib.call("mutate_memory_undo", change_id=max(version["change_id"] for version in history))
    assert "dollars" in found(crib, "prices")["mem_001"]["text"]
    assert not found(crib, "Jenkins deploys")["mem_004"].get("superseded_by")
    assert found(crib, "staging database reset").keys() >= {"mem_006", "mem_007"}
    assert crib.call("read_memory_get", id="dt-001")["status"] == "active"


def test_its_proposal_halt_and_token_still_hold(old_store, crib, cli):
    assert crib.refusal("read_audio_music_theory", notes=["C", "E", "G"])["error"] == "halted"
    assert cli("approvals", "approve", old_store["proposal"]).returncode == 0
    assert "Gift cards never expire" in json.dumps(found(crib, "gift cards"))
    assert [token["name"] for token in json.loads(cli("token", "list", "--json").stdout)] == ["grace"]


@pytest.mark.slow
def test_its_token_still_opens_the_team_server(old_store, project):
    with HttpServer(project) as server:
        assert "mem_001" in found(server.client("".join(old_store["token"]), Project="shop"), "prices in cents")


def test_its_export_imports_whole(release, back_end, pinned, project, cli, crib):
    (project / "old.jsonl").write_text(load(release / f"{back_end}-export.jsonl", project=project), encoding="utf-8")
    done = cli("import", "old.jsonl", "--permissive")
    assert done.returncode == 0, done.stderr
    old = pinned(back_end)["records"]
    for version in (version for record in old.values() for version in record.get("history", ())):
        del version["change_id"]  # an import numbers the changes anew
    assert lost(old, {name: crib.reply("read_memory_get", {"id": name}).body for name in old}) == []
    assert_searchable(crib)


def test_the_migration_files_its_links(old_store, crib):
    rows = crib.runtime.database.rows(
        "SELECT holder.id, relation, COALESCE(linked.id, target) FROM links "
        "JOIN records holder ON holder.seq = record LEFT JOIN records linked ON linked.uuid = target"
    )
    assert {tuple(row) for row in rows} >= {
        ("mem_003", "memory.contradicts", "mem_002"),
        ("mem_004", "memory.superseded_by", "mem_005"),
        ("dt-001", "decision.superseded_by", "dt-002"),
    }
    files = {(name, file) for name, record in old_store["records"].items() for file in record.get("files", ())}
    assert {(holder, target) for holder, relation, target in rows if relation == "decision.files"} == files != set()
