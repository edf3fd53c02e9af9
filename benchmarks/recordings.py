"""Simulated recordings of any length, in each format that can be read."""

import struct

import numpy as np

SFREQ, MINUTE = 500, 60 * 500
CLARE_ROWS, CLARE_SECONDS, CLARE_SFREQ = 517_031, 542.8, 512  # a task file of the published data


def write_cog_bci(folder, minutes, seed, subject="sub-01", stem="MATBeasy"):
    """63 EEG channels and an ECG at 500 Hz, under `folder/data` in COG-BCI's form."""
    from neurocardiac.config.datasets import Simulated
    from neurocardiac.datasets.cog_bci import recording_of
    from neurocardiac.datasets.simulation.cog_bci import write_recording

    settings = Simulated(reader="simulated", seconds=60 * minutes, channels=63, sfreq=SFREQ)
    recording = recording_of(subject, "ses-S1", stem, (f"data/{subject}/ses-S1/eeg/{stem}.set",))
    write_recording(recording, settings, seed, folder)
    return folder / recording.files[0]


def write_tiled(path, minutes, seed):
    """One such minute over and over, in the format that the name's ending gives."""
    import mne
    from scipy.io import loadmat, savemat

    mne.set_log_level("error")
    source = write_cog_bci(path.parent, 1, seed)
    raw = mne.io.read_raw(source, preload=True)

    def tile(target, samples, header=b""):
        with target.open("wb") as file:
            file.writelines([header, *[samples] * minutes])

    match path.suffix:
        case ".edf" | ".bdf":
            raw.export(path, physical_range="channelwise")
            data = path.read_bytes()
            split = int(data[184:192])
            tile(path, data[split:], data[:236] + f"{60 * minutes:<8}".encode() + data[244:split])
        case ".vhdr":
            raw.export(path)
            tile(samples := path.with_suffix(".eeg"), samples.read_bytes())
        case ".set":
            fields = loadmat(source)["EEG"]
            fields["pnts"][0, 0] = float(minutes * MINUTE)
            savemat(path := source, {"EEG": fields})
            tile(samples := path.with_suffix(".fdt"), samples.read_bytes())
        case ".fif":
            long = mne.io.read_raw(write_tiled(path.with_suffix(".vhdr"), minutes, seed))
            long.save(path, buffer_size_sec=10)
            path.with_suffix(".eeg").unlink()
        case ".hea":
            centred = raw.get_data().T - raw.get_data().mean(axis=1)
            tile(path.with_suffix(".dat"), np.round(centred * 1e7).astype("<i2").tobytes())
            lines = [f"{path.stem} {len(raw.ch_names)} {SFREQ} {minutes * MINUTE}"]
            lines += [f"{path.stem}.dat 16 10/uV 16 0 0 0 0 {name}" for name in raw.ch_names]
            path.write_text("\n".join(lines) + "\n")
        case ".xdf":
            _write_xdf(path, raw, minutes)
    return path


def _write_xdf(path, raw, minutes):
    """The first minute has timestamps. XDF lets the later ones follow from the rate."""
    from lab.recordings import write_xdf

    samples = raw.get_data(units={"eeg": "uV", "ecg": "uV"}).T.astype("<f4")
    write_xdf(path, [("EEG", raw.ch_names, SFREQ, raw.times, samples)])
    body = struct.pack("<HIBI", 3, 1, 4, MINUTE) + b"".join(b"\0" + s.tobytes() for s in samples)
    with path.open("ab") as file:
        file.writelines([b"\x04" + struct.pack("<I", len(body)), body] * (minutes - 1))


def write_clare_ecg(path, times_as_long, seed):
    """Three leads, raw and calibrated, among as many blank rows as CLARE's files have."""
    import pandas as pd
    import pyarrow as pa
    from pyarrow import csv

    rng = np.random.default_rng(seed)
    times = 100 + np.arange(round(times_as_long * CLARE_SECONDS * CLARE_SFREQ)) / CLARE_SFREQ
    samples = pd.DataFrame({"Timestamp": times})
    for lead in ("LL-RA", "LA-RA", "Vx-RL"):
        counts = rng.normal(-50_000, 5_000, len(times)).round()
        samples[f"ECG {lead} RAW"] = counts
        samples[f"ECG {lead} CAL"] = counts * 7.2122e-5
    blanks = rng.uniform(times[0], times[-1], times_as_long * CLARE_ROWS - len(times))
    rows = pd.concat([samples, pd.DataFrame({"Timestamp": blanks})]).sort_values("Timestamp")
    csv.write_csv(pa.Table.from_pandas(rows.round(8), preserve_index=False), path)
    return path
