"""Finds windows that read some of the same raw signal."""

import numpy as np

from neurocardiac.arrays import Integers, Mask
from neurocardiac.windows.grid import TIME_TOLERANCE
from neurocardiac.windows.table import Windows


def shares(codes: Integers, these: Integers, those: Integers) -> Mask:
    """Which of `these` windows have a code, such as a subject's, that one of `those` has."""
    present = np.zeros(codes.max() + 1, bool)
    present[codes[those]] = True
    return present[codes[these]]


def overlaps(windows: Windows, these: Integers, those: Integers) -> Mask:
    """Which of `these` windows have support in common with one of `those`."""
    found = np.zeros(len(these), bool)
    for signal in np.unique(windows.signal[these[shares(windows.signal, these, those)]]):
        asked = windows.signal[these] == signal
        starts, stops = windows.support[these[asked]].T
        others = windows.support[those[windows.signal[those] == signal]]
        begun = np.searchsorted(np.sort(others[:, 0]), stops - TIME_TOLERANCE)
        ended = np.searchsorted(np.sort(others[:, 1]), starts + TIME_TOLERANCE)
        found[asked] = begun > ended
    return found
