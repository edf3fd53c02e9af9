"""Heart rate and its time-domain variability, over contexts that may overlap."""

from typing import NamedTuple

import numpy as np

from neurocardiac.arrays import Floats, Mask
from neurocardiac.signals.intervals import normal_intervals

MIN_ADJACENT_PAIRS = 3
"""RMSSD from fewer differences says more about the phase of one breath than about the heart."""


class Hrv(NamedTuple):
    """One value per context. The first three are NaN where too little of it is usable."""

    heart_rate: Floats
    """Beats per minute: 60000 / mean interval in ms."""
    sdnn: Floats
    """Standard deviation of the intervals in ms, with N − 1 degrees of freedom."""
    rmssd: Floats
    """Root mean square of the differences between adjacent intervals, in ms."""
    coverage: Floats
    """Share of the context that accepted intervals cover, from 0 to 1."""


def hrv_in_contexts(
    times: Floats, trusted: Mask, starts: Floats, stops: Floats, min_coverage: float = 0.5
) -> Hrv:
    """Measure HRV in each context, from the beats with `start <= time < stop` and no others.

    An interval is accepted if it is trusted and `normal_intervals` keeps it. Nothing is
    interpolated: a rejected interval lowers the coverage, and RMSSD never spans it.

    Args:
        times: (beats,) increasing beat times in seconds.
        trusted: (beats,) whether the interval that ends at each beat may be used.
        starts: (contexts,) in seconds, on the clock of `times`.
        stops: (contexts,) likewise.
        min_coverage: the coverage below which a context gets no heart rate, SDNN or RMSSD.
    """
    times, trusted = np.asarray(times, dtype=np.float64), np.asarray(trusted, dtype=bool)
    starts, stops = np.asarray(starts, dtype=np.float64), np.asarray(stops, dtype=np.float64)
    if times.ndim != 1 or times.shape != trusted.shape:
        raise ValueError(f"need one trust flag per beat, got {trusted.shape} for {times.shape}")
    if not (np.isfinite(times).all() and (np.diff(times) > 0).all()):
        raise ValueError("beat times must be finite and increasing")
    if starts.ndim != 1 or starts.shape != stops.shape or not (stops > starts).all():
        raise ValueError("each context needs one start and one later stop")

    measures = np.full((3, len(starts)), np.nan)
    coverage = np.zeros(len(starts))
    firsts, ends = np.searchsorted(times, starts), np.searchsorted(times, stops)
    for context, (first, end) in enumerate(zip(firsts, ends, strict=True)):
        intervals = np.diff(times[first:end])
        accepted = normal_intervals(intervals, trusted[first + 1 : end])
        coverage[context] = intervals[accepted].sum() / (stops[context] - starts[context])
        if coverage[context] >= min_coverage:
            measures[:, context] = _time_domain(intervals, accepted)
    heart_rate, sdnn, rmssd = measures
    return Hrv(heart_rate, sdnn, rmssd, coverage)


def _time_domain(intervals: Floats, accepted: Mask) -> tuple[float, float, float]:
    """Heart rate (bpm), SDNN and RMSSD (ms) of the accepted among consecutive intervals (s)."""
    # Whole nanoseconds shed the rounding of the beat times, so a constant rhythm gives exactly 0.
    nanoseconds = np.rint(intervals * 1e9)
    differences = np.diff(nanoseconds)[accepted[:-1] & accepted[1:]]
    if len(differences) < MIN_ADJACENT_PAIRS:
        return np.nan, np.nan, np.nan
    normal = nanoseconds[accepted]
    return 60e9 / normal.mean(), normal.std(ddof=1) / 1e6, np.sqrt(np.mean(differences**2)) / 1e6
