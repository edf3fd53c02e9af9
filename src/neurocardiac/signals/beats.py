"""Heartbeats from one ECG lead."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from neurocardiac.arrays import Floats, Mask
from neurocardiac.signals.beat_filters import around, centred, moving_max, moving_sum

REACH_BEFORE = 7.0
REACH_AFTER = 3.3


class Beats(NamedTuple):
    """Beats as sample indices, and whether the interval that ends at each can be trusted."""

    samples: NDArray[np.int64]
    trusted: Mask


def detect_beats(ecg: ArrayLike, sfreq: float) -> NDArray[np.int64]:
    """Find the R peaks of one ECG lead, as sample indices."""
    return find_beats(ecg, sfreq).samples


def find_beats(ecg: ArrayLike, sfreq: float) -> Beats:
    """Find the R peaks of one ECG lead, and say which intervals between them can be trusted."""
    signal: Floats = np.asarray(ecg, dtype=np.float64)
    size = len(signal)
    none = Beats(np.empty(0, np.int64), np.empty(0, bool))
    if size < sfreq:
        return none

    def n(seconds: float) -> int:
        return max(1, round(seconds * sfreq))

    smooth = moving_sum(moving_sum(signal, n(1 / 50)), n(1 / 60))
    slope = smooth[n(0.02) :] - smooth[: -n(0.02)]
    envelope = np.sqrt(centred(moving_sum(moving_sum(slope**2, n(0.08)), n(0.04)), size))
    smooth = centred(smooth, size)
    crest = centred(moving_max(np.nan_to_num(envelope), 2 * n(0.2) + 1), size)
    peaks = 1 + np.flatnonzero((envelope[1:] == crest[1:]) & (envelope[1:] > envelope[:-1]))
    if not len(peaks):
        return none
    height = envelope[peaks]
    others = np.arange(len(peaks))[:, None] + np.arange(-20, 11)
    exists = (others >= 0) & (others < len(peaks))
    others = others.clip(0, len(peaks) - 1)
    lag = (peaks[others] - peaks[:, None]) / sfreq
    heights = np.where(exists & (lag > -4) & (lag < 2), height[others], 0)
    level = np.sort(heights, axis=1)[:, -3]
    background = np.sort(around(envelope, peaks, n(4), n(2), n(0.1)), axis=1)
    floor = background[np.arange(len(peaks)), np.isfinite(background).sum(axis=1) // 4]
    overshadowed = ((np.abs(lag) < 0.4) & (heights > 2 * height[:, None])).any(axis=1)
    keep = (height > 0.3 * level) & (level > 4 * floor) & ~overshadowed
    waves = around(smooth, peaks, n(0.06), n(0.06))
    waves = waves - waves.mean(axis=1, keepdims=True)
    lean = waves.max(axis=1) + waves.min(axis=1)
    polarity = np.sign((lean[others] * heights).sum(axis=1))
    samples = (peaks - n(0.06) + (waves * polarity[:, None]).argmax(axis=1))[keep]
    shapes = around(smooth, samples, n(0.1), n(0.1))
    shapes = shapes - shapes.mean(axis=1, keepdims=True)
    power = (shapes**2).sum(axis=1)
    alike = (shapes[1:] * shapes[:-1]).sum(axis=1) > 0.4 * (power[1:] + power[:-1])
    gaps = np.searchsorted(np.flatnonzero(~np.isfinite(signal)), samples)
    trusted = np.zeros(len(samples), bool)
    trusted[1:] = alike & (np.diff(samples) < n(2)) & (np.diff(gaps) == 0)
    return Beats(samples.astype(np.int64), trusted)
