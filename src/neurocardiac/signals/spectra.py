"""Welch band power of overlapping windows."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from neurocardiac.arrays import Floats, Integers

Band = tuple[float, float]


def welch_band_power(
    signal: Floats, sfreq: float, starts: Integers, length: int, bands: Sequence[Band]
) -> Floats:
    """Power by (window, channel, band), in the square of the signal's unit.

    `signal` is (channels, samples); windows of `length` samples begin at `starts`. Welch's Hann
    segments are half a window long and overlap by half. One that several windows share is
    transformed once.
    """
    size = length // 2
    offsets = np.arange(0, length - size + 1, size - size // 2)
    firsts, of_window = np.unique(starts[:, None] + offsets, return_inverse=True)

    taper = np.hanning(size + 1)[:-1].astype(signal.dtype)
    # Rounded, so that a bin which lies on a band's edge is not put on either side by chance.
    frequencies = np.round(fft.rfftfreq(size, 1 / sfreq), 9)
    members = np.array([(low <= frequencies) & (frequencies < high) for low, high in bands]).T
    bins = np.flatnonzero(members.any(axis=1))[-1] + 1
    weights = (members[:bins] * 2 / (size * np.sum(taper**2))).astype(signal.dtype)

    power = np.empty((len(firsts), len(signal), len(bands)), signal.dtype)
    for channel, samples in enumerate(signal):  # One channel's segments stay in the cache.
        segments = sliding_window_view(samples, size)[firsts]
        segments -= segments.mean(axis=1, keepdims=True)
        segments *= taper
        spectrum = fft.rfft(segments)[:, :bins]
        power[:, channel] = (spectrum.real**2 + spectrum.imag**2) @ weights
    averaged: Floats = power[of_window].mean(axis=1)
    return averaged
