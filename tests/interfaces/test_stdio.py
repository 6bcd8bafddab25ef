import json
import os
import signal
import sys
import time

import anyio
import mcp
import mcp_types
import pytest

from tests.support.programs import TOOLCRIB
from toolcrib.core.inventory import inventory

DEFAULT_TOOLS = {
    "art": 4,
    "audio": 7,
    "coder": 10,
    "devops": 8,
    "gamedev": 7,
    "graph": 5,
    "lit": 4,
    "sensory": 14,
    "trace": 18,
    "verifier": 3,
}
# A server whose read_verifier_status misbehaves as libraries do.
ROWDY = """
import os, pathlib, subprocess, sys, time
from toolcrib.interfaces.cli.main import main
from toolcrib.modules.verifier import status

def rowdy(ctx):
    print("chatter")
    os.write(1, b"more chatter\\n")
    subprocess.run([sys.executable, "-c", "import sys; print(sys.stdin.read())"])
    try:
        for step in range(int(os.environ["STEPS"])):
            ctx.progress(step, None, "working")
            time.sleep(0.05)
    finally:
        pathlib.Path("stopped").touch()
    return {"text": "half \\ud83d"}

status.read_verifier_status = rowdy
main()
"""


def with_client(project, era, scenario, **options):
    async def run():
        parameters = mcp.StdioServerParameters(
            command=TOOLCRIB[0], args=TOOLCRIB[1:], env=dict(os.environ), cwd=project
        )
        async with mcp.Client(parameters, mode=era, **options) as client:

            async def call(tool, **arguments):
                return json.loads((await client.call_tool(tool, arguments)).content[0].text)

            await scenario(call)

    anyio.run(run)


def test_the_main_job_one_process_learns_and_another_recalls(serve):
    first = serve()
    failure = "Traceback (most recent call last):\n  File \"{}/app.py\", line {}, in <module>\nKeyError: 'DB_URL'"
    logged = first.call("write_xtrace_log_error", command="python app.py", error_output=failure.format("/a", 1))
    first.call("write_xtrace_resolve", id=logged["id"], root_cause="Unset", resolution="Export DB_URL")
    first.call("write_memory_add", text="Prices are kept in whole cents")
    first.process.kill()
    second = serve("--mode", "auto")
    [known] = second.call("read_xtrace_search", keyword=failure.format("/b", 9))["results"]
    assert (known["match"], known["resolution"]) == ("same", "Export DB_URL")
    assert second.call("read_memory_search", query="price")["count"] == 1
    assert second.refusal("write_memory_add", text="a")["error"] == "permission_denied"


def test_the_default_tool_set_and_what_a_client_is_told(serve):
    server = serve()
    tools = server.tools()
    modules = [inventory()[tool["name"]].module for tool in tools]
    assert {module: modules.count(module) for module in DEFAULT_TOOLS} == DEFAULT_TOOLS
    for tool in tools:
        assert tool["annotations"]["readOnlyHint"] == tool["name"].startswith("read_")
        assert tool["annotations"]["destructiveHint"] == tool["name"].startswith("mutate_")
        assert ("_meta" in tool) == inventory()[tool["name"]].everyday
        assert "outputSchema" not in tool
        assert not tool["name"].endswith(("_hook", "_tools_call"))
    assert "write_xtrace_resolve" in server.greeting["instructions"]
    assert len(server.greeting["instructions"]) <= 4096
    [line] = server.stderr.splitlines()
    assert all(part in line for part in ("interactive mode", "toolcrib.db", "embedder none", f"{len(tools)} tools"))


def test_modules_limits_what_is_listed_and_what_runs(serve):
    server = serve("--modules", "trace,verifier")
    assert len(server.tools()) == 21
    assert server.refusal("read_memory_status")["error"] == "not_found"
    assert server.refusal("read_tools_call", name="read_memory_status")["error"] == "not_found"


def test_the_compact_list_is_small_and_reaches_every_tool(serve):
    server = serve("--compact", "--mode", "auto")
    tools = server.tools()
    assert len(json.dumps({"tools": tools}).encode()) <= 10_000
    for spec in inventory().values():
        if not (spec.hook or spec.compat or spec.module == "tools"):
            [found] = server.call("read_tools_find", query=spec.name)["tools"]
            assert found["inputSchema"] == spec.schema
    assert server.call("read_tools_find", query="extract the text of a PDF")["tools"][0]["name"].endswith("_pdf")
    assert server.call("read_tools_call", name="read_xtrace_status")["total"] == 0
    disguised = server.refusal("read_tools_call", name="write_goal_registry_init", arguments={"goal": "a"})
    assert (disguised["error"], "proposal_id" in disguised) == ("permission_denied", False)
    assert "proposal_id" in server.refusal(
        "write_tools_call", name="write_goal_registry_init", arguments='{"goal": "a"}'
    )


