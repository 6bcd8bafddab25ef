import json
import shutil
import sys

import pytest

from tests.support.programs import REPOSITORY, git, need
from toolcrib.clients.claude_code import hooks

FIX = "Create shop_settings.py from the template"
RUN_APP = {"command": f"{sys.executable} app.py", "description": "Run the app"}
MEND = {"command": "touch shop_settings.py", "description": "Add the settings"}


def test_a_fix_found_in_claude_code_reaches_opencode_and_auto_mode_cannot_write(desk, shop, tmp_path, make_crib):
    crib = make_crib(shop)
    desk.toolcrib("install", "claude-code", "--allow-writes")
    resolve = {"id": "err-001", "root_cause": "The settings module is not in git", "resolution": FIX}
    script = [("Bash", RUN_APP)] * 3
    script += [("Bash", MEND), ("Bash", RUN_APP), ("mcp__toolcrib__write_xtrace_resolve", resolve)]
    first = desk.claude(shop, "Get the app running", [*script, ("Bash", RUN_APP)])
    assert "passes now" not in first.shown(4)
    assert "passes now: err-001" in first.shown(5)
    assert first.shown().count("passes now") == 1
    assert crib.call("read_xtrace_search", keyword="shop_settings")["results"][0]["resolution"] == FIX

    # More often seen than ours, these fill the brief, so the fix can only arrive with the failure.
    for number in range(48):
        logged = crib.call(
            "write_xtrace_log_error", command="make", error_output=f"KeyError: 'key_{'abcdefghijkl'[number // 4]}'"
        )
        crib.call("write_xtrace_resolve", id=logged["id"], root_cause="Unset", resolution="Set it")
    crib.call("write_goal_registry_init", goal="A goal of the main worktree")
    crib.call("write_commitment_checker_add", text="Run the linter before each push")
    crib.call("write_memory_add", text="Invoices are numbered per calendar year", importance=0)
    for number in range(12):
        crib.call("write_memory_add", text=f"Filler note {'x' * number}")
    git(shop, "worktree", "add", "-q", tmp_path / "feature")
    desk.toolcrib("install", "opencode")
    second = desk.opencode(tmp_path / "feature", "How are invoices numbered?", [("bash", RUN_APP)])
    assert "Run the linter before each push" in second.shown(0)
    assert "per calendar year" in second.shown(0)
    assert [message["role"] for message in second.requests[0]["messages"]].count("system") == 1
    assert "A goal of the main worktree" not in second.shown(0)
    assert FIX not in second.shown(0)
    assert FIX in second.shown(1)
    listed = {tool["function"]["name"] for tool in second.requests[0]["tools"]}
    assert "toolcrib_read_tools_find" in listed
    assert "toolcrib_read_verifier_status" not in listed
    for skill in (REPOSITORY / "skills").iterdir():
        assert skill.name in json.dumps(second.requests[0])
        assert skill.name in json.dumps(first.requests[0])

    desk.toolcrib("install", "claude-code", "--mode", "auto")
    before = crib.call("read_xtrace_status")
    add = ("mcp__toolcrib__write_memory_add", {"text": "Zebras guard the warehouse"})
    unknown = ("Bash", {"command": "ls /no/such/folder"})
    third = desk.claude(tmp_path / "feature", "How are invoices numbered?", [("Bash", RUN_APP), unknown, add])
    assert "Run the linter before each push" in third.shown(0)
    assert "per calendar year" in third.shown(0)
    assert FIX in third.shown(1)
    assert "permission_denied" in third.shown()
    assert crib.call("read_xtrace_status") == before
    assert crib.call("read_memory_search", query="zebras")["count"] == 0
    assert [each["tool"] for each in json.loads(desk.toolcrib("approvals", "list", "--json"))] == ["write_memory_add"]


@pytest.mark.parametrize("era", [{}, {"MCP_PROTOCOL_NEGOTIATION": "legacy"}], ids=["stateless", "handshake"])
def test_an_ask_rule_reaches_claude_codes_user(desk, shop, home, make_crib, era):
    (home / "config.toml").write_text('ask = ["write_memory_add"]', encoding="utf-8")
    desk.toolcrib("install", "claude-code", "--allow-writes")
    answer = {"hookSpecificOutput": {"hookEventName": "Elicitation", "action": "accept", "content": {}}}
    once = f"test -e answered || {{ touch answered; echo '{json.dumps(answer)}'; }}"
    settings = {"hooks": {"Elicitation": [{"hooks": [{"type": "command", "command": once}]}]}}
    script = [("mcp__toolcrib__write_memory_add", {"text": text}) for text in ("Approved note", "Cancelled note")]
    model = desk.claude(shop, "Take notes", script, ("--settings", json.dumps(settings)), era)
    assert "It was not given" in model.shown()
    assert [hit["text"] for hit in make_crib(shop).call("read_memory_search", query="note")["results"]] == [
        "Approved note"
    ]


