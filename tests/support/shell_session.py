"""An agent's shell, as Claude Code reports it to the hooks or writes it in a transcript."""

import json

EDIT = ("edit",)  # among a session's steps: the agent edits a file


class ShellSession:
    def __init__(self, crib, name, **caller):
        self.crib, self.name, self.caller = crib, name, caller

    def run(self, command, error=None):
        """What the agent is told afterwards. With `error`, the command fails and prints that."""
        if error is None:
            return self._send("PostToolUse", command, tool_response={"stdout": "done"})
        return self._send("PostToolUseFailure", command, error=f"Exit code 1\n{error}")

    def plan(self, command):
        return self._send("PreToolUse", command)

    def play(self, *steps):
        """Each step is a command that passes, a (command, error), or EDIT."""
        for step in steps:
            if step is EDIT:
                self._send("PostToolUse", "", tool_name="Edit", tool_input={"file_path": "app.py"})
            else:
                self.run(*([step] if isinstance(step, str) else step))

    def _send(self, event, command, **fields):
        payload = {"hook_event_name": event, "tool_name": "Bash", "tool_input": {"command": command}} | fields
        arguments = {"session_id": self.name, "payload": payload}
        read = self.crib.reply("read_session_hook", arguments, **self.caller)
        assert not read.is_error, read.text
        if event != "PreToolUse":
            written = self.crib.reply("write_session_hook", arguments, **self.caller)
            assert not written.is_error, written.text
        output = read.body.get("hookSpecificOutput", {})
        assert output.keys() <= {"hookEventName", "additionalContext"}
        return output.get("additionalContext", "")


def tries(told):
    return [line.removeprefix("Try: ") for line in told.splitlines() if line.startswith("Try: ")]


def write_transcript(folder, name, *steps, day=1):
    messages = [("user", f"Get the tests of {name} to run")]
    for number, step in enumerate(steps):
        command, error = (step, None) if isinstance(step, str) else step
        call = {"type": "tool_use", "id": f"call-{number}", "name": "Bash", "input": {"command": command}}
        result = {"type": "tool_result", "tool_use_id": call["id"], "is_error": bool(error)}
        messages += [
            ("assistant", [call]),
            ("user", [result | {"content": f"Exit code 1\n{error}" if error else "done"}]),
        ]
    lines = [
        {"type": role, "sessionId": name, "cwd": str(folder), "uuid": f"{name}-{number}"}
        | {"timestamp": f"2026-03-{day:02}T10:00:{number:02}.000Z", "message": {"role": role, "content": content}}
        for number, (role, content) in enumerate(messages)
    ]
    path = folder / f"{name}.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
    return path
