"""Chooses the stretch of rest on which each session is centred."""

from dataclasses import replace

import numpy as np

from neurocardiac.arrays import Integers
from neurocardiac.config.protocols import Rest
from neurocardiac.protocols.fold import Fold
from neurocardiac.protocols.overlap import overlaps, shares
from neurocardiac.windows.grid import TIME_TOLERANCE
from neurocardiac.windows.table import Windows


def with_rest(fold: Fold, windows: Windows, settings: Rest) -> Fold:
    """Sessions without rest leave the fold, as do windows that read any of the rest's signal.

    `first-class` reads labels, so under a permutation it takes whichever recording became rest.
    """
    candidates = np.flatnonzero(windows.label == (-1 if settings.source == "baseline" else 0))
    _, firsts, of_session = np.unique(
        windows.session[candidates], return_index=True, return_inverse=True
    )
    first = candidates[firsts][of_session]
    starts, stops = windows.times.T
    early = stops[candidates] - starts[first] <= settings.seconds + TIME_TOLERANCE
    rest = candidates[
        (windows.recording[candidates] == windows.recording[first])
        & (early | (candidates == first))
    ]

    def clear(positions: Integers) -> Integers:
        return positions[
            shares(windows.session, positions, rest) & ~overlaps(windows, positions, rest)
        ]

    return replace(fold, train=clear(fold.train), test=clear(fold.test), rest=rest)
