"""The third contract: windows in their roles."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple
from zlib import crc32

import numpy as np

from neurocardiac.arrays import Integers, Mask
from neurocardiac.errors import InputError


def no_windows() -> Integers:
    return np.empty(0, int)


class Unsupported(InputError):
    """The data cannot support this protocol. The message is the reason."""


class Independence(IntEnum):
    """How new the test windows are to the model, from least to most."""

    SAME_RECORDING = 0
    NEW_RECORDING = 1
    NEW_SUBJECT = 2

    def __str__(self) -> str:
        return self.name.lower().replace("_", "-")


class TargetData(IntEnum):
    """What the model uses of the person who is tested, from least to most."""

    NONE = 0
    UNLABELLED = 1
    LABELLED = 2

    def __str__(self) -> str:
        return self.name.lower()


class Split(NamedTuple):
    """A protocol's division of the windows, before any calibration is drawn from the target."""

    name: str
    source: Mask
    target: Mask
    promise: Independence
    """The audit holds the source and target to this."""


@dataclass(frozen=True)
class Fold:
    """Each role holds positions in the window table."""

    name: str
    train: Integers
    test: Integers
    promise: Independence
    validation: Integers = field(default_factory=no_windows)
    calibration: Integers = field(default_factory=no_windows)
    unlabelled: Integers = field(default_factory=no_windows)
    rest: Integers = field(default_factory=no_windows)
    """What centres each session, on both sides. They are neither trained on nor tested."""
    repeat: int = 0
    alpha: float = 0.0

    @property
    def fitted(self) -> Integers:
        return np.concatenate([self.train, self.calibration])

    @property
    def weights_name(self) -> str:
        """A file name that tells it from the other folds of its job."""
        tested = crc32(self.test.tobytes())
        return f"weights-{tested:08x}-{self.repeat}-{self.alpha:g}.npz"

    @property
    def labelled(self) -> Integers:
        """Every window whose label the model may read."""
        return np.concatenate([self.train, self.validation, self.calibration])
