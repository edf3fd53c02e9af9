"""Which beat-to-beat intervals are normal: free of ectopic, missed and extra beats.

NeuroKit's Kubios correction (Lipponen and Tarvainen 2019) scales its thresholds by the spread of
the series itself. Alone, that fails both ways: in a short context an ectopic beat widens the spread
enough to hide in it, and in a steady one the sudden slowing after a deep breath is an outlier. So
fixed ratios settle the clear cases, and Kubios decides only about beats that come somewhat early.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from neurocardiac.arrays import Floats, Mask

SUSPICIOUS = 1.15
"""The vagus can slow a heart from one beat to the next, but seldom speeds it up by this ratio."""
PREMATURE = 1.3
"""An interval that both neighbours exceed by this ratio ends at an ectopic or extra beat."""
IMPOSSIBLE = 1.5
"""Breathing takes no interval this ratio away from the local median."""
MEDIAN_INTERVALS = 11


def normal_intervals(intervals: Floats, trusted: Mask) -> Mask:
    """Mark the normal-to-normal intervals among consecutive `intervals`, (n,) in seconds.

    Those that are not `trusted` are never normal, and have no say in what is.
    """
    normal = trusted.copy()
    series = intervals[trusted]
    change = series[1:] / series[:-1]
    if ((change < 1 / SUSPICIOUS) | (change > PREMATURE)).any():
        normal[trusted] = ~_abnormal(series)
    return normal


def _abnormal(intervals: Floats) -> Mask:
    mirrored = np.pad(intervals, MEDIAN_INTERVALS // 2, mode="reflect")
    median = np.sort(sliding_window_view(mirrored, MEDIAN_INTERVALS))[:, MEDIAN_INTERVALS // 2]
    previous = np.concatenate([median[:1], intervals[:-1]])
    following = np.concatenate([intervals[1:], median[-1:]])

    early = SUSPICIOUS * intervals < np.minimum(previous, median)
    compensated = early & (following > SUSPICIOUS * previous)
    premature = compensated | (PREMATURE * intervals < np.minimum(previous, following))
    too_short, too_long = IMPOSSIBLE * intervals < median, intervals > IMPOSSIBLE * median
    # A premature beat spoils the next interval too. Of a fragment, either end may be the false one.
    abnormal: Mask = too_long | _widen(premature, after=1) | _widen(too_short, before=1, after=1)

    undecided = early & ~abnormal
    if undecided.any():
        abnormal |= _widen(undecided, after=2) & _corrected_by_kubios(intervals)
    return abnormal


def _corrected_by_kubios(intervals: Floats) -> Mask:
    """Mark the intervals that touch a beat which NeuroKit would insert, delete or move."""
    from neurokit2 import signal_fixpeaks  # takes seconds to import, and clean beats never need it

    margin = 3  # it passes no verdict on the beats at either end
    beats = np.cumsum(np.concatenate([[0], np.pad(intervals, margin, mode="reflect")]))
    artifacts, _ = signal_fixpeaks(np.rint(beats * 1e6), sampling_rate=1e6, iterative=False)
    corrected = np.zeros(len(beats), bool)
    for kind in ("ectopic", "missed", "extra", "longshort"):
        corrected[artifacts[kind]] = True
    # An ectopic beat is often reported at the end of the pause that follows it.
    corrected[np.array(artifacts["ectopic"], int) - 1] = True
    return (corrected[:-1] | corrected[1:])[margin:-margin]


def _widen(marked: Mask, before: int = 0, after: int = 0) -> Mask:
    """Also mark so many places before and after each mark."""
    return np.convolve(marked, np.ones(before + 1 + after))[before : before + len(marked)] > 0
