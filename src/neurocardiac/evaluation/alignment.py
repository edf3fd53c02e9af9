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

    def aligned(positions: Integers, reference: Integers) -> Floats:
        scores = np.empty((len(positions), values.shape[1]))
        for domain in np.unique(domains[positions]):
            own, rows = reference[domains[reference] == domain], domains[positions] == domain
            mean, spread = moments(values[own], windows.recording[own])
            scores[rows] = (values[positions[rows]] - mean) / (spread if alignment in SCALED else 1)
        return scores

    train = np.vstack([aligned(fold.train, of_source), aligned(fold.calibration, of_target)])
    return train, aligned(fold.test, of_target)


def moments(values: Floats, recordings: Integers) -> tuple[Floats, Floats]:
    """Each feature's mean and standard deviation, with NaN left out and recordings weighted alike.

    Weighted by length, the longer recording would lie nearer the mean, and where one class is
    always recorded for longer, that distance alone would give the class away. A feature that one
    recording lacks throughout becomes NaN for the same reason.
    """
    parts = [values[recordings == recording].astype(float) for recording in np.unique(recordings)]

    def averaged(terms: list[Floats]) -> Floats:
        with np.errstate(invalid="ignore"):
            means = [np.nansum(own, axis=0) / np.isfinite(own).sum(axis=0) for own in terms]
        return np.asarray(np.mean(means, axis=0))

    mean = averaged(parts)
    spread = np.sqrt(averaged([(part - mean) ** 2 for part in parts]))
    return mean, np.where(spread > 1e-9 * np.abs(mean), spread, np.inf)
