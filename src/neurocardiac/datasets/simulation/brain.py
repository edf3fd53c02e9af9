"""Simulated EEG: a 1/f background with theta, alpha and beta rhythms."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from neurocardiac.arrays import Floats
from neurocardiac.datasets.simulation.offsets import Offsets

PLANTED = {"theta": ("Fz", "F3", "F4"), "alpha": ("Pz", "P3", "P4")}
"""Workload raises frontal theta and lowers parietal alpha, at these sites alone."""
PLANTED_ON_HEADBAND = {"theta": ("AF7", "AF8"), "alpha": ("TP9", "TP10")}

# Centre (Hz), width (Hz), height (µV²/Hz), and change in log power per unit of load.
_RHYTHMS = {
    "theta": (6.0, 1.0, 4.0, 0.6),
    "alpha": (10.5, 1.0, 10.0, -0.6),
    "beta": (20.0, 3.5, 0.5, 0.0),
}
_BACKGROUND_AT_1_HZ = 15.0  # µV²/Hz
_LOG_POWER_SPREAD = 0.25


def simulate_eeg(
    channels: Sequence[str],
    samples: int,
    sfreq: float,
    load: float,
    offsets: Offsets,
    planted: Mapping[str, Sequence[str]] = PLANTED,
) -> Iterator[Floats]:
    """Each channel's (samples,) µV in turn. `load` is 0 at the middle level of workload."""
    frequencies = np.fft.rfftfreq(samples, 1 / sfreq)
    shapes = [_BACKGROUND_AT_1_HZ / np.maximum(frequencies, 0.3) ** 1.3] + [
        height * np.exp(-0.5 * ((frequencies - centre) / width) ** 2)
        for centre, width, height, _ in _RHYTHMS.values()
    ]
    whole_head = offsets.draw("whole head", len(shapes))
    for channel in channels:
        log_gains = _LOG_POWER_SPREAD * (whole_head + offsets.draw(channel, len(shapes)))
        log_gains[1:] += [
            load * change * (channel in planted.get(rhythm, ()))
            for rhythm, (*_, change) in _RHYTHMS.items()
        ]
        density = np.exp(log_gains) @ shapes
        white = offsets.noise(channel).standard_normal((2, len(frequencies)))
        spectrum = (white[0] + 1j * white[1]) * np.sqrt(density * sfreq * samples) / 2
        yield np.fft.irfft(spectrum, samples)


def simulate_headband(
    channels: Sequence[str], samples: int, sfreq: float, loads: Floats, offsets: Offsets
) -> Floats:
    """(channels, samples) in µV, under `loads` that cover the recording in equal parts."""
    extremes = loads.min(), loads.max()
    calm, busy = (
        np.array([*simulate_eeg(channels, samples, sfreq, load, offsets, PLANTED_ON_HEADBAND)])
        for load in extremes
    )
    # Both come from the same noise, so a blend of them changes power and never phase.
    share = np.interp(loads, extremes, (0.0, 1.0))[np.arange(samples) * len(loads) // samples]
    return np.asarray(calm + share * (busy - calm))
