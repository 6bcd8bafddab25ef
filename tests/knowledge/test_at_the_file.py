import subprocess
from dataclasses import replace

from tests.support.kinds import DIARY, changing, declare
from toolcrib.context import Control, Extras, ReadContext
from toolcrib.kinds.naming import NAMED_FILES
from toolcrib.knowledge.remembered import remembered_about


def decide(crib, title, files):
    return crib.call("write_dtrace_add", title=title, decision="So it is", rationale="Because", files=files)["id"]


def test_each_agent_is_told_once_of_what_concerns_the_file(crib, read):
    decide(crib, "Whole folder", ["src"])
    decide(crib, "Cents", ["src/pay.py"])
    decide(crib, "Prose", ["*.md"])
    crib.call("write_memory_add", text="Refunds are rounded down in pay.py")
    crib.call("write_memory_add", text="VAT is in src/tax.py, under src/")
    told = read("src/pay.py")
    assert [line[3:].partition(",")[0] for line in told.splitlines()[1:]] == ["dt-002", "mem_001", "dt-001"]
    assert read("src/pay.py") == read("src/pay.py", tool="Edit") == read("../outside/pay.py") == ""
    assert read("src/pay.py", agent_id="sub") == told
    assert "Prose" in read("README.md", tool="Edit")


def test_any_kind_that_names_files_is_told_at_them(crib, read, monkeypatch):
    declare(monkeypatch, diary := replace(DIARY, links=(NAMED_FILES,)))
    with changing(crib) as change:
        diary.create(change, {"files": ["src/pay.py"]})
    assert "[diary-001," in read("src/pay.py")


def test_a_name_that_several_files_have_concerns_none(crib, repo, read):
    repo.commit("lib/pay.py")
    crib.call("write_memory_add", text="Refunds are rounded down in pay.py")
    assert read("src/pay.py") == ""


def test_reverted_work_is_told(crib, repo, hook, read, project):
    hook("SessionStart", session="old", side="write")
    crib.call("write_dtrace_update", id=decide(crib, "Floats", ["src/pay.py"]), status="reverted", notes="They drift")
    repo.commit("src/pay.py", message="Cache the rates")
    repo("revert", "--no-edit", "HEAD")
    hook("UserPromptSubmit", session="old", side="write", prompt="Make payments async")
    read("src/pay.py", tool="Edit", session="old", side="write")
    hook("Stop", session="old", side="write", last_assistant_message="Done")
    hook("UserPromptSubmit", session="old", side="write", prompt="That deadlocks. Revert it")
    told = read("src/pay.py")
    assert "Reverted (They drift): Floats" in told
    assert 'Revert "Cache the rates"' in told
    assert "Make payments async Then: That deadlocks" in told


def test_a_read_starts_no_process_once_the_history_is_known(crib, read, monkeypatch):
    crib.call("write_memory_add", text="Refunds are rounded down in src/pay.py")
    read("README.md")
    monkeypatch.setattr(subprocess, "run", None)
    assert read("src/tax.py") == ""
    assert "Refunds" in read("src/pay.py")


def test_what_is_remembered_about_a_symbol(crib):
    for text in ("round_half is slow", "round_half_up is new", "Call `charge` once", "We charge monthly"):
        crib.call("write_memory_add", text=text)
    ctx = ReadContext(crib.runtime, crib.caller, "read_test", Control(), Extras())
    assert [each.text for each in remembered_about(ctx, symbol="round_half")] == ["round_half is slow"]
    assert [each.text for each in remembered_about(ctx, symbol="Card.charge")] == ["Call `charge` once"]
