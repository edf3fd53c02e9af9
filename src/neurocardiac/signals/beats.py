"""Heartbeats from one ECG lead, each decided by the few seconds of signal around it.

sleepecg and NeuroKit cannot promise that. Both filter the whole recording forwards and backwards
with a recursive filter; sleepecg's thresholds carry state from the first beat on, and NeuroKit
discards complexes by their mean width over the recording. Their beats can therefore change with
how a file is cut, and a live stream cannot reproduce them. This detector keeps the steps of Pan
and Tompkins (1985), on which sleepecg builds: an energy envelope, a refractory period, a T-wave
test, and a lower threshold where a beat is overdue. But its filters are finite, and its
thresholds are order statistics of the neighbouring peaks.

All durations are in seconds.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from neurocardiac.arrays import Floats, Integers, Mask
from neurocardiac.signals.beat_candidates import (
    REFRACTORY,
    Candidates,
    Trace,
    find_candidates,
    likeness,
)
from neurocardiac.signals.beat_filters import row_quantile

LOOK_BACK = 4.0
LOOK_AHEAD = 2.5
"""A candidate is judged among its neighbours over this span: three beats even at 30 bpm."""
LONGEST_INTERVAL = 2.0
"""No longer interval is trusted."""
_FILTER_REACH = 0.5

REACH_BEFORE = LONGEST_INTERVAL + LOOK_BACK + _FILTER_REACH
"""No signal earlier than this before a beat has any effect on the beat or its trust."""
REACH_AFTER = LOOK_AHEAD + _FILTER_REACH
"""Nor has any signal later than this after it."""

MIN_SFREQ = 100.0
BLOCK = 300.0
"""A long signal is taken in blocks of this length, which bounds memory and changes no beat."""

STANDS_OUT = 5.0
"""Height over background that the peaks of Gaussian noise stay below: they average 2 to 3."""
FAINT = 3.0
"""Height over background that will do if the waveform or the rhythm also speaks for a beat."""
ALIKE = 0.8
"""The `likeness` above which two complexes are of one kind."""


class Beats(NamedTuple):
    """The beats of one lead in time order. Both fields are (beats,)."""

    samples: NDArray[np.int64]
    """The sample index of each R peak, or of the S or Q wave in a lead where that dominates."""
    trusted: Mask
    """Whether the interval that ends at the beat is fit for HRV: it lasts at most 2 s, holds no
    NaN, and joins two complexes of the same shape. Never true of the first beat."""


def detect_beats(ecg: ArrayLike, sfreq: float) -> NDArray[np.int64]:
    """Find the heartbeats in one ECG lead.

    Args:
        ecg: (samples,) in any unit, with any offset and either polarity. NaN marks missing samples.
        sfreq: the sampling rate in Hz, at least 100.

    Returns:
        (beats,) increasing sample indices: none where the signal is flat, noise or mains.
    """
    return find_beats(ecg, sfreq).samples


def find_beats(ecg: ArrayLike, sfreq: float) -> Beats:
    """Find the beats as `detect_beats` does, and say which intervals between them to trust.

    A beat and its trust depend only on the signal from `REACH_BEFORE` seconds before it to
    `REACH_AFTER` seconds after it. Cropping or changing the rest leaves both exactly as they were.
    """
    signal = np.asarray(ecg)
    if signal.ndim != 1:
        raise ValueError(f"the ECG must be one lead of shape (samples,), not {signal.shape}")
    if not MIN_SFREQ <= sfreq < math.inf:
        raise ValueError(f"beat detection needs {MIN_SFREQ:g} Hz or more, not {sfreq:g} Hz")

    block, before, after = (math.ceil(span * sfreq) for span in (BLOCK, REACH_BEFORE, REACH_AFTER))
    samples, trusted = [np.empty(0, np.int64)], [np.empty(0, bool)]
    for start in range(0, len(signal), block):
        first = max(0, start - before)
        raw = signal[first : start + block + after].astype(np.float64)
        raw[np.isinf(raw)] = np.nan
        if len(raw) < _FILTER_REACH * sfreq:
            break
        trace = Trace(raw, sfreq)
        beats = _locate_beats(trace)
        inside = (first + beats >= start) & (first + beats < start + block)
        samples.append(first + beats[inside])
        trusted.append(_trust(trace, beats)[inside])
    return Beats(np.concatenate(samples), np.concatenate(trusted))


class _Neighbours(NamedTuple):
    """The others within each candidate's look-back and look-ahead, and the candidate itself.

    Each field is (candidates, slots), in time order. A spare slot has a NaN lag and no height.
    """

    number: Integers
    lag: Floats
    height: Floats


def _locate_beats(trace: Trace) -> Integers:
    candidates = find_candidates(trace)
    if not len(candidates.centre):
        return candidates.centre
    neighbours = _neighbours(candidates, trace.sfreq)
    apexes = candidates.apex(_polarity(candidates, neighbours))
    return apexes[_is_beat(trace, candidates, neighbours)]


def _neighbours(candidates: Candidates, sfreq: float) -> _Neighbours:
    count = len(candidates.centre)
    earlier, later = math.ceil(LOOK_BACK / REFRACTORY), math.ceil(LOOK_AHEAD / REFRACTORY)
    slots = np.arange(count)[:, None] + np.arange(-earlier, later + 1)
    number = slots.clip(0, count - 1)
    lag = (candidates.centre[number] - candidates.centre[:, None]) / sfreq
    filled = (slots == number) & (lag >= -LOOK_BACK) & (lag <= LOOK_AHEAD)
    return _Neighbours(
        number, np.where(filled, lag, np.nan), np.where(filled, candidates.height[number], 0)
    )


def _is_beat(trace: Trace, candidates: Candidates, neighbours: _Neighbours) -> Mask:
    """Judge each candidate by its height, its place in the rhythm and its shape."""
    height, lag = candidates.height, neighbours.lag
    background = trace.background(candidates.centre, LOOK_BACK, LOOK_AHEAD, step=0.05)
    background_nearby = trace.background(candidates.centre, 0.5, 0.5, step=0.025)
    # The third highest peak is a typical beat despite two artefacts, unless a pause leaves only two.
    ranked = np.sort(neighbours.height, axis=1)
    typical = np.maximum(ranked[:, -3], ranked[:, -2] / 2)

    # The rhythm of the tall peaks, which is NaN where there is only one.
    tall_lags = np.where(neighbours.height > typical[:, None] / 2, lag, np.nan)
    period = row_quantile(np.diff(np.sort(tall_lags, axis=1), axis=1), 0.5)
    since = np.where(tall_lags < 0, -tall_lags, LOOK_BACK).min(axis=1)
    until = np.where(tall_lags > 0, tall_lags, LOOK_AHEAD).min(axis=1)

    # A T wave follows its QRS within 0.4 s, and a P wave leads it by less than 0.3 s.
    beside_qrs = (lag > -0.4) & (lag < 0.3) & (neighbours.height > 2 * height[:, None])
    distinct = (height > typical / 2) | (height > STANDS_OUT * background_nearby)
    overdue = (since + until > 1.5 * period) & (np.minimum(since, until) > period / 2)
    plausible = (height > typical / 6) & (
        (distinct & ~beside_qrs.any(axis=1)) | (overdue & (height > FAINT * background))
    )

    # A fast or noisy heart hardly stands out, but its waveform repeats, as that of noise does not.
    beat: Mask = plausible & (typical > STANDS_OUT * background)
    faint = plausible & ~beat & (typical > FAINT * background)
    beat[faint] = _lookalikes(trace, candidates, neighbours, faint, 0.9) >= 3

    # In a burst of noise, a peak of a shape of its own between two on-time beats is an artefact.
    intruding = beat & (since + until < 1.3 * period) & (height < 10 * background_nearby)
    beat[intruding] = _lookalikes(trace, candidates, neighbours, intruding, ALIKE) >= 1
    return beat


def _lookalikes(
    trace: Trace, candidates: Candidates, neighbours: _Neighbours, asked: Mask, threshold: float
) -> Integers:
    """Count, for each candidate `asked`, the neighbours whose `likeness` exceeds `threshold`."""
    if not asked.any():
        return np.empty(0, np.intp)
    shapes = trace.shapes(candidates.apex(candidates.lean), 0.25)
    alike = likeness(shapes[asked, None], shapes[neighbours.number[asked]]) > threshold
    counts: Integers = np.count_nonzero(alike & (np.abs(neighbours.lag[asked]) > 0), axis=1)
    return counts


def _polarity(candidates: Candidates, neighbours: _Neighbours) -> Floats:
    """Choose the top (positive) or the bottom (negative) of each complex as its fiducial point.

    Where R and S are about equally large, taking the larger would hop between them with the breath
    and add their distance to RMSSD. So the neighbours vote, unless one side is twice the other.
    """
    vote = (candidates.lean[neighbours.number] * np.square(neighbours.height)).sum(axis=1)
    return np.where(np.abs(candidates.lean) > 1 / 3, candidates.lean, vote)


def _trust(trace: Trace, beats: Integers) -> Mask:
    """Mark the intervals that end at `beats` and are fit for HRV.

    Asking for the same shape at both ends rules out ventricular beats, artefacts, T waves taken for
    beats, and the odd interval at which the fiducial point changes sides.
    """
    shapes = trace.shapes(beats, 0.1)
    missing_so_far = np.searchsorted(np.flatnonzero(np.isnan(trace.raw)), beats)
    trusted = np.zeros(len(beats), bool)
    trusted[1:] = (
        (np.diff(beats) <= LONGEST_INTERVAL * trace.sfreq)
        & (np.diff(missing_so_far) == 0)
        & (likeness(shapes[1:], shapes[:-1]) > ALIKE)
    )
    return trusted
