"""What any signal file holds, before its channels are told apart or its units are corrected."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from neurocardiac.arrays import Floats
from neurocardiac.datasets.recording import Segment

_CHUNK_SAMPLES = 2**18
_TRIGGER_BITS = 0xFFFF  # BioSemi keeps the amplifier's status in the higher ones.


class Channel(NamedTuple):
    name: str
    unit: float = 1.0
    """Volts for each of the file's numbers, by its header."""
    scale: float = 1.0
    """What the format's library has already multiplied those numbers by."""
    kind: str = "eeg"
    """By the file's own word, in which `eeg` often stands for unknown."""
    marked_bad: bool = False


class Event(NamedTuple):
    text: str
    onset: float
    """Seconds from the file's first sample."""
    duration: float = 0.0


@dataclass(frozen=True)
class Bank:
    """The channels of a file that share a rate."""

    channels: tuple[Channel, ...]
    sfreq: float
    segments: tuple[Segment, ...]
    read: Callable[[Sequence[int], int, int], Floats]
    """(rows, first sample, stop sample) -> a new float64 array, (rows, samples)."""

    def triggers(self, row: int) -> Iterator[Event]:
        """An event wherever this channel steps to a code other than 0."""
        held = 0
        for segment in self.segments:
            for first in range(segment.first, segment.stop, _CHUNK_SAMPLES):
                values = self.read([row], first, min(first + _CHUNK_SAMPLES, segment.stop))[0]
                codes = np.rint(np.nan_to_num(values)).astype(np.int64) & _TRIGGER_BITS
                for at in np.flatnonzero((np.diff(codes, prepend=held) != 0) & (codes != 0)):
                    elapsed = float(first + at - segment.first) / self.sfreq
                    yield Event(str(codes[at]), segment.start + elapsed)
                held = codes[-1]


@dataclass(frozen=True)
class SignalFile:
    path: Path
    banks: tuple[Bank, ...]
    annotations: tuple[Event, ...] = ()
    began: float | None = None
    """As a Unix time, where the file tells."""
    unread: tuple[Channel, ...] = ()
    """Channels that are in no bank."""

    @property
    def channels(self) -> list[Channel]:
        return [*(channel for bank in self.banks for channel in bank.channels), *self.unread]


def bank_in_memory(
    channels: Sequence[Channel], sfreq: float, segments: Sequence[Segment], values: Floats
) -> Bank:
    """`values` is (channels, samples)."""

    def read(rows: Sequence[int], first: int, stop: int) -> Floats:
        return values[list(rows), first:stop].astype(np.float64, copy=False)

    return Bank(tuple(channels), sfreq, tuple(segments), read)
