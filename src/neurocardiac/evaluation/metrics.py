"""Every metric, for many subjects or folds at once."""

from typing import NamedTuple

import numpy as np

from neurocardiac.arrays import Floats, Integers


class Metric(NamedTuple):
    title: str
    higher_is_better: bool = True
    highest: float = 1.0


METRICS = {
    "balanced_accuracy": Metric("Balanced accuracy"),
    "accuracy": Metric("Accuracy"),
    "precision": Metric("Macro precision"),
    "recall": Metric("Macro recall"),
    "f1": Metric("Macro F1"),
    "specificity": Metric("Macro specificity"),
    "auroc": Metric("AUROC"),
    "brier": Metric("Brier score", higher_is_better=False, highest=2.0),
    "calibration_error": Metric("Calibration error", higher_is_better=False),
}
CONFIDENCE_BINS = 10
Scores = dict[str, Floats]
"""By metric, one value for each unit. NaN where the metric is undefined."""


def score(labels: Integers, probabilities: Floats, units: Integers) -> Scores:
    """Score each unit's windows. `units` numbers them from 0, and `probabilities` is (n, classes).

    Macro averages run over the classes that a unit holds, and are undefined where it holds one.
    """
    n_classes = probabilities.shape[1]
    sizes = np.bincount(units)
    predicted, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    confusion = _tally((units, labels, predicted), (len(sizes), n_classes, n_classes))
    errors = ((probabilities - np.eye(n_classes)[labels]) ** 2).sum(axis=1)
    shape = (len(sizes), CONFIDENCE_BINS)
    gaps = _tally((units, confidence_bins(confidence)), shape, (predicted == labels) - confidence)
    return _from_confusion(confusion) | {
        "auroc": _auroc(labels, probabilities, units, confusion.sum(axis=2)),
        "brier": _brier_scale(n_classes) * np.bincount(units, errors) / sizes,
        "calibration_error": np.abs(gaps).sum(axis=1) / sizes,
    }


def score_blind(labels: Integers, units: Integers, n_classes: int, answer: int | None) -> Scores:
    """The expected scores of always giving `answer`, or of picking among a unit's own classes."""
    counts = _tally((units, labels), (int(units.max()) + 1, n_classes))
    shares, held, indicators = (
        counts / counts.sum(axis=1, keepdims=True),
        counts > 0,
        np.eye(n_classes),
    )
    # Knowing that a unit has one class would be no guess.
    options = (
        held | (held.sum(axis=1, keepdims=True) == 1)
        if answer is None
        else indicators[[answer] * len(counts)]
    )
    guess = options / options.sum(axis=1, keepdims=True)
    errors = ((guess[:, None] - indicators) ** 2).sum(axis=2)
    return _from_confusion(counts[:, :, None] * guess[:, None]) | {
        "auroc": _macro(np.full(counts.shape, 0.5), counts),
        "brier": _brier_scale(n_classes) * (shares * errors).sum(axis=1),
        "calibration_error": np.abs((shares * guess).sum(axis=1) - guess.max(axis=1)),
    }


def confidence_bins(confidence: Floats) -> Integers:
    return np.searchsorted(np.linspace(0, 1, CONFIDENCE_BINS + 1)[1:-1], confidence)


def _from_confusion(confusion: Floats) -> Scores:
    """`confusion` is (units, true class, predicted class)."""
    hits = confusion.diagonal(axis1=1, axis2=2)
    actual, called = confusion.sum(axis=2), confusion.sum(axis=1)
    total = actual.sum(axis=1, keepdims=True)
    recall = _macro(_ratio(hits, actual), actual)
    return {
        "balanced_accuracy": recall,
        "accuracy": hits.sum(axis=1) / total[:, 0],
        # A class that is never predicted has precision 0: leaving it out would flatter the model.
        "precision": _macro(_ratio(hits, called), actual),
        "recall": recall,
        "f1": _macro(_ratio(2 * hits, actual + called), actual),
        "specificity": _macro(1 - _ratio(called - hits, total - actual), actual),
    }


def _auroc(labels: Integers, probabilities: Floats, units: Integers, counts: Floats) -> Floats:
    """One class against the rest, from Mann-Whitney ranks within each unit."""
    sizes = counts.sum(axis=1)
    before_unit = np.cumsum(sizes) - sizes
    wins = np.empty(counts.shape)
    for label, scores in enumerate(probabilities.T):
        level = np.unique(scores, return_inverse=True)[1]
        _, tie, tied = np.unique(
            units * len(units) + level, return_inverse=True, return_counts=True
        )
        ranks = (np.cumsum(tied) - (tied - 1) / 2)[tie] - before_unit[units]
        wins[:, label] = np.bincount(units, ranks * (labels == label))
    pairs = counts * (sizes[:, None] - counts)
    return _macro(_ratio(wins - counts * (counts + 1) / 2, pairs), counts)


def _brier_scale(n_classes: int) -> float:
    """With two classes the convention counts the error once, not once for each class."""
    return 0.5 if n_classes == 2 else 1.0


def _tally(
    keys: tuple[Integers, ...], shape: tuple[int, ...], weights: Floats | None = None
) -> Floats:
    cells = np.ravel_multi_index(keys, shape)
    return np.bincount(cells, weights, int(np.prod(shape))).reshape(shape).astype(float)


def _ratio(part: Floats, whole: Floats) -> Floats:
    ratio: Floats = np.divide(part, whole, out=np.zeros(whole.shape), where=whole > 0)
    return ratio


def _macro(by_class: Floats, counts: Floats) -> Floats:
    held = counts > 0
    n_held = held.sum(axis=1)
    return np.where(n_held > 1, (by_class * held).sum(axis=1) / n_held, np.nan)
