"""Codex, Gemini CLI and Copilot CLI, which run every hook as a command."""

import shlex
import sys

from tests.clients.samples import told
from toolcrib.clients import transcripts_at

RUN_APP = f"{shlex.quote(sys.executable)} app.py"
CURE = f"PYTHONPATH=lib {RUN_APP}"
FIX = "Create shop_settings.py from the template"


def test_what_one_client_learns_reaches_the_next(desk, shop, make_crib):
    crib = make_crib(shop)
    crib.call("write_commitment_checker_add", text="Run the linter before each push")
    (shop / "lib").mkdir()
    (shop / "lib" / "shop_settings.py").touch()
    outside = desk.folder / "diary.txt"
    outside.write_text("Not for the agent", encoding="utf-8")
    read_outside = {"name": "read_sensory_read_file", "arguments": {"file_path": str(outside)}}

    assert "until you trust them" in desk.toolcrib("install", "codex")
    desk.trust_codex_hooks(shop)
    assert "until you trust them" not in desk.toolcrib("install", "codex")
    resolve = {"id": "err-001", "root_cause": "The settings module is not in git", "resolution": FIX}
    script = [
        ("exec_command", {"cmd": RUN_APP}),
        ("exec_command", {"cmd": CURE}),
        ("mcp__toolcrib.write_xtrace_resolve", resolve),
        ("apply_patch", "*** Begin Patch\n*** Add File: notes.md\n+To do\n*** End Patch\n"),
    ]
    codex = desk.codex(shop, "Get the app running", script, ("-c", "mcp_servers.toolcrib.required=true"))
    assert codex.shown(0).count("Run the linter before each push") == 1
    assert crib.call("read_xtrace_search", keyword="shop_settings")["results"][0]["resolution"] == FIX

    desk.toolcrib("install", "gemini")
    script = [
        ("run_shell_command", {"command": RUN_APP}),
        ("mcp_toolcrib_write_memory_add", {"text": "Invoices are numbered per calendar year"}),
    ]
    gemini = desk.gemini(shop, "Find out why checkout fails", script, ("--allowed-tools", "run_shell_command"))
    assert "Get the app running" in gemini.shown(0)
    assert gemini.shown(1).count(FIX) == gemini.shown(0).count(FIX) + 1
    assert f"Try: {CURE}" in gemini.shown(1)

    desk.toolcrib("install", "copilot")
    script = [
        ("bash", {"command": RUN_APP, "description": "Run"}),
        ("toolcrib-read_tools_call", read_outside),
        ("toolcrib-write_memory_add", {"text": "Zebras guard the warehouse"}),
    ]
    allowed = ("--allow-tool", "shell", "--allow-tool", "toolcrib(write_memory_add)", "--allow-all-paths")
    copilot = desk.copilot(shop, "How are invoices numbered?", script, allowed)
    assert "Find out why checkout fails" in copilot.shown(0)
    assert "per calendar year" in copilot.shown(0)
    assert copilot.shown(1).count(FIX) == copilot.shown(0).count(FIX) + 1
    assert f"Try: {CURE}" in copilot.shown(1)
    assert crib.call("read_memory_search", query="zebras")["count"] == 1
    assert "Not for the agent" not in copilot.shown()

    sessions = {each["client"]: each for each in crib.call("read_session_history")["results"]}
    assert (len(sessions), sessions["codex"]["files"]) == (3, ["notes.md"])
    for client in sessions:
        [transcript] = transcripts_at(desk.folder / f".{client}")
        prompt, (_, (command, _, code), _), *_, reply = told(reading := transcript.read())
        assert (prompt[1], command, code, reply[1]) == (sessions[client]["title"], RUN_APP, 1, "Done.")
        assert (reading.source.session_id, reading.skipped) == (sessions[client]["session_id"], 0)
