"""Finds the windows in which an amplifier was at the end of its range."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from neurocardiac.arrays import Floats, Integers, Mask

_PLATEAU_SECONDS, _LEAST_PLATEAU_SAMPLES = 0.03, 4


def clipped(raw: Floats, sfreq: float, firsts: Integers, length: int) -> Mask:
    """(windows, channels): whether the channel stays at the window's top or bottom for 30 ms.

    `raw` is unfiltered, (channels, samples). A constant window is flat, not clipped.
    """
    plateau = max(round(_PLATEAU_SECONDS * sfreq), _LEAST_PLATEAU_SAMPLES)
    found = np.zeros((len(firsts), len(raw)), bool)
    for channel in _channels_that_stall(raw, plateau // 3):
        windows = sliding_window_view(raw[channel], length)[firsts]
        top, bottom = windows.max(axis=1, keepdims=True), windows.min(axis=1, keepdims=True)
        at_limit = (windows == top) ^ (windows == bottom)
        if (suspects := np.count_nonzero(at_limit, axis=1) >= plateau).any():
            runs = sliding_window_view(at_limit[suspects], plateau, axis=1)
            found[suspects, channel] = np.any(runs.all(axis=2), axis=1)
    return found


def _channels_that_stall(raw: Floats, stride: int) -> Integers:
    """A quick sieve that passes every channel which is constant for three strides."""
    coarse = raw[:, ::stride]
    repeats = coarse[:, 1:] == coarse[:, :-1]
    stalls = repeats[:, 1:] & repeats[:, :-1]
    channels, places = np.divmod(np.flatnonzero(stalls), stalls.shape[1])
    # Quantised EEG repeats by chance, but then not in between as well.
    samples = places * stride
    between = [raw[channels, samples + offset] for offset in (stride // 2, 3 * stride // 2)]
    return np.unique(channels[np.all(between == raw[channels, samples], axis=0)])
