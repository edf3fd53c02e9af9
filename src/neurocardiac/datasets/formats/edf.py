"""What MNE passes over in EDF and BDF: each channel's rate and unit, and the gaps of EDF+D."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from neurocardiac.datasets.formats import refuse_truncation
from neurocardiac.datasets.limits import MOST_CHANNELS, refuse_above
from neurocardiac.datasets.signal_file import Event

_BLOCK = 256  # Bytes of the fixed header, and of each signal's.
_ANNOTATION = re.compile(rb"([+-][\d.]+)(?:\x15([\d.]+))?\x14([^\x00]*)\x00")
_GAP_SECONDS = 1e-3


class Run(NamedTuple):
    """Samples with no gap among them, in seconds."""

    start: float
    """On the recording's clock."""
    stored_from: float
    stored_until: float


class EdfHeader(NamedTuple):
    labels: list[str]
    units: list[str]
    samples: list[int]
    """Of each signal in one record."""
    sample_bytes: int
    records: int
    record_seconds: float
    discontinuous: bool

    def is_annotation(self, signal: int) -> bool:
        return self.labels[signal] in ("EDF Annotations", "BDF Annotations")


def read_header(path: Path) -> EdfHeader:
    """Refuses a file that holds less than it states, which MNE would read as a shorter one."""
    with path.open("rb") as file:
        fixed = file.read(_BLOCK).replace(b"\0", b" ")
        count = int(fixed[252:256])
        refuse_above(MOST_CHANNELS, count, "channels", path)
        signals = file.read(_BLOCK * count).replace(b"\0", b" ").decode("latin-1")

    def field(offset: int, width: int) -> list[str]:
        return [signals[offset * count + n * width :][:width].strip() for n in range(count)]

    samples = list(map(int, field(216, 8)))
    sample_bytes = 3 if path.suffix.lower() == ".bdf" else 2
    records = (path.stat().st_size - _BLOCK * (count + 1)) // (sum(samples) * sample_bytes)
    seconds = float(fixed[244:252])
    refuse_truncation(path, path, records * seconds, int(fixed[236:244]) * seconds)
    discontinuous = fixed[195:197] == b"+D"
    return EdfHeader(
        field(0, 16), field(96, 8), samples, sample_bytes, records, seconds, discontinuous
    )


def read_timeline(path: Path, header: EdfHeader) -> tuple[list[Run], list[Event]]:
    """The runs and annotations of an EDF+D file, each of whose records states its own time."""
    offsets = np.cumsum([0, *header.samples]) * header.sample_bytes
    signals = list(filter(header.is_annotation, range(len(header.labels))))
    starts, events = [], []
    with path.open("rb") as file:
        for record in range(header.records):
            lists = []
            for signal in signals:
                file.seek(
                    _BLOCK * (len(header.labels) + 1) + record * offsets[-1] + offsets[signal]
                )
                lists += _ANNOTATION.findall(file.read(offsets[signal + 1] - offsets[signal]))
            starts.append(float(lists[0][0]))
            events += [
                Event(text.decode(), float(onset) - starts[0], float(duration or 0))
                for onset, duration, texts in lists
                for text in filter(None, texts.split(b"\x14"))
            ]
    pauses = np.diff(starts) - header.record_seconds
    if (pauses < -_GAP_SECONDS).any():
        raise ValueError("its records overlap in time")
    firsts = [0, *(np.flatnonzero(pauses > _GAP_SECONDS) + 1).tolist()]
    runs = [
        Run(starts[first] - starts[0], first * header.record_seconds, stop * header.record_seconds)
        for first, stop in zip(firsts, [*firsts[1:], header.records], strict=True)
    ]
    return runs, events
