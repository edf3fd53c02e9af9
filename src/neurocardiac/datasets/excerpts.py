"""Spectra of a few seconds spread over a stream: its size and shape, without reading it all."""

import numpy as np

from neurocardiac.arrays import Floats
from neurocardiac.datasets.channels import role_of
from neurocardiac.datasets.recording import Stream

_EXCERPTS, _SECONDS = 9, 2.0


def excerpt_spectra(stream: Stream) -> tuple[Floats, Floats]:
    """Hz, and V²/Hz with a row for each channel in each excerpt where it is whole and varies."""
    length = round(_SECONDS * stream.sfreq)
    firsts = [f for own in stream.segments for f in range(own.first, own.stop - length + 1, length)]
    measured = [row for row, name in enumerate(stream.channels) if not role_of(name)]
    excerpts = [
        stream.read(f, f + length)[measured] for f in firsts[:: len(firsts) // _EXCERPTS + 1]
    ]
    volts = np.reshape(excerpts, (-1, length))
    volts = volts[np.isfinite(volts).all(axis=1)]
    volts = volts[np.ptp(volts, axis=1) > 0]
    taper = np.hanning(length)
    spectra = np.fft.rfft((volts - volts.mean(axis=1, keepdims=True)) * taper)
    density = 2 * np.abs(spectra) ** 2 / (stream.sfreq * taper @ taper)
    return np.fft.rfftfreq(length, 1 / stream.sfreq), density
