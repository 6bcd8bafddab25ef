"""A session in Claude Code's shapes: as lines of its transcript, and as the payloads of its hooks."""

import json
from datetime import UTC, datetime, timedelta
from uuid import uuid4

RED = "FAILED tests/test_cart.py::test_total - assert 41 == 42\n1 failed in 0.02s"


class Session:
    """Each step goes to the transcript, and with a `crib` to the hooks as well."""

    def __init__(self, folder, cwd, crib=None, branch="", days_ago=0):
        folder.mkdir(parents=True, exist_ok=True)
        self.id, self.cwd, self.crib, self.branch = str(uuid4()), cwd, crib, branch
        self.file = folder / f"{self.id}.jsonl"
        self.file.touch()
        self.ago = timedelta(days_ago)

    def hook(self, name, **fields):
        """What the model is told."""
        if not self.crib:
            return ""
        payload = {"hook_event_name": name, "cwd": str(self.cwd), "transcript_path": str(self.file)} | fields
        told = self.crib.call("read_session_hook", session_id=self.id, payload=payload)
        assert self.crib.call("write_session_hook", session_id=self.id, payload=payload) == {}
        return told.get("hookSpecificOutput", {}).get("additionalContext", "")

    def start(self, source="startup"):
        return self.hook("SessionStart", source=source)

    def ask(self, prompt):
        self.hook("UserPromptSubmit", prompt=prompt)
        return self.write("user", prompt)

    def edit(self, path):
        arguments = {"file_path": str(self.cwd / path)}
        self._call("Edit", arguments, {"content": "ok"})
        self.hook("PostToolUse", tool_name="Edit", tool_input=arguments)
        return self

    def run(self, command, output="", code=0):
        printed, call = f"Exit code {code}\n{output}" if code else output, {"command": command}
        self._call("Bash", call, {"content": printed, "is_error": bool(code)})
        result = {"error": printed} if code else {"tool_response": {"stdout": output}}
        self.hook("PostToolUseFailure" if code else "PostToolUse", tool_name="Bash", tool_input=call, **result)
        return self

    def answer(self, text):
        self.write("assistant", [{"type": "text", "text": text}])
        self.hook("Stop", last_assistant_message=text)
        return self

    def write(self, role, content):
        line = {"type": role, "sessionId": self.id, "uuid": str(uuid4()), "cwd": str(self.cwd)}
        line |= {"timestamp": (datetime.now(UTC) - self.ago).isoformat(), "gitBranch": self.branch}
        with self.file.open("a", encoding="utf-8") as stream:
            print(json.dumps(line | {"message": {"role": role, "content": content}}), file=stream)
        return self

    def _call(self, tool, arguments, result):
        name = f"toolu_{uuid4().hex}"
        self.write("assistant", [{"type": "tool_use", "id": name, "name": tool, "input": arguments}])
        self.write("user", [{"type": "tool_result", "tool_use_id": name} | result])
