"""The recent samples of one live source, in fixed memory, readable as a recording's streams."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from neurocardiac.arrays import Floats
from neurocardiac.config.lab import Reading
from neurocardiac.datasets.recording import Segment, Signals
from neurocardiac.datasets.signal_file import Bank, Channel, SignalFile
from neurocardiac.datasets.streams import signals_in

GAP_SECONDS = 0.2
"""A larger jump in the timestamps is lost data. A smaller one cannot be told from jitter."""


class Buffer:
    """Samples are numbered from the last gap, and timed by their count."""

    def __init__(
        self, name: str, channels: Sequence[Channel], sfreq: float, seconds: float, reading: Reading
    ) -> None:
        self.sfreq = sfreq
        self.count = 0
        self.gaps = 0
        self._stamp = -np.inf
        self._ring = np.zeros((len(channels), round(seconds * sfreq)))
        bank = Bank(tuple(channels), sfreq, (), self._read)
        self._signals = signals_in(SignalFile(Path(name), (bank,)), reading)

    @property
    def origin(self) -> float:
        """The time of sample 0 by the source's clock, as the newest sample puts it."""
        return self._stamp - (self.count - 1) / self.sfreq

    def push(self, samples: Floats, stamps: Floats) -> None:
        """`samples` is (channels, samples), in the source's units; `stamps` is in seconds."""
        jumps = np.flatnonzero(np.abs(np.diff(stamps, prepend=self._stamp)) > GAP_SECONDS)
        if len(jumps):
            samples, self.count, self.gaps = samples[:, jumps[-1] :], 0, self.gaps + 1
        size = self._ring.shape[1]
        self._ring[:, np.arange(self.count, self.count + samples.shape[1]) % size] = samples
        self.count += samples.shape[1]
        self._stamp = float(stamps[-1])

    def signals(self, shift: float = 0.0) -> Signals:
        """What is held, on a clock that reads `shift` at sample 0."""
        first = max(self.count - self._ring.shape[1], 0)
        held = (Segment(shift + first / self.sfreq, first, self.count),) if self.count else ()
        return Signals(*(stream and replace(stream, segments=held) for stream in self._signals))

    def _read(self, rows: Sequence[int], first: int, stop: int) -> Floats:
        begin = first % self._ring.shape[1]
        head = self._ring[rows, begin : begin + stop - first]
        wrapped = stop - first - head.shape[1]
        return np.hstack([head, self._ring[rows, :wrapped]]) if wrapped else head
