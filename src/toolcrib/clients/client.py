"""What an adapter for a client provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from toolcrib.clients.footprint import Footprint, Options
from toolcrib.clients.transcript import Transcript
from toolcrib.core.events import Event, Source
from toolcrib.core.frozen import frozen

Payload = Mapping[str, Any]
ReadConfig = Callable[..., Any]  # takes a file and the keys down to a value, which is None where there is none


@frozen()
class Answer:
    """What a hook has to say. A client drops the part that it can't show at that event."""

    model: str = ""
    person: str = ""  # one line


class Client(ABC):
    name: str
    title: str
    program: str  # the command that starts it
    variables: tuple[str, ...] = ()  # how the names of its environment variables begin
    runner: tuple[str, str] | None = None  # a name and a command for `task run`; `--` protects a prompt with a dash
    after_a_change = "Restart it for this to take effect."
    shows_the_person = False  # a prompt's hook can put a line before the person
    follows_imports = False  # `@path` in a file of instructions brings in that file
    takes_rules = True  # its config can say which tools run unasked

    @abstractmethod
    def folder(self) -> Path:
        """Where it keeps the user's settings."""

    def is_present(self) -> bool:
        """Skills alone don't count, since another client may read them from this one's folder."""
        import shutil  # which a hook does without

        held = [path.name for path in self.folder().glob("*")]
        return bool(shutil.which(self.program)) or (self.folder().is_dir() and held != ["skills"])

    @abstractmethod
    def footprint(self, options: Options) -> Footprint:
        """The config entries and files that install toolcrib."""

    def cautions(self, read: ReadConfig) -> Iterator[str]:
        """What in the user's own config works against an install, each with what to do about it."""
        return iter(())

    @abstractmethod
    def hook_events(self, payload: Payload, local: bool) -> tuple[Source, list[Event]]:
        """What a hook reports. Files that the payload names are read only when it is `local`."""

    @abstractmethod
    def hook_output(self, payload: Payload, answer: Answer) -> dict[str, Any]: ...

    def launch_folder(self, cwd: Path) -> Path:
        """Where the client started its server, given where a hook says that the agent is now."""
        return cwd

    def find_transcripts(self) -> Iterator[Transcript]:
        return iter(())

    def recognise(self, file: Path) -> list[Transcript]:
        """The sessions in a file, if its content is this client's. One that can't be read raises OSError."""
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

    def instruction_files(self, folders: list[Path]) -> list[Path]:
        """The files that it loads into every session, given the project's folders from its own up to the root."""
        return [folder / "AGENTS.md" for folder in folders]

    def memory_folders(self, project: Path) -> list[Path]:
        """The existing folders of Markdown notes that the client keeps by itself, given the main worktree."""
        return []
