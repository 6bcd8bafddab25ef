"""A private kind's records, as their author and a teammate meet them."""

import json
from argparse import Namespace
from dataclasses import replace

import pytest

from tests.support.kinds import DIARY, changing, declare, records_of
from tests.support.programs import git, make_repository
from toolcrib.interfaces.cli.transfer import _export
from toolcrib.interfaces.dashboard import frame, knowledge, lists, overview
from toolcrib.interfaces.dashboard.visit import Visit
from toolcrib.recall.query import Query
from toolcrib.store import tokens
from toolcrib.store.export import exported

SECRET = "Asked for a raise"


@pytest.fixture
def team(make_crib, monkeypatch):
    """Ada and Bob in one project, where Ada has a diary about a shared memory."""
    declare(monkeypatch, DIARY)
    ada, bob = make_crib(author="ada"), make_crib(author="bob")
    ada.call("write_memory_add", text="Reviews are in March")
    with changing(ada) as change:
        DIARY.create(change, {"title": SECRET, "files": ["pay.py"], "about": change.get("mem_001").uuid})
    return ada, bob


def everything_shown(crib):
    """Each way of looking, as text."""

    def page(endpoint, **question):
        return json.dumps(endpoint(Visit(crib.runtime, replace(crib.caller, person=True), question)))

    return {
        "get": crib.reply("read_memory_get", {"id": "diary-001"}).text,
        "brief": crib.reply("read_session_brief", {}).text,
        "search": str(crib.runtime.recall.search(records_of(crib), Query("raise", ["diary"]), print)),
        "links": str(DIARY.linking(records_of(crib), "files", ["pay.py"])),
        "export": json.dumps(list(exported(crib.runtime.database, records_of(crib).scope))),
        "list": page(lists.page_of_records, kind="diary"),
        "lookup": page(lists.lookup, ids=["diary-001"]),
        "related": page(knowledge.record, id="mem_001"),
        "overview": page(overview.overview, since="2026-01-01"),
    }


def test_only_its_author_sees_it(team):
    ada, bob = team
    assert [way for way, shown in everything_shown(ada).items() if SECRET not in shown] == []
    assert [way for way, shown in everything_shown(bob).items() if SECRET in shown] == []
    states = [frame.state(Visit(crib.runtime, crib.caller, {})) for crib in team]
    assert [state["counts"]["diary"] for state in states] == [{"active": 1}, {}]
    assert [each["name"] for each in states[1]["projects"]] == [bob.caller.project]


def test_a_teammate_can_neither_change_it_nor_read_its_history(team):
    ada, bob = team
    uuid = records_of(ada).get("diary-001").uuid
    assert bob.refusal("read_memory_get", id=uuid)["error"] == "not_found"
    assert bob.refusal("mutate_memory_forget", ids=["diary-001"])["error"] == "not_found"
    for person in (False, True):
        assert bob.reply("mutate_memory_undo", {"change_id": "chg-002"}, person=person).body["error"] == "not_found"
    ada.call("mutate_memory_undo", change_id="chg-002")


@pytest.mark.parametrize("layout", ["jsonl", "markdown"])
def test_a_whole_export_of_a_teams_store_leaves_it_out_and_says_so(team, project, layout, monkeypatch, capsys):
    ada, _ = team
    with changing(ada) as change:
        DIARY.create(change, {"title": SECRET}, is_global=True)
    monkeypatch.chdir(project)

    def export(author):
        monkeypatch.setenv("TOOLCRIB_AUTHOR", author)
        _export(Namespace(format=layout, project=None))
        return capsys.readouterr()

    if not ada.runtime.database.shared:
        assert SECRET in export("bob").out, "one person's own file is backed up whole, under any of their names"
        tokens.create(ada.runtime.database, "bob", [ada.caller.project], "auto", 60)
    out, err = export("bob")
    assert SECRET not in out
    assert "Reviews are in March" in out
    assert "2 private to other authors" in err
    out, err = export("ada")
    assert (SECRET in out, err) == (True, "")


def test_it_stays_private_through_an_import(team, make_crib, second_store, project):
    ada, _ = team
    (project / "all.jsonl").write_text("\n".join(map(json.dumps, exported(ada.runtime.database))), encoding="utf-8")
    ada, bob = (make_crib(author=name, store=second_store) for name in ("ada", "bob"))
    assert ada.call("write_memory_import", file_path="all.jsonl")["by_kind"] == {"memory": 1, "diary": 1}
    assert [len(DIARY.linking(records_of(crib), "files", ["pay.py"])) for crib in (ada, bob)] == [1, 0]


def test_it_follows_its_project_to_a_new_name(make_crib, monkeypatch, tmp_path):
    declare(monkeypatch, DIARY)
    folder = make_repository(tmp_path / "shop")
    with changing(make_crib(folder, author="ada")) as change:
        DIARY.create(change, {"title": SECRET})
    git(folder, "remote", "add", "origin", "https://example.com/acme/shop")
    bob, ada = (make_crib(folder, author=name) for name in ("bob", "ada"))
    bob.call("write_memory_add", text="The shop has a remote now")
    assert records_of(ada).get("diary-001").project == "example.com/acme/shop"
    assert records_of(bob).find("diary-001") is None
