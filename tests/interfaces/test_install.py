import io
import json
import tomllib
from fnmatch import fnmatchcase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolcrib.clients import NAMES
from toolcrib.clients.footprint import powershell_command
from toolcrib.core.inventory import inventory
from toolcrib.interfaces.cli.main import main
from toolcrib.interfaces.installers import changes
from toolcrib.interfaces.installers.jsonc import Document
from toolcrib.interfaces.installers.wiring import check_clients

OPENCODE = """\ufeff{
\t// my models
\t"model": "a/b", /* inline */
\t"permission": "allow",
\t"mcp": {
\t\t"other": {"type": "remote", "url": "http://localhost//mcp"} // keep
\t},
}
""".replace("\n", "\r\n")
CODEX = """# my models
model = "a"

[mcp_servers.other]
command = "x" # keep

[projects."/work"]
trust_level = "trusted"
"""
SETTINGS = {
    "permissions": {"allow": ["mcp__toolcrib__read_*"]},
    "hooks": {"SessionStart": [{"hooks": [{"command": "mine"}]}]},
}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def read(path):
    return Document(path.read_bytes().decode()).get([])


@pytest.mark.parametrize("client", NAMES)
@pytest.mark.parametrize("configured", [False, True])
def test_install_previews_repeats_and_reverses_to_the_byte(user, client, configured, capsys):
    if configured:
        write(user / ".config" / "opencode" / "opencode.jsonc", OPENCODE)
        write(user / ".claude" / "settings.json", json.dumps(SETTINGS, indent=4))
        write(user / ".claude.json", '{"mcpServers":{},"numStartups":3}')
        write(user / ".codex" / "config.toml", CODEX)
        write(user / ".codex" / "hooks.json", json.dumps({"hooks": SETTINGS["hooks"]}))
        write(user / ".gemini" / "settings.json", '{\n  // mine\n  "hooks": {"AfterTool": []}\n}')
        write(user / ".copilot" / "mcp-config.json", '{"mcpServers": {"toolcrib": {"tools": ["read_memory_get"]}}}')
        write(user / ".cursor" / "hooks.json", '{"version": 1, "hooks": {"stop": [{"command": "mine"}]}}')
    before = files(user)
    assert main(["install", client, "--dry-run"]) == 0
    assert '"serve"' in capsys.readouterr().out
    assert files(user) == before
    assert main(["install", client]) == 0
    installed = files(user)
    assert main(["install", client]) == 0
    assert files(user) == installed != before
    assert main(["install", client, "--mode", "auto"]) == main(["uninstall", client]) == 0
    assert files(user) == before


def test_a_new_mode_replaces_the_old_and_the_users_later_edits_stay(user):
    main(["install", "claude-code", "--mode", "permissive"])
    settings_path, servers_path = user / ".claude" / "settings.json", user / ".claude.json"
    settings, servers = read(settings_path), read(servers_path)
    settings["hooks"]["SessionStart"][0]["hooks"][0]["timeout"] = 99
    settings["permissions"]["allow"].append("Bash(ls)")
    servers["mcpServers"]["toolcrib"]["env"] = {"TOOLCRIB_AUTHOR": "me"}
    write(settings_path, json.dumps(settings))
    write(servers_path, json.dumps(servers))

    main(["install", "claude-code", "--mode", "auto"])
    [start] = read(settings_path)["hooks"]["SessionStart"]
    assert start["hooks"][0]["args"][-4:] == ["hook", "claude-code", "--mode", "auto"]
    assert read(settings_path)["permissions"]["ask"] == ["mcp__toolcrib__mutate_*"]
    server = read(servers_path)["mcpServers"]["toolcrib"]
    assert (server["args"][-2:], server["env"]) == (["--mode", "auto"], {"TOOLCRIB_AUTHOR": "me"})
    main(["uninstall", "claude-code"])
    assert read(settings_path) == {"permissions": {"allow": ["Bash(ls)"]}}
    assert not servers_path.exists()


def test_skills_stay_while_a_client_needs_them_and_the_users_own_are_never_touched(user):
    own = write(user / ".claude" / "skills" / "skill-router" / "SKILL.md", "mine")
    for words in (["install", "claude-code"], ["install", "opencode"], ["uninstall", "claude-code"]):
        main(words)
    assert len(files(user / ".claude" / "skills")) == 6
    main(["uninstall", "opencode"])
    assert files(user) == {own: b"mine"}


@pytest.mark.parametrize(
    ("text", "named"), [('{\n"a": 1\n"b": 2}', "line 3"), ('{"hooks": []}', "'hooks'"), ("[]", "line 1")]
)
def test_a_broken_config_stops_the_whole_install(user, capsys, text, named):
    write(user / ".claude" / "settings.json", text)
    before = files(user)
    assert main(["install", "claude-code"]) == 1
    assert named in capsys.readouterr().err
    assert files(user) == before


