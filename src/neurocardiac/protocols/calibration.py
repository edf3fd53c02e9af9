"""Divides a target into labelled calibration windows and test windows."""

from collections.abc import Iterator
from math import ceil

import numpy as np

from neurocardiac.arrays import Integers
from neurocardiac.config.protocols import Calibration
from neurocardiac.protocols.fold import Unsupported
from neurocardiac.protocols.overlap import overlaps
from neurocardiac.windows.table import Windows

Division = tuple[Integers, Integers]
"""Positions of the calibration windows, and of the windows left to test."""


def divide(
    windows: Windows,
    target: Integers,
    settings: Calibration,
    alpha: float,
    rng: np.random.Generator,
) -> Iterator[Division]:
    """Draw about `alpha` of each task for calibration: fewer where a class runs short."""
    source = {
        "other-recordings": _from_other_recordings,
        "recording-start": _from_recording_start,
        "as-published": _from_anywhere,
    }[settings.source]
    for domain in np.unique(windows.domain[target]):
        yield from source(windows, target[windows.domain[target] == domain], alpha, rng)


def _from_other_recordings(
    windows: Windows, target: Integers, alpha: float, rng: np.random.Generator
) -> Iterator[Division]:
    """Test each session in turn, or each recording where there is one session."""
    several_sessions = np.ptp(windows.session[target]) > 0
    units = (windows.session if several_sessions else windows.recording)[target]
    for unit in np.unique(units):
        others = target[units != unit]
        yield _balanced(windows, others, target, alpha, rng), target[units == unit]


def _from_recording_start(
    windows: Windows, target: Integers, alpha: float, rng: np.random.Generator
) -> Iterator[Division]:
    recordings = [
        target[windows.recording[target] == r] for r in np.unique(windows.recording[target])
    ]
    starts = np.concatenate([own[: ceil(alpha * len(own))] for own in recordings])
    rest = np.setdiff1d(target, starts)
    yield _balanced(windows, starts, target, alpha, rng), rest[~overlaps(windows, rest, starts)]


def _from_anywhere(
    windows: Windows, target: Integers, alpha: float, rng: np.random.Generator
) -> Iterator[Division]:
    by_class = [
        target[windows.label[target] == label] for label in np.unique(windows.label[target])
    ]
    drawn = np.concatenate([rng.permutation(own)[: ceil(alpha * len(own))] for own in by_class])
    yield np.sort(drawn), np.setdiff1d(target, drawn)


def _balanced(
    windows: Windows, pool: Integers, target: Integers, alpha: float, rng: np.random.Generator
) -> Integers:
    """As many windows of each class: unequal counts would tell the model what remains to test."""
    by_class = [pool[windows.label[pool] == label] for label in np.unique(windows.label[target])]
    each = min(ceil(alpha * len(target) / len(by_class)), *map(len, by_class))
    if each == 0 or len(by_class) < 2:
        raise Unsupported("the windows that calibration may use do not hold every class")
    return np.sort(np.concatenate([rng.permutation(own)[:each] for own in by_class]))
