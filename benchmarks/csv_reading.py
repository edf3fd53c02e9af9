"""Times `read_csv_signal` against default `pandas.read_csv` on an ECG file of CLARE's size.

    python benchmarks/csv_reading.py [--threads N]

Both get the same threads. pandas only parses;
`read_csv_signal` also drops the blank rows and rebuilds the grid.
"""

import argparse
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import timeit

import numpy as np
import pandas as pd
import pyarrow as pa

from neurocardiac.datasets.csv_signals import read_csv_signal

ROWS, SECONDS, SFREQ = 517_031, 542.8, 512  # a task file of the published data
REPEATS = 7


def write_ecg(path: Path) -> None:
    rng = np.random.default_rng(0)
    times = 100 + np.arange(round(SECONDS * SFREQ)) / SFREQ
    samples = pd.DataFrame({"Timestamp": times})
    for lead in ("LL-RA", "LA-RA", "Vx-RL"):
        counts = rng.normal(-50_000, 5_000, len(times)).round()
        samples[f"ECG {lead} RAW"] = counts
        samples[f"ECG {lead} CAL"] = counts * 7.2122e-5
    blanks = pd.DataFrame({"Timestamp": rng.uniform(times[0], times[-1], ROWS - len(times))})
    rows = pd.concat([samples, blanks]).sort_values("Timestamp")
    rows.round(8).to_csv(path, index=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1)
    threads = parser.parse_args().threads
    pa.set_cpu_count(threads)
    with suppress(pd.errors.OptionError):  # Older pandas always reads on one thread.
        pd.set_option("mode.max_threads", threads)
    with TemporaryDirectory() as folder:
        path = Path(folder, "ecg.csv")
        write_ecg(path)
        readers = {
            f"pandas {pd.__version__}": partial(pd.read_csv, path),
            "the three CAL leads": partial(
                read_csv_signal, path, columns=lambda name: name.endswith("CAL")
            ),
            "all six columns": partial(read_csv_signal, path),
        }
        # In turns, so that a busy machine slows every reader alike.
        rounds = [[timeit(read, number=1) for read in readers.values()] for _ in range(REPEATS)]
        print(f"{ROWS} rows, {path.stat().st_size / 1e6:.0f} MB, {pa.cpu_count()} thread(s)")
    best = np.min(rounds, axis=0)
    for name, seconds in zip(readers, best, strict=True):
        print(f"{name:22}{1e3 * seconds:6.0f} ms{best[0] / seconds:6.1f}x")


if __name__ == "__main__":
    main()
