"""The fourth contract, and the per-fold job that writes it: predictions, with diagnostics."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from neurocardiac.atomic import written_whole
from neurocardiac.config.experiments import Experiment
from neurocardiac.evaluation.fitting import Fitted, Fitter
from neurocardiac.models.interface import Allocation, Network, Pretrained, Tabular
from neurocardiac.protocols.fold import Fold, Unsupported
from neurocardiac.protocols.folds import folds_of
from neurocardiac.seeds import seed_for
from neurocardiac.windows.selection import select_windows
from neurocardiac.windows.source import Source
from neurocardiac.windows.table import Windows

_WINDOW_COLUMNS = ["dataset", "subject", "session", "task", "recording", "block", "start", "stop"]


def fit_fold(
    experiment: Experiment,
    sources: Sequence[Source],
    pretrained: Pretrained,
    job: str,
    output: Path,
    allocation: Allocation,
) -> None:
    """Write a folder with one Parquet file for the predictions and one for each diagnostic."""
    windows, features = select_windows(experiment, sources)
    try:
        folds = folds_of(experiment, windows, job)
    except Unsupported as reason:  # The design holds the reason, and the report lists it.
        print(f"{job} is not scored: {reason}")
        folds = []
    fitter = Fitter(experiment, features, pretrained, allocation)
    explained = [fold.repeat == 0 and fold.alpha == experiment.protocol.alphas[0] for fold in folds]
    tables = defaultdict(list)
    with written_whole(output) as draft:
        draft.mkdir()
        for fold, explain in zip(tqdm(folds, desc=job, unit="fit"), explained, strict=True):
            fitted = fitter.fit(fold, windows)
            tables["predictions"].append(prediction_rows(fold, windows, fitted))
            shap_windows = -(-experiment.shap_windows // sum(explained))
            for kind, table in _diagnostics(fold, fitted, fitter, shap_windows) if explain else ():
                tables[kind].append(table.assign(fold=fold.name))
            if experiment.keep_weights and isinstance(fitted.decoder.classifier, Network):
                fitted.decoder.classifier.save_weights(draft / fold.weights_name)
        for kind, parts in tables.items():
            pd.concat(parts, ignore_index=True).to_parquet(draft / f"{kind}.parquet")


def prediction_rows(fold: Fold, windows: Windows, fitted: Fitted) -> pd.DataFrame:
    classes, model = np.array(windows.classes), fitted.decoder.classifier
    return windows.rows.iloc[fold.test][_WINDOW_COLUMNS].assign(
        fold=fold.name,
        repeat=fold.repeat,
        alpha=fold.alpha,
        label=classes[windows.label[fold.test]],
        predicted=classes[fitted.probabilities.argmax(axis=1)],
        **{f"p_{name}": p for name, p in zip(classes, fitted.probabilities.T, strict=True)},
        fallback=model.falls_back(fitted.inputs) if isinstance(model, Tabular) else False,
    )


def _diagnostics(
    fold: Fold, fitted: Fitted, fitter: Fitter, shap_windows: int
) -> Iterator[tuple[str, pd.DataFrame]]:
    model, names = fitted.decoder.classifier, fitter.features.names
    if isinstance(model, Network):
        yield "training", pd.DataFrame(model.history)
    if not isinstance(model, Tabular):
        return
    yield "importances", pd.DataFrame({"feature": names, "importance": model.importances()})
    if shap_windows:
        rng = np.random.default_rng(seed_for(fitter.experiment.seed, "shap", fold.name))
        inputs = fitted.inputs[rng.permutation(len(fold.test))[:shap_windows]]
        pushes = {"value": inputs.ravel(), "shap": model.shap_values(inputs).ravel()}
        yield "shap", pd.DataFrame({"feature": np.tile(names, len(inputs)), **pushes})
