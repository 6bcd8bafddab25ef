"""Google's Gemini CLI."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from toolcrib.clients.claude_code import hooks as claude
from toolcrib.clients.client import Answer, Client, Payload, ReadConfig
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
from toolcrib.clients.gemini import hooks
from toolcrib.clients.gemini.transcript import GeminiDocument, GeminiTranscript, was_converted
from toolcrib.clients.grants import granted
from toolcrib.clients.transcript import Transcript
from toolcrib.clients.values import home, mapping
from toolcrib.core.events import Event, Source

# At the lowest priority, so that any rule of the user's wins.
_RULE = '\n[[rule]]\nmcpName = "{server}"\ntoolName = "{tool}"\ndecision = "allow"\npriority = 0\n'


class Gemini(Client):
    name = "gemini"
    title = "Gemini CLI"
    shows_the_person = follows_imports = True
    program = "gemini"
    variables = ("GEMINI",)
    after_a_change = "Restart it. It starts the server only in a folder that you have trusted."

    def folder(self) -> Path:
        return home("GEMINI_CLI_HOME") / ".gemini"

    def instruction_files(self, folders: list[Path]) -> list[Path]:
        return [folder / "GEMINI.md" for folder in (*folders, self.folder())]

    def footprint(self, options: Options) -> Footprint:
        entries = server_entries("mcpServers", command_and_args(options.serve_command("--compact")))
        # It keeps a variable from a server if its name looks like a secret's.
        entries += [
            Entry(("mcpServers", SERVER_NAME, "env", name), f"${{{name}:-}}", is_default=True)
            for name in ("TOOLCRIB_AUTHOR", "TOOLCRIB_EMBED_KEY")
        ]
        entries += hook_entries(hooks.config(shell_command(options.hook_command(self.name))))
        policy = "".join(_RULE.format(server=SERVER_NAME, tool=name) for name in granted(options))
        files = {self.folder() / "policies" / "toolcrib.toml": f"# Written by `toolcrib install gemini`.\n{policy}"}
        return Footprint({self.folder() / "settings.json": entries}, files | skill_files(shared_skills()))

    def cautions(self, read: ReadConfig) -> Iterator[str]:
        settings = self.folder() / "settings.json"
        switches = mapping(read(settings, "hooksConfig"))
        if switches.get("enabled") is False or SERVER_NAME in str(switches.get("disabled")):
            yield f"hooksConfig in {settings} turns toolcrib's hooks off. Enter /hooks enable-all in Gemini CLI."

    def hook_events(self, payload: Payload, local: bool) -> tuple[Source, list[Event]]:
        return claude.source(self.name, payload, local), hooks.events(payload)

    def hook_output(self, payload: Payload, answer: Answer) -> dict[str, Any]:
        return claude.output(payload, answer, hooks.MODEL_LISTENS)

    def find_transcripts(self) -> Iterator[Transcript]:
        for file in sorted(self.folder().glob("tmp/*/chats/session-*.json*")):
            if file.suffix == ".jsonl" or (file.suffix == ".json" and not was_converted(file)):
                yield self.transcript(file, "")

    def recognise(self, file: Path) -> list[Transcript]:
        return GeminiDocument.recognise(file) or GeminiTranscript.recognise(file)

    def transcript(self, file: Path, session_id: str) -> Transcript:
        return GeminiDocument(file) if file.suffix == ".json" else GeminiTranscript(file)

    def resume_command(self, session_id: str) -> str:
        return shlex.join(["gemini", "--resume", session_id])


CLIENT = Gemini()
