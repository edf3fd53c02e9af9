"""Refuses experiments whose settings are each valid but cannot work together."""

from collections.abc import Iterator

from neurocardiac.config.datasets import SignalDataset
from neurocardiac.config.deep import CogAdapt
from neurocardiac.config.protocols import KFold, Loso
from neurocardiac.config.study import ExperimentSettings, Study
from neurocardiac.errors import InputError

_ENCODER_WINDOW_SECONDS = 5


def check_experiment(
    key: str,
    settings: ExperimentSettings,
    study: Study,
    datasets: tuple[str, ...],
    groups: tuple[str, ...],
) -> None:
    faults = [*_model_faults(settings, study, groups), *_dataset_faults(study, datasets, groups)]
    if settings.bundle:
        faults += _bundle_faults(settings, study, datasets[-1])
    if faults:
        raise InputError("\n".join(f"{key}: {fault}" for fault in faults))


def _model_faults(
    settings: ExperimentSettings, study: Study, groups: tuple[str, ...]
) -> Iterator[str]:
    model = settings.model
    if settings.ablation and len(groups) < 2:
        yield "the model reads one feature group, so there is nothing to ablate. Remove `ablation`."
    if model.stops_early and settings.protocol.aligned_by not in ("source", "calibration"):
        yield f"{model.kind} reads waveforms, which have no features to align. Remove `alignment`."
    if model.stops_early and settings.shap_windows:
        yield f"SHAP explains features, and {model.kind} reads waveforms. Remove `shap_windows`."
    pretrained = "embedding" in groups or (
        isinstance(model, CogAdapt) and model.bridge == "pretrained"
    )
    if pretrained and study.clinical is None:
        yield (
            "LeadBridge is pre-trained on PTB-XL. Add `ptb-xl: {path: ptb-xl}` under `datasets`, "
            "and fetch it with `neurocardiac download ptb-xl`."
        )


def _dataset_faults(
    study: Study, datasets: tuple[str, ...], groups: tuple[str, ...]
) -> Iterator[str]:
    if len(set(datasets)) < len(datasets):
        yield "its protocol's source is its own data set. Name another."
    raw = [own for name in datasets if isinstance(own := study.cohorts[name], SignalDataset)]
    for group in ("waveform" if group == "embedding" else group for group in groups):
        if any(own.groups[group] != raw[0].groups[group] for own in raw):
            yield (
                f"{' and '.join(datasets)} compute {group} differently. Give both the same "
                f"settings for `windows`, `{group}` and the signal's handling."
            )
        if group == "waveform" and any(o.windows.seconds != _ENCODER_WINDOW_SECONDS for o in raw):
            yield f"the deep models read {_ENCODER_WINDOW_SECONDS} s. Set `windows.seconds` so."


def _bundle_faults(settings: ExperimentSettings, study: Study, dataset: str) -> Iterator[str]:
    protocol = settings.protocol
    if not isinstance(study.cohorts[dataset], SignalDataset):
        yield "a bundle decodes recordings, and these features came ready-made. Remove `bundle`."
    if not isinstance(protocol, Loso | KFold) or protocol.alphas[0] or protocol.leaks_by_design:
        yield (
            "a bundle carries this experiment's scores, so they must describe a model trained on "
            "everyone and used as it is. Use `loso` or `k-fold`, with no labelled calibration."
        )
