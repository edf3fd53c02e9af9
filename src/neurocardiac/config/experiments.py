"""Experiments with every default and reference settled."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from neurocardiac.config.base import nearest
from neurocardiac.config.datasets import FeatureTable
from neurocardiac.config.models import ModelSettings
from neurocardiac.config.protocols import CrossDataset, CrossTask, ProtocolSettings
from neurocardiac.config.study import ExperimentSettings, Study
from neurocardiac.errors import InputError

_LEAST_PERMUTATIONS_OF_A_LEAKY_SPLIT = 19
_MODALITIES = {"bandpower": "eeg", "hrv": "ecg"}


@dataclass(frozen=True)
class Experiment:
    """All that a fold job needs to know of the config."""

    name: str
    dataset: str
    tasks: tuple[str, ...]
    model: ModelSettings
    protocol: ProtocolSettings
    required: tuple[str, ...]
    """Feature groups that must be usable for a window to count."""
    seed: int
    permutations: int
    shap_windows: int = 0
    ablation_of: str | None = None

    @property
    def datasets(self) -> tuple[str, ...]:
        source = [self.protocol.source] if isinstance(self.protocol, CrossDataset) else []
        return (*source, self.dataset)

    @property
    def groups(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.model.features + self.required))

    @property
    def scored_tasks(self) -> tuple[str, ...]:
        """Empty where all are scored."""
        return (self.protocol.target,) if isinstance(self.protocol, CrossTask) else self.tasks


def resolve_experiments(study: Study) -> dict[str, Experiment]:
    """The study's experiments by name, ablations included."""
    resolved: dict[str, Experiment] = {}
    for name, settings in study.experiments.items():
        experiment = _resolve(name, settings, study)
        for variant in [experiment, *(_ablations(experiment) if settings.ablation else [])]:
            if variant.name.lower() in map(str.lower, resolved):
                raise InputError(f'Two experiments are called "{variant.name}". Rename one.')
            resolved[variant.name] = variant
    for pair in study.statistics.compare or ():
        for name in pair:
            _require(name, resolved, "statistics.compare", "experiment")
        if resolved[pair[0]].dataset != resolved[pair[1]].dataset or pair[0] == pair[1]:
            raise InputError(
                f"statistics.compare: {list(pair)} must be two experiments on one data set, "
                "since a comparison pairs their subjects."
            )
    return resolved


def _resolve(name: str, settings: ExperimentSettings, study: Study) -> Experiment:
    key = f"experiments.{name}"
    if settings.dataset is None and len(study.datasets) > 1:
        raise InputError(f"{key}: the study has several data sets. Name one under `dataset`.")
    dataset = settings.dataset or next(iter(study.datasets))
    _require(dataset, study.datasets, f"{key}.dataset", "data set")
    offered = study.datasets[dataset].groups
    if not offered:
        raise InputError(f"datasets.{dataset}: every feature group is null. Keep one.")
    groups = tuple(
        dict.fromkeys(settings.model.features or (g for g in offered if g != "waveform"))
    )
    for group in groups:
        _require(group, offered, f"{key}.model.features", "feature group")
    if isinstance(settings.protocol, CrossDataset):
        _check_transfer(study, settings.protocol.source, dataset, groups, key)

    counts = (settings.permutations, study.statistics.permutations)
    permutations = next((n for n in counts if n is not None), settings.model.default_permutations)
    if settings.protocol.leaks_by_design and not settings.model.stops_early:
        permutations = permutations or _LEAST_PERMUTATIONS_OF_A_LEAKY_SPLIT
    return Experiment(
        name=name,
        dataset=dataset,
        tasks=settings.tasks,
        model=settings.model.model_copy(update={"features": groups}),
        protocol=settings.protocol,
        required=tuple(group for group in groups if group != "hrv") or groups,
        seed=study.seed,
        permutations=permutations,
        shap_windows=settings.shap_windows,
    )


def _check_transfer(
    study: Study, source: str, target: str, groups: tuple[str, ...], key: str
) -> None:
    if source == target:
        raise InputError(f"{key}.protocol.source: name a data set other than {target}.")
    _require(source, study.datasets, f"{key}.protocol.source", "data set")
    first, second = study.datasets[source], study.datasets[target]
    for group in groups:
        _require(group, first.groups, f"{key}.model.features", f"feature group of {source}")
        comparable = isinstance(first, FeatureTable) or isinstance(second, FeatureTable)
        if not comparable and first.groups[group] != second.groups[group]:
            raise InputError(
                f"{key}: {source} and {target} compute {group} differently. Give both the same "
                f"`windows` and `{group}` settings."
            )


def _ablations(experiment: Experiment) -> Iterator[Experiment]:
    groups = experiment.model.features
    if len(groups) < 2:
        raise InputError(
            f"experiments.{experiment.name}.ablation: the model reads one feature group, so "
            "there is nothing to ablate. Remove the key."
        )
    variants = {_MODALITIES.get(group, group): (group,) for group in groups}
    for suffix, features in {**variants, "both" if len(groups) == 2 else "all": groups}.items():
        yield replace(
            experiment,
            name=f"{experiment.name}-{suffix}",
            model=experiment.model.model_copy(update={"features": features}),
            required=groups,
            shap_windows=0,
            ablation_of=experiment.name,
        )


def _require(name: str, known: Mapping[str, object], key: str, what: str) -> None:
    if name not in known:
        raise InputError(f'{key}: there is no {what} "{name}". {nearest(name, known)}')
