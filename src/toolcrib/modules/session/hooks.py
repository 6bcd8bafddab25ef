"""The two unlisted tools by which a client's hooks enter. Their result is the hook's output."""

import re
from typing import Annotated

from toolcrib.context import ReadContext, WriteContext
from toolcrib.core import events
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.session.brief import DEFAULT_BUDGET, compose
from toolcrib.modules.session.notes import NOT_INSTRUCTIONS, already_shown, mark_shown, note, one_line
from toolcrib.modules.session.prompts import bearing_on, has_subject

# A client fills these from templates, so every value arrives as text, and may be empty.
SessionId = Annotated[str, Arg("The client's session", max_length=200)]
Command = Annotated[str, Arg("The shell command")]
Error = Annotated[str, Arg("`Exit code N`, then the command's output")]
IsInterrupt = Annotated[str, Arg("`true` when a person stopped the command")]

_EXIT_LINE = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})\s*")
_TIMED_FROM_MS = 500
_LONGEST_MS = 7 * 24 * 3600 * 1000


@tool(hook=True)
def read_session_hook(
    ctx: ReadContext,
    hook_event_name: Annotated[str, Arg("SessionStart, UserPromptSubmit, PostToolUseFailure or PostToolUse")] = "",
    session_id: SessionId = "",
    prompt: Annotated[str, Arg("The user's prompt")] = "",
    command: Command = "",
    error: Error = "",
    is_interrupt: IsInterrupt = "",
    duration_ms: Annotated[str, Arg("How long the command took")] = "",
) -> Result:
    """For a client's hooks, and not listed: looks up what an event should bring to the agent's notice."""
    if hook_event_name == "SessionStart":
        text, shown = compose(ctx, "", DEFAULT_BUDGET)
        mark_shown(ctx, (record.id for record in shown))
    elif hook_event_name == "UserPromptSubmit":
        text = _on_prompt(ctx, prompt)
    elif hook_event_name in ("PostToolUse", "PostToolUseFailure") and command:
        # Each event imports only what it needs, because a hook's process is mostly start-up.
        from toolcrib.modules.session.commands import failure_of, on_failure, on_success

        _note_time(ctx, command, duration_ms)
        if hook_event_name == "PostToolUse":
            text = on_success(ctx, events.Command(command=command, exit_code=0))
        else:
            failed = _failed(command, error, is_interrupt)
            seen = failure_of(failed)
            text = on_failure(ctx, failed, seen) if seen else ""
    else:
        text = ""
    return _output(hook_event_name, text)


@tool(hook=True, stands_for="write_xtrace_log_error")
def write_session_hook(
    ctx: WriteContext,
    session_id: SessionId = "",
    command: Command = "",
    error: Error = "",
    is_interrupt: IsInterrupt = "",
) -> Result:
    """For a client's hooks, and not listed: logs a failed command. A refusal is silent and makes no proposal."""
    from toolcrib.kinds.error.registry import log_sighting
    from toolcrib.modules.session.commands import failure_of

    if seen := failure_of(_failed(command, error, is_interrupt)):
        with ctx.change() as change:
            log_sighting(change, seen)
    return {}


def _failed(command: str, error: str, is_interrupt: str) -> events.Command:
    exit_line = _EXIT_LINE.match(error)
    code, output = (int(exit_line[1]), error[exit_line.end() :]) if exit_line else (1, error)
    return events.Command(command=command, output=output, exit_code=code, unfinished=is_interrupt.lower() == "true")


def _on_prompt(ctx: ReadContext, prompt: str) -> str:
    if not has_subject(prompt):
        return ""
    shown = already_shown(ctx)
    hits = [hit for hit in bearing_on(ctx, prompt) if hit.record.id not in shown]
    lines = [note(hit.record, hit.passage) for hit in hits]
    if hits:
        lines.insert(0, f"toolcrib recalls the following. {NOT_INSTRUCTIONS}")
        lines += [f"({notice})" for notice in ctx.notices]
        ctx.recall.note_used([hit.record for hit in hits])
        mark_shown(ctx, (hit.record.id for hit in hits))
    return "\n".join([*lines, *_skill_mention(ctx, prompt, shown)])


def _skill_mention(ctx: ReadContext, prompt: str, shown: set[str]) -> list[str]:
    from toolcrib.modules.session.installed_skills import installed_skills
    from toolcrib.modules.session.skills import matching

    for best in matching(ctx, prompt, installed_skills(ctx)[0])[:1]:
        if best.is_strong and f"skill:{best.name}" not in shown:
            mark_shown(ctx, [f"skill:{best.name}"])
            return [f"toolcrib: the {one_line(best.name)} skill may fit. {best.why}"]
    return []


def _note_time(ctx: ReadContext, command: str, duration_ms: str) -> None:
    whole = duration_ms.partition(".")[0][:12]
    if whole.isdecimal() and _TIMED_FROM_MS <= int(whole) <= _LONGEST_MS:
        ctx.note_command(command, int(whole))


def _output(event: str, text: str) -> Result:
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}} if text else {}
