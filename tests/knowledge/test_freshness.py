import shutil

import pytest

from tests.support.sessions import Session
from toolcrib.knowledge import repository

NOTE = "Refunds are rounded down in src/pay.py"


def caveat(crib, name="mem_001"):
    return crib.call("read_memory_get", id=name).get("caveat", "")


def test_new_records_carry_their_branch_and_commit(crib, repo):
    repo("checkout", "-qb", "feature/x")
    crib.call("write_memory_add", text=NOTE)
    repo("pack-refs", "--all")
    crib.call("write_dtrace_add", title="Cents", decision="Money is in cents", rationale="Floats drift")
    for name in ("mem_001", "dt-001"):
        got = crib.call("read_memory_get", id=name)
        assert (got["branch"], got["commit"]) == ("feature/x", repo("rev-parse", "HEAD"))


@pytest.mark.parametrize("stage", ["unstaged", "staged", "committed"])
@pytest.mark.parametrize("target", ["", "src/billing.py"])
def test_a_note_says_what_became_of_its_file(crib, repo, hook, read, project, stage, target):
    crib.call("write_memory_add", text=NOTE)
    assert caveat(crib) == ""
    (project / "src/pay.py").rename(project / target) if target else (project / "src/pay.py").unlink()
    if stage != "unstaged":
        repo("add", "-A") if stage == "staged" else repo.commit()
    said = f"src/pay.py was renamed to {target}" if target else "src/pay.py was deleted"
    assert caveat(crib) == crib.call("read_memory_search", query="refunds")["results"][0]["caveat"] == said
    assert said in hook("SessionStart", session="a")
    assert said in hook("UserPromptSubmit", session="b", prompt="how are refunds rounded?")
    assert not target or said in read(target)


def test_renames_are_followed_to_the_end_for_bare_names_folders_and_imported_notes(crib, repo, project):
    (notes := project / "notes.md").write_text("- pay.py rounds down\n- Node.js and a/b.py are not ours\n")
    crib.call("write_memory_import", file_path=str(notes))
    crib.call("write_dtrace_add", title="Cents", decision="Money is in cents", rationale="Drift", files=["src/tax.py"])
    crib.call("write_memory_add", text="All code is under src/")
    repo("mv", "src/pay.py", "src/billing.py")
    repo.commit()
    assert caveat(crib) == "pay.py was renamed to src/billing.py"
    repo("mv", "src", "lib")
    repo.commit()
    assert (caveat(crib), caveat(crib, "mem_002")) == ("pay.py was renamed to lib/billing.py", "")
    assert crib.call("read_dtrace_search", file="lib/tax.py")["results"][0]["caveat"].endswith("renamed to lib/tax.py")
    assert caveat(crib, "mem_003") == "src was renamed to lib/"
    repo.commit("src/pay.py")
    assert caveat(crib) == ""


def test_a_file_outside_git_is_missed_too(make_crib, project):
    (project / "run.sh").write_text("x")
    (crib := make_crib()).call("write_memory_add", text="Start it with run.sh, not go.sh")
    (project / "run.sh").unlink()
    assert caveat(crib) == "run.sh was deleted"


@pytest.fixture
def branched(crib, repo):
    """A note that was written on a branch before its first commit. Main has moved on since."""
    repo("checkout", "-qb", "cache")
    crib.call("write_memory_add", text="Prices are cached in src/cache.py")
    repo.commit("src/cache.py", "src/pay.py")
    repo.commit("src/cache.py")
    assert caveat(crib) == ""
    repo("checkout", "-q", "main")
    repo.commit("README.md")


def test_unmerged_work_is_labelled_and_ranks_lower(crib, repo, branched, hook):
    crib.call("write_memory_add", text="Prices are cached for the mobile client and for the shop window")
    results = crib.call("read_memory_search", query="prices cached")["results"]
    assert [(each["id"], each.get("caveat")) for each in results] == [
        ("mem_002", None),
        ("mem_001", "from unmerged branch cache"),
    ]
    assert "(from unmerged branch cache)" in hook("SessionStart").splitlines()[-1]
    repo("branch", "-D", "cache")
    assert caveat(crib) == "from unmerged branch cache, which is gone"


@pytest.mark.parametrize("deleted", [False, True])
@pytest.mark.parametrize("way", [["merge", "--no-edit"], ["merge", "--squash"], ["cherry-pick", "cache~"]])
def test_the_label_goes_however_it_is_merged(crib, repo, branched, way, deleted):
    assert caveat(crib)
    repo(*way, "cache")
    repo.commit("src/cache.py", message="Later")
    if deleted:
        repo("branch", "-D", "cache")
    assert caveat(crib) == ""


def test_work_in_another_worktree_is_unmerged_before_its_first_commit(crib, repo, make_crib, tmp_path):
    repo("worktree", "add", "-qb", "side", str(tmp_path / "side"))
    make_crib(cwd=tmp_path / "side").call("write_memory_add", text=NOTE)
    assert caveat(crib) == "from unmerged branch side"


