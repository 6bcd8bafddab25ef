"""Cursor. It is built from Cursor's documentation, and has not been run against the program."""

from pathlib import Path
from typing import Any

from toolcrib.clients.client import Answer, Client, Payload
from toolcrib.clients.cursor import hooks
from toolcrib.clients.footprint import (
    Entry,
    Footprint,
    Options,
    command_and_args,
    hook_entries,
    server_entries,
    shared_skills,
    shell_command,
    skill_files,
)
from toolcrib.core.events import Event, Source


class Cursor(Client):
    name = "cursor"
    title = "Cursor"
    program = "cursor"
    variables = ("CURSOR",)
    takes_rules = False

    def folder(self) -> Path:
        return Path.home() / ".cursor"

    def footprint(self, options: Options) -> Footprint:
        # Cursor starts its servers outside the project.
        server = command_and_args(options.serve_command("--compact", "--project", "${workspaceFolder}"))
        entries = hook_entries(hooks.config(shell_command(options.hook_command(self.name))))
        configs = {
            self.folder() / "mcp.json": server_entries("mcpServers", server),
            self.folder() / "hooks.json": [Entry(("version",), 1, is_default=True), *entries],
        }
        return Footprint(configs, skill_files(shared_skills()))

    def hook_events(self, payload: Payload, local: bool) -> tuple[Source, list[Event]]:
        source = hooks.source(self.name, payload)
        return source, hooks.events(payload, source.cwd)

    def hook_output(self, payload: Payload, answer: Answer) -> dict[str, Any]:
        return hooks.output(payload, answer)

    def project_skill_folders(self, project: Path) -> list[Path]:
        return [project / ".cursor" / "skills"]

    def user_skill_folders(self) -> list[Path]:
        return [self.folder() / "skills"]


CLIENT = Cursor()
