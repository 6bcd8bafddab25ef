"""The configs and hooks that a release's installer wrote keep working, and can be taken out again."""

import hashlib
import json
import os
import re
import shlex
import sysconfig
from functools import reduce
from pathlib import Path

import pytest

from tests.release.scenario import FAILURE
from tests.release.surface import CLIENT_VARIABLES, CLIENTS
from tests.support.programs import run
from toolcrib.interfaces.cli.main import main
from toolcrib.interfaces.installers.wiring import check_clients

PROGRAM = Path(sysconfig.get_path("scripts"), "toolcrib")
PLUGIN = ".config/opencode/plugins/toolcrib.js"
SHELL = {"tool_name": "Bash", "tool_input": {"command": "python app.py"}, "duration_ms": 40}
NEW_FAILURE = "Exit code 1\nKeyError: 'basket_total'"
# Each event, with what the agent must be told.
EVENTS = [
    ({"hook_event_name": "SessionStart"}, "Ship the checkout page"),
    ({"hook_event_name": "UserPromptSubmit", "prompt": "Is the staging database reset every night?"}, "staging"),
    ({"hook_event_name": "PostToolUseFailure", "error": f"Exit code 1\n{FAILURE}"} | SHELL, "Import yaml instead"),
    ({"hook_event_name": "PostToolUseFailure", "error": NEW_FAILURE} | SHELL, ""),
    ({"hook_event_name": "PostToolUse"} | SHELL, ""),
]


@pytest.fixture
def user(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith((*CLIENT_VARIABLES, "CODEX", "GEMINI", "COPILOT"))]:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    return tmp_path


@pytest.fixture
def installed(pinned, user):
    """The files of a user who installed the release in both clients."""
    files = pinned("install", home=user, program=PROGRAM)["after"]
    # The plugin names the program, so its digest in the receipt is this machine's too.
    receipt = json.loads(files[name := ".config/opencode/toolcrib-install.json"])
    receipt["files"][(user / PLUGIN).as_posix()] = hashlib.sha256(files[PLUGIN].encode()).hexdigest()
    files[name] = json.dumps(receipt)
    for name, text in files.items():
        (user / name).parent.mkdir(parents=True, exist_ok=True)
        (user / name).write_bytes(text.encode())
    return files


def files_in(folder):
    return {p.relative_to(folder).as_posix(): p.read_text("utf-8") for p in folder.rglob("*") if p.is_file()}


def filled(template, event):
    """As Claude Code fills a hook's input: every value is a string, and one that is absent is empty."""
    value = reduce(lambda inner, key: inner.get(key, ""), template[2:-1].split("."), event)
    return value if isinstance(value, str) else json.dumps(value)


def event_in(project, fields):
    """Each kind of event has its own session, since a session is told nothing twice."""
    return {"session_id": fields["hook_event_name"], "cwd": str(project)} | fields


def told(output):
    reply = json.loads(output or "{}")
    return reply["hookSpecificOutput"]["additionalContext"] if reply else ""


def run_hook(command, event, project):
    done = run(*command, stdin=json.dumps(event), cwd=project)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_claude_codes_hooks_are_answered(installed, old_store, serve, project):
    entry = json.loads(installed[".claude.json"])["mcpServers"]["toolcrib"]
    server = serve(*entry["args"], command=[entry["command"]])
    hooks = json.loads(installed[".claude/settings.json"])["hooks"]
    for fields, expected in EVENTS:
        event, context = event_in(project, fields), ""
        for hook in hooks[event["hook_event_name"]][0]["hooks"]:
            if hook["type"] == "command":
                context += told(run_hook(shlex.split(hook["command"]), event, project))
            else:
                reply = server.call(hook["tool"], **{key: filled(each, event) for key, each in hook["input"].items()})
                context += reply.get("hookSpecificOutput", {}).get("additionalContext", "")
        assert expected in context
    assert "KeyError: 'basket_total'" in server.reply("read_xtrace_search", {"keyword": "basket_total"}).text


def test_opencodes_plugin_is_answered(installed, old_store, serve, project):
    command = json.loads(re.search(r"const COMMAND = (.*)", installed[PLUGIN])[1])
    for fields, expected in EVENTS:
        assert expected in told(run_hook(command, event_in(project, fields), project))
    config = json.loads(installed[".config/opencode/opencode.jsonc"].replace("// mine", ""))
    server = serve(command=config["mcp"]["toolcrib"]["command"])
    assert "KeyError: 'basket_total'" in server.reply("read_xtrace_search", {"keyword": "basket_total"}).text


@pytest.mark.parametrize("steps", [["uninstall"], ["install", "uninstall"]], ids=["directly", "after an upgrade"])
def test_uninstall_leaves_the_users_own_files(installed, pinned, user, cli, steps):
    for step in steps:
        for client in CLIENTS:
            done = cli(step, client)
            assert done.returncode == 0, done.stderr
    assert files_in(user) == pinned("install")["before"]


def test_doctor_sees_that_it_is_out_of_date_and_install_upgrades_it(installed, user):
    def verdicts():
        return [verdict for verdict, _ in check_clients() if verdict != "missing"]

    assert verdicts().count("outdated") == len(CLIENTS)
    for client in CLIENTS:
        assert main(["install", client]) == 0
    assert verdicts() == ["ok"] * len(CLIENTS)
    settings = json.loads((user / ".claude" / "settings.json").read_bytes())
    assert "mcp__toolcrib__read_*" not in settings["permissions"]["allow"]
    assert {"Stop", "SubagentStart", "SessionEnd"} <= settings["hooks"].keys()
    assert len(settings["hooks"]["UserPromptSubmit"]) == 1
