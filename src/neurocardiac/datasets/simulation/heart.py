"""A simulated heart: one moving dipole, so that every lead is consistent with the others."""

import numpy as np

from neurocardiac.arrays import Floats
from neurocardiac.datasets.simulation.offsets import Offsets

# Seconds from the R peak, width in seconds, and dipole in mV towards (left, feet, back).
_WAVES = {
    "P": (-0.17, 0.022, (0.07, 0.10, -0.02)),
    "Q": (-0.028, 0.008, (-0.10, -0.04, -0.18)),
    "R": (0.0, 0.011, (0.95, 0.70, 0.25)),
    "S": (0.028, 0.010, (-0.18, -0.12, 0.40)),
    "T": (0.25, 0.045, (0.24, 0.16, -0.14)),
}
# Each electrode's potential for a unit dipole. The right leg sits beside the left.
ELECTRODES = {
    "RA": (-0.55, -0.35, 0.05),
    "LA": (0.45, -0.35, -0.05),
    "LL": (0.10, 0.70, 0.0),
    "RL": (0.10, 0.70, 0.0),
    "V1": (-0.45, 0.10, -0.95),
    "V2": (0.05, 0.10, -1.35),
    "V3": (0.70, 0.15, -1.15),
    "V4": (1.15, 0.20, -0.60),
    "V5": (1.20, 0.15, -0.10),
    "V6": (0.95, 0.10, 0.25),
}
_RESTING_BPM, _BPM_PER_LOAD = 72.0, 5.0
_BREATH_HZ = 0.25


def beat_times(seconds: float, loads: Floats, offsets: Offsets) -> Floats:
    """R-peak times in seconds. `loads` covers the recording in equal parts.

    Workload speeds the heart and damps its respiratory variation.
    """
    rng = offsets.noise("beats")
    rate_offset, variation_offset = offsets.draw("rhythm", 2)
    times = [rng.uniform(0.2, 0.8)]
    while (now := times[-1]) < seconds:
        load = loads[int(now / seconds * len(loads))]
        bpm = np.clip(_RESTING_BPM * np.exp(0.07 * rate_offset) + _BPM_PER_LOAD * load, 40, 150)
        variation = min(0.035 * np.exp(0.25 * variation_offset - 0.25 * load), 0.08)
        swing = np.sin(2 * np.pi * _BREATH_HZ * now) + 0.4 * rng.standard_normal()
        times.append(now + 60 / bpm * (1 + variation * swing))
    return np.array(times[:-1])


def electrode_potentials(
    beats: Floats, samples: int, sfreq: float, offsets: Offsets
) -> dict[str, Floats]:
    """The (samples,) potential in mV at each of `ELECTRODES`, with sensor noise."""
    dipole = np.zeros((3, samples))
    around = np.round(beats * sfreq).astype(int)[:, None] + np.arange(-sfreq // 2, sfreq // 2)
    positions = around.astype(int)
    inside = (positions >= 0) & (positions < samples)
    for wave, (delay, width, direction) in _WAVES.items():
        height = np.exp(-0.5 * ((positions / sfreq - beats[:, None] - delay) / width) ** 2)
        course = np.bincount(positions[inside], height[inside], samples)
        tilt = 0.12 * np.linalg.norm(direction) * offsets.draw(wave, 3)
        dipole += np.outer(direction + tilt, course)
    rng = offsets.noise("electrodes")
    return {
        electrode: np.dot(lead_vector, dipole) + 0.008 * rng.standard_normal(samples)
        for electrode, lead_vector in ELECTRODES.items()
    }
