"""GitHub's Copilot CLI."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from toolcrib.clients.client import Client
from toolcrib.clients.copilot.transcript import CopilotTranscript
from toolcrib.clients.transcript import Transcript
from toolcrib.clients.values import home


class Copilot(Client):
    name = "copilot"
    title = "Copilot CLI"
    variables = ("COPILOT",)

    def find_transcripts(self) -> Iterator[Transcript]:
        return map(CopilotTranscript, sorted(_folder().glob("session-state/*/events.jsonl")))

    def recognise(self, file: Path) -> list[Transcript]:
        return CopilotTranscript.recognise(file)

    def transcript(self, file: Path, session_id: str) -> Transcript:
        return CopilotTranscript(file)

    def resume_command(self, session_id: str) -> str:
        return shlex.join(["copilot", f"--resume={session_id}"])


def _folder() -> Path:
    return home("COPILOT_HOME", ".copilot")


CLIENT = Copilot()
