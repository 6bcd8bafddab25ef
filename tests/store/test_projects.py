import json
import os
import shutil
from uuid import uuid4

import pytest

from tests.support.programs import git, make_repository
from tests.support.sessions import Session
from toolcrib.core.errors import ToolError
from toolcrib.interfaces.cli.store_checks import check_store
from toolcrib.server.projects import merge
from toolcrib.server.purge import purge_records
from toolcrib.store.copy import tables
from toolcrib.store.places import normalise_origin
from toolcrib.store.projects import NAMING_A_PROJECT


def notes(crib):
    return {hit["text"] for hit in crib.call("read_memory_search", query="note")["results"]}


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/Acme/Shop.git",
        "https://dev:p@ss@example.com:443/acme/shop/",
        "git@example.com:acme/shop.git",
        "ssh://git@example.com:2222/acme/shop",
        "example.com/acme/shop",
    ],
)
def test_every_spelling_of_an_origin_is_one(url):
    assert normalise_origin(url) == "example.com/acme/shop"


def test_subfolders_worktrees_and_clones_share_a_project_and_namesakes_do_not(make_crib, tmp_path):
    first, namesake = make_repository(tmp_path / "a" / "api"), make_repository(tmp_path / "b" / "api")
    (first / "src").mkdir()
    git(first, "worktree", "add", "-q", tmp_path / "feature")
    git(tmp_path, "clone", "-q", first, "copy")
    make_crib(first).call("write_memory_add", text="project note")
    make_crib(first).call("write_memory_add", text="global note", scope="global")
    for folder in (first / "src", tmp_path / "feature", tmp_path / "copy"):
        assert notes(make_crib(folder)) == {"project note", "global note"}
    other = make_crib(namesake)
    assert notes(other) == {"global note"}
    assert other.refusal("read_memory_get", id="mem_001")["error"] == "not_found"
    assert other.refusal("mutate_memory_undo", change_id="chg-001")["error"] == "not_found"
    assert notes(make_crib(namesake, project=str(first))) == {"project note", "global note"}
    assert notes(make_crib(first, author="colleague")) == {"project note"}


def test_records_follow_git_init_a_move_and_a_first_remote(make_crib, tmp_path):
    (tmp_path / "old").mkdir()
    running = make_crib(tmp_path / "old")
    running.call("write_memory_add", text="first note")
    make_crib(make_repository(tmp_path / "old")).call("write_goal_registry_init", goal="Ship it")
    moved = (tmp_path / "old").rename(tmp_path / "new")
    assert make_crib(moved).call("read_goal_registry_status")["goal"] == "Ship it"
    git(moved, "remote", "add", "origin", "git@example.com:acme/shop.git")
    assert notes(make_crib(moved)) == {"first note"}
    running.call("write_memory_add", text="second note")
    clone = make_repository(tmp_path / "clone", "https://example.com/acme/shop")
    assert notes(make_crib(clone)) == notes(running) == {"first note", "second note"}
    assert notes(make_crib(make_repository(tmp_path / "old"))) == set()


def test_another_repository_at_the_same_path_starts_empty(make_crib, tmp_path):
    make_crib(make_repository(tmp_path / "work", "git@example.com:a/one")).call("write_memory_add", text="a note")
    shutil.move(tmp_path / "work", tmp_path / "aside")
    assert notes(make_crib(make_repository(tmp_path / "work", "git@example.com:a/two"))) == set()


@pytest.mark.parametrize(
    ("ssh", "https"),
    [
        ("ssh://git@ssh.github.com:443/acme/shop.git", "https://github.com/acme/shop"),
        ("git@ssh.dev.azure.com:v3/acme/retail/shop", "https://acme@dev.azure.com/acme/retail/_git/shop"),
    ],
)
def test_a_hosts_own_ssh_address_is_the_same_origin(ssh, https):
    assert normalise_origin(ssh) == normalise_origin(https)


@pytest.mark.parametrize("folder", ["./shpo", "~nobody-at-all/shop"])
def test_a_project_folder_that_is_not_there_is_pointed_out(make_crib, capsys, folder):
    assert make_crib(project=folder).caller.project == folder
    assert "there is no folder" in capsys.readouterr().err


def brief(crib):
    return crib.call("read_session_brief")["brief"]