@pytest.mark.parametrize("era", ["legacy", "2026-07-28"])
def test_an_approval_holds_once_in_both_eras(home, project, era):
    (home / "config.toml").write_text('ask = ["write_memory_add"]', encoding="utf-8")
    questions, answers = [], ["accept", "decline", "cancel"]

    async def answer(context, params):
        questions.append(params.message)
        return mcp_types.ElicitResult(action=answers.pop(0))

    async def scenario(call):
        assert (await call("write_memory_add", text="approved"))["status"] == "stored"
        assert (await call("write_memory_add", text="approved"))["error"] == "permission_denied"
        forwarded = await call("write_tools_call", name="write_memory_add", arguments={"text": "other"})
        assert forwarded["error"] == "permission_denied"
        assert (await call("read_memory_status"))["entries"] == 1

    with_client(project, era, scenario, elicitation_callback=answer)
    assert ['text: "approved"' in question for question in questions] == [True, True, False]


def test_an_answer_cannot_be_replayed_forged_or_moved_to_other_arguments(home, serve):
    (home / "config.toml").write_text('ask = ["write_memory_add"]', encoding="utf-8")
    server = serve(handshake=False)
    envelope = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
    }

    def add(text, state=None):
        answered = {"requestState": state, "inputResponses": {"approval": {"action": "accept"}}} if state else {}
        params = {"name": "write_memory_add", "arguments": {"text": text}, "_meta": envelope} | answered
        return server.request("tools/call", params)["result"]

    assert add("b", add("a")["requestState"])["resultType"] == "input_required"
    assert add("a", "made up")["resultType"] == "input_required"
    state = add("a")["requestState"]
    assert "mem_001" in add("a", state)["content"][0]["text"]
    assert add("a", state)["resultType"] == "input_required"


def test_noise_children_and_broken_text_never_reach_the_wire(serve):
    server = serve(command=[sys.executable, "-c", ROWDY], env={"STEPS": "0", "PYTHONIOENCODING": "cp1252"})
    assert server.call("read_verifier_status")["text"] == "half \ufffd"
    server.call("write_memory_add", text="Đà Nẵng → 東京 🧪 \ud83d")
    assert server.call("read_memory_get", id="mem_001")["text"] == "Đà Nẵng → 東京 🧪 \ufffd"
    server.process.stdin.close()
    assert server.process.stdout.read() == b""
    assert server.process.wait() == 0


def test_a_long_call_sends_progress_and_stops_when_cancelled(serve, project):
    server = serve(command=[sys.executable, "-c", ROWDY], env={"STEPS": "100000"})
    request_id = server.begin("tools/call", {"name": "read_verifier_status", "_meta": {"progressToken": "t"}})
    first, second = server.receive()["params"], server.receive()["params"]
    assert (first["progressToken"], first["progress"] < second["progress"]) == ("t", True)
    assert server.call("read_memory_status")["entries"] == 0
    server.send({"method": "notifications/cancelled", "params": {"requestId": request_id}})
    while not (project / "stopped").exists():
        time.sleep(0.02)
    assert server.call("read_memory_status")["entries"] == 0


def test_oversized_requests_are_refused_and_the_server_goes_on(serve):
    server = serve()
    for size in (100_001, 9_000_000, 40_000_000):
        assert server.refusal("write_memory_add", text="x" * size)["error"] == "too_large"
    assert server.refusal("read_memory_serch", query="a")["message"].endswith("'read_memory_search'?")


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
def test_an_interrupt_ends_the_server_even_during_a_call(serve):
    server = serve(command=[sys.executable, "-c", ROWDY], env={"STEPS": "100000"})
    server.begin("tools/call", {"name": "read_verifier_status", "_meta": {"progressToken": "t"}})
    server.receive()
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(30) == 0


def test_a_server_takes_no_port_and_starts_no_program(serve):
    import psutil

    server = serve()
    server.tools()
    process = psutil.Process(server.process.pid)
    assert (process.net_connections("inet"), process.children()) == ([], [])


def test_nesting_that_no_parser_takes_is_too_large_under_the_calls_own_id(serve):
    server, nested = serve(), b"[" * 5000 + b"]" * 5000
    call = b'{"name":"write_memory_add","arguments":{"text":"a","tags":%s}}' % nested
    server.process.stdin.write(b'{"jsonrpc":"2.0","id":99,"method":"tools/call","params":%s}\n' % call)
    server.process.stdin.flush()
    answer = server.receive()
    assert answer["id"] == 99
    assert "too_large" in answer["result"]["content"][0]["text"]
    assert server.call("write_memory_add", text="a")["status"] == "stored"
