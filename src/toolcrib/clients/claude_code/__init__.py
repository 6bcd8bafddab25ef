"""Claude Code."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from toolcrib.clients.claude_code import hooks
from toolcrib.clients.claude_code.transcript import ClaudeTranscript
from toolcrib.clients.client import Answer, Client, Payload
from toolcrib.clients.footprint import (
    RECEIPT,
    SERVER_NAME,
    Entry,
    Footprint,
    Options,
    server_entries,
    skill_files,
    toolcrib_command,
)
from toolcrib.clients.transcript import MISSHAPEN, Transcript
from toolcrib.clients.values import home
from toolcrib.core.events import Event, Source

_LONGEST_FOLDER_NAME = 200  # a longer one is cut here, and ends in a hash


class ClaudeCode(Client):
    name = "claude-code"
    title = "Claude Code"
    installable = True
    variables = ("CLAUDE",)
    session_variable = "CLAUDE_CODE_SESSION_ID"
    runner = ("claude", "claude -p -- {prompt}")

    def footprint(self, options: Options) -> Footprint:
        folder = _folder()
        program, *arguments = toolcrib_command()
        server = {"type": "stdio", "command": program, "args": [*arguments, "serve", *options.flags]}
        # Claude Code runs a hook's command in a POSIX shell on Windows too.
        command = shlex.join([Path(program).as_posix(), *arguments, "hook", self.name, *options.flags])
        rules = [("allow", "read"), ("ask", "mutate"), *[("allow", "write")] * options.allow_writes]
        settings = [Entry(("permissions", verdict), f"mcp__{SERVER_NAME}__{kind}_*", True) for verdict, kind in rules]
        for event, groups in hooks.config(SERVER_NAME, command).items():
            settings += [Entry(("hooks", event), group, True) for group in groups]
        configs = {
            home("CLAUDE_CONFIG_DIR") / ".claude.json": server_entries("mcpServers", server),
            folder / "settings.json": settings,
        }
        return Footprint(folder / RECEIPT, configs, skill_files(folder / "skills"))

    def hook_events(self, payload: Payload, local: bool) -> tuple[Source, list[Event]]:
        return hooks.source(self.name, payload, local), hooks.events(payload, local)

    def hook_output(self, payload: Payload, answer: Answer) -> dict[str, Any]:
        return hooks.output(payload, answer)

    def launch_folder(self, cwd: Path) -> Path:
        launched = os.environ.get("CLAUDE_PROJECT_DIR")
        return Path(launched) if launched and cwd.is_relative_to(launched) else cwd

    def find_transcripts(self) -> Iterator[Transcript]:
        return map(ClaudeTranscript, sorted(_folder().glob("projects/*/*.jsonl")))

    def recognise(self, file: Path) -> list[Transcript]:
        return ClaudeTranscript.recognise(file)

    def transcript(self, file: Path, session_id: str) -> Transcript:
        return ClaudeTranscript(file)

    def resume_command(self, session_id: str) -> str:
        return shlex.join(["claude", "--resume", session_id])

    def project_skill_folders(self, project: Path) -> list[Path]:
        return [project / ".claude" / "skills"]

    def user_skill_folders(self) -> list[Path]:
        return [_folder() / "skills"]

    def memory_folders(self, project: Path) -> list[Path]:
        name = re.sub(r"[^A-Za-z0-9]", "-", str(project))
        pattern = name if len(name) <= _LONGEST_FOLDER_NAME else f"{name[:_LONGEST_FOLDER_NAME]}-*"
        folders = sorted(_folder().glob(f"projects/{pattern}/memory"))
        # Only the user's settings count: a repository's could point at any folder.
        with suppress(OSError, RuntimeError, *MISSHAPEN):
            settings = json.loads((_folder() / "settings.json").read_bytes())
            folders.append(Path(settings["autoMemoryDirectory"]).expanduser())
        return [folder for folder in folders if folder.is_absolute() and folder.is_dir()]


def _folder() -> Path:
    return home("CLAUDE_CONFIG_DIR", ".claude")


CLIENT = ClaudeCode()
