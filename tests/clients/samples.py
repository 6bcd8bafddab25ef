"""One made-up session, written in each client's format, with all that a reader must leave out marked NOISE."""

import json
import sqlite3
from contextlib import closing

SESSION = "01a2c00e-0000-7000-8000-000000000001"
CHILD = "01a2c00f-0000-7000-8000-000000000002"
CWD = "/work/shop"
ERROR = "ModuleNotFoundError: No module named 'yaml'"
PATCH = "*** Begin Patch\n*** Update File: app.py\n+NOISE\n*** End Patch\n"
STORY = [
    ("Prompt", "Get the café app running", False),
    ("Command", ("python app.py", ERROR, 1), False),
    ("FileEdit", f"{CWD}/app.py", False),
    ("Command", ("ls", "app.py", 0), True),
    ("Compaction", None, False),
    ("Reply", "It runs now.", False),
]
PROMPT, REPLY = STORY[0][1], STORY[-1][1]


def at(second):
    return f"2026-03-01T10:00:{second:02}.000Z"


def write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(f"{json.dumps(line, ensure_ascii=False)}\n" for line in lines).encode())
    return path


def claude_code(home, session=SESSION):
    def line(second, kind, content, **more):
        common = {"uuid": f"u{second}", "timestamp": at(second), "sessionId": SESSION, "cwd": CWD, "gitBranch": "main"}
        return {"type": kind, "message": {"content": content}} | common | more

    def call(second, tool, given, result, failed=False, **more):
        done = {"type": "tool_result", "tool_use_id": f"t{second}", "content": result, "is_error": failed}
        used = {"type": "tool_use", "id": f"t{second}", "name": tool, "input": given}
        return [line(second, "assistant", [used], **more), line(second + 1, "user", [done], **more)]

    folder = home / ".claude" / "projects" / "-work-shop"
    side = {"isSidechain": True, "agentId": "a1"}
    child = [line(7, "user", "NOISE", **side), *call(8, "Bash", {"command": "ls"}, "app.py", **side)]
    write(folder / session / "subagents" / "agent-a1.jsonl", child)
    lines = [
        line(0, "user", "NOISE", isMeta=True),
        line(1, "user", f"<system-reminder>NOISE</system-reminder>\n{PROMPT}"),
        {"type": "attachment", "attachment": {"type": "hook_additional_context", "content": ["NOISE"]}},
        line(2, "assistant", [{"type": "thinking", "thinking": "NOISE"}]),
        *call(3, "Bash", {"command": "python app.py"}, f"Exit code 1\n{ERROR}", failed=True),
        *call(5, "Write", {"file_path": f"{CWD}/app.py", "content": "NOISE"}, "NOISE"),
        line(10, "system", "", subtype="compact_boundary"),
        line(11, "user", "NOISE", isCompactSummary=True),
        line(12, "assistant", [{"type": "text", "text": REPLY}]),
    ]
    return write(folder / f"{session}.jsonl", lines)


def _rollout(home, day, thread, meta, lines):
    first = (0, "session_meta", {"id": thread, "cwd": CWD, **meta, "git": {"branch": "main"}})
    file = home / ".codex" / "sessions" / "2026" / "03" / day / f"rollout-2026-03-{day}T10-00-00-{thread}.jsonl"
    return write(file, [{"timestamp": at(n), "type": kind, "payload": payload} for n, kind, payload in [first, *lines]])


_SPAWNED = {"source": {"subagent": {"thread_spawn": {"parent_thread_id": SESSION}}}}
_POSING = (0, "response_item", {"type": "message", "role": "user", "content": [{"text": "NOISE"}]})


def codex(home):
    def item(second, kind, **fields):
        return second, "event_msg", {"type": "item_completed", "item": {"type": kind, "id": f"i{second}", **fields}}

    def ran(second, command, output, code):
        words = ["/bin/bash", "-lc", command]
        return item(second, "CommandExecution", command=words, aggregated_output=output, exit_code=code)

    mode = {"history_mode": "paginated"}
    _rollout(home, "02", CHILD, mode | _SPAWNED, [item(7, "UserMessage", content="NOISE"), ran(8, "ls", "app.py", 0)])
    call = {"type": "function_call", "name": "exec_command", "call_id": "i3", "arguments": '{"cmd": "python app.py"}'}
    lines = [
        _POSING,
        item(1, "UserMessage", content=[{"type": "text", "text": PROMPT}]),
        item(2, "Reasoning", summary_text=["NOISE"]),
        (3, "response_item", call),
        ran(3, "python app.py", ERROR, 1),
        (4, "response_item", {"type": "function_call_output", "call_id": "i3", "output": "Exit code: 1\nOutput:\n"}),
        item(5, "FileChange", status="completed", changes={f"{CWD}/app.py": {"content": "NOISE"}}),
        (10, "compacted", {"message": "NOISE"}),
        item(12, "AgentMessage", content=[{"type": "Text", "text": REPLY}]),
    ]
    return _rollout(home, "01", SESSION, mode, lines)


