import ast
import json

import pytest

from tests.clients import samples
from tests.clients.samples import CWD, ERROR, PATCH, PROMPT, REPLY, SESSION, STORY, told
from tests.support.programs import REPOSITORY, git
from toolcrib.clients import NAMES, client_named
from toolcrib.clients.client import Answer
from toolcrib.clients.values import bounded
from toolcrib.interfaces.cli.hook import HookCommand

APP = {"command": "python app.py"}


def named(common, *events):
    return [common | {"hook_event_name": name} | fields for name, fields in events]


def in_claudes_shape(failure, edit, transcript=""):
    return named(
        {"session_id": SESSION, "cwd": CWD, "transcript_path": transcript},
        ("SessionStart", {"source": "startup"}),
        ("UserPromptSubmit", {"prompt": PROMPT}),
        failure,
        ("PostToolUse", edit),
        ("PreCompact", {}),
        ("Stop", {"last_assistant_message": REPLY}),
        ("SessionEnd", {}),
    )


def payloads(client, user):
    """Each client's hooks for the main thread of the sample session."""
    if client == "claude-code":
        failure = {"tool_name": "PowerShell", "tool_input": APP, "error": f"Exit code 1\n{ERROR}"}
        edit = {"tool_name": "Edit", "tool_input": {"file_path": f"{CWD}/app.py"}}
        return in_claudes_shape(("PostToolUseFailure", failure), edit)
    if client == "opencode":
        failure = {
            "tool": "bash",
            "state": {"status": "completed", "input": APP, "output": ERROR, "metadata": {"exit": 1}},
        }
        edit = {"tool": "edit", "state": {"status": "completed", "input": {"filePath": "app.py"}}}
        return in_claudes_shape(("PostToolUse", {"part": failure}), {"part": edit})
    if client == "codex":
        failure = {"tool_name": "Bash", "tool_use_id": "i3", "tool_input": APP, "tool_response": ERROR}
        edit = {"tool_name": "apply_patch", "tool_input": {"command": PATCH}, "tool_response": "Output:\nSuccess."}
        return in_claudes_shape(("PostToolUse", failure), edit, str(samples.codex(user)))
    if client == "gemini":
        result = {"llmContent": f"<untrusted_context>\nOutput: {ERROR}\nExit Code: 1\n</untrusted_context>"}
        return named(
            {"session_id": SESSION, "cwd": CWD},
            ("SessionStart", {"source": "startup"}),
            ("BeforeAgent", {"prompt": f"<hook_context>NOISE</hook_context>\n\n{PROMPT}"}),
            ("AfterTool", {"tool_name": "run_shell_command", "tool_input": APP, "tool_response": result}),
            ("AfterTool", {"tool_name": "replace", "tool_input": {"file_path": "app.py"}, "tool_response": {}}),
            ("PreCompress", {"trigger": "auto"}),
            ("PreCompress", {"trigger": "manual"}),
            ("AfterAgent", {"prompt_response": REPLY}),
            ("SessionEnd", {}),
        )
    if client == "copilot":
        samples.copilot(user)
        result = {"resultType": "success", "textResultForLlm": f"{ERROR}\n<shellId: 0 completed with exit code 1>"}
        events = [
            {"source": "new", "initialPrompt": PROMPT},
            {"prompt": PROMPT},
            {"toolName": "bash", "toolArgs": json.dumps(APP), "toolResult": result},
            {"toolName": "edit", "toolArgs": {"path": "app.py"}, "toolResult": {"resultType": "success"}},
            {"toolName": "edit", "toolArgs": {"path": "gone.py"}, "error": "Path does not exist"},
            {"trigger": "auto"},
            {"stopReason": "end_turn"},
            {"reason": "complete"},
        ]
        return [{"sessionId": SESSION, "cwd": CWD} | fields for fields in events]
    result = json.dumps({"exitCode": 1, "stderr": ERROR})
    return named(
        {"conversation_id": SESSION, "workspace_roots": [CWD], "cwd": "", "cursor_version": "2.4"},
        ("sessionStart", {}),
        ("beforeSubmitPrompt", {"prompt": PROMPT}),
        ("postToolUse", {"tool_name": "Shell", "tool_input": APP, "tool_output": result}),
        ("afterFileEdit", {"file_path": f"{CWD}/app.py"}),
        ("preCompact", {}),
        ("afterAgentResponse", {"text": REPLY}),
        ("stop", {}),
        ("sessionEnd", {}),
    )


@pytest.mark.parametrize("name", NAMES)
def test_hooks_tell_the_transcripts_story_and_speak_only_where_the_model_listens(user, name):
    client, events, heard = client_named(name), [], []
    for payload in payloads(name, user):
        source, reported = client.hook_events(payload, local=True)
        assert (source.client, source.session_id, source.cwd) == (name, SESSION, CWD)
        events += reported
        if "Listen" in str(client.hook_output(payload, Answer("Listen"))):
            heard += [type(event).__name__ for event in reported]
    main_thread = [step for step in STORY if not step[2]]
    assert told(events) == [("Start", None, False), *main_thread, ("TurnEnd", None, False), ("End", None, False)]
    assert {"Start", "Prompt", "Command"} <= set(heard) <= {"Start", "Prompt", "Command", "FileEdit"}


