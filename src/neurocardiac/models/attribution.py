"""Which features a fitted tabular model relies on, overall and in single windows."""

from typing import Any

import numpy as np

from neurocardiac.arrays import Floats, Integers
from neurocardiac.models.fallback import WithFallback


def importances(model: WithFallback) -> Floats:
    """(features,) shares that sum to 1: a forest's decrease in impurity, or absolute weights."""
    columns = np.arange(model.n_features_in_)
    if (pipeline := model.full_) is None:
        pipeline, columns = model.reduced_, np.delete(columns, model.optional)
    last = pipeline[-1]
    sizes = np.abs(last.coef_).mean(axis=0) if hasattr(last, "coef_") else last.feature_importances_
    shares = np.zeros(model.n_features_in_)
    shares[_selected(pipeline, columns)] = sizes / (sizes.sum() or 1)
    return shares


def shap_values(model: WithFallback, X: Floats) -> Floats:
    """(windows, features): each feature's push towards the last class, which is the hardest.

    In probability for a forest. For a linear model, in its score, with independent features.
    """
    pushes = np.zeros(X.shape)
    for pipeline, rows, columns in model.routes(X):
        inputs, last = pipeline[:-1].transform(X[np.ix_(rows, columns)]), pipeline[-1]
        own = (
            inputs * np.atleast_2d(last.coef_)[-1]
            if hasattr(last, "coef_")
            else _tree_shap(last, inputs)
        )
        pushes[np.ix_(rows, _selected(pipeline, columns))] = own
    return pushes


def _tree_shap(forest: Any, X: Floats) -> Floats:
    from shap import TreeExplainer

    pushes: Floats = TreeExplainer(forest).shap_values(X)[..., -1]
    return pushes


def _selected(pipeline: Any, columns: Integers) -> Integers:
    for step in pipeline[:-1]:
        if hasattr(step, "get_support"):
            columns = columns[step.get_support()]
    return columns
