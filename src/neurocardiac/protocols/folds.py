"""Builds the audited folds of one job: splits, times repeats, times values of α."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from neurocardiac.arrays import Integers
from neurocardiac.config.experiments import Experiment
from neurocardiac.config.protocols import Transfer
from neurocardiac.protocols import protocol_of
from neurocardiac.protocols.audit import audit
from neurocardiac.protocols.calibration import divide
from neurocardiac.protocols.fold import Fold, Split, Unsupported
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
    alphas = protocol.alphas if permutation is None else protocol.alphas[:1]
    folds = []
    for repeat, draw in enumerate(draws):
        for alpha in alphas:
            rng = np.random.default_rng(seed_for(experiment.seed, "draw", name, draw))
            for split in protocol_of(protocol).splits(experiment, windows, name, rng):
                for fold in _divided(experiment, windows, split, alpha, rng):
                    if len(test := fold.test[windows.scored[fold.test]]):
                        folds.append(replace(fold, test=test, repeat=repeat))
    if not any(fold.alpha == alphas[0] for fold in folds):
        raise Unsupported("no usable window is left to test")
    for fold in folds:
        _require_classes(fold, windows, experiment)
        audit(fold, windows, protocol)
    return folds


def _divided(
    experiment: Experiment, windows: Windows, split: Split, alpha: float, rng: np.random.Generator
) -> Iterator[Fold]:
    protocol = experiment.protocol
    fold = Fold(
        split.name, np.flatnonzero(split.source), np.flatnonzero(split.target), split.promise
    )
    if isinstance(protocol, Transfer) and protocol.alignment == "unlabelled":
        fold = replace(fold, unlabelled=fold.test)
    if isinstance(protocol, Transfer) and protocol.calibration and len(fold.test):
        for calibration, test in divide(windows, fold.test, protocol.calibration, alpha, rng):
            yield replace(fold, calibration=calibration, test=test, alpha=alpha)
    else:
        yield fold


def _require_classes(fold: Fold, windows: Windows, experiment: Experiment) -> None:
    if not len(fold.train) or np.ptp(windows.label[fold.train]) == 0:
        raise Unsupported("its training windows hold fewer than two classes")
    protocol = experiment.protocol
    if isinstance(protocol, Transfer) and protocol.alignment != "source":
        target = fold.calibration if protocol.alignment == "calibration" else fold.unlabelled
        for own in (np.concatenate([fold.train, fold.validation]), target):
            _require_mixed_domains(own, windows)


def _require_mixed_domains(positions: Integers, windows: Windows) -> None:
    """Z-scoring windows of one class by their own mean and spread would erase or reveal it."""
    held = np.zeros((windows.domain.max() + 1, len(windows.classes)), bool)
    held[windows.domain[positions], windows.label[positions]] = True
    if (lone := held.sum(axis=1) == 1).any():
        row = windows.rows.iloc[np.argmax(windows.domain == lone.argmax())]
        raise Unsupported(
            f"alignment needs several classes in each subject's task, and {row['subject']} has "
            f"one in {row['task']} (exclude that subject, or set `alignment: source`)"
        )
