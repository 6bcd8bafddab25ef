"""OpenAI's Codex."""

import glob
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from toolcrib.clients.claude_code import hooks as claude
from toolcrib.clients.client import Answer, Client, Payload, ReadConfig
from toolcrib.clients.codex import hooks
from toolcrib.clients.codex.transcript import CodexTranscript, is_subagent
from toolcrib.clients.footprint import (
    SERVER_NAME,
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
from toolcrib.clients.grants import granted
from toolcrib.clients.transcript import Transcript
from toolcrib.clients.values import home, mapping
from toolcrib.core.events import Event, Source
from toolcrib.core.settings import VARIABLES

_SERVER = ("mcp_servers", SERVER_NAME)


class Codex(Client):
    name = "codex"
    title = "Codex"
    shows_the_person = True
    program = "codex"
    variables = ("CODEX",)
    after_a_change = "Start codex, enter /hooks, and review and trust the hooks that are new or changed."

    def folder(self) -> Path:
        return home("CODEX_HOME", ".codex")

    def instruction_files(self, folders: list[Path]) -> list[Path]:
        overrides = (folder / "AGENTS.override.md" for folder in (*folders, self.folder()))
        return [file if file.is_file() else file.with_name("AGENTS.md") for file in overrides]

    def footprint(self, options: Options) -> Footprint:
        # Left to itself, Codex runs any tool that is marked read-only, outside its sandbox.
        server = command_and_args(options.serve_command("--compact")) | {"default_tools_approval_mode": "prompt"}
        entries = server_entries("mcp_servers", server)
        # It gives a server only the variables that are named, and without these it would open another store.
        entries += [Entry((*_SERVER, "env_vars"), name, in_list=True) for name in (*VARIABLES, "XDG_DATA_HOME")]
        entries += [
            Entry((*_SERVER, "tools", name, "approval_mode"), "approve", is_default=True) for name in granted(options)
        ]
        configs = {
            self.folder() / "config.toml": entries,
            self.folder() / "hooks.json": hook_entries(hooks.config(shell_command(options.hook_command(self.name)))),
        }
        return Footprint(configs, skill_files(shared_skills()))

    def cautions(self, read: ReadConfig) -> Iterator[str]:
        config, file = self.folder() / "config.toml", self.folder() / "hooks.json"
        if read(config, "features", "hooks") is False:
            yield f"No hook runs while features.hooks is false in {config}."
        reviewed = mapping(read(config, "hooks", "state"))
        keys = [
            f"{file.name}:{re.sub('(?<=[a-z])(?=[A-Z])', '_', event).lower()}:{index}:0"
            for event, groups in mapping(read(file, "hooks")).items()
            for index, group in enumerate(groups if isinstance(groups, list) else ())
            if f"hook {self.name}" in str(group)
        ]
        trusted = [name for name, state in reviewed.items() if mapping(state).get("trusted_hash")]
        if not all(any(name.endswith(key) for name in trusted) for key in keys):
            yield f"Codex skips toolcrib's hooks, without a word, until you trust them. {self.after_a_change}"

    def hook_events(self, payload: Payload, local: bool) -> tuple[Source, list[Event]]:
        source = claude.source(self.name, payload, local)
        return source, hooks.events(payload, source)

    def hook_output(self, payload: Payload, answer: Answer) -> dict[str, Any]:
        return claude.output(payload, answer)

    def find_transcripts(self) -> Iterator[Transcript]:
        folder = self.folder()
        files = [*folder.glob("sessions/*/*/*/rollout-*.jsonl"), *folder.glob("archived_sessions/rollout-*.jsonl")]
        return (CodexTranscript(file) for file in sorted(files, key=lambda file: file.name) if not is_subagent(file))

    def recognise(self, file: Path) -> list[Transcript]:
        return CodexTranscript.recognise(file)

    def transcript(self, file: Path, session_id: str) -> Transcript:
        """A subagent's hooks name its own rollout."""
        pattern = f"sessions/*/*/*/rollout-*-{glob.escape(Path(session_id).name)}.jsonl"
        return CodexTranscript(next(self.folder().glob(pattern), file) if is_subagent(file) else file)

    def resume_command(self, session_id: str) -> str:
        return shlex.join(["codex", "resume", session_id])


CLIENT = Codex()
