"""Sliding-window filters whose output does not depend on where the array starts.

A running sum, an FFT or a recursive filter rounds differently once the signal is cropped, which is
enough to tip a tie between two samples of a quantised ECG. These filters combine the same samples
in the same order wherever the window lies, in about log2(width) passes. NaN spreads to every
window that holds one.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from neurocardiac.arrays import Floats, Integers


def moving_sum(signal: Floats, width: int) -> Floats:
    """Sum every `width` consecutive samples: (n,) -> (n - width + 1,)."""
    sums, span = signal, 1
    for bit in f"{width:b}"[1:]:
        sums, span = sums[:-span] + sums[span:], 2 * span
        if bit == "1":
            sums, span = sums[:-1] + signal[span:], span + 1
    return sums


def moving_max(signal: Floats, width: int) -> Floats:
    """Take the largest of every `width` consecutive samples: (n,) -> (n - width + 1,)."""
    maxima, span = signal, 1
    while span < width:
        step = min(span, width - span)
        maxima, span = np.maximum(maxima[:-step], maxima[step:]), span + step
    return maxima


def centred(filtered: Floats, length: int) -> Floats:
    """Line a filter's output up with its input of `length` samples, with NaN at both ends."""
    aligned = np.full(length, np.nan)
    start = (length - len(filtered)) // 2
    aligned[start : start + len(filtered)] = filtered
    return aligned


def around(signal: Floats, centres: Integers, before: int, after: int, step: int = 1) -> Floats:
    """Gather the samples near each centre: (centres, offsets), NaN beyond the signal's ends."""
    padded = np.concatenate([np.full(before, np.nan), signal, np.full(after + 1, np.nan)])
    return sliding_window_view(padded, before + after + 1)[centres, ::step]


def row_quantile(rows: Floats, share: float) -> Floats:
    """Take the value at a share of each row's sorted non-NaN values; NaN for a row of none."""
    ranks = (share * np.count_nonzero(~np.isnan(rows), axis=1)).astype(np.intp)
    return np.take_along_axis(np.sort(rows, axis=1), ranks[:, None], axis=1)[:, 0]
