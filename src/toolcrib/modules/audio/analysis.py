"""A recording's levels, clipping and silences."""

import base64
import io
from typing import Annotated

import numpy as np

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.audio.dsp import Slices, decibels
from toolcrib.modules.audio.loudness import GATING_SECONDS, LOWEST_RATE, Loudness
from toolcrib.modules.audio.silence import SILENCE_DB, SLICES_PER_SECOND, Pitched, background, silences, slice_powers
from toolcrib.modules.audio.source import Audio, Samples, open_audio

_SILENCES_LISTED = 100
_FULL_SCALE = {"PCM_U8": 127 / 128, "PCM_S8": 127 / 128, "ULAW": 0.98, "ALAW": 0.98}
_FORMAT_NAMES = {
    "opus": "ogg",
    "oga": "ogg",
    "vorbis": "ogg",
    "wave": "wav",
    "mpeg": "mp3",
    "aif": "aiff",
    "mp4": "m4a",
    "m4b": "m4a",
    "mov": "m4a",
    "mkv": "webm",
    "mka": "webm",
}


class _Default(int):
    """A default that can be told from the same number given by the caller."""


_UNSET_DB = _Default(SILENCE_DB)


class _Clipping:
    """Counts samples in runs of three or more at full scale. A clean peak touches it for one or two."""

    def __init__(self, audio: Audio) -> None:
        self._ceiling = _FULL_SCALE.get(audio.encoding, 32767 / 32768)
        self._before = np.zeros((audio.channels, 3), np.int8)
        self._seen = 0
        self.samples = 0
        self.first_frame: int | None = None

    def feed(self, block: Samples) -> None:
        side = (block >= self._ceiling).astype(np.int8) - (block <= -self._ceiling)
        side = np.concatenate([self._before, side], axis=1)
        now = side[:, 3:]
        third_or_later = (now != 0) & (now == side[:, 2:-1]) & (now == side[:, 1:-2])
        if count := int(np.count_nonzero(third_or_later)):
            runs = int(np.count_nonzero(third_or_later & (now != side[:, :-3])))
            self.samples += count + 2 * runs
            if self.first_frame is None:
                self.first_frame = self._seen + int(third_or_later.any(axis=0).argmax()) - 2
        self._before = side[:, -3:]
        self._seen += block.shape[1]


def _measure(ctx: ReadContext, audio: Audio, silence_db: float, min_silence: float) -> Result:
    loudness = Loudness(audio.rate, audio.channels, audio.format)
    clipping = _Clipping(audio)
    loudest_channel = Slices(audio.rate, SLICES_PER_SECOND)
    pitched = Pitched(audio.rate)
    peaks, sums, squares = np.zeros((3, audio.channels))
    for block in audio.blocks():
        squared = block * block
        peaks = np.maximum(peaks, np.sqrt(squared.max(axis=1)))
        sums += block.sum(axis=1)
        squares += squared.sum(axis=1)
        loudest_channel.feed(squared.max(axis=0))
        loudness.feed(block)
        clipping.feed(block)
        if silence_db is _UNSET_DB:
            pitched.feed(block)

    if (lufs := loudness.lufs()) is None:
        ctx.notice(f"loudness_lufs is null: {_why_no_loudness(audio)}.")
    powers, noise = slice_powers(audio, loudest_channel.sums()), None
    if silence_db is _UNSET_DB:
        noise, silence_db = background(powers, pitched.steps) or (None, SILENCE_DB)
    if noise is not None:
        ctx.notice(
            f"A steady sound at {noise:.0f} dBFS was taken for background noise, so silence is what lies under "
            f"{silence_db} dBFS. If it is wanted sound, set silence_db."
        )
    spans = silences(powers, audio.seconds, silence_db, min_silence, in_noise=noise is not None)
    lengths = spans[:, 1] - spans[:, 0]
    if len(spans) > _SILENCES_LISTED:
        ctx.notice(f"Only the longest {_SILENCES_LISTED} of {len(spans):,} silences are listed.")
    listed = spans[np.sort(np.argsort(-lengths, kind="stable")[:_SILENCES_LISTED])]
    power = squares / audio.frames
    return {
        "format": audio.format,
        "encoding": audio.encoding,
        **audio.facts(),
        "amplitude": _levels(peaks.max(), power.mean()),
        "per_channel": [
            _levels(peak, mean_square) | {"dc_offset": round(float(total) / audio.frames, 6) + 0.0}
            for peak, mean_square, total in zip(peaks, power, sums, strict=True)
        ],
        "loudness_lufs": lufs,
        "clipping": clipping.samples > 0,
        "clipped_samples": clipping.samples,
        "first_clip_s": None if clipping.first_frame is None else round(clipping.first_frame / audio.rate, 3),
        "silences": [
            {"start_s": round(start, 3), "end_s": round(end, 3), "duration_s": round(end - start, 3)}
            for start, end in listed.tolist()
        ],
        "silence_db": silence_db,
        "silence_total_s": round(float(lengths.sum()), 3),
    }


def _levels(peak: float, power: float) -> Result:
    return {
        "peak": round(float(peak), 6),
        "rms": round(float(power) ** 0.5, 6),
        "peak_dbfs": decibels(peak * peak),
        "rms_dbfs": decibels(power),
    }


def _why_no_loudness(audio: Audio) -> str:
    if audio.seconds < GATING_SECONDS:
        return f"loudness needs at least {GATING_SECONDS} s of audio"
    if audio.rate < LOWEST_RATE:
        return f"loudness needs a sample rate of at least {LOWEST_RATE:,} Hz"
    return "the audio is silent, or never rises above -70 LUFS"


def _decode_base64(text: str) -> bytes:
    if text.lstrip().startswith("data:"):
        text = text.partition(",")[2]
    text = "".join(text.split()).rstrip("=").replace("-", "+").replace("_", "/")
    try:
        return base64.b64decode(text + "=" * (-len(text) % 4), validate=True)
    except ValueError as problem:
        raise ToolError("invalid_arguments", f"data_base64 is not valid base64: {problem}.") from problem


@tool()
def read_audio_analyze_file(
    ctx: ReadContext,
    file_path: Annotated[str | None, Arg("A WAV, FLAC, OGG, Opus, MP3, AIFF or M4A file")] = None,
    data_base64: Annotated[str | None, Arg("The file's bytes, in place of file_path")] = None,
    format: Annotated[str | None, Arg("The format you expect; the content decides", max_length=40)] = None,
    silence_db: Annotated[
        float, Arg("Quieter than this dBFS is silence. Left out, it rises above room noise", minimum=-120, maximum=0)
    ] = _UNSET_DB,
    min_silence_s: Annotated[float, Arg("The shortest silence to list", minimum=0.01, maximum=3600)] = 0.25,
) -> Result:
    """Measure an audio file: duration, peak and RMS, loudness (LUFS), clipping and silent stretches."""
    if bool(file_path) == bool(data_base64):
        raise ToolError("invalid_arguments", "Give exactly one of file_path and data_base64.")
    if file_path:
        with open_audio(ctx, file_path) as audio:
            result = _measure(ctx, audio, silence_db, min_silence_s)
    else:
        audio = Audio(ctx, io.BytesIO(_decode_base64(data_base64 or "")))
        result = _measure(ctx, audio, silence_db, min_silence_s)
    expected = (format or "").strip(". ").lower().removeprefix("audio/").removeprefix("x-")
    if expected and _FORMAT_NAMES.get(expected, expected) != audio.format:
        ctx.notice(f"The content is {audio.format}, not {expected}.")
    return result
