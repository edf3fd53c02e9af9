"""Removes what is particular to a subject, by a mean and perhaps a spread of their own."""

import numpy as np

from neurocardiac.arrays import Floats, Integers
from neurocardiac.protocols.fold import Fold
from neurocardiac.windows.table import Windows

SCALED = ("calibration", "unlabelled")
"""The alignments that z-score. The others only centre."""


def align(values: Floats, windows: Windows, fold: Fold, alignment: str) -> tuple[Floats, Floats]:
    """The training windows followed by the calibration windows, and the test windows."""
    if alignment == "source":
        return values[fold.fitted], values[fold.test]
    domains, of_source, of_target = {
        "calibration": (windows.domain, fold.train, fold.calibration),
        "unlabelled": (windows.domain, fold.train, fold.unlabelled),
        "session": (windows.visit, fold.train, fold.unlabelled),
        "rest": (windows.session, fold.rest, fold.rest),
    }[alignment]
    # Labelled windows can weigh by class. By recording, the tested one's class would weigh less.
    parts = windows.label if alignment == "calibration" else windows.block

    def aligned(positions: Integers, reference: Integers) -> Floats:
        scores = np.empty((len(positions), values.shape[1]))
        for domain in np.unique(domains[positions]):
            own, rows = reference[domains[reference] == domain], domains[positions] == domain
            mean, spread = moments(values[own], parts[own], windows.recording[own])
            scores[rows] = (values[positions[rows]] - mean) / (spread if alignment in SCALED else 1)
        return scores

    train = np.vstack([aligned(fold.train, of_source), aligned(fold.calibration, of_target)])
    return train, aligned(fold.test, of_target)


def moments(values: Floats, parts: Integers, recordings: Integers) -> tuple[Floats, Floats]:
    """Each feature's mean and standard deviation, with NaN left out and all `parts` weighted alike.

    Weighted by length, the longer part would lie nearer the mean, and where one class always
    lasts longer, that distance alone would give the class away. For the same reason a feature
    that one of the `recordings` lacks throughout becomes NaN.
    """
    _, part, sizes = np.unique(parts, return_inverse=True, return_counts=True)
    present = np.isfinite(values)
    whole = np.all(
        [present[recordings == own].any(axis=0) for own in np.unique(recordings)], axis=0
    )
    weights = present / sizes[part, None]
    weights /= np.where(whole, weights.sum(axis=0), np.nan)
    filled = np.where(present, values, 0)
    mean = (weights * filled).sum(axis=0)
    spread = np.sqrt((weights * (filled - mean) ** 2).sum(axis=0))
    return mean, np.where(spread > 1e-9 * np.abs(mean), spread, np.inf)
