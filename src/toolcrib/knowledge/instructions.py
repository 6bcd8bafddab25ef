"""What a client loads by itself from CLAUDE.md, AGENTS.md and the like, so that no hook says it again."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from toolcrib.clients import client_named
from toolcrib.context import ReadContext
from toolcrib.kinds.memory import MEMORY, section_of
from toolcrib.store.records import Record

_FILE_BYTES = 200_000
_MOST_FILES = 60
_IMPORT = re.compile(r"(?<!\S)@([\w./~-]+\.md)\b")
_UNREAD = re.compile(r"<!--.*?-->", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\n")
_WRAPPED = re.compile(r"(?<=[^\s.!?:])[ \t]*\n[ \t]*(?=[a-z])")
_LEAD = re.compile(r"^\W*(?:\d+[.)]\s+)?(?:\*\*[^*]{1,40}(?::\*\*|\*\*:))?")
_WORD = re.compile(r"\w+(?:[.'+#-]\w+)*")
_FILLER = {"a", "an", "the", "we", "you", "i", "always", "please", "here", "do", "should", "must", "and", "ever"}
_SPELLINGS = {"never": "not", "don't": "not", "dont": "not"}


class Instructions:
    """Without a client's name, they are the project's CLAUDE.md and AGENTS.md."""

    def __init__(self, ctx: ReadContext, client: str = "") -> None:
        self._caller, self._client = ctx.caller, client

    def file_with(self, record: Record) -> str:
        """The name of a file that says every sentence of a note. Empty if the note adds anything."""
        laptop = self._caller.laptop
        if record.kind != MEMORY.name or not (laptop.has_instructions if laptop else self._said):
            return ""
        text = record.text.removeprefix(f"{section_of(record)}: ")
        origins = MEMORY.fields(record)["imported_from"] if record.version == 1 else []
        return laptop.ask("", "file_saying", text, origins) if laptop else self.file_saying(text, origins)

    def file_saying(self, text: str, origins: list[str]) -> str:
        """`origins` are the files that the text was imported from."""
        for file in ((self._caller.root or Path()) / name for name in origins):
            if file in self._loaded:
                return file.name
        files = [self._said.get(sentence, "") for sentence in _sentences(text)]
        return files[0] if files and all(files) else ""

    @property
    def exist(self) -> bool:
        return bool(self._loaded)

    @cached_property
    def _said(self) -> dict[tuple[str, ...], str]:
        return {sentence: file.name for file, text in self._loaded.items() for sentence in _sentences(text)}

    @cached_property
    def _loaded(self) -> dict[Path, str]:
        root, start = self._caller.root, self._caller.start
        if not (root and start):
            return {}
        folders = [each for each in (start, *start.parents) if each.is_relative_to(root)] or [root]
        if self._client:
            files = client_named(self._client).instruction_files(folders)
        else:
            files = [folder / name for folder in folders for name in ("CLAUDE.md", "AGENTS.md")]
        follows = not self._client or client_named(self._client).follows_imports
        return dict(_texts(files, follows))


def _texts(files: Iterable[Path], follows_imports: bool) -> Iterator[tuple[Path, str]]:
    pending = list(files)
    read = 0
    for file in pending:
        with suppress(OSError, RuntimeError):
            if read < _MOST_FILES and file.is_file():
                read += 1
                with file.open(encoding="utf-8-sig", errors="replace") as opened:
                    text = _UNREAD.sub("", opened.read(_FILE_BYTES))
                yield file, text
                named = (file.parent / Path(name).expanduser() for name in _IMPORT.findall(text) if follows_imports)
                pending += [each for each in named if each not in pending]


def _sentences(text: str) -> Iterator[tuple[str, ...]]:
    """Each as its telling words in their order, so that "never use pip" is not taken for "use pip"."""
    from toolcrib.language.rules import substance

    for sentence in _SENTENCE_END.split(_WRAPPED.sub(" ", text)):
        words = _WORD.findall(substance(_LEAD.sub("", sentence)).lower())
        if telling := tuple(_SPELLINGS.get(word, word) for word in words if word not in _FILLER):
            yield telling
