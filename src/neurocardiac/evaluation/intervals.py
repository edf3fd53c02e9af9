"""Intervals and tests for a mean over subjects whose scores need not be independent.

Folds that share training data err together. Resampling subjects cannot see that, but the
permutation null can: its means scatter more than its own subjects' spread predicts.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy import special

from neurocardiac.arrays import Floats

LEAST_PERMUTATIONS = 9
"""Fewer measure the dependence too poorly to use."""
_CELLS_AT_ONCE = 2**22


class Dependence(NamedTuple):
    name: str
    inflation: float = 1.0
    """The variance of the mean, as a multiple of what independent subjects would give."""
    dof: float = np.inf
    """Degrees of freedom with which `inflation` is known."""

    @classmethod
    def measure(cls, null: Floats, *, pooled: bool) -> Self:
        """From (permutations, subjects) scores. `pooled`: whether folds train on other subjects."""
        if not pooled:
            return cls("independent")
        counts = np.isfinite(null).sum(axis=1)
        null, counts = null[counts > 1], counts[counts > 1]
        if len(null) < LEAST_PERMUTATIONS:
            return cls("conditional")
        expected = np.mean(np.nanvar(null, axis=1, ddof=1) / counts)
        observed = np.var(np.nanmean(null, axis=1), ddof=1)
        inflation = max(observed / expected, 1.0) if expected > 0 else 1.0
        return cls("null-adjusted", float(inflation), len(null) - 1)

    def dof_with(self, n_subjects: int) -> float:
        """Satterthwaite's, for a product of two estimated variances."""
        return 1 / (1 / (n_subjects - 1) + 1 / self.dof)


def bootstrap_means(scores: Floats, draws: int, rng: np.random.Generator) -> Floats:
    batch = max(_CELLS_AT_ONCE // len(scores), 1)
    sizes = [min(batch, draws - done) for done in range(0, draws, batch)]
    return np.concatenate([rng.choice(scores, (size, len(scores))).mean(axis=1) for size in sizes])


def mean_interval(
    scores: Floats, dependence: Dependence, confidence: float, draws: int, rng: np.random.Generator
) -> tuple[float, float]:
    """The subject bootstrap's percentile interval, widened for dependence and for few subjects."""
    n, tail = len(scores), (1 - confidence) / 2
    if n < 2:
        return np.nan, np.nan
    percentiles = np.quantile(bootstrap_means(scores, draws, rng), [tail, 1 - tail])
    t_over_z = special.stdtrit(dependence.dof_with(n), tail) / special.ndtri(tail)
    widening = t_over_z * np.sqrt(dependence.inflation * n / (n - 1))
    low, high = scores.mean() + widening * (percentiles - scores.mean())
    return float(low), float(high)


def unseen_share(n_subjects: int, confidence: float) -> float:
    """The largest share of a population that a sample of this size may well miss altogether."""
    return float(1 - ((1 - confidence) / 2) ** (1 / n_subjects))


def paired_p_value(differences: Floats, dependence: Dependence) -> float:
    """Two-sided t test of the subjects' mean difference, with its variance inflated."""
    n = len(differences)
    if n < 2:
        return np.nan
    if np.ptp(differences) < 1e-12:  # No spread to scale by: all that is left is the sign test.
        return 1.0 if abs(differences[0]) < 1e-12 else 2.0 ** (1 - n)
    error = np.sqrt(dependence.inflation * differences.var(ddof=1) / n)
    return float(2 * special.stdtr(dependence.dof_with(n), -abs(differences.mean()) / error))


def holm(p_values: Floats) -> Floats:
    """Holm's step-down adjustment. NaN stays NaN and does not count as a test."""
    adjusted = np.full(len(p_values), np.nan)
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)


def permutation_p_value(observed: float, null: Floats) -> float:
    """For a score where higher is better. Ties count against the model."""
    return float((1 + np.sum(null >= observed - 1e-12)) / (1 + len(null)))
