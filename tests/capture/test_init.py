import json
import os
import re
from pathlib import Path

import pytest

from tests.support.programs import git, make_repository
from toolcrib.capture import transcripts as reading
from toolcrib.context import Control
from toolcrib.server.dispatch import dispatch
from toolcrib.server.purge import purge_records

INIT = {"file_path": ".", "history": True}


def commit(repository, message, *files):
    for name in files:
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        (repository / name).write_text(message, encoding="utf-8")
    git(repository, "add", ".")
    git(repository, "commit", "-qm", message, "--allow-empty")


def subjects(crib, file):
    return [each["subject"] for each in crib.call("read_session_history", file=file)["commits"]]


def test_init_learns_this_projects_history_and_then_opens_no_transcript(
    repository, crib, session, user, tmp_path, monkeypatch
):
    commit(repository, "Use whole cents\n\nFloats drift.\n\nSigned-off-by: A <a@example.com>", "cart é.py")
    commit(repository, "We keep money in integers.", "docs/adr/0001-cents.md", "docs/adr/template.md")
    git(repository, "worktree", "add", "-q", tmp_path / "taxes")
    (memory := user / ".claude/projects" / re.sub(r"\W|_", "-", str(repository)) / "memory").mkdir(parents=True)
    (memory / "MEMORY.md").write_text("# Index\n- [Deploys](deploys.md) - when\n", encoding="utf-8")
    (memory / "deploys.md").write_text("Never deploy on a Friday.", encoding="utf-8")
    (repository / "web").mkdir()
    torn = session(cwd=repository / "web").ask("Style the cart").edit("cart.css")
    torn.file.write_bytes(torn.file.read_bytes() + b'{"type": "user", "mess\n{"type": "novel"}\n')
    torn.answer("Styled.")
    session(cwd=tmp_path / "taxes").ask("Add the tax table").edit("tax.py")
    for elsewhere in (tmp_path / "blog", make_repository(repository / "vendored")):
        session(cwd=elsewhere).ask("Write a post").answer("Written.")

    learned = crib.call("write_memory_import", **INIT)
    assert (learned["by_kind"]["session"], learned["by_kind"]["commit"], learned["skipped_lines"]) == (2, 3, 2)
    assert (learned["note_files"], learned["skipped"]) == ({"ADRs": 1, "auto-memory": 1}, [])
    assert [each["files"] for each in crib.call("read_session_history")["results"]] == [["tax.py"], ["web/cart.css"]]
    [hit] = crib.call("read_memory_search", query="floats", kinds=["commit"])["results"]
    whole = crib.call("read_memory_get", id=hit["id"])
    assert (whole["subject"], whole["body"], whole["files"]) == ("Use whole cents", "Floats drift.", ["cart é.py"])

    opened, real_open = [], Path.open
    monkeypatch.setattr(
        Path, "open", lambda path, *rest, **named: opened.append(path) or real_open(path, *rest, **named)
    )
    assert crib.call("write_memory_import", **INIT)["imported"] == 0
    assert [path for path in opened if path.suffix == ".jsonl"] == []
    size = torn.file.stat().st_size
    torn.ask("And the footer")
    again = crib.call("write_memory_import", **INIT)
    assert (again["updated_sessions"], again["bytes_read"]) == (1, torn.file.stat().st_size - size)


def test_new_commits_arrive_by_themselves_and_once(repository, crib, session):
    commit(repository, "Before toolcrib", "cart.py")
    live = session(crib)
    live.start()
    commit(repository, "Round once", "cart.py")
    live.ask("Commit it").answer("Committed.")
    assert subjects(crib, "cart.py") == ["Round once"]
    git(repository, "-c", "committer.name=other", "commit", "-q", "--amend", "--no-edit")
    session(crib).start()
    assert subjects(crib, "cart.py") == ["Round once"]
    assert crib.call("read_memory_get", id="cmt-001")["sha"] == git(repository, "rev-parse", "HEAD").strip()
    purge_records(crib.runtime, crib.caller, ["cmt-001"], forgotten=False)
    crib.call("write_memory_import", **INIT)
    assert subjects(crib, "cart.py") == ["Before toolcrib"]


