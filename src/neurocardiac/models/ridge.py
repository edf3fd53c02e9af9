"""Ridge regression onto class indicators, tuned and calibrated by cross-validation.

Nothing that is factorised depends on the labels, so a thousand labellings share the work.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from neurocardiac.arrays import Floats, Integers
from neurocardiac.models.portable import Linear

PENALTIES = 10 ** np.arange(-3, 2.1, 0.5)
"""For z-scored features and weights that sum to 1."""
INNER_FOLDS = 10
Z_LIMIT = 10.0
"""So that one dead or wild channel cannot outvote the rest."""
_PENALTY_WITHOUT_FOLDS = 1.0
_NOISE_FLOOR = 0.02
"""As a share of all noise, so that a direction in which scores barely vary decides nothing."""
_LEAST_SLOPE = 1e-3
"""A modality that predicts nothing keeps its ranking, with next to no confidence."""


class _Problem(NamedTuple):
    """Normal equations in the eigenbasis of the training windows' Gram matrix.

    Targets are laid out as (features, labellings, classes).
    """

    values: Floats
    vectors: Floats
    trained: Floats
    held_out: Floats
    held_out_gram: Floats

    @classmethod
    def of(cls, gram: Floats, moment: Floats, held_out_gram: Floats, held_out: Floats) -> Self:
        values, vectors = np.linalg.eigh(gram)
        trained, held_out = (np.tensordot(vectors.T, own, 1) for own in (moment, held_out))
        return cls(values, vectors, trained, held_out, vectors.T @ held_out_gram @ vectors)

    def solve(self, penalties: Floats) -> Floats:
        """With one penalty, or one for each labelling."""
        return np.asarray(self.trained / (self.values[:, None] + penalties)[..., None])

    def fit(self, penalty: Floats) -> Floats:
        """(2, labellings): the held-out sums of score x target, and of score²."""
        solved = self.solve(penalty)
        others = self.held_out, np.tensordot(self.held_out_gram, solved, 1)
        return np.array([np.einsum("flc,flc->l", solved, other) for other in others])

    def moments(self, penalties: Floats) -> Floats:
        """(2, labellings, classes, classes): the same sums, for each pair of classes."""
        solved = self.solve(penalties)
        others = self.held_out, np.tensordot(self.held_out_gram, solved, 1)
        return np.array([solved.transpose(1, 2, 0) @ other.swapaxes(0, 1) for other in others])


def fit_ridge(
    X: Floats, reads: Integers, y: Integers, classes: Integers, blocks: Integers, groups: Integers
) -> Linear:
    """Log-likelihoods of the classes from the columns `reads`. `y` is (n,) or (n, labellings)."""
    _, first, block, sizes = np.unique(
        blocks, return_index=True, return_inverse=True, return_counts=True
    )
    weights = 1 / (sizes[block] * len(sizes))
    mean = weights @ X[:, reads]
    spread = np.sqrt(weights @ (X[:, reads] - mean) ** 2)
    scale = np.where(spread > 1e-9 * np.abs(mean), spread, np.inf)
    model = Linear(reads, mean, scale, np.array(Z_LIMIT), np.empty(0), np.empty(0))
    scores = model.scores(X)

    indicators = y[first].reshape(len(first), -1, 1) == classes  # (blocks, labellings, classes)
    prevalence = indicators.mean(axis=0)
    targets = indicators - prevalence
    block_sums = np.zeros((len(first), len(reads)))
    np.add.at(block_sums, block, scores * weights[:, None])
    rooted = scores * np.sqrt(weights)[:, None]
    fold = np.unique(groups[first], return_inverse=True)[1] % INNER_FOLDS
    members = [fold == number for number in range(fold.max() + 1)]
    grams = [own.T @ own for own in (rooted[member[block]] for member in members)]
    moments = [np.tensordot(block_sums[member].T, targets[member], 1) for member in members]

    gram, moment = np.sum(grams, axis=0), np.sum(moments, axis=0)
    whole = _Problem.of(gram, moment, gram, moment)
    if len(members) > 1:
        # Reweighted to sum to 1, so that a penalty shrinks these scores as much as the final ones.
        inner = [
            _Problem.of((gram - g) / (1 - own.mean()), (moment - m) / (1 - own.mean()), g, m)
            for g, m, own in zip(grams, moments, members, strict=True)
        ]
        # By correlation and not by squared error, since the scores are rescaled afterwards.
        sums = np.array([[own.fit(penalty) for own in inner] for penalty in PENALTIES]).sum(axis=1)
        penalties = PENALTIES[np.argmax(sums[:, 0] / np.sqrt(sums[:, 1] + 1e-300), axis=0)]
    else:
        inner, penalties = [whole], np.array(_PENALTY_WITHOUT_FOLDS)
    slopes, bias = _discriminant(whole, inner, penalties, prevalence)
    solved = np.tensordot(whole.vectors, whole.solve(penalties), 1)
    shape = (*y.shape[1:], len(classes))
    weights = (solved.swapaxes(0, 1) @ slopes).swapaxes(0, 1)
    return model._replace(weights=weights.reshape(len(reads), *shape), bias=bias.reshape(shape))


def _discriminant(
    whole: _Problem, inner: Sequence[_Problem], penalties: Floats, prevalence: Floats
) -> tuple[Floats, Floats]:
    """Linear discriminant analysis of the scores: slopes and bias, by labelling.

    Taking the largest score instead would hardly ever pick a middle class. The classes' means lie
    as they do in training, shrunk to what held-out data bears out; the noise is held-out too.
    """
    trained, _ = whole.moments(penalties)
    agreement, power = np.sum([own.moments(penalties) for own in inner], axis=0)
    means = trained / np.maximum(prevalence, 1e-12)[:, None]  # one class in each column
    borne_out = (agreement * means).sum(axis=(1, 2)) / ((trained * means).sum(axis=(1, 2)) + 1e-300)
    # Scores that disagree with their targets are chance, and must not be read upside down.
    gain = np.maximum(borne_out, 0)[:, None, None]
    cross = gain * agreement @ means.mT
    noise = power - cross - cross.mT + gain**2 * trained @ means.mT
    identity = np.eye(prevalence.shape[1])
    floor = _NOISE_FLOOR * np.trace(noise, axis1=1, axis2=2)[:, None, None] + 1e-12
    slopes = np.linalg.solve(noise + floor * identity, gain * means)
    return slopes + _LEAST_SLOPE * identity, -0.5 * (gain * means * slopes).sum(axis=1)
