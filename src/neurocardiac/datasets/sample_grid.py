"""Rebuilds a regular grid of samples from timestamps that are rounded, jittered or missing."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from neurocardiac.arrays import Floats, Integers
from neurocardiac.datasets.recording import Segment

LONGEST_HOLE_SECONDS = 0.1
"""Lost samples keep their places for up to this long. A longer loss ends the segment."""

_LAG = 8
"""Steps over which rounding and jitter average out, yet which seldom hold a loss."""
_WITNESSES = 32
"""Timestamps on each side of a long step that decide whether it lost samples."""


class SampleGrid(NamedTuple):
    sfreq: float
    segments: tuple[Segment, ...]
    places: Integers
    """(timestamps,) each one's sample number."""
    misfit: float
    """The most seconds by which a timestamp differs from the time of its place."""


def rebuild_grid(times: Floats) -> SampleGrid:
    """The grid of two or more strictly rising `times`, in seconds."""
    period = _rough_period(times)
    after, lost = _losses(times, period)
    is_gap = lost * period > LONGEST_HOLE_SECONDS
    advances = np.ones(len(times), np.intp)
    advances[0] = 0
    advances[after[~is_gap]] += lost[~is_gap]
    places = np.cumsum(advances)

    edges = np.array([0, *after[is_gap], len(times)])
    firsts, lasts = edges[:-1], edges[1:] - 1
    steps = places[lasts] - places[firsts]
    sfreq = float(steps.sum() / (times[lasts] - times[firsts]).sum())
    # A whole rate is the device's own, unless it would drift by a sample.
    if abs(round(sfreq) / sfreq - 1) * steps.max() < 1:
        sfreq = float(round(sfreq))

    lateness = times - places / sfreq
    return SampleGrid(
        sfreq,
        tuple(
            Segment(float(times[first]), int(places[first]), int(places[stop - 1]) + 1)
            for first, stop in pairwise(edges)
        ),
        places,
        misfit=float(np.abs(lateness - np.repeat(lateness[firsts], np.diff(edges))).max()),
    )


def _rough_period(times: Floats) -> float:
    lag = _LAG if len(times) > 4 * _LAG else 1
    spans = np.diff(times[::lag])
    usual = np.quantile(spans, 0.5, method="lower")
    return float(spans[np.abs(spans - usual) < 0.6 * usual / lag].mean() / lag)


def _losses(times: Floats, period: float) -> tuple[Integers, Integers]:
    """The timestamps that follow lost samples, and how many were lost before each.

    A long step may be one late timestamp. After a loss, those that follow stay late too.
    """
    after = np.flatnonzero(np.diff(times) > 1.5 * period) + 1
    around = np.clip(after[:, None] + np.arange(-_WITNESSES, _WITNESSES), 0, len(times) - 1)
    earlier, later = np.hsplit(times[around] / period - around, 2)  # samples behind schedule
    lasting = np.median(later, axis=1) - np.median(earlier, axis=1)
    sudden = later[:, 0] - earlier[:, -1]
    return after, np.rint(np.minimum(lasting, sudden)).clip(0).astype(np.intp)
