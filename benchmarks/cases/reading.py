"""Reading every sample of each format. Ours also checks the file, and names and scales channels."""

from functools import partial

import numpy as np
from harness import Contest, case
from recordings import write_clare_ecg, write_tiled

MINUTES = {"10 min": 10, "100 min": 100}


def read_in_chunks(path):
    from neurocardiac.config.lab import OwnFiles
    from neurocardiac.windows.bandpower import CHUNK_SAMPLES
    from neurocardiac.windows.single_file import open_signals

    for stream in open_signals(path, OwnFiles(reader="file")):
        for _, start, stop in stream.segments:
            for first in range(start, stop, CHUNK_SAMPLES):
                stream.read(first, min(first + CHUNK_SAMPLES, stop))


def with_mne(path):
    import mne

    mne.io.read_raw(path, preload=True)


def with_wfdb(path):
    import wfdb

    np.asarray(wfdb.read_record(path, layout="uniform").signals.values)


def with_pyxdf(path):
    import pyxdf

    pyxdf.load_xdf(str(path))


def read_format(suffix, peer, minutes, folder, seed):
    path = write_tiled(folder / f"a_raw.{suffix}", minutes, seed)
    return Contest(partial(read_in_chunks, path), partial(peer, path), rounds=2)


FORMATS = {
    "EDF": ("edf", "MNE, preloaded", with_mne),
    "BDF": ("bdf", "MNE, preloaded", with_mne),
    "BrainVision": ("vhdr", "MNE, preloaded", with_mne),
    "EEGLAB": ("set", "MNE, preloaded", with_mne),
    "FIF": ("fif", "MNE, preloaded", with_mne),
    "WFDB": ("hea", "wfdb", with_wfdb),
    "XDF": ("xdf", "pyxdf", with_pyxdf),
}
for name, (suffix, library, peer) in FORMATS.items():
    case(f"Read {name}", "Python", library, MINUTES)(partial(read_format, suffix, peer))


@case("Read CLARE's CSV", "Python", "pandas, parsing only", {"9 min": 1, "90 min": 10})
def read_csv(times_as_long, folder, seed):
    import pandas as pd

    from neurocardiac.datasets.csv_signals import read_csv_signal

    path = write_clare_ecg(folder / "ecg.csv", times_as_long, seed)
    return Contest(
        partial(read_csv_signal, path, columns=lambda name: name.endswith("CAL")),
        partial(pd.read_csv, path),
    )
