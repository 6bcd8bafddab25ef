"""Where a recording's energy lies, and its strongest frequency."""

from itertools import pairwise
from typing import Annotated

import numpy as np

from toolcrib.context import ReadContext
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.audio.dsp import Windows, decibels, power_of_two, power_spectra
from toolcrib.modules.audio.notes import nearest_note
from toolcrib.modules.audio.source import Audio, Samples, open_audio

_LOWEST_BAND_HZ = 20
_LOWEST_PEAK_HZ = 10
_SILENT_POWER = 1e-14
# Peaks in noise reach about 20 times the median power around them.
_PROMINENCE = 30


def _spectra(audio: Audio, size: int) -> tuple[Samples, Samples]:
    """Power per bin over the whole recording, and the spectrum in which to look for a peak."""
    # Half-overlapping sine windows weigh every sample alike, so the bins add up to the mean square.
    window = np.sin(np.pi * (np.arange(size) + 0.5) / size)
    windows = Windows(audio.channels, size, size // 2)
    total = np.zeros(size // 2 + 1)
    opening = np.zeros((audio.channels, 0))
    offset = None
    for block in audio.blocks():
        if offset is None:
            offset = block.mean(axis=1, keepdims=True)
        block -= offset
        opening = np.concatenate([opening, block[:, : size - opening.shape[1]]], axis=1)
        total += power_spectra(windows.feed(block) * window).sum(axis=0)
    total += power_spectra(windows.feed(np.zeros((audio.channels, size))) * window).sum(axis=0)
    power = total * 2 / size / audio.frames
    if audio.frames > size:
        return power, power
    # A short clip's abrupt ends would pull the peak aside, so it gets a taper of its own length.
    return power, power_spectra(opening * np.hanning(audio.frames + 2)[1:-1], size)


def _peak(power: Samples, bin_hz: float, seconds: float) -> tuple[float, bool]:
    """The strongest frequency, and whether it stands out from its surroundings."""
    lowest = max(1, int(_LOWEST_PEAK_HZ / bin_hz))
    top = lowest + int(power[lowest:-1].argmax())
    left, middle, right = np.log(power[top - 1 : top + 2] + 1e-300)
    bend = left - 2 * middle + right
    between_bins = float(np.clip((left - right) / (2 * bend), -0.5, 0.5)) if bend < 0 else 0.0
    reach = max(top // 3, 12, int(12 / seconds / bin_hz))
    around = np.median(power[max(0, top - reach) : top + reach])
    return (top + between_bins) * bin_hz, bool(power[top] > _PROMINENCE * around)


def _bands(power: Samples, bin_hz: float, count: int) -> list[Result]:
    edges = np.geomspace(_LOWEST_BAND_HZ, (len(power) - 1) * bin_hz, count + 1)
    below = np.interp(edges / bin_hz + 0.5, np.arange(len(power) + 1), np.r_[0, power.cumsum()])
    below[-1] = power.sum()
    energies = np.maximum(np.diff(below), 0)
    whole = float(energies.sum()) or 1.0
    return [
        {
            "low_hz": round(low, 1),
            "high_hz": round(high, 1),
            "share": round(energy / whole, 4),
            "level_db": decibels(energy),
        }
        for (low, high), energy in zip(pairwise(edges.tolist()), energies.tolist(), strict=True)
    ]


@tool()
def read_audio_frequency_analysis(
    ctx: ReadContext,
    file_path: Annotated[str, Arg("An audio file")],
    num_bands: Annotated[int, Arg("Log-spaced bands from 20 Hz up", minimum=1, maximum=128)] = 10,
) -> Result:
    """An audio file's energy per frequency band, its strongest frequency, and the nearest note."""
    with open_audio(ctx, file_path) as audio:
        size = power_of_two(audio.rate / 2)
        power, for_peak = _spectra(audio, size)
    bin_hz = audio.rate / size
    result = audio.facts() | {"dominant_hz": None, "note": None, "cents": None, "centroid_hz": None}
    if power.sum() < _SILENT_POWER:
        ctx.notice("The audio is silent, so it has no dominant frequency.")
        return result | {"bands": _bands(np.zeros_like(power), bin_hz, num_bands)}
    hz, stands_out = _peak(for_peak, bin_hz, audio.seconds)
    result["dominant_hz"] = round(hz, 2)
    result["centroid_hz"] = round(float(np.average(np.arange(len(power)), weights=power)) * bin_hz, 1)
    if stands_out:
        note, result["cents"] = nearest_note(hz)
        result["note"] = str(note)
    else:
        ctx.notice("No frequency stands out from those around it, as in noise, so no note is named.")
    return result | {"bands": _bands(power, bin_hz, num_bands)}
