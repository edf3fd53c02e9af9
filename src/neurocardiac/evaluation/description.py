"""The description job: what a data set's features look like by class. No score depends on it."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from neurocardiac.arrays import Floats
from neurocardiac.atomic import written_whole
from neurocardiac.config.study import Statistics
from neurocardiac.evaluation.intervals import Dependence, mean_interval
from neurocardiac.models.logarithm import Logarithm
from neurocardiac.seeds import seed_for
from neurocardiac.windows.hrv import FEATURES as HRV
from neurocardiac.windows.index import read_index
from neurocardiac.windows.source import Source

STATE = ("heart_rate", "rmssd", "frontoparietal_beta")
_FRONTOPARIETAL_BETA = r"(?i)^((AF|F|FC|CP|P)(z|\d+)|frontal|parietal)_beta$"
_SAMPLED_WINDOWS = 2000
_LEAST_WINDOWS = 8


def describe(source: Source, statistics: Statistics, seed: int, output: Path) -> None:
    """Write a folder with one Parquet file for each description that the features allow."""
    rows, features = _scored_windows(source)
    rng = np.random.default_rng(seed_for(seed, "description"))
    with written_whole(output) as draft:
        draft.mkdir()
        if len(rows) >= _LEAST_WINDOWS:
            for name, table in _descriptions(rows, features, source.classes, statistics, rng):
                if len(table):
                    table.to_parquet(draft / f"{name}.parquet")


def _scored_windows(source: Source) -> tuple[pd.DataFrame, pd.DataFrame]:
    indexes = [read_index(path) for path in source.indexes.values()]
    rows = indexes[0].rows
    features = pd.concat([pd.DataFrame(i.values, columns=i.features) for i in indexes], axis=1)
    features = features.loc[:, ~features.columns.duplicated()].dropna(axis=1, how="all")
    kept = rows["scored"] & rows["label"].isin(source.classes) & features.notna().any(axis=1)
    kept &= ~source.warming_up(rows)
    return rows.loc[kept, ["subject", "label"]], features[kept]


def _descriptions(
    rows: pd.DataFrame,
    features: pd.DataFrame,
    classes: tuple[str, ...],
    statistics: Statistics,
    rng: np.random.Generator,
) -> Iterator[tuple[str, pd.DataFrame]]:
    logs = features.astype(float)
    logs[:] = Logarithm().fit_transform(features.to_numpy())
    heart = [name for name in HRV if name in logs]
    brain = logs.drop(columns=heart).dropna()
    state = logs[heart].assign(
        frontoparietal_beta=logs.filter(regex=_FRONTOPARIETAL_BETA).mean(axis=1)
    )
    state = state.filter(STATE).dropna(axis=1, how="all").dropna()
    sample = rng.permutation(rows.index)[:_SAMPLED_WINDOWS]

    if len(heart) == len(HRV):
        hrv = rows.join(features[heart]).dropna()
        yield "hrv", hrv[hrv.index.isin(sample)]
        yield "hrv_by_subject", hrv.groupby(["subject", "label"], as_index=False).median()
        yield "coupling", _coupling(rows, brain, logs[heart])
    if state.shape[1] == len(STATE):
        centred = state - state.groupby(rows["subject"]).transform("mean")
        yield "state", rows.join(centred, how="inner").loc[lambda table: table.index.isin(sample)]
    if state.shape[1]:
        yield "contraction", contraction(rows.join(state, how="inner"), classes, statistics, rng)
    complete = brain if brain.shape[1] else logs.dropna()
    shown = complete[complete.index.isin(sample)]
    if min(len(shown) // _LEAST_WINDOWS, shown.shape[1] - 1) > 0:
        yield "umap", rows.loc[shown.index].assign(**_umap(shown.to_numpy(), rng))
        yield "responses", _responses(rows, logs, classes)


def contraction(
    state: pd.DataFrame, classes: tuple[str, ...], statistics: Statistics, rng: np.random.Generator
) -> pd.DataFrame:
    """By class: how each subject's log-determinant of covariance differs from the first class's.

    The estimate is biased by the count, so every class of a subject gives as many windows.
    """
    names = [name for name in STATE if name in state]
    volumes = {}
    for subject, own in state.groupby("subject"):
        parts = [own.loc[own["label"] == label, names].to_numpy() for label in classes]
        if (count := min(map(len, parts))) >= _LEAST_WINDOWS:
            # Runs and not random draws: drift would make a longer recording seem more spread.
            volumes[subject] = [
                np.mean(
                    [
                        _log_volume(part[i : i + count])
                        for i in range(0, len(part) - count + 1, count)
                    ]
                )
                for part in parts
            ]
    table = pd.DataFrame(volumes, index=classes, dtype=float).T.replace(-np.inf, np.nan).dropna()
    summaries = []
    for label in classes[1:] if len(table) else ():
        changes = (table[label] - table[classes[0]]).to_numpy()
        settings = (statistics.confidence, statistics.bootstrap, rng)
        low, high = mean_interval(changes, Dependence("independent"), *settings)
        facts = {"label": label, "features": ", ".join(names), "ci_low": low, "ci_high": high}
        summaries.append(pd.DataFrame({"subject": table.index, "change": changes, **facts}))
    return pd.concat(summaries, ignore_index=True) if summaries else pd.DataFrame()


def _log_volume(points: Floats) -> float:
    return float(np.linalg.slogdet(np.atleast_2d(np.cov(points.T))).logabsdet)


def _coupling(rows: pd.DataFrame, brain: pd.DataFrame, heart: pd.DataFrame) -> pd.DataFrame:
    """Correlation of each EEG feature with each HRV feature within subjects, then averaged."""
    correlations = []
    for _, own in brain.join(heart).dropna().groupby(rows["subject"]):
        if len(own) >= _LEAST_WINDOWS:
            scores = (own - own.mean()) / own.std(ddof=0).replace(0, np.nan)
            correlations.append(
                (scores[brain.columns].T @ scores[heart.columns] / len(own)).stack()
            )
    if not correlations:
        return pd.DataFrame()
    mean = pd.concat(correlations, axis=1).mean(axis=1).dropna()
    return mean.rename_axis(["brain", "heart"]).reset_index(name="correlation")


def _responses(rows: pd.DataFrame, logs: pd.DataFrame, classes: tuple[str, ...]) -> pd.DataFrame:
    """Each subject's change in every feature from the first class to the last, in its spreads."""
    means = logs.groupby([rows["label"], rows["subject"]]).mean()
    if not {classes[0], classes[-1]} <= set(rows["label"]):
        return pd.DataFrame()
    spread = logs.groupby(rows["subject"]).std().replace(0, np.nan)
    changes = ((means.loc[classes[-1]] - means.loc[classes[0]]) / spread).dropna(how="all")
    return changes.dropna(axis=1) if len(changes) > 2 else pd.DataFrame()


def _umap(values: Floats, rng: np.random.Generator) -> dict[str, Floats]:
    with warnings.catch_warnings(action="ignore"):  # It warns of optional parts that it lacks.
        from umap import UMAP

        scores = (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-12)
        seed = int(rng.integers(2**31))
        x, y = UMAP(min(15, len(values) - 1), random_state=seed, init="pca").fit_transform(scores).T
    return {"x": x, "y": y}
