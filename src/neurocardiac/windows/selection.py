"""Chooses the windows and features that an experiment uses, from its cohorts' indexes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from neurocardiac.arrays import Floats
from neurocardiac.config.experiments import Experiment
from neurocardiac.datasets.recording import BASELINE
from neurocardiac.errors import InputError
from neurocardiac.windows.grid import TIME_TOLERANCE
from neurocardiac.windows.history import History, plan_history, smoothed
from neurocardiac.windows.index import CohortIndex, read_index
from neurocardiac.windows.measures import Fault
from neurocardiac.windows.source import Source
from neurocardiac.windows.table import Windows

Indexes = Mapping[str, CohortIndex]


@dataclass(frozen=True)
class Features:
    values: Floats
    """(windows, features), NaN in an unusable optional group; or (windows, leads, samples)."""
    names: tuple[str, ...]
    groups: tuple[str, ...]
    """The group of each feature."""
    required: tuple[str, ...] = ()
    history: Mapping[str, History] = field(default_factory=dict)
    warm_up: float = 0.0
    """No window ends sooner than this many seconds into its recording."""

    @property
    def optional(self) -> tuple[int, ...]:
        return tuple(i for i, group in enumerate(self.groups) if group not in self.required)


def select_windows(
    experiment: Experiment, sources: Sequence[Source], *, with_values: bool = True
) -> tuple[Windows, Features]:
    """The labelled windows past warm-up in which every required group is usable."""
    cohorts = [
        {group: read_index(path, with_values=with_values) for group, path in source.indexes.items()}
        for source in sources
    ]
    read, required = _groups(experiment, cohorts)
    shared = {group: _shared_features(group, cohorts, experiment) for group in read}
    seconds = getattr(experiment.model, "history_seconds", 0)
    # Over the required groups too, so that an ablation's models lose the same warm-up.
    history = plan_history({g: cohorts[-1][g].rows for g in (*read, *required)}, seconds)
    all_rows, all_values = [], []
    for source, indexes in zip(sources, cohorts, strict=True):
        rows = _joined_rows(indexes, history).assign(dataset=source.dataset)
        usable = pd.concat([indexes[g].rows["fault"] == Fault.NONE for g in required], axis=1).all(
            axis=1
        )
        warm_up = _warm_up(rows, source, history)
        kept = _wanted(rows, usable, warm_up, experiment, source)
        all_rows.append(rows[kept])
        if with_values:
            all_values.append(_values(source, indexes, shared, history, kept.to_numpy()))
    rows = pd.concat(all_rows, ignore_index=True)
    if (rows["label"] == BASELINE).all():
        raise InputError(
            f"experiments.{experiment.name}: no window is usable. Each must have a label, usable "
            f"{' and '.join(required)}, and end at least {warm_up:g} s into its "
            "recording. Shorten `hrv.context_seconds`, or change `model.features`."
        )
    features = Features(
        values=np.concatenate(all_values) if all_values else np.empty((len(rows), 0)),
        names=tuple(name for names in shared.values() for name in names),
        groups=tuple(group for group, names in shared.items() for _ in names),
        required=required,
        warm_up=warm_up,
        history={group: history[group] for group in read},
    )
    return Windows.from_rows(rows, sources[-1].classes), features


def _groups(
    experiment: Experiment, cohorts: Sequence[Indexes]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The groups that the model reads, and those that it cannot do without."""
    if experiment.chose_features:
        return experiment.model.features, experiment.required
    present = tuple(
        group
        for group in experiment.model.features
        if all((indexes[group].rows["fault"] != Fault.NO_SIGNAL).any() for indexes in cohorts)
    )
    read = present or experiment.model.features
    return read, tuple(group for group in read if group in experiment.required) or read


def _warm_up(rows: pd.DataFrame, source: Source, history: Mapping[str, History]) -> float:
    """A mean of fewer windows is noisier, which would tell how near the start a window lies."""
    context = source.warm_up * rows["cohort_has_ecg"].any()
    window = (rows["stop"] - rows["start"]).max()
    needs = (
        own.seconds + max(window, context * (group == "hrv")) for group, own in history.items()
    )
    return float(max(context, *needs))


def _wanted(
    rows: pd.DataFrame, usable: pd.Series, warm_up: float, experiment: Experiment, source: Source
) -> pd.Series:
    warm = usable & (rows["elapsed"] >= warm_up - TIME_TOLERANCE)
    wanted = warm & rows["label"].isin(source.classes)
    if experiment.tasks and source.dataset == experiment.dataset:
        wanted &= rows["task"].isin(experiment.tasks)
    if experiment.protocol.reads_baselines:
        # A baseline that ends before the warm-up does can still centre the EEG.
        short = ~warm.groupby(rows["recording"]).transform("any")
        wanted |= (rows["label"] == BASELINE) & (warm | (usable & short))
    return wanted


def _joined_rows(indexes: Indexes, history: Mapping[str, History]) -> pd.DataFrame:
    """The grid that the groups share, with the union of their supports."""
    rows = next(iter(indexes.values())).rows.copy()
    for group, index in indexes.items():
        own = index.rows
        assert own[["recording", "start"]].equals(rows[["recording", "start"]])
        earliest = own["support_start"] - history.get(group, History()).seconds
        rows["support_start"] = np.minimum(rows["support_start"], earliest)
        rows["support_stop"] = np.maximum(rows["support_stop"], own["support_stop"])
        rows["fingerprint"] = rows["fingerprint"].where(
            rows["fingerprint"] != "", own["fingerprint"]
        )
    return rows


def _values(
    source: Source,
    indexes: Indexes,
    shared: Mapping[str, list[str]],
    history: Mapping[str, History],
    kept: np.ndarray,
) -> Floats:
    if "waveform" in shared:
        from neurocardiac.windows.store import open_store

        waveforms = [
            open_store(store)["waveform"].load().sel(channel=shared["waveform"]).values
            for store in source.waveforms
        ]
        return np.asarray(np.concatenate(waveforms)[kept])
    parts = []
    for group, names in shared.items():
        rows, values, features, _ = indexes[group]
        columns = values[:, pd.Index(features).get_indexer(names)]
        recordings, starts = rows["recording"].factorize()[0], rows["start"].to_numpy()
        parts.append(smoothed(columns, recordings, starts, group, history[group])[kept])
    return np.hstack(parts)


def _shared_features(group: str, cohorts: Sequence[Indexes], experiment: Experiment) -> list[str]:
    shared = sorted(set.intersection(*(set(indexes[group].features) for indexes in cohorts)))
    if not shared:
        raise InputError(
            f"experiments.{experiment.name}: no {group} channel is in all recordings of "
            f"{' and '.join(experiment.datasets)}. Leave {group} out of `model.features`."
        )
    return shared
