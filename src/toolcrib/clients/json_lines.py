"""Streams a transcript of JSON lines, which is what most clients write."""

import heapq
import json
import os
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from toolcrib.clients.transcript import MISSHAPEN, Reading, Transcript
from toolcrib.core.events import Event, Source

Line = dict[str, Any]

_LONGEST_LINE = 32 * 1024 * 1024
_BATCH_BYTES = 64 * 1024
_HEAD_LINES = 200
_TAIL_BYTES = 2 * 1024 * 1024
_CHECKED_BYTES = 256


class UnknownLine(ValueError):
    """A kind of line that the parser has not been taught."""


class Parser(ABC):
    """Turns one file's lines into events."""

    most_held = 200

    def __init__(self, source: Source, file: Path) -> None:
        self.source = source
        self.file = file
        self.branch = ""
        self.offset = 0  # of the line being parsed
        self.held: dict[str, tuple[int, Any]] = {}

    @abstractmethod
    def events(self, line: Line) -> Iterable[Event]:
        """May raise any of MISSHAPEN, which skips the line."""

    def hold(self, name: str, value: Any) -> None:
        """Keep something for a later line, such as a call for its result. A later pass gets it from this line again."""
        self.held.pop(name, None)  # so that it counts as the newest
        self.held[name] = (self.offset, value)
        if len(self.held) > self.most_held:
            del self.held[next(iter(self.held))]

    def peek(self, name: str) -> Any:
        return self.held.get(name, (0, None))[1]

    def take(self, name: str) -> Any:
        return self.held.pop(name, (0, None))[1]


class LinesTranscript(Transcript):
    parser: type[Parser]

    @classmethod
    def recognise(cls, file: Path) -> list[Transcript]:
        return [cls(file)] if any(map(cls.is_own, head(file))) else []

    @staticmethod
    @abstractmethod
    def is_own(line: Line) -> bool:
        """Whether only this client writes such a line."""

    def _events(self, reading: Reading) -> Iterator[Event]:
        main, *subagents = (self.parser(reading.source, file) for file in self.files())
        streams = [_stream(main, "", reading), *(_subagent_stream(parser, reading) for parser in subagents)]
        yield from heapq.merge(*streams, key=lambda event: event.at)
        if branch := main.branch:
            reading.positions["branch"] = branch
        if isinstance(latest := reading.positions.get("branch"), str):
            reading.source = replace(reading.source, branch=latest)


def head(file: Path) -> Iterator[Line]:
    """The first lines that parse, read only as far as they are asked for. If whole lines give none, that is OSError."""
    has_lines = has_json = False
    with file.open("rb") as stream:
        # A folder may hold large files of any kind, and only one that is named as a transcript is worth searching.
        is_searched = file.suffix.lower() == ".jsonl"
        for raw in islice(iter(lambda: stream.readline(_LONGEST_LINE), b""), _HEAD_LINES):
            if (line := _parsed(raw)) is not None:
                has_json = True
                yield line
            elif not is_searched and (b"\0" in raw[:_CHECKED_BYTES] or len(raw) == _LONGEST_LINE):
                return
            has_lines |= not raw.isspace() and (raw.endswith(b"\n") or b"\r" in raw)
    if is_searched and has_lines and not has_json:
        raise OSError("it is not UTF-8 text with one JSON object on each line")


def tail(file: Path, mentioning: str) -> Iterator[Line]:
    """The last lines that hold this text, latest first."""
    if not os.path.isfile(file):  # noqa: PTH113 - pathlib's raises for a long name
        return
    with suppress(OSError), file.open("rb") as stream:
        stream.seek(max(0, stream.seek(0, os.SEEK_END) - _TAIL_BYTES))
        wanted = mentioning.encode()
        yield from filter(None, (_parsed(raw) for raw in reversed(stream.readlines()) if wanted in raw))


def _parsed(raw: bytes) -> Line | None:
    try:
        line = json.loads(raw.decode(errors="replace").lstrip("\ufeff\0"))  # a crash can leave NULs before a line
    except (ValueError, RecursionError):
        return None
    return line if isinstance(line, dict) else None


def _subagent_stream(parser: Parser, reading: Reading) -> Iterator[Event]:
    try:
        yield from _stream(parser, parser.file.name, reading)
    except OSError as problem:
        reading.unreadable[parser.file] = problem


def _stream(parser: Parser, name: str, reading: Reading) -> Iterator[Event]:
    offset = _resume(parser, reading.positions.get(name), reading)
    for raw in _lines(parser.file, offset):
        parser.offset = offset
        line = _parsed(raw)
        if line is None and not raw.endswith(b"\n") and len(raw) < _LONGEST_LINE:
            reading.skipped += bool(raw.strip())
            break  # its client may still be writing it
        offset += len(raw)
        reading.bytes_read += len(raw)
        if line is None:
            reading.skipped += raw.endswith(b"\n") and not raw.isspace()
            continue
        try:
            events = list(parser.events(line))
        except MISSHAPEN:
            reading.skipped += 1
        else:
            yield from events
    held = {key: at for key, (at, _) in parser.held.items()}
    reading.positions[name] = [offset, _checksum(parser.file, offset), held]


def _resume(parser: Parser, position: Any, reading: Reading) -> int:
    """Where to go on, with the parser as the last pass left it."""
    if position is None:
        return 0
    with suppress(*MISSHAPEN):
        offset, checksum, held = position
        if offset >= 0 and all(0 <= at < offset for at in held.values()) and checksum == _checksum(parser.file, offset):
            for parser.offset in sorted(set(held.values())):
                with suppress(*MISSHAPEN):
                    list(parser.events(_parsed(next(_lines(parser.file, parser.offset), b"")) or {}))
            parser.held = {key: value for key, value in parser.held.items() if key in held}
            parser.branch = ""
            return int(offset)
    reading.restarted = True
    return 0


def _checksum(file: Path, offset: int) -> int:
    with file.open("rb") as stream:
        start = stream.seek(max(0, offset - _CHECKED_BYTES))
        return zlib.crc32(stream.read(offset - start))


def _lines(file: Path, offset: int) -> Iterator[bytes]:
    """In batches, with the file closed in between, since a session may have more subagents than we may open files."""
    while True:
        batch, end = [], offset + _BATCH_BYTES
        with file.open("rb") as stream:
            stream.seek(offset)
            while offset < end and (raw := stream.readline(_LONGEST_LINE)):
                batch.append(raw)
                offset += len(raw)
        yield from batch
        if offset < end:
            return
