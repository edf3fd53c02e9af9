"""The `bandpower` group: µV² for each EEG channel and band, read in chunks."""

import numpy as np

from neurocardiac.arrays import Floats, Integers, Mask
from neurocardiac.config.features import BandPower
from neurocardiac.datasets.recording import Segment, Stream
from neurocardiac.errors import InputError
from neurocardiac.signals.filters import band_pass, filter_reach
from neurocardiac.signals.spectra import welch_band_power
from neurocardiac.windows.grid import place_in_segments
from neurocardiac.windows.measures import Fault, Flag, Measures

CHUNK_SAMPLES = 2**15
_SQUARE_MICROVOLTS = 1e12
_FLAT_BELOW = 0.1**2  # µV² in the passband
_NOISY_ABOVE = 100.0**2


def measure(
    eeg: Stream | None,
    starts: Floats,
    seconds: float,
    settings: BandPower,
    chunk_samples: int = CHUNK_SAMPLES,
) -> Measures:
    """Band power of the windows that begin at `starts`. Memory grows with `chunk_samples` alone."""
    channels = eeg.channels if eeg else ()
    features = tuple(f"{channel}_{band}" for channel in channels for band in settings.bands)
    measures = Measures.blank(features, channels, starts, seconds)
    if eeg is None:
        return measures
    if eeg.sfreq <= 2 * settings.passband[1]:
        raise InputError(
            f"its EEG is sampled at {eeg.sfreq:g} Hz, too slowly for a passband up to "
            f"{settings.passband[1]:g} Hz. Lower `bandpower.passband` and its bands."
        )

    length = round(seconds * eeg.sfreq)
    reach = filter_reach(eeg.sfreq, settings.passband) / eeg.sfreq
    for segment, windows, firsts in place_in_segments(eeg, starts, seconds):
        support = measures.support[windows] + [-reach, reach]
        measures.support[windows] = support.clip(segment.start, eeg.end_of(segment))
        chunk_of_window = (firsts - firsts[0]) // chunk_samples
        for chunk in np.unique(chunk_of_window):
            chosen = chunk_of_window == chunk
            power = _power_in_chunk(eeg, segment, firsts[chosen], length, settings)
            _record(measures, windows[chosen], power)
    return measures


def _power_in_chunk(
    eeg: Stream, segment: Segment, firsts: Integers, length: int, settings: BandPower
) -> Floats:
    """µV² by (window, channel, band), with the whole passband as a last band."""
    reach = filter_reach(eeg.sfreq, settings.passband)
    wanted = int(firsts[0]) - reach, int(firsts[-1]) + length + reach
    first, stop = max(wanted[0], segment.first), min(wanted[1], segment.stop)
    volts = eeg.read(first, stop)
    volts, holed = _close_holes(volts, firsts - first - reach, firsts - first + length + reach)
    filtered = band_pass(volts, eeg.sfreq, settings.passband, (first - wanted[0], wanted[1] - stop))
    bands = [*settings.bands.values(), settings.passband]
    power = welch_band_power(filtered, eeg.sfreq, firsts - firsts[0], length, bands)
    power[holed] = np.nan
    return power * _SQUARE_MICROVOLTS


def _close_holes(volts: Floats, firsts: Integers, stops: Integers) -> tuple[Floats, Mask]:
    """Fill NaN, which would spread over the whole chunk, and mark the spans that read one."""
    if np.isfinite(volts.sum()):
        return volts, np.zeros(len(firsts), bool)
    finite = np.isfinite(volts)
    holes = np.flatnonzero(~finite.all(axis=0))
    first_finite = np.nan_to_num(np.take_along_axis(volts, finite.argmax(axis=1)[:, None], 1))
    holed = np.searchsorted(holes, stops) > np.searchsorted(holes, firsts)
    return np.where(finite, volts, first_finite), holed


def _record(measures: Measures, windows: Integers, power: Floats) -> None:
    total = power[..., -1]
    flat = total < _FLAT_BELOW
    measures.flags[windows] = flat * Flag.FLAT + (total > _NOISY_ABOVE) * Flag.NOISY
    faults = np.select(
        [np.isnan(total).any(axis=1), flat.all(axis=1)], [Fault.GAP, Fault.FLAT], Fault.NONE
    )
    measures.faults[windows] = faults
    usable = faults == Fault.NONE
    measures.values[windows[usable]] = power[usable, :, :-1].reshape(-1, len(measures.features))
