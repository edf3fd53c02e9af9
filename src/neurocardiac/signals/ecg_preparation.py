"""One continuous stretch of ECG, resampled and filtered as CogAdapt's table 6 prescribes."""

from fractions import Fraction

import numpy as np
from scipy import signal

from neurocardiac.arrays import Floats
from neurocardiac.errors import InputError

PREPARED_SFREQ = 500
PASSBAND_HZ = (0.5, 40.0)

REACH_SECONDS = 6.0
"""How far a prepared sample reads on either side.

The filter is recursive, so its response never quite ends: under 0.1% of its area lies further out.
"""

_BUTTERWORTH = signal.butter(4, PASSBAND_HZ, "bandpass", fs=PREPARED_SFREQ, output="sos")


def prepare_ecg(segment: Floats, sfreq: float) -> Floats:
    """Resample `segment` (leads, samples) to 500 Hz and band-pass it with zero phase, as float32.

    The unit and the time of the first sample are kept. Stray NaNs are interpolated, and a lead
    that is all NaN becomes zeros. Cut a recording at its real gaps before calling this.
    """
    if sfreq <= 2 * PASSBAND_HZ[1]:
        raise InputError(
            f"ECG sampled at {sfreq:g} Hz cannot hold the band up to {PASSBAND_HZ[1]:g} Hz."
        )
    leads = np.stack([_centred_and_filled(lead) for lead in segment])
    ratio = Fraction(PREPARED_SFREQ / sfreq).limit_denominator(10_000)
    leads = signal.resample_poly(leads, ratio.numerator, ratio.denominator, axis=-1, padtype="edge")
    # The default, odd padding, turns a segment that ends on an R peak into a step twice as high.
    padding = min(round(REACH_SECONDS * PREPARED_SFREQ), leads.shape[-1] - 1)
    filtered = signal.sosfiltfilt(_BUTTERWORTH, leads, padtype="even", padlen=padding)
    return np.asarray(filtered, np.float32)


def _centred_and_filled(lead: Floats) -> Floats:
    """Without its offset, which the resampler's ripple would turn into a tone, or its NaNs."""
    present = np.isfinite(lead)
    if not present.any():
        return np.zeros(len(lead))
    filled = np.interp(np.arange(len(lead)), np.flatnonzero(present), lead[present])
    return np.asarray(filled - filled.mean())