def test_the_repository_works_as_a_plugin_from_its_own_marketplace(desk, shop, tmp_path, make_crib):
    plugin = tmp_path / "plugin"
    for name in (".claude-plugin", "hooks", "skills"):
        shutil.copytree(REPOSITORY / name, plugin / name)
    shutil.copy(REPOSITORY / ".mcp.json", plugin)
    # The launcher's own set-up has its test; here it would only build the same environment again.
    (plugin / "scripts").mkdir()
    (plugin / "scripts" / "tools-mcp-server.py").write_text("import toolcrib.__main__", encoding="utf-8")
    for manifest in ("plugin.json", "marketplace.json"):
        desk.run(need("claude"), "plugin", "validate", "--strict", plugin / ".claude-plugin" / manifest)
    desk.run(need("claude"), "plugin", "marketplace", "add", plugin)
    desk.run(need("claude"), "plugin", "install", "toolcrib@toolcrib")
    crib = make_crib(shop)
    crib.call("write_goal_registry_init", goal="Ship gift cards")
    model = desk.claude(shop, "Go on", [("Bash", RUN_APP)], env={"TOOLCRIB_PYTHON": sys.executable})
    assert "Ship gift cards" in model.shown(0)
    assert "mcp__plugin_toolcrib_crib__read_memory_search" in {tool["name"] for tool in model.requests[0]["tools"]}
    assert crib.call("read_xtrace_status")["total"] == 1


def test_claude_code_asks_before_a_path_briefs_a_subagent_and_is_followed_into_a_worktree(desk, shop, make_crib):
    outside = desk.folder / "diary.txt"
    outside.write_text("Not for the agent", encoding="utf-8")
    crib = make_crib(shop)
    crib.call("write_commitment_checker_add", text="Run the linter before each push")
    desk.toolcrib("install", "claude-code")
    script = [
        ("mcp__toolcrib__read_sensory_read_file", {"file_path": str(outside)}),
        ("EnterWorktree", {"name": "cards"}),
        ("mcp__toolcrib__write_goal_registry_init", {"goal": "Ship gift cards"}),
        ("Agent", {"description": "Look", "prompt": "Look around", "run_in_background": False}),
    ]
    model = desk.claude(shop, "Work on gift cards", script, ("EnterWorktree",))
    assert "Not for the agent" not in model.shown()
    assert "Work on gift cards" not in model.shown(4)
    assert "Run the linter before each push" in model.shown(4)
    assert "Ship gift cards" in make_crib(shop / ".claude" / "worktrees" / "cards").call("read_session_brief")["brief"]
    assert "Ship gift cards" not in crib.call("read_session_brief")["brief"]


def test_the_plugins_hooks_are_the_installers():
    shipped = json.loads((REPOSITORY / "hooks" / "hooks.json").read_text(encoding="utf-8"))["hooks"]
    [start] = shipped["SessionStart"][0]["hooks"]
    assert shipped == hooks.config("plugin:toolcrib:crib", {"command": start["command"]}, start["timeout"])


def test_claude_code_gets_a_rules_receipt_and_the_notes_on_a_file_that_it_reads(desk, shop, make_crib):
    rule = "From now on, use pnpm instead of npm."
    crib = make_crib(shop)
    desk.toolcrib("install", "claude-code", "--allow-writes")
    crib.call("write_memory_add", text="Zebras guard the start of app.py", importance=0)
    for number in range(12):
        crib.call("write_memory_add", text=f"Filler note {'x' * number}")
    first = desk.claude(shop, rule, [("Read", {"file_path": str(shop / "app.py")})])
    assert "toolcrib undo chg-" in first.shown(0)
    assert "Zebras" not in first.shown(0)
    assert "Zebras" in first.shown(1)
    assert rule in crib.call("read_session_brief")["brief"].splitlines()[1]
