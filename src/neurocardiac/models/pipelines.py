"""Looks inside a fitted pipeline: a scaler, perhaps a selector, then a forest or a regression."""

from typing import Any

import numpy as np

from neurocardiac.arrays import Floats, Integers
from neurocardiac.models.portable import Linear, Trees


def importances(pipeline: Any) -> Floats:
    """By input feature: a forest's decrease in impurity, or a regression's absolute weight."""
    last, sizes = pipeline[-1], np.zeros(pipeline.n_features_in_)
    linear = hasattr(last, "coef_")
    sizes[_selected(pipeline)] = (
        np.abs(last.coef_).mean(axis=0) if linear else last.feature_importances_
    )
    return sizes


def shap_values(pipeline: Any, X: Floats) -> Floats:
    """Towards the last class: in probability for a forest, and in score for a regression."""
    last, inputs, pushes = pipeline[-1], pipeline[:-1].transform(X), np.zeros(X.shape)
    if hasattr(last, "coef_"):
        pushes[:, _selected(pipeline)] = inputs * last.coef_[-1]
    else:
        from shap import TreeExplainer

        pushes[:, _selected(pipeline)] = TreeExplainer(last).shap_values(inputs)[..., -1]
    return pushes


def as_arrays(pipeline: Any, reads: Integers, n_classes: int) -> Linear | Trees:
    """`reads` are the columns that the pipeline was fitted on."""
    scaler, last = pipeline[0], pipeline[-1]
    to_all_classes = np.eye(n_classes)[last.classes_]
    if hasattr(last, "coef_"):
        # With two classes scikit-learn keeps one row, whose opposite is a score of zero.
        rows = np.column_stack([last.coef_, last.intercept_])
        rows = np.vstack([0 * rows, rows]) if len(rows) == 1 else rows
        weights = rows.T @ to_all_classes
        bias = np.where(to_all_classes.any(axis=0), weights[-1], -np.inf)
        return Linear(reads, scaler.mean_, scaler.scale_, np.array(np.inf), weights[:-1], bias)

    trees = [estimator.tree_ for estimator in last.estimators_]
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    children = np.vstack([np.column_stack([t.children_left, t.children_right]) for t in trees])
    leaves = children[:, :1] < 0
    children = np.where(
        leaves, np.arange(len(leaves))[:, None], children + np.repeat(roots, sizes)[:, None]
    )
    feature = _selected(pipeline)[np.concatenate([tree.feature for tree in trees]).clip(0)]
    votes = np.vstack([tree.value[:, 0] for tree in trees])
    shares = votes / np.maximum(votes.sum(axis=1, keepdims=True), 1e-300) @ to_all_classes
    threshold = np.concatenate([tree.threshold for tree in trees])
    return Trees(reads, scaler.mean_, scaler.scale_, roots, feature, threshold, children, shares)


def _selected(pipeline: Any) -> Integers:
    selectors = [step for step in pipeline[:-1] if hasattr(step, "get_support")]
    return (
        np.flatnonzero(selectors[0].get_support())
        if selectors
        else np.arange(pipeline.n_features_in_)
    )
