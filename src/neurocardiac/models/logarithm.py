"""Puts powers and variabilities, which vary by factors, on a scale where they vary by sums."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from neurocardiac.arrays import Floats
from neurocardiac.models.portable import logarithm


class Logarithm(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """The logarithm of each feature that is never negative in training; the rest pass through.

    Zero stays finite: a floor lies well under the least positive value of training, so that a
    new subject who is lower than everyone before keeps their differences.
    """

    def fit(self, X: Floats, y: object = None) -> Self:
        least_positive = np.min(X, axis=0, where=X > 0, initial=np.inf)
        logged = np.isfinite(least_positive) & ~(X < 0).any(axis=0)
        self.floors_ = np.where(logged, least_positive / 10, np.nan)
        return self

    def transform(self, X: Floats) -> Floats:
        return logarithm(X, self.floors_)