json_values = st.recursive(
    st.none() | st.integers() | st.text('a"/*\\,}é'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab/", max_size=2), inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(st.text("ab", max_size=2), json_values), json_values, st.sampled_from([None, 2]), st.booleans())
def test_an_edit_changes_one_key_and_deleting_it_restores_the_text(content, value, indent, commented):
    text = json.dumps(content, indent=indent).replace("\n", " // note\n" if commented else "\n")
    document = Document(text)
    document.put(["new"], value)
    assert document.get([]) == content | {"new": value}
    document.delete(["new"])
    assert document.text == text
    for key in content:
        document.delete([key])
    assert document.get([]) == {}


def test_a_damaged_receipt_is_named_and_without_it_no_hook_is_doubled(user, capsys):
    receipt, settings = user / ".claude" / "toolcrib-install.json", user / ".claude" / "settings.json"
    assert main(["install", "claude-code"]) == 0
    write(receipt, '{"configs": 5}')
    assert main(["install", "claude-code"]) == 1
    assert "damaged" in capsys.readouterr().err
    receipt.unlink()
    assert main(["install", "claude-code", "--mode", "auto"]) == 0
    assert len(read(settings)["hooks"]["SessionStart"]) == 1
    assert main(["uninstall", "claude-code"]) == 0
    assert not any(read(settings)["hooks"].values())


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CODEX.replace("\n", "\r\n"),
        CODEX.rstrip(),
        CODEX + '\n[mcp_servers.later]\ncommand = "y"\n\n\n',
        '[mcp_servers.toolcrib]\ncommand = "/old/toolcrib"\nargs = ["--compact"]\n\n[tui]\nanimations = false\n',
        'mcp_servers = {other = {command = "x"}}\n',
        "[mcp_servers]\n",
    ],
)
def test_codexs_config_is_edited_however_it_is_laid_out(user, text):
    config = write(user / ".codex" / "config.toml", text)
    before = tomllib.loads(text.lstrip("\ufeff"))
    assert main(["install", "codex"]) == 0
    after = tomllib.loads(config.read_text(encoding="utf-8-sig"))
    assert "TOOLCRIB_HOME" in after["mcp_servers"].pop("toolcrib")["env_vars"]
    before["mcp_servers"].pop("toolcrib", None)
    assert after == before
    assert main(["uninstall", "codex"]) == 0
    assert config.read_bytes().decode() == text


def test_a_layout_whose_meaning_an_edit_would_change_is_left_alone(user, capsys):
    config = write(user / ".codex" / "config.toml", 'mcp_servers.other.command = "x"\nmodel = "a"\n')
    before = files(user)
    assert main(["install", "codex"]) == 1
    assert f"Can't edit {config}" in capsys.readouterr().err
    assert files(user) == before


def unasked(user, client):
    """The tools that the installed rules let run."""
    if client == "codex":
        server = tomllib.loads((user / ".codex" / "config.toml").read_text("utf-8"))["mcp_servers"]["toolcrib"]
        assert server["default_tools_approval_mode"] == "prompt"
        return set(server["tools"])
    if client == "gemini":
        policy = tomllib.loads((user / ".gemini" / "policies" / "toolcrib.toml").read_text("utf-8"))
        return {rule["toolName"] for rule in policy["rule"]}
    if client == "opencode":
        rules = read(user / ".config" / "opencode" / "opencode.json")["permission"]
        listed = [name for name, spec in inventory().items() if spec.is_listed(compact=True) and not spec.compat]
        verdicts = {name: [rules[glob] for glob in rules if fnmatchcase(f"toolcrib_{name}", glob)] for name in listed}
        return {name for name in listed if ["allow", *verdicts[name]][-1] == "allow"}
    rules = read(user / ".claude" / "settings.json")["permissions"]["allow"]
    return {name for name in inventory() if any(fnmatchcase(f"mcp__toolcrib__{name}", glob) for glob in rules)}


@pytest.mark.parametrize("client", ["claude-code", "opencode", "codex", "gemini"])
def test_an_agent_may_keep_memories_but_reach_no_file_or_page_unasked(user, client):
    main(["install", client])
    allowed = unasked(user, client)
    assert {"read_memory_search", "write_memory_add", "write_xtrace_resolve"} <= allowed
    for name in allowed:
        assert not name.startswith(("mutate_", "write_verifier", "read_sensory_search")), name
        assert not name.endswith("_tools_call")
        assert not {"file_path", "path", "url", "feed_url"} & inventory()[name].schema["properties"].keys(), name
    main(["install", client, "--allow-writes"])
    assert {name.partition("_")[0] for name in unasked(user, client) - allowed} == {"write"}


def test_no_rule_overrides_one_that_the_user_gave_opencode(user):
    config = write(user / ".config" / "opencode" / "opencode.json", '{"permission": {"toolcrib_write_*": "deny"}}')
    main(["install", "opencode", "--allow-writes"])
    assert [rule for glob, rule in read(config)["permission"].items() if "write" in glob] == ["deny"]