def test_an_interrupted_init_keeps_what_it_learned_and_goes_on_from_there(crib, session, monkeypatch):
    for number in range(4):
        session().ask(f"Fix bug {number}").answer("Fixed.")
    control, flush = Control(), reading.Intake.flush
    with monkeypatch.context() as patch:
        patch.setattr(reading, "_DIGESTS_PER_WRITE", 2)
        patch.setattr(reading.Intake, "_reading_s", lambda intake: 3600)
        patch.setattr(reading.Intake, "flush", lambda intake: (flush(intake), control.cancelled.set()))
        stopped = dispatch(crib.runtime, "write_memory_import", INIT, crib.caller, control).body
    assert (stopped["change_id"], crib.call("read_session_history")["count"]) == ("chg-001", 2)
    rest = crib.call("write_memory_import", **INIT)
    assert (rest["imported"], rest["already_present"]) == (2, 2)


@pytest.mark.parametrize("odd", ["\ud800", "\0", "x" * 100_000, "'", "\u2003\n\u2003\n"], ids=range(5))
def test_odd_text_anywhere_stops_no_import(crib, session, transcripts, odd):
    strange = session(branch=odd).ask(f"Fix{odd}it").edit(f"a{odd}.py").run(f"pytest t{odd}.py -k {odd}", odd, 1)
    strange.id = odd
    strange.run(f"make test{odd}", f"KeyError: {odd}", 2).answer(odd)
    (transcripts / "renamed.jsonl").write_bytes(b"".join(strange.file.read_bytes().splitlines(keepends=True)[-3:]))
    session().ask("Round the cart total").answer("Rounded.")
    assert crib.call("write_memory_import", file_path=str(transcripts))["by_kind"]["session"] == 2
    assert crib.call("read_session_history", query="cart")["results"][0]["outcome"] == "Rounded."
    assert "Fix" in crib.call("read_session_brief")["brief"]


def test_a_bulk_import_logs_only_recent_failures_as_errors(crib, session, transcripts, monkeypatch):
    monkeypatch.setattr("toolcrib.modules.memory.imports.history._NEVER_OLD", 1)
    for written, (key, days_ago) in enumerate([("ancient", 90), ("recent", 2), ("latest", 30)]):
        each = session(days_ago=days_ago).ask("Start it").run("python app.py", f"KeyError: '{key}'", 1)
        os.utime(each.file, (written, written))
    assert crib.call("write_memory_import", file_path=str(transcripts))["by_kind"]["session"] == 3
    errors = crib.call("read_memory_search", query="KeyError", kinds=["error"])["results"]
    assert sorted(each["text"].split("'")[1] for each in errors) == ["latest", "recent"]


def test_init_honours_capture_where_a_session_began(project, crib, session):
    (folder := project / "payroll").mkdir()
    (folder / ".toolcrib.toml").write_text("capture = false", encoding="utf-8")
    session(cwd=folder).ask("Raise the salaries")
    session().ask("Round the cart total")
    assert "payroll" in crib.call("write_memory_import", **INIT)["notices"][0]
    [found] = crib.call("read_session_history")["results"]
    assert (found["title"], found["unfinished"]) == ("Round the cart total", True)


def test_the_commands(repository, cli, session):
    session().ask("Round the cart total\x1b[2J").edit("cart.py").answer("Rounded once.")
    declined = cli("init", stdin="n\n")
    assert (declined.returncode, declined.stdout.splitlines()[0]) == (1, "Found 1 session, 1 commit.")
    assert "--mode interactive" in cli("init", "--yes", "--mode", "auto").stderr
    assert "toolcrib undo chg-001" in cli("init", stdin="y\n").stdout
    listed = cli("sessions", "cart").stdout
    assert all(words in listed for words in ("ses-001", "Rounded once.", "cart.py", "claude --resume"))
    assert "\x1b" not in listed
    assert "> Round the cart total" in cli("sessions", "ses-001").stdout
    assert json.loads(cli("sessions", "--json", "--until", "yesterday").stdout) == []


def test_transcripts_that_cannot_be_read_are_named_with_the_cause(crib, transcripts):
    transcripts.mkdir(parents=True)
    (transcripts / "torn.jsonl").write_bytes(b'{"type": "us')
    cause = "it holds no session in any client's format"
    assert f"torn.jsonl ({cause})" in crib.refusal("write_memory_import", file_path=str(transcripts))["message"]