def test_unmerged_work_overrules_nothing_and_its_session_is_labelled(crib, repo, hook):
    crib.call("write_memory_add", text="CI uses Node 18")
    repo("checkout", "-qb", "node")
    hook("UserPromptSubmit", session="work", side="write", prompt="Upgrade the runtime")
    crib.call("write_memory_add", text="CI uses Node 22")
    repo.commit("README.md")
    repo("checkout", "-q", "main")
    for told in (hook("SessionStart"), hook("UserPromptSubmit", session="b", prompt="which Node does CI use?")):
        assert told.index("Node 18") < told.index("Node 22 (from unmerged branch node")
    assert crib.call("read_session_history", query="runtime")["results"][0]["caveat"] == "from unmerged branch node"


def test_a_slow_git_is_owned_up_to(crib, repo, project, monkeypatch):
    crib.call("write_memory_add", text=NOTE)
    shutil.rmtree(project / "src")
    monkeypatch.setattr(repository, "_PATIENCE_S", 0)
    assert "Git took too long" in str(crib.call("read_memory_get", id="mem_001"))


def test_a_move_is_a_conflict_and_the_newer_comes_first(crib, hook):
    crib.call("write_memory_add", text="We deploy to Heroku")
    assert crib.call("write_memory_add", text="We moved from Heroku to Fly")["conflicts"][0]["id"] == "mem_001"
    assert [each["id"] for each in crib.call("read_memory_search", query="deploy")["results"]] == ["mem_002", "mem_001"]
    told = hook("UserPromptSubmit", prompt="where do we deploy?")
    assert "to Fly (conflicts with the older mem_001)" in told and "We deploy to" not in told


def test_decisions_that_conflict_get_a_notice(crib):
    crib.call("write_dtrace_add", title="Duration has no days or weeks", decision="Hours at most", rationale="DST")
    added = crib.call("write_dtrace_add", title="Duration supports days", decision="Add a d unit", rationale="Asked")
    assert added["conflicts"][0]["id"] == "dt-001" and "superseded_by=dt-002" in str(added)
    assert "conflicts with the older dt-001" in crib.call("read_session_brief")["brief"]
    found = crib.call("read_dtrace_search", keyword="Duration weeks")["results"]
    assert [(each["id"], each.get("contradicted_by")) for each in found] == [("dt-002", None), ("dt-001", ["dt-002"])]
    crib.call("write_dtrace_update", id="dt-001", superseded_by="dt-002")
    assert "conflicts" not in crib.call("read_session_brief")["brief"]


def test_a_move_is_seen_among_imported_notes(crib, hook, project):
    (notes := project / "notes.md").write_text("- We deploy to Heroku\n- We moved from Heroku to Fly\n")
    crib.call("write_memory_import", file_path=str(notes))
    found = crib.call("read_memory_search", query="deploy to Heroku")["results"]
    assert [(each["id"], each.get("contradicted_by")) for each in found] == [
        ("mem_002", None),
        ("mem_001", ["mem_002"]),
    ]
    assert "to Fly" in hook("UserPromptSubmit", prompt="where do we deploy?").splitlines()[1]


def test_a_commit_of_an_unmerged_branch_is_labelled(crib, repo, hook):
    hook("SessionStart", side="write")
    repo.commit("README.md", message="On the trunk")
    repo("checkout", "-qb", "cache")
    repo.commit("src/cache.py")
    hook("Stop", side="write")
    repo("checkout", "-q", "main")
    assert [caveat(crib, name) for name in ("cmt-001", "cmt-002")] == ["", "from unmerged branch cache"]


def test_a_files_history_follows_its_renames(crib, repo, project, tmp_path):
    def edited(path, days_ago):
        session = Session(tmp_path / "t", project, days_ago=days_ago).ask(f"Round the refunds in {path}").edit(path)
        crib.call("write_memory_import", file_path=str(session.answer("They are rounded.").file))

    def found(file, **more):
        return [each["id"] for each in crib.call("read_session_history", file=file, **more)["results"]]

    edited("src/pay.py", 3)
    edited("src/tax.py", 2)
    repo("mv", "src/pay.py", "src/billing.py")
    repo.commit()
    edited("src/billing.py", 1)
    for file in ("src/billing.py", "billing.py", "src/pay.py", "pay.py"):
        assert found(file) == ["ses-003", "ses-001"]
        assert sorted(found(file, query="refunds")) == ["ses-001", "ses-003"]
    assert "src/pay.py" in crib.call("read_session_history", file="src/billing.py")["notices"][0]
    assert found("src/tax.py") == ["ses-002"]
    repo.commit("src/pay.py")  # another file now has the old name
    assert found("src/billing.py") == ["ses-003"]