def older_codex(home):
    """Its failing command outlasts the call, and its subagent starts with a copy of the parent's turn."""

    def call(second, name, arguments, output):
        used = {"type": "function_call", "name": name, "call_id": f"c{second}", "arguments": json.dumps(arguments)}
        done = {"type": "function_call_output", "call_id": f"c{second}", "output": output}
        return [(second, "response_item", used), (second, "response_item", done)]

    def event(second, kind, **fields):
        return second, "event_msg", {"type": kind, **fields}

    turn = event(0, "task_started", turn_id=SESSION[:-1] + "5")
    listed = json.dumps({"output": "app.py", "metadata": {"exit_code": 0}})
    child = [turn, event(7, "agent_message", message="NOISE"), event(7, "task_started", turn_id=CHILD[:-1] + "5")]
    child += call(8, "shell", {"command": ["ls"]}, listed)
    _rollout(home, "01", CHILD, {"forked_from_id": SESSION} | _SPAWNED, child)
    running = "Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\n"
    lines = [
        turn,
        _POSING,
        event(1, "user_message", message=f"# Context from my IDE setup:\nNOISE\n## My request for Codex:\n{PROMPT}"),
        *call(2, "exec_command", {"cmd": "python app.py"}, running),
        *call(3, "write_stdin", {"session_id": 7}, running),
        *call(
            4, "write_stdin", {"session_id": 7}, f"Wall time: 1 seconds\nProcess exited with code 1\nOutput:\n{ERROR}"
        ),
        *call(5, "apply_patch", {"input": PATCH}, "Exit code: 0\nOutput:\nSuccess."),
        (10, "compacted", {"message": "NOISE"}),
        event(12, "agent_message", message=REPLY),
    ]
    return _rollout(home, "01", SESSION, {}, lines)


def gemini(home):
    def message(second, kind, content, **more):
        return {"id": f"m{second}", "timestamp": at(second), "type": kind, "content": content, **more}

    def call(second, name, arguments, output):
        asked = {"id": f"c{second}", "name": name, "args": arguments, "status": "scheduled"}
        result = [{"functionResponse": {"response": {"output": f"{output}\n\n<hook_context>NOISE</hook_context>"}}}]
        done = asked | {"status": "success", "result": result}
        versions = [
            message(second, "gemini", "", thoughts=["NOISE"], toolCalls=each) for each in ([asked], [done], [done])
        ]
        return [*versions, message(second + 1, "user", result)]

    def ran(second, command, text):
        output = f"<untrusted_context>\nOutput: {text}\nProcess Group PGID: 9\n</untrusted_context>"
        return call(second, "run_shell_command", {"command": command}, output)

    chats = home / ".gemini" / "tmp" / "shop" / "chats"
    header = {"sessionId": SESSION, "projectHash": "9e"}
    child = [header | {"sessionId": CHILD, "kind": "subagent"}, message(7, "user", "NOISE"), *ran(8, "ls", "app.py")]
    write(chats / SESSION / f"{CHILD}.jsonl", child)
    (chats.parent / ".project_root").write_text(CWD, encoding="utf-8")
    lines = [
        header,
        message(0, "user", [{"text": "<session_context>\nNOISE\n</session_context>"}]),
        message(1, "user", [{"text": f"<hook_context>NOISE</hook_context>\n\n{PROMPT}"}]),
        {"$set": {"lastUpdated": at(1)}},
        *ran(3, "python app.py", f"{ERROR}\nExit Code: 1"),
        *call(5, "replace", {"file_path": "app.py", "new_string": "NOISE"}, "NOISE"),
        message(10, "user", [{"text": "<state_snapshot>NOISE</state_snapshot>"}]),
        message(12, "gemini", [{"text": "NOISE", "thought": True}, {"text": REPLY}]),
    ]
    return write(chats / f"session-2026-03-01T10-00-{SESSION[:8]}.jsonl", lines)


