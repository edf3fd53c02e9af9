"""Paired comparisons between experiments, with Holm's correction over all of them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from neurocardiac.evaluation.intervals import Dependence, holm, mean_interval, paired_p_value
from neurocardiac.evaluation.scoring import Scorer
from neurocardiac.seeds import seed_for

METRIC = "balanced_accuracy"
_COLUMNS = ["first", "second", "metric", "difference", "ci_low", "ci_high", "interval"]
_COLUMNS += ["n_subjects", "shared_windows", "p_value"]


def compare(scorers: Mapping[str, Scorer], pairs: Sequence[tuple[str, str]]) -> pd.DataFrame:
    """First minus second, over the subjects and the windows that both score."""
    dependences = {name: scorer.dependence(METRIC) for name, scorer in scorers.items()}
    tested = {name: _tested_windows(scorer) for name, scorer in scorers.items()}
    rows = []
    for first, second in pairs:
        common = tested[first].intersection(tested[second])
        one, other = (_restricted(scorers[name], tested[name], common) for name in (first, second))
        differences = (one.by_subject[METRIC] - other.by_subject[METRIC]).dropna()
        dependence = _wider(dependences[first], dependences[second])
        rng = np.random.default_rng(seed_for(one.seed, "bootstrap"))
        values, statistics = differences.to_numpy(), one.statistics
        ends = mean_interval(values, dependence, statistics.confidence, statistics.bootstrap, rng)
        interval = (*np.clip(ends, -1, 1), dependence.name)
        test = (len(values), len(common), paired_p_value(values, dependence))
        rows.append((first, second, METRIC, differences.mean(), *interval, *test))
    table = pd.DataFrame(rows, columns=_COLUMNS)
    return table.assign(p_holm=holm(table["p_value"].to_numpy(float)))


def _wider(one: Dependence, other: Dependence) -> Dependence:
    names = {one.name, other.name}
    name = next(name for name in ("conditional", "null-adjusted", "independent") if name in names)
    return Dependence(name, max(one.inflation, other.inflation), min(one.dof, other.dof))


def _tested_windows(scorer: Scorer) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(scorer.predictions[["recording", "start"]])


def _restricted(scorer: Scorer, tested: pd.MultiIndex, common: pd.MultiIndex) -> Scorer:
    """Experiments with no window in common, as on two tasks, are compared whole."""
    kept = tested.isin(common)
    return (
        scorer
        if kept.all() or not kept.any()
        else replace(scorer, predictions=scorer.predictions[kept])
    )
