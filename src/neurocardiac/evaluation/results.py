"""Gathers a study's fold outputs into the tables that every export and figure reads."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from neurocardiac.config.study import Statistics
from neurocardiac.errors import InputError
from neurocardiac.evaluation.comparison import METRIC, compare
from neurocardiac.evaluation.design import Design
from neurocardiac.evaluation.metrics import confidence_bins
from neurocardiac.evaluation.null import NO_NULL
from neurocardiac.evaluation.outputs import ExperimentOutputs
from neurocardiac.evaluation.quality import quality_of, traces_in
from neurocardiac.evaluation.scoring import Scorer
from neurocardiac.windows.source import Source

Tables = dict[str, pd.DataFrame]
_DIAGNOSTICS = ("importances", "shap", "training")


def gather_results(
    outputs: Sequence[ExperimentOutputs],
    sources: Sequence[Source],
    statistics: Statistics,
    pairs: Sequence[tuple[str, str]],
) -> tuple[Tables, Tables]:
    """The study's tables by name, and each experiment's predictions."""
    parts = defaultdict(list)
    predictions, scorers = {}, {}
    for own in outputs:
        name, design = own.experiment.name, Design.read(own.design)
        predictions[name] = _predictions(own, design)
        null = pd.concat(map(pd.read_parquet, own.nulls)) if own.nulls else NO_NULL
        at_alpha = {
            alpha: Scorer(rows, own.classes, null, design.pooled, statistics, own.experiment.seed)
            for alpha, rows in predictions[name].groupby("alpha")
        }
        scorers[name] = at_alpha[own.experiment.protocol.alphas[0]]
        for kind, table in _experiment_tables(own, design, at_alpha):
            table.insert(0, "experiment", name)
            parts[kind].append(table)
    for source in sources:
        quality, files = quality_of(source)
        parts["quality"].append(quality)
        parts["files"].append(files)
        parts["traces"].append(traces_in(source))
    tables = {kind: pd.concat(own, ignore_index=True) for kind, own in parts.items()}
    return tables | {"comparisons": compare(scorers, pairs)}, predictions


def _read_all(folds: Iterable[Path], kind: str) -> list[pd.DataFrame]:
    return [pd.read_parquet(file) for fold in folds if (file := fold / f"{kind}.parquet").exists()]


def _predictions(own: ExperimentOutputs, design: Design) -> pd.DataFrame:
    tables = _read_all(own.folds, "predictions")
    if len(tables) < len(own.folds) - len(design.unscored):
        raise InputError(
            f"{own.folds[0].parent}: a fold's folder has lost its predictions. Delete the "
            "folders there that are empty, and rerun."
        )
    return pd.concat(tables, ignore_index=True)


def _experiment_tables(
    own: ExperimentOutputs, design: Design, at_alpha: dict[float, Scorer]
) -> Iterator[tuple[str, pd.DataFrame]]:
    experiment = own.experiment
    scorer = at_alpha[experiment.protocol.alphas[0]]
    identity = {
        "dataset": experiment.dataset,
        "model": experiment.model.kind,
        "protocol": experiment.protocol.title,
        "independence": design.independence,
        "target_data": design.target_data,
    }
    summary = scorer.summary().assign(alpha=experiment.protocol.alphas[0])
    yield "scores", pd.DataFrame(identity, index=summary.index).join(summary)
    facts = {key: value for key, value in asdict(design).items() if key != "unscored"}
    facts["inflation"] = scorer.dependence(METRIC).inflation
    yield "designs", pd.DataFrame([facts])
    yield "subject_scores", _subject_scores(own, design, scorer)
    yield "fold_scores", scorer.by_unit("folds").reset_index()
    yield "null", scorer.null_of(METRIC).mean(axis=1).dropna().reset_index(name=METRIC)
    yield "confusion", _confusion(scorer.predictions)
    yield "reliability", _reliability(scorer)
    if experiment.protocol.alphas != (0.0,):
        yield "curve", _curve(at_alpha)
    for kind in _DIAGNOSTICS:
        if tables := _read_all(own.folds, kind):
            yield kind, pd.concat(tables, ignore_index=True)


def _subject_scores(own: ExperimentOutputs, design: Design, scorer: Scorer) -> pd.DataFrame:
    """A row for everyone in the listing, with the reason where a score is missing."""
    tested = scorer.predictions.drop_duplicates(["recording", "start"])
    subjects = pd.Index(own.subjects, name="subject")
    by_class = pd.crosstab(tested["subject"], tested["label"])
    by_class = by_class.reindex(index=subjects, columns=own.classes, fill_value=0)
    table = scorer.by_subject.reindex(subjects).assign(
        windows=by_class.sum(axis=1),
        fallback_windows=tested.groupby("subject")["fallback"]
        .sum()
        .reindex(subjects, fill_value=0),
    )
    table = table.join(by_class.add_prefix("windows_in_"))
    otherwise = "it has no data that the protocol tests" if own.complete else "not finished"
    reasons = [design.unscored.get(name, otherwise) for name in subjects]
    table["note"] = np.select(
        [table["windows"] == 0, table[METRIC].isna()],
        [np.array(reasons), np.array("its test windows hold one class")],
        "",
    )
    table = table.reset_index()
    table.insert(0, "dataset", own.experiment.dataset)
    return table


def _confusion(predictions: pd.DataFrame) -> pd.DataFrame:
    """Each class's share of every answer, averaged over subjects as the headline score is."""
    counts = pd.crosstab([predictions["subject"], predictions["label"]], predictions["predicted"])
    shares = counts.div(counts.sum(axis=1), axis=0).groupby("label").mean()
    return shares.stack().reset_index(name="share")


def _reliability(scorer: Scorer) -> pd.DataFrame:
    predictions = scorer.predictions
    confidence = predictions[[f"p_{name}" for name in scorer.classes]].max(axis=1)
    right = predictions["predicted"] == predictions["label"]
    bins = pd.DataFrame({"confidence": confidence, "accuracy": right}).groupby(
        confidence_bins(confidence.to_numpy())
    )
    return bins.mean().assign(share=bins.size() / len(predictions))


def _curve(at_alpha: dict[float, Scorer]) -> pd.DataFrame:
    rows = []
    for alpha, scorer in at_alpha.items():
        scores = scorer.by_subject[METRIC]
        interval = scorer.interval(METRIC, 1 / len(scorer.classes))
        rows.append((alpha, scores.mean(), *interval, scores.count()))
    return pd.DataFrame(rows, columns=["alpha", METRIC, "ci_low", "ci_high", "n_subjects"])
