"""Claude Code."""

import json
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from toolcrib.clients.claude_code import hooks
from toolcrib.clients.client import Answer, Client, Payload, ReadConfig
from toolcrib.clients.footprint import (
    SERVER_NAME,
    Entry,
    Footprint,
    Options,
    command_and_args,
    hook_entries,
    server_entries,
    skill_files,
)
from toolcrib.clients.grants import rules
from toolcrib.clients.transcript import MISSHAPEN, Transcript
from toolcrib.clients.values import home
from toolcrib.core.environment import variables
from toolcrib.core.events import Event, Source

if TYPE_CHECKING:
    from toolcrib.clients.claude_code.transcript import ClaudeTranscript

_TOOL_PREFIX = f"mcp__{SERVER_NAME}__"
_LONGEST_FOLDER_NAME = 200  # a longer one is cut here, and ends in a hash


class ClaudeCode(Client):
    name = "claude-code"
    title = "Claude Code"
    program = "claude"
    variables = ("CLAUDE",)
    shows_the_person = follows_imports = True
    runner = ("claude", "claude -p -- {prompt}")

    def folder(self) -> Path:
        return home("CLAUDE_CONFIG_DIR", ".claude")

    def footprint(self, options: Options) -> Footprint:
        server = {"type": "stdio"} | command_and_args(options.serve_command())
        # It asks about a tool that no rule names, and a rule to ask would keep the user from allowing it for good.
        settings = [
            Entry(("permissions", verdict), _TOOL_PREFIX + name, in_list=True)
            for name, verdict in rules(options, compact=False).items()
            if verdict == "allow" or name == "mutate_*"
        ]
        # With `args` no shell is involved, so a path with a space needs no quoting for bash or for PowerShell.
        command = command_and_args(options.hook_command(self.name))
        answers_hooks = not options.modules or "session" in options.modules
        configs = {
            home("CLAUDE_CONFIG_DIR") / ".claude.json": server_entries("mcpServers", server),
            self.folder() / "settings.json": settings
            + hook_entries(hooks.config(SERVER_NAME * answers_hooks, command)),
        }
        return Footprint(configs, skill_files(self.folder() / "skills"))

    def cautions(self, read: ReadConfig) -> Iterator[str]:
        settings = self.folder() / "settings.json"
        if read(settings, "disableAllHooks"):
            yield f"No hook runs while disableAllHooks is set in {settings}."
        if read(settings, "enabledPlugins", "toolcrib@toolcrib"):
            yield "The plugin is on too, so each hook runs twice. Run: claude plugin uninstall toolcrib@toolcrib"
        if f"'{_TOOL_PREFIX}read_*'" in str(read(settings, "permissions", "allow")):
            yield f"{_TOOL_PREFIX}read_* in {settings} lets tools read files and pages unasked. Remove it to be asked."

    def hook_events(self, payload: Payload, local: bool) -> tuple[Source, list[Event]]:
        events = [] if hooks.is_borrowed(payload) else hooks.events(payload, local)
        return hooks.source(self.name, payload, local), events

    def hook_output(self, payload: Payload, answer: Answer) -> dict[str, Any]:
        return hooks.output(payload, answer)

    def launch_folder(self, cwd: Path) -> Path:
        launched = variables().get("CLAUDE_PROJECT_DIR")
        return Path(launched) if launched and Path(launched).is_dir() else cwd  # even after a `cd` outside it

    def find_transcripts(self) -> Iterator[Transcript]:
        return map(_reader(), sorted(self.folder().glob("projects/*/*.jsonl")))

    def recognise(self, file: Path) -> list[Transcript]:
        return _reader().recognise(file)

    def transcript(self, file: Path, session_id: str) -> Transcript:
        return _reader()(file)

    def resume_command(self, session_id: str) -> str:
        return shlex.join(["claude", "--resume", session_id])

    def project_skill_folders(self, project: Path) -> list[Path]:
        return [project / ".claude" / "skills"]

    def user_skill_folders(self) -> list[Path]:
        return [self.folder() / "skills"]

    def instruction_files(self, folders: list[Path]) -> list[Path]:
        names = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
        own = [folder / name for folder in folders for name in names if (folder / name).is_file()]
        return [*(own or super().instruction_files(folders)), self.folder() / "CLAUDE.md"]

    def memory_folders(self, project: Path) -> list[Path]:
        name = re.sub(r"[^A-Za-z0-9]", "-", str(project))
        pattern = name if len(name) <= _LONGEST_FOLDER_NAME else f"{name[:_LONGEST_FOLDER_NAME]}-*"
        folders = sorted(self.folder().glob(f"projects/{pattern}/memory"))
        # Only the user's settings count: a repository's could point at any folder.
        with suppress(OSError, RuntimeError, *MISSHAPEN):
            settings = json.loads((self.folder() / "settings.json").read_bytes())
            folders.append(Path(settings["autoMemoryDirectory"]).expanduser())
        return [folder for folder in folders if folder.is_absolute() and folder.is_dir()]


def _reader() -> "type[ClaudeTranscript]":
    from toolcrib.clients.claude_code.transcript import ClaudeTranscript  # few hooks read one

    return ClaudeTranscript


CLIENT = ClaudeCode()
