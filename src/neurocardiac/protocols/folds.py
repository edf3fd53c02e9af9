"""Builds the audited folds of one job: splits, times repeats, times values of α."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from neurocardiac.arrays import Integers
from neurocardiac.config.experiments import Experiment
from neurocardiac.config.protocols import Transfer
from neurocardiac.protocols import protocol_of
from neurocardiac.protocols.audit import audit
from neurocardiac.protocols.calibration import divide
from neurocardiac.protocols.fold import Fold, Independence, Split, Unsupported
from neurocardiac.protocols.jobs import refusal
from neurocardiac.protocols.rest import with_rest
from neurocardiac.protocols.validation import with_validation
from neurocardiac.seeds import seed_for
from neurocardiac.windows.table import Windows


def folds_of(
    experiment: Experiment, windows: Windows, name: str, permutation: int | None = None
) -> list[Fold]:
    """The folds of job `name`. Under a permutation: one fresh draw, at the headline α alone.

    Draws depend on the study's seed and not on the experiment's name, so experiments that differ
    only in their model are tested on identical windows.
    """
    protocol = experiment.protocol
    draws = range(protocol.draws) if permutation is None else [-1 - permutation]
    scored = windows.scored
    if experiment.holdout:
        scored = scored & np.any([windows.named("subject", s) for s in experiment.holdout], axis=0)

    def folds_at(alpha: float) -> list[Fold]:
        folds = []
        for repeat, draw in enumerate(draws):
            rng = np.random.default_rng(seed_for(experiment.seed, "draw", name, draw))
            for split in protocol_of(protocol).splits(experiment, windows, name, rng):
                for fold in _divided(experiment, windows, split, alpha, rng):
                    if len(test := fold.test[scored[fold.test]]):
                        folds.append(replace(fold, test=test, repeat=repeat))
        if not folds:
            raise Unsupported("no usable window is left to test")
        return [_finished(fold, windows, experiment) for fold in folds]

    folds = folds_at(protocol.alphas[0])
    for alpha in protocol.alphas[1:] if permutation is None else ():
        with suppress(Unsupported):  # That point of the curve counts one subject fewer.
            folds += folds_at(alpha)
    return folds


def fold_of_everyone(experiment: Experiment, windows: Windows) -> Fold:
    """The fold that trains a model for deployment: all windows, and none to test."""
    everything = np.ones(len(windows), bool)
    split = Split("everyone", everything, ~everything, Independence.NEW_SUBJECT)
    (fold,) = _divided(experiment, windows, split, 0.0, np.random.default_rng(experiment.seed))
    return _finished(fold, windows, experiment)


def _divided(
    experiment: Experiment, windows: Windows, split: Split, alpha: float, rng: np.random.Generator
) -> Iterator[Fold]:
    protocol, labelled = experiment.protocol, windows.label >= 0
    train, test = np.flatnonzero(split.source & labelled), np.flatnonzero(split.target & labelled)
    fold = Fold(split.name, train, test, split.promise)
    if not isinstance(protocol, Transfer):
        yield fold
        return
    if protocol.alignment == "rest":
        fold = with_rest(fold, windows, protocol.rest)
    elif protocol.alignment in ("unlabelled", "session"):
        fold = replace(fold, unlabelled=fold.test)
    if protocol.calibration:
        for calibration, left in divide(windows, fold.test, protocol.calibration, alpha, rng):
            yield replace(fold, calibration=calibration, test=left, alpha=alpha)
    else:
        yield fold


def _finished(fold: Fold, windows: Windows, experiment: Experiment) -> Fold:
    if experiment.model.stops_early:
        rng = np.random.default_rng(seed_for(experiment.seed, "validation", fold.name, fold.repeat))
        fold = with_validation(fold, windows, experiment, rng)
    if not len(fold.train) or np.ptp(windows.label[fold.train]) == 0:
        raise Unsupported("its training windows hold fewer than two classes")
    alignment = experiment.protocol.aligned_by
    if alignment in ("calibration", "unlabelled", "session"):
        domains = windows.visit if alignment == "session" else windows.domain
        # Among the training subjects it would void every other subject's fold, so all must stop.
        if reason := _one_class_domain(fold.train, domains, windows):
            raise refusal(experiment, reason)
        target = fold.calibration if alignment == "calibration" else fold.unlabelled
        if reason := _one_class_domain(target, domains, windows):
            raise Unsupported(reason)
    audit(fold, windows, experiment.protocol)
    return fold


def _one_class_domain(positions: Integers, domains: Integers, windows: Windows) -> str | None:
    """Normalising windows of one class by their own mean would erase that class, or reveal it."""
    held = np.zeros((domains.max() + 1, len(windows.classes)), bool)
    held[domains[positions], windows.label[positions]] = True
    if not (lone := held.sum(axis=1) == 1).any():
        return None
    row = windows.rows.iloc[np.argmax(domains == lone.argmax())]
    return (
        f"alignment needs several classes in all that it normalises together, and "
        f"{row['subject']} has one in {row['task']} (exclude it, or set `alignment: source`)"
    )