def test_installing_again_keeps_the_limits_and_repeats_no_grant(user, capsys):
    def arguments():
        return read(user / ".claude.json")["mcpServers"]["toolcrib"]["args"]

    main(["install", "claude-code", "--mode", "auto", "--modules", "memory,Trace"])
    main(["install", "claude-code"])
    assert arguments()[-4:] == ["--modules", "memory,trace", "--mode", "auto"]
    assert "mcp_tool" not in str(read(user / ".claude" / "settings.json"))  # that server would not answer hooks
    main(["install", "claude-code", "--mode", "permissive", "--modules", "all", "--allow-writes"])
    main(["install", "claude-code"])
    assert arguments()[-1] == "serve"
    assert "had --mode permissive --allow-writes" in capsys.readouterr().out
    assert main(["install", "claude-code", "--modules", "memroy"]) == 1


def test_without_a_name_each_client_that_is_found_is_offered(user, monkeypatch, capsys):
    monkeypatch.setenv("PATH", "")
    assert main(["install"]) == 1
    assert "No client was found" in capsys.readouterr().err
    (user / ".codex").mkdir()
    before = {write(user / folder / "notes", ""): b"" for folder in (".cursor", ".claude/skills")}
    monkeypatch.setattr("sys.stdin", io.StringIO("n\ny\n"))
    assert main(["install"]) == 0
    assert "toolcrib init" in capsys.readouterr().out
    assert [path.parent.name for path in user.glob("*/toolcrib-install.json")] == [".cursor"]
    assert main(["install", "--yes"]) == 0
    assert len(list(user.glob("*/toolcrib-install.json"))) == 2
    assert main(["uninstall", "--yes"]) == 0
    assert files(user) == before


@pytest.mark.parametrize("step", ["install", "uninstall"])
def test_a_read_only_config_stops_all_of_it(user, capsys, step):
    settings = write(user / ".claude" / "settings.json", "{}")
    if step == "uninstall":
        main(["install", "claude-code"])
    settings.chmod(0o444)
    before = files(user)
    assert main([step, "claude-code"]) == 1
    assert "settings.json is read-only" in capsys.readouterr().err
    assert files(user) == before


@pytest.mark.parametrize("failing", [1, 4, 8])
def test_a_write_that_fails_midway_is_rolled_back(user, monkeypatch, capsys, failing):
    write(user / ".claude.json", '{"numStartups": 3}')
    before, real, turns = files(user), changes.tempfile.mkstemp, iter(range(100))

    def mkstemp(**options):
        if next(turns) == failing:
            raise OSError(28, "No space left on device")
        return real(**options)

    monkeypatch.setattr(changes.tempfile, "mkstemp", mkstemp)
    assert main(["install", "claude-code"]) == 1
    assert "No space left on device. Nothing was changed." in capsys.readouterr().err
    assert files(user) == before


def test_uninstall_takes_out_a_server_that_has_no_receipt(user):
    servers = write(user / ".claude.json", '{"mcpServers": {"toolcrib": {"command": "toolcrib"}, "other": {}}}')
    assert main(["uninstall", "claude-code"]) == 0
    assert read(servers) == {"mcpServers": {"other": {}}}


def test_doctor_tells_sound_wiring_from_stale_broken_and_untrusted(user, monkeypatch):
    monkeypatch.setenv("PATH", "")
    for client in NAMES:
        main(["install", client, "--mode", "auto"])
    hooks = read(path := user / ".claude" / "settings.json")
    hooks["hooks"]["Stop"].append({"hooks": [{"command": "mine"}]})
    write(path, json.dumps(hooks))
    assert [verdict for verdict, _ in check_clients()] == ["ok", "ok", "ok", "warning", "ok", "ok", "ok"]

    write(path, json.dumps(hooks | {"disableAllHooks": True}))
    (user / ".copilot" / "hooks" / "toolcrib.json").unlink()
    write(user / ".gemini" / "settings.json", "{")
    servers = read(path := user / ".cursor" / "mcp.json")
    servers["mcpServers"]["toolcrib"]["command"] = str(user / "moved" / "toolcrib")
    write(path, json.dumps(servers))
    found = "\n".join(f"{verdict} {finding}" for verdict, finding in check_clients())
    assert "warning Claude Code: No hook runs" in found
    assert "warning Codex: Codex skips toolcrib's hooks" in found
    assert "FAILED Gemini CLI: Can't edit" in found
    assert "outdated Copilot CLI" in found
    assert "which is gone. Run: toolcrib install cursor --mode auto" in found


def test_a_path_with_a_space_or_a_quote_runs_under_powershell():
    assert powershell_command([r"C:\bin\toolcrib.exe", "hook"]) == r"C:\bin\toolcrib.exe hook"
    assert powershell_command([r"C:\Ann O'Neil\$x.exe", "hook"]) == r"& 'C:\Ann O''Neil\$x.exe' hook"
