"""Google's Gemini CLI."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from toolcrib.clients.client import Client
from toolcrib.clients.gemini.transcript import GeminiDocument, GeminiTranscript
from toolcrib.clients.transcript import Transcript
from toolcrib.clients.values import home


class Gemini(Client):
    name = "gemini"
    title = "Gemini CLI"
    variables = ("GEMINI",)

    def find_transcripts(self) -> Iterator[Transcript]:
        for file in sorted(_folder().glob("tmp/*/chats/session-*.json*")):
            yield from [GeminiTranscript(file)] if file.suffix == ".jsonl" else GeminiDocument.recognise(file)

    def recognise(self, file: Path) -> list[Transcript]:
        return GeminiDocument.recognise(file) or GeminiTranscript.recognise(file)

    def transcript(self, file: Path, session_id: str) -> Transcript:
        return GeminiDocument(file) if file.suffix == ".json" else GeminiTranscript(file)

    def resume_command(self, session_id: str) -> str:
        return shlex.join(["gemini", "--resume", session_id])


def _folder() -> Path:
    return home("GEMINI_CLI_HOME") / ".gemini"


CLIENT = Gemini()
