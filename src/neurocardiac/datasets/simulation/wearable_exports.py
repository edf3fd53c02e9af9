"""Writes simulated EEG and ECG as a Muse and a Shimmer export them, with their faults."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from neurocardiac.arrays import Floats
from neurocardiac.datasets.simulation.brain import simulate_headband
from neurocardiac.datasets.simulation.heart import beat_times, electrode_potentials
from neurocardiac.datasets.simulation.offsets import Offsets

_SITES = ("TP9", "AF7", "AF8", "TP10")
_EEG_SFREQ, _MICROVOLTS_PER_COUNT = 256, 0.48828125
_LEADS = (("LL", "RA"), ("LA", "RA"), ("Vx", "RL"))
_ECG_SFREQ, _MILLIVOLTS_PER_COUNT = 512, 7.2122e-5
_MAINS_HZ = 60
_LOSS_SECONDS = 0.25


def write_muse(path: Path, start: float, seconds: float, loads: Floats, offsets: Offsets) -> None:
    """Four channels in µV, with mains hum and one dropout of empty cells."""
    elapsed = np.arange(round(seconds * _EEG_SFREQ)) / _EEG_SFREQ
    microvolts = simulate_headband(_SITES, len(elapsed), _EEG_SFREQ, loads, offsets)
    microvolts += 10 * np.sin(2 * np.pi * _MAINS_HZ * elapsed)
    microvolts = np.rint(microvolts / _MICROVOLTS_PER_COUNT) * _MICROVOLTS_PER_COUNT
    microvolts[:, _one_loss(_EEG_SFREQ, seconds, offsets.noise("dropout"))] = np.nan
    channels = dict(zip(_SITES, microvolts, strict=True))
    _write_columns(path, {"Timestamp": (start + elapsed).round(6)} | channels)


def write_shimmer(
    path: Path, start: float, seconds: float, loads: Floats, offsets: Offsets
) -> None:
    """Three leads as counts and in mV, with offsets, one lost stretch, and blank rows between."""
    rng = offsets.noise("amplifier")
    samples = round(seconds * _ECG_SFREQ)
    heart = electrode_potentials(beat_times(seconds, loads, offsets), samples, _ECG_SFREQ, offsets)
    heart["Vx"] = heart["V1"]
    times = start + np.arange(samples) / _ECG_SFREQ
    other_sensors = rng.uniform(times[0], times[-1], round(0.8 * samples))
    columns = {"Timestamp": np.concatenate([times, other_sensors]).round(4)}
    for electrode, reference in _LEADS:
        millivolts = heart[electrode] - heart[reference] + rng.normal(0, 4)
        counts = np.rint(millivolts / _MILLIVOLTS_PER_COUNT)
        counts = np.pad(counts, (0, len(other_sensors)), constant_values=np.nan)
        columns[f"ECG {electrode}-{reference} RAW"] = counts
        columns[f"ECG {electrode}-{reference} CAL"] = (counts * _MILLIVOLTS_PER_COUNT).round(5)
    rows = np.argsort(columns["Timestamp"], kind="stable")
    lost = _one_loss(_ECG_SFREQ, seconds, rng)
    rows = rows[(rows < lost.start) | (rows >= lost.stop)]
    _write_columns(path, {name: column[rows] for name, column in columns.items()})


def _one_loss(sfreq: int, seconds: float, rng: np.random.Generator) -> slice:
    first = round(rng.uniform(1, seconds - 2) * sfreq)
    return slice(first, first + round(_LOSS_SECONDS * sfreq))


def _write_columns(path: Path, columns: Mapping[str, Floats]) -> None:
    table = pa.table({name: pa.array(own, mask=np.isnan(own)) for name, own in columns.items()})
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(",".join(columns).encode() + b"\n")  # Arrow would quote the names.
        arrow_csv.write_csv(table, file, arrow_csv.WriteOptions(include_header=False))
