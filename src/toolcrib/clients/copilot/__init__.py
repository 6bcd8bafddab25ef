"""GitHub's Copilot CLI."""

import json
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from toolcrib.clients.client import Answer, Client, Payload, ReadConfig
from toolcrib.clients.copilot import hooks
from toolcrib.clients.copilot.transcript import CopilotTranscript
from toolcrib.clients.footprint import (
    SERVER_NAME,
    Entry,
    Footprint,
    Options,
    command_and_args,
    server_entries,
    shared_skills,
    skill_files,
)
from toolcrib.clients.transcript import Transcript
from toolcrib.clients.values import home
from toolcrib.core.events import Event, Source


class Copilot(Client):
    name = "copilot"
    title = "Copilot CLI"
    program = "copilot"
    variables = ("COPILOT",)
    takes_rules = False

    def folder(self) -> Path:
        return home("COPILOT_HOME", ".copilot")

    def instruction_files(self, folders: list[Path]) -> list[Path]:
        names = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")
        return [*(folder / name for folder in folders for name in names), self.folder() / "copilot-instructions.md"]

    def footprint(self, options: Options) -> Footprint:
        # It runs any tool that is marked read-only, whatever its own rules for files and the web.
        server = {"type": "local"} | command_and_args(options.serve_command("--compact", "--narrow-hints"))
        entries = server_entries("mcpServers", server)
        entries.append(Entry(("mcpServers", SERVER_NAME, "tools"), ["*"], is_default=True))
        config = {"version": 1, "hooks": hooks.config(options.hook_command(self.name))}
        files = {self.folder() / "hooks" / "toolcrib.json": json.dumps(config, indent=2) + "\n"}
        return Footprint({self.folder() / "mcp-config.json": entries}, files | skill_files(shared_skills()))

    def cautions(self, read: ReadConfig) -> Iterator[str]:
        if read(settings := self.folder() / "settings.json", "disableAllHooks"):
            yield f"No hook runs while disableAllHooks is set in {settings}."

    def hook_events(self, payload: Payload, local: bool) -> tuple[Source, list[Event]]:
        source = hooks.source(self.name, payload, self.folder() / "session-state" if local else None)
        return source, hooks.events(payload, source, local)

    def hook_output(self, payload: Payload, answer: Answer) -> dict[str, Any]:
        return hooks.output(payload, answer)

    def find_transcripts(self) -> Iterator[Transcript]:
        return map(CopilotTranscript, sorted(self.folder().glob("session-state/*/events.jsonl")))

    def recognise(self, file: Path) -> list[Transcript]:
        return CopilotTranscript.recognise(file)

    def transcript(self, file: Path, session_id: str) -> Transcript:
        return CopilotTranscript(file)

    def resume_command(self, session_id: str) -> str:
        return shlex.join(["copilot", f"--resume={session_id}"])


CLIENT = Copilot()
