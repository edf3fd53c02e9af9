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

# Heights of a peak over the envelope's background. Those of steady noise average 2 to 3.
FAINT = 3.0
STANDS_OUT = 5.0
BEYOND_DOUBT = 10.0

# Levels of `likeness`. Over half a second, two peaks of broadband noise reach about 0.6.
SIMILAR_SHAPE = 0.7
SAME_SHAPE = 0.9
SAME_QRS = 0.8


class Beats(NamedTuple):
    """The beats of one lead in time order. Both fields are (beats,)."""

    samples: NDArray[np.int64]
    """The sample index of each R peak, or of the S wave where that is over twice as large."""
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
        samples.append(first + beats[inside].astype(np.int64))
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
    """Judge each candidate by its height and its place in the rhythm, and in doubt by its shape."""
    height, lag = candidates.height, neighbours.lag
    background = trace.background(candidates.centre, LOOK_BACK, LOOK_AHEAD, step=0.05)
    background_nearby = trace.background(candidates.centre, 0.5, 0.5, step=0.025)
    # The third highest peak is a beat despite two artefacts, unless a pause leaves only two beats.
    ranked = np.sort(neighbours.height, axis=1)
    typical = np.maximum(ranked[:, -3], ranked[:, -2] / 2)

    # The rhythm of the tall peaks. The period is NaN where there is only one.
    tall = neighbours.height > typical[:, None] / 2
    period = row_quantile(np.diff(np.sort(np.where(tall, lag, np.nan))), 0.5)
    since = np.where(tall & (lag < 0), -lag, LOOK_BACK).min(axis=1)
    until = np.where(tall & (lag > 0), lag, LOOK_AHEAD).min(axis=1)
    overdue = (since + until > 1.5 * period) & (np.minimum(since, until) > period / 2)
    intruding = since + until < 1.3 * period

    # A T wave follows its QRS within 0.4 s, and a P wave leads it by less than 0.3 s.
    p_or_t = ((lag > -0.4) & (lag < 0.3) & (neighbours.height > 2 * height[:, None])).any(axis=1)
    distinct = (height > typical / 2) | (height > STANDS_OUT * background_nearby)
    beat: Mask = (
        (typical > FAINT * background)
        & (height > typical / 6)
        & ((distinct & ~p_or_t) | (overdue & (height > FAINT * background)))
    )

    # What tells a heart from noise of the same height is that its waveform repeats.
    shapes = trace.shapes(candidates.apex(candidates.preference), 0.25)
    faint = beat & (typical < STANDS_OUT * background)
    beat[faint] = _lookalikes(shapes, neighbours, faint, SAME_SHAPE).sum(axis=1) >= 3
    doubtful = beat & (height < BEYOND_DOUBT * background_nearby)
    beat[doubtful] = _repeat_among(shapes, neighbours, tall, doubtful)
    # Amid noise, a peak between two on-time beats is an artefact unless it looks like another.
    intruding &= beat & doubtful
    beat[intruding] = _lookalikes(shapes, neighbours, intruding, SIMILAR_SHAPE).any(axis=1)
    return beat


def _lookalikes(shapes: Floats, neighbours: _Neighbours, asked: Mask, threshold: float) -> Mask:
    """Mark the neighbours that look like each candidate `asked`: (asked, slots)."""
    others = neighbours.number[asked]
    pairs = np.nonzero(np.abs(neighbours.lag[asked]) > 0)  # neither itself nor a spare slot
    alike = np.zeros(others.shape, bool)
    alike[pairs] = likeness(shapes[asked][pairs[0]], shapes[others[pairs]]) > threshold
    return alike


def _repeat_among(shapes: Floats, neighbours: _Neighbours, tall: Mask, asked: Mask) -> Mask:
    """Say of each candidate `asked` whether a tall neighbour repeats an earlier peak: (asked,)."""
    # The look-back is shared out between the two steps, so that neither reaches beyond it.
    step = LOOK_BACK / 2
    witnesses, numbers = (tall & (neighbours.lag > -step))[asked], neighbours.number[asked]
    called = np.isin(np.arange(len(shapes)), numbers[witnesses])
    earlier = (neighbours.lag[called] > -step) & (neighbours.lag[called] < 0)
    repeats = np.zeros(len(shapes), bool)
    repeats[called] = (_lookalikes(shapes, neighbours, called, SIMILAR_SHAPE) & earlier).any(axis=1)
    return np.asarray((witnesses & repeats[numbers]).any(axis=1))


def _polarity(candidates: Candidates, neighbours: _Neighbours) -> Floats:
    """Choose the top (positive) or the bottom (negative) of each complex as its fiducial point.

    Left to itself, a complex near the tipping point would hop between R and S with the breath and
    add their distance to RMSSD. So its neighbours vote, unless one side is three times the other.
    """
    vote = (candidates.preference[neighbours.number] * np.square(neighbours.height)).sum(axis=1)
    return np.where(np.abs(candidates.lean) > 1 / 2, candidates.lean, vote)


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
        & (likeness(shapes[1:], shapes[:-1]) > SAME_QRS)
    )
    return trusted
