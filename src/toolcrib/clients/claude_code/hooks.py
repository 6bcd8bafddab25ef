"""Claude Code's hooks: their config, their payloads and their output. Other clients borrow the last two shapes."""

from dataclasses import replace
from typing import Any, Literal

from toolcrib.clients.claude_code.messages import FILE_TOOLS, SHELL_TOOLS, after_error, after_success, file_path, typed
from toolcrib.clients.client import Answer, Payload
from toolcrib.clients.footprint import HOOK_TIMEOUT_S
from toolcrib.clients.values import is_true, mapping, text, whole_number
from toolcrib.core.environment import variables
from toolcrib.core.events import Command, CommandPlanned, Compaction, End, Event, Prompt, Reply, Source, Start, TurnEnd

_CONNECT_TIMEOUT_S = 30  # the first prompt's hook also waits for the server to connect
_START_REASONS: dict[str, Literal["resumed", "compacted"]] = {
    "resume": "resumed",
    "fork": "resumed",
    "compact": "compacted",
}
# After Stop, text for the model would make it carry on.
_MODEL_LISTENS = (
    "SessionStart",
    "SubagentStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
)
_CONTEXT_CHARS = 10_000  # the client moves a longer text to a file
_MOVES = ("EnterWorktree", "ExitWorktree")  # these are no events, but their `cwd` tells the server where the agent is
_RESPONSE = ("stdout", "stderr", "interrupted", "backgroundTaskId", "returnCodeInterpretation", "persistedOutputPath")


def config(server: str, command: dict[str, Any], start_timeout: int = HOOK_TIMEOUT_S) -> dict[str, list[Any]]:
    """The running server, if one is named, answers what it can. It is not connected at the start or the end.

    Before compaction a command runs too, since the client takes even a tool's empty reply for instructions.
    """

    def run(timeout: int = HOOK_TIMEOUT_S) -> list[Any]:
        return [{"hooks": [{"type": "command", **command, "timeout": timeout}]}]

    def call(*fields: str, tools: Any = (), sides: Any = ("read", "write"), timeout: int = HOOK_TIMEOUT_S) -> list[Any]:
        payload: dict[str, Any] = {}
        for field in ("hook_event_name", "transcript_path", "cwd", "agent_id", *fields):
            outer, _, inner = field.rpartition(".")
            (payload.setdefault(outer, {}) if outer else payload)[inner] = f"${{{field}}}"
        hook = {"input": {"session_id": "${session_id}", "payload": payload}, "timeout": timeout}
        hooks = [{"type": "mcp_tool", "server": server, "tool": f"{side}_session_hook"} | hook for side in sides]
        hooks = hooks if server else run()[0]["hooks"]
        return [({"matcher": "|".join(tools)} if tools else {}) | {"hooks": hooks}]

    shell = ("tool_name", "tool_use_id", "tool_input.command")
    files = ("tool_input.file_path", "tool_input.notebook_path")
    response = [f"tool_response.{field}" for field in _RESPONSE]
    return {
        "SessionStart": run(start_timeout),
        "SubagentStart": call(),
        "UserPromptSubmit": call("prompt", timeout=_CONNECT_TIMEOUT_S),
        "PreToolUse": call(*shell, tools=SHELL_TOOLS, sides=["read"]),
        "PostToolUse": call(*shell, *files, *response, "duration_ms", tools=[*SHELL_TOOLS, *FILE_TOOLS, *_MOVES]),
        "PostToolUseFailure": call(*shell, "error", "is_interrupt", "duration_ms", tools=SHELL_TOOLS),
        "Stop": call("last_assistant_message"),
        "SubagentStop": call("agent_type", "last_assistant_message"),
        "PreCompact": run(),
        "SessionEnd": run(),
    }


def from_arguments(
    command: str, error: str, interrupt: str, event: str = "PostToolUseFailure", prompt: str = "", duration: str = ""
) -> Payload:
    """The payload behind a hook that passes single fields as arguments. Such a hook writes only after a failure."""
    shell = {"tool_input": {"command": command}, "error": error, "is_interrupt": interrupt, "duration_ms": duration}
    return {"hook_event_name": event, "prompt": prompt} | shell


def from_named_arguments(arguments: Payload) -> Payload:
    command, error, interrupt, event, prompt = (
        str(arguments.get(name) or "") for name in ("command", "error", "is_interrupt", "hook_event_name", "prompt")
    )
    return from_arguments(command, error, interrupt, event or "PostToolUseFailure", prompt)


def is_borrowed(payload: Payload) -> bool:
    """Whether another client ran this hook from Claude Code's settings. It has hooks of its own, which answer it."""
    runs_hooks = variables().keys() & {"COPILOT_PROJECT_DIR", "GEMINI_PROJECT_DIR"}
    return "cursor_version" in payload or bool(runs_hooks and "timestamp" in payload)


def source(client: str, payload: Payload, local: bool) -> Source:
    transcript = text(payload.get("transcript_path")) if local else ""
    session_id, cwd = text(payload.get("session_id")), text(payload.get("cwd"))
    return Source(client=client, session_id=session_id, cwd=cwd, transcript=transcript)


def events(payload: Payload, local: bool) -> list[Event]:
    subagent = text(payload.get("agent_id"))
    match name := payload.get("hook_event_name"):
        case "SessionStart" | "SubagentStart":
            return [Start(subagent=subagent, reason=_START_REASONS.get(text(payload.get("source")), "new"))]
        case "UserPromptSubmit" if not subagent and (prompt := typed(text(payload.get("prompt")))):
            return [Prompt(text=prompt)]
        case "PreToolUse" | "PostToolUse" | "PostToolUseFailure":
            return _tool_events(name, payload, subagent, local)
        case "Stop" | "SubagentStop" if name == "Stop" or payload.get("agent_type"):  # one without a type compacts
            reply = text(payload.get("last_assistant_message")).strip()
            return [*[Reply(text=reply, subagent=subagent)] * bool(reply), TurnEnd(subagent=subagent)]
        case "PreCompact":
            return [Compaction(subagent=subagent)]
        case "SessionEnd":
            return [End()]
    return []


def _tool_events(name: str, payload: Payload, subagent: str, local: bool) -> list[Event]:
    tool, call_id = text(payload.get("tool_name")) or "Bash", text(payload.get("tool_use_id"))
    if name == "PostToolUse" and tool in FILE_TOOLS and (path := file_path(payload.get("tool_input"))):
        return [FILE_TOOLS[tool](id=call_id, subagent=subagent, path=path)]
    command = text(mapping(payload.get("tool_input")).get("command"))
    if tool.lower() not in map(str.lower, SHELL_TOOLS) or not command.strip():
        return []
    if name == "PreToolUse":
        return [CommandPlanned(id=call_id, subagent=subagent, command=command)]
    call = Command(id=call_id, subagent=subagent, command=command, duration_ms=whole_number(payload.get("duration_ms")))
    if name == "PostToolUse":
        return [after_success(call, payload.get("tool_response"), local)]
    call = after_error(
        replace(call, unfinished=is_true(payload.get("is_interrupt"))), text(payload.get("error")), local
    )
    # A refused call never reaches this hook, so one without a code has failed too.
    return [replace(call, exit_code=1) if call.exit_code is None and not call.unfinished else call]


def output(payload: Payload, answer: Answer, listens: tuple[str, ...] = _MODEL_LISTENS) -> dict[str, Any]:
    reply: dict[str, Any] = {"systemMessage": answer.person} if answer.person else {}
    if answer.model and (name := payload.get("hook_event_name")) in listens:
        reply["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": answer.model[:_CONTEXT_CHARS]}
    return reply