def repository(folder, origin=None):
    """With a first commit of its own."""
    git(make_repository(folder, origin), "commit", "-q", "--amend", "--allow-empty", "-m", uuid4().hex)
    return folder


@pytest.mark.parametrize(("archive", "seen_first"), [("archive", "archive"), ("old/archive", "new")])
def test_records_stay_with_a_repository_when_another_takes_its_folder(make_crib, tmp_path, archive, seen_first):
    running = make_crib(repository(tmp_path / "proj"))
    running.call("write_memory_add", text="old note")
    running.call("write_goal_registry_init", goal="Ship it")
    (tmp_path / "old").mkdir()
    moved = (tmp_path / "proj").rename(tmp_path / archive)
    new = repository(tmp_path / "proj")
    make_crib(moved if seen_first == "archive" else new)
    assert brief(make_crib(new)).startswith("Nothing is recorded")
    make_crib(new).call("write_memory_add", text="new note")
    assert make_crib(moved).call("read_goal_registry_status")["goal"] == "Ship it"
    git(tmp_path, "clone", "-q", new, "copy")
    assert notes(make_crib(moved)) == notes(running) == {"old note"}
    assert notes(make_crib(new)) == notes(make_crib(tmp_path / "copy")) == {"new note"}


def test_a_copy_put_back_in_a_repositorys_place_keeps_its_records(make_crib, tmp_path):
    make_crib(proj := repository(tmp_path / "proj")).call("write_memory_add", text="a note")
    os.utime(proj / ".git" / "description", ns=(1, 1))
    assert notes(make_crib(proj)) == {"a note"}


def test_a_start_without_git_loses_no_project(make_crib, tmp_path, monkeypatch):
    make_crib(proj := repository(tmp_path / "proj")).call("write_memory_add", text="a note")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tmp_path))
        assert notes(make_crib(proj)) == {"a note"}
    assert notes(make_crib(proj)) == {"a note"}


def test_the_home_folder_is_no_projects_root(make_crib, user):
    for name in ("Documents", "scratch"):
        (user / name).mkdir()
    (user / "Documents" / "taxes.txt").write_text("private", encoding="utf-8")
    make_crib(repository(user, "git@example.com:ada/dotfiles")).call("write_memory_add", text="a note")
    for start in (user, user / "scratch"):
        reading = make_crib(start, mode="auto").refusal("read_sensory_read_file", file_path="~/Documents/taxes.txt")
        assert reading["error"] == "permission_denied"
    assert notes(make_crib(user / "scratch")) == set()
    assert "example.com/ada/dotfiles" in brief(make_crib(user / "scratch"))


@pytest.mark.parametrize("how", ["alias", "fork", "submodule"])
def test_records_under_another_name_are_pointed_out(make_crib, tmp_path, how):
    shop = start = repository(tmp_path / "shop", "git@example.com:acme/shop")
    make_crib(shop).call("write_memory_add", text="a note")
    if how == "alias":
        git(shop, "remote", "set-url", "origin", "work:acme/shop.git")
    elif how == "fork":
        git(tmp_path, "clone", "-q", shop, start := tmp_path / "fork")
        git(start, "remote", "set-url", "origin", "git@example.com:ada/shop")
    else:
        library = repository(tmp_path / "library")
        git(shop, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, start := shop / "library")
    crib = make_crib(start)
    assert "toolcrib project merge example.com/acme/shop ." in brief(crib)
    assert "example.com/acme/shop" in str(crib.call("read_session_hook", hook_event_name="SessionStart"))
    assert "merge example.com/acme/shop" in str(list(check_store(crib.runtime)))
    assert "acme" not in crib.reply("read_session_brief", {}, remote=True).text
    merge(crib.runtime, crib.caller, "example.com/acme/shop", crib.caller.project)
    assert notes(make_crib(start)) == notes(make_crib(shop)) == {"a note"}
    assert "merge" not in brief(make_crib(start))


@pytest.mark.sqlite_only
def test_a_compaction_after_a_cd_outside_gets_the_sessions_own_brief(crib, cli, project, tmp_path):
    crib.call("write_memory_add", text="Prices are kept in whole cents")
    payload = {"hook_event_name": "SessionStart", "source": "compact", "session_id": "s", "cwd": str(tmp_path)}
    told = cli("hook", "claude-code", cwd=tmp_path, stdin=json.dumps(payload), env={"CLAUDE_PROJECT_DIR": str(project)})
    assert "whole cents" in told.stdout


