"""MNE's default zero-phase FIR band-pass, applied to one chunk at a time."""

from functools import lru_cache

import numpy as np
from mne.filter import create_filter
from scipy import fft

from neurocardiac.arrays import Floats

Passband = tuple[float, float]


@lru_cache(maxsize=16)
def _taps(sfreq: float, passband: Passband) -> Floats:
    taps: Floats = create_filter(None, sfreq, *passband, verbose="error")
    return taps


def filter_reach(sfreq: float, passband: Passband) -> int:
    """How many samples to either side each filtered sample reads."""
    return len(_taps(sfreq, passband)) // 2


@lru_cache(maxsize=16)
def _response(sfreq: float, passband: Passband, length: int) -> Floats:
    taps = _taps(sfreq, passband)
    centred = np.roll(np.pad(taps, (0, length - len(taps))), -(len(taps) // 2))
    response: Floats = fft.rfft(centred).real.astype(np.float32)
    return response


def band_pass(signal: Floats, sfreq: float, passband: Passband, missing: tuple[int, int]) -> Floats:
    """Filter (channels, samples) and return the float32 part that the filter fully covers.

    `signal` extends `filter_reach` samples beyond the wanted part on each side, less the
    `missing` ones that lie past the ends of the recording. Those are mirrored, as MNE does.
    """
    reach = filter_reach(sfreq, passband)
    first, stop = missing[0], missing[0] + signal.shape[1]
    covered = stop + missing[1]
    padded = np.zeros((len(signal), fft.next_fast_len(covered, real=True)), np.float32)
    # Offsets reach 30 mV, which would leave float32 too few digits for microvolts.
    np.subtract(signal, signal[:, :1], out=padded[:, first:stop], casting="same_kind")

    before, after = (min(count, signal.shape[1] - 1) for count in missing)
    inner = padded[:, first:stop]
    padded[:, first - before : first] = -inner[:, before:0:-1]
    padded[:, stop : stop + after] = 2 * inner[:, -1:] - inner[:, -2 : -after - 2 : -1]

    spectrum = fft.rfft(padded)
    spectrum *= _response(sfreq, passband, padded.shape[1])
    filtered: Floats = fft.irfft(spectrum, padded.shape[1], overwrite_x=True)
    return filtered[:, reach : covered - reach]
