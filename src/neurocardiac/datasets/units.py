"""Units of voltage, and the check that a signal's size agrees with the one it claims."""

import re

import numpy as np

from neurocardiac.datasets.excerpts import excerpt_spectra
from neurocardiac.datasets.recording import Stream
from neurocardiac.errors import InputError

MICROVOLTS = 1e-6
_PREFIXES = {"": 1.0, "m": 1e-3, "milli": 1e-3, "n": 1e-9, "nano": 1e-9}
_PREFIXES |= dict.fromkeys(("u", "μ", "micro"), MICROVOLTS)

# RMS in volts. Real EEG has 2-50 µV, so a factor of 1,000 either way falls outside.
_PLAUSIBLE = {"eeg": (0.2e-6, 1e-3), "ecg": (1e-6, 20e-3)}
_BAND_HZ = (2.0, 30.0)  # Clear of drift and of the mains.


def volts_in(unit: str) -> float | None:
    """The volts in one `uV`, `millivolts` and so on; None for any other text."""
    match = re.fullmatch(r"(.*?)v(?:olts?)?", unit.strip().casefold())
    return _PREFIXES.get(match[1]) if match else None


def require_plausible_size(stream: Stream | None, kind: str) -> None:
    """Refuse an `eeg` or `ecg` stream that no body could have made. No unit is ever guessed."""
    lowest, highest = _PLAUSIBLE[kind]
    if stream and (size := _typical_size(stream)) and not lowest <= size <= highest:
        raise InputError(
            f"its {kind.upper()} measures {size * 1e6:.3g} µV, where {lowest * 1e6:g} to "
            f"{highest * 1e6:,g} µV is plausible, so its unit is wrong or absent. Say what its "
            f"numbers are in, as in `units: {{{kind}: uV}}` (or V, mV, nV)."
        )


def _typical_size(stream: Stream) -> float | None:
    """The median RMS over channels and a few excerpts, less those that are constant."""
    hertz, density = excerpt_spectra(stream)
    in_band = (_BAND_HZ[0] <= hertz) & (hertz <= _BAND_HZ[1])
    power = density[:, in_band].sum(axis=1) * hertz[1]
    return float(np.sqrt(np.median(power))) if len(power) else None
