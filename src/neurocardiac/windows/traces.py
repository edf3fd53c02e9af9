"""The few hundred numbers of a recording from which the report draws its signals."""

from typing import TypeAlias

import numpy as np

from neurocardiac.arrays import Floats
from neurocardiac.datasets.excerpts import excerpt_spectra
from neurocardiac.datasets.recording import Signals, Stream
from neurocardiac.windows.hrv import beats_of, rhythm_lead

Traces: TypeAlias = dict[str, list[list[float]]]
"""By name, [x, y]."""

_SPECTRUM_HZ = (1.0, 65.0)  # Takes in the mains.
_ECG_SECONDS, _ECG_POINTS = 6.0, 240
_TACHOGRAM_SECONDS = 180.0


def traces_of(group: str, signals: Signals) -> Traces:
    if group == "bandpower":
        return _spectrum(signals.eeg) if signals.eeg else {}
    return _heart(signals.ecg) if signals.ecg and signals.ecg.segments else {}


def _trace(x: Floats, y: Floats) -> list[list[float]]:
    drawn = np.isfinite(y)
    return [np.round(x[drawn], 2).tolist(), np.round(y[drawn], 2).tolist()]


def _spectrum(eeg: Stream) -> Traces:
    """dB re 1 µV²/Hz as recorded: the median over channels and excerpts."""
    hertz, density = excerpt_spectra(eeg)
    if not len(density):
        return {}
    shown = (_SPECTRUM_HZ[0] <= hertz) & (hertz <= _SPECTRUM_HZ[1])
    median = np.maximum(1e12 * np.median(density[:, shown], axis=0), 1e-12)
    return {"spectrum": _trace(hertz[shown], 10 * np.log10(median))}


def _heart(ecg: Stream) -> Traces:
    """From the middle of the longest segment: the ECG scaled to ±1, its beats, and RR in s."""
    segment = max(ecg.segments, key=lambda own: own.stop - own.first)
    middle = (segment.start + ecg.end_of(segment)) / 2
    begins = max(middle - _TACHOGRAM_SECONDS / 2, segment.start)
    beats, trusted = beats_of(ecg.cropped(begins, begins + _TACHOGRAM_SECONDS))
    times, intervals, trusted = beats[1:] - begins, np.diff(beats), trusted[1:]
    traces = {
        "intervals": _trace(times[trusted], intervals[trusted]),
        "untrusted": _trace(times[~trusted], intervals[~trusted]),
    }
    first, step = (segment.first + segment.stop) // 2, round(_ECG_SECONDS * ecg.sfreq / _ECG_POINTS)
    count = min(_ECG_POINTS, (segment.stop - first) // step)
    if (
        count
        and np.isfinite(volts := ecg.read(first, first + count * step)[rhythm_lead(ecg)]).any()
    ):
        bins = np.nan_to_num(volts - np.nanmedian(volts), posinf=0, neginf=0).reshape(count, step)
        peaks = bins[np.arange(count), np.abs(bins).argmax(axis=1)]  # Decimation would lose them.
        seconds = (np.arange(count) + 0.5) * step / ecg.sfreq
        scaled = peaks / (np.abs(peaks).max() or 1.0)
        shown = beats[(middle <= beats) & (beats < middle + seconds[-1])] - middle
        heights = scaled[np.rint(shown * ecg.sfreq).astype(int) // step]
        traces |= {"ecg": _trace(seconds, scaled), "beats": _trace(shown, heights)}
    return traces
