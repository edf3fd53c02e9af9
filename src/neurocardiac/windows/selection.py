"""Chooses the windows and features that an experiment uses, from its cohorts' indexes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from neurocardiac.arrays import Floats
from neurocardiac.config.experiments import Experiment
from neurocardiac.errors import InputError
from neurocardiac.windows.index import CohortIndex, read_index
from neurocardiac.windows.measures import Fault
from neurocardiac.windows.source import Source
from neurocardiac.windows.table import Windows


@dataclass(frozen=True)
class Features:
    values: Floats
    """(windows, features); NaN where an optional group is unusable."""
    names: tuple[str, ...]
    groups: tuple[str, ...]
    """The group of each feature."""


def select_windows(experiment: Experiment, sources: Sequence[Source]) -> tuple[Windows, Features]:
    """The labelled windows past warm-up in which every required group is usable."""
    cohorts = [
        {group: read_index(Path(path)) for group, path in s.indexes.items()} for s in sources
    ]
    shared = {
        group: _shared_features(group, cohorts, experiment) for group in experiment.model.features
    }
    all_rows, all_values = [], []
    for source, indexes in zip(sources, cohorts, strict=True):
        rows = _joined_rows(indexes).assign(dataset=source.dataset)
        kept = rows["label"].isin(source.classes) & ~source.warming_up(rows)
        if experiment.tasks and source.dataset == experiment.dataset:
            kept &= rows["task"].isin(experiment.tasks)
        for group in experiment.required:
            kept &= indexes[group].rows["fault"] == Fault.NONE
        all_rows.append(rows[kept])
        columns = [
            indexes[group].values[kept][:, [indexes[group].features.index(name) for name in names]]
            for group, names in shared.items()
        ]
        all_values.append(np.hstack(columns))
    rows = pd.concat(all_rows, ignore_index=True)
    if rows.empty:
        raise InputError(
            f"experiments.{experiment.name}: no window is usable. Each must have a label, usable "
            f"{' and '.join(experiment.required)}, and end at least {sources[-1].warm_up:g} s "
            "into its recording. Shorten `hrv.context_seconds`, or change `model.features`."
        )
    features = Features(
        values=np.concatenate(all_values),
        names=tuple(name for names in shared.values() for name in names),
        groups=tuple(group for group, names in shared.items() for _ in names),
    )
    return Windows.from_rows(rows, sources[-1].classes), features


def _joined_rows(indexes: Mapping[str, CohortIndex]) -> pd.DataFrame:
    """The grid that the groups share, with the union of their supports."""
    first, *others = (index.rows for index in indexes.values())
    rows = first.copy()
    for other in others:
        assert other[["recording", "start"]].equals(first[["recording", "start"]])
        rows["support_start"] = np.minimum(rows["support_start"], other["support_start"])
        rows["support_stop"] = np.maximum(rows["support_stop"], other["support_stop"])
        rows["fingerprint"] = rows["fingerprint"].replace("", None).fillna(other["fingerprint"])
    return rows


def _shared_features(
    group: str, cohorts: Sequence[Mapping[str, CohortIndex]], experiment: Experiment
) -> list[str]:
    shared = sorted(set.intersection(*(set(indexes[group].features) for indexes in cohorts)))
    if not shared:
        raise InputError(
            f"experiments.{experiment.name}: no {group} channel is in all recordings of "
            f"{' and '.join(experiment.datasets)}. Leave {group} out of `model.features`."
        )
    return shared
