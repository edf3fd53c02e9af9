"""The permutation job: reruns the whole protocol under exchanged labels."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from neurocardiac.arrays import Floats, Integers
from neurocardiac.atomic import written_whole
from neurocardiac.config.experiments import Experiment
from neurocardiac.evaluation.fitting import Fitter
from neurocardiac.evaluation.metrics import METRICS, score
from neurocardiac.models.interface import Allocation, Pretrained
from neurocardiac.protocols.fold import Fold, Unsupported
from neurocardiac.protocols.folds import folds_of
from neurocardiac.protocols.permutation import Exchange
from neurocardiac.windows.selection import select_windows
from neurocardiac.windows.source import Source
from neurocardiac.windows.table import Windows

NO_NULL = pd.DataFrame(columns=["permutation", "aggregation", "unit", *METRICS])
_LABELS_AT_ONCE = 2**22


def run_permutations(
    experiment: Experiment,
    sources: Sequence[Source],
    pretrained: Pretrained,
    jobs: Sequence[str],
    permutations: range,
    output: Path,
    allocation: Allocation,
) -> None:
    windows, features = select_windows(experiment, sources)
    fitter = Fitter(experiment, features, pretrained, allocation._replace(scratch=None))
    with written_whole(output) as draft:
        null_scores(fitter, windows, jobs, permutations).to_parquet(draft)


def null_scores(
    fitter: Fitter,
    windows: Windows,
    jobs: Sequence[str],
    permutations: range,
    *,
    shortcut: bool = True,
) -> pd.DataFrame:
    """Every metric, by `permutation`, `aggregation` (subjects or folds) and `unit`.

    With `shortcut`, a model that can fit many labellings at once does so wherever the folds are
    the same under all of them. The result is that of refitting for each.
    """
    experiment, exchange = fitter.experiment, Exchange.of(windows)
    fixed = (
        _folds(experiment, windows, jobs)
        if shortcut and experiment.protocol.has_fixed_folds and not experiment.model.stops_early
        else []
    )
    together = bool(fixed) and fitter.decoder(fixed[0], windows).many_labellings
    size = max(_LABELS_AT_ONCE // len(windows), 1) if together else 1
    tables: list[pd.DataFrame] = []
    for first in tqdm(range(0, len(permutations), size), experiment.name):
        numbers = permutations[first : first + size]
        labels = np.column_stack(
            [exchange.labels(experiment.seed, n).astype(np.int16) for n in numbers]
        )
        if together and all(_trains_on_every_class(fold, labels, windows) for fold in fixed):
            probabilities = [fitter.fit(fold, windows, labels).probabilities for fold in fixed]
            tables += _scored(fixed, np.concatenate(probabilities), labels, numbers, windows)
            continue
        for number, own in zip(numbers, labels.T, strict=True):
            permuted = replace(windows, label=own)
            if folds := _folds(experiment, permuted, jobs, number):
                refitted = np.vstack([fitter.fit(fold, permuted).probabilities for fold in folds])
                tables += _scored(folds, refitted[:, None], own[:, None], [number], windows)
    return pd.concat(tables, ignore_index=True) if tables else NO_NULL


def _folds(
    experiment: Experiment, windows: Windows, jobs: Sequence[str], permutation: int = 0
) -> list[Fold]:
    folds: list[Fold] = []
    for name in jobs:
        with suppress(Unsupported):  # As with the true labels, that job scores nothing.
            folds += folds_of(experiment, windows, name, permutation)
    return folds


def _trains_on_every_class(fold: Fold, labels: Integers, windows: Windows) -> bool:
    blocks = fold.train[np.unique(windows.block[fold.train], return_index=True)[1]]
    return all((labels[blocks] == label).any(axis=0).all() for label in range(len(windows.classes)))


def _scored(
    folds: Sequence[Fold],
    probabilities: Floats,
    labels: Integers,
    numbers: Sequence[int],
    windows: Windows,
) -> Iterator[pd.DataFrame]:
    """`probabilities` is (tested, permutations, classes), `labels` (windows, permutations)."""
    tested = np.concatenate([fold.test for fold in folds])
    fold_numbers = np.repeat(np.arange(len(folds)), [len(fold.test) for fold in folds])
    fold_codes = np.unique([fold.name for fold in folds], return_inverse=True)[1][fold_numbers]
    flat = labels[tested].ravel(), probabilities.reshape(-1, probabilities.shape[-1])
    units, scores = np.empty(0, int), {}
    for aggregation, keys in (("subjects", windows.subject[tested]), ("folds", fold_codes)):
        names, own = np.unique(keys, return_inverse=True)
        if not np.array_equal(own, units):  # Often each fold is one subject.
            units = own
            scores = score(*flat, (units[:, None] * len(numbers) + np.arange(len(numbers))).ravel())
        index = {"permutation": np.tile(numbers, len(names)), "aggregation": aggregation}
        yield pd.DataFrame({**index, "unit": names.repeat(len(numbers)), **scores})
