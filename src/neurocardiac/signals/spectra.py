"""Welch band power of overlapping windows."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from neurocardiac.arrays import Floats, Integers

Band = tuple[float, float]
_CACHED_SAMPLES = 2**17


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
    # Twice over: for each bin's real part, and its imaginary part.
    weights = (members[:bins].repeat(2, axis=0) * 2 / (size * np.sum(taper**2))).astype(
        signal.dtype
    )

    power = np.empty((len(signal), len(firsts), len(bands)), signal.dtype)
    every_segment = sliding_window_view(signal, size, axis=1)
    block = max(_CACHED_SAMPLES // (len(firsts) * size), 1)
    for channels in (slice(first, first + block) for first in range(0, len(signal), block)):
        segments = every_segment[channels][:, firsts]
        if members[:2].any():  # Under a Hann taper a segment's mean reaches no other bin.
            segments -= segments.mean(axis=2, keepdims=True)
        segments *= taper
        parts = fft.rfft(segments)[..., :bins].view(signal.dtype)
        power[channels] = np.square(parts) @ weights
    averaged: Floats = power[:, of_window].mean(axis=2).swapaxes(0, 1)
    return averaged
