"""Finding silences, under a given level or down in the recording's own background noise."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from toolcrib.modules.audio.dsp import Windows
from toolcrib.modules.audio.source import Audio, Samples

SLICES_PER_SECOND = 100
SILENCE_DB = -50.0
_STEP, _STEPS = 10, 4  # a level is steady over four steps of ten slices
_STEADY_DB = 6
_LEAST_CONTRAST_DB = 10
_LOUDEST_NOISE_DB = -25
_MARGIN_DB = 8
_VOTERS = 11
_HUM_HZ, _PEAK_BINS, _PEAK_SHARE = 200, 30, 0.8


class Pitched:
    """Which steps hold notes and not noise: nearly all their energy above mains hum lies in a few frequencies."""

    def __init__(self, rate: int) -> None:
        self._size = rate * _STEP // SLICES_PER_SECOND
        self._windows = Windows(1, self._size, self._size)
        self._taper = np.hanning(self._size - 1)
        self.steps: list[bool] = []

    def feed(self, block: Samples) -> None:
        windows = self._windows.feed(block.mean(axis=0, keepdims=True))[0]
        pitched = np.zeros(len(windows), bool)
        soft = np.einsum("ij,ij->i", windows, windows) < self._size * 10 ** ((_LOUDEST_NOISE_DB + _STEADY_DB) / 10)
        # Differences flatten a rumble's spectrum, which would otherwise look like one peak.
        spectra = np.abs(np.fft.rfft(np.diff(windows[soft]) * self._taper, self._size)) ** 2
        spectra = np.sort(spectra[:, _HUM_HZ * _STEP // SLICES_PER_SECOND :])
        pitched[soft] = spectra[:, -_PEAK_BINS:].sum(axis=1) > _PEAK_SHARE * spectra.sum(axis=1)
        self.steps += pitched.tolist()


def slice_powers(audio: Audio, energy: Samples) -> Samples:
    lengths = np.full(len(energy), audio.rate / SLICES_PER_SECOND)
    lengths[-1] = max(1, audio.frames - lengths[:-1].sum())
    return np.asarray(energy / lengths)


def background(powers: Samples, pitched: list[bool]) -> tuple[float, float] | None:
    """The level of steady noise that would hide pauses from the usual threshold, and a threshold above it, in dBFS."""
    steps = min(len(powers) // _STEP, len(pitched))
    levels = 10 * np.log10(np.maximum(powers[: steps * _STEP].reshape(steps, _STEP).mean(axis=1), 1e-10))
    # An editor's padding at either end says nothing about the room.
    heard = np.flatnonzero(levels > SILENCE_DB - _MARGIN_DB)
    if len(heard) < 2 * _STEPS:
        return None
    inner = slice(heard[0], heard[-1] + 1)
    levels, is_note = levels[inner], sliding_window_view(np.array(pitched[inner]), _STEPS).any(axis=1)
    loud = float(np.percentile(levels, 95))
    windows = sliding_window_view(levels, _STEPS)
    steady = windows.mean(axis=1)[(np.ptp(windows, axis=1) <= _STEADY_DB) & ~is_note]
    if not len(quiet := steady[steady <= loud - _LEAST_CONTRAST_DB]):
        return None
    noise = float(np.percentile(quiet, 25))
    threshold = round(noise + min(_MARGIN_DB, (loud - noise) / 2), 1)
    return (noise, threshold) if threshold > SILENCE_DB and noise <= _LOUDEST_NOISE_DB else None


def silences(powers: Samples, seconds: float, below_db: float, shortest: float, in_noise: bool) -> Samples:
    """Rows of start and end, in seconds."""
    quiet = powers < 10 ** (below_db / 10)
    if in_noise:  # which flickers across any threshold, so each slice follows most of its neighbours
        quiet = sliding_window_view(np.pad(quiet, _VOTERS // 2, "edge"), _VOTERS).sum(axis=1) > _VOTERS // 2
    edges = np.flatnonzero(np.diff(quiet, prepend=False, append=False))
    spans: Samples = np.minimum(edges / SLICES_PER_SECOND, seconds).reshape(-1, 2)
    return spans if quiet.all() else spans[spans[:, 1] - spans[:, 0] >= shortest - 1e-9]
