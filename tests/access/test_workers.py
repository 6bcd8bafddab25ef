import os
import subprocess
import sys
import threading
import time

import psutil
import pytest

from toolcrib.access import workers
from toolcrib.context import Control
from toolcrib.core.errors import ToolError
from toolcrib.server.dispatch import dispatch


class Call:
    def __init__(self):
        self.notices = []
        self.cancelled = threading.Event()

    def notice(self, text):
        self.notices.append(text)

    def progress(self, *_, **__):
        pass

    def check_cancelled(self):
        if self.cancelled.is_set():
            raise ToolError("timeout", "The call was cancelled.")


def run(name, *arguments, call=None):
    return workers.isolated(call or Call(), f"tests.support.parsers:{name}", *arguments)


def refusal(name, *arguments, call=None):
    with pytest.raises(ToolError) as raised:
        run(name, *arguments, call=call)
    return raised.value


def ends(pid):
    for _ in range(400):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


@pytest.fixture(autouse=True)
def _fresh_worker():
    workers.end_all()


def test_a_worker_stays_warm_and_has_no_keys_or_store(monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "x")
    first = run("facts", call=(call := Call()))
    problem = refusal("refuse")
    assert (problem.code, problem.message, problem.details) == ("unsupported", "Not that.", {"page": 3})
    assert first["pid"] == run("facts")["pid"] != os.getpid()
    assert (call.notices, first["has_store"], "SOME_API_KEY" in first["variables"]) == (["noted"], False, False)


def test_a_worker_imports_nothing_from_the_project(monkeypatch, tmp_path):
    (tmp_path / "pickle.py").write_text("raise SystemExit(3)", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    assert run("facts")["pid"]


def test_a_slow_parser_is_killed(monkeypatch):
    pid = run("facts")["pid"]
    monkeypatch.setattr(workers, "PARSER_SECONDS", 0.3)
    assert refusal("spin").code == "timeout"
    assert ends(pid)


def test_a_cancelled_parser_is_killed_and_blocks_no_other():
    call, problems = Call(), []
    (thread := threading.Thread(target=lambda: problems.append(refusal("spin", call=call)))).start()
    while not call.notices:
        time.sleep(0.02)
    assert run("facts")["pid"] != int(call.notices[0])
    call.cancelled.set()
    thread.join()
    assert "cancelled" in problems[0].message
    assert ends(int(call.notices[0]))


def test_a_greedy_parser_is_killed(monkeypatch):
    monkeypatch.setattr(workers, "PARSER_BYTES", 80_000_000)
    problem = refusal("grow", 100, 60)
    assert (problem.code, "80 MB" in problem.message) == ("too_large", True)


def test_a_grown_or_idle_worker_is_retired(monkeypatch):
    assert ends(run("grow", 260, 0))
    monkeypatch.setattr(workers, "IDLE_SECONDS", 0.1)
    assert ends(run("facts")["pid"])


def test_a_crash_costs_one_call():
    assert "exit status 70" in refusal("crash").message
    psutil.Process(pid := run("facts")["pid"]).kill()
    assert ends(pid)
    time.sleep(0.1)  # a process shows as ended a moment before its last thread has
    assert run("facts")["pid"] != pid


def test_only_plain_data_comes_back():
    with pytest.raises(RuntimeError, match="not plain data"):
        run("give_an_object")


def test_a_missing_library_names_its_extra():
    with pytest.raises(ToolError, match=r"toolcrib\[sensory\]"):
        workers.isolated(Call(), "toolcrib.modules.sensory.absent:parse")


@pytest.mark.slow
@pytest.mark.parametrize("parser", ["facts", "spin"])
def test_no_worker_outlives_a_killed_server(parser):
    script = f"""
import sys, types
from toolcrib.access.workers import isolated
nothing = lambda *_, **__: None
call = types.SimpleNamespace(notice=lambda text: print(flush=True), progress=nothing, check_cancelled=nothing)
isolated(call, "tests.support.parsers:{parser}")
sys.stdin.read()
"""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
    ) as server:
        server.stdout.readline()
        children = psutil.Process(server.pid).children(recursive=True)
        server.kill()
    assert children
    assert all(ends(child.pid) for child in children)


def test_a_cancelled_tool_stops_its_parser(crib):
    control = Control()
    threading.Timer(0.05, control.cancelled.set).start()
    arguments = {"html_content": "<p>word</p>" * 500_000, "mode": "markdown"}
    assert dispatch(crib.runtime, "read_sensory_extract_html", arguments, crib.caller, control).error == "timeout"
