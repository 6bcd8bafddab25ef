from dataclasses import replace

import pytest

from toolcrib import can_call_tool
from toolcrib.core.settings import load_settings
from toolcrib.server.dispatch import dispatch

WARNING = "⚠️ Tool 'write_memory_add' has write permission — confirm this action is intended."


def configure(folder, text, name="config.toml"):
    (folder / name).write_bytes(text.encode())


@pytest.mark.parametrize(
    ("context", "name", "allowed"),
    [
        ({"mode": "auto"}, "read_memory_search", True),
        ({"mode": "auto"}, "mutate_memory_undo", False),
        ({"mode": "permissive"}, "read_no_such_tool", False),
        ({"mode": "relaxed"}, "read_memory_search", False),
        ({"mode": "auto", "allow": ["write_xtrace_*"]}, "write_xtrace_resolve", True),
        ({"mode": "auto", "allow": ["write_xtrace_*"]}, "write_memory_add", False),
        ({"mode": "auto", "allow": ["write_xtrace_log_error"]}, "write_session_hook", True),
        ({"mode": "interactive", "allow": ["*"], "deny": "read_memory_*"}, "read_memory_get", False),
        ({"mode": "interactive", "deny": ["mutate_*"]}, "memory_forget", False),
        ({"mode": "interactive", "ask": ["write_*"]}, "write_memory_add", False),
        ({"mode": "permissive", "deny": ["*"]}, "write_memory_add", True),
    ],
)
def test_can_call_tool(context, name, allowed):
    assert can_call_tool(name, context)[0] is allowed


def test_only_interactive_mode_warns(make_crib):
    assert can_call_tool("write_memory_add") == (True, WARNING)
    assert make_crib(mode="interactive").call("write_memory_add", text="a")["warning"] == WARNING
    assert "warning" not in make_crib(mode="interactive").call("read_memory_status")
    assert "warning" not in make_crib().call("write_memory_add", text="b")


def test_the_flag_beats_the_environment_which_beats_the_config(home, monkeypatch):
    configure(home, '\ufeff\r\nMode = "Auto"\r\nallow-host = "db:5432"\r\n')
    assert (load_settings().mode, load_settings().allow_host) == ("auto", ("db:5432",))
    monkeypatch.setenv("TOOLCRIB_MODE", "interactive")
    assert load_settings().mode == "interactive"
    assert load_settings({"permissive": True}).mode == "permissive"


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("mode = auto", "line 1"),
        ('mode = "atuo"', "atuo"),
        ('denny = ["*"]', "'deny'"),
        ("deny = 3", "list"),
        ('deny = ["mutate_memory_froget"]', "'mutate_memory_forget'"),
    ],
)
def test_a_damaged_config_stops_the_server_and_names_the_cause(home, cli, text, named):
    configure(home, text)
    finished = cli("serve")
    assert finished.returncode == 1
    assert named in finished.stderr
    assert "config.toml" in finished.stderr
    assert (home / "config.toml").read_text(encoding="utf-8") == text


def test_a_project_can_only_tighten(project, make_crib, capsys):
    configure(project, 'mode = "permissive"\nallow = ["*"]\nask = ["write_*"]\nallow_path = ["/"]', ".toolcrib.toml")
    auto = make_crib(mode="auto")
    assert "proposal_id" in auto.refusal("write_memory_add", text="a")
    assert auto.runtime.settings.allow_path == ()
    assert "ignored allow, allow_path" in capsys.readouterr().err
    configure(project, 'mode = "auto"\ndeny = ["read_memory_status"]', ".toolcrib.toml")
    tightened = make_crib(mode="permissive")
    assert tightened.refusal("write_memory_add", text="a")["error"] == "permission_denied"
    assert tightened.refusal("read_memory_status")["error"] == "permission_denied"


def test_an_ask_rule_refuses_when_nobody_can_be_asked(make_crib):
    refusal = make_crib(mode="interactive", ask=["write_memory_*"]).refusal("write_memory_add", text="a")
    assert refusal["error"] == "permission_denied"


def test_an_ask_rule_opens_nothing_to_a_token_in_auto_mode(make_crib):
    crib = make_crib(mode="interactive", ask=["mutate_*"])

    def error_in(mode):
        holder = replace(crib.caller, mode=mode, remote=True)
        return dispatch(crib.runtime, "mutate_memory_consolidate", {}, holder, ask=lambda *_: True).error

    assert (error_in("interactive"), error_in("auto")) == (None, "permission_denied")


def test_no_rule_takes_the_brake_from_a_person(home, cli, make_crib):
    configure(home, 'deny = ["write_*"]')
    assert cli("halt", "read_memory_*").returncode == 0
    assert make_crib().refusal("read_memory_status")["error"] == "halted"
    assert cli("release", "read_memory_*").returncode == 0
