"""Writes an EEGLAB `.set` header beside its `.fdt` samples."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from neurocardiac.arrays import Floats


class Event(NamedTuple):
    code: str
    onset: float
    seconds: float = 0.0


def write_eeglab(
    path: Path, microvolts: Floats, channels: Sequence[str], sfreq: float, events: Sequence[Event]
) -> None:
    """`microvolts` is (channels, samples)."""
    from scipy.io import savemat

    path.parent.mkdir(parents=True, exist_ok=True)
    data_file = path.with_suffix(".fdt")
    np.ascontiguousarray(microvolts.T, "<f4").tofile(data_file)
    samples = microvolts.shape[1]
    header = {
        "data": data_file.name,
        "nbchan": float(len(channels)),
        "pnts": float(samples),
        "trials": 1.0,
        "srate": float(sfreq),
        "xmin": 0.0,
        "xmax": (samples - 1) / sfreq,
        "ref": "common",
        "chanlocs": np.array([(name,) for name in channels], [("labels", object)]),
        "event": np.array(
            [(code, onset * sfreq + 1, seconds * sfreq) for code, onset, seconds in events],
            [("type", object), ("latency", float), ("duration", float)],
        ),
    }
    savemat(path, {"EEG": header})
