"""The recommended decoder: a ridge regression for each modality, with their evidence summed.

Fitted together, a hundred EEG features drown three of HRV. Fitted apart, each modality gets the
penalty that suits it and counts for as much as cross-validation says it is worth, and one that is
missing from a window just adds nothing.
"""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from neurocardiac.arrays import Floats, Integers, Mask
from neurocardiac.config.models import Recommended
from neurocardiac.models.interface import Context, Decoder
from neurocardiac.models.logarithm import Logarithm
from neurocardiac.models.portable import Linear, Portable
from neurocardiac.models.ridge import fit_ridge


def build(settings: Recommended, context: Context) -> Decoder:
    return Decoder(
        FusedRidge(context.groups), Logarithm(), ("blocks", "groups"), many_labellings=True
    )


class FusedRidge(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`modalities` names each column's modality. By default all are one."""

    def __init__(self, modalities: tuple[str, ...] = ()):
        self.modalities = modalities

    def fit(
        self, X: Floats, y: Integers, blocks: Integers | None = None, groups: Integers | None = None
    ) -> Self:
        """`y` is (windows,), or (windows, labellings) to fit many labellings at the cost of few.

        Windows of one of `blocks` share a label, and each block weighs the same. The penalty is
        chosen by leaving out `groups`, usually subjects.
        """
        X, y = np.asarray(X, float), np.asarray(y)
        blocks = np.arange(len(X)) if blocks is None else np.asarray(blocks)
        groups = np.zeros(len(X), int) if groups is None else np.asarray(groups)
        self.classes_, self.n_features_in_ = (
            np.unique(y[np.unique(blocks, return_index=True)[1]]),
            X.shape[1],
        )
        modalities = np.array(self.modalities or [""] * X.shape[1])
        parts = []
        for modality in dict.fromkeys(modalities):
            reads = np.flatnonzero(modalities == modality)
            if (finite := np.isfinite(X)[:, reads].all(axis=1)).any():
                rows = slice(None) if finite.all() else finite  # A slice makes no copy.
                parts.append(
                    fit_ridge(X[rows], reads, y[rows], self.classes_, blocks[rows], groups[rows])
                )
        self.parts_ = tuple(parts)
        return self

    def predict_proba(self, X: Floats) -> Floats:
        """(windows, classes), or (windows, labellings, classes), for equally likely classes."""
        return Portable(self.parts_, additive=True).predict_proba(np.asarray(X, float))

    def predict(self, X: Floats) -> Integers:
        return np.asarray(self.classes_[self.predict_proba(X).argmax(axis=-1)])

    def falls_back(self, X: Floats) -> Mask:
        return np.asarray(np.isnan(X).any(axis=1))

    def importances(self) -> Floats:
        sizes = np.zeros(self.n_features_in_)
        for part in self.parts_:
            sizes[part.reads] = np.abs(part.weights).mean(axis=1)
        return sizes / (sizes.sum() or 1)

    def shap_values(self, X: Floats) -> Floats:
        pushes = np.zeros(X.shape)
        for part in self.parts_:
            pushes[:, part.reads] = np.nan_to_num(part.scores(X)) * part.weights[:, -1]
        return pushes

    def portable(self, n_classes: int) -> Portable:
        def to_all_classes(part: Linear) -> Linear:
            bias = np.full(n_classes, -np.inf)
            bias[self.classes_] = part.bias
            return part._replace(weights=part.weights @ np.eye(n_classes)[self.classes_], bias=bias)

        return Portable(tuple(map(to_all_classes, self.parts_)), additive=True)
