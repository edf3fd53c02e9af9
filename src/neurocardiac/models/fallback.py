"""Decodes from EEG alone wherever the ECG gives no HRV."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone

from neurocardiac.arrays import Floats, Integers, Mask
from neurocardiac.models import pipelines
from neurocardiac.models.portable import Portable


class WithFallback(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Two copies of `estimator`: one on every column, and one without the `optional` columns.

    The second serves the windows whose optional columns are NaN. Nothing is imputed, and both
    see the classes in the same proportions, so the absence of HRV favours no class. With
    `fallback=False` the second is fitted only if the complete windows lack a class.
    `estimator` is only ever given a copy of the windows, which it may change in place.
    """

    def __init__(self, estimator: Any, optional: tuple[int, ...] = (), fallback: bool = True):
        self.estimator = estimator
        self.optional = optional
        self.fallback = fallback

    def fit(self, X: Floats, y: Integers) -> Self:
        X, y = np.asarray(X), np.asarray(y)
        self.classes_, self.n_features_in_ = np.unique(y), X.shape[1]
        complete = self._complete(X)
        self.full_ = self.reduced_ = None
        if len(np.unique(y[complete])) == len(self.classes_):
            rows = _in_proportion(complete, y)
            self.full_ = clone(self.estimator).fit(X[rows], y[rows])
        if self.optional and (self.fallback or self.full_ is None):
            self.reduced_ = clone(self.estimator).fit(np.delete(X, self.optional, axis=1), y)
        return self

    def falls_back(self, X: Floats) -> Mask:
        """Which windows the model without the optional columns decodes."""
        return ~self._complete(X) | (self.full_ is None)

    def _routes(self, X: Floats) -> Iterator[tuple[Any, Mask, Integers]]:
        """Each fitted copy that `X` needs, with the rows and columns that it reads."""
        reduced = self.falls_back(X)
        if reduced.any() and self.reduced_ is None:
            raise ValueError("These windows lack the optional columns. Fit with fallback=True.")
        for copy, columns in self._fitted:
            if (rows := reduced if copy is self.reduced_ else ~reduced).any():
                yield copy, rows, columns

    def predict_proba(self, X: Floats) -> Floats:
        X = np.asarray(X)
        probabilities = np.empty((len(X), len(self.classes_)))
        for estimator, rows, columns in self._routes(X):
            probabilities[rows] = estimator.predict_proba(X[np.ix_(rows, columns)])
        return probabilities

    def predict(self, X: Floats) -> Integers:
        predicted: Integers = self.classes_[self.predict_proba(X).argmax(axis=1)]
        return predicted

    def importances(self) -> Floats:
        pipeline, columns = self._fitted[0]
        sizes = np.zeros(self.n_features_in_)
        sizes[columns] = pipelines.importances(pipeline)
        return sizes / (sizes.sum() or 1)

    def shap_values(self, X: Floats) -> Floats:
        pushes = np.zeros(X.shape)
        for pipeline, rows, columns in self._routes(X):
            pushes[np.ix_(rows, columns)] = pipelines.shap_values(
                pipeline, X[np.ix_(rows, columns)]
            )
        return pushes

    def portable(self, n_classes: int) -> Portable:
        parts = (pipelines.as_arrays(*fitted, n_classes) for fitted in self._fitted)
        return Portable(tuple(parts), additive=False)

    @property
    def _fitted(self) -> list[tuple[Any, Integers]]:
        """Each copy that was fitted, the full one first, with the columns that it reads."""
        columns = np.arange(self.n_features_in_)
        copies = (self.full_, columns), (self.reduced_, np.delete(columns, list(self.optional)))
        return [(copy, own) for copy, own in copies if copy is not None]

    def _complete(self, X: Floats) -> Mask:
        return np.asarray(~np.isnan(X[:, list(self.optional)]).any(axis=1))


def _in_proportion(complete: Mask, y: Integers) -> Integers:
    """The same share of each class's windows, evenly spaced among its complete ones."""
    by_class = [
        (np.flatnonzero(complete & (y == label)), np.sum(y == label)) for label in np.unique(y)
    ]
    share = min(len(own) / total for own, total in by_class)
    kept = [
        own[np.linspace(0, len(own) - 1, max(round(share * total), 1)).round().astype(int)]
        for own, total in by_class
    ]
    return np.sort(np.concatenate(kept))
