"""The permutation job: reruns the whole protocol under exchanged labels."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from neurocardiac.arrays import Floats
from neurocardiac.atomic import written_whole
from neurocardiac.config.experiments import Experiment
from neurocardiac.evaluation.fitting import Fitter
from neurocardiac.evaluation.metrics import METRICS, score
from neurocardiac.protocols.fold import Fold, Unsupported
from neurocardiac.protocols.folds import folds_of
from neurocardiac.protocols.permutation import Exchange
from neurocardiac.seeds import seed_for
from neurocardiac.windows.selection import select_windows
from neurocardiac.windows.source import Source
from neurocardiac.windows.table import Windows


def run_permutations(
    experiment: Experiment,
    sources: Sequence[Source],
    jobs: Sequence[str],
    permutations: range,
    output: Path,
    threads: int,
) -> None:
    windows, features = select_windows(experiment, sources)
    progress = tqdm(permutations, desc=experiment.name, unit="permutation")
    null = null_scores(Fitter(experiment, features, threads), windows, jobs, progress)
    with written_whole(output) as draft:
        null.to_parquet(draft)


def null_scores(
    fitter: Fitter, windows: Windows, jobs: Sequence[str], permutations: Iterable[int]
) -> pd.DataFrame:
    """Every metric, by `permutation`, `aggregation` (subjects or folds) and `unit`."""
    experiment, exchange = fitter.experiment, Exchange.of(windows)
    rows: list[tuple[object, ...]] = []
    for number in permutations:
        rng = np.random.default_rng(seed_for(experiment.seed, "permutation", number))
        permuted = exchange.permuted(windows, rng)
        folds: list[Fold] = []
        for name in jobs:
            with suppress(Unsupported):  # As with the true labels, that job scores nothing.
                folds += folds_of(experiment, permuted, name, number)
        if folds:
            probabilities = [fitter.fit(fold, permuted).probabilities for fold in folds]
            rows += [(number, *row) for row in _scored(folds, probabilities, permuted)]
    return pd.DataFrame(rows, columns=["permutation", "aggregation", "unit", *METRICS])


def _scored(
    folds: Sequence[Fold], probabilities: Sequence[Floats], windows: Windows
) -> Iterable[tuple[object, ...]]:
    tested = np.concatenate([fold.test for fold in folds])
    fold_names = np.repeat([fold.name for fold in folds], [len(fold.test) for fold in folds])
    for aggregation, keys in (("subjects", windows.subject[tested]), ("folds", fold_names)):
        names, units = np.unique(keys, return_inverse=True)
        scores = score(windows.label[tested], np.vstack(probabilities), units)
        for unit, name in enumerate(names):
            yield (aggregation, str(name), *(scores[metric][unit] for metric in METRICS))