def copilot(home, session=SESSION):
    def line(second, kind, data, **more):
        return {"type": kind, "data": data, "id": f"e{second}", "timestamp": at(second), **more}

    def call(second, tool, arguments, content, **more):
        content += f'\n\nTool "{tool}" succeeded. Additional guidance from postToolUse hooks:\nNOISE'
        start = {"toolCallId": f"c{second}", "toolName": tool, "arguments": arguments}
        done = {"toolCallId": f"c{second}", "success": True, "result": {"content": content}}
        return [
            line(second, "tool.execution_start", start, **more),
            line(second, "tool.execution_complete", done, **more),
        ]

    lines = [
        line(0, "session.start", {"sessionId": SESSION, "context": {"cwd": CWD, "branch": "main"}}),
        line(1, "user.message", {"content": PROMPT, "transformedContent": "NOISE"}),
        line(1, "user.message", {"content": "NOISE", "source": "skill-pdf"}),
        *call(2, "bash", {"command": "python app.py"}, "<command with shellId: 0 is still running after 30 seconds.>"),
        *call(3, "read_bash", {"shellId": "0"}, f"{ERROR}\n<shellId: 0 completed with exit code 1>"),
        *call(5, "apply_patch", PATCH, "NOISE"),
        line(7, "user.message", {"content": "NOISE"}, agentId=CHILD),
        *call(8, "bash", {"command": "ls"}, "app.py\n<shellId: 1 completed with exit code 0>", agentId=CHILD),
        line(10, "session.compaction_complete", {"success": True, "summaryContent": "NOISE"}),
        line(12, "assistant.message", {"content": REPLY, "reasoningText": "NOISE"}),
    ]
    return write(home / ".copilot" / "session-state" / session / "events.jsonl", lines)


def opencode(home):
    def tool(name, given, shown, **metadata):
        state = {"status": "completed", "input": given, "output": shown, "metadata": metadata}
        return {"type": "tool", "tool": name, "callID": f"{name}{len(shown)}", "state": state}

    failed = tool("bash", {"command": "python app.py"}, f"{ERROR}\n\nNOISE", exit=1, output=ERROR)
    messages = [
        (SESSION, "user", [{"type": "text", "text": PROMPT}, {"type": "text", "text": "NOISE", "synthetic": True}]),
        (SESSION, "assistant", [{"type": "reasoning", "text": "NOISE"}, failed]),
        (SESSION, "assistant", [tool("apply_patch", {"patchText": PATCH}, "NOISE")]),
        (CHILD, "user", [{"type": "text", "text": "NOISE"}]),
        (CHILD, "assistant", [tool("bash", {"command": "ls"}, "app.py", exit=0)]),
        (SESSION, "user", [{"type": "compaction"}]),
        (SESSION, "assistant", [{"type": "text", "text": REPLY}]),
    ]
    file = home / ".local" / "share" / "opencode" / "opencode.db"
    file.parent.mkdir(parents=True)
    with closing(sqlite3.connect(file)) as database, database:
        database.executescript(
            """CREATE TABLE session (id, parent_id, directory, time_created);
            CREATE TABLE message (id, session_id, time_created, time_updated, data);
            CREATE TABLE part (id, message_id, session_id, data)"""
        )
        database.executemany("INSERT INTO session VALUES (?, ?, ?, 1)", [(SESSION, None, CWD), (CHILD, SESSION, CWD)])
        for n, (session, role, parts) in enumerate(messages, 1772359200000):
            database.execute(
                "INSERT INTO message VALUES (?, ?, ?, ?, ?)", (f"m{n}", session, n, n, json.dumps({"role": role}))
            )
            rows = [(f"p{n}{index}", f"m{n}", session, json.dumps(part)) for index, part in enumerate(parts)]
            database.executemany("INSERT INTO part VALUES (?, ?, ?, ?)", rows)
    return file


OF_LINES = [claude_code, codex, older_codex, gemini, copilot]
ALL = [*OF_LINES, opencode]


def told(events):
    """In the form of STORY."""

    def gist(event):
        if hasattr(event, "output"):
            return event.command, event.output.strip(), event.exit_code
        return getattr(event, "text", None) or getattr(event, "path", None) or getattr(event, "command", None)

    return [(type(event).__name__, gist(event), bool(event.subagent)) for event in events]
