"""A recording at a glance: its envelope as text, and the data behind its picture."""

from typing import Annotated

import numpy as np

from toolcrib.context import ReadContext
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.audio.dsp import Windows, power_of_two, power_spectra
from toolcrib.modules.audio.picture import PLOT_WIDTH, draw_overview
from toolcrib.modules.audio.source import Audio, Samples, open_audio

_LONGEST_WINDOW = 4096  # the spectrogram's memory grows with it


class _Envelope:
    """The lowest, highest and RMS value of each channel in each column."""

    def __init__(self, channels: int, frames: int, columns: int) -> None:
        self._columns = columns
        filled = min(columns, frames)
        self._starts = np.arange(filled + 1) * frames // filled
        self._seen = 0
        self._low = np.full((channels, filled), np.inf)
        self._high = -self._low
        self._squares = np.zeros((channels, filled))

    def feed(self, block: Samples) -> None:
        first, last = np.searchsorted(self._starts[:-1], [self._seen, self._seen + block.shape[1] - 1], "right")
        span = slice(first - 1, last)
        cuts = np.maximum(self._starts[span] - self._seen, 0)
        self._low[:, span] = np.minimum(self._low[:, span], np.minimum.reduceat(block, cuts, axis=1))
        self._high[:, span] = np.maximum(self._high[:, span], np.maximum.reduceat(block, cuts, axis=1))
        self._squares[:, span] += np.add.reduceat(block * block, cuts, axis=1)
        self._seen += block.shape[1]

    def values(self) -> Samples:
        """Low, high and RMS, by channel, by column."""
        values: Samples = np.stack([self._low, self._high, np.sqrt(self._squares / np.diff(self._starts))])
        stretched = np.arange(self._columns) * values.shape[2] // self._columns
        return np.asarray(np.nan_to_num(values[:, :, stretched], posinf=0, neginf=0))


class _Spectrogram:
    def __init__(self, audio: Audio, frames: int) -> None:
        self._frames = frames
        self._size = power_of_two(min(audio.rate / 16, max(64, frames / 4), _LONGEST_WINDOW))
        self._hop = max(1, min(self._size // 2, frames // PLOT_WIDTH))
        self._windows = Windows(audio.channels, self._size, self._hop)
        taper = np.blackman(self._size)
        self._taper = taper * 2 / taper.sum()  # a full-scale sine reads 0 dB
        self._power = np.zeros((min(PLOT_WIDTH, frames), self._size // 2 + 1))
        self._counts = np.zeros(len(self._power))
        self._centre = 0
        self._channels = audio.channels

    def feed(self, block: Samples) -> None:
        windows = self._windows.feed(block)
        batch = 1 + (1 << 19) // (self._size * self._channels)
        for start in range(0, windows.shape[1], batch):
            for power in power_spectra(windows[:, start : start + batch] * self._taper):
                if (column := self._centre * len(self._power) // self._frames) < len(self._power):
                    self._power[column] += power
                    self._counts[column] += 1
                self._centre += self._hop

    def finish(self) -> Samples:
        """Mean power, by column, by bin."""
        self.feed(np.zeros((self._channels, self._size // 2)))
        return self._power / np.maximum(self._counts, 1)[:, None]


def _as_text(low: Samples, high: Samples, peak: float, height: int) -> str:
    def row_of(values: Samples) -> Samples:
        return np.clip((1 - values / (peak or 1)) / 2 * height, 1e-6, height - 1e-6)

    tops, bottoms = np.floor(row_of(high)), np.floor(row_of(low))
    quiet = np.maximum(high, -low) <= peak / 1000
    rows = np.arange(height)[:, None]
    filled = (rows >= tops) & (rows <= bottoms) & ~quiet
    cells = np.where(filled, "#", np.where(rows == height // 2, "-", " "))
    return "\n".join("".join(row) for row in cells)


@tool()
def read_audio_waveform(
    ctx: ReadContext,
    file_path: Annotated[str, Arg("An audio file")],
    width: Annotated[int, Arg("Columns of the text waveform", minimum=1, maximum=400)] = 80,
    height: Annotated[int, Arg("Rows of the text waveform", minimum=1, maximum=80)] = 20,
) -> Result:
    """See an audio file: a text waveform scaled to its peak, and a picture of its waveform and spectrogram."""
    with open_audio(ctx, file_path, passes=2) as audio:
        # The length in a header may be missing or wrong, and the columns depend on it.
        frames = sum(block.shape[1] for block in audio.blocks())
        coarse, fine = (_Envelope(audio.channels, frames, columns) for columns in (width, PLOT_WIDTH))
        spectrogram = _Spectrogram(audio, frames)
        for block in audio.blocks():
            for meter in (coarse, fine, spectrogram):
                meter.feed(block)
    low, high, _ = coarse.values()
    peak = float(max(high.max(), -low.min()))
    ctx.attach_image(draw_overview(audio, fine.values(), spectrogram.finish(), peak))
    return audio.facts() | {
        "peak": round(peak, 6),
        "seconds_per_column": round(audio.seconds / width, 6),
        "waveform": _as_text(low.min(axis=0), high.max(axis=0), peak, height),
    }