@pytest.mark.parametrize("name", ["codex", "copilot"])
def test_a_remote_hook_opens_no_file_of_the_servers(user, name):
    reported = [client_named(name).hook_events(payload, local=False) for payload in payloads(name, user)]
    from_the_file = STORY[1] if name == "codex" else STORY[-1]
    assert from_the_file not in told(event for _, events in reported for event in events)
    assert not any(source.transcript for source, _ in reported)


def test_a_client_that_also_runs_claude_codes_hooks_is_answered_only_by_its_own(user, monkeypatch):
    claude, start = client_named("claude-code"), payloads("claude-code", user)[0]
    assert claude.hook_events(start | {"cursor_version": "2.4"}, local=True)[1] == []
    monkeypatch.setenv("COPILOT_PROJECT_DIR", CWD)
    assert claude.hook_events(start | {"timestamp": "2026-03-01T10:00:00Z"}, local=True)[1] == []
    assert claude.hook_events(start, local=True)[1] != []  # Claude Code, started from that client


@pytest.mark.parametrize("name", NAMES)
def test_a_session_is_captured_and_briefed_once_more_after_compaction(user, crib, name):
    crib.call("write_goal_registry_init", goal="Ship gift cards")
    start, prompt, *rest = payloads(name, user)

    def briefs(*events):
        calls = [{"client": name, "session_id": SESSION, "payload": event} for event in events]
        said = [(crib.call("read_session_hook", **call), crib.call("write_session_hook", **call)) for call in calls]
        return str(said).count("Ship gift cards")

    assert briefs(start, prompt, *rest) == 1
    [session] = crib.call("read_session_history")["results"]
    assert (session["client"], session["title"]) == (name, PROMPT)
    assert REPLY in session["outcome"]
    restart = [start | {"source": "compact"}] * (name in ("claude-code", "opencode", "codex"))
    assert briefs(*restart, prompt, prompt) == 1


def test_cursor_is_briefed_through_the_command_from_another_folder(user, cli, crib, project):
    crib.call("write_goal_registry_init", goal="Ship gift cards")
    start = payloads("cursor", user)[0] | {"workspace_roots": [str(project)]}
    done = cli("hook", "cursor", stdin="\ufeff" + json.dumps(start), cwd=user)
    assert "Ship gift cards" in json.loads(done.stdout)["additional_context"]


@pytest.mark.parametrize(("stdin", "cause"), [(b'{"prompt": "to', "not JSON"), (b"[]", "not a JSON object")])
def test_a_payload_that_cant_be_read_is_refused_with_the_cause(stdin, cause):
    with pytest.raises(ValueError, match=cause):
        HookCommand("codex", stdin)


def test_the_server_follows_the_agent_into_a_worktree_but_not_a_subagent_or_out_of_the_project(shop, serve, tmp_path):
    feature = shop / ".claude" / "worktrees" / "feature"
    git(shop, "worktree", "add", "-q", feature)
    (feature / "app.py").write_text("in the worktree", encoding="utf-8")
    server = serve(cwd=shop)

    def seen_after(cwd, **fields):
        server.call("read_session_hook", payload={"hook_event_name": "Stop", "cwd": str(cwd)} | fields)
        return server.call("read_sensory_read_file", file_path="app.py")["content"]

    assert seen_after(feature, agent_id="a1") == "import shop_settings\n"
    assert seen_after(feature) == seen_after(tmp_path) == "in the worktree"
    assert seen_after(shop) == "import shop_settings\n"


def test_only_the_clients_package_knows_a_payload():
    words = ("hook_event_name", "hookSpecificOutput", "additionalContext", "tool_input", "tool_response", "CLAUDE_")
    words += ("transcript_path", "PostToolUse", "UserPromptSubmit", "SessionStart", "toolUseResult", "isSidechain")
    package = REPOSITORY / "src" / "toolcrib"
    found = [
        (file.name, node.value)
        for file in package.rglob("*.py")
        if not file.is_relative_to(package / "clients") and any(word in file.read_text("utf-8") for word in words)
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Constant) and any(word in str(node.value) for word in words)
    ]
    assert found == []


def test_cutting_a_huge_output_leaves_no_part_of_a_private_key():
    body = [f"{row:04}" + "Qk9EWQ" * 10 for row in range(60)]
    key = "\n".join(["-----BEGIN RSA " + "PRIVATE KEY-----", *body, "-----END RSA " + "PRIVATE KEY-----"])
    steps = "building step\n" * 100_000
    output, is_excerpt = bounded(f"{steps}{key}\nError: bad key\n{steps}")
    assert is_excerpt
    assert "Error: bad key" in output
    assert "Qk9EWQ" not in output
