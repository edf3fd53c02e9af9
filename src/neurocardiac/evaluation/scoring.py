"""Turns one experiment's predictions and null into scores with intervals and p-values."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from neurocardiac.arrays import Integers
from neurocardiac.config.study import Statistics
from neurocardiac.evaluation.intervals import (
    Dependence,
    mean_interval,
    permutation_p_value,
    unseen_share,
)
from neurocardiac.evaluation.metrics import METRICS, Scores, score, score_blind
from neurocardiac.seeds import seed_for

_UNITS = {"subjects": ["subject", "repeat"], "folds": ["fold", "repeat"]}


@dataclass(frozen=True)
class Scorer:
    """The statistics of one experiment at one α."""

    predictions: pd.DataFrame
    classes: tuple[str, ...]
    null: pd.DataFrame
    pooled: bool
    statistics: Statistics
    seed: int

    @cached_property
    def by_subject(self) -> pd.DataFrame:
        """Each subject's metrics: over all its test windows, then averaged over repeats."""
        return self.by_unit("subjects")

    def by_unit(
        self, aggregation: str, blind: Callable[[Integers], Scores] | None = None
    ) -> pd.DataFrame:
        """The model's metrics, or those of a `blind` guesser, for each subject or fold."""
        groups = self.predictions.groupby(_UNITS[aggregation])
        units = groups.ngroup().to_numpy()
        probabilities = self.predictions[[f"p_{name}" for name in self.classes]].to_numpy()
        scores = blind(units) if blind else score(self._labels, probabilities, units)
        table = pd.DataFrame(scores, index=groups.size().index)[list(METRICS)]
        return table.groupby("subject").mean() if aggregation == "subjects" else table

    def null_of(self, metric: str, aggregation: str = "subjects") -> pd.DataFrame:
        """(permutations, units)."""
        rows = self.null[self.null["aggregation"] == aggregation]
        return rows.pivot(index="permutation", columns="unit", values=metric).astype(float)

    def dependence(self, metric: str) -> Dependence:
        return Dependence.measure(self.null_of(metric).to_numpy(), pooled=self.pooled)

    def interval(self, metric: str, chance: float) -> tuple[float, float]:
        scores, confidence = self.by_subject[metric].dropna().to_numpy(), self.statistics.confidence
        rng = np.random.default_rng(seed_for(self.seed, "bootstrap"))
        dependence = self.dependence(metric)
        low, high = mean_interval(scores, dependence, confidence, self.statistics.bootstrap, rng)
        perfect = high >= 1 if METRICS[metric].higher_is_better else low <= 0
        if perfect:
            # At the ceiling the subjects barely differ, and resampling them cannot show the few
            # in the population on whom the decoder would do no better than chance.
            mean = scores.mean()
            with_failures = mean + unseen_share(len(scores), confidence) * (chance - mean)
            low, high = min(low, with_failures), max(high, with_failures)
        return float(np.maximum(low, 0)), float(np.minimum(high, METRICS[metric].highest))

    def summary(self) -> pd.DataFrame:
        """One row for each aggregation and metric."""
        return pd.DataFrame([row for aggregation in _UNITS for row in self._rows(aggregation)])

    @cached_property
    def _labels(self) -> Integers:
        return np.asarray(pd.Index(self.classes).get_indexer(self.predictions["label"]))

    def _rows(self, aggregation: str) -> Iterator[dict[str, Any]]:
        scores = self.by_unit(aggregation)
        chance, majority = (
            self.by_unit(
                aggregation,
                partial(score_blind, self._labels, n_classes=len(self.classes), answer=answer),
            ).mean()
            for answer in (None, int(np.bincount(self._labels).argmax()))
        )
        for metric, (_, higher_is_better, _) in METRICS.items():
            value = scores[metric].mean()
            null = self.null_of(metric, aggregation).mean(axis=1).dropna().to_numpy()
            sign = 1 if higher_is_better else -1
            tested = len(null) > 0 and np.isfinite(value)
            # Folds are no sample of any population, so their mean gets a spread and no interval.
            sampled = aggregation == "subjects" and scores[metric].count() > 1
            low, high = self.interval(metric, chance[metric]) if sampled else (np.nan, np.nan)
            subjects = self.by_subject[metric].count()
            yield {
                "metric": metric,
                "aggregation": aggregation,
                "value": value,
                "ci_low": low,
                "ci_high": high,
                "interval": self.dependence(metric).name if sampled else "none",
                "n_subjects": subjects if aggregation == "subjects" else len(self.by_subject),
                "chance": chance[metric],
                "null_mean": null.mean() if tested else np.nan,
                "p_value": permutation_p_value(sign * value, sign * null) if tested else np.nan,
                "n_permutations": len(null),
                "majority": majority[metric],
                "sd": scores[metric].std(),
                "n_undefined": scores[metric].isna().sum(),
            }
