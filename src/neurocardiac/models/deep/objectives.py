"""The classifiers' loss, and the two metrics by which they stop (CogAdapt, eqs. 13-14, 31-38).

scikit-learn has the metrics, but the deep models must run with torch and NumPy alone.
"""

import math

import numpy as np
import torch
from torch import Tensor

from neurocardiac.arrays import Floats, Integers


def balanced_weights(labels: Integers, n_classes: int) -> Floats:
    """(classes,): each class's share of the loss made equal. An absent class weighs as one case."""
    counts = np.bincount(labels, minlength=n_classes)
    return np.asarray(len(labels) / (n_classes * counts.clip(min=1)))


def focal_loss(logits: Tensor, labels: Tensor, class_weights: Tensor, gamma: float) -> Tensor:
    """The mean over a batch of logits (batch, classes). `gamma` 0 gives cross-entropy."""
    log_p = logits.float().log_softmax(dim=1).gather(1, labels[:, None])[:, 0]
    # At exactly zero, a power below one has an infinite gradient.
    doubt = (-log_p.expm1()).clamp(min=torch.finfo(log_p.dtype).tiny)
    return -(class_weights[labels] * doubt**gamma * log_p).mean()


def macro_f1(labels: Integers, predicted: Integers) -> float:
    """Over the classes that occur or are predicted."""
    scores = []
    for label in np.union1d(labels, predicted):
        actual, chosen = labels == label, predicted == label
        scores.append(2 * (actual & chosen).sum() / (actual.sum() + chosen.sum()))
    return float(np.mean(scores))


def auroc(labels: Integers, probabilities: Floats) -> float:
    """Each class that occurs against the rest, averaged. NaN where only one occurs."""
    classes = np.unique(labels)
    if len(classes) < 2:
        return math.nan
    areas = []
    for label in classes:
        positives = probabilities[labels == label, label]
        negatives = np.sort(probabilities[labels != label, label])
        below = np.searchsorted(negatives, positives, "left")
        below_or_tied = np.searchsorted(negatives, positives, "right")
        areas.append((below + below_or_tied).mean() / (2 * len(negatives)))
    return float(np.mean(areas))
