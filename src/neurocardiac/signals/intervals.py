"""Which beat-to-beat intervals are normal: free of ectopic, missed and extra beats.

NeuroKit's Kubios correction (Lipponen and Tarvainen 2019) scales its thresholds by the spread of
the series itself. In a short context that fails both ways: one ectopic beat widens the spread
enough to hide in it, and in a steady stretch one deep breath is an outlier. So fixed ratios settle
the clear cases, and Kubios decides those between.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from neurocardiac.arrays import Floats, Mask

SUSPICIOUS_RATIO = 1.2
"""Neighbouring intervals that differ by less are normal."""
PREMATURE_RATIO = 1.3
"""An interval that is this much shorter than both neighbours ends at an ectopic or extra beat."""
IMPOSSIBLE_RATIO = 1.5
"""Breathing moves no interval this far from the local median."""
MEDIAN_INTERVALS = 11


def normal_intervals(intervals: Floats, trusted: Mask) -> Mask:
    """Mark the normal-to-normal intervals among consecutive `intervals`, (n,) in seconds.

    Those that are not `trusted` are never normal, and have no say in what is.
    """
    normal = trusted.copy()
    series = intervals[trusted]
    abrupt = _differ(series[1:], series[:-1], SUSPICIOUS_RATIO)
    if abrupt.any():
        suspicious = np.r_[abrupt, False] | np.r_[False, abrupt]
        normal[trusted] = ~(_clearly_abnormal(series) | (suspicious & _corrected_by_kubios(series)))
    return normal


def _differ(first: Floats, second: Floats, ratio: float) -> Mask:
    return (first > ratio * second) | (second > ratio * first)


def _clearly_abnormal(intervals: Floats) -> Mask:
    padded = np.pad(intervals, MEDIAN_INTERVALS // 2, mode="reflect")
    median = np.median(sliding_window_view(padded, MEDIAN_INTERVALS), axis=1)
    beside = np.pad(intervals, 1, mode="reflect")
    early = PREMATURE_RATIO * intervals < np.minimum(beside[:-2], beside[2:])
    short = IMPOSSIBLE_RATIO * intervals < median
    return (
        _differ(intervals, median, IMPOSSIBLE_RATIO)
        | early
        | np.r_[False, (early | short)[:-1]]
        | np.r_[short[1:], False]
    )


def _corrected_by_kubios(intervals: Floats) -> Mask:
    """Mark the intervals that touch a beat which NeuroKit would insert, delete or move."""
    from neurokit2 import signal_fixpeaks  # takes seconds to import, and clean beats never need it

    margin = 3
    beats = np.cumsum(np.r_[0, np.pad(intervals, margin, mode="reflect")])
    artifacts, _ = signal_fixpeaks(np.rint(beats * 1e6), sampling_rate=1e6, iterative=False)
    wrong = np.zeros(len(beats), bool)
    for kind in ("ectopic", "missed", "extra", "longshort"):
        wrong[artifacts[kind]] = True
    return (wrong[:-1] | wrong[1:])[margin:-margin]
