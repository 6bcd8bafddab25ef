"""A hook command that hands its event to a running server."""

import io
import json
import os
import signal
import sys
from multiprocessing.connection import Client
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.recall.helpers import eventually
from tests.support.hooks import failure, occurrences, prompt, told
from tests.support.programs import REPOSITORY, git, make_repository, run
from toolcrib.interfaces.cli.main import main
from toolcrib.interfaces.relay import answering, channel, client
from toolcrib.interfaces.relay.listener import Relay

FACT = "Invoices are numbered per calendar year"
QUESTION = "How are invoices numbered per calendar year?"
posix_only = pytest.mark.skipif(os.name == "nt", reason="about Unix sockets and signals")


@pytest.fixture
def server(crib):
    crib.runtime.shared(Relay)
    return crib


@pytest.fixture
def handed_over(monkeypatch):
    """Whether a server took the event. This process is both sides, so only the command's words set them apart."""

    def hand_over(event, *flags, **variables):
        with monkeypatch.context() as patch:
            patch.setattr(client, "_GREETING_S", 30)
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(event).encode()), "utf-8"))
            sent = client.pack
            extra = [f"{name}={value}" for name, value in variables.items()]
            patch.setattr(client, "pack", lambda fields, body: sent([*fields, *extra], body))
            return client.Attempt().hand_over(["claude-code", *flags])

    return hand_over


def own_files():
    return sorted(Path(channel.private_folder()).glob(f"{channel.note_prefix()}*"))


def imports_of(*command, event):
    finished = run(sys.executable, "-X", "importtime", *command, "hook", "claude-code", stdin=json.dumps(event))
    return finished.stdout, {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}


@pytest.mark.parametrize("command", [("-m", "toolcrib"), (REPOSITORY / "scripts" / "tools-mcp-server.py",)])
def test_a_relayed_hook_answers_and_imports_next_to_nothing(server, project, command):
    server.call("write_memory_add", text=FACT)
    output, imported = imports_of(*command, event=prompt(project, QUESTION))
    assert FACT in told(output)
    assert imported.isdisjoint({"argparse", "json", "typing", "pathlib", "socket", "toolcrib.core.settings"})


def test_the_hook_s_own_settings_govern(server, handed_over, project):
    assert handed_over(failure(project), "--mode", "auto")
    assert handed_over(failure(project), TOOLCRIB_MODE="auto")
    (project / ".toolcrib.toml").write_text('mode = "auto"', encoding="utf-8")
    assert handed_over(failure(project))
    assert occurrences(server) == []


def test_a_server_in_auto_mode_does_not_tighten_a_hook(make_crib, handed_over, project):
    (strict := make_crib(mode="auto")).runtime.shared(Relay)
    assert (handed_over(failure(project)), occurrences(strict)) == (True, [1])


def test_a_server_leaves_what_is_not_its_own(server, handed_over, project, tmp_path):
    assert not handed_over(failure(tmp_path))
    assert not handed_over(failure(project), "--project", "another")
    assert not handed_over(failure(project), "--mode", "careless")
    assert not handed_over(failure(project), TOOLCRIB_STORE=tmp_path / "other.db")
    assert not handed_over(failure(project), TOOLCRIB_EMBEDDER="another/model")
    assert occurrences(server) == []


def test_an_offline_server_makes_no_request_for_a_laptops_hook(make_crib, handed_over, project, monkeypatch):
    monkeypatch.setattr("toolcrib.server.team.link._connection", pytest.fail)
    make_crib(server=(url := "https://crib.invalid"), offline=True).runtime.shared(Relay)
    assert not handed_over(failure(project), "--server", url)
    assert handed_over(failure(project), "--server", url, "--offline")


@posix_only
def test_a_server_leaves_a_new_repository_in_its_own_ones_folder(make_crib, handed_over, tmp_path):
    make_crib(folder := make_repository(tmp_path / "proj")).runtime.shared(Relay)
    assert handed_over(prompt(folder, QUESTION))
    folder.rename(tmp_path / "archive")
    assert not handed_over(prompt(make_repository(folder), QUESTION))


def test_of_several_servers_the_project_s_own_answers_for_any_worktree(make_crib, handed_over, tmp_path):
    cribs = [make_crib(make_repository(tmp_path / name)) for name in ("one", "two")]
    for crib in (*cribs, make_crib(tmp_path / "two")):
        crib.runtime.shared(Relay)
    git(tmp_path / "two", "worktree", "add", "-q", tmp_path / "branch")
    assert handed_over(failure(tmp_path / "branch"))
    assert [crib.call("read_xtrace_search", keyword="cents")["results"] != [] for crib in cribs] == [False, True]
    assert occurrences(cribs[1]) == [1]


def test_a_server_of_another_version_is_not_asked(server, handed_over, project, monkeypatch):
    monkeypatch.setattr(channel, "__version__", "99")
    assert not handed_over(failure(project))


def test_an_event_is_written_once_when_the_server_dies_before_it_answers(server, project, monkeypatch):
    answer = answering.answer
    monkeypatch.setattr(answering, "answer", lambda *given: answer(*given) and None)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(failure(project)).encode()), "utf-8"))
    monkeypatch.setattr(client, "_GREETING_S", 30)
    assert (main(["hook", "claude-code"]), occurrences(server)) == (0, [1])
    assert len(server.runtime.database.rows("SELECT 1 FROM audit WHERE tool = 'write_session_hook'")) == 2


def test_the_line_that_windows_uses_speaks_to_the_server(server, handed_over, project, monkeypatch):
    monkeypatch.setattr(client, "_connect", Client)
    assert (handed_over(failure(project)), occurrences(server)) == (True, [1])


@posix_only
def test_only_the_owner_can_open_the_channel(server, tmp_path, monkeypatch):
    note, socket = own_files()
    assert [path.stat().st_mode & 0o077 for path in (note.parent, note, socket)] == [0, 0, 0]
    assert len(str(socket)) < 100
    with Client(str(socket)) as line, pytest.raises(EOFError):
        line.send_bytes(b"not the password")
        line.recv_bytes()
    monkeypatch.setattr(channel, "_SHARED_FOLDER", str(tmp_path))
    (tmp_path / note.parent.name).mkdir(mode=0o755)
    with pytest.raises(PermissionError):
        channel.private_folder(create=True)


def test_a_server_puts_its_note_back_and_takes_it_along(server, handed_over, project):
    for path in own_files():
        path.unlink()
    eventually(lambda: handed_over(failure(project)))
    server.runtime.close()
    assert own_files() == []


@posix_only
def test_a_stopped_or_killed_server_costs_only_the_speed(serve, cli, crib, project):
    (running := serve()).tools()
    assert "toolcrib.core.settings" not in imports_of("-m", "toolcrib", event=failure(project))[1]
    running.process.send_signal(signal.SIGSTOP)
    assert cli("hook", "claude-code", stdin=json.dumps(failure(project))).stderr == ""
    running.process.send_signal(signal.SIGCONT)
    running.tools()
    running.process.kill()
    running.process.wait()
    assert cli("hook", "claude-code", stdin=json.dumps(failure(project))).stderr == ""
    assert occurrences(crib) == [3]
    crib.runtime.shared(Relay)
    assert [path for path in own_files() if f"-{running.process.pid}-" in path.name] == []


@given(st.lists(st.text(st.characters(exclude_characters="\0"))), st.binary())
def test_a_message_arrives_as_it_was_sent(fields, body):
    assert channel.unpack(channel.pack(fields, body)) == (fields, body)
