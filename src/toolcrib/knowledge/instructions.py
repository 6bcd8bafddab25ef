"""What a client loads by itself from CLAUDE.md, AGENTS.md and the like, so that no hook says it again."""

import re
import unicodedata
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
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_LINK_TARGET = re.compile(r"(?<=\])\([^()\s]*\)")
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+")
_WRAPPED = re.compile(r"(?<=[^\s.!?:])[ \t]*\n[ \t]*(?=[a-z])")
_LIST_MARK = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?")
_LABEL = re.compile(r"^\W*?\*\*([^*]{1,40})(?::\*\*|\*\*:)")
# Such a heading, or line before a list, reverses each item below it.
_FORBIDDING = re.compile(
    r"(?:(?:what|things) (?:to )?|you (?:must|should) )?(?:never|don'?ts?|do not|not|avoid|forbidden)(?: (?:to )?do)?"
    r"(?: (?:this|these|the following))?"
)
_WORD = re.compile(r"[^\W_]+(?:[._'-][^\W_]+)*[+#]*")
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
        section = section_of(record)
        text = record.text.removeprefix(f"{section}: ")
        if text != record.text and _is_forbidding(section.rpartition(" > ")[2]):
            text = f"Never:\n- {text}"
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
    pending, read = list(files), 0
    for file in pending:  # which grows by each file's imports
        with suppress(OSError, RuntimeError):
            if read < _MOST_FILES and file.is_file():
                read += 1
                with file.open(encoding="utf-8-sig", errors="replace") as opened:
                    text = _COMMENT.sub("", opened.read(_FILE_BYTES))
                yield file, text
                named = (file.parent / Path(name).expanduser() for name in _IMPORT.findall(text) if follows_imports)
                pending += [each for each in named if each not in pending]


def _sentences(text: str) -> Iterator[tuple[str, ...]]:
    """Each as its telling words in their order, so that "never use pip" is not taken for "use pip"."""
    from toolcrib.language.rules import substance

    for line, is_forbidden in _lines(text):
        for sentence in _SENTENCE_END.split(line):
            words = (_SPELLINGS.get(word, word) for word in _words(substance(sentence.lstrip("*_> "))))
            if telling := tuple(word for word in words if word not in _FILLER):
                yield ("not", *telling) if is_forbidden and "not" not in telling else telling


def _lines(text: str) -> Iterator[tuple[str, bool]]:
    """Without its Markdown, and with whether it is an item in a list of what not to do."""
    forbids = False
    for line in filter(str.strip, _WRAPPED.sub(" ", _LINK_TARGET.sub("", text)).splitlines()):
        if mark := _LIST_MARK.match(line):
            line = line[mark.end() :]
        if _is_forbidding(line):
            forbids = True
            continue
        forbids = forbids and bool(mark)
        label = _LABEL.match(line)
        yield (line[label.end() :], forbids or _is_forbidding(label[1])) if label else (line, forbids)


def _is_forbidding(line: str) -> bool:
    return bool(_FORBIDDING.fullmatch(" ".join(_words(line))))


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", text).lower().replace("’", "'"))
