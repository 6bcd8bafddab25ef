"""What an adapter for a client provides."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from toolcrib.clients.footprint import Footprint, Options
from toolcrib.clients.transcript import Transcript
from toolcrib.core.errors import ToolError
from toolcrib.core.events import Event, Source

Payload = Mapping[str, Any]


@dataclass(frozen=True)
class Answer:
    """What a hook has to say. A client drops the part that it can't show at that event."""

    model: str = ""
    person: str = ""  # one line


class Client:
    name: str
    title: str
    installable = False  # it has `footprint`, `hook_events` and `hook_output`
    variables: tuple[str, ...] = ()  # how the names of its environment variables begin
    session_variable = ""  # tells the servers that it starts which session they serve
    runner: tuple[str, str] | None = None  # a name and a command for `task run`; `--` protects a prompt with a dash

    def footprint(self, options: Options) -> Footprint:
        """The config entries and files that install toolcrib."""
        raise self._no_hooks()

    def hook_events(self, payload: Payload, local: bool) -> tuple[Source, list[Event]]:
        """What a hook reports. Files that the payload names are read only when it is `local`."""
        raise self._no_hooks()

    def hook_output(self, payload: Payload, answer: Answer) -> dict[str, Any]:
        raise self._no_hooks()

    def launch_folder(self, cwd: Path) -> Path:
        """Where the client started its server, given where a hook says that the agent is now."""
        return cwd

    def find_transcripts(self) -> Iterator[Transcript]:
        return iter(())

    def recognise(self, file: Path) -> list[Transcript]:
        """The sessions in a file, if its content is this client's."""
        return []

    def transcript(self, file: Path, session_id: str) -> Transcript | None:
        """One session, in a file that is known to be this client's."""
        return None

    def resume_command(self, session_id: str) -> str:
        """For a person to run in the session's folder. Empty where the client has none."""
        return ""

    def project_skill_folders(self, project: Path) -> list[Path]:
        return []

    def user_skill_folders(self) -> list[Path]:
        return []

    def memory_folders(self, project: Path) -> list[Path]:
        """The existing folders of Markdown notes that the client keeps by itself, given the main worktree."""
        return []

    def _no_hooks(self) -> ToolError:
        return ToolError("unsupported", f"toolcrib has no hooks for {self.title}.")
