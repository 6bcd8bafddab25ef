"""Band-limited test tones."""

import base64
import io
import math
from typing import Annotated, Literal

import numpy as np
import soundfile

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import REPLY_BYTES
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.audio.dsp import power_of_two
from toolcrib.modules.audio.source import Samples

Waveform = Literal["sine", "square", "sawtooth", "triangle"]

_INLINE_SECONDS = 10
_FADE_SECONDS = 0.005
_ROOM_FOR_OTHER_KEYS = 2_000


def _one_cycle(waveform: Waveform, harmonics: int) -> Samples:
    """The waveform's Fourier series up to a harmonic, finely sampled and scaled to a peak of 1."""
    n = np.arange(1, harmonics + 1)
    strengths = {
        "sine": (n == 1) * 1.0,
        "square": n % 2 / n,
        "sawtooth": (-1.0) ** (n + 1) / n,
        "triangle": n % 2 * (-1.0) ** (n // 2) / n**2,
    }[waveform]
    cycle = np.fft.irfft(np.r_[0, -1j * strengths], power_of_two(max(1 << 16, 16 * harmonics)))
    return np.asarray(np.r_[cycle, cycle[0]] / np.abs(cycle).max())


def _render(cycle: Samples, hz: float, frames: int, rate: int) -> bytes:
    fade = max(1, min(_FADE_SECONDS * rate, frames / 4))
    phases = np.linspace(0, 1, len(cycle))
    wav = io.BytesIO()
    with soundfile.SoundFile(wav, "w", rate, 1, "PCM_16", format="WAV") as sound:
        for start in range(0, frames, 1 << 18):
            n = np.arange(start, min(frames, start + (1 << 18)))
            gain = np.sin(np.pi / 2 * np.minimum(np.minimum(n, frames - 1 - n) / fade, 1)) ** 2
            samples = np.interp(n * (hz / rate) % 1, phases, cycle) * gain
            sound.write(np.round(samples * 32767).astype(np.int16))
    return wav.getvalue()


@tool(uncapped_by="inline")
def read_audio_generate_tone(
    ctx: ReadContext,
    frequency: Annotated[float, Arg("Hz, below half the sample rate", minimum=1, maximum=96_000)] = 440,
    duration_seconds: Annotated[float, Arg("Length", minimum=0.001, maximum=120)] = 1,
    sample_rate: Annotated[int, Arg("Samples a second", minimum=8_000, maximum=192_000)] = 44_100,
    amplitude: Annotated[float, Arg("Peak level; 1 is full scale", minimum=0, maximum=1)] = 0.5,
    waveform: Annotated[Waveform, Arg("Shape")] = "sine",
    inline: Annotated[bool, Arg("Return data_base64 however long it is (up to 10 s)")] = False,
) -> Result:
    """Make a test tone, free of aliasing and clicks, and save it as a 16-bit mono WAV file."""
    if frequency >= sample_rate / 2:
        raise ToolError(
            "invalid_arguments",
            f"{frequency:g} Hz is not below half the sample rate (the Nyquist limit, {sample_rate / 2:g} Hz). "
            "Lower frequency or raise sample_rate.",
        )
    if inline and duration_seconds > _INLINE_SECONDS:
        raise ToolError(
            "too_large", f"inline is for tones of up to {_INLINE_SECONDS} s. Leave it out and use saved_to."
        )
    harmonics = max(1, math.ceil(sample_rate / 2 / frequency) - 1)
    if waveform != "sine" and harmonics < (2 if waveform == "sawtooth" else 3):
        ctx.notice(f"No overtone of this {waveform} wave fits below half the sample rate, so it is a sine.")
    frames = round(duration_seconds * sample_rate)
    wav = _render(_one_cycle(waveform, harmonics) * amplitude, frequency, frames, sample_rate)
    result = {
        "format": "wav",
        "duration_s": round(frames / sample_rate, 6),
        "sample_rate": sample_rate,
        "frequency": frequency,
        "waveform": waveform,
        "size_bytes": len(wav),
        "saved_to": str(ctx.files.save(wav, ".wav")),
    }
    if inline or len(wav) * 4 / 3 <= REPLY_BYTES - _ROOM_FOR_OTHER_KEYS:
        result["data_base64"] = base64.b64encode(wav).decode("ascii")
    return result
