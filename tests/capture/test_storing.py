import json

import pytest

from tests.support.programs import git
from tests.support.sessions import RED
from toolcrib.server.purge import purge_records


def history(crib, **arguments):
    return crib.call("read_session_history", **arguments)["results"]


def init(crib, **arguments):
    return crib.call("write_memory_import", file_path=".", history=True, **arguments)


def test_a_session_that_hooks_and_its_transcript_both_report_is_stored_once(repository, crib, session):
    first = session(crib, branch="main")
    first.start()
    first.ask("Round the cart total").edit("cart.py").run("pytest", RED, 1).answer("One test is still red.")
    first.hook("SessionEnd")
    first.start("resume")
    first.ask("Leave it").answer("Left as it is.")
    assert init(crib)["by_kind"] == {"commit": 1}
    [found] = history(crib)
    assert found["resume"] == f"claude --resume {first.id}"
    assert (found["id"], found["branch"], found["title"]) == ("ses-001", "main", "Round the cart total")
    assert (found["outcome"], found["files"], found["failing"]) == ("Left as it is.", ["cart.py"], ["pytest"])
    whole = crib.call("read_memory_get", id="ses-001")
    assert (whole["session_id"], whole["commit"]) == (first.id, git(repository, "rev-parse", "HEAD").strip())
    assert [turn["prompt"] for turn in whole["turns"]] == ["Round the cart total", "Leave it"]
    assert len(whole["history"]) == 1
    assert crib.call("read_memory_search", query="cart total", kinds=["session"])["results"][0]["id"] == "ses-001"


def test_a_removed_session_returns_neither_by_hook_nor_import_nor_fork(crib, session, transcripts):
    forgotten, purged = (session(crib).ask(f"Rename the {name}").answer("Renamed.") for name in ("zebra", "okapi"))
    crib.call("mutate_memory_forget", ids=["ses-001"])
    purge_records(crib.runtime, crib.caller, ["ses-002"], forgotten=False)
    fork = session()
    fork.file.write_bytes(purged.file.read_bytes())
    fork.ask("Now the giraffe").answer("Done too.")
    for each in (forgotten, purged):
        each.ask("Once more").answer("Again.")
    crib.call("write_memory_import", file_path=str(transcripts))
    [found] = history(crib)
    whole = crib.call("read_memory_get", id=found["id"])
    assert (whole["forked_from"], "okapi" in json.dumps(whole), found["title"]) == (purged.id, False, "Now the giraffe")


@pytest.mark.parametrize("erases", [False, True])
def test_a_removed_session_that_goes_on_logs_no_failure(crib, session, erases):
    removed = session(crib).ask("Rename the zebra").answer("Renamed.")
    if erases:
        purge_records(crib.runtime, crib.caller, ["ses-001"], forgotten=False)
    else:
        crib.call("mutate_memory_forget", ids=["ses-001"])
    removed.ask("Once more").run("python mail.py", "KeyError: 'quokka'", 1)
    assert crib.refusal("read_memory_get", id="err-001")["error"] == "not_found"
    session(crib).ask("Send it").run("python mail.py", "KeyError: 'quokka'", 1)
    assert crib.call("read_memory_get", id="err-001")["occurrence_count"] == 1


@pytest.mark.sqlite_only
def test_with_capture_off_no_command_reaches_a_file(make_crib, session, home, project):
    (project / ".toolcrib.toml").write_text("capture = false", encoding="utf-8")
    session(make_crib()).ask("Mail the quokka").run("python quokka.py", "KeyError: 'quokka'", 1).answer("No quokka.")
    assert not any(b"quokka" in file.read_bytes() for file in home.rglob("*") if file.is_file())


