"""Experiments with every default and reference settled."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from neurocardiac.config.base import nearest
from neurocardiac.config.datasets import SignalDataset
from neurocardiac.config.deep import CogAdapt
from neurocardiac.config.models import ModelSettings
from neurocardiac.config.protocols import CrossDataset, CrossTask, KFold, ProtocolSettings
from neurocardiac.config.requirements import check_experiment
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
    holdout: tuple[str, ...] = ()
    """Where there are any, the only subjects who are scored."""
    chose_features: bool = True
    """False where the model takes whichever of its groups the recordings have."""
    shap_windows: int = 0
    bundle: bool = False
    keep_weights: bool = False
    allow_cpu: bool = False
    ablation_of: str | None = None
    starts_from: str | None = None
    """The experiment whose weights each fold takes up, in a progressive chain."""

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

    @property
    def uses_encoder(self) -> bool:
        return isinstance(self.model, CogAdapt) or "embedding" in self.groups


def resolve_experiments(study: Study) -> dict[str, Experiment]:
    """The study's experiments by name, with ablations and the earlier links of chains."""
    resolved: dict[str, Experiment] = {}
    for name, settings in study.experiments.items():
        experiment = _resolve(name, settings, study)
        for variant in [*_chain(experiment, name), *_ablations(experiment, settings.ablation)]:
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
    key, model, protocol = f"experiments.{name}", settings.model, settings.protocol
    if settings.dataset is None and len(study.cohorts) != 1:
        raise InputError(f"{key}: name its data set under `dataset`.")
    dataset = settings.dataset or next(iter(study.cohorts))
    _require(dataset, study.cohorts, f"{key}.dataset", "data set of subjects")
    if model.fixed_features and model.features not in ((), model.fixed_features):
        raise InputError(f"{key}.model: {model.kind} reads only its own input. Remove `features`.")
    chosen = model.features or model.fixed_features
    tabular = [group for group in study.cohorts[dataset].groups if group != "waveform"]
    groups = tuple(dict.fromkeys(chosen or tabular))
    sources = [protocol.source] if isinstance(protocol, CrossDataset) else []
    for own in [dataset, *sources]:
        _require(own, study.cohorts, f"{key}.protocol.source", "data set of subjects")
        for group in groups or ["bandpower"]:
            offered = _offered(study, own, waveform=model.stops_early)
            _require(group, offered, f"{key}.model.features", f"feature group of {own} called")

    settled: dict[str, object] = {"features": groups}
    if isinstance(model, CogAdapt) and model.rates is None:
        settled["rates"] = "k-fold" if isinstance(protocol, KFold) else "loso"
    if model.stops_early and protocol.aligned_by == "calibration":
        protocol = protocol.model_copy(update={"alignment": "source"})  # Windows are z-scored.
    counts = (settings.permutations, None if model.stops_early else study.statistics.permutations)
    permutations = next((n for n in counts if n is not None), model.default_permutations)
    if protocol.leaks_by_design and not model.stops_early:
        permutations = permutations or _LEAST_PERMUTATIONS_OF_A_LEAKY_SPLIT
    check_experiment(key, settings, study, (*sources, dataset), groups)
    return Experiment(
        name=name,
        dataset=dataset,
        tasks=tuple(sorted(set(settings.tasks))),
        model=model.model_copy(update=settled),
        protocol=protocol,
        required=tuple(group for group in groups if group != "hrv") or groups,
        seed=study.seed,
        permutations=permutations,
        holdout=tuple(sorted(set(study.statistics.holdout_subjects))),
        chose_features=bool(chosen),
        **settings.model_dump(include={"shap_windows", "bundle", "keep_weights", "allow_cpu"}),
    )


def _offered(study: Study, dataset: str, *, waveform: bool) -> list[str]:
    settings = study.cohorts[dataset]
    derived = ["embedding"] if isinstance(settings, SignalDataset) and settings.waveform else []
    return [group for group in settings.groups if waveform or group != "waveform"] + derived


def _chain(experiment: Experiment, name: str) -> Iterator[Experiment]:
    """The experiment, after any scenarios that it starts from."""
    if isinstance(experiment.model, CogAdapt) and (model := experiment.model.earlier):
        earlier = f"{name}-{model.scenario.lower()}"
        link = replace(experiment, name=earlier, model=model, keep_weights=True, bundle=False)
        yield from _chain(link, name)
        experiment = replace(experiment, starts_from=earlier)
    yield experiment


def _ablations(experiment: Experiment, wanted: bool) -> Iterator[Experiment]:
    if not wanted:
        return
    groups = experiment.model.features
    suffixes = {group: name for group, name in _MODALITIES.items() if name not in groups}
    variants = {suffixes.get(group, group): (group,) for group in groups}
    for suffix, features in {**variants, "both" if len(groups) == 2 else "all": groups}.items():
        yield replace(
            experiment,
            name=f"{experiment.name}-{suffix}",
            model=experiment.model.model_copy(update={"features": features}),
            required=groups,
            chose_features=True,
            shap_windows=0,
            bundle=False,
            ablation_of=experiment.name,
        )


def _require(name: str, known: Collection[str], key: str, what: str) -> None:
    if name not in known:
        raise InputError(f'{key}: there is no {what} "{name}". {nearest(name, known)}')
