"""Decoding audio a block at a time, and noticing when a file is cut off."""

import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import BinaryIO

import numpy as np
import soundfile
from numpy.typing import NDArray

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.modules.audio.ffmpeg import Stream, container_of, decoding

Samples = NDArray[np.float64]

MAX_SAMPLES = 1_500_000_000
MAX_HOURS = 12
MAX_CHANNELS = 16
RATES = range(1_000, 384_001)

_BLOCK_SAMPLES = 1 << 18
_UNKNOWN_LENGTH = 1 << 62
_TRAILING_TAGS = 8_192
# A writer that can't seek back, such as one on a pipe, leaves a size this large in the header.
_PLACEHOLDER_SIZE = 0x7FFF0000
_SHORT_CHUNK = re.compile(r"^\s*(?:data|SSND|Data Size|riff|Riff size)\s*: (\d+) \(should be (\d+)\)", re.M)
_SIGNATURES = {
    b"RIFF": "WAV",
    b"RF64": "WAV",
    b"fLaC": "FLAC",
    b"OggS": "OGG",
    b"FORM": "AIFF",
    b"ID3": "MP3",
    b"\xff\xfb": "MP3",
    b"\xff\xf3": "MP3",
}


class _Forward(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        # Otherwise soundfile seeks after every read, which puts a glitch in an MP3 at each block's edge.
        return False


class Audio:
    """An open recording. `frames` and `cut_off` are known once `blocks()` has run out."""

    def __init__(self, ctx: ReadContext, file: BinaryIO, passes: int = 1) -> None:
        self._passes, self._frames_in_all_passes = passes, 0
        self._ctx = ctx
        self._file = file
        self.frames = 0
        self.cut_off = False
        self._partly_read = False
        with self._decoder() as sound:
            self.rate: int = sound.samplerate
            self.channels: int = sound.channels
            self.format: str = sound.format.lower().replace("wavex", "wav")
            self.encoding: str = sound.subtype
            self._declared: int | None = sound.frames if sound.frames < _UNKNOWN_LENGTH else None
            if isinstance(sound, Stream) and len(sound.codecs) > 1:
                ctx.notice(f"The file has {len(sound.codecs)} audio tracks. Only the first was read.")
        if self.rate not in RATES or self.channels > MAX_CHANNELS:
            raise ToolError(
                "unsupported",
                f"The audio has {self.channels} channels at {self.rate:,} Hz. The limits are "
                f"{MAX_CHANNELS} channels and {RATES[0]:,} to {RATES[-1]:,} Hz.",
            )
        self._check_length(self._declared or 0)

    @property
    def seconds(self) -> float:
        return self.frames / self.rate

    def facts(self) -> dict[str, object]:
        return {
            "duration_s": round(self.seconds, 6),
            "channels": self.channels,
            "sample_rate": self.rate,
            **({"truncated": True} if self.cut_off or self._partly_read else {}),
        }

    def blocks(self) -> Iterator[Samples]:
        """The whole recording from its start, as arrays of channels by frames."""
        self.frames = 0
        with self._decoder() as sound:
            for block in self._decode(sound):
                if not (finite := np.isfinite(block)).all():
                    self._ctx.notice("Some samples are NaN or infinite. They were read as zero.")
                    block[~finite] = 0
                self.frames += len(block)
                self._check_length(self.frames)
                self._frames_in_all_passes += len(block)
                self._ctx.progress(self._frames_in_all_passes, self._declared and self._declared * self._passes)
                yield np.ascontiguousarray(block.T, dtype=np.float64)
            if isinstance(sound, Stream):
                self.cut_off = bool(sound.complaint())
            else:
                self._check_all_was_read()
                self.cut_off = self.cut_off or self._ends_early(sound.extra_info)
        if not self.frames:
            cause = "is cut off before its first sample" if self.cut_off else "holds no samples"
            raise ToolError("invalid_arguments", f"The {self.format.upper()} file {cause}. Export it again.")
        if self.cut_off:
            self._ctx.notice(
                f"The file is cut off (truncated) or damaged: only its first {self.seconds:.3f} s could be "
                "read, and the figures describe that part. Copy or export it again."
            )

    def _decode(self, sound: _Forward | Stream) -> Iterator[NDArray[np.float32]]:
        while True:
            room = np.full((_BLOCK_SAMPLES // self.channels, self.channels), np.nan, np.float32)
            try:
                block = sound.read(out=room)
            except soundfile.LibsndfileError:
                self.cut_off = True
                # The failed read gives no count, but it has filled in what it could decode.
                if len(decoded := room[~np.isnan(room[:, -1])]):
                    yield decoded
                return
            if not len(block):
                return
            yield block

    def _check_all_was_read(self) -> None:
        """The decoder stops at a stream's stated or estimated length, even when more audio follows."""
        reached, size = self._file.tell(), self._file.seek(0, os.SEEK_END)
        if self.format in ("mp3", "ogg") and not self.cut_off and size - reached > max(_TRAILING_TAGS, size / 50):
            self._partly_read = True
            self._ctx.notice(
                f"The figures describe only the first {self.seconds:.3f} s: the decoder stopped {reached / size:.0%} "
                "of the way through the file. That happens with joined files, and with a variable-rate MP3 that "
                "doesn't state its length. Convert it to WAV or FLAC with ffmpeg, and measure that."
            )

    def _ends_early(self, decoder_log: str) -> bool:
        if any(int(real) + 8 < int(said) < _PLACEHOLDER_SIZE for said, real in _SHORT_CHUNK.findall(decoder_log)):
            return True
        if self.format == "ogg":
            return self._declared is None or "lacks an end-of-stream" in decoder_log.lower()
        # Without a Xing or Info frame, an MP3's declared length is the decoder's estimate.
        if self.format == "mp3" and not self._has_mp3_length():
            self._ctx.notice("This MP3 doesn't state its length, so a missing end would go unnoticed.")
            return False
        return self.frames < (self._declared or 0)

    def _has_mp3_length(self) -> bool:
        self._file.seek(0)
        tag = self._file.read(10)
        tag_size = sum(byte << shift for byte, shift in zip(tag[6:], (21, 14, 7, 0), strict=False))
        self._file.seek(10 + tag_size if tag.startswith(b"ID3") else 0)
        return re.search(b"Xing|Info", self._file.read(2048)) is not None

    def _check_length(self, frames: int) -> None:
        most = min(MAX_SAMPLES // self.channels, MAX_HOURS * 3600 * self.rate)
        if frames > most:
            hours = most / self.rate / 3600
            raise ToolError("too_large", f"At this rate and channel count the limit is {hours:.1f} hours. Split it.")

    def _decoder(self) -> AbstractContextManager[_Forward | Stream]:
        self._file.seek(0)
        head = self._file.read(12)
        self._file.seek(0)
        if container := container_of(head):
            return decoding(self._file, *container)
        try:
            return _Forward(self._file)
        except soundfile.LibsndfileError as problem:
            raise _unreadable(head, problem.error_string) from problem


def _unreadable(head: bytes, reason: str) -> ToolError:
    if not head:
        return ToolError("invalid_arguments", "The audio file is empty.")
    for signature, name in _SIGNATURES.items():
        if head.startswith(signature):
            return ToolError(
                "invalid_arguments",
                f"This starts like {name}, but it is cut off (truncated), damaged or in an unusual codec. "
                f"Copy or export it again. The decoder said: {reason}",
            )
    return ToolError(
        "unsupported",
        "This is not audio in a known format. WAV, FLAC, OGG, Opus, MP3 and AIFF work, and with ffmpeg so do M4A, "
        "AAC, WebM and WMA; read_audio_convert_guide tells how to convert others.",
    )


@contextmanager
def open_audio(ctx: ReadContext, file_path: str, passes: int = 1) -> Iterator[Audio]:
    """`passes` is how often the caller will read it through, so that progress only ever rises."""
    with ctx.files.open(file_path) as file:
        yield Audio(ctx, file, passes)
