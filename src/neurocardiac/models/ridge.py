"""Ridge regression onto class indicators, tuned and calibrated by cross-validation.

Nothing that is factorised depends on the labels, and every sum that the tuning needs is a
quadratic form in the blocks' labels. So a thousand labellings share nearly all the work.
"""

import numpy as np
from scipy.sparse import csr_array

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


def fit_ridge(
    X: Floats, reads: Integers, y: Integers, classes: Integers, blocks: Integers, groups: Integers
) -> Linear:
    """Log-likelihoods of the classes from the columns `reads`. `y` is (n,) or (n, labellings)."""
    _, first, block, sizes = np.unique(
        blocks, return_index=True, return_inverse=True, return_counts=True
    )
    weights = 1 / (sizes[block] * len(sizes))
    mean, spread = _moments(X.take(reads, axis=1), weights)
    scale = np.where(spread > 1e-9 * np.abs(mean), spread, np.inf)
    model = Linear(reads, mean, scale, np.array(Z_LIMIT), np.empty(0), np.empty(0))
    rooted = model.scores(X)
    rooted *= np.sqrt(weights)[:, None]

    indicators = y[first].reshape(len(first), -1, 1) == classes  # (blocks, labellings, classes)
    prevalence = indicators.mean(axis=0)
    basis, mixture = _factored(indicators - prevalence)
    block_sums = csr_array((np.sqrt(weights), (block, np.arange(len(block))))) @ rooted
    fold = np.unique(groups[first], return_inverse=True)[1] % INNER_FOLDS
    members = [fold == number for number in range(fold.max() + 1)]
    grams = [own.T @ own for own in (rooted[member[block]] for member in members)]
    moments = [block_sums[member].T @ basis[member] for member in members]
    gram, moment = np.sum(grams, axis=0), np.sum(moments, axis=0)

    penalties = PENALTIES if len(members) > 1 else np.array([_PENALTY_WITHOUT_FOLDS])
    solutions = _solve(gram, moment, penalties)
    held_out = trained = _sums(solutions, gram, moment)
    if len(members) > 1:
        held_out = np.zeros(trained.shape)
        for own_gram, own_moment, member in zip(grams, moments, members, strict=True):
            # Reweighted to sum to 1, so that a penalty shrinks these as much as the final scores.
            share = 1 - member.mean()
            inner = _solve((gram - own_gram) / share, (moment - own_moment) / share, penalties)
            held_out += _sums(inner, own_gram, own_moment)
    agreement, power = _by_labelling(held_out, mixture)
    # By correlation and not by squared error, since the scores are rescaled afterwards.
    totals = np.trace([agreement, power], axis1=-2, axis2=-1)
    best = np.argmax(totals[0] / np.sqrt(totals[1].clip(1e-300)), axis=0)
    chosen = best, np.arange(len(best))
    in_training = _by_labelling(trained[0], mixture)[chosen]
    slopes, bias = _discriminant(in_training, agreement[chosen], power[chosen], prevalence)

    mixed = mixture.swapaxes(0, 1) @ slopes
    weights = np.empty((len(reads), *prevalence.shape))
    for penalty in np.unique(best):
        weights[:, best == penalty] = np.tensordot(
            solutions[penalty], mixed[best == penalty], (1, 1)
        )
    shape = (*y.shape[1:], len(classes))
    return model._replace(weights=weights.reshape(len(reads), *shape), bias=bias.reshape(shape))


def _moments(columns: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Each column's weighted mean and standard deviation. `columns` is overwritten."""
    mean = weights @ columns
    columns -= mean
    return mean, np.sqrt(weights @ np.square(columns, out=columns))


def _factored(targets: Floats) -> tuple[Floats, Floats]:
    """(blocks, labellings, classes) as (blocks, rank) times (rank, labellings, classes).

    The regression is solved for the first factor: the blocks or the targets, whichever are fewer.
    """
    columns = targets.reshape(len(targets), -1)
    if columns.shape[1] > len(columns):
        return np.eye(len(columns)), targets
    return columns, np.eye(columns.shape[1]).reshape(-1, *targets.shape[1:])


def _solve(gram: Floats, moment: Floats, penalties: Floats) -> Floats:
    """(penalties, features, rank)."""
    values, vectors = np.linalg.eigh(gram)
    return np.asarray(vectors @ (vectors.T @ moment / (values + penalties[:, None])[..., None]))


def _sums(solutions: Floats, gram: Floats, moment: Floats) -> Floats:
    """(2, penalties, rank, rank): score x target and score x score, over the given windows."""
    return np.array([solutions.mT @ moment, solutions.mT @ (gram @ solutions)])


def _by_labelling(sums: Floats, mixture: Floats) -> Floats:
    """(..., rank, rank) to (..., labellings, classes, classes)."""
    half = np.moveaxis(np.tensordot(sums, mixture, 1), -3, -2)
    return np.asarray(mixture.transpose(1, 2, 0) @ half)


def _discriminant(
    trained: Floats, agreement: Floats, power: Floats, prevalence: Floats
) -> tuple[Floats, Floats]:
    """Linear discriminant analysis of the scores: slopes and bias, by labelling.

    Taking the largest score instead would hardly ever pick a middle class. The classes' means lie
    as they do in training, shrunk to what held-out data bears out; the noise is held-out too.
    """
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
