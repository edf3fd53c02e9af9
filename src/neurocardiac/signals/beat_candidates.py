"""The sharp deflections of an ECG, any of which may be a QRS complex, and what each looks like.

All durations are in seconds. Nothing here reads more than 0.35 s from the time that it describes.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from neurocardiac.arrays import Floats, Integers, Mask
from neurocardiac.signals.beat_filters import (
    around,
    centred,
    moving_max,
    moving_sum,
    row_quantile,
)

REFRACTORY = 0.2
"""No heart beats twice within this time, so no two candidates are this close."""
QRS_HALF_WIDTH = 0.06
DIFFERENCE_LAG = 0.02
SHAPE_STEP = 0.01


@dataclass(frozen=True)
class Trace:
    """One ECG lead and its filtered forms, each (samples,) and NaN wherever it is unknown."""

    raw: Floats
    sfreq: float

    def count(self, seconds: float) -> int:
        """The number of samples in a duration, and at least one."""
        return max(1, round(seconds * self.sfreq))

    def near(self, signal: Floats, centres: Integers, seconds: float, step: float = 0) -> Floats:
        """The values of a signal within `seconds` of each centre: (centres, offsets)."""
        reach = self.count(seconds)
        return around(signal, centres, reach, reach, self.count(step))

    @cached_property
    def smooth(self) -> Floats:
        """The lead averaged over one cycle of 50 Hz and one of 60 Hz, which cancels either."""
        return self._average_twice(self.raw, 1 / 50, 1 / 60)

    @cached_property
    def slope(self) -> Floats:
        """The smooth lead's first difference, which is all but free of baseline wander."""
        lag = self.count(DIFFERENCE_LAG)
        return centred(self.smooth[lag:] - self.smooth[:-lag], len(self.raw))

    @cached_property
    def envelope(self) -> Floats:
        """The running RMS of the second difference, which passes a band of about 10-25 Hz.

        A T wave can be taller than the QRS and as steep, but it is far less sharply curved.
        """
        lag = self.count(DIFFERENCE_LAG)
        energy = np.square(self.slope[lag:] - self.slope[:-lag])
        return np.sqrt(self._average_twice(energy, 0.08, 0.04))

    def background(self, centres: Integers, before: float, after: float, step: float) -> Floats:
        """The envelope's lower quartile around each centre: its height between the beats."""
        window = around(self.envelope, centres, *map(self.count, (before, after, step)))
        return row_quantile(window, 0.25)

    def shapes(self, centres: Integers, seconds: float) -> Floats:
        """The waveform within `seconds` of each centre, for `likeness`: (centres, offsets)."""
        slopes = self.near(self.slope, centres, seconds, SHAPE_STEP)
        shapes: Floats = slopes - slopes.mean(axis=1, keepdims=True)
        return shapes

    def _average_twice(self, signal: Floats, first: float, second: float) -> Floats:
        sums = moving_sum(moving_sum(signal, self.count(first)), self.count(second))
        return centred(sums / (self.count(first) * self.count(second)), len(self.raw))


@dataclass(frozen=True)
class Candidates:
    """The peaks of the envelope in time order. Each field is (candidates,)."""

    centre: Integers
    """The sample at which the envelope peaks."""
    height: Floats
    """The envelope there."""
    top: Integers
    """The sample at which the complex is highest."""
    bottom: Integers
    """The sample at which it is lowest."""
    lean: Floats
    """From −1 for a complex that lies wholly below the baseline to 1 for one wholly above."""

    @property
    def preference(self) -> Floats:
        """Positive if the top makes the better fiducial point, negative if the bottom does.

        The earlier one wins unless the later is twice its size, as R comes before S.
        """
        preference: Floats = self.lean + np.sign(self.bottom - self.top) / 3
        return preference

    def apex(self, direction: Floats) -> Integers:
        """The top where `direction` is positive, the bottom where negative, else the earlier."""
        earlier = np.minimum(self.top, self.bottom)
        return np.select([direction > 0, direction < 0], [self.top, self.bottom], earlier)


def find_candidates(trace: Trace) -> Candidates:
    """Find the peaks of the envelope that nothing exceeds within the refractory period."""
    centres = _dominant_peaks(trace.envelope, trace.count(REFRACTORY))
    centres = centres[_rises_above_rounding(trace, centres)]
    complexes = trace.near(trace.smooth, centres, QRS_HALF_WIDTH)
    # The mean of the upper and the lower median, so that negating the lead exactly negates it.
    surroundings = trace.near(trace.smooth, centres, 0.15, SHAPE_STEP)
    baseline = (row_quantile(surroundings, 0.5) - row_quantile(-surroundings, 0.5)) / 2
    highest, lowest = complexes.max(axis=1), complexes.min(axis=1)
    starts = centres - trace.count(QRS_HALF_WIDTH)
    return Candidates(
        centre=centres,
        height=trace.envelope[centres],
        top=starts + _first_maximum(complexes),
        bottom=starts + _first_maximum(-complexes),
        lean=np.clip((highest + lowest - 2 * baseline) / (highest - lowest), -1, 1),
    )


def likeness(first: Floats, second: Floats) -> Floats:
    """Compare waveforms along the last axis: their correlation, lowered if they differ in size.

    It is 1 for equal waveforms, 0.8 if one is twice the other, and 0 if either holds NaN.
    """
    power = np.vecdot(first, first) + np.vecdot(second, second)
    product = 2 * np.vecdot(first, second)
    alike: Floats = np.divide(product, power, out=np.zeros_like(power), where=power > 0)
    return alike


def _dominant_peaks(envelope: Floats, reach: int) -> Integers:
    # NaN compares false, so the slope that runs up to a gap or to either end is no peak.
    middle = envelope[1:-1]
    peaks = 1 + np.flatnonzero((middle > envelope[:-2]) & (middle >= envelope[2:]))
    crest = moving_max(np.pad(np.fmax(envelope, 0), reach), reach)
    heights = envelope[peaks]
    return peaks[(heights > crest[peaks]) & (heights >= crest[peaks + reach + 1])]


def _rises_above_rounding(trace: Trace, centres: Integers) -> Mask:
    """Tell deflections from the artefacts of digitising.

    Every later test is a ratio, and against a silent background these would pass: a flat lead that
    flickers in its last bit, and the residue that is left when pure mains is cancelled.
    """
    values = np.sort(trace.near(trace.raw, centres, QRS_HALF_WIDTH), axis=1)
    levels, swing = 1 + np.count_nonzero(np.diff(values), axis=1), values[:, -1] - values[:, 0]
    measurable: Mask = (levels > 4) & (trace.envelope[centres] > swing / 50)
    return measurable


def _first_maximum(rows: Floats) -> Integers:
    # Quantised samples often tie. The tolerance keeps the unit and offset from breaking the tie.
    shortfall = rows.max(axis=1, keepdims=True) - rows
    first: Integers = np.argmax(shortfall <= 1e-6 * shortfall.max(axis=1, keepdims=True), axis=1)
    return first
