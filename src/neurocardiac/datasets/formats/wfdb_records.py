"""PhysioNet's WFDB records, read lazily."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import wfdb

from neurocardiac.arrays import Floats
from neurocardiac.config.lab import Reading
from neurocardiac.datasets.formats import damage_as_input_error
from neurocardiac.datasets.limits import MOST_CHANNELS, refuse_above
from neurocardiac.datasets.recording import Segment
from neurocardiac.datasets.signal_file import Bank, Channel, SignalFile
from neurocardiac.datasets.units import volts_in
from neurocardiac.errors import InputError


def read_file(path: Path, reading: Reading) -> SignalFile:
    path = path.absolute()  # So that it is never taken for an address.
    header = wfdb.read_header(path)
    if not hasattr(header, "signals") or not header.n_frames:
        raise InputError(
            f"{path}: it joins other records, or does not state its length. Name one segment's "
            "header, or write the record again with `wfdb.write_signals`."
        )
    refuse_above(MOST_CHANNELS, header.n_signals, "channels", path)
    banks = []
    for per_frame in dict.fromkeys(signal.samples_per_frame for signal in header.signals):
        channels = {
            number: Channel(signal.name or str(number), volts_in(signal.units) or 1.0)
            for number, signal in enumerate(header.signals)
            if signal.samples_per_frame == per_frame
        }
        samples = header.n_frames * per_frame
        read = partial(_read, path, list(channels), per_frame)
        read(range(len(channels)), samples - 1, samples)  # A record cut short fails at its end.
        whole = (Segment(0.0, 0, samples),)
        banks.append(Bank(tuple(channels.values()), float(header.fs * per_frame), whole, read))
    return SignalFile(path, tuple(banks))


def _read(
    path: Path, signals: list[int], per_frame: int, rows: Sequence[int], first: int, stop: int
) -> Floats:
    with damage_as_input_error(path):
        record = wfdb.read_record(
            path,
            layout="expanded",
            start=first // per_frame,
            stop=-(-stop // per_frame),
            channels=[signals[row] for row in rows],
        )
    return np.array(record.signals.values)[:, first % per_frame :][:, : stop - first]
