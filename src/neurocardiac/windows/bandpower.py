"""The `bandpower` group: µV² for each EEG channel and band, read in chunks."""

import numpy as np

from neurocardiac.arrays import Floats, Integers, Mask
from neurocardiac.config.features import BandPower
from neurocardiac.datasets.recording import Segment, Stream
from neurocardiac.errors import InputError
from neurocardiac.signals.filters import band_pass, filter_reach
from neurocardiac.signals.spectra import welch_band_power
from neurocardiac.windows.cleaning import Cleaner
from neurocardiac.windows.clipping import clipped
from neurocardiac.windows.grid import place_in_chunks
from neurocardiac.windows.measures import Fault, Flag, Measures

CHUNK_SAMPLES = 2**15
_SQUARE_MICROVOLTS = 1e12
_FLAT_BELOW = 0.1**2  # µV² in the passband


def measure(
    eeg: Stream | None,
    starts: Floats,
    seconds: float,
    settings: BandPower,
    chunk_samples: int = CHUNK_SAMPLES,
) -> Measures:
    """Band power of the windows that begin at `starts`. Memory grows with `chunk_samples` alone."""
    if eeg is None:
        return Measures.blank((), (), starts, seconds)
    if eeg.sfreq <= 2 * settings.passband[1]:
        raise InputError(
            f"its EEG is sampled at {eeg.sfreq:g} Hz, too slowly for a passband up to "
            f"{settings.passband[1]:g} Hz. Lower `bandpower.passband` and its bands."
        )
    cleaner = Cleaner(eeg.channels, settings)
    features = tuple(f"{channel}_{band}" for channel in cleaner.channels for band in settings.bands)
    measures = Measures.blank(features, cleaner.channels, starts, seconds)

    length = round(seconds * eeg.sfreq)
    reach = filter_reach(eeg.sfreq, settings.passband) / eeg.sfreq
    for segment, windows, firsts in place_in_chunks(eeg, starts, seconds, chunk_samples):
        measures.widen_support(windows, reach, segment.start, eeg.end_of(segment))
        measures.values[windows], measures.flags[windows], measures.faults[windows] = (
            _measure_chunk(eeg, segment, firsts, length, settings, cleaner)
        )
    return measures


def _measure_chunk(
    eeg: Stream,
    segment: Segment,
    firsts: Integers,
    length: int,
    settings: BandPower,
    cleaner: Cleaner,
) -> tuple[Floats, Integers, Integers]:
    """The values, flags and faults of these windows, as `Measures` holds them."""
    filtered, clips, holed = _read_chunk(eeg, segment, firsts, length, settings, cleaner)
    offsets = firsts - firsts[0]

    def power_of(signal: Floats, starts: Integers) -> Floats:
        bands = [*settings.bands.values(), settings.passband]
        return _SQUARE_MICROVOLTS * welch_band_power(signal, eeg.sfreq, starts, length, bands)

    power = power_of(filtered, offsets)
    flat, noisy = power[..., -1] < _FLAT_BELOW, power[..., -1] > settings.noisy_microvolts**2
    flags = (flat * Flag.FLAT + noisy * Flag.NOISY + clips * Flag.CLIPPED) * ~holed[:, None]
    count = len(cleaner.channels)
    faults = np.select(
        [holed, flat[:, :count].all(axis=1), cleaner.rejects(flags)],
        [Fault.GAP, Fault.FLAT, Fault.REJECTED],
        Fault.NONE,
    )
    power = power[:, :count]
    if len(altered := np.flatnonzero(cleaner.alters(flags) & (faults == Fault.NONE))):
        cleaned = np.empty((count, len(altered), length), filtered.dtype)
        for place, window in enumerate(altered):
            cleaned[:, place] = cleaner.clean(
                filtered[:, offsets[window] :][:, :length], flags[window]
            )
        power[altered] = power_of(cleaned.reshape(count, -1), length * np.arange(len(altered)))
    power[faults != Fault.NONE] = np.nan
    return power[..., :-1].reshape(len(firsts), -1), cleaner.measured_flags(flags), faults


def _read_chunk(
    eeg: Stream,
    segment: Segment,
    firsts: Integers,
    length: int,
    settings: BandPower,
    cleaner: Cleaner,
) -> tuple[Floats, Mask, Mask]:
    """Filtered volts from the first window on, where they were clipped, and who reads a NaN."""
    reach = filter_reach(eeg.sfreq, settings.passband)
    wanted = int(firsts[0]) - reach, int(firsts[-1]) + length + reach
    first, stop = max(wanted[0], segment.first), min(wanted[1], segment.stop)
    missing = first - wanted[0], wanted[1] - stop
    volts, offsets = cleaner.select(eeg.read(first, stop)), firsts - first
    holed = np.zeros(len(firsts), bool)
    with np.errstate(invalid="ignore", over="ignore"):
        filtered = band_pass(volts, eeg.sfreq, settings.passband, missing)
    if not np.isfinite(filtered[:, 0]).all():  # The FFT spreads one NaN over its whole channel.
        volts, holed = _close_holes(volts, offsets - reach, offsets + length + reach)
        filtered = band_pass(volts, eeg.sfreq, settings.passband, missing)
    return filtered, clipped(volts, eeg.sfreq, offsets, length), holed


def _close_holes(volts: Floats, firsts: Integers, stops: Integers) -> tuple[Floats, Mask]:
    """Fill the samples that are no numbers, and mark the spans that read one."""
    finite = np.isfinite(volts)
    holes = np.flatnonzero(~finite.all(axis=0))
    first_finite = np.take_along_axis(volts, finite.argmax(axis=1)[:, None], 1)
    holed = np.searchsorted(holes, stops) > np.searchsorted(holes, firsts)
    return np.where(finite, volts, np.nan_to_num(first_finite, posinf=0, neginf=0)), holed
