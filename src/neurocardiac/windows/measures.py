"""What a feature group measures in one recording."""

from dataclasses import dataclass
from enum import IntEnum, IntFlag
from typing import Self

import numpy as np

from neurocardiac.arrays import Floats, Integers


class Fault(IntEnum):
    """Why a window has no values in a group. Stores hold these numbers, so they never change."""

    NONE = 0
    NO_SIGNAL = 1
    GAP = 2
    FLAT = 3
    NO_HEARTBEAT = 4
    WARM_UP = 5
    REJECTED = 6


class Flag(IntFlag):
    """What is poor about one channel in one window."""

    FLAT = 1
    NOISY = 2
    CLIPPED = 4


@dataclass(frozen=True)
class Measures:
    features: tuple[str, ...]
    channels: tuple[str, ...]
    values: Floats
    """(windows, features); NaN where the window has a fault."""
    support: Floats
    """(windows, 2): the first and last second of raw signal that the values read."""
    faults: Integers
    """(windows,) of `Fault`."""
    flags: Integers
    """(windows, channels) of `Flag`."""
    waveforms: Floats | None = None
    """(windows, channels, samples), for a group that keeps the signal itself."""

    @classmethod
    def blank(
        cls, features: tuple[str, ...], channels: tuple[str, ...], starts: Floats, seconds: float
    ) -> Self:
        """Nothing measured yet: every window lies in a gap, or has no signal at all."""
        return cls(
            features,
            channels,
            values=np.full((len(starts), len(features)), np.nan, np.float32),
            support=np.column_stack([starts, starts + seconds]),
            faults=np.full(len(starts), Fault.GAP if channels else Fault.NO_SIGNAL, np.uint8),
            flags=np.zeros((len(starts), len(channels)), np.uint8),
        )

    def widen_support(self, windows: Integers, reach: float, start: float, stop: float) -> None:
        """By a filter's `reach` to each side, within a segment. All are seconds."""
        self.support[windows] = (self.support[windows] + [-reach, reach]).clip(start, stop)
