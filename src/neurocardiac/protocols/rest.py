"""Chooses the stretch of rest on which each session is centred."""

from dataclasses import replace

import numpy as np

from neurocardiac.arrays import Floats, Integers, Mask
from neurocardiac.config.protocols import Rest
from neurocardiac.protocols.fold import Fold
from neurocardiac.protocols.overlap import overlaps, shares
from neurocardiac.windows.grid import TIME_TOLERANCE
from neurocardiac.windows.table import Windows


def in_rest_stretch(starts: Floats, stops: Floats, began: Floats | float, seconds: float) -> Mask:
    """The windows that end within `seconds` of when the first `began`, and always that one."""
    return np.asarray((stops - began <= seconds + TIME_TOLERANCE) | (starts == began))


def with_rest(fold: Fold, windows: Windows, settings: Rest) -> Fold:
    """Sessions without rest leave the fold, as do windows that read any of the rest's signal.

    `first-class` reads labels, so under a permutation it takes whichever recording became rest.
    """
    candidates = np.flatnonzero(windows.label == (-1 if settings.source == "baseline" else 0))
    _, firsts, of_session = np.unique(
        windows.session[candidates], return_index=True, return_inverse=True
    )
    first = candidates[firsts][of_session]
    starts, stops = windows.times[candidates].T
    early = in_rest_stretch(starts, stops, windows.times[first, 0], settings.seconds)
    rest = candidates[early & (windows.recording[candidates] == windows.recording[first])]

    def clear(positions: Integers) -> Integers:
        return positions[
            shares(windows.session, positions, rest) & ~overlaps(windows, positions, rest)
        ]

    return replace(fold, train=clear(fold.train), test=clear(fold.test), rest=rest)
