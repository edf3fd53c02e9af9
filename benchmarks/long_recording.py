"""Peak memory and time of `neurocardiac features` on a long 64-channel recording.

    python benchmarks/long_recording.py [--hours 10] [--formats edf vhdr ...]

Each file is one minute of signal, tiled. It is written under TMPDIR and deleted after its run:
ten hours take 2.3 to 4.7 GB.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import mne
import numpy as np
from scipy.io import loadmat, savemat

from neurocardiac.datasets.simulation.eeglab import write_eeglab

SFREQ, MINUTE = 500, 60 * 500
NAMES = [*mne.channels.make_standard_montage("biosemi64").ch_names, "ECG"]


def one_minute() -> mne.io.RawArray:
    volts = np.random.default_rng(0).normal(0, 2e-5, (len(NAMES), MINUTE))
    volts[-1] += 1e-3 * np.exp(-0.5 * ((np.arange(MINUTE) / SFREQ % 0.8 - 0.4) / 0.012) ** 2)
    return mne.io.RawArray(volts, mne.create_info(NAMES, SFREQ, "eeg"))


def tile(path: Path, minutes: int, header: bytes, samples: bytes) -> None:
    with path.open("wb") as file:
        file.write(header)
        for _ in range(minutes):
            file.write(samples)


def write(path: Path, minutes: int) -> None:
    raw = one_minute()
    match path.suffix:
        case ".edf" | ".bdf":
            raw.export(path)
            data = path.read_bytes()
            split = int(data[184:192])
            header = data[:236] + f"{60 * minutes:<8}".encode() + data[244:split]
            tile(path, minutes, header, data[split:])
        case ".vhdr":
            raw.export(path)
            tile(samples := path.with_suffix(".eeg"), minutes, b"", samples.read_bytes())
        case ".set":
            write_eeglab(path, raw.get_data() * 1e6, NAMES, SFREQ, [])
            fields = loadmat(path)["EEG"]
            fields["pnts"][0, 0] = float(minutes * MINUTE)
            savemat(path, {"EEG": fields})
            tile(samples := path.with_suffix(".fdt"), minutes, b"", samples.read_bytes())
        case ".hea":
            samples = np.round(raw.get_data().T * 1e7).astype("<i2").tobytes()
            tile(path.with_suffix(".dat"), minutes, b"", samples)
            signals = (f"{path.stem}.dat 16 10/uV 16 0 0 0 0 {name}\n" for name in NAMES)
            path.write_text(
                f"{path.stem} {len(NAMES)} {SFREQ} {minutes * MINUTE}\n{''.join(signals)}"
            )
        case ".fif":
            write(source := path.with_suffix(".vhdr"), minutes)
            mne.io.read_raw(source).save(path, buffer_size_sec=10)


def run(path: Path) -> tuple[float, float]:
    """Peak resident megabytes and CPU seconds of a fresh process."""
    command = [Path(sys.executable).with_name("neurocardiac"), "features", path]
    process = subprocess.Popen([*command, "-o", path.with_name("features.csv")])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{path.name} failed")
    return usage.ru_maxrss * 1024 / 1e6, usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=10)
    parser.add_argument("--formats", nargs="+", default=["edf", "bdf", "vhdr", "set", "fif", "hea"])
    arguments = parser.parse_args()
    mne.set_log_level("error")
    for suffix in arguments.formats:
        with tempfile.TemporaryDirectory() as folder:
            write(path := Path(folder, f"long.{suffix}"), round(60 * arguments.hours))
            megabytes, seconds = run(path)
        print(f"{suffix:5} {megabytes:4.0f} MB {seconds:4.0f} s", flush=True)


if __name__ == "__main__":
    main()