def test_a_merge_brings_history_links_and_private_records_and_settles_clashes(make_crib, project, tmp_path):
    old, new, colleague = make_crib(project="old"), make_crib(project="new"), make_crib(project="old", author="ben")
    for crib, tag in ((old, "a"), (new, "b")):
        crib.call("write_memory_add", text="shared note", tags=[tag])
        crib.call("write_goal_registry_init", goal=f"Goal {tag}")
    old.call("write_memory_add", text="draft note")
    change_id = old.call("write_memory_update", id="mem_003", text="final note")["change_id"]
    old.call("write_memory_add", text="later note")
    old.call("write_memory_update", id="mem_003", superseded_by="mem_004")
    Session(tmp_path, project, colleague).ask("Round the cart total").answer("Rounded.")
    make_crib(project="old", mode="auto").refusal("write_memory_add", text="proposed note")
    merged = merge(new.runtime, new.caller, "old", "new")
    assert (merged.records, merged.duplicates, merged.set_aside) == (5, {"mem_001": "mem_002"}, ["goal-001"])
    assert notes(old) == notes(new) == {"shared note", "final note", "later note"}
    assert sorted(new.call("read_memory_get", id="mem_002")["tags"]) == ["a", "b"]
    assert new.call("read_goal_registry_status")["goal"] == "Goal b"
    moved = new.call("read_memory_get", id="mem_003")
    assert (moved["superseded_by"], moved["history"][1]["change_id"]) == ("mem_004", change_id)
    assert not new.call("read_session_history")["results"]
    assert make_crib(project="new", author="ben").call("read_session_history", query="cart")["results"]
    store = new.runtime.database
    naming = {table.name for table in tables() if "project" in table.columns}
    assert naming == {"records", "jobs", *NAMING_A_PROJECT}  # a job keeps the name that its lock has
    assert not [name for name in naming if store.rows(f"SELECT 1 FROM {name} WHERE project LIKE 'old%'")]
    for source, target, refusal in (("old", "new", "already"), ("nwe", "new", "Did you mean")):
        with pytest.raises(ToolError, match=refusal):
            merge(new.runtime, new.caller, source, target)


def test_a_session_that_both_projects_learned_is_one_and_goes_on(make_crib, project, tmp_path):
    old, new = make_crib(project="old"), make_crib(project="new")
    session = Session(tmp_path, project, new).ask("Round the cart total").answer("Rounded.")
    old.call("write_memory_import", file_path=str(session.file))
    assert len(merge(new.runtime, new.caller, "old", "new").duplicates) == 1
    purge_records(new.runtime, new.caller, [], forgotten=True)
    session.ask("Now the tax").answer("Taxed.")
    [found] = new.call("read_session_history")["results"]
    assert (found["title"], found["outcome"]) == ("Round the cart total", "Taxed.")


@pytest.mark.sqlite_only
def test_the_project_commands(make_crib, cli):
    make_crib(project="old").call("write_memory_add", text="a note")
    assert [(row["records"], row["current"]) for row in json.loads(cli("project", "list", "--json").stdout)] == [
        (0, True),
        (1, False),
    ]
    assert "Moved 1 record" in cli("project", "merge", "old", ".").stdout
    assert notes(make_crib()) == {"a note"}


def test_people_with_one_stock_login_are_told_apart_on_a_shared_store(make_crib, postgres_url, user, monkeypatch):
    monkeypatch.setenv("LOGNAME", "vscode")

    def person(container, address=""):
        (user / ".gitconfig").write_text(f"[user]\nemail = {address}\n", encoding="utf-8")
        return make_crib(store=postgres_url, home=user / container)

    person("first").call("write_memory_add", text="ada's note", scope="global")
    person("second", "ben@example.com").call("write_memory_add", text="ben's note", scope="global")
    assert person("first", "ada@example.com").caller.author == "vscode"
    assert notes(person("rebuilt", "ada@example.com")) == {"ada's note"}
    assert notes(person("rebuilt too", "ben@example.com")) == {"ben's note"}
    assert notes(person("third")) == set()
