"""OpenCode. It has no hooks of its own, so data/opencode-plugin.js reports its events in Claude Code's shape."""

import json
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from toolcrib.clients.claude_code import hooks
from toolcrib.clients.client import Answer, Client, Payload
from toolcrib.clients.footprint import (
    SERVER_NAME,
    Entry,
    Footprint,
    Options,
    server_entries,
    shared_skills,
    skill_files,
)
from toolcrib.clients.grants import rules
from toolcrib.clients.opencode.parts import tool_events
from toolcrib.clients.opencode.transcript import OpenCodeTranscript, is_database, sessions_in
from toolcrib.clients.transcript import Transcript
from toolcrib.clients.values import home, mapping, text
from toolcrib.core.environment import variables
from toolcrib.core.events import Event, Source
from toolcrib.core.shipped import shipped_path


class OpenCode(Client):
    name = "opencode"
    title = "OpenCode"
    program = "opencode"
    variables = ("OPENCODE", "XDG_")
    runner = ("opencode", "opencode run -- {prompt}")

    def folder(self) -> Path:
        return home("XDG_CONFIG_HOME", ".config") / "opencode"

    def instruction_files(self, folders: list[Path]) -> list[Path]:
        own = [file for file in super().instruction_files(folders) if file.is_file()]
        return [*(own or (folder / "CLAUDE.md" for folder in folders)), self.folder() / "AGENTS.md"]

    def footprint(self, options: Options) -> Footprint:
        folder = self.folder()
        commented = folder / "opencode.jsonc"
        entries = server_entries("mcp", {"type": "local", "command": options.serve_command("--compact")})
        # OpenCode runs a tool that no rule names.
        entries += [
            Entry(("permission", f"{SERVER_NAME}_{name}"), verdict, is_rule=True)
            for name, verdict in rules(options, compact=True).items()
        ]
        plugin = shipped_path("data", "opencode-plugin.js").read_text(encoding="utf-8")
        plugin = plugin.replace('["toolcrib", "hook", "opencode"]', json.dumps(options.hook_command(self.name)))
        return Footprint(
            {commented if commented.exists() else folder / "opencode.json": entries},
            {folder / "plugins" / "toolcrib.js": plugin} | skill_files(Path.home() / ".claude" / "skills"),
        )

    def hook_events(self, payload: Payload, local: bool) -> tuple[Source, list[Event]]:
        source = hooks.source(self.name, payload, local)
        if local and not source.transcript:
            newest = max(_databases(), key=lambda file: file.stat().st_mtime, default="")
            source = replace(source, transcript=str(newest))
        if part := mapping(payload.get("part")):  # a finished tool call, as the database will have it
            return source, tool_events(part, source.cwd, text(payload.get("agent_id")), local)
        return source, hooks.events(payload, local)

    def hook_output(self, payload: Payload, answer: Answer) -> dict[str, Any]:
        return hooks.output(payload, answer)

    def find_transcripts(self) -> Iterator[Transcript]:
        for file in _databases():
            try:
                yield from sessions_in(file)
            except OSError:
                yield OpenCodeTranscript(file, "")  # reading it raises the cause, and the other databases go on

    def recognise(self, file: Path) -> list[Transcript]:
        return sessions_in(file) if is_database(file) else []

    def transcript(self, file: Path, session_id: str) -> Transcript:
        return OpenCodeTranscript(file, session_id)

    def resume_command(self, session_id: str) -> str:
        return shlex.join(["opencode", "--session", session_id])

    def project_skill_folders(self, project: Path) -> list[Path]:
        return [project / ".opencode" / "skills", project / ".agents" / "skills"]

    def user_skill_folders(self) -> list[Path]:
        return [self.folder() / "skills", shared_skills()]


def _databases() -> list[Path]:
    """Each release channel has its own."""
    folder = home("XDG_DATA_HOME", ".local", "share") / "opencode"
    chosen = variables().get("OPENCODE_DB")
    return [file for file in ([folder / chosen] if chosen else sorted(folder.glob("opencode*.db"))) if file.is_file()]


CLIENT = OpenCode()
