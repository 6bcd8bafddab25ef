"""Decoding with the ffmpeg program, for the containers that libsndfile doesn't know."""

import re
import shutil
import struct
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from toolcrib.access.environment import minimal_environment
from toolcrib.core.errors import ToolError

# How a file starts, the format's name, and ffmpeg's reader for it. Left to choose, ffmpeg would also follow playlists.
_CONTAINERS = [
    (rb"....ftyp", "m4a", "mov"),
    (rb"\xff[\xf0\xf1\xf8\xf9]", "aac", "aac"),
    (rb"\x1a\x45\xdf\xa3", "webm", "matroska"),
    (rb"\x30\x26\xb2\x75", "wma", "asf"),
]
_CPU_SECONDS = 1800
_AU_HEADER = struct.Struct(">4sIIIII")


class Stream:
    """ffmpeg's output, read as a `SoundFile` is."""

    def __init__(self, name: str, process: subprocess.Popen[bytes], log: Path) -> None:
        assert process.stdout
        output = process.stdout
        self.format, self._process, self._output, self._log = name, process, output, log
        header = output.read(_AU_HEADER.size)
        said = log.read_text(encoding="utf-8", errors="replace")
        if len(header) < _AU_HEADER.size:
            if "matches no streams" in said and "Stream #0" in said:
                raise ToolError("invalid_arguments", "The file has no audio track.")
            raise ToolError(
                "invalid_arguments",
                f"This starts like {name.upper()}, but it is cut off (truncated), damaged or protected. "
                f"Copy or export it again. ffmpeg said: {self.complaint()}",
            )
        _, start, _, _, self.samplerate, self.channels = _AU_HEADER.unpack(header)
        output.read(start - _AU_HEADER.size)
        self.codecs: list[str] = re.findall(r"Stream #0:\d+\S*: Audio: (\w+)", said.partition("Stream mapping:")[0])
        self.subtype = self.codecs[0].upper() if self.codecs else "UNKNOWN"
        length = re.search(r"Duration: (\d+):(\d+):([\d.]+)", said)
        seconds = int(length[1]) * 3600 + int(length[2]) * 60 + float(length[3]) if length else 0
        self.frames = round(seconds * self.samplerate)  # the container's, which a video track may lengthen

    def read(self, out: NDArray[np.float32]) -> NDArray[np.float32]:
        data = self._output.read(out.nbytes)
        frames = len(data) // (4 * self.channels)
        out[:frames] = np.frombuffer(data, ">f4", frames * self.channels).reshape(frames, self.channels)
        return out[:frames]

    def complaint(self) -> str:
        """The first error that ffmpeg reported, if any. Ask once its output has run out."""
        status = self._process.wait()
        found = re.search(r"\[(?:error|fatal)\] (.*)", self._log.read_text(encoding="utf-8", errors="replace"))
        return found[1][:200] if found else f"exit status {status}" if status else ""


def container_of(head: bytes) -> tuple[str, str] | None:
    return next(((name, reader) for start, name, reader in _CONTAINERS if re.match(start, head, re.DOTALL)), None)


@contextmanager
def decoding(file: BinaryIO, name: str, reader: str) -> Iterator[Stream]:
    if not (program := shutil.which("ffmpeg")):
        raise ToolError(
            "missing_dependency",
            f"Reading {name.upper()} needs the ffmpeg program: `apt install ffmpeg`, `brew install ffmpeg` or "
            "`winget install ffmpeg`. WAV, FLAC, OGG, Opus, MP3 and AIFF work without it.",
        )
    with tempfile.TemporaryDirectory() as folder:
        # An MP4's index may be at its end, so ffmpeg needs a file that it can seek in.
        with Path(folder, "input").open("wb") as copy:
            shutil.copyfileobj(file, copy)
        command = [
            *(program, "-nostdin", "-nostats", "-hide_banner", "-loglevel", "level+info"),
            *("-timelimit", str(_CPU_SECONDS), "-protocol_whitelist", "file", "-f", reader, "-i", "input"),
            *("-map", "0:a:0", "-map_metadata", "-1", "-c:a", "pcm_f32be", "-f", "au", "pipe:1"),
        ]
        log = Path(folder, "log")
        with (
            log.open("wb") as errors,
            subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
                cwd=folder,
                env=minimal_environment(),
            ) as process,
        ):
            try:
                yield Stream(name, process, log)
            finally:
                process.kill()
