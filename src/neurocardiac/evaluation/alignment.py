"""Affine alignment: z-scores each subject's task by a mean and spread of its own."""

import numpy as np

from neurocardiac.arrays import Floats, Integers
from neurocardiac.windows.table import Windows


def aligned(values: Floats, windows: Windows, positions: Integers, reference: Integers) -> Floats:
    """`values[positions]`, with each domain z-scored by its windows among `reference`."""
    scores = np.empty((len(positions), values.shape[1]))
    for domain in np.unique(windows.domain[positions]):
        own = reference[windows.domain[reference] == domain]
        rows = windows.domain[positions] == domain
        mean, spread = moments(values[own], windows.recording[own])
        scores[rows] = (values[positions[rows]] - mean) / spread
    return scores


def moments(values: Floats, recordings: Integers) -> tuple[Floats, Floats]:
    """Each feature's mean and standard deviation, with NaN left out and recordings weighted alike.

    Weighted by length, the longer recording would lie nearer the mean, and where one class is
    always recorded for longer, that distance alone would give the class away. A feature that one
    recording lacks throughout becomes NaN for the same reason.
    """
    parts = [values[recordings == recording].astype(float) for recording in np.unique(recordings)]
    with np.errstate(invalid="ignore"):
        counts = [np.isfinite(part).sum(axis=0) for part in parts]
        mean = np.mean(
            [np.nansum(p, axis=0) / n for p, n in zip(parts, counts, strict=True)], axis=0
        )
        squares = [
            np.nansum((p - mean) ** 2, axis=0) / n for p, n in zip(parts, counts, strict=True)
        ]
    spread = np.sqrt(np.mean(squares, axis=0))
    return mean, np.where(spread > 1e-9 * np.abs(mean), spread, np.inf)