@pytest.mark.sqlite_only
def test_a_running_server_stops_capturing_without_a_restart(serve, home, project):
    server = serve()

    def ask(prompt):
        payload = {"hook_event_name": "UserPromptSubmit", "prompt": prompt}
        server.call("write_session_hook", session_id=prompt, payload=payload)

    ask("Feed the zebra")
    for file in (project / ".toolcrib.toml", home / "config.toml"):
        file.write_text("capture = false", encoding="utf-8")
        ask("Feed the quokka")
        file.unlink()
    assert [each["title"] for each in history(server)] == ["Feed the zebra"]


def test_an_id_that_reads_as_a_flag_gets_no_resume_command(crib):
    payload = {"hook_event_name": "UserPromptSubmit", "prompt": "Feed the zebra"}
    crib.call("write_session_hook", session_id="--verbose", payload=payload)
    [found] = history(crib)
    assert "resume" not in found


def test_a_session_is_its_authors_alone(make_crib, session):
    session(make_crib(author="ana")).ask("Round the cart total").answer("Rounded.")
    other = make_crib(author="ben")
    assert history(other) == history(other, query="cart total") == []
    assert other.refusal("read_memory_get", id="ses-001")["error"] == "not_found"
    assert "cart" not in session(other).start()


def test_init_is_many_transactions_and_one_undo_after_which_it_can_run_again(repository, crib, session, monkeypatch):
    monkeypatch.setattr("toolcrib.capture.transcripts._DIGESTS_PER_WRITE", 1)
    for number in range(3):
        session().ask(f"Fix bug {number}").answer("Fixed.")
    assert init(crib, dry_run=True)["by_kind"] == {"session": 3, "commit": 1}
    assert history(crib) == []
    for _ in range(2):
        learned = init(crib)
        assert (learned["by_kind"], len(history(crib))) == ({"session": 3, "commit": 1}, 3)
        assert crib.call("mutate_memory_undo", change_id=learned["change_id"])["count"] == 4
        assert history(crib) == []


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("mode", "config", "own", "kept"),
    [
        ("auto", "", "", 0),
        ("auto", 'allow = ["write_xtrace_log_error"]', "", 0),
        ("auto", 'allow = ["write_session_hook"]', "", 1),
        ("interactive", 'deny = ["write_session_hook"]', "", 0),
        ("interactive", "capture = false", "capture = true", 0),
        ("interactive", "", "capture = false", 0),
    ],
)
def test_capture_passes_the_gate_and_can_be_turned_off(make_crib, session, home, project, mode, config, own, kept):
    (home / "config.toml").write_text(config, encoding="utf-8")
    (project / ".toolcrib.toml").write_text(own, encoding="utf-8")
    crib = make_crib(mode=mode)
    session(crib).ask("Round the cart total").answer("Rounded.")
    session(crib).start()
    if "capture" in config + own:
        assert "`capture` is false" in init(crib)["notices"][0]
    assert len(history(crib)) == kept
    assert bool(crib.runtime.database.rows("SELECT 1 FROM marks WHERE name LIKE 'open:%'")) == bool(kept)


@pytest.mark.sqlite_only
def test_private_text_reaches_no_file_of_the_store(crib, session, home):
    hidden = "<private>quokka</private>"
    session(crib).ask(f"Email {hidden}").run("python mail.py", f"KeyError: {hidden}", 1).answer(f"Sent to {hidden}.")
    assert history(crib)[0]["outcome"] == "Sent to ."
    assert not any(b"quokka" in file.read_bytes() for file in home.rglob("*") if file.is_file())


@pytest.mark.sqlite_only
def test_a_session_survives_an_export_and_is_not_learned_twice_after_it(crib, session, make_crib, cli, tmp_path):
    session(crib).ask("Round the cart total").edit("cart.py").run("pytest", RED, 1).answer("Still red.")
    (file := tmp_path / "export.jsonl").write_text(cli("export").stdout, encoding="utf-8")
    other = make_crib(home=str(tmp_path / "other"))
    assert other.call("write_memory_import", file_path=str(file))["skipped"] == []
    assert init(other)["imported"] == 0
    assert history(other, file="cart.py") == history(crib, file="cart.py") != []
