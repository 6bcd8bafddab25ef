"""OpenAI's Codex."""

import glob
import shlex
from collections.abc import Iterator
from pathlib import Path

from toolcrib.clients.client import Client
from toolcrib.clients.codex.transcript import CodexTranscript, is_subagent
from toolcrib.clients.transcript import Transcript
from toolcrib.clients.values import home


class Codex(Client):
    name = "codex"
    title = "Codex"
    variables = ("CODEX",)

    def find_transcripts(self) -> Iterator[Transcript]:
        folder = _folder()
        files = [*folder.glob("sessions/*/*/*/rollout-*.jsonl"), *folder.glob("archived_sessions/rollout-*.jsonl")]
        return (CodexTranscript(file) for file in sorted(files, key=lambda file: file.name) if not is_subagent(file))

    def recognise(self, file: Path) -> list[Transcript]:
        return CodexTranscript.recognise(file)

    def transcript(self, file: Path, session_id: str) -> Transcript:
        """A subagent's hooks name its own rollout."""
        pattern = f"sessions/*/*/*/rollout-*-{glob.escape(Path(session_id).name)}.jsonl"
        return CodexTranscript(next(_folder().glob(pattern), file) if is_subagent(file) else file)

    def resume_command(self, session_id: str) -> str:
        return shlex.join(["codex", "resume", session_id])


def _folder() -> Path:
    return home("CODEX_HOME", ".codex")


CLIENT = Codex()
