"""One file's signals and features, outside any study."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from neurocardiac.config.datasets import SignalDataset
from neurocardiac.config.lab import OwnFiles, Reading
from neurocardiac.config.validation import validate_section
from neurocardiac.datasets.formats import naming, read_file
from neurocardiac.datasets.recording import Signals
from neurocardiac.datasets.streams import require_signal, signals_in
from neurocardiac.datasets.units import require_plausible_size
from neurocardiac.errors import InputError
from neurocardiac.windows.grid import window_starts
from neurocardiac.windows.groups import measure_group


def open_signals(path: Path, settings: SignalDataset, reading: Reading | None = None) -> Signals:
    """Any supported file as named, typed streams in volts, ready for `measure_group`.

    `reading` corrects this file's names and units. By default it is the data set's own, if any.
    The reference and all other cleaning belong to `measure_group`, so a live stream gets them too.
    """
    reading = reading or (settings if isinstance(settings, Reading) else Reading())
    file = read_file(path, reading)
    signals = signals_in(file, reading)
    require_signal(signals, file)
    if settings.bandpower:
        with naming(path):
            require_plausible_size(signals.eeg, "eeg")
    return signals


def extract_features(
    path: str | PathLike[str], *, hrv_seconds: float | None = None, **settings: Any
) -> xr.Dataset:
    """The band power and HRV of each window of one file.

    Args:
        path: an EDF, BDF, BrainVision, EEGLAB, FIF, XDF, WFDB or CSV file.
        hrv_seconds: the stretch over which HRV is measured; by default 120 s.
        settings: a data set's keys, such as `sfreq=250` or `bandpower={"reference": "average"}`.

    Returns:
        `value` by (window, feature): `<channel>_<band>` in µV², `heart_rate` in bpm, and `sdnn`
        and `rmssd` in ms. It is NaN where `fault`, by (window, group), gives the reason. With it
        come `start` and `stop` in seconds, each group's `support`, and the EEG channels' `flags`.
    """
    if hrv_seconds is not None:
        settings["hrv"] = {**(settings.get("hrv") or {}), "context_seconds": hrv_seconds}
    own, path = validate_section(OwnFiles, {"reader": "file", **settings}), Path(path)
    if not (groups := [group for group in own.groups if group != "waveform"]):
        raise InputError("`bandpower` and `hrv` are both null. Keep one.")
    signals = open_signals(path, own)
    with naming(path):
        if not len(starts := window_starts(signals, own.windows)):
            raise InputError(
                f"it is too short: it lasts {np.ptp(signals.extent()):.3g} s, and one window "
                f"takes {own.windows.seconds:g} s. Use a longer recording."
            )
        measured = {group: measure_group(group, signals, starts, own) for group in groups}
    parts, eeg = measured.values(), measured.get("bandpower")
    table = xr.Dataset(
        {
            "value": (("window", "feature"), np.hstack([part.values for part in parts])),
            "fault": (("window", "group"), np.stack([part.faults for part in parts], 1)),
            "support": (("window", "group", "edge"), np.stack([part.support for part in parts], 1)),
        },
        coords={
            "start": ("window", starts),
            "stop": ("window", starts + own.windows.seconds),
            "feature": [name for part in parts for name in part.features],
            "group": groups,
        },
        attrs={"file": path.name, "settings": own.model_dump_json()},
    )
    if eeg:
        table["flags"] = (("window", "channel"), eeg.flags)
        table["channel"] = np.array(eeg.channels, str)
    return table
