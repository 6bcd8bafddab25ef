"""OpenCode. It has no hooks of its own, so data/opencode-plugin.js reports its events in Claude Code's shape."""

import json
import os
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from toolcrib.clients.claude_code import hooks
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
from toolcrib.clients.opencode.parts import tool_events
from toolcrib.clients.opencode.transcript import OpenCodeTranscript, sessions_in
from toolcrib.clients.transcript import Transcript
from toolcrib.clients.values import home, mapping, text
from toolcrib.core.events import Event, Source
from toolcrib.core.shipped import shipped_path


class OpenCode(Client):
    name = "opencode"
    title = "OpenCode"
    installable = True
    variables = ("OPENCODE", "XDG_")
    runner = ("opencode", "opencode run -- {prompt}")

    def footprint(self, options: Options) -> Footprint:
        folder = _config_folder()
        commented = folder / "opencode.jsonc"
        server = {"type": "local", "command": [*toolcrib_command(), "serve", "--compact", *options.flags]}
        rules = {"read": "allow", "mutate": "ask"} | ({"write": "allow"} if options.allow_writes else {})
        entries = server_entries("mcp", server)
        entries += [Entry(("permission", f"{SERVER_NAME}_{kind}_*"), rules[kind], short_form=True) for kind in rules]
        plugin = shipped_path("data", "opencode-plugin.js").read_text(encoding="utf-8")
        command = json.dumps([*toolcrib_command(), "hook", self.name, *options.flags])
        return Footprint(
            folder / RECEIPT,
            {commented if commented.exists() else folder / "opencode.json": entries},
            {folder / "plugins" / "toolcrib.js": plugin.replace('["toolcrib", "hook", "opencode"]', command)}
            | skill_files(Path.home() / ".claude" / "skills"),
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
            yield from sessions_in(file)

    def recognise(self, file: Path) -> list[Transcript]:
        return sessions_in(file)

    def transcript(self, file: Path, session_id: str) -> Transcript:
        return OpenCodeTranscript(file, session_id)

    def resume_command(self, session_id: str) -> str:
        return shlex.join(["opencode", "--session", session_id])

    def project_skill_folders(self, project: Path) -> list[Path]:
        return [project / ".opencode" / "skills", project / ".agents" / "skills"]

    def user_skill_folders(self) -> list[Path]:
        return [_config_folder() / "skills", Path.home() / ".agents" / "skills"]


def _config_folder() -> Path:
    return home("XDG_CONFIG_HOME", ".config") / "opencode"


def _databases() -> list[Path]:
    """Each release channel has its own."""
    folder = home("XDG_DATA_HOME", ".local", "share") / "opencode"
    chosen = os.environ.get("OPENCODE_DB")
    return [file for file in ([folder / chosen] if chosen else sorted(folder.glob("opencode*.db"))) if file.is_file()]


CLIENT = OpenCode()
